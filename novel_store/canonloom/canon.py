"""Writing what CanonLoom held to be true as the author's deltas, and what it only proposed as unconfirmed."""

from collections.abc import Iterable

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.canonloom.cast import Cast, read_cards
from novel_store.canonloom.records import Records, Story, Translator, people_in
from novel_store.canonloom.works import Found
from novel_store.disk.files import to_json
from novel_store.story.authors import changes_made, write_change
from novel_store.story.cards import all_pages, path_of, write_pages
from novel_store.story.index import story
from novel_store.story.rows import source_path
from schemas.base import now
from schemas.delta import Change
from schemas.plans import Proposals
from schemas.settlement import AuthorDelta
from schemas.words import Words

AUTHOR = "the author, in CanonLoom"


def take_cards(book: Book, writer: Writer, records: Records, chapters: list[Found]) -> list[Words]:
    """They are the author's first change, and hold from the start. Return why any could not be read."""
    viewpoints = dict.fromkeys(str(chapter.data("contract").get("viewpoint", "")) for chapter in chapters)
    cards = read_cards(book, [*people_in(records), *filter(None, viewpoints)])
    if not changes_made(book):
        change = AuthorDelta(origin="sync", at=now(), by=AUTHOR, chapter=1, items=cards.items, files=cards.files)
        write_change(writer, change, 1)
    return cards.unread


def take_records(book: Book, writer: Writer, records: Records, last_settled: int) -> Story:
    with story(book, recheck=True) as state:
        # Only the cards' names, so that a second try reads the records as the first did.
        cast = Cast([pair for pair in state.at(2).names if state.ever("r.ref LIKE 'a1.%' AND r.subject = ?", pair[1])])
    told = Translator(cast, book.language(), last_settled).story(records)
    made = changes_made(book)
    earlier = (book.read(AuthorDelta, source_path(f"a{number}")) for number in range(2, made + 1))
    done = {change.chapter if change.origin == "confirm" else 0 for change in earlier}
    waiting = [chapter for chapter, items in sorted(told.confirmed.items()) if items and chapter not in done]
    for number, chapter in enumerate(waiting, made + 1):
        change = AuthorDelta(
            origin="confirm" if chapter else "sync",
            at=now(),
            by=AUTHOR,
            why="memory/narrative-state/",
            chapter=chapter or 1,
            items=told.confirmed[chapter],
        )
        write_change(writer, change, number)
    return told


def numbered(items: Iterable[Change], letter: str) -> list[Change]:
    return [item.model_copy(update={"id": f"{letter}{number}"}) for number, item in enumerate(items, 1)]


def propose_the_rest(book: Book, writer: Writer, told: Story) -> None:
    """A proposal that is no settled chapter's waits beside the plan's."""
    items = [item for chapter, own in sorted(told.proposed.items()) if not book.is_settled(chapter) for item in own]
    if items and not book.has(paths.PROPOSALS):
        writer.write(paths.PROPOSALS, to_json(Proposals(items=numbered(items, "p")).data()))


def write_missing_pages(book: Book, writer: Writer) -> None:
    """The author's own cards stay as they are, until a chapter changes what one shows."""
    with story(book, recheck=True) as state:
        write_pages(book, writer, state, [page for page in all_pages(state) if not book.has(path_of(state, page))])
