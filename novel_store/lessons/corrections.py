"""Gathering what the author corrected in a chapter. It is kept in `memory/`, since `runs/` may be deleted."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.progress import Progress
from novel_store.disk.tables import record_a_line
from novel_store.lessons.edits import changed_sentences, shortened
from novel_store.story.items import statement
from novel_store.story.passages import settled_text
from schemas.base import digest
from schemas.decision import Decision
from schemas.delta import SUMMARIES
from schemas.errors import InkgateError
from schemas.findings import Finding
from schemas.lessons import Correction, Corrections, Kind
from schemas.settlement import Settlement
from schemas.steps import Decided, Entry, HandEdited

MOST_AT_ONCE = 40
"""Of one edit or one decision."""
_MOST_IN_A_CHAPTER = 200
_SHOWN_FOR_A_NOTE = 3


class Found(NamedTuple):
    kind: Kind
    before: str = ""
    after: str = ""
    why: str = ""


def keep_corrections(chapter: Chapter, record: Settlement | None = None) -> None:
    """The caller holds the book's lock. Doing it twice does no harm."""
    book, path = chapter.book, chapter.paths.corrections
    kept = _stored(book, chapter.number)
    gathered = _merged(kept, [*_in_journal(chapter), *(_since_approval(chapter, record) if record else ())])
    if gathered != kept:
        Writer(book.root, "lessons", [path]).write(path, record_a_line(Corrections(corrections=gathered).data()))


def corrections_of(book: Book, number: int, *, with_journal: bool = False) -> list[Correction]:
    """A sentence that was edited twice is one correction, and none if it was put back."""
    found = _stored(book, number)
    if with_journal:
        with suppress(InkgateError):
            found = _merged(found, _in_journal(Chapter(book, number)))
    net: list[Correction] = []
    for each in found:
        edits = (old for old in net if old.kind == each.kind == "edit" and old.after == each.before)
        if first := next((old for old in edits if each.before or old.before == each.after), None):
            net.remove(first)
            net += [each.model_copy(update={"before": first.before})] if first.before != each.after else []
        elif not any(_said(old) == _said(each) for old in net):
            net.append(each)
    return net


def _said(correction: Correction) -> Found:
    return Found(correction.kind, correction.before, correction.after, correction.why)


def _stored(book: Book, number: int) -> list[Correction]:
    """A damaged file must not keep a chapter from being settled."""
    if book.has(path := paths.chapter_paths(number).corrections):
        with suppress(InkgateError):
            return book.read(Corrections, path).corrections
    return []


def _merged(kept: list[Correction], gathered: Iterable[Correction]) -> list[Correction]:
    """What is kept may have been renamed since the journal was written, so it stands."""
    known = {each.id for each in kept}
    return [*kept, *(each for each in gathered if each.id not in known)][:_MOST_IN_A_CHAPTER]


def _numbered(chapter: Chapter, origin: object, found: Iterable[Found]) -> Iterator[Correction]:
    for place, (kind, *texts) in enumerate(islice(found, MOST_AT_ONCE)):
        before, after, why = map(shortened, texts)
        name = digest([origin, place])[:10]
        yield Correction(id=name, chapter=chapter.number, kind=kind, before=before, after=after, why=why)


def _since_approval(chapter: Chapter, record: Settlement) -> Iterator[Correction]:
    """An edit of the manuscript. Where the text was the author's own, Inkgate has nothing to learn from it."""
    is_by_hand = record.approval.kind in ("adopt", "restore")
    if record.replaces and is_by_hand and record.contract_sha256 and not chapter.progress.brought:
        book, old = chapter.book, chapter.book.read(Settlement, record.replaces).text_sha256
        changes = changed_sentences(settled_text(book, chapter.number, old), chapter.stored(record.text_sha256))
        yield from _numbered(chapter, record.run_id, (Found("edit", *change) for change in changes))


def _in_journal(chapter: Chapter) -> Iterator[Correction]:
    entries, progress = chapter.progress.entries, Progress()
    withdrawn = {entry.step.decision.note for entry in entries if isinstance(entry.step, Decided)}
    for entry in entries:
        if isinstance(step := entry.step, Decided | HandEdited) and entry.number not in withdrawn:
            # A rename changes an open chapter's texts and runs, but not its decisions' ids, nor the time of a step.
            origin = [entry.at, entry.number, progress.decisions()[:1], isinstance(step, Decided) and step.decision.id]
            with suppress(InkgateError):  # A text that it names has been lost.
                yield from _numbered(chapter, origin, _in_step(chapter, progress, entry))
        progress.apply(entry)


def _in_step(chapter: Chapter, progress: Progress, entry: Entry) -> Iterator[Found]:
    """`progress` is as the step found it."""
    step = entry.step
    if isinstance(step, HandEdited) and progress.version and not progress.brought:
        changes = changed_sentences(chapter.stored(progress.version.text), chapter.stored(step.text))
        yield from (Found("edit", *change) for change in changes)
    if not isinstance(step, Decided) or (decision := step.decision).delegated:
        return
    why, options = decision.why, progress.options.options if progress.options else []
    match decision.kind:
        case "revision" if why:
            yield _revision(chapter, entry, step.reopens.text if step.reopens else progress.current.text, why)
        case "merge" | "edit" | "retry" if why:
            yield Found("note", " / ".join(o.summary for o in options if o.option_id in decision.options), why=why)
        case "reject" if progress.offered or progress.reopened:
            yield from [Found("rejection", why=why)] if why else []
        case "reject":
            offered = [progress.contract.objective] if progress.contract else [each.summary for each in options]
            yield Found("rejection", " / ".join(offered), why=why)
        case "resolve" if finding := progress.finding(decision.finding or ""):
            if decision.resolution == "dismiss" and finding.raised_by != "code":
                yield Found("dismissal", _complaint(finding), why=why)
            elif decision.resolution == "fix" and why:
                yield Found("note", _complaint(finding), why=why)
        case "approve":
            yield from _state_changes(chapter, progress, decision)


def _revision(chapter: Chapter, asked: Entry, text: str, why: str) -> Found:
    """With the first sentences that the editor changed for it, if the editor's text was taken as it came."""
    later = (entry.step for entry in chapter.progress.entries[asked.number :])
    repair = next((step for step in later if step.kind == "S3" and step.method != "none"), None)
    revised = (repair.versions or [repair.text]) if repair else []
    if len(revised) != 1:
        return Found("note", why=why)
    changes = list(islice(changed_sentences(chapter.stored(text), chapter.stored(revised[0])), _SHOWN_FOR_A_NOTE))
    before, after = (" … ".join(filter(None, (change[side] for change in changes))) for side in (0, 1))
    return Found("note", before, after, why)


def _complaint(finding: Finding) -> str:
    return f"{finding.issue} «{finding.span.quote}»" if finding.span else finding.issue


def _state_changes(chapter: Chapter, progress: Progress, approval: Decision) -> Iterator[Found]:
    if not ((approval.skip or approval.edits) and (delta := progress.current.delta)):
        return
    said = {item.id: statement(item, chapter.book.language()) for item in delta.items}
    said |= {name: getattr(delta, name) for name in SUMMARIES}
    for name in filter(said.get, [*approval.edits, *approval.skip]):
        edited = "; ".join(f"{field}={value}" for field, value in approval.edits.get(name, {}).items())
        yield Found("state", said[name], edited, approval.why)
