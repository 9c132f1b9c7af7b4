"""A flagged contradiction changes no state until the author decides it, and what depends on a proposal follows it."""

import pytest

from inkgate.operations.audit import audit_page, audit_report
from inkgate.operations.canon import preview
from inkgate.operations.choices import approve
from inkgate.operations.proposals import decide_proposals, preview_proposals, proposed
from novel_store.rewrites.adoption import adopt_text
from novel_store.rewrites.dependence import outdated
from novel_store.story.ahead import story_before
from novel_store.story.index import story
from novel_store.upkeep.health import diagnose
from schemas.errors import InkgateError
from tests.support.books import replace_in, snapshot
from tests.support.endpoint import claim
from tests.support.readings import ORLA, WENNA, contradiction, extracted, eyes, read
from tests.support.story import OPENING, answer_for, entity, fact, knows, move, script_chapter, settled

SLIP = [
    (ORLA, eyes("grey")),
    (eyes("green"), ("She was tired.", fact("Orla", "status", "tired", "mood"))),
    (eyes("grey"),),
]


def value(book, *slot):
    with story(book) as state:
        return (row := state.get(*slot)) and row.value


def cards(book):
    with story(book) as state:
        return {row.subject: row.key for row in state.rows("r.kind = 'entity'")}


def flagged(book):
    return [ref for ref, item in proposed(book).unconfirmed.items() if item.flagged]


@pytest.mark.parametrize("audit_first", [True, False])
def test_a_slip_replaces_nothing_and_the_next_chapter_is_not_flagged(book, endpoint, bare, audit_first):
    extracted(book, endpoint, SLIP, "audit" if audit_first else "extract")
    [third] = [
        each.asked.user for each in endpoint.exchanges if (each.asked.role, each.asked.chapter) == ("archivist", 3)
    ]
    assert "trait(eyes): grey" in third and "(eyes): green" not in third
    assert flagged(book) == ["2.f1"] and "inkgate confirm 2.f1 --drop" in bare("confirm").out
    for _ in range(2):
        assert bare("confirm", "--all", "--json").json["held"] == ["2.f1"]
    assert (value(book, "trait", "Orla Finn", "eyes"), value(book, "status", "Orla Finn", "mood")) == ("grey", "tired")
    assert "(eyes): green" not in bare("context", 4).out

    read(book, endpoint, "audit")
    report = audit_report(book, range(1, 4))
    assert [(each.chapter, each.holds) for each in report.findings] == [(2, ["2.f1"])] and not report.echoes
    assert "inkgate confirm 2.f1 --drop" in audit_page(book, report)
    bare("confirm", "2.f1", "--drop")
    assert value(book, "trait", "Orla Finn", "eyes") == "grey" and not flagged(book) and diagnose(book) == []


def test_a_slip_that_the_author_calls_true_is_what_later_chapters_are_held_to(book, endpoint):
    extracted(book, endpoint, SLIP)
    decide_proposals(book, ["1", "2.f1"])
    assert value(book, "trait", "Orla Finn", "eyes") == "green" and flagged(book) == ["3.f1"]


def test_the_rest_of_a_chapter_is_read_against_the_truth(book, endpoint):
    extracted(book, endpoint, [SLIP[0], (eyes("green"), eyes("grey"))])
    assert flagged(book) == ["2.f1"]


@pytest.mark.parametrize(("name", "slip"), [("Nessa Thorne", "Nessa Thorpe"), ("陆青", "陆清")])
@pytest.mark.parametrize("drop_first", [True, False])
def test_a_misspelt_name_is_no_alias_and_its_facts_go_to_the_person(book, endpoint, name, slip, drop_first):
    misspelt = (f"{slip} limped home.", entity(name, "character", slip), fact(slip, "status", "lame", "leg"))
    extracted(book, endpoint, [[(f"{name} kept the ferry.", entity(name))], [misspelt]])
    for names, drop in [(["2.n1"], True), (None, False)][:: 1 if drop_first else -1]:
        decide_proposals(book, names, drop=drop)
        with story(book) as state:
            assert not state.resolve(slip)
    assert cards(book) == {name: "character"} and value(book, "status", name, "leg") == "lame"


def test_a_slip_that_only_the_auditor_sees_is_held_too_and_its_echo_is_no_finding(book, endpoint):
    chapters = [SLIP[0], (eyes("green", changed=True),), SLIP[2]]
    found = contradiction(quote=eyes("green")[0], cites="1.f1")
    endpoint.script("book_auditor", *[lambda e: found if e.asked.chapter == 2 else None] * 3)
    extracted(book, endpoint, chapters)
    assert flagged(book) == ["3.f1"], "the rules take the archivist's word that the page shows a change"
    read(book, endpoint, "audit")
    report = audit_report(book, range(1, 4))
    assert [each.id for each in report.findings] == ["2.A1"] == [each.follows for each in report.echoes]
    assert list(decide_proposals(book, None).held) == ["2.f1"] and value(book, "trait", "Orla Finn", "eyes") == "grey"


def test_a_slip_that_was_confirmed_before_the_audit_can_be_taken_back(book, endpoint):
    found = contradiction(quote=eyes("green")[0], cites="1.f1")
    endpoint.script("book_auditor", *[lambda e: found if e.asked.chapter == 2 else None] * 2)
    extracted(book, endpoint, [SLIP[0], (eyes("green", changed=True),)])
    decide_proposals(book, None)
    read(book, endpoint, "audit")
    [finding] = audit_report(book, range(1, 3)).findings
    assert list(decide_proposals(book, finding.confirmed, drop=True).decided) == ["2.f1"]
    assert "eyes: grey" in book.text("canon/entities/orla-finn.md") and diagnose(book) == []


def test_what_the_auditor_clears_is_not_held(book, endpoint):
    dyed = contradiction(quote=eyes("green")[0], severity="NONE", innocent="It is the lamp.")
    endpoint.script("book_auditor", *[lambda e: dyed if e.asked.chapter == 2 else None] * 2)
    extracted(book, endpoint, SLIP[:2], "audit")
    assert not decide_proposals(book, None).held


def test_a_dropped_person_stays_away_in_every_chapter_until_they_are_taken_back(book, endpoint, bare):
    extracted(book, endpoint, WENNA)
    before = snapshot(book)
    assert bare("confirm", "1.n2", "--drop", "--dry-run", "--json").json["along"] == {"1.n2": ["2.n1", "2.f1", "3.f1"]}
    assert (
        "depend on 1.n2, and go with it (3)" in bare("confirm", "1.n2", "--drop", "--dry-run").out
        and snapshot(book) == before
    )
    bare("confirm", "1.n2", "--drop")
    bare("confirm", "--all")
    assert cards(book) == {"Orla Finn": "character"} and value(book, "trait", "Orla Finn", "eyes") == "grey"
    assert book.settlement(2).delta.uses == []
    assert "confirm 1.n2 2.f1" in bare("confirm", "2.f1", code=1).err
    bare("confirm", "1.n2")
    assert cards(book)["Wenna"] == "character" and value(book, "trait", "Wenna", "height") == "tall"
    assert diagnose(book) == []


def test_a_thread_goes_with_its_opening_and_keeps_its_text_when_it_comes_back(book, endpoint):
    extracted(book, endpoint, WENNA)
    assert decide_proposals(book, ["1.l1"], drop=True).along == {"2.l1": "1.l1"}
    decide_proposals(book, None)
    assert value(book, "ledger", "the locket", "thread") is None
    decide_proposals(book, ["1.l1"])
    with story(book) as state:
        assert state.get("ledger", "the locket", "thread").details == {"text": "It is shut.", "latest": "It rattles."}


def test_a_summary_brings_its_uses_and_a_corrected_typo_undoes_no_decision(book, endpoint):
    extracted(book, endpoint, WENNA)
    decide_proposals(book, ["2.summary"])
    assert [each.who for each in book.settlement(2).delta.uses] == ["Wenna"]
    decide_proposals(book, ["1.n2"], drop=True)
    replace_in(book, "manuscript/chapter-001.md", "kept the ferry.", "kept the ferry!")
    adopt_text(book, 1, "me", "")
    decide_proposals(book, None)
    assert cards(book) == {"Orla Finn": "character"}


def test_a_use_or_a_fact_in_canon_is_no_proposal_to_confirm(book, endpoint):
    extracted(book, endpoint, WENNA)
    decide_proposals(book, ["3"])
    for ref in ("2.u1", "3.f1"):
        with pytest.raises(InkgateError, match="is not a proposal"):
            decide_proposals(book, [ref])


def test_confirming_a_later_chapter_brings_in_the_cards_that_it_needs(book, endpoint):
    extracted(book, endpoint, WENNA)
    assert list(decide_proposals(book, ["3"]).along) == ["1.n1", "1.n2", "2.n1"]
    assert cards(book) == {"Orla Finn": "character", "Wenna": "character"}


NEWCOMER = (
    ("Wenna came over the water.", entity("Wenna", "character", "the girl"), fact("Wenna", "trait", "tall", "height")),
    (
        "She hid the boat, and told nobody.",
        move("secret", "the boat", "hidden", text="Wenna hid it."),
        knows("Wenna", "the boat"),
    ),
)


@pytest.fixture
def second(stages):
    settled(stages.book, *OPENING)
    stages.number = 2
    return stages


@pytest.mark.parametrize("drop", [True, False])
def test_what_depends_on_an_unquoted_card_waits_and_is_decided_with_it(second, endpoint, drop):
    book, answer = second.book, answer_for(NEWCOMER, first=2)
    answer["entities"][0]["quote"] = "No such sentence is anywhere here."
    script_chapter(endpoint, *NEWCOMER, reads=0)
    endpoint.script("archivist", answer, answer)
    second.write()
    second.approve()
    assert "Wenna" not in cards(book) and list(proposed(book).unconfirmed) == ["2.n1", "2.f1", "2.k1"]
    with pytest.raises(InkgateError, match=r"depends on 2\.n1"):
        preview_proposals(book, ["2.f1"])
    assert list(decide_proposals(book, ["2.n1"], drop=drop).along) == ["2.f1", "2.k1"]
    assert not proposed(book).unconfirmed and cards(book).get("Wenna") == (None if drop else "character")


def test_a_new_person_and_a_new_secret_are_renamed_everywhere(second, endpoint):
    script_chapter(endpoint, *NEWCOMER)
    second.write()
    second.approve(edits=["n1.name=Gwen", "l1.name=the skiff"])
    with story(second.book) as state:
        assert not state.resolve("Wenna") and state.get("trait", "Gwen", "height") and not state.knowers("the boat")
        assert state.get("knowledge", "Gwen", "the skiff")
        assert state.get("ledger", "the skiff", "secret").details["text"] == "Gwen hid it."


@pytest.mark.parametrize(
    "decision", [{"skip": ["n1"]}, {"edits": ["n1.aliases="]}, {"edits": ["n1.description=Tall."]}]
)
def test_a_waiting_chapter_that_only_mentions_a_lost_name_is_checked_again(second, endpoint, decision):
    script_chapter(endpoint, *NEWCOMER)
    script_chapter(endpoint, ("The girl was her niece.", fact("Orla", "kin", "niece", "the girl")))
    second.write_ahead(2, 3)
    later, second.number = second.chapter, 2
    approval = approve(second.chapter, **{"skip": [], "edits": []} | decision, text_hash=None, why="")
    loses_a_name = "description" not in str(decision)
    assert list(preview(second.chapter, approval).rechecks) == ([3] if loses_a_name else [])
    second.approve(**decision)
    assert bool(outdated(later)) == loses_a_name


def test_a_later_chapter_does_not_build_on_a_disputed_change(second, endpoint):
    script_chapter(endpoint, eyes("green", changed=True))
    endpoint.script("reviewer", claim(2, category="continuity", breach="canon", cites="1.f1"))
    replace_in(second.book, "inkgate.toml", 'disagreements = "auditor"', 'disagreements = "author"')
    assert second.write().waiting_for == "split"

    def as_the_next_finds_them():
        with story_before(second.book, 3) as state:
            return state.get("trait", "Orla Finn", "eyes").value

    assert as_the_next_finds_them() == "grey"
    second.decide("resolve", finding=second.progress.splits()[0].id, resolution="accept")
    assert as_the_next_finds_them() == "green"


@pytest.mark.parametrize("accepted", [True, False])
def test_a_slip_in_an_edited_chapter_waits_for_a_decision_of_its_own(second, endpoint, accepted):
    book = second.book
    settled(book, ("The tide turned at noon.", fact("Bram", "status", "wet", "boots")))
    replace_in(book, "manuscript/chapter-002.md", "The tide turned at noon.", eyes("green")[0])
    adopt_text(book, 2, "me", "")
    endpoint.script("archivist", answer_for([eyes("green")]))
    assert second.decide("adopt").waiting_for == "approval"
    if accepted:
        second.decide("resolve", finding=second.progress.findings()[0].id, resolution="accept")
    second.approve()
    assert value(book, "trait", "Orla Finn", "eyes") == ("green" if accepted else "grey")
    decide_proposals(book, flagged(book))
    assert value(book, "trait", "Orla Finn", "eyes") == "green"
