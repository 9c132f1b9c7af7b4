"""Rendering the prompt files. Values are inserted as text, and never read as templates."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from manuscripts.prose import UNITS, Prose
from schemas.calls import Prompt
from schemas.context import SHARED, Audience, ContextPackage, Section, Source
from schemas.contract import Contract
from schemas.words import Language

_FOLDER = Path(__file__).parent
_SECTIONS = get_args(Section)
_REVIEWS = ("auditor", "joint_auditor", "second_look", "change_auditor", "change_reviewer", "reviewer", "arbiter")
_LESSONS: dict[str, dict[str, tuple[str, ...]]] = {
    # What a job does with lessons, whose they are, and the jobs that do so.
    "follow": {"planner": ("planner", "outliner"), "writer": ("writer", "editor", "reviser")},
    "check": {"writer": (*_REVIEWS, "self_review")},
    "spare": {"reviewer": (*_REVIEWS, "self_review", "book_auditor")},
    "record": {"archivist": ("archivist", "joint_auditor", "change_auditor")},
}


@cache
def _environment(language: Language) -> Environment:
    return Environment(
        loader=FileSystemLoader([_FOLDER / language, _FOLDER]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )


def render(language: Language, name: str, /, **values: object) -> str:
    return _environment(language).get_template(f"{name}.md").render(values).strip()


def labelled(sources: Iterable[Source]) -> str:
    return "\n".join(f"[{source.label}] {source.text}" for source in sources)


def _lessons_for(job: str, lessons: list[Source]) -> dict[str, str]:
    return {
        use: labelled(each for each in lessons if job in jobs.get(each.label.partition("-")[0], ()))
        for use, jobs in _LESSONS.items()
    }


def prompt_for(
    job: str,
    package: ContextPackage,
    audience: Audience,
    *,
    chapter: int,
    contract: Contract | None = None,
    prose: Prose | None = None,
    text: Mapping[str, str] | None = None,
    **values: object,
) -> Prompt:
    """What is stable comes first and the role's own part last, so that providers' prefix caches hit.

    `text` is the window's chapters, by label.
    """
    limits, shown = package.limits, {name: list[Source]() for name in _SECTIONS}
    for source in package.shown_to(audience):
        shown[source.section].append(source)
    lessons = _lessons_for(job, shown.pop("lessons"))
    sections = {name: labelled(sources) for name, sources in shown.items() if sources}
    opening = "".join(f"<{name}>\n{sections[name]}\n</{name}>\n\n" for name in SHARED if name in sections)
    chapters = [f"[{label}] {chapter}\n\n" for label, chapter in (text or {}).items()]
    shared = (opening + "<text>\n", *chapters) if chapters else (opening,) if opening else ()
    own = render(
        limits.language,
        "layout",
        job=job,
        sections=sections,
        lessons=lessons,
        shared=SHARED,
        text=text,
        limits=limits,
        unit=UNITS[limits.rule].say(limits.language),
        chapter=chapter,
        contract=contract,
        prose=prose,
        **{"evidence": []} | values,
    )
    return Prompt(render(limits.language, "system"), "".join(shared) + own, shared)
