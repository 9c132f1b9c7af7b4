"""A small project as CanonLoom leaves one, written from its protocol. The story is model-written."""

import json

from novel_store.book.folder import Book

FOLDERS = """intent canon/entities canon/rules canon/timeline canon/sources plan/volumes plan/arcs
plan/chapter-contracts workspace/options workspace/selections workspace/context-packages drafts reviews manuscript
memory/active memory/draft memory/archive memory/narrative-state issues index logs/workflows logs/repairs runs handoffs
traces tasks""".split()
GATES = ["S0", "S1", "S2", "S3", "S4", "S5", "S5b", "S6"]
EVENTS, KNOWLEDGE, REVEALS = (
    f"memory/narrative-state/{name}" for name in ("events.jsonl", "knowledge.jsonl", "reveals.json")
)
DRAFT = "# Three\n\nNell climbed to the loft before the light came.\n\nThe flour on the boards showed a second trail.\n"
REVISED = DRAFT.replace("a second trail", "two sets of footprints")


def put(root, path, content):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, indent=2)
    (root / path).write_text(text, encoding="utf-8")


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def event(name, chapter, subject, action, thing, status="CONFIRMED", **more):
    said = {"event_id": name, "chapter_id": f"chapter-{chapter:03d}", "subject": subject, "action": action}
    return said | {"object": thing, "status": status, "source_ref": f"manuscript/chapter-{chapter:03d}.md"} | more


def knowledge(name, chapter, holder, proposition, status="CONFIRMED", **more):
    said = {"knowledge_id": name, "holder": holder, "proposition": proposition, "status": status}
    return said | {"acquired_in": f"chapter-{chapter:03d}", "source_ref": f"manuscript/chapter-{chapter:03d}.md"} | more


def reveal(name, status, known, note, **more):
    said = {"setup_id": name, "status": status, "reader_knows": known, "protagonist_knows": known}
    return said | {"introduced_in": "chapter-001", "author_note": note} | more


def chapter_files(name, draft, revised, passed):
    """What a chapter has once it has passed a gate."""
    report = {"status": "PASS", "findings": []}
    contract = dict.fromkeys(("objective", "time", "location", "exit_state"), "Nell searches the mill")
    by_gate = {
        "S0": {
            f"plan/chapter-contracts/{name}.json": contract | {"id": name, "viewpoint": "Nell", "required_changes": []},
            f"workspace/selections/{name}.json": {"selected_option": f"{name}-a", "rationale": "She must find it."},
            f"workspace/options/{name}-a.json": {"summary": "Nell searches alone", "beats": ["The loft"]},
            f"workspace/context-packages/{name}.json": {"context_id": f"context-{name}"},
        },
        "S1": {f"drafts/{name}.md": draft},
        "S2": {f"reviews/{name}.quick.json": report | {"tool": "validate"}},
        "S3": {f"drafts/{name}.revised.md": revised, f"reviews/{name}.repair.json": {"steps": []}},
        "S4": {f"reviews/{name}.strict.json": report | {"level": "strict"}},
        "S5": {f"reviews/{name}.independent.json": report | {"review_id": "theirs", "source_sha256": "0" * 64}},
        "S5b": {f"reviews/{name}.cross-validation.json": {"status": "AGREEMENT"}},
        "S6": {f"tasks/{name}.approval.json": {"approval": "AUTHOR_APPROVED", "rationale": f"{name} stands."}},
    }
    return {path: content for gate in GATES[: GATES.index(passed) + 1] for path, content in by_gate[gate].items()}


def make_project(root, stopped_after="S2", name="chapter-{:03d}", **setup):
    """Two settled chapters, and a third that has passed a gate."""
    unset = {"chapter_length": {"min_cjk": None, "max_cjk": None}, "dialogue_ratio": {"min": None, "max": None}}
    cursor = {"work_id": name.format(3), "stage_id": stopped_after, "next_action": "", "updated_at": ""}
    quality = {"chapter_length": {"min_cjk": 10000, "max_cjk": 14000}, "dialogue_ratio": {"min": 0.08, "max": 0.16}}
    files = {
        "canonloom.json": {"schema_version": "0.2", "project_id": "mill", "phase": "production", "mode": "standard"}
        | cursor
        | {"quality": quality},
        "intent/author-setup.json": {"project_title": "The Mill", "language": "en-US", "author_confirmed": True}
        | unset
        | setup,
        "tasks/current.md": "# CanonLoom Task\n\n## User input\n\nKeep the loft dark.\n",
        "canon/entities/nell.md": "# Nell Harker\n\nThe miller's niece. She keeps the tally.\n",
        "canon/entities/crake.md": "# Bailiff Crake\n\nCollects the toll, and limps.\n",
        "canon/entities/places/weir.md": "# The weir\n\nIt can be crossed at low water.\n",
        "canon/rules/wheel.md": "# The wheel\n\nThe wheel never turns on a Sunday.\n",
        "plan/arcs/arc-1.md": "Nell learns who moved the sacks.\n",
        "plan/volumes/volume-01.md": "From the harvest to the flood.\n",
        EVENTS: lines(
            event("E1", 1, "Crake", "seizes", "the scales", changes=["Nell has no scales", "Nell owes a toll"]),
            event("E2", 2, "Osric", "dies", "at the weir"),
            event("E3", 2, "Nell", "burns", "the tally", "PROPOSED"),
            event("E4", 2, "Nell", "flees", "the valley", "REJECTED"),
        ),
        KNOWLEDGE: lines(
            knowledge("K1", 1, "Nell", "The weights are hollow", reveal_level="HIDDEN"),
            knowledge("K2", 2, "Crake", "The weights are hollow", reveal_level="PARTIAL"),
            knowledge("K3", 3, "Crake", "Nell has the key", "PROPOSED"),
        ),
        REVEALS: {
            "reveals": [
                reveal("R-sacks", "OPEN", False, "Crake moved the sacks"),
                reveal("R-limp", "PAID_OFF", True, "Why Crake limps", evidence_refs=["manuscript/chapter-002.md"]),
                reveal("R-flood", "PARTIAL", True, "The river is rising", expected_payoff="chapter-009"),
            ]
        },
        **chapter_files(name.format(3), DRAFT, REVISED, stopped_after),
    }
    for number, sentence in enumerate(["Crake came for the scales at noon.", "They found Osric below the weir."], 1):
        text = f"---\ncharacters:\n  - Nell\n---\n# Part {number}\n\nA note.\n\n## 正文\n\n{sentence}\n"
        files |= chapter_files(name.format(number), text.replace(".\n", "!\n"), text, "S6")
        files[f"manuscript/{name.format(number)}.md"] = text
    for folder in FOLDERS:
        (root / folder).mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        put(root, path, content)
    return Book(root)
