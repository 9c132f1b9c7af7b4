"""A book as a Word document, with heading styles, so that Word's navigation pane lists its chapters."""

import io
from datetime import UTC, datetime

from docx import Document
from docx.document import Document as WordDocument
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph

from manuscripts.emphasis import as_runs
from manuscripts.writers.edition import Edition, subheading

_BODY, _POINTS = "Body Text", 12


def write_docx(edition: Edition) -> bytes:
    document = Document()
    _set_up(document, edition)
    # Appending, and naming a style, each search the whole document. Inserting by a style's id does neither.
    end = document.add_paragraph()
    names = ("Title", "Heading 1", "Heading 2", "Heading 3", _BODY, "Emphasis")
    ids = {name: document.styles[name].style_id for name in names}

    def add(style: str, text: str | None = None) -> Paragraph:
        paragraph = end.insert_paragraph_before(text)
        paragraph._p.style = ids[style]
        return paragraph

    add("Title", edition.title)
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
    about.title, about.author, about.comments, about.language = edition.title[:255], "", "", edition.language
    about.created = about.modified = datetime.now(UTC)
    body = document.styles[_BODY]
    body.font.size, body.font.name = Pt(_POINTS), "Times New Roman"
    body.element.rPr.rFonts.set(qn("w:eastAsia"), "SimSun")
    body.paragraph_format.first_line_indent, body.paragraph_format.line_spacing = Pt(2 * _POINTS), 1.5
    body.paragraph_format.space_after = Pt(0)
    for language in document.styles.element.iter(qn("w:lang")) if chinese else ():
        language.set(qn("w:eastAsia"), "zh-CN")
    for level in range(1, 4):
        heading = document.styles[f"Heading {level}"]
        heading.font.color.rgb = RGBColor(0, 0, 0)
        heading.paragraph_format.page_break_before = level <= edition.chapter_level
        heading.paragraph_format.space_after = Pt(_POINTS)
