"""All that follows from confirming or dropping some proposals. It is worked out first, so that it can be previewed."""

from collections.abc import Collection
from dataclasses import dataclass, field

from novel_store.book.folder import Book
from novel_store.extraction.audits import as_audited
from novel_store.extraction.extracted import SUMMARY, confirmed_facts, extracted_chapters, undecided
from novel_store.extraction.proposed_story import flagged_up_to
from novel_store.story.dependents import Known, names_given, prerequisites, without
from novel_store.story.index import story
from novel_store.story.items import unconfirmed
from novel_store.story.withholding import known_to
from schemas.delta import Change, Use
from schemas.errors import InkgateError
from schemas.words import _


@dataclass
class Consequences:
    """Everything is by its ref, in the order of the chapters."""

    drop: bool
    extracted: set[str]
    """The items of an extraction, which are decided in their chapter's own record."""
    decided: dict[str, Change] = field(default_factory=dict)
    """What enters canon, or is dropped."""
    along: dict[str, str] = field(default_factory=dict)
    """By each of those that was not asked for, the item that it goes with."""
    held: dict[str, Change] = field(default_factory=dict)
    """What is not taken in bulk: it has no quote, is flagged, or depends on one that is."""
    renamed: dict[str, str] = field(default_factory=dict)
    """By each item that stops using a name, the item that gave that name."""
    uses: dict[str, Use] = field(default_factory=dict)
    """Those that can be confirmed with their chapter's summary."""
    rewritten: dict[str, Change | Use | None] = field(default_factory=dict)
    """After a drop, the new versions of what still waits. None is for a use that is gone."""


class Unsupported(InkgateError):
    """An item was named without the one that it depends on."""

    def __init__(self, ref: str, cause: str, needs: Change, named: list[str]) -> None:
        super().__init__(
            _("{ref} depends on {cause}, which is not canon. Confirm both, if both are true.", ref=ref, cause=cause),
            next_command=f"inkgate confirm {cause} {' '.join(named)}",
        )
        self.needs = needs


def chapter_of(ref: str) -> int:
    """0 for the plan's proposals."""
    source = ref.partition(".")[0]
    return int(source) if source.isdecimal() and len(source) < 10 else 0


def consequences_of(
    book: Book, named: list[str], whole: Collection[int], *, everything: bool, drop: bool
) -> Consequences:
    """`named` are refs, and `whole` chapters of the extraction. `everything` adds all that is unconfirmed."""
    pool = _Pool(book, named, whole, everything=everything, drop=drop)
    named = [ref for ref in named if ref in pool.items]
    asked = [ref for ref in pool.items if chapter_of(ref) in whole and ref in pool.extracted]
    asked += pool.unconfirmed if everything else []
    if drop:
        return _dropping(pool, {*named, *asked})
    # To ask for all that is unconfirmed is to vouch for what lacks a quote, but to settle no contradiction.
    vouched = [ref for ref in asked if ref in pool.unconfirmed and not pool.items[ref].flagged]
    return _confirming(pool, named, {*named, *asked}, {*named, *vouched})


class _Pool:
    """The proposals that a decision can reach."""

    def __init__(self, book: Book, named: list[str], whole: Collection[int], *, everything: bool, drop: bool) -> None:
        with story(book) as state:
            self.unconfirmed = as_audited(book, unconfirmed(book, state))
            taken_back = {ref for (ref,) in state.query("SELECT ref FROM confirmed", ())}
        self._book = book
        self.extracted: set[str] = set()
        self.skipped: set[str] = set()
        self._pieces: dict[str, Change | Use] = dict(self.unconfirmed)
        reach = {*map(chapter_of, named), *whole, *(map(chapter_of, self.unconfirmed) if everything else ())}
        waiting = sorted(set(extracted_chapters(book)).intersection(book.settled()))
        self._read([number for number in waiting if number in reach])
        named = [ref for ref in named if not (ref.endswith(f".{SUMMARY}") and chapter_of(ref) in waiting)]
        for ref in (ref for ref in named if drop and ref not in self._pieces and book.is_settled(chapter_of(ref))):
            for fact in confirmed_facts(book.settlement(chapter_of(ref))):
                if ref == f"{chapter_of(ref)}.{fact.id}":
                    self._pieces[ref] = fact
                    self.extracted.add(ref)
        if any(ref not in self._pieces for ref in named):
            self._add_skipped(taken_back)
        for ref in (ref for ref in named if isinstance(self._pieces.get(ref), Use | None)):
            raise self._unknown(ref)
        # What is confirmed needs nothing that comes after it, and only a card or an entry takes others with it.
        last = max(reach, default=0)
        if drop:
            spreads = everything or whole or any(names_given(self._pieces[ref]) for ref in named)
            last = max(waiting, default=0) if spreads else 0
        self._read([number for number in waiting if number <= last and number not in reach])
        refs = sorted(filter(chapter_of, self._pieces), key=chapter_of)
        refs += [ref for ref in self._pieces if not chapter_of(ref)] if 0 in reach else []
        self.pieces = {ref: self._pieces[ref] for ref in refs}
        self.items = {ref: piece for ref, piece in self.pieces.items() if not isinstance(piece, Use)}
        with story(book) as state:
            self.known: Known = known_to(state, self.pieces.values())

    def flag(self, items: dict[str, Change]) -> None:
        """Mark the contradictions among these. What is unconfirmed carries its flag already."""
        if extracted := self.extracted & items.keys():
            flags = flagged_up_to(self._book, max(map(chapter_of, extracted)))
            items |= {ref: items[ref].model_copy(update={"flagged": flags[ref]}) for ref in extracted & flags.keys()}

    def _read(self, chapters: list[int]) -> None:
        for number in chapters:
            proposed = undecided(self._book, self._book.settlement(number))
            self._pieces |= {f"{number}.{piece.id}": piece for piece in (*proposed.items, *proposed.uses)}
            self.extracted |= {f"{number}.{item.id}" for item in proposed.items}

    def _add_skipped(self, taken_back: set[str]) -> None:
        """What the author has skipped or dropped is still theirs to take back."""
        for number in self._book.settled():
            for item in self._book.settlement(number).skipped:
                if (ref := f"{number}.{item.id}") not in taken_back and ref not in self._pieces:
                    self._pieces[ref] = item
                    self.skipped.add(ref)

    def _unknown(self, ref: str) -> InkgateError:
        waiting = list(self.unconfirmed) or _("none")
        return InkgateError(
            _(
                "{ref} is not a proposal of the plan or of a settled chapter. Unconfirmed: {waiting}.",
                ref=ref,
                waiting=waiting,
            ),
            next_command="inkgate status",
        )


def _dropping(pool: _Pool, asked: set[str]) -> Consequences:
    waiting = {ref: piece for ref, piece in pool.pieces.items() if ref in asked or ref not in pool.skipped}
    left, outcome = without(waiting, asked, pool.known), Consequences(True, pool.extracted)
    outcome.along = {ref: cause for ref, cause in left.follows.items() if ref in pool.items}
    outcome.decided = {
        ref: item.model_copy(update={"follows": left.follows.get(ref)})
        for ref, item in pool.items.items()
        if ref in asked or ref in left.follows
    }
    pool.flag(outcome.decided)
    outcome.renamed = {ref: cause for ref, cause in left.renamed.items() if ref in pool.items}
    outcome.rewritten = dict.fromkeys(left.follows.keys() - pool.items.keys())
    outcome.rewritten |= {ref: left.kept[ref] for ref in left.renamed}
    return outcome


def _confirming(pool: _Pool, named: list[str], asked: set[str], vouched: set[str]) -> Consequences:
    pool.flag(pool.items)
    returning = _left_out_with(pool, named)
    doubtful = {ref for ref, item in pool.items.items() if item.flagged or not item.verified or ref in pool.skipped}
    left = without(pool.pieces, doubtful - vouched - returning.keys(), pool.known, for_good=False)
    for ref in (ref for ref in named if ref in left.follows):
        raise Unsupported(ref, cause := left.follows[ref], pool.items[cause], named)
    wanted = {ref for ref in (*asked, *returning) if ref in left.kept}
    outcome = Consequences(False, pool.extracted)
    outcome.along = prerequisites(left.kept, wanted, pool.known) | {r: returning[r] for r in wanted - asked}
    for ref in pool.pieces:
        if isinstance(kept := left.kept.get(ref), Use):
            outcome.uses[ref] = kept
        elif kept and (ref in wanted or ref in outcome.along):
            fields = {"edited": kept.edited or not kept.span, "flagged": None, "follows": None}
            outcome.decided[ref] = kept.model_copy(update=fields)
        elif ref in asked:
            outcome.held[ref] = pool.items[ref].model_copy(update={"follows": left.follows.get(ref)})
    outcome.along = {ref: outcome.along[ref] for ref in outcome.decided if ref in outcome.along}
    outcome.renamed = {ref: cause for ref, cause in left.renamed.items() if ref in outcome.decided}
    return outcome


def _left_out_with(pool: _Pool, named: list[str]) -> dict[str, str]:
    """What was left out only for depending on these comes in with them."""
    followers: dict[str | None, list[str]] = {}
    for ref, item in pool.items.items():
        if item.verified and not item.flagged:
            followers.setdefault(item.follows, []).append(ref)
    returning, unread = dict[str, str](), list(named)
    for cause in unread:
        returning |= dict.fromkeys(found := followers.pop(cause, []), cause)
        unread += found
    return returning
