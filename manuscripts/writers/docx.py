"""A book as a Word document, with heading styles, so that Word's navigation pane lists its chapters."""

import io
from datetime import UTC, datetime

from docx import Document
from docx.document import Document as WordDocument
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor
from docx.text.paragraph import Paragraph

from manuscripts.emphasis import as_runs
from manuscripts.lines import TITLE_PAGE_STYLE
from manuscripts.writers.edition import Edition, subheading

_BODY, _POINTS = "Body Text", 12
_COVER, _AUTHOR, _BLURB = (f"{TITLE_PAGE_STYLE} {part}" for part in ("Cover", "Author", "Blurb"))
_COVER_WIDTH, _COVER_HEIGHT = Inches(6), Inches(8.6)
_LONGEST_PROPERTY = 255


def write_docx(edition: Edition) -> bytes:
    document = Document()
    _set_up(document, edition)
    # Appending, and naming a style, each search the whole document. Inserting by a style's id does neither.
    end = document.add_paragraph()
    names = ("Title", "Heading 1", "Heading 2", "Heading 3", _BODY, "Emphasis", _COVER, _AUTHOR, _BLURB)
    ids = {name: document.styles[name].style_id for name in names}

    def add(style: str, text: str | None = None) -> Paragraph:
        paragraph = end.insert_paragraph_before(text)
        paragraph._p.style = ids[style]
        return paragraph

    if cover := edition.cover:
        scale = min(_COVER_WIDTH / cover.width, _COVER_HEIGHT / cover.height)
        size = round(scale * cover.width), round(scale * cover.height)
        add(_COVER).add_run().add_picture(io.BytesIO(cover.content), *size)
    add("Title", edition.title).paragraph_format.page_break_before = bool(cover) or None
    if edition.pen_name:
        add(_AUTHOR, edition.pen_name)
    for text in edition.blurb:
        add(_BLURB, text)
    for section in edition.sections:
        add(f"Heading {edition.level_of(section)}", section.heading)
        for text in section.paragraphs:
            if title := subheading(text):
                add(f"Heading {edition.chapter_level + 1}", title)
                continue
            paragraph = add(_BODY)
            for words, mark in as_runs(text):
                run = paragraph.add_run(words)
                if mark == "_":
                    run._r.style = ids["Emphasis"]
                elif mark:
                    run.italic, run.bold = mark != "**" or None, mark != "*" or None
    document.element.body.remove(end._p)
    document.save(packed := io.BytesIO())
    return packed.getvalue()


def _set_up(document: WordDocument, edition: Edition) -> None:
    about, chinese = document.core_properties, edition.language == "zh"
    about.title, about.comments = edition.title[:_LONGEST_PROPERTY], " ".join(edition.blurb)[:_LONGEST_PROPERTY]
    about.author, about.language = edition.pen_name, edition.language
    about.created = about.modified = datetime.now(UTC)
    body = document.styles[_BODY]
    body.font.size, body.font.name = Pt(_POINTS), "Times New Roman"
    body.element.rPr.rFonts.set(qn("w:eastAsia"), "SimSun")
    body.paragraph_format.first_line_indent, body.paragraph_format.line_spacing = Pt(2 * _POINTS), 1.5
    body.paragraph_format.space_after = Pt(0)
    cover, author, blurb = (document.styles.add_style(n, WD_STYLE_TYPE.PARAGRAPH) for n in (_COVER, _AUTHOR, _BLURB))
    cover.paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    author.base_style = blurb.base_style = body
    author.font.size, author.paragraph_format.first_line_indent = Pt(16), Pt(0)
    author.paragraph_format.space_after = Pt(2 * _POINTS)
    for language in document.styles.element.iter(qn("w:lang")) if chinese else ():
        language.set(qn("w:eastAsia"), "zh-CN")
    for level in range(1, 4):
        heading = document.styles[f"Heading {level}"]
        heading.font.color.rgb = RGBColor(0, 0, 0)
        heading.paragraph_format.page_break_before = level <= edition.chapter_level
        heading.paragraph_format.space_after = Pt(_POINTS)
