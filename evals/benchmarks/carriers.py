"""The cases of the `far` benchmark, and where their sentences stand in the chapters that carry them."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from activities.checks.quotes import span_of
from manuscripts.prose import HAN, Prose
from schemas.base import NonBlank, Record
from schemas.findings import Span
from schemas.words import Language


class Misplaced(Exception):
    """The cases, the carriers and the novel do not fit together."""


class Case(Record):
    id: NonBlank
    chapter: int
    evidence: NonBlank
    wording: NonBlank
    contradiction: NonBlank
    harmless: NonBlank


@dataclass(frozen=True)
class Plant:
    case: Case
    harmless: bool
    span: Span


@dataclass(frozen=True)
class Carrier:
    name: str
    prose: Prose
    plants: list[Plant]

    @property
    def language(self) -> Language:
        return "zh" if HAN.search(self.prose.text) else "en"


@dataclass(frozen=True)
class Novel:
    name: str
    manuscript: Path
    carriers: list[Carrier]

    @property
    def language(self) -> Language:
        return self.carriers[0].language

    @property
    def cases(self) -> list[Case]:
        return [plant.case for carrier in self.carriers for plant in carrier.plants]


def read_novels(carriers: Path, cases: Path, manuscripts: Path, *, partial: bool) -> list[Novel]:
    novels = []
    for folder in sorted({file.parent for file in carriers.glob("*/*.md")}):
        labels = json.loads((cases / f"{folder.name}.json").read_text(encoding="utf-8"))
        own = [Case.model_validate(case) for case in labels["cases"]]
        chapters = [_carrier(file, own) for file in sorted(folder.glob("*.md"))]
        _check_uses(own, chapters, partial=partial)
        novels.append(Novel(folder.name, (manuscripts / labels["manuscript"]).resolve(), chapters))
    if not novels:
        raise Misplaced(f"There are no carriers in {carriers}. They go in a folder for each case file, named after it.")
    return novels


def _carrier(file: Path, cases: list[Case]) -> Carrier:
    prose, plants = Prose(file.read_text(encoding="utf-8")), list[Plant]()
    for paragraph in prose.paragraphs:
        for case in cases:
            for harmless, sentence in ((False, case.contradiction), (True, case.harmless)):
                start = paragraph.start + paragraph.text.find(sentence)
                span = span_of(prose, paragraph.paragraph, start, start + len(sentence))
                plants += [Plant(case, harmless, span)] * paragraph.text.count(sentence)
    for place, plant in enumerate(plants):
        for other in plants[:place]:
            if other.case.id == plant.case.id:
                raise Misplaced(f"{file} holds two sentences of {plant.case.id}.")
            if other.span.paragraph == plant.span.paragraph:
                raise Misplaced(f"{file} holds {other.case.id} and {plant.case.id} in one paragraph.")
    return Carrier(f"{file.parent.name}/{file.name}", prose, plants)


def _check_uses(cases: list[Case], carriers: list[Carrier], *, partial: bool) -> None:
    uses = Counter((plant.case.id, plant.harmless) for carrier in carriers for plant in carrier.plants)
    for case in cases:
        for harmless, name in ((False, "contradiction"), (True, "harmless twin")):
            if (count := uses[case.id, harmless]) > 1 or not (count or partial):
                raise Misplaced(f"The {name} of {case.id} is in {count} carriers, and must be in one.")
