import json

import pytest

from inkgate.operations.expected_planning import planning_calls
from novel_store.plans.tree import authors_outline, lacking, outline_of
from tests.support.books import bring, change_json, snapshot, write_contract
from tests.support.endpoint import claim
from tests.support.stages import Stages

THREE = """\
Chapter 1: The goat
Orla sells the goat. She keeps its bell.
Chapter 2: The toll
Bram burns the tollhouse down before the bailiff wakes.
Chapter 3: The ice
The river freezes.
"""


@pytest.fixture
def give(bare, tmp_path):
    def give(text, *flags, name="outline.txt", code=0):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return bare("outline", str(tmp_path / name), *flags, code=code)

    return give


def planner_says(endpoint, **fields):
    def answer(exchange):
        data = json.loads(endpoint.usual(exchange))
        data["options"][0] |= fields
        return data

    return answer


def spans(book):
    return [(each.first, each.last) for each in authors_outline(book).stretches]


def test_a_preview_changes_nothing(give, book):
    before = snapshot(book)
    assert give(THREE, "--json").json["next"].endswith("outline.txt --yes")
    assert snapshot(book) == before


def test_a_described_chapter_gets_one_contract_with_every_point(give, stages, endpoint):
    give(THREE, "--yes")
    leak = "Bram burns the tollhouse down before the bailiff wakes"
    endpoint.script(
        "planner", planner_says(endpoint, forbidden_changes=["No arson yet."], beats=["She haggles.", leak])
    )
    assert stages.decide("work").waiting_for == "approval"
    contract = stages.progress.contract
    assert (contract.title, contract.points) == ("The goat", ["Orla sells the goat.", "She keeps its bell."])
    assert (contract.beats, contract.forbidden_changes) == (["She haggles."], [])
    [planner], [writer], [auditor] = (endpoint.prompts(role) for role in ("planner", "writer", "auditor"))
    assert '<options count="1" weigh="0"' in planner and "tollhouse" in planner
    assert "[point-2] She keeps its bell." in writer and "[point-2] She keeps its bell." in auditor
    assert "tollhouse" not in writer and "freezes" not in writer


def test_a_missing_point_is_repaired(give, stages, endpoint):
    give(THREE, "--yes")
    endpoint.script("auditor", claim(paragraph=0, quote="", cites="point-2", breach="contract"))
    stages.decide("work")
    assert "She keeps its bell." in endpoint.prompts("editor")[0].partition("<repairs")[2]


def test_a_contract_that_the_author_wrote_gets_the_points_too(give, stages, book, endpoint):
    give(THREE, "--yes")
    write_contract(book)
    stages.decide("work")
    assert stages.chapter.read_contract().points == ["Orla sells the goat.", "She keeps its bell."]
    assert not endpoint.prompts("planner") and not stages.chapter.stale


def test_a_point_of_a_range_is_tracked_until_a_chapter_holds_it(give, bare, stages, endpoint):
    give("Chapters 1-3: The fair opens. Orla wins the race. The fair ends.", "--yes")
    endpoint.script("planner", *(planner_says(endpoint, holds=holds) for holds in ([1, 9], [], [])))
    stages.settle(3)
    assert "The fair opens." not in endpoint.prompts("planner")[1].partition("<points>")[2]
    assert "wins the race" not in endpoint.prompts("writer")[1]
    assert [point["chapter"] for point in bare("outline", "--json").json["stretches"][0]["points"]] == [1, 3, 3]


@pytest.mark.parametrize("until", ["S0", "S1", None])
def test_a_changed_outline_reaches_an_open_chapter_and_no_written_one(give, bare, stages, book, endpoint, until):
    give(THREE, "--yes")
    stages.settle()
    written, stages.number = book.text("manuscript/chapter-001.md"), 2
    stages.decide("work", until=until)
    report = give(THREE.replace("burns", "pulls").replace("sells", "eats"), "--yes", "--json").json
    assert [(c["stretch"]["first"], c["written"], c["added"]) for c in report["changes"]] == [
        (1, True, ["Orla eats the goat."]),
        (2, False, ["Bram pulls the tollhouse down before the bailiff wakes."]),
    ]
    assert report["open_chapters"] == [2] and "outline for chapter 2 has changed" in bare("status").out
    if not until:
        assert "outline" in bare("approve", "2", code=1).err
    assert (stages.run() if until == "S0" else stages.decide("review")).waiting_for == "approval"
    assert "[point-1] Bram pulls" in endpoint.prompts("auditor")[-1] and "burns" not in endpoint.prompts("auditor")[-1]
    assert len(endpoint.prompts("writer")) == 2 and book.text("manuscript/chapter-001.md") == written
    assert stages.approve().outcome == "settled"


def test_options_from_before_the_outline_are_not_used(give, stages):
    assert stages.decide("work").waiting_for == "selection"
    give(THREE, "--yes")
    stages.decide("select", options=["b"])
    assert stages.progress.contract.title == "The goat" and len(stages.progress.options.options) == 1


def test_a_point_cannot_be_edited_out_of_a_contract(give, stages, book):
    give(THREE, "--yes")
    stages.decide("work")
    change_json(book, "plan/chapter-contracts/chapter-001.json", points=[], time="Noon")
    stages.run()
    assert (len(stages.progress.contract.points), stages.progress.contract.time) == (2, "Noon")


def test_a_list_goes_on_from_the_written_chapters(give, book):
    bring(book, "One.", "Two.", "Three.")
    assert "--from 4" in give("1. Orla sails.\n2. She lands.", code=1).err
    give("1. Orla sails.\n2. She lands.", "--from", "4", "--yes")
    assert [c["change"] for c in give("1. Orla sails.\n2. She sinks.", "--yes", "--json").json["changes"]] == [
        "changed"
    ]
    give("Chapter 6: She swims.", "--yes", name="more.txt")
    assert spans(book) == [(4, 4), (5, 5), (6, 6)]
    give("- She rows.\n- She rests.", "--replace", "--yes", name="other.txt")
    assert spans(book) == [(4, 4), (5, 5)]


def test_the_outline_moves_with_its_chapters(give, bare, book):
    give(THREE + "Chapters 4-6: The thaw comes.", "--yes")
    bare("insert", "2", "--yes")
    assert spans(book) == [(1, 1), (3, 3), (4, 4), (5, 7)]
    bare("remove", "3", "--yes")
    assert spans(book) == [(1, 1), (3, 3), (4, 6)]
    bare("undo", "--yes")
    assert spans(book) == [(1, 1), (3, 3), (4, 4), (5, 7)]


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        (THREE, 0),
        ("Orla sells the goat. She buys a boat. She drowns the bailiff.", 3),
        (
            "Part 1: Salt (chapters 1-30)\nOrla sells the goat. She buys a boat.\nPart 2 (chapters 31-60)\nShe drowns.",
            2,
        ),
        ("Part 1: Salt\nOrla sells the goat. She buys a boat.\nPart 2: Ice\nShe drowns.", 3),
    ],
)
def test_the_planner_only_fills_in_below_the_authors_grain(give, book, endpoint, stages, text, calls):
    give(text, "--yes")
    assert planning_calls(book, 1) == calls
    while name := lacking(book, 1):
        assert Stages(book, endpoint, name).write().outcome == "planned"
    assert len(endpoint.prompts("outliner")) == calls and planning_calls(book, 1) == 0
    if "Part" in text:
        assert [part.goal for part in outline_of(book, "project").parts] == [
            "Orla sells the goat. She buys a boat.",
            "She drowns.",
        ]
    stages.write()
    assert stages.progress.contract.points[0] == "Orla sells the goat."
    assert "drowns" not in endpoint.prompts("writer")[0]


def test_a_plan_that_drops_a_sentence_is_asked_for_again_and_goes_when_the_outline_changes(give, book, endpoint):
    give("Orla sells the goat. She buys a boat.", "--yes")
    endpoint.script("outliner", planner_says(endpoint, parts=[{"title": "All", "goal": "Trade.", "holds": [1]}]))
    Stages(book, endpoint, "project").write()
    assert "point 2" in endpoint.prompts("outliner")[1]
    assert give("Orla keeps the goat.", "--yes", "--json").json["set_aside"] == ["plan/project.md"]
    assert lacking(book, 1) == "project"


def test_a_batch_follows_the_outline_and_a_change_to_it(inkgate, give, book, endpoint):
    give(THREE, "--yes")
    assert inkgate("batch", "--chapters", "3", "--dry-run", "--json").json["estimate"]["planning_calls"] == 0
    assert inkgate("batch", "--chapters", "4", "--dry-run", "--json").json["estimate"]["planning_calls"] == 3
    inkgate("batch", "--chapters", "3")
    assert not endpoint.prompts("outliner") and len(endpoint.prompts("planner")) == 3
    give(THREE.replace("burns", "pulls"), "--yes")
    inkgate("continue")
    inkgate("approve", "1-3")
    assert book.data("plan/chapter-contracts/chapter-002.json")["points"][0].startswith("Bram pulls")
    assert book.next_chapter() == 4 and len(endpoint.prompts("writer")) == 3


@pytest.mark.parametrize(
    ("name", "line", "refused"),
    [
        ("outline.txt", "Orla sails.", True),
        ("a.txt", "- Orla sails.\n- She lands.", True),
        ("a.txt", "She sails.", False),
    ],
)
def test_import_points_an_outline_to_its_own_command(bare, book, tmp_path, name, line, refused):
    (file := tmp_path / name).write_text("".join(f"Chapter {n}\n\n{line} Day {n}.\n\n" for n in range(1, 7)))
    said = bare("import", str(file), code=refused)
    assert f"outline {file}" in said.out + said.err
    bare("import", str(file), "--yes", "--no-extract", code=refused)
    assert book.next_chapter() == (1 if refused else 7)
    bare("import", str(file), "--yes", "--no-extract", "--as-chapters")
    assert book.next_chapter() == 7


def test_volumes_that_are_over_are_not_planned_again(give, book, endpoint, stages):
    give("Part 1: Salt (1 chapters)\nOrla sells the goat.\nPart 2: Ice (3 chapters)\nShe drowns.", "--yes")
    while name := lacking(book, 1):
        Stages(book, endpoint, name).write()
    stages.settle()
    give("Part 1: Salt (1 chapters)\nOrla sells the goat.\nPart 2: Ice (3 chapters)\nShe swims.", "--yes")
    Stages(book, endpoint, "project").write()
    assert [(span, part.goal) for span, part in outline_of(book, "project").spans()] == [(range(2, 5), "She swims.")]


def test_only_a_range_that_began_before_the_outline_can_have_told_a_point(give, bare, book, endpoint, stages):
    bring(book, "Orla sold the goat.")
    give("Chapters 1-2: Orla sells the goat.\nChapters 3-4: She sails.", "--yes")
    endpoint.script("planner", *[planner_says(endpoint, told=[1], holds=[])] * 3)
    stages.settle(3)
    points = [each["points"][0] for each in bare("outline", "--json").json["stretches"]]
    assert [(point["state"], point["chapter"]) for point in points] == [("told earlier", None), ("held", 4)]
