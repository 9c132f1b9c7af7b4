"""All that a guest is shown of a book. Each field is put in by name, so that nothing new reaches them by accident."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice

from inkgate.operations.feedback import feedback_on
from inkgate.operations.sharing import Chapters, identity_of, moves_in, shared_with
from inkgate.operations.show import ShownFinding, view
from inkgate.operations.threads import open_options, present_text
from manuscripts.prose import MASK, Prose, mask_asides
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.chapters.chapter import Chapter
from novel_store.settlement.open_chapters import load_chapter
from schemas.base import Json, sha256
from schemas.contract import Option
from schemas.feedback import Person, Refused
from schemas.invitations import Invitation
from schemas.words import _

_PAGE = 50


class Visit:
    def __init__(self, book: Book, guest: Invitation, shared: Chapters) -> None:
        self.book, self._shared, self._mark = book, shared, guest.mark
        self.person = Person(name=guest.name, role=guest.role, options=guest.options)

    def about(self) -> Json:
        return {
            "title": self.book.setup().project_title,
            "language": self.book.language(),
            "name": self.person.name,
            "role": self.person.role,
            # What they have typed is kept under this in their browser, and so outlasts a new link.
            "key": f"guest-{sha256(f'{self._mark}{self.person.name}')[:16]}",
        }

    def contents(self, page: int) -> Json:
        runs = self._listed().runs
        total = sum(map(len, runs))
        page = min(page, max(0, total - 1) // _PAGE)
        numbers = islice(chain(*runs), page * _PAGE, (page + 1) * _PAGE)
        return {"rows": [self._row(number) for number in numbers], "page": page, "size": _PAGE, "total": total}

    def chapter(self, number: int) -> Json:
        chapter = self._load(number)
        prose, options = self._text(chapter), self._options(chapter)
        said, runs = feedback_on(self.book, number, self.person), self._listed().runs
        findings = view(chapter).findings if prose and self.person.role == "editor" else []
        return {
            "chapter": number,
            "identity": identity_of(self.book, number),
            "previous": max((min(run[-1], number - 1) for run in runs if run[0] < number), default=None),
            "next": min((max(run[0], number + 1) for run in runs if run[-1] > number), default=None),
            "title": prose and prose.title,
            "hash": prose and prose.sha256,
            "paragraphs": [each for each in prose.paragraphs if each.text.strip(MASK)] if prose else [],
            "findings": [self._finding(found, prose) for found in findings if prose],
            "options": [self._option(option) for option in options],
            "threads": [thread for thread in said.threads if (options if thread.on == "option" else prose)],
            "votes": said.votes if prose else None,
            "option_votes": said.option_votes if options else None,
        }

    def check_shown(self, number: int, *, on_options: bool) -> None:
        """Before a comment or a vote."""
        chapter = self._load(number)
        if not (self._options(chapter) if on_options else self._text(chapter)):
            raise Refused(_("That is not open for comments or votes now. What you typed is kept."))

    def check_shared(self, number: int) -> None:
        """A chapter that is not shared is refused in the same words as one that does not exist."""
        own = paths.chapter_paths(number)
        if not (number in self._shared and (self.book.has(own.settlement) or self.book.has(own.marker))):
            raise Refused(_("That chapter is not shared with you."))

    def _load(self, number: int) -> Chapter:
        self.check_shared(number)
        return load_chapter(self.book, number)

    def _text(self, chapter: Chapter) -> Prose | None:
        """A draft is not shown while it is being written or repaired. An editor sees one that is stuck on a finding."""
        stuck = self.person.role == "editor" and chapter.position().waiting_for == "finding"
        prose = present_text(chapter) if chapter.stands_settled or chapter.written or stuck else None
        return prose and prose.masked

    def _options(self, chapter: Chapter) -> list[Option]:
        offered = chapter.progress.options
        return offered.options if offered and self.person.sees_options and open_options(chapter) else []

    def _listed(self) -> Chapters:
        settled = self.book.next_chapter() - 1
        begun = (self._load(n) for n in self.book.open_chapters() if n > settled and n in self._shared)
        shown = [(each.number, each.number) for each in begun if self._text(each) or self._options(each)]
        return self._shared.up_to(settled) | Chapters.of(shown)

    def _row(self, number: int) -> Json:
        if self.book.is_settled(number):
            return {"chapter": number, "title": mask_asides(self.book.settlement(number).title), "state": "settled"}
        prose = self._text(self._load(number))
        return {"chapter": number, "title": prose and prose.title, "state": "waiting" if prose else "options"}

    def _option(self, option: Option) -> Json:
        contract = option.contract
        bare: Json = {"letter": option.option_id, "title": contract.title, "pitch": option.summary}
        if self.person.role == "reader":
            return bare
        return bare | {"beats": contract.beat_lines(), "ending": contract.exit_state, "risks": option.risks}

    def _finding(self, shown: ShownFinding, prose: Prose) -> Json:
        found = shown.finding
        span = found.span if found.span and found.span.text_sha256 == prose.sha256 else None
        earlier = found.against
        quotable = earlier and earlier.paragraph and not earlier.removed and earlier.chapter in self._shared
        return found.model_dump(include={"id", "severity", "category", "issue", "fix"}) | {
            "status": shown.status,
            "span": span and span.model_dump(include={"paragraph", "start", "end"}),
            "against": earlier.model_dump(include={"chapter", "quote"}) if earlier and quotable else None,
        }


@contextmanager
def visiting(book: Book, guest: Invitation) -> Iterator[Visit]:
    """What was read while the chapters were being renumbered might be of any chapter, so it is thrown away."""
    moves = moves_in(book)
    if not book.has(paths.CHANGING):
        yield Visit(book, guest, shared_with(guest, moves))
        if not book.has(paths.CHANGING) and moves == moves_in(book):
            return
    raise Refused(_("The author is rearranging the book. Try again in a moment."))
