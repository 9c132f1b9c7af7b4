"""Versions of the paragraphs or words that the author named, from one call. Nothing changes until they pick one."""

from activities.attempt import Attempt
from activities.checks.patches import with_paragraphs, with_words
from activities.context.surroundings import package_for_passage, surroundings
from activities.prompting import book_prompt
from manuscripts.prose import Prose, estimate_tokens
from schemas.decision import MOST_VERSIONS, Decision
from schemas.errors import Wrong
from schemas.replies import Rewordings
from schemas.steps import Repaired
from schemas.words import _


async def offer_versions(attempt: Attempt, revision: Decision) -> Repaired:
    assert revision.paragraphs, "a revision of the whole chapter is the editor's"
    chapter, frozen, prose = attempt.chapter, attempt.frozen, attempt.prose()
    (first, last), count = revision.paragraphs, revision.versions or MOST_VERSIONS
    passage = "\n".join(each.text for each in prose.paragraphs[first - 1 : last])
    prompt = book_prompt(
        chapter.book,
        "reviser",
        package_for_passage(
            chapter.book, frozen.package, frozen.contract, opens_the_chapter=first == 1, with_style=True
        ),
        "others",
        chapter=chapter.number,
        contract=frozen.contract,
        prose=surroundings(prose, range(first, last + 1), f"{passage}\n{revision.why}"),
        more="",
        notes=attempt.progress.notes,
        first=first,
        last=last,
        count=count,
        words=revision.words and _bracketed(prose, first, last, *revision.words),
    )

    def with_version(text: str) -> Prose | None:
        return with_words(prose, *revision.words, text) if revision.words else with_paragraphs(prose, first, last, text)

    def texts(answer: Rewordings) -> list[str]:
        if not (made := list(filter(None, map(with_version, answer.versions[:count])))) and answer.versions:
            raise Wrong(_("each version repeats words that are outside ⟦ ⟧"))
        if not (new := list(dict.fromkeys(chapter.store(each) for each in made if each.text != prose.text))):
            raise Wrong(_("no version changes anything"))
        return new

    room = 1000 + count * (500 + 2 * estimate_tokens(passage))
    [answer] = await attempt.caller.answers("editor", "reviser", prompt, Rewordings, max_tokens=room, check=texts)
    return Repaired(method="patch", text=prose.sha256, versions=texts(answer))


def _bracketed(prose: Prose, first: int, last: int, start: int, end: int) -> str:
    text, opening, closing = prose.text, prose.paragraphs[first - 1], prose.paragraphs[last - 1]
    return f"{text[opening.start : start]}⟦{text[start:end]}⟧{text[end : closing.end]}"
