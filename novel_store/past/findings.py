"""The findings that a rewrite leaves in later chapters, in `issues/`, until the author fixes or accepts each."""

from typing import Literal

from novel_store import paths
from novel_store.book import Book
from novel_store.boundaries import Writer
from novel_store.files import to_json
from schemas.impact import Impact, Impacts
from schemas.settlement import Settlement


def findings_of(book: Book, chapter: int) -> list[Impact]:
    path = paths.chapter_paths(chapter).impacts
    return book.read(Impacts, path).findings if book.has(path) else []


def open_findings(book: Book, chapter: int | None = None) -> list[Impact]:
    """Of one chapter, or of all."""
    chapters = [chapter] if chapter else book.chapters_in(paths.IMPACTS, ".json")
    return [finding for number in chapters for finding in findings_of(book, number) if not finding.resolution]


def resolve_command(finding: Impact) -> str:
    return f"inkgate resolve {finding.chapter} {finding.id} --fix"


def file_findings(book: Book, writer: Writer, record: Settlement) -> None:
    """What a new version of a chapter closes, and what it opens. Doing it twice does no harm."""
    own, undone = record.chapter, record.origin == "restored"
    chapters = {own, *(impact.chapter for impact in record.impact)}
    for chapter in sorted(chapters | set(book.chapters_in(paths.IMPACTS, ".json") if undone else ())):
        findings = findings_of(book, chapter)
        new = [impact for impact in record.impact if impact.chapter == chapter]
        for finding in findings:
            if chapter == own and record.origin == "gates" and not finding.resolution:
                finding.resolution = "rewritten"
            elif undone and finding.against.chapter == own and not finding.resolution and _bare(finding) not in new:
                finding.resolution = "restored"
        for impact in new:
            if impact not in (_bare(finding) for finding in findings if not finding.resolution):
                findings.append(impact.model_copy(update={"id": f"I{len(findings) + 1}"}))
        if findings:
            _save(writer, chapter, findings)


def resolve_finding(
    book: Book, chapter: int, name: str, resolution: Literal["accept", "dismiss"], by: str, why: str
) -> None:
    with book.lock():
        findings = findings_of(book, chapter)
        for finding in (finding for finding in findings if finding.id == name):
            finding.resolution, finding.by, finding.why = resolution, by, why
        _save(Writer(book.root, "resolve", [paths.chapter_paths(chapter).impacts]), chapter, findings)


def _bare(finding: Impact) -> Impact:
    return finding.model_copy(update={"id": ""})


def _save(writer: Writer, chapter: int, findings: list[Impact]) -> None:
    writer.write(paths.chapter_paths(chapter).impacts, to_json(Impacts(findings=findings).data()))
