"""Where everything is in a book. Paths are relative, with forward slashes."""

import re
from dataclasses import dataclass
from functools import lru_cache

from schemas.plans import PLAN_NAME
from schemas.workflow import READING, Target, is_question

PROJECT = "canonloom.json"
SETTINGS = "inkgate.toml"
SETUP = "intent/author-setup.json"
RECOGNITION = "intent/ai-recognition.json"
STYLE = "intent/style-profile.json"
INTENT = "intent/author-intent.md"
POLICY = "intent/review-policy.md"
VOICE_DESCRIPTION = "intent/voice/description.md"
VOICE_SAMPLE = "intent/voice/sample.md"
VOICE_NAMES = "intent/voice/names.md"
LESSONS = "intent/lessons.md"
LEARNING = "memory/lessons.json"
CORRECTIONS = "memory/corrections"
CURRENT_TASK = "tasks/current.md"
AGENT_TASKS = "tasks/agent"
CHAPTER_INDEX = "index/chapter-index.json"
EVENTS = "memory/narrative-state/events.jsonl"
KNOWLEDGE = "memory/narrative-state/knowledge.jsonl"
REVEALS = "memory/narrative-state/reveals.json"
STATE_POLICY = "memory/narrative-state/state-policy.json"
SETTLEMENTS = "memory/deltas"
ARCHIVE = "memory/archive"
SPENDING = "memory/spending"
CARDS = "canon/entities"
SOURCES = "canon/sources"
"""Reference material, which a model is shown only when a contract names it."""
NOTES = "canon/notes"
"""The setting notes that the author has handed in."""
NOTES_TAKEN = "memory/notes.json"
NOTES_IN_HAND = "memory/draft/notes.json"
LEDGERS = "memory/ledgers"
OPEN_CHAPTERS = "workspace/open"
TAKING_OVER = "workspace/taking-over"
"""There from the first write of a takeover until after its last."""
IMPORTING = f"{OPEN_CHAPTERS}/import.json"
CHANGING = f"{OPEN_CHAPTERS}/change.zip"
"""A rename, an insertion or a removal that is committed, until all its files are in place."""
CHANGES = f"{ARCHIVE}/changes"
REMOVED = "removed"
"""In place of its id, for what belongs to a chapter that has been taken out."""
BATCHES = "runs/batches"
SHARED_LINES = "runs/shared"
"""The lines that prompts have in common."""
OUTLINE = "plan/outline.json"
EARLIER_PLANS = f"{ARCHIVE}/plans"
PROPOSALS = "memory/draft/plan.json"
DRAFT_STATE = "memory/draft"
EXTRACTED = ".extracted.json"
VOICE = "memory/draft/style.json"
GIVEN_SAMPLE = "memory/draft/voice-sample.json"
PROPOSED_VOICE = "memory/draft/voice.json"
OLD_VOICES = f"{ARCHIVE}/voice"
AUDITED = ".audit.json"
IMPACTS = "issues"
STUDIES = "studies"
"""Reference novels. Nothing that builds a context package, or looks a passage up, reads this folder."""
PATTERNS = "plan/patterns.md"
FEEDBACK = "feedback"
"""Guests' comments and votes. No model is shown this folder."""
UNREAD_FEEDBACK = f"{FEEDBACK}/unread"
REVOKED_GUESTS = f"{FEEDBACK}/revoked"
QUESTIONS = "questions"
"""The author's questions and their answers, which are no part of the story."""
OPEN_QUESTIONS = f"{QUESTIONS}/open"
SCRATCH = ".inkgate"

FOLDERS = (
    "intent", "canon/entities", "canon/rules", "canon/timeline", SOURCES,
    "plan/volumes", "plan/arcs", "plan/chapter-contracts",
    "workspace/options", "workspace/selections", "workspace/context-packages",
    "drafts", "reviews", "manuscript",
    "memory/active", "memory/draft", ARCHIVE, "memory/narrative-state",
    "issues", "index", "logs/workflows", "logs/repairs", "runs", "handoffs", "traces", "tasks",
    SETTLEMENTS, SPENDING, OPEN_CHAPTERS,
    *(f"{LEDGERS}/{ledger}" for ledger in ("desire", "cost", "secret", "thread")),
)  # fmt: skip

TYPED = ("intent", "canon", LEDGERS, "plan", "workspace/options", "drafts", "manuscript")
"""The folders in which an author types."""
INSTANT = r"\d{8}T\d{12}Z"
"""How the name of a run, or of a batch, begins."""
CALL_KEY = r"\w[\w.-]*-\d+-[0-9a-f]{12}"

CHAPTER_DIGITS = r"(?:(?!000)\d{3}|[1-9]\d{3,8})"
"""The pattern of a chapter's number as `work_id` writes it."""
_WORK_ID = re.compile(r"chapter-(\d{3,9})")
_OWN_FILE = re.compile(r"/(chapter-\d{3,9})(?=[./]|-[a-z]\.)")


def work_id(target: Target) -> str:
    return f"chapter-{target:03d}" if isinstance(target, int) else target


def target_of(name: str) -> Target | None:
    return name if name == READING or is_question(name) or PLAN_NAME.fullmatch(name) else chapter_of(name)


def plan_path(name: str) -> str:
    level, numbered, _ = name.partition("-")
    return f"plan/{level}s/{name}.md" if numbered else f"plan/{name}.md"


def chapter_of(stem: str) -> int | None:
    match = _WORK_ID.fullmatch(stem)
    return int(match[1]) if match and work_id(int(match[1])) == stem else None


def chapter_in(path: str) -> int | None:
    """The chapter that a file belongs to."""
    match = _OWN_FILE.search(path)
    return chapter_of(match[1]) if match else None


@dataclass(frozen=True)
class WorkPaths:
    """What chapters, plans and readings all have."""

    work_id: str

    @property
    def marker(self) -> str:
        return f"{OPEN_CHAPTERS}/{self.work_id}.json"

    @property
    def runs(self) -> str:
        return f"runs/{self.work_id}"

    @property
    def archive(self) -> str:
        """Every version of its text, and every record that was replaced. An author may delete `runs/`, but not this."""
        return f"{ARCHIVE}/{self.work_id}"

    def option(self, letter: str) -> str:
        return f"workspace/options/{self.work_id}-{letter}.md"

    def run(self, run_id: str) -> str:
        return f"{self.runs}/{run_id}"

    def text(self, sha256: str) -> str:
        # Shortened, to stay within Windows' limit on a path's length.
        return f"{self.archive}/texts/{sha256[:16]}.md"


@dataclass(frozen=True)
class ChapterPaths(WorkPaths):
    contract: str
    selection: str
    context: str
    draft: str
    revised: str
    proposal: str
    approval: str
    handoff: str
    manuscript: str
    settlement: str
    impacts: str

    def option(self, letter: str) -> str:
        return f"workspace/options/{self.work_id}-{letter}.json"

    def review(self, kind: str) -> str:
        return f"reviews/{self.work_id}.{kind}.json"

    @property
    def extracted(self) -> str:
        return f"{DRAFT_STATE}/{self.work_id}{EXTRACTED}"

    @property
    def audit(self) -> str:
        return f"reviews/{self.work_id}{AUDITED}"

    @property
    def corrections(self) -> str:
        return f"{CORRECTIONS}/{self.work_id}.json"

    @property
    def feedback(self) -> str:
        return f"{FEEDBACK}/{self.work_id}"

    @property
    def unread_feedback(self) -> str:
        return f"{UNREAD_FEEDBACK}/{self.work_id}.json"

    def commented_text(self, sha256: str) -> str:
        """A text that a guest saw, and the archive lacks: an edit that had yet to be taken in."""
        return f"{self.feedback}/texts/{sha256[:16]}.md"

    def trace(self, stage: str) -> str:
        return f"traces/{self.work_id}.{stage}.json"


def work_paths(target: Target) -> WorkPaths:
    return WorkPaths(work_id(target))


@lru_cache(maxsize=256)
def chapter_paths(chapter: int) -> ChapterPaths:
    name = work_id(chapter)
    return ChapterPaths(
        work_id=name,
        contract=f"plan/chapter-contracts/{name}.json",
        selection=f"workspace/selections/{name}.json",
        context=f"workspace/context-packages/{name}.json",
        draft=f"drafts/{name}.md",
        revised=f"drafts/{name}.revised.md",
        proposal=f"memory/draft/{name}.json",
        approval=f"tasks/{name}.approval.json",
        handoff=f"handoffs/{name}.json",
        manuscript=f"manuscript/{name}.md",
        settlement=f"{SETTLEMENTS}/{name}.json",
        impacts=f"{IMPACTS}/{name}.json",
    )
