"""Where everything is in a book. Paths are relative, with forward slashes."""

import re
from dataclasses import dataclass

PROJECT = "canonloom.json"
SETTINGS = "inkgate.toml"
SETUP = "intent/author-setup.json"
RECOGNITION = "intent/ai-recognition.json"
STYLE = "intent/style-profile.json"
INTENT = "intent/author-intent.md"
POLICY = "intent/review-policy.md"
CURRENT_TASK = "tasks/current.md"
AGENT_TASKS = "tasks/agent"
CHAPTER_INDEX = "index/chapter-index.json"
EVENTS = "memory/narrative-state/events.jsonl"
KNOWLEDGE = "memory/narrative-state/knowledge.jsonl"
REVEALS = "memory/narrative-state/reveals.json"
STATE_POLICY = "memory/narrative-state/state-policy.json"
SETTLEMENTS = "memory/deltas"
CARDS = "canon/entities"
LEDGERS = "memory/ledgers"
OPEN_CHAPTERS = "workspace/open"
SCRATCH = ".inkgate"

FOLDERS = (
    "intent", "canon/entities", "canon/rules", "canon/timeline", "canon/sources",
    "plan/volumes", "plan/arcs", "plan/chapter-contracts",
    "workspace/options", "workspace/selections", "workspace/context-packages",
    "drafts", "reviews", "manuscript",
    "memory/active", "memory/draft", "memory/archive", "memory/narrative-state",
    "issues", "index", "logs/workflows", "logs/repairs", "runs", "handoffs", "traces", "tasks",
    SETTLEMENTS, OPEN_CHAPTERS, *(f"{LEDGERS}/{ledger}" for ledger in ("desire", "cost", "secret", "thread")),
)  # fmt: skip

_WORK_ID = re.compile(r"chapter-(\d{3,9})")


def work_id(chapter: int) -> str:
    return f"chapter-{chapter:03d}"


def chapter_of(stem: str) -> int | None:
    match = _WORK_ID.fullmatch(stem)
    return int(match[1]) if match and work_id(int(match[1])) == stem else None


@dataclass(frozen=True)
class ChapterPaths:
    work_id: str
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
    marker: str
    runs: str

    def option(self, letter: str) -> str:
        return f"workspace/options/{self.work_id}-{letter}.json"

    def review(self, kind: str) -> str:
        return f"reviews/{self.work_id}.{kind}.json"

    def trace(self, stage: str) -> str:
        return f"traces/{self.work_id}.{stage}.json"

    def run(self, run_id: str) -> str:
        return f"{self.runs}/{run_id}"

    def text(self, sha256: str) -> str:
        # Shortened, to stay within Windows' limit on a path's length.
        return f"{self.runs}/texts/{sha256[:16]}.md"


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
        marker=f"{OPEN_CHAPTERS}/{name}.json",
        runs=f"runs/{name}",
    )
