"""What the continuity rules object to in a chapter, as findings."""

from activities.checks.quotes import whole
from manuscripts.prose import Prose
from novel_store.story.continuity import Continuity
from novel_store.story.state import State
from schemas.delta import Delta
from schemas.findings import Finding
from schemas.words import Language


def check_continuity(delta: Delta, state: State, prose: Prose, language: Language, *, strict: bool) -> list[Finding]:
    """`state` is at the start of the chapter. When `strict`, an uncertain breach blocks too."""
    rules = Continuity(delta, state)
    breaches = [(item.span, breach) for item, breach in rules.breaches()]
    breaches += [(whole(prose, prose.sentences[-1]), breach) for breach in rules.overdue()]
    findings: dict[str, Finding] = {}
    for span, breach in breaches:
        findings.setdefault(breach.complaint, breach.finding(span, language, strict=strict))
    return list(findings.values())
