"""A chapter against the rest of the book: the continuity rules, which can block, and its habits, which cannot."""

from collections.abc import Iterator

from activities.checks.limits import found, occurrences
from activities.checks.quotes import whole
from manuscripts.prose import Prose
from novel_store.story.continuity import Continuity
from novel_store.story.habits import Habits, measure_habits
from novel_store.story.passages import reused_sentences
from novel_store.story.state import State
from schemas.context import Limits
from schemas.delta import Delta
from schemas.findings import Evidence, Finding
from schemas.words import Language, _

_MOST_OF_A_KIND = 4


def check_continuity(delta: Delta, state: State, prose: Prose, language: Language, *, strict: bool) -> list[Finding]:
    """`state` is at the start of the chapter. When `strict`, an uncertain breach blocks too."""
    rules = Continuity(delta, state)
    breaches = [(item.span, breach) for item, breach in rules.breaches()]
    breaches += [(whole(prose, prose.sentences[-1]), breach) for breach in rules.overdue()]
    findings: dict[str, Finding] = {}
    for span, breach in breaches:
        findings.setdefault(breach.complaint, breach.finding(span, language, strict=strict))
    return list(findings.values())


def echoes(prose: Prose, limits: Limits, state: State) -> Iterator[Finding]:
    fix = _("Put it another way, unless the echo is meant.")
    for sentence, chapter, paragraph in reused_sentences(state, prose)[:_MOST_OF_A_KIND]:
        issue = _("Chapter {chapter} has this sentence, word for word.", chapter=chapter)
        finding = found(limits, "reused-sentence", "MINOR", issue, fix, at=whole(prose, sentence), category="prose")
        finding.against = Evidence(
            ref=f"{chapter}.p{paragraph}", chapter=chapter, quote=sentence.text, paragraph=paragraph
        )
        yield finding
    habits = Habits.of(state)
    worn = [(span, issue) for phrase, issue in habits.pet_phrases().items() for span in occurrences(prose, phrase)[:1]]
    for span, issue in worn[:_MOST_OF_A_KIND]:
        yield found(limits, "pet-phrase", "MINOR", issue, fix, at=span, category="prose")
    own = measure_habits(prose)
    for (place, shape), issue in habits.worn_shapes().items():
        if own[place] == shape and prose.paragraphs:
            span = whole(prose, prose.sentences[0 if place == "opening" else -1])
            yield found(limits, f"same-{place}", "ADVISORY", issue, fix, at=span, category="structure")
