"""A settlement record for each chapter that CanonLoom settled, and a journal for each that it had begun."""

from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.canonloom.canon import AUTHOR, numbered
from novel_store.canonloom.works import Found, object_at
from novel_store.chapters.chapter import Chapter
from novel_store.chapters.progress import TAKEN_OVER
from novel_store.disk.files import to_json
from novel_store.rewrites.adoption import adopted_record
from novel_store.rewrites.reopening import as_it_stands
from novel_store.settlement.records import commit
from novel_store.story.chapter_index import index_chapters, indexed_chapters
from schemas.contract import Contract
from schemas.decision import LONGEST_NOTE, Decision
from schemas.delta import Change
from schemas.errors import InkgateError
from schemas.steps import Decided, Drafted, HandEdited, Step


def settle_all(book: Book, writer: Writer, chapters: list[Found], proposed: dict[int, list[Change]]) -> None:
    """The manuscript is the text, whatever the drafts say. Its delta is left for extraction to propose."""
    logs = {name.rpartition("-")[0]: f"logs/repairs/{name}" for name in book.names("logs/repairs")}
    for found in chapters:
        if not book.is_settled(found.number) and (prose := found.prose("manuscript")):
            record = adopted_record(found.number, prose, AUTHOR, _reason(found, "approval"))
            log = object_at(book, logs.get(f"settlement-{found.work_id}", ""))
            record.settled_at = str(log.get("settled_at") or record.settled_at)
            record.unconfirmed = numbered(proposed.get(found.number, []), "c")
            Chapter(book, found.number).store(prose)
            commit(book, record)
    indexed = indexed_chapters(book)
    if unindexed := [number for number in book.settled() if paths.work_id(number) not in indexed]:
        index_chapters(book, writer, unindexed)


def take_up(found: Found, writer: Writer, *, repairable: bool) -> bool:
    """Record the choice and the text that a chapter has, and return whether it had any.

    No review is kept. CanonLoom's own name no text, and nothing ever checked the hash in an agent's.
    """
    book, own, selection = found.book, found.own, found.data("selection")
    draft, revised = found.prose("draft"), found.prose("revised")
    option = _selected_option(found)
    chosen = book.has(own.selection) and selection.get("author_confirmed") is not False
    if not (draft or revised or (chosen and (option or book.has(own.contract)))):
        return False
    chapter = Chapter(book, found.number)
    decision = Decision(
        id=TAKEN_OVER, kind="work", by=AUTHOR, why=_reason(found, "selection"), options=[option] if option else []
    )
    steps: list[Step] = [Decided(decision=decision, contract=_contract(found, chapter, writer, option))]
    if book.has(own.draft) or book.has(own.revised):
        steps.append(drafted := _drafted(chapter, writer, revised or draft or Prose("")))
        # What the author has approved is not repaired unasked.
        if not repairable or found.data("approval").get("approval") == "AUTHOR_APPROVED":
            steps.append(
                HandEdited(text=drafted.revised or drafted.text, draft=None if drafted.revised else drafted.text)
            )
    chapter.inherit(steps)
    return True


def _drafted(chapter: Chapter, writer: Writer, latest: Prose) -> Drafted:
    """Of the two files, one that is missing or blank is given the other's text."""
    book, own = chapter.book, chapter.paths
    files = [own.draft, own.revised] if book.has(own.revised) else [own.draft]
    for path in files:
        if not (book.has(path) and book.text(path).strip()):
            writer.write(path, latest.text)
    draft, *revised = (chapter.store(book.prose(path)) for path in files)
    return Drafted(text=draft, revised=revised[0] if revised else None)


def _contract(found: Found, chapter: Chapter, writer: Writer, option: str | None) -> Contract:
    book, path, contract = found.book, found.own.contract, as_it_stands(chapter)
    if book.has(path):
        try:
            return book.read(Contract, path)
        except InkgateError:
            return contract  # S0 reads the file itself, and says what is wrong with it.
    planned = object_at(book, f"workspace/options/{option}.json") if option else {}
    beats = planned.get("beats")
    contract.objective = str(planned.get("summary") or "").strip() or contract.objective
    contract.beats = (
        [beat for beat in beats if isinstance(beat, str) and beat.strip()] if isinstance(beats, list) else []
    )
    writer.write(path, to_json(contract.data()))
    return contract


def _selected_option(found: Found) -> str | None:
    name = str(found.data("selection").get("selected_option"))
    files = found.book.names("workspace/options")
    return next((stem for stem in (name, f"{found.work_id}-{name.lower()}") if f"{stem}.json" in files), None)


def _reason(found: Found, kind: str) -> str:
    return str(found.data(kind).get("rationale") or "")[:LONGEST_NOTE]
