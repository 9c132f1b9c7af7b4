"""Chapters are read side by side, and come out as they would have in order."""

import shutil
import threading
import time
from collections import Counter
from random import Random

import pytest

from evals.benchmarks.long_book import simulated_chapter
from evals.sim.asked import Asked
from evals.sim.server import error
from inkgate.operations.cost import estimate_reading
from inkgate.operations.readings import agenda_of
from inkgate.operations.tasks import hand_in, waiting_tasks
from novel_store.book.folder import Book
from novel_store.calls.spending import spent
from novel_store.decisions.open_work import load_reading
from novel_store.extraction import agenda
from novel_store.extraction.extracted import extracted_chapters
from novel_store.extraction.proposed_story import flagged_up_to, proposed_story
from novel_store.rewrites.adoption import adopt_text
from novel_store.story.recaps import summary_of
from novel_store.story.rows import end_of
from schemas.extraction import Assignment
from schemas.settings import Spending
from schemas.user_config import Endpoint, UserConfig
from tests.support.books import bring, make_book, replace_in
from tests.support.readings import extracted, go_on, read
from tests.support.stages import Stages
from tests.support.story import entity, fact, knows, move, use


def simulated(book, endpoint, chapters):
    bring(book, *(simulated_chapter(endpoint.model, book.language(), n, 200)[0].body for n in range(1, chapters + 1)))
    return book


def story_of(book):
    """The state at the end of each chapter, and what is flagged."""
    last = book.next_chapter() - 1
    with proposed_story(book, end_of(last)) as state:
        states = [state.at(end_of(number)).rows() for number in range(1, last + 1)]
    lines = [sorted(row.line("en") for row in rows) for rows in states]
    return lines, sorted(finding.rule for finding in flagged_up_to(book, last).values())


def corrections(**fields):
    return {name: [] for name in ("names", "entries", "ledger", "knowledge", "keys", "days", "recaps")} | fields


def asked(endpoint, role):
    return Counter(each.asked.chapter for each in endpoint.exchanges if each.asked.role == role)


@pytest.mark.parametrize("language", ["en", "zh-CN"])
def test_waves_give_the_story_of_a_reading_in_order_whichever_reply_comes_first(
    tmp_path, endpoint, monkeypatch, language
):
    monkeypatch.setattr(agenda, "WAVE", 6)
    books = [simulated(make_book(tmp_path / name, language), endpoint, 14) for name in "abc"]
    prompts, random = [], Random(1)
    for book in books[:2]:
        endpoint.exchanges.clear()
        endpoint.script("archivist", *[lambda _: time.sleep(random.random() / 10)] * 14)
        assert read(book, endpoint).outcome == "read"
        prompts.append(sorted(each.asked.user for each in endpoint.exchanges))
    assert prompts[0] == prompts[1] and asked(endpoint, "reconciler") == {2: 1, 7: 1, 13: 1}
    monkeypatch.setattr(agenda, "WAVE", 1)
    read(books[2], endpoint)
    assert story_of(books[0]) == story_of(books[1]) == story_of(books[2])


def test_the_recaps_of_a_wave_are_written_and_stand(book, endpoint):
    bring(book, *(f"Orla crossed the river on day {n}." for n in range(1, 101)))

    def with_recaps(exchange):
        first = exchange.asked.chapter
        recaps = [("arc", n) for n in range(first, first + 25) if n % 10 == 0] + [("volume", 100)]
        return corrections(recaps=[{"name": name, "chapter": n, "text": f"The {name} to {n}."} for name, n in recaps])

    endpoint.script("reconciler", corrections(), *[with_recaps] * 4)
    read(book, endpoint)
    assert "the arc that ends in chapter 10" in endpoint.prompts("reconciler")[1]
    assert "The arc to 70." in endpoint.prompts("reconciler")[-1]
    with proposed_story(book, end_of(100)) as state:
        assert [summary_of(state, n, 10) for n in range(10, 101, 10)] == [
            f"The arc to {n}." for n in range(10, 101, 10)
        ]
        assert summary_of(state, 100, 100) == "The volume to 100."


LOAN = {"text": "Bram owes Orla ten crowns.", "debtor": "Bram Hale", "creditor": "Orla"}
ROPE = move("secret", "the cut rope", "hidden", text="Bram cut it.")
EVENT = ("events", {"subject": "Orla", "action": "opens", "object": "the locket"})
# Each sentence, what is recorded of it in order, and what is recorded side by side if that differs.
STORY = [
    [("Orla kept the ferry on the first of May.", [entity("Orla"), fact("story", "time", "1", "1 May")], None)],
    [
        ("Bram Hale had grey eyes.", [entity("Bram Hale"), fact("Bram Hale", "trait", "grey", "eyes")], None),
        ("He had cut the rope, and told nobody.", [ROPE, knows("Bram Hale", "the cut rope")], None),
        ("A locket lay shut on the sill.", [move("thread", "the locket", "planted", text="It is shut.")], None),
        ("Orla longed for the sea.", [move("desire", "the sea", "opened", text="Orla wants to sail.")], None),
    ],
    [
        (
            "Bram Hale borrowed ten crowns.",
            [move("cost", "ten crowns", "incurred", **LOAN)],
            [entity("Bram Hale"), move("cost", "ten crowns", "incurred", **LOAN)],
        ),
        ("Three days had passed.", [fact("story", "time", "4", "later")], [fact("story", "time", "?", "later")]),
        (
            "Orla still dreamed of ships.",
            [move("desire", "the sea", "reminded")],
            [move("thread", "ships", "planted")],
        ),
    ],
    [
        (
            "Tinker paid Orla back.",
            [entity("Bram Hale", "character", "Tinker"), move("cost", "ten crowns", "settled")],
            [entity("Tinker"), move("cost", "the loan", "settled", debtor="Tinker", creditor="Orla")],
        ),
        (
            "His eyes were green.",
            [fact("Bram Hale", "trait", "green", "eyes")],
            [fact("Tinker", "trait", "green", "eye colour")],
        ),
        ("Orla opened the locket.", [EVENT, move("thread", "the locket", "paid")], [EVENT]),
    ],
    [
        (
            "Orla knew very well who had cut the line.",
            [use("Orla", "knows", "the cut rope")],
            [move("secret", "the line", "hidden", text="Tinker cut it."), knows("Orla", "the line")],
        ),
        (
            "Tinker still owed her the money.",
            [move("cost", "ten crowns", "due")],
            [entity("Tinker"), move("cost", "the money", "incurred")],
        ),
    ],
]
CORRECTIONS = corrections(
    names=[{"name": "Tinker", "means": "Bram Hale"}],
    entries=[{"name": "ships", "means": "the sea"}, {"name": "the line", "means": "the cut rope"}],
    ledger=[
        {"item": "4.e1", "ledger": "thread", "name": "the locket", "status": "paid"},
        {"item": "[5.l2]", "ledger": "cost", "name": "ten crowns", "status": "due"},
    ],
    keys=[{"item": "4.f1", "key": "eyes"}],
    days=[{"item": "3.f1", "day": 4}],
)


def chapters_of(story, *, in_order):
    return [
        [(sentence, *(ordered if in_order else blind or ordered)) for sentence, ordered, blind in chapter]
        for chapter in story
    ]


def test_a_nickname_is_one_person_a_paid_debt_is_one_entry_and_slips_still_show(tmp_path, endpoint, monkeypatch):
    waved, serial = make_book(tmp_path / "a", "en"), make_book(tmp_path / "b", "en")
    endpoint.script("reconciler", CORRECTIONS)
    extracted(waved, endpoint, chapters_of(STORY, in_order=False), "audit")
    [fourth] = [each.asked for each in endpoint.exchanges if (each.asked.role, each.asked.chapter) == ("archivist", 4)]
    assert "still dreamed of ships" in fourth.section("before")
    monkeypatch.setattr(agenda, "WAVE", 1)
    extracted(serial, endpoint, chapters_of(STORY, in_order=True), "audit")

    assert story_of(waved) == story_of(serial)
    with proposed_story(waved, end_of(5)) as state:
        assert state.resolve("Tinker") == "Bram Hale"
        assert [row.value for row in state.entries() if row.key == "cost"] == ["settled"]
    for book in (waved, serial):
        found = [f["rule"] for n in range(1, 6) for f in book.data(f"reviews/chapter-00{n}.audit.json")["findings"]]
        assert sorted(found) == ["debt-reopened", "fixed-trait", "unlearned"]


def test_corrections_that_make_no_sense_change_nothing_that_a_page_says(book, endpoint):
    endpoint.script(
        "reconciler",
        corrections(
            names=[{"name": "Bram Hale", "means": "Nobody"}, {"name": "Nobody", "means": "Bram Hale"}],
            ledger=[{"item": "2.l1", "ledger": "cost", "name": "x", "status": "hidden"}],
            keys=[{"item": "9.f9", "key": "x"}, {"item": "2.n1", "key": "x"}],
            days=[{"item": "2.f1", "day": 7}],
        ),
    )
    extracted(book, endpoint, chapters_of(STORY[:3], in_order=True))
    with proposed_story(book, end_of(3)) as state:
        assert state.get("trait", state.resolve("Bram Hale"), "eyes").value == "grey"
        assert len(state.rows("r.kind = 'entity'")) == 2 and state.get("ledger", "the cut rope", "secret")


def test_a_stranger_takes_the_name_that_comes_out_and_a_title_can_mean_two_people(book, endpoint):
    chapters = [
        [("A stranger came.", entity("the stranger"), fact("the stranger", "trait", "tall", "height"))],
        [("The captain was Idris.", entity("Idris", "character", "the captain"))],
        [("Wenna took off her hood.", entity("Wenna"))],
        [("Corin was the captain of the guard.", entity("Corin", "character", "the captain"))],
        [("The captain was hurt.", entity("the captain"), fact("the captain", "status", "hurt", "arm"))],
    ]
    names = [{"name": "the stranger", "means": "Wenna"}, {"name": "the captain", "means": "Corin", "chapters": [5]}]
    endpoint.script("reconciler", corrections(names=names))
    extracted(book, endpoint, chapters)
    with proposed_story(book, end_of(5)) as state:
        assert sorted(row.subject for row in state.rows("r.kind = 'entity'")) == ["Corin", "Idris", "Wenna"]
        assert state.get("trait", "Wenna", "height") and state.get("status", "Corin", "arm")


@pytest.mark.parametrize(("role", "task", "together"), [("archivist", "extract", 19), ("book_auditor", "audit", 10)])
def test_the_calls_of_a_wave_are_in_flight_together(book, endpoint, role, task, together):
    all_there = threading.Barrier(together, timeout=30)

    def wait_for_the_others(exchange):
        all_there.wait()

    chapters = range(21 - together, 21)
    endpoint.script_chapters(role, dict.fromkeys(chapters, wait_for_the_others))
    assert read(simulated(book, endpoint, 20), endpoint, task).outcome == "read" and not all_there.broken


def test_an_endpoint_that_takes_three_calls_at_once_slows_the_reading_and_does_not_stop_it(book, endpoint):
    room = threading.Semaphore(3)

    def crowded(exchange):
        if not room.acquire(blocking=False):
            return error(429, "Too many requests at once.")
        time.sleep(0.2)
        return room.release()

    endpoint.script("archivist", *[crowded] * 200)
    assert read(simulated(book, endpoint, 20), endpoint).outcome == "read"
    assert 20 < asked(endpoint, "archivist").total() < 50 and spent(book).calls == 22


def test_a_limit_on_calls_in_a_period_is_waited_out(book, endpoint):
    periods = Counter()

    def rationed(exchange):
        periods[period := time.monotonic() // 0.5] += 1
        return error(429, "Too many requests.", **{"Retry-After": "0.3"}) if periods[period] > 3 else None

    endpoint.script("archivist", *[rationed] * 200)
    assert read(simulated(book, endpoint, 12), endpoint).outcome == "read" and spent(book).calls == 14


def test_an_audit_is_asked_the_same_however_far_the_index_has_been_read(book, endpoint):
    read(simulated(book, endpoint, 12), endpoint)
    prompts = []
    for reach in (0, 12):
        shutil.rmtree(book.root / ".inkgate")
        flagged_up_to(book := Book(book.root), reach)
        endpoint.exchanges.clear()
        go_on(book, endpoint, assignment=Assignment(task="audit", first=2, last=2, again=True))
        prompts.append([each.asked.user for each in endpoint.exchanges])
    assert prompts[0] == prompts[1] != []


def test_calls_wait_for_room_under_a_limit_that_their_worst_cases_would_pass(book, endpoint):
    limits = "chapter_tokens = 30000\nbook_tokens = 40000"
    replace_in(simulated(book, endpoint, 12), "inkgate.toml", f"chapter_tokens = {Spending().chapter_tokens}", limits)
    assert read(book, endpoint).waiting_for == "budget"
    assert 3 < spent(book).calls < 12 and spent(book).tokens <= 40000
    replace_in(book, "inkgate.toml", "book_tokens = 40000", "book_tokens = 120000")
    assert go_on(book, endpoint).outcome == "read" and set(asked(endpoint, "archivist").values()) == {1}


@pytest.mark.parametrize("bad", [1, 3])
def test_a_chapter_that_is_refused_is_left_until_all_else_is_done(book, endpoint, bad):
    for _ in range(2):
        endpoint.script_chapters("archivist", {bad: error(400, "content_filter")})
    assert read(simulated(book, endpoint, 5), endpoint).cause == "content_block"
    assert extracted_chapters(book) == [n for n in range(1, 6) if n != bad] and "stylist" in endpoint.roles()
    assert load_reading(book).progress.halt.message.en.startswith(f"Chapter {bad}: ")
    assert read(book, endpoint, "audit").outcome == "read" and extracted_chapters(book) == [1, 2, 3, 4, 5]
    assert asked(endpoint, "archivist") == dict.fromkeys(range(1, 6), 1) | {bad: 3}
    assert endpoint.roles()[-1] == "archivist", "it did not hold up the audit"


def test_a_model_that_cannot_hold_a_waves_notes_is_given_half(book, endpoint):
    endpoint.script("reconciler", error(400, "maximum context length"))
    assert read(simulated(book, endpoint, 9), endpoint).outcome == "read"
    assert asked(endpoint, "reconciler") == {2: 2, 6: 1} and len(extracted_chapters(book)) == 9


@pytest.mark.parametrize("cancelled", [True, False])
def test_notes_outlast_a_stop_and_only_a_changed_chapter_is_read_again(book, endpoint, cancelled):
    endpoint.script("reconciler", error(402, "No credit."))
    assert read(simulated(book, endpoint, 4), endpoint).cause == "billing"
    if cancelled:
        Stages(book, endpoint, "reading").decide("cancel")
    path = book.root / "manuscript/chapter-003.md"
    path.write_text(path.read_text() + "\nIt rained.\n")
    adopt_text(book, 3, "me", "")
    assert (read if cancelled else go_on)(book, endpoint).outcome == "read"
    assert asked(endpoint, "archivist") == {1: 1, 2: 1, 3: 2, 4: 1} and extracted_chapters(book) == [1, 2, 3, 4]
    assert book.names("runs/reading/notes") == []


def test_an_agent_is_given_a_waves_tasks_at_once(book, endpoint):
    reading, at_once = Stages(simulated(book, endpoint, 4), endpoint, "reading"), []
    reading.config = UserConfig(models={"default": "agent"})
    at = reading.decide("work", assignment=Assignment(task="extract", last=4))
    while at.waiting_for == "agent":
        at_once.append(len(tasks := waiting_tasks(book)))
        hand_in(book, tasks[-1].task, endpoint.model.answer(Asked("", book.text(tasks[-1].path))))
        at = reading.run()
    assert at_once == [1, 3, 2, 1, 1, 1] and at.outcome == "read"


@pytest.mark.parametrize(
    ("limits", "rounds"),
    [({}, 6), ({"concurrency": 5}, 12), ({"provider": "ollama"}, 14), ({"requests_per_minute": 1}, 2 * 43)],
)
def test_the_estimate_gives_the_time_under_the_endpoints_limits(book, endpoint, limits, rounds):
    bring(book, *["It rained."] * 40)
    config = UserConfig(models={"default": "sim"}, endpoints={"default": Endpoint(base_url=endpoint.url, **limits)})
    assert estimate_reading(book, config, agenda_of(book, Assignment(task="extract", last=40))).seconds == 30 * rounds
