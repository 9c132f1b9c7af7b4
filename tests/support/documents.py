"""Making Word documents, as their XML."""

from tests.support.manuscripts import prose, zipped

_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def para(content="", properties="", font=""):
    """`content` is words, or runs."""
    runs = content if content.startswith("<") or not content else run(content, font)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def styled(name):
    return f'<w:pStyle w:val="{name}"/>'


def heading(text, level=1, properties=""):
    return para(text, styled(f"Heading{level}") + properties)


def style(name, paragraph="", font="", based_on=""):
    return (
        f'<w:style w:styleId="{name}"><w:name w:val="{name}"/><w:basedOn w:val="{based_on}"/>'
        f"<w:pPr>{paragraph}</w:pPr><w:rPr>{font}</w:rPr></w:style>"
    )


def story(seed, language="en", count=4):
    return "".join(para(prose(language, f"{seed}-{n}", 4)) for n in range(count))


def docx(body, styles="", numbering="", main="document.xml", name="novel.docx"):
    def relations(**targets):
        each = (f'<Relationship Type="{_RELATION}/{kind}" Target="{target}"/>' for kind, target in targets.items())
        return f"<Relationships>{''.join(each)}</Relationships>"

    members = {
        "_rels/.rels": relations(officeDocument=f"/word/{main}"),
        f"word/_rels/{main}.rels": relations(styles="styles2.xml", numbering="/word/lists.xml"),
        f"word/{main}": f"<w:document {_NAMESPACES}><w:body>{body}</w:body></w:document>",
        "word/styles2.xml": f"<w:styles {_NAMESPACES}>{styles}</w:styles>",
        "word/lists.xml": f"<w:numbering {_NAMESPACES}>{numbering}</w:numbering>",
    }
    return zipped(members, name)
