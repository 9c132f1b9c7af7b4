"""A book as EPUB 3, with a page to each chapter, and an NCX for older readers."""

import io
import uuid
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from manuscripts.emphasis import as_runs
from manuscripts.manuscript import Section
from manuscripts.markup import templates_in
from manuscripts.writers.edition import Edition, subheading
from schemas.base import now
from schemas.words import _

_TEMPLATES = Path(__file__).with_name("epub_templates")


@dataclass
class _Page:
    name: str
    section: Section
    inside: "list[_Page]" = field(default_factory=list)


def write_epub(edition: Edition) -> bytes:
    pages = [_Page(f"text-{number:04d}", section) for number, section in enumerate(edition.sections, 1)]
    contents: list[_Page] = []
    for page in pages:
        in_volume = page.section.kind != "volume" and contents and contents[-1].section.kind == "volume"
        (contents[-1].inside if in_volume else contents).append(page)
    templates = templates_in(_TEMPLATES)
    templates.globals |= {
        "edition": edition,
        "pages": pages,
        "contents": contents,
        "contents_title": _("Contents").say(edition.language),
        "language": edition.language,
        # The same in each export as the book grows, so that a reader's library replaces its copy.
        "identifier": uuid.uuid5(uuid.NAMESPACE_URL, f"inkgate:{edition.title}:{edition.sections[0].heading}").urn,
        "modified": now(),
        "as_runs": as_runs,
        "subheading": subheading,
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        archive.writestr("META-INF/container.xml", templates.get_template("container.xml").render())
        for name in ("package.opf", "nav.xhtml", "toc.ncx", "title.xhtml", "style.css"):
            archive.writestr(f"EPUB/{name}", templates.get_template(name).render())
        if cover := edition.cover:
            archive.writestr(f"EPUB/cover.{cover.suffix}", cover.content)
            archive.writestr("EPUB/cover.xhtml", templates.get_template("cover.xhtml").render())
        for page in pages:
            archive.writestr(
                f"EPUB/{page.name}.xhtml", templates.get_template("text.xhtml").render(section=page.section)
            )
    return packed.getvalue()
