"""The audit of one settled chapter, against the state and the text before it.

A book is too long to read at once. So one call reads the chapter beside the facts that it touches, and says what it
would look up; code looks that up in the earlier chapters; and a fresh call judges from their own sentences.
"""

from dataclasses import dataclass
from functools import partial

from activities.checks.contradictions import cleared_by, combined, contradiction_from
from activities.checks.earlier import EarlierText
from activities.checks.whole_book import check_continuity
from activities.context.evidence import LookedUp, evidence_for, evidence_room, passages_of, worth_a_second_look
from activities.context.memory import Memory
from activities.context.written_chapter import grounds_for, state_for
from activities.doubting import ask_for_book_doubts, queries_of
from activities.llm.caller import Caller, Misquote
from activities.prompts.library import prompt_for
from activities.reviewing import misquote_in
from manuscripts.prose import Prose
from novel_store.book.folder import Book
from novel_store.extraction.extracted import as_read
from novel_store.extraction.proposed_story import proposed_story
from novel_store.story.passages import settled_text
from novel_store.story.rows import start_of
from schemas.base import now
from schemas.context import ContextPackage
from schemas.extraction import ChapterAudit
from schemas.findings import Finding, Query
from schemas.replies import Contradictions
from schemas.workflow import AUDITOR, DOUBTER, SECOND_LOOK


async def audit_chapter(book: Book, number: int, caller: Caller) -> ChapterAudit:
    record, language, budget = book.settlement(number), book.language(), book.settings().context.others
    prose = settled_text(book, number, record.text_sha256)
    with proposed_story(book, start_of(number)) as state:
        ruled = check_continuity(as_read(book, record), state, prose, language, strict=False)
        ruled = [f for f in ruled if f.against and f.rule != "overdue" and f.complaint not in record.dismissed]
        facts = state_for(Memory(book, state, number, language, []), prose)
    asking = partial(prompt_for, "doubter", facts, "others", chapter=number, prose=prose, more="")
    doubts = await ask_for_book_doubts(caller, f"{DOUBTER}{number}", asking, prose) if number > 1 else []
    # The auditor may clear a breach that a rule is sure of. One that it is not sure of is the auditor's to raise.
    alarms, breached = [f for f in ruled if f.blocking], [f.against.ref for f in ruled if f.against]
    with proposed_story(book, start_of(number)) as state:
        refs = dict.fromkeys([*breached, *(ref.strip("[] ") for doubt in doubts for ref in doubt.cites)])
        suspect = [row for ref in refs for row in state.rows("r.ref = ?", ref)]
        grounds = grounds_for(Memory(book, state, number, language, []), prose, suspect)
    auditor, queries = _Auditor(book, number, prose, grounds, caller), queries_of(doubts)
    claims, judged = await auditor.judge(AUDITOR, auditor.look_up(queries), alarms=alarms, may_look_again=number > 1)
    more = queries_of(claims.look_again, second_look=True)
    if more and worth_a_second_look(evidence := auditor.look_up(queries + more)):
        judged += (await auditor.judge(SECOND_LOOK, evidence, alarms=[], may_look_again=False))[1]
    findings = combined(alarms, judged, prose)
    cleared = cleared_by(claims.findings, findings, prose)
    return ChapterAudit(
        chapter=number, text_sha256=prose.sha256, at=now(), budget=budget, findings=findings, cleared=cleared
    )


@dataclass(frozen=True)
class _Auditor:
    book: Book
    number: int
    prose: Prose
    grounds: ContextPackage
    caller: Caller

    def look_up(self, queries: list[Query]) -> list[LookedUp]:
        room = evidence_room(self.grounds.budgets["others"], self.caller.room("auditor"))
        with proposed_story(self.book, start_of(self.number)) as state:
            return evidence_for(self.book, state, queries, room, self.grounds.window)

    async def judge(
        self, job: str, evidence: list[LookedUp], *, alarms: list[Finding], may_look_again: bool
    ) -> tuple[Contradictions, list[Finding]]:
        prose, sources = self.prose, self.grounds.sources
        shown = [*passages_of(evidence), *(source.evidence for source in sources if source.evidence)]
        earlier = EarlierText(self.number, prose, partial(settled_text, self.book), shown, [])

        def findings(answer: Contradictions) -> list[Finding]:
            return [
                contradiction_from(claim, earlier, sources) for claim in answer.findings if claim.severity != "NONE"
            ]

        def misquotes(answer: Contradictions) -> list[Misquote]:
            return [misquote_in(prose, finding) for finding in findings(answer) if not finding.verified]

        prompt = prompt_for(
            "book_auditor",
            self.grounds,
            "others",
            chapter=self.number,
            prose=prose,
            more="",
            evidence=evidence,
            alarms=alarms,
            may_look_again=may_look_again,
        )
        unasked = () if may_look_again else ("look_again",)
        *__, answer = await self.caller.answers(
            "auditor", f"{job}{self.number}", prompt, Contradictions, misquotes=misquotes, unasked=unasked
        )
        return answer, findings(answer)
