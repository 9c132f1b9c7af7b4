"""The audit of one settled chapter, against the state and the text before it.

A book is too long to read at once. So one call reads the chapter beside the facts that it touches, and says what it
would look up; code looks that up in the earlier chapters; and a fresh call judges from their own sentences.
"""

from typing import Any

from activities.checks.contradictions import cleared_by, combined, contradiction_from
from activities.checks.whole_book import check_continuity
from activities.context.memory import Memory
from activities.context.written_chapter import evidence_for, state_for
from activities.llm.caller import Caller, Misquote
from activities.prompts.library import prompt_for
from activities.reviewing import misquote
from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.extraction.extracted import as_read
from novel_store.extraction.proposed_story import proposed_story
from novel_store.story.passages import settled_text
from novel_store.story.rows import start_of
from schemas.base import now
from schemas.context import ContextPackage
from schemas.extraction import ChapterAudit
from schemas.findings import Finding
from schemas.replies import Contradictions, Doubt, Doubts

_TOKENS_A_QUESTION = 100
_FEWEST_QUESTIONS, _MOST_QUESTIONS = 8, 40


async def audit_chapter(book: Book, number: int, caller: Caller) -> ChapterAudit:
    record, language, budget = book.settlement(number), book.language(), book.settings().context.others
    prose = settled_text(book, number, record.text_sha256)
    with proposed_story(book, start_of(number)) as state:
        ruled = check_continuity(as_read(book, record), state, prose, language, strict=False)
        ruled = [f for f in ruled if f.against and f.rule != "overdue" and f.complaint not in record.dismissed]
        facts = state_for(Memory(book, state, number, language, []), prose)
    doubts = await _doubts(caller, number, prose, facts) if number > 1 else []
    # The auditor may clear a breach that a rule is sure of. One that it is not sure of is the auditor's to raise.
    alarms, breached = [f for f in ruled if f.blocking], [f.against.ref for f in ruled if f.against]
    with proposed_story(book, start_of(number)) as state:
        refs = dict.fromkeys([*breached, *(ref.strip("[] ") for doubt in doubts for ref in doubt.cites)])
        suspect = [row for ref in refs for row in state.rows("r.ref = ?", ref)]
        evidence = evidence_for(Memory(book, state, number, language, []), prose, suspect, [d.words for d in doubts])
    claims = await _judged(caller, number, prose, evidence, doubts=doubts, alarms=alarms)
    findings = combined(alarms, _findings(claims, number, prose, evidence), prose)
    cleared = cleared_by(claims.findings, findings, prose)
    return ChapterAudit(
        chapter=number, text_sha256=prose.sha256, at=now(), budget=budget, findings=findings, cleared=cleared
    )


async def _doubts(caller: Caller, number: int, prose: Prose, facts: ContextPackage) -> list[Doubt]:
    most = min(_MOST_QUESTIONS, max(_FEWEST_QUESTIONS, facts.budgets["others"] // _TOKENS_A_QUESTION))
    prompt = prompt_for("doubter", facts, "others", chapter=number, prose=prose, more="", most=most)
    [answer] = await caller.answers("auditor", f"doubter{number}", prompt, Doubts, max_tokens=150 * most + 500)
    return answer.doubts[:most]


async def _judged(caller: Caller, number: int, prose: Prose, evidence: ContextPackage, **leads: Any) -> Contradictions:
    def misquotes(answer: Contradictions) -> list[Misquote]:
        unverified = (finding for finding in _findings(answer, number, prose, evidence) if not finding.verified)
        return [misquote(prose, finding.claimed_quote or "") for finding in unverified]

    prompt = prompt_for("book_auditor", evidence, "others", chapter=number, prose=prose, more="", **leads)
    return (await caller.answers("auditor", f"auditor{number}", prompt, Contradictions, misquotes=misquotes))[-1]


def _findings(answer: Contradictions, number: int, prose: Prose, evidence: ContextPackage) -> list[Finding]:
    claims = (claim for claim in answer.findings if claim.severity != "NONE")
    return [contradiction_from(claim, number, prose, evidence.sources) for claim in claims]
