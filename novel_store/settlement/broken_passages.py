"""The findings that a rewrite leaves in later chapters, in `issues/`, until the author fixes or accepts each."""

from typing import TYPE_CHECKING, Literal

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from novel_store.story.ahead import standing_path
from schemas.impact import Impact, Impacts
from schemas.settlement import Settlement

if TYPE_CHECKING:
    from manuscripts.wording import TextChange


def findings_of(book: Book, chapter: int) -> list[Impact]:
    path = paths.chapter_paths(chapter).impacts
    return book.read(Impacts, path).findings if book.has(path) else []


def open_findings(book: Book, chapter: int | None = None) -> list[Impact]:
    """Of one chapter, or of all."""
    chapters = [chapter] if chapter else book.chapters_in(paths.IMPACTS, ".json")
    findings = (finding for number in chapters for finding in findings_of(book, number))
    return [finding for finding in findings if not finding.resolution and _is_still_there(book, finding)]


def _is_still_there(book: Book, finding: Impact) -> bool:
    """A settled chapter's findings are closed as it changes. One that still waits may be edited at any time."""
    path = paths.chapter_paths(finding.chapter).revised
    return book.is_settled(finding.chapter) or (book.has(path) and _passage(finding) in book.prose(path).text)


def is_allowed(book: Book, chapter: int, quote: str, against: int) -> bool:
    """Whether the author has let these words stand, though a rewrite of chapter `against` or a later one broke them."""
    return any(
        (quote in _passage(finding) or finding.quote in quote) and against <= finding.against.chapter
        for finding in findings_of(book, chapter)
        if finding.resolution in ("accept", "dismiss")
    )


def resolve_command(finding: Impact) -> str:
    return f"inkgate resolve {finding.chapter} {finding.id} --fix"


def file_findings(book: Book, writer: Writer, record: Settlement, change: "TextChange", *, revised: bool) -> None:
    """What a new version of a chapter closes, and what it opens. Doing it twice does no harm.

    `revised` says that the editor was asked to mend the chapter's own findings.
    """
    own, undone = record.chapter, record.origin == "restored"
    chapters = {own, *(impact.chapter for impact in record.impact)}
    for chapter in sorted(chapters | set(book.chapters_in(paths.IMPACTS, ".json") if undone else ())):
        findings = findings_of(book, chapter)
        new = [impact for impact in record.impact if impact.chapter == chapter]
        for finding in (finding for finding in findings if finding.resolution in (None, "rewritten")):
            if chapter == own:
                _follow(finding, change, undone=undone, revised=revised)
            elif undone and finding.against.chapter == own and _bare(finding) not in new:
                finding.resolution = "restored"
        for impact in new:
            if impact not in (_bare(finding) for finding in findings if not finding.resolution):
                findings.append(numbered_finding(book, impact, findings))
        if findings:
            _save(writer, chapter, findings)


def numbered_finding(book: Book, impact: Impact, earlier: list[Impact]) -> Impact:
    return impact.model_copy(update={"id": f"I{len(earlier) + 1}", "sentence": _sentence_of(book, impact)})


def _follow(finding: Impact, change: "TextChange", *, undone: bool, revised: bool) -> None:
    """Close a finding whose passage has changed, and open it again if that passage comes back."""
    if finding.resolution and not undone:
        return
    if _passage(finding) not in change.after.text and (moved := change.follow_quote(_passage(finding))):
        finding.quote, finding.sentence = moved.quote, None
    holders = [p.paragraph for p in change.after.paragraphs if _passage(finding).partition("\n")[0] in p.text]
    finding.paragraph = min(holders, key=lambda at: abs(at - finding.paragraph), default=finding.paragraph)
    finding.resolution = None if holders and not revised else "rewritten"


def _passage(finding: Impact) -> str:
    return finding.sentence or finding.quote


def _sentence_of(book: Book, impact: Impact) -> str | None:
    path = standing_path(book, impact.chapter)
    sentences = book.prose(path).sentences if book.has(path) else []
    return next((s.text for s in sentences if s.paragraph == impact.paragraph and impact.quote in s.text), None)


def resolve_finding(
    book: Book, chapter: int, name: str, resolution: Literal["accept", "dismiss"], by: str, why: str
) -> None:
    with book.lock():
        findings = findings_of(book, chapter)
        for finding in (finding for finding in findings if finding.id == name):
            finding.resolution, finding.by, finding.why = resolution, by, why
        _save(Writer(book.root, "resolve", [paths.chapter_paths(chapter).impacts]), chapter, findings)


def _bare(finding: Impact) -> Impact:
    return finding.model_copy(update={"id": "", "sentence": None})


def _save(writer: Writer, chapter: int, findings: list[Impact]) -> None:
    writer.write(paths.chapter_paths(chapter).impacts, to_json(Impacts(findings=findings).data()))
