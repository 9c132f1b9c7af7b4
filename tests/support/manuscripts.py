"""Making manuscripts, in each format."""

import zipfile
from pathlib import Path
from random import Random

from manuscripts.readers.path import read_manuscript

_WORDS = "ferry river lamp rope tide keeper stone bell harbour crossed waited burned over under the a and her".split()
_HAN = "山水风雪江船灯火夜行人来去听看说知道门外城里心中的了不在有他她"


def prose(language, seed, sentences=12):
    """A paragraph that is like no other seed's."""
    random = Random(seed)
    if language == "zh":
        return "".join("".join(random.choices(_HAN, k=random.randint(8, 20))) + "。" for _ in range(sentences))
    return " ".join(
        " ".join(random.choices(_WORDS, k=random.randint(5, 12))).capitalize() + "." for _ in range(sentences)
    )


def novel(headings, language="en", seed=0):
    return "".join(f"{heading}\n\n{prose(language, f'{seed}-{place}')}\n\n\n" for place, heading in enumerate(headings))


def chapters(count, **how):
    return novel([f"Chapter {number}: Tide {number}" for number in range(1, count + 1)], **how)


def saved(text, name="novel.txt", encoding="utf-8"):
    """In the current folder, which is the test's own."""
    (path := Path(name).resolve()).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
    return path


def read(text, name="novel.txt", **how):
    return read_manuscript(saved(text, name), **how)


def outline(manuscript):
    return [(section.kind, section.heading) for section in manuscript.sections]


def numbers(manuscript):
    return [chapter.number for chapter in manuscript.chapters]


def warnings(manuscript):
    return "\n".join(warning.en for warning in manuscript.warnings)


def zipped(members, name):
    with zipfile.ZipFile(path := saved(b"", name), "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return path


def epub(pages, *, nav=None, ncx=None, more=None):
    """`pages` are bodies by file name, in the spine's order."""
    items = [f'<item id="p{n}" href="{name}" media-type="application/xhtml+xml"/>' for n, name in enumerate(pages)]
    members = {
        f"OEBPS/{name}": f'<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{body}</body></html>'
        for name, body in pages.items()
    }
    if nav:
        items.append('<item id="nav" href="nav.xhtml" properties="nav" media-type="application/xhtml+xml"/>')
        members["OEBPS/nav.xhtml"] = f"<html><body><nav><ol>{nav}</ol></nav></body></html>"
    if ncx:
        items.append('<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>')
        points = (f'<navPoint><navLabel><text>{t}</text></navLabel><content src="{s}"/></navPoint>' for t, s in ncx)
        members["OEBPS/toc.ncx"] = f"<ncx><navMap>{''.join(points)}</navMap></ncx>"
    spine = "".join(f'<itemref idref="p{n}"/>' for n in range(len(pages)))
    members["OEBPS/book.opf"] = f"<package><manifest>{''.join(items)}</manifest><spine>{spine}</spine></package>"
    members["META-INF/container.xml"] = '<container><rootfile full-path="OEBPS/book.opf"/></container>'
    return zipped(members | (more or {}), "novel.epub")


def story_of(book):
    """Every file of the text: chapters, extras and volumes."""
    folder = book.root / "manuscript"
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in folder.rglob("*.md")}
