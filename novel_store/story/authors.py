"""The author's own deltas: hand edits that `sync` takes in, and proposals that `confirm` does."""

from novel_store.book import paths
from novel_store.book.boundaries import STORY_FILES, Writer
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from novel_store.story.cards import write_pages
from novel_store.story.edits import read_edits
from novel_store.story.index import story
from novel_store.story.projection import project_story
from novel_store.story.rows import end_of, source_path, start_of
from schemas.base import now
from schemas.delta import Change
from schemas.errors import InkgateError
from schemas.settlement import AuthorDelta, TakenFile
from schemas.words import _


def check_holds_from(book: Book, holds_from: int | None) -> int:
    if holds_from and holds_from > book.next_chapter():
        raise InkgateError(
            _(
                "A change cannot hold from chapter {chapter}: the next chapter is {next_chapter}.",
                chapter=holds_from,
                next_chapter=book.next_chapter(),
            )
        )
    return holds_from or book.next_chapter()


def sync(book: Book, by: str, why: str = "", holds_from: int | None = None) -> dict[str, Change]:
    """Take in every edited card and ledger file or, if one cannot be read, none. Return what changed, by its ref."""
    with book.lock():
        chapter = check_holds_from(book, holds_from)
        with story(book) as state:
            edits = read_edits(book, state)
        if not edits:
            return {}
        files = {
            markdown.path: TakenFile(shelf=page[0], name=page[1], text=markdown.text)
            for markdown, page, _changes in edits
        }
        items = [item for _file, _page, changes in edits for item in changes]
        prefix = commit(
            book, AuthorDelta(origin="sync", at=now(), by=by, why=why, chapter=chapter, items=items, files=files)
        )
        pages, taken = [page for _file, page, _changes in edits], {markdown for markdown, _page, _changes in edits}
        with story(book) as state:
            write_pages(book, Writer(book.root, "sync", STORY_FILES), state, pages, taken)
            took_effect = {row.ref for row in state.ever("r.since = ?", start_of(chapter))}
        changed = {f"{prefix}.{item.id}": item for item in items}
        return {ref: item for ref, item in changed.items() if item.kind != "entity" or ref in took_effect}


def confirm(book: Book, chosen: dict[str, Change], by: str, why: str = "", *, drop: bool = False) -> None:
    """Take in, or drop, proposals of the plan and of settled chapters."""
    with book.lock():
        # First, so that a card which is being edited is not compared with facts that it never showed.
        sync(book, by)
        for source in dict.fromkeys(ref.partition(".")[0] for ref in chosen):
            own = {ref: item.model_copy() for ref, item in chosen.items() if ref.startswith(f"{source}.")}
            change = AuthorDelta(
                origin="plan" if source == "plan" else "confirm",
                at=now(),
                by=by,
                why=why,
                chapter=book.next_chapter() if source == "plan" else int(source),
                items=[] if drop else list(own.values()),
                confirms=list(own),
            )
            commit(book, change)


def changes_made(book: Book) -> int:
    return max((int(name[7:-5]) for name in book.names(paths.SETTLEMENTS, r"author-\d{4,9}\.json")), default=0)


def write_change(writer: Writer, change: AuthorDelta, number: int) -> None:
    for place, item in enumerate(change.items, 1):
        item.id, item.flagged, item.follows = f"{item.kind[0] if item.kind != 'entity' else 'n'}{place}", None, None
        item.edited = item.edited or not item.span
    writer.write(source_path(f"a{number}"), to_json(change.data()))


def commit(book: Book, change: AuthorDelta) -> str:
    prefix = f"a{(number := changes_made(book) + 1)}"
    writer = Writer(book.root, change.origin, [source_path(prefix), *STORY_FILES])
    write_change(writer, change, number)
    project_story(book, writer, (end_of if change.origin == "confirm" else start_of)(change.chapter))
    return prefix
