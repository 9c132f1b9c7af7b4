"""The author's own chapter, a revision of some paragraphs, small changes and near misses."""

import pytest

from activities.checks.quick import quick_check
from evals.sim.model import FLAWS
from inkgate.operations import own_chapter
from inkgate.operations.revisions import pick
from inkgate.operations.show import view
from manuscripts.prose import Prose
from novel_store.book.limits import resolve_limits
from novel_store.calls.log import totals
from novel_store.calls.spending import charges_of
from schemas.errors import InkgateError
from tests.support.books import bring, make_book, replace_in
from tests.support.endpoint import claim, extraction
from tests.support.stages import Stages

PARAGRAPHS = [
    "Orla came down to the quay before the gulls were up.",
    "The scar on her left wrist itched in the cold.",
    "Nobody had lit the lamp.",
    "A dog slept under the cart.",
    "Two boys were coiling rope, badly.",
    "Smoke rose from a chimney across the water.",
    "The tide had turned.",
    "Somebody was frying onions.",
    "She rubbed the scar, and stepped aboard.",
    "The ferry creaked.",
]
OWN = "Chapter 1: The Quay\n\n" + "\n\n".join(PARAGRAPHS) + "\n"


def hand_in(stages, tmp_path, text=OWN):
    (file := tmp_path / "mine.txt").write_text(text, encoding="utf-8")
    own = own_chapter.preview(stages.book, file)
    stages.number = own.number
    stages.record(own_chapter.handing_in(stages.chapter, own))
    return stages.run()


def edit(stages, old, new):
    replace_in(stages.book, stages.chapter.text_path, old, new)
    return stages.run()


def take(stages, letter):
    stages.record(pick(stages.chapter, letter, ""))
    return stages.run()


@pytest.mark.parametrize(
    ("size", "exact", "severity"),
    [
        (797, None, "ADVISORY"),
        (1230, None, "ADVISORY"),
        (700, None, "MAJOR"),
        (1400, None, "MAJOR"),
        (799, True, "MAJOR"),
    ],
)
def test_a_near_miss_only_advises_unless_limits_are_exact(tmp_path, size, exact, severity):
    book = make_book(tmp_path / "b", "zh-CN", chapter_length={"min_cjk": 800, "max_cjk": 1200}, exact_limits=exact)
    found = quick_check(Prose("".join(chr(0x4E00 + n) for n in range(size - 1)) + "。"), resolve_limits(book, None))
    assert [each.severity for each in found if each.rule in ("too-short", "too-long")] == [severity]


def test_a_plain_heading_in_a_draft_becomes_its_title(stages):
    stages.write()
    before = stages.text()
    assert edit(stages, "# Chapter 1", "Chapter 1").waiting_for == "approval"
    assert stages.text() == before


def test_a_models_heading_is_no_paragraph(stages, endpoint):
    stages.settle()
    endpoint.script("writer", lambda exchange: "Two: The Crossing\n\n" + endpoint.usual(exchange))
    stages.write_ahead(2)
    assert "The Crossing" not in stages.text()


@pytest.mark.parametrize("mode", ["economy", "standard", "deep"])
def test_the_authors_chapter_is_checked_and_never_rewritten(tmp_path, endpoint, mode):
    stages = Stages(make_book(tmp_path / "b", automation_mode=mode, author_confirmed=False), endpoint)
    assert hand_in(stages, tmp_path).waiting_for == "approval"
    assert [f.severity for f in stages.progress.findings() if f.rule == "too-short"] == ["ADVISORY"]
    assert not {"planner", "writer", "editor", "self_review"} & set(endpoint.roles())
    assert stages.approve().outcome == "settled"
    assert stages.text() == "# " + OWN


def test_a_finding_in_it_waits_and_their_own_mending_is_a_small_change(stages, endpoint, tmp_path):
    bring(stages.book, "Orla slept.")
    flawed = OWN.replace("Chapter 1", "Chapter 2").replace("The tide had turned.", FLAWS["audit"].en)
    assert hand_in(stages, tmp_path, flawed).waiting_for == "finding"
    assert "editor" not in endpoint.roles()
    assert hand_in(stages, tmp_path, flawed.replace("onions", "fish")).waiting_for == "finding"
    assert hand_in(stages, tmp_path, OWN.replace("Chapter 1", "Chapter 2")).waiting_for == "approval"
    assert endpoint.roles().count("archivist") == 1
    assert "The tide had turned." in stages.text()


def test_an_open_chapter_is_set_aside_and_a_finished_one_is_followed(stages, tmp_path):
    (file := tmp_path / "mine.txt").write_text(OWN.partition("\n\n")[2])
    stages.decide("work")
    assert "already open" in own_chapter.preview(stages.book, file).doubts[0].en
    stages.write()
    draft = stages.progress.current.text
    assert own_chapter.preview(stages.book, file).number == 2
    assert hand_in(stages, tmp_path).waiting_for == "approval"
    assert (stages.number, stages.text()) == (1, "# " + OWN)
    assert stages.chapter.stored(draft).paragraphs


@pytest.mark.parametrize("settled", [False, True])
def test_only_the_named_paragraphs_change(stages, endpoint, tmp_path, settled):
    hand_in(stages, tmp_path)
    if settled:
        stages.approve()
    endpoint.script("reviser", {"versions": ["Nobody had lit the lamp.\n[4] A cat sat.\n[5] It rained.", "", "Fog."]})
    assert stages.decide("revision", "Colder.", paragraphs=(4, 6)).waiting_for == "version"
    assert stages.text() == "# " + OWN
    assert view(stages.chapter).versions.offered == {"a": ["A cat sat.", "It rained."], "b": [], "c": ["Fog."]}
    asked = len(endpoint.exchanges)
    assert take(stages, "1").waiting_for == "approval"
    assert endpoint.roles()[asked:] == ["change_auditor", "change_reviewer"]
    assert stages.approve().outcome == "settled"
    assert stages.text() == "# " + OWN.replace("\n\n".join(PARAGRAPHS[3:6]), "A cat sat.\n\nIt rained.")


@pytest.mark.parametrize("settled", [False, True])
def test_picking_none_leaves_the_chapter_as_it_was(stages, endpoint, settled):
    stages.settle() if settled else stages.write()
    before, at = stages.text(), stages.chapter.position()
    stages.decide("revision", "Colder.", paragraphs=(2, 2), versions=2)
    asked, after = len(endpoint.exchanges), stages.decide("reject")
    assert (stages.text(), after.outcome, after.waiting_for) == (before, at.outcome, at.waiting_for)
    assert len(endpoint.exchanges) == asked


def test_a_pick_from_versions_that_were_replaced_is_refused(stages):
    stages.write()
    stages.decide("revision", "Colder.", paragraphs=(2, 2))
    stale = pick(stages.chapter, "a", "")
    stages.decide("revision", "Warmer.", paragraphs=(3, 3))
    with pytest.raises(InkgateError, match="changed since"):
        stages.record(stale)
    with pytest.raises(InkgateError, match="has paragraphs 1 to"):
        stages.decide("revision", "Colder.", paragraphs=(2, 99))


def test_a_fault_in_a_picked_version_is_repaired_only_when_asked_and_only_there(stages, endpoint):
    stages.write()
    before = [each.text for each in Prose(stages.text()).paragraphs]
    endpoint.script("reviser", {"versions": [f"{before[2]} {FLAWS['audit'].en}"]})
    stages.decide("revision", "Mention the ferry.", paragraphs=(3, 3))
    assert take(stages, "a").waiting_for == "finding"
    edits = [{"action": "replace", "paragraph": n, "text": f"{before[2]} It rained."} for n in (1, 3)]
    endpoint.script("editor", {"edits": edits})
    stages.decide("resolve", finding=stages.progress.awaiting_author()[0].id, resolution="fix")
    assert [each.text for each in Prose(stages.text()).paragraphs] == [*before[:2], edits[0]["text"], *before[3:]]


def test_reviewers_of_a_change_see_what_it_may_contradict_here_and_earlier(stages, endpoint, tmp_path):
    bring(stages.book, "Orla's brother gave her a brass whistle.", *["The river ran on."] * 3)
    hand_in(stages, tmp_path, OWN.replace("Chapter 1", "Chapter 5"))
    endpoint.script("change_reviewer", claim(9, cites="1.p1", earlier="gave her a brass whistle"))
    at = edit(stages, "the scar, and", "the scar on her right wrist, blew her tin whistle, and")
    for role in ("change_auditor", "change_reviewer"):
        [prompt] = endpoint.prompts(role)
        assert "left wrist" in prompt and "brass whistle" in prompt
        assert "[4] A dog slept" not in prompt
    assert at.waiting_for == "split"
    assert stages.progress.splits()[0].against.chapter == 1


def test_a_split_elsewhere_is_not_lost_by_a_small_change(stages, endpoint, tmp_path):
    assert hand_in(stages, tmp_path, OWN.replace("Nobody had lit the lamp.", FLAWS["split"].en)).waiting_for == "split"
    assert edit(stages, "onions", "fish").waiting_for == "split"


def test_only_the_state_changes_that_differ_are_shown_again(stages, endpoint, tmp_path):
    def fact(paragraph, value, key):
        said = {"subject": "Orla", "aspect": "trait", "key": key, "value": value}
        return {"paragraph": paragraph, "quote": value, **said}

    endpoint.script("archivist", extraction(facts=[fact(1, "quay", "haunt"), fact(2, "left wrist", "scar")]))
    hand_in(stages, tmp_path)
    endpoint.script("change_auditor", extraction(facts=[fact(2, "right wrist", "scar")], summary="", findings=[]))
    edit(stages, "left wrist", "right wrist")
    shown = view(stages.chapter)
    assert [item.value for item in shown.delta.items] == ["quay", "right wrist"]
    assert (shown.difference.paragraphs, shown.difference.added) == ([2], [shown.delta.items[1].id])
    assert [item.value for item in shown.difference.dropped] == ["left wrist"]
    assert shown.delta.summary == "Things happen."


def test_a_large_change_is_read_whole(stages, endpoint, tmp_path):
    hand_in(stages, tmp_path)
    edit(stages, ".\n", " again.\n")
    assert endpoint.roles().count("archivist") == 2


@pytest.mark.parametrize("language", ["en", "zh-CN"])
def test_a_small_change_costs_at_most_half_a_chapter(tmp_path, endpoint, language):
    book = make_book(tmp_path / "b", language, chapter_length={"min_cjk": 800, "max_cjk": 1200})
    stages = Stages(book, endpoint)
    stages.settle(2)
    stages.write_ahead(3)

    def spent():
        used = totals(charges_of(book, 3))
        fresh, cached, output = (
            used["input_tokens"] - used["cached_tokens"],
            used["cached_tokens"],
            used["output_tokens"],
        )
        return fresh + cached + output, fresh + cached / 10 + 4 * output

    chapter, paragraphs = spent(), Prose(stages.text()).paragraphs
    for paragraph in (paragraphs[-5], paragraphs[-2]):
        replace_in(
            book, stages.chapter.text_path, paragraph.text, ("Then " if language == "en" else "这时") + paragraph.text
        )
    assert stages.run().waiting_for == "approval"
    assert all(after - before <= before / 2 for before, after in zip(chapter, spent(), strict=True))
