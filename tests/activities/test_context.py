from activities.context.compiler import compile_context
from activities.context.sources import cost
from evals.benchmarks.long_book import extend
from evals.sim.model import SimulatedModel
from manuscripts.prose import Prose
from novel_store.story.habits import Habits, measure_habits
from schemas.contract import Contract
from schemas.pipeline import pipeline_of
from tests.support.books import CONTRACT, replace_in
from tests.support.story import OPENING, fact, settled


def shown(book, audience, **fields):
    contract = None if audience == "planner" else Contract(**CONTRACT | fields)
    return compile_context(book, book.next_chapter(), contract, pipeline_of("standard")).shown_to(audience)


def text(sources):
    return "\n".join(source.text for source in sources)


def test_a_hidden_secret_reaches_the_writer_only_if_the_cast_knows_it(book):
    settled(book, *OPENING)
    about = {"objective": "Orla asks about the cut rope."}
    assert "Idris cut" in text(shown(book, "others", **about))
    assert "Idris cut" not in text(shown(book, "writer", **about))
    assert "Idris cut" in text(shown(book, "writer", cast=["Bram"], **about))


def test_the_price_of_what_someone_holds_comes_with_them(book):
    settled(book, *OPENING)
    settled(book, ("It rained.",))
    replace_in(book, "inkgate.toml", "window = 32000", "window = 0")
    [rule] = [source for source in shown(book, "writer", viewpoint="Bram") if "burns the hand" in source.text]
    assert rule.reason == "about something that the cast holds" and rule.evidence.quote == OPENING[4][0]


def test_the_writer_is_told_who_does_not_know_what_is_on_the_page(book):
    settled(book, *OPENING)
    told = text(shown(book, "writer", objective="Orla rows."))
    assert "«Only Bram knew who had cut the rope.». These do not know it: Orla Finn" in told and "Idris cut" not in told


def test_a_fact_that_the_window_shows_is_told_only_to_those_who_check_it(book):
    settled(book, *OPENING)
    writer, others = (text(shown(book, audience, cast=["Bram"])) for audience in ("writer", "others"))
    assert "trait(eyes): grey" in others and "trait(eyes): grey" not in writer
    assert "ten crowns" in writer and "brass key · holder: Bram" in writer


def test_the_planner_is_told_what_is_due(book):
    settled(book, *OPENING)
    due = [source for source in shown(book, "planner") if source.section == "due"]
    assert ("ten crowns" in due[0].text, due[0].reason) == (True, "due by chapter 2")


def test_a_small_budget_keeps_what_is_pinned_and_what_bears_on_the_chapter(book):
    settled(book, *OPENING)
    for number in range(6):
        settled(
            book, *((f"Detail {number} {n}.", fact("Orla", "trait", "plain", f"thing{number}x{n}")) for n in range(40))
        )
    settled(book, ("It rained.",))
    replace_in(book, "inkgate.toml", "writer = 8000", "writer = 900")
    replace_in(book, "inkgate.toml", "window = 32000", "window = 0")
    contract = Contract(**CONTRACT | {"beats": ["Someone remarks on her eyes."]})
    package = compile_context(book, 9, contract, pipeline_of("standard"))
    sources = package.shown_to("writer")
    assert sum(map(cost, sources)) <= 900 and all(source.reason and source.sha256 for source in sources)
    assert "1.n1" in {source.label for source in sources if source.pinned}
    assert [each.number for each in package.window.chapters] == [8]
    assert "trait(eyes): grey" in text(sources)
    assert any("writer" in left.audiences and "budget" in left.reason for left in package.left_out)
    assert "Her eyes were grey." in text(s for s in package.shown_to("others") if s.section == "recalled")


def test_summaries_coarsen_with_distance(book):
    extend(book, SimulatedModel(), up_to=145, size=150)
    replace_in(book, "inkgate.toml", "window = 32000", "window = 2000")
    first = compile_context(book, 146, None, pipeline_of("standard")).window.first
    labels = [source.label for source in shown(book, "planner") if source.section == "story"]
    arcs = [f"chapters-{n + 1}-{n + 10}" for n in range(100, (first - 4) // 10 * 10, 10)]
    assert labels == ["chapters-1-100", *arcs, *(f"chapter-{n}" for n in range(101 + 10 * len(arcs), first))]
    assert len(arcs) >= 3


def test_the_archivist_sums_up_an_arc_at_its_end(stages, endpoint):
    extend(stages.book, endpoint.model, up_to=9, size=150)
    stages.settle()
    assert endpoint.prompts("archivist")[0].partition("<arc>")[2].count("Simulated.") == 9
    assert stages.book.settlement(10).delta.arc


def test_growing_punctuation_and_pet_phrases_are_noticed():
    plain = [measure_habits(Prose("她走了。" * 100))] * 4
    dashed = [measure_habits(Prose(f"{name}的嘴角微微上扬，没有——说话。" + "好。" * 100)) for name in "甲乙丙丁"]
    assert [warning.en.split(":")[0] for warning in Habits(plain, dashed).overused_marks()] == ["Use far fewer dashes"]
    assert Habits(dashed, dashed).overused_marks() == []
    assert list(Habits(plain, dashed).pet_phrases()) == ["角微微上扬"]


def test_the_writer_and_the_quick_check_know_what_the_book_overuses(stages, endpoint):
    endpoint.script("writer", *[lambda e: endpoint.usual(e) + "\n\nDid Orla shrug, as though that was that?"] * 4)
    stages.settle(4)
    told = endpoint.prompts("writer")[3]
    assert "“though that was that” is in 3 of the last 3 chapters" in told and "end with a question" in told
    raised = {finding.rule: finding for finding in stages.progress.current.quick.findings}
    assert {"reused-sentence", "pet-phrase", "same-ending"} <= set(raised)
    assert not any(finding.blocking for finding in raised.values())
