"""What every writer of a case is given, and the judge too: the set-up and the contracts, with none of the labels."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, StrictUndefined

from activities.context.brief import brief
from activities.context.free_notes import canon_notes
from evals.harness.cases import Case
from manuscripts.prose import UNITS
from novel_store.book.folder import Book
from novel_store.book.limits import resolve_limits
from novel_store.story.ahead import standing_path
from schemas.context import Limits, Source
from schemas.contract import Contract
from schemas.words import Language, _, pgettext

_ASKED = _(
    "Below are a novel's set-up and a plan for each chapter. Write the chapters in order, and save each as a file of "
    "its own. Follow each plan: every beat in order, nothing that it forbids, and stop at its exit."
)
_GIVEN = _("This chapter has a draft. Check it, and mend only what is wrong:")


@dataclass(frozen=True)
class Outline:
    language: Language
    setup: list[Source]
    background: list[str]
    """The author's notes and the earlier chapters, where the case has any."""
    contracts: dict[int, Contract]
    limits: dict[int, Limits]

    def heading(self, number: int) -> str:
        title = self.contracts[number].title or ""
        heading = pgettext("heading", "Chapter {number}: {title}", number=number, title=title)
        return heading.say(self.language).rstrip(": ")


@cache
def outline_of(case: Case) -> Outline:
    with TemporaryDirectory() as folder:
        case.lay_out(book := Book(Path(folder).resolve() / "book"))
        first, language = book.next_chapter(), book.language()
        contracts = {number: chapter.contract_for(number) for number, chapter in enumerate(case.chapters, first)}
        notes = [piece.text for piece in canon_notes(book, "", with_cards=True) if piece.text]
        return Outline(
            language,
            list(brief(book, language)),
            notes + [book.prose(standing_path(book, number)).text.strip() for number in range(1, first)],
            contracts,
            {number: resolve_limits(book, contract) for number, contract in contracts.items()},
        )


def plain_brief(case: Case) -> str:
    """The case as one Markdown text, to give to another tool or a person."""
    outline, template = outline_of(case), (Path(__file__).parent / "brief.md").read_text(encoding="utf-8")
    drafts = zip(outline.contracts, map(case.draft, case.chapters), strict=True)
    return (
        Environment(undefined=StrictUndefined, trim_blocks=True)
        .from_string(template)
        .render(
            asked=_ASKED.say(outline.language),
            given=_GIVEN.say(outline.language),
            texts=[piece.text for piece in outline.setup if "writer" in piece.audiences] + outline.background,
            outline=outline,
            units=UNITS,
            drafts={number: draft.body.strip() for number, draft in drafts if draft},
        )
    )
