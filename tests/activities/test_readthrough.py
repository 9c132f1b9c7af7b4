"""Extraction, confirmation and the audit of chapters that the author brought."""

import json

import pytest

from activities.context.evidence import evidence_for
from activities.context.lookup import look_up
from evals.benchmarks.long_book import simulated_chapter
from evals.sim.server import error
from inkgate.operations.audit import audit_page, audit_report
from inkgate.operations.proposals import decide_proposals, proposed
from manuscripts.prose import estimate_tokens
from novel_store.calls.spending import spent_by
from novel_store.extraction.extracted import extracted_chapters
from novel_store.rewrites.adoption import adopt_text
from novel_store.story.index import story
from novel_store.story.rows import start_of
from novel_store.upkeep.health import diagnose
from schemas.context import Window
from schemas.errors import InkgateError
from schemas.findings import Query
from tests.support.books import bring, change_json, make_book, replace_in, snapshot
from tests.support.endpoint import extraction
from tests.support.readings import contradiction, go_on, read
from tests.support.stages import Stages

SCAR = "The scar on Orla's left hand had come from a boiling kettle."
LATER = "Orla rubbed the old burn on her right hand."


def simulated(book, endpoint, chapters):
    texts = [simulated_chapter(endpoint.model, book.language(), n, 200)[0] for n in range(1, chapters + 1)]
    bring(book, *(prose.body for prose in texts))
    return texts


def rows(book):
    with story(book) as state:
        return [row.ref for row in state.ever("1")]


@pytest.mark.parametrize("language", ["en", "zh-CN"])
def test_extraction_proposes_and_only_confirming_makes_canon(tmp_path, endpoint, language):
    book = make_book(tmp_path / "b", language)
    texts = simulated(book, endpoint, 3)
    assert read(book, endpoint).outcome == "read"
    assert endpoint.roles() == ["archivist"] * 3 + ["reconciler", "stylist"]
    assert "[1.n1]" in endpoint.prompts("archivist")[1], "a chapter is read against what is proposed before it"
    assert rows(book) == [] and book.names("canon/entities") == []

    waiting, recognised = proposed(book), book.data("intent/ai-recognition.json")
    assert all(item.span.quote in texts[int(ref[0]) - 1].text for ref, item in waiting.unconfirmed.items())
    assert recognised["status"] == "PROPOSED" and recognised["inferred_style_profile"]["manners"][0]["evidence"]
    assert all(recognised["extracted"][name] for name in ("entities", "facts", "ledger", "summaries"))

    decide_proposals(book, ["1.n1"])
    decide_proposals(book, ["2.f1"], drop=True)
    assert rows(book) == ["1.n1"] and extracted_chapters(book) == [1, 2, 3]
    decide_proposals(book, None)
    assert "2.f1" not in rows(book) and "3.f1" in rows(book) and book.names("canon/entities")
    assert not extracted_chapters(book) and diagnose(book) == []
    assert book.data("intent/ai-recognition.json")["status"] == "AUTHOR_CONFIRMED"

    assert read(book, endpoint).outcome == "read" and len(endpoint.roles()) == 5, "nothing is read twice"
    assert Stages(book, endpoint, 4).write().waiting_for == "approval"
    prompt = endpoint.prompts("writer")[0]
    assert "[1.n1]" in prompt and texts[2].body in prompt and waiting.style.manners[0].evidence.quote in prompt


def test_an_item_with_no_quote_is_not_confirmed_in_bulk(book, endpoint):
    bring(book, SCAR)
    invented = extraction(entities=[{"paragraph": 1, "quote": "Bram sailed away", "name": "Bram", "type": "character"}])
    endpoint.script("archivist", invented, invented)
    read(book, endpoint)
    decide_proposals(book, ["1"])
    assert rows(book) == [] and list(proposed(book).unconfirmed) == ["1.n1"]


def test_a_wrong_name_refuses_the_lot_and_the_authors_own_style_stays(book, endpoint):
    simulated(book, endpoint, 1)
    change_json(book, "intent/style-profile.json", narrative={"voice_keywords": ["mine"]})
    read(book, endpoint)
    before = snapshot(book)
    for wrong in ("1.f99", "7", "nonsense"):
        with pytest.raises(InkgateError, match=wrong):
            decide_proposals(book, ["1.n1", wrong])
    assert snapshot(book) == before
    decide_proposals(book, ["style"])
    assert book.style().narrative["voice_keywords"] == ["mine"] and book.style().rhythm.max_avg_sentence_cjk


def test_a_reading_waits_at_the_spending_limit_and_after_a_failure_without_paying_twice(book, endpoint):
    simulated(book, endpoint, 4)
    replace_in(book, "inkgate.toml", "chapter_tokens = 2500000", "book_tokens = 22000")
    assert read(book, endpoint).waiting_for == "budget"
    assert 0 < len(extracted_chapters(book)) < 4 and spent_by(book, "chapter")[0].tokens <= 22000
    replace_in(book, "inkgate.toml", "book_tokens = 22000", "")
    endpoint.script("stylist", error(402, "No credit."))
    assert go_on(book, endpoint).cause == "billing"
    assert go_on(book, endpoint).outcome == "read"
    assert endpoint.roles().count("archivist") == 4 and spent_by(book, "chapter")[0].calls == 6


def test_the_rules_catch_a_contradiction_against_proposed_state(book, endpoint):
    texts = [simulated_chapter(endpoint.model, "en", n, 200)[0].body for n in (1, 2, 3)]
    planted = endpoint.model.worlds["en"].chapter(3).contradictions["fixed-trait"].text("en")
    bring(book, *texts[:2], f"{planted}\n\n{texts[2]}")
    read(book, endpoint, "audit")
    first = audit_report(book, range(1, 4)).findings[0]
    assert (first.chapter, first.rule, first.quote) == (3, "fixed-trait", planted)
    assert first.against.quote in texts[first.against.chapter - 1] and rows(book) == []

    innocent = contradiction(quote=planted, severity="NONE", innocent="It was dyed.")
    endpoint.script("book_auditor", innocent)
    read(book, endpoint, "audit", first=3, again=True)
    report = audit_report(book, range(1, 4))
    assert f"«{planted}» against [{first.against.ref}]" in endpoint.prompts("book_auditor")[-1]
    assert [(each.quote, each.innocent) for each in report.cleared] == [(planted, "It was dyed.")]
    assert planted not in [finding.quote for finding in report.findings]


def test_a_flagged_sentence_does_not_become_canon_in_bulk(book, endpoint):
    bring(book, SCAR, LATER)
    for text, side in ((SCAR, "left"), (LATER, "right")):
        fact = {"paragraph": 1, "quote": text, "subject": "Orla", "aspect": "trait", "key": "scar", "value": side}
        endpoint.script("archivist", extraction(facts=[fact]))
    read(book, endpoint, "audit")
    decide_proposals(book, None)
    with story(book) as state:
        assert state.get("trait", "Orla", "scar").value == "left"
    assert list(proposed(book).unconfirmed) == ["2.f1"]


def test_the_auditor_is_shown_the_sentence_that_it_asked_for(book, endpoint):
    bring(book, f"It rained all week on the quay.\n\n{SCAR}", LATER)
    doubt = {"paragraph": 1, "quote": LATER, "question": "Which hand?", "words": ["Orla", "scars", "burn"]}
    endpoint.script("doubter", {"doubts": [doubt]})
    endpoint.script("book_auditor", *[lambda e: contradiction() if e.asked.chapter == 2 else None] * 2)
    read(book, endpoint, "audit")
    assert any(
        f"[1.p2] It rained all week on the quay. {SCAR}" in prompt for prompt in endpoint.prompts("book_auditor")
    )
    report = audit_report(book, range(1, 3))
    [finding] = report.findings
    assert (finding.quote, finding.against.chapter, finding.against.quote) == (LATER, 1, SCAR)
    assert "the &lt;left&gt;." in audit_page(book, report)

    calls = len(endpoint.roles())
    read(book, endpoint, "audit")
    assert len(endpoint.roles()) == calls, "an unchanged chapter is not audited again"
    replace_in(book, "manuscript/chapter-001.md", "left hand", "right hand")
    adopt_text(book, 1, "me", "")
    mended = audit_report(book, range(1, 3))
    assert not mended.findings and not mended.complete


@pytest.mark.parametrize("wrong", [{"quote": "a wholly invented line"}, {"cites": "9.f9", "earlier": "never was said"}])
def test_a_contradiction_that_lacks_either_quote_is_unverified(book, endpoint, wrong):
    bring(book, f"{LATER} {SCAR}")
    endpoint.script("book_auditor", *[contradiction(**wrong)] * 2)
    read(book, endpoint, "audit")
    report = audit_report(book, range(1, 2))
    assert (len(report.findings), len(report.unverified)) == (0, 1)


def test_an_old_sentence_is_found_among_many_with_the_same_words_and_the_budget_holds(book):
    filler = "\n\n".join(f"Bram raised his hand {n} times that day." for n in range(200))
    bring(book, f"{SCAR}\n\n阿梅的左手背上有一块疤。", filler, filler)
    with story(book, start_of(4)) as state:
        assert look_up(book, state, ["Orla", "hand"], 1)[0].text.startswith(SCAR)
        assert look_up(book, state, ["阿梅", "疤", '" OR *'], 1)[0].paragraph == 2
        assert look_up(book, state.at(start_of(1)), ["Orla"], 1) == []
        queries = [Query(paragraph=1, question="", words=["Bram", str(n)]) for n in range(10, 200, 20)]
        evidence = evidence_for(book, state, queries, 1200, Window())
    size = sum(estimate_tokens(f"[{hit.label}] {hit.text}\n") for asked in evidence for hit in asked.hits)
    assert 1100 < size <= 1200 and all(asked.hits for asked in evidence)


def test_a_reading_goes_on_from_the_files_and_its_commands_report(inkgate, book, endpoint, monkeypatch, tmp_path):
    change_json(book, "intent/author-setup.json", author_confirmed=False)
    texts = [f"Chapter {n}\n\n{simulated_chapter(endpoint.model, 'en', n, 200)[0].body}" for n in (1, 2)]
    (novel := tmp_path / "novel").mkdir()
    for number, text in enumerate(texts, 1):
        (novel / f"{number}.md").write_text(f"# {text}")
    monkeypatch.delenv("INKGATE_MODEL")
    assert inkgate("import", novel, "--yes", "--json").json["next"] == "inkgate extract"
    monkeypatch.setenv("INKGATE_MODEL", "agent")
    assert inkgate("extract", "--dry-run", "--json").json["estimate"]["tokens"] > 0
    started = inkgate("import", novel, "--yes", "--json")
    assert "Estimate for 2 chapters" in started.err and len(started.json["chapters"]) == 2
    [task] = started.json["reading"]["tasks"]
    (tmp_path / "answer").write_text(json.dumps(extraction()))
    assert inkgate("submit", task, tmp_path / "answer", "--json").json["extracted"] == [1]
    assert inkgate("cancel", "--json").json["reading"] is None

    monkeypatch.setenv("INKGATE_MODEL", "sim")
    report = inkgate("audit", "--json", "-o", tmp_path / "page.html").json
    assert report["complete"] and report["findings"] == [] and (tmp_path / "page.html").exists()
    assert endpoint.roles().count("archivist") == 1
    assert "2.summary" in inkgate("confirm").out
    assert inkgate("confirm", "1-2", "--json").json["next"] == "inkgate setup --confirm"
    assert "not settled" in inkgate("audit", "3", code=1).err
