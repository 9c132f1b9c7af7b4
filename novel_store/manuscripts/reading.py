"""From a path to a manuscript."""

import re
from pathlib import Path

from novel_store.manuscripts.manuscript import Manuscript, Section
from novel_store.prose import HAN, Prose
from novel_store.reading import read_text
from schemas.base import sha256


def read_manuscript(path: Path) -> Manuscript:
    files = sorted(path.glob("*.md"), key=lambda file: [int(number) for number in re.findall(r"\d+", file.name)])
    texts = [Prose(read_text(file, file.name)) for file in files]
    sections = [
        Section("chapter", prose.title or file.stem, [p.text for p in prose.paragraphs], number, 1, file.name)
        for number, (file, prose) in enumerate(zip(files, texts, strict=True), 1)
    ]
    whole = "".join(prose.text for prose in texts)
    return Manuscript(path, files, sha256(whole), "folder", "utf-8", "zh" if HAN.search(whole) else "en", sections)
