import json

import pytest

from novel_store.plans.tree import outline_of, parse_outline, render_outline
from novel_store.story.index import story
from schemas.plans import Outline, Part
from tests.support.books import replace_in, snapshot
from tests.support.story import OPENING, settled


def changed(reply):
    """The simulated planner's answer, with its first option changed."""

    def script(endpoint):
        def answer(exchange):
            data = json.loads(endpoint.usual(exchange))
            reply(data["options"][0])
            return data

        return answer

    return script


def test_from_an_idea_to_a_chapter_with_a_choice_at_each_level(inkgate, book, endpoint):
    assert inkgate("idea", "--json").json["next"] == "inkgate select idea a"
    assert len(inkgate("show", "idea", "--json").json["options"]) == 3
    inkgate("reject", "idea", "--why", "Too grim.")
    assert "Too grim." in endpoint.prompts("outliner")[1]
    inkgate("merge", "idea", "a", "b", "--why", "Both ferries.")
    assert inkgate("select", "idea", "d", "--json").json["next"] == "inkgate planning"

    inkgate("planning")
    inkgate("edit", "project", "b", "--set", "ending=The river freezes.")
    inkgate("planning")
    replace_in(book, "workspace/options/volume-1-a.md", "parts:", "mine: kept\nparts:")
    inkgate("select", "volume-1", "a")
    assert "mine: kept" in book.text("plan/volumes/volume-1.md")
    assert inkgate("planning", "--auto", "--json").json["next"] == "inkgate work"
    assert not book.has("plan/volumes/volume-2.md") and not book.has("plan/arcs/arc-2.md")

    first = outline_of(book, "arc-1").parts[0].goal
    replace_in(book, "plan/arcs/arc-1.md", first, "Orla sells the goat.")
    inkgate("work", "--auto")
    [planner], [writer] = endpoint.prompts("planner"), endpoint.prompts("writer")
    assert "[this-chapter] (1) Simulated.: Orla sells the goat." in planner and "The river freezes." in planner
    assert "The river freezes." not in writer


def test_the_starting_cast_is_a_proposal_until_it_is_confirmed(inkgate, book):
    inkgate("planning", "--auto")
    assert inkgate("status", "--json").json["unconfirmed"] == ["plan.p1", "plan.p2", "plan.p3"]
    assert book.names("canon/entities") == [] and "(unconfirmed) Orla" in inkgate("context", 1).out
    inkgate("confirm", "plan.p1")
    inkgate("confirm", "plan.p2", "--drop")
    with story(book) as state:
        assert [name for name, _ in state.names] == ["Orla"]
    assert inkgate("status", "--json").json["unconfirmed"] == ["plan.p3"]


def test_a_lower_level_never_changes_a_higher_one(inkgate, book, endpoint):
    inkgate("planning", "--auto")
    above = book.text("plan/volumes/volume-1.md")
    endpoint.script("outliner", changed(lambda option: option["parts"].pop())(endpoint))
    inkgate("planning", "arc-1")
    assert "add up to 9, and must add up to 10" in endpoint.prompts("outliner")[-1]
    replace_in(book, "workspace/options/arc-1-a.md", "parts:\n", "parts:\n  - goal: One more.\n")
    assert "must cover chapters 1–10" in inkgate("select", "arc-1", "a", code=1).err
    inkgate("select", "arc-1", "b")
    assert book.text("plan/volumes/volume-1.md") == above

    replace_in(book, "plan/arcs/arc-1.md", "parts:\n", "parts:\n  - goal: One more.\n")
    assert (
        "arc-1.md covers chapters 1–11, and plan/volumes/volume-1.md gives it 1–10" in inkgate("diagnose", code=1).out
    )


def test_an_outline_that_waves_its_hand_is_asked_for_again(inkgate, book, endpoint):
    wave = changed(lambda option: option["parts"][1].update(goal="Chapters 31–60 go on likewise."))(endpoint)
    endpoint.script("outliner", None, wave)
    inkgate("planning", "--auto")
    assert "leaves a gap" in endpoint.prompts("outliner")[2] and "likewise" not in book.text("plan/project.md")


def test_a_book_is_planned_to_its_ending_with_its_ledgers_closing(inkgate, book, endpoint):
    settled(book, *OPENING)
    inkgate("planning", "--auto")
    endpoint.script("outliner", changed(lambda option: option["parts"][0].update(closes=[]))(endpoint))
    inkgate("planning", "--end-at", 3, "--auto")
    assert "no part closes" in endpoint.prompts("outliner")[-1]
    assert not book.has("plan/arcs/arc-1.md") and list(book.root.glob("runs/project/*/kept/*arc-1.md"))

    done = inkgate("batch", "--chapters", 9, "--approve-clean", "--json").json
    assert (done["settled"], done["batch"]["detail"]) == (3, "The book is planned to end at chapter 3.")
    assert {name for part in outline_of(book, "arc-1").parts for name in part.closes} == {"ten crowns", "the cut rope"}
    assert "last chapter" in endpoint.prompts("planner")[-1]
    assert "planned to end" in inkgate("batch", "--chapters", 1, code=1).err


def test_an_outline_that_runs_out_is_extended(inkgate, book):
    (book.root / "plan/project.md").write_text("---\nparts:\n  - {title: Mine, chapters: 1}\n---\nMy notes.\n")
    assert inkgate("batch", "--chapters", 2, "--approve-clean", "--json").json["settled"] == 2
    project = outline_of(book, "project")
    assert (project.parts[0].title, project.notes, project.last_chapter) == ("Mine", "My notes.", 301)


def test_a_broken_plan_names_its_file_and_line(inkgate, book):
    (book.root / "plan/project.md").write_text("---\ntitle: Mine\nparts:\n  - chapters: many\n---\n")
    before = snapshot(book)
    assert "plan/project.md, line 3: parts.0.chapters" in inkgate("planning", code=1).err
    assert snapshot(book) == before


@pytest.mark.parametrize(
    "text", ["a: b", "- x", "# 1", "yes", "12", "---", "two\nlines", "“引号”：甲、乙", "'", "\x85"]
)
def test_any_text_survives_a_plans_file(text):
    outline = Outline(
        title=f"x{text}x", goal=text.strip(), parts=[Part(goal=text.strip(), closes=[f"x{text}x"]), Part()]
    )
    assert parse_outline(render_outline(outline), "plan.md") == outline
