"""A new name, in the text and in all that has been recorded of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from manuscripts.decoding import decode
from manuscripts.prose import HAN
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.bookwide.changeset import Files
from novel_store.bookwide.look_alikes import Doubt, Finder, Spelling, is_a_word, with_any_surname
from novel_store.bookwide.open_work import carry_over
from novel_store.bookwide.recaps import keep_recaps
from novel_store.bookwide.rewriter import Edit, Rewriter
from novel_store.chapters.work import Work
from novel_store.disk.markdown_files import restamped
from novel_store.story.cards import all_pages, path_of, usual_path
from novel_store.story.names import bare, normalise
from novel_store.story.state import State
from schemas.base import Json
from schemas.bookwide import Renaming
from schemas.cards import Card, LedgerEntry
from schemas.errors import InkgateError
from schemas.plans import Outline, Part
from schemas.vocabulary import VOCABULARY
from schemas.words import _

LONGEST_NAME = 80
_UNFIT = re.compile(r"""[\x00-\x1f\x7f-\x9f\u2028\u2029"\\/|:：#=<>\[\]{},，、;；]|^\W""")
_CODE_WORDS = frozenset(
    (*Card.model_fields, *LedgerEntry.model_fields, *Outline.model_fields, *Part.model_fields, "inkgate", "chapter")
) | {key.partition(".")[2] for key in VOCABULARY}
_NOT_OF_THE_STORY = frozenset(
    "id kind type aspect status ledger stance frame how by role origin severity category rule raised_by run run_id at "
    "seal section label audiences language shelf method mode stage cause resolution verdict weight option_id work_id "
    "project_id workflow_id review_id reviews reviewers taken_from ref follows file pen_name approval".split()
)
_NAMES = ("name", "subject", "who", "what", "secret", "debtor", "creditor", "believer", "aliases", "dropped_aliases")
_FOLDED = ("complaint", "dismissed", "claim", "setup_id")
"""Fields that are made of normalised names."""
_WRITTEN = ("manuscript/", "drafts/", "canon/", paths.LEDGERS, "plan/", "intent/")
_TITLES = frozenset(
    "The Old Young Little Great Mr Mrs Ms Miss Dr Sir Lady Lord King Queen Prince Princess Captain Master Aunt Uncle "
    "Father Mother Brother Sister Saint St".split()
)
_EXAMPLE = 24


@dataclass
class Form:
    """One way in which the name, or something like it, stands in the book."""

    form: str
    count: int
    left: Doubt | None
    """Why it stays as it is."""
    path: str
    example: str
    becomes: str


class Renamer(Rewriter):
    def __init__(self, book: Book, before: Files, state: State, asked: Renaming) -> None:
        super().__init__(book, before)
        self.old, self.new = asked.old, asked.new
        _check_names(self.old, self.new)
        self.entity = state.resolve(self.old) or _only_card_with(state, self.old)
        self.own_names = [spelling for spelling, entity in state.names if entity == self.entity]
        spellings = [Spelling(self.old, self.new), *_parts(state, self.old, self.new, self.own_names)]
        others = {bare(name) for name, entity in state.names if self._is_apart(state, name, entity)}
        others |= {name for part in spellings[1:] if HAN.match(part.old) for name in with_any_surname(part.old)} - {
            self.old
        }
        self.finder = Finder(spellings, others | ({self.new} - {self.old}), also=asked.also, but=asked.but)
        self.finder.learn(self._written.values())
        self._check_free(state, others, merge=asked.merge)
        self.renamed = {name: new for name in _recorded_names(state) if (new := self.finder.renamed(name)) != name} | {
            self.old: self.new
        }
        self._folded = {normalise(name): new for name, new in self.renamed.items()}
        self.pages = {page: self.renamed[page[1]] for page in all_pages(state) if page[1] in self.renamed}
        self._moved = {
            path: usual_path((page[0], new))
            for page, new in self.pages.items()
            if (path := path_of(state, page)) == usual_path(page)
        }
        for (kind, name), new in self.pages.items():
            taken = state.resolve(new) if kind == "entity" else (row := state.get("ledger", new, kind)) and row.subject
            if taken and normalise(taken) != normalise(name) and (kind == "entity" or not asked.merge):
                raise _taken(new) if kind == "entity" else _in_use(new, 1, path_of(state, (kind, taken)))

    def _is_apart(self, state: State, name: str, entity: str) -> bool:
        """林默然 and Bram Finn are others. 林默的剑 and Finn's boat are named after the one who is renamed."""
        if entity == self.entity or re.search(
            rf"{re.escape(self.old)}(?:[的之]|['’]s? )|\bof {re.escape(self.old)}", name
        ):
            return False
        if self.old not in name:
            return True
        own, other = (row and row.key for row in (state.get("entity", each or "") for each in (self.entity, entity)))
        return not (own == "character" and other in ("item", "place", "group") and len(name) > len(self.old) + 1)

    def _check_free(self, state: State, others: set[str], *, merge: bool) -> None:
        """Of the new name, and of each part of it that will stand alone."""
        self.new_was_there = False
        for old, new, doubt in self.finder.spellings:
            if (doubt and old not in self.finder.also) or normalise(old) == normalise(new):
                continue
            if (owner := state.resolve(new)) and owner != self.entity:
                raise _taken(new)
            finder = Finder([Spelling(new, old)], {*others, self.old} - {new})
            finder.learn(self._written.values())
            found = {path: count for path, text in self._written.items() if (count := len(finder.changes(text)))}
            self.new_was_there |= bool(found)
            if found and not (merge or owner or state.resolve(self.new)):
                raise _in_use(new, sum(found.values()), next(iter(found)))

    @cached_property
    def _written(self) -> dict[str, str]:
        """What the author reads and types. A settled chapter counts once, as its manuscript."""
        own = (path for path in self.before if path.startswith(_WRITTEN))
        numbered = ((path, paths.chapter_in(path)) for path in own)
        live = (
            path
            for path, number in numbered
            if not (number and path.startswith("drafts/")) or paths.chapter_paths(number).marker in self.before
        )
        order = sorted(live, key=lambda path: (not path.startswith("manuscript/"), paths.chapter_in(path) or 0, path))
        return {path: decode(self.before[path], path) for path in order}

    def survey(self) -> tuple[list[Form], dict[str, int]]:
        """Every form, the commonest first; and by file, how many places change."""
        forms, counts = dict[tuple[str, Doubt | None], Form](), dict[str, int]()
        for path, text in self._written.items():
            for start, end, new, form, doubt in self.finder.places(text):
                if (form, doubt) not in forms:
                    line = max(text.rfind("\n", 0, start) + 1, start - _EXAMPLE)
                    example = text[line : end + _EXAMPLE].partition("\n")[0].strip()
                    forms[form, doubt] = Form(form, 0, doubt, path, example, form.replace(text[start:end], new, 1))
                forms[form, doubt].count += 1
                counts |= {} if doubt else {path: counts.get(path, 0) + 1}
        return sorted(forms.values(), key=lambda form: -form.count), counts

    def has(self, phrase: str) -> bool:
        return bool(self.finder.pattern.search(phrase)) and any(phrase in text for text in self._written.values())

    def rewrite(self, works: list[Work]) -> None:
        self.rewrite_files()
        keep_recaps(self.before, self.after, self.finder.renamed)
        for work in works:
            carry_over(self, work, work.target)

    def path(self, old: str) -> str:
        return self._moved.get(old, old)

    def edits(self, text: str, chapter: int | None) -> Sequence[Edit]:
        return [Edit(place.start, place.end, place.new) for place in self.finder.changes(text)]

    def sheet(self, text: str) -> str:
        return restamped(text, self.finder.renamed)

    def string(self, key: str, value: str) -> str:
        if key in _NOT_OF_THE_STORY:
            return value
        if "/" in value and (file := value.partition("#")[0]) in self.before:
            return self.path(file) + value.removeprefix(file)
        if key in _FOLDED:
            return (
                re.sub(r"[^|:=]+", lambda part: normalise(self._name(part[0])), value) if self._folds(value) else value
            )
        return self._name(value) if key in _NAMES else self.finder.renamed(value)

    def fields(self, old: Json, new: Json) -> None:
        named = {"kin": "key", "relation": "key", "place": "value", "holder": "value"}.get(str(old.get("aspect")))
        if named and isinstance(old.get(named), str):
            new[named] = self._name(old[named])

    def _name(self, name: str) -> str:
        """An archivist may write a name in another case than its card has, and it is still that card's."""
        renamed = self.finder.renamed(name)
        wanted = self._folded.get(normalise(name))
        return wanted if wanted and normalise(wanted) != normalise(renamed) else renamed

    def _folds(self, value: str) -> bool:
        return any(part in self._folded for part in re.split("[|:=]", value))


def _check_names(old: str, new: str) -> None:
    for name in (old, new):
        if not name or len(name) > LONGEST_NAME or _UNFIT.search(name) or name.isdecimal() or name in _CODE_WORDS:
            raise InkgateError(
                _(
                    "«{name}» cannot be used here. A name has up to {most} characters, without colons, commas, "
                    "slashes or brackets, and is neither a number nor a field of a card.",
                    name=name[: LONGEST_NAME + 1],
                    most=LONGEST_NAME,
                )
            )
    if old == new:
        raise InkgateError(_("The two names are the same. Give the old one, then the new."))


def _taken(name: str) -> InkgateError:
    return InkgateError(
        _(
            "{name} is the name of another card. Choose another name, or rename that one first. If they are one and "
            "the same, add either's name to the other's aliases, and `sync`.",
            name=name,
        )
    )


def _in_use(new: str, count: int, path: str) -> InkgateError:
    return InkgateError(
        _(
            "{new} is in the book already ({count:,} in all, the first in {path}), and the two could never be "
            "told apart again. Choose another name or, if they are one and the same, add --merge.",
            new=new,
            count=count,
            path=path,
        )
    )


def _only_card_with(state: State, word: str) -> str | None:
    """Orla, where the card says only Orla Finn."""
    found = {entity for name, entity in state.names if word in name.split() and _is_person(state, entity)}
    return found.pop() if len(found) == 1 else None


def _is_person(state: State, entity: str) -> bool:
    return bool((row := state.get("entity", entity)) and row.key == "character")


def _parts(state: State, old: str, new: str, own_names: list[str]) -> Iterator[Spelling]:
    """Of a full name. One that is not plainly this person's is only listed: a family shares its surname."""
    if HAN.match(old):
        pairs = [(old[-2:], new[-2:])] if len(old) > 2 and len(new) > 1 else []
    else:
        olds, news = old.split(), new.split()
        pairs = [(olds[0], news[0]), (olds[-1], news[-1])] if len(olds) > 1 and old.istitle() else []
    is_person = not (entity := state.resolve(old)) or _is_person(state, entity)
    others = [name for name, __ in state.names if old not in name and name not in own_names]
    for place, (part, new_part) in enumerate(pairs):
        if HAN.match(part):
            is_given_name = not is_a_word(part) and not any(part in name for name in others)
        else:
            is_given_name = not (place or part.rstrip(".") in _TITLES or any(part in name.split() for name in others))
        if part != new_part and state.resolve(part) in (None, entity):
            yield Spelling(part, new_part, None if part in own_names or (is_person and is_given_name) else "part")


def _recorded_names(state: State) -> set[str]:
    sql = (
        "SELECT subject FROM rows UNION SELECT key FROM rows UNION SELECT value FROM rows UNION SELECT name FROM names"
    )
    return {name for (name,) in state.query(sql, ())}
