"""Writing one moment of story state to the files that authors read."""

from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.story.cards import pages_touched, write_pages
from novel_store.story.index import story
from novel_store.story.narrative import write_narrative_state


def project_story(book: Book, writer: Writer, moment: int) -> None:
    """Apply one moment's changes to the ledgers, the cards and CanonLoom's narrative state, in that order."""
    with story(book) as state:
        write_pages(book, writer, state, pages_touched(state, moment))
        if book.state_mode() != "disabled":
            write_narrative_state(book, writer, state, state.ever("r.since = ?", moment))
