"""Studying a reference novel, with no Temporal."""

import re
from itertools import pairwise
from random import Random

import pytest

from inkgate.operations import studies
from inkgate.operations.study_report import limits_of, study_page
from manuscripts.readers.path import read_manuscript
from novel_store.book.paths import PATTERNS
from novel_store.study.analysis import Thread, analyse, median_life
from novel_store.study.sampling import spread
from schemas.extraction import Assignment
from schemas.study import Question
from tests.support.books import append_to, bring, make_book
from tests.support.readings import go_on
from tests.support.stages import Stages

SECRETS = ("Zorvath", "Quillamere", "amber astrolabe", "赫连霸")


def novel(path, chapters):
    text = (
        f"Chapter {n}: Quillamere\n\nZorvath carried the amber astrolabe up stair {n} of Quillamere.\n\n"
        f"“赫连霸 is waiting on landing {n},” said the porter.\n\nThen lamp {n} went out above them.\n\n"
        for n in range(1, chapters + 1)
    )
    path.write_text("".join(text), "utf-8")
    return path


def study(book, endpoint, path, chapters=None, sample=None):
    reference = studies.reference_of(read_manuscript(path))
    left = studies.left_to_study(book, reference.study, chapters, sample)
    studies.hand_in(book, reference, left.unread)
    go_on(book, endpoint, assignment=Assignment(task="study", last=0, study=left))
    return reference.study, analyse(book, reference.study)


def chapters_asked(endpoint):
    return sorted(each.asked.chapter for each in endpoint.exchanges if each.asked.role == "student")


def seen(note="Zorvath climbs.", quote="the amber astrolabe", **more):
    return {"paragraph": 1, "quote": quote, "note": note, **more}


def notes(**fields):
    usual = {"summary": "Zorvath climbs Quillamere.", "hook": seen(kind="Danger"), "payoff": {"kind": "none"}}
    return usual | {"pace": seen(level=4), "opens": [seen("Will 赫连霸 wait?")], "answers": [seen()]} | fields


def links(closed=(), firsts=(1,), repeats=()):
    arcs = [{"first": first, "peak": first + 1, "title": "Quillamere", "summary": "Zorvath."} for first in firsts]
    return {"repeats": list(repeats), "closed": [{"thread": a, "answer": b} for a, b in closed], "arcs": arcs}


def test_a_sample_is_widened_without_reading_a_chapter_twice(book, endpoint, tmp_path):
    path = novel(tmp_path / "ref.txt", 30)
    assert list(study(book, endpoint, path, sample=3)[1].read) == [1, 16, 30]
    assert len(study(book, endpoint, path, sample=6)[1].read) == 6
    reference, found = study(book, endpoint, path)
    assert chapters_asked(endpoint) == list(range(1, 31)) and found.linked == 30
    assert endpoint.roles().count("linker") == 4 and not studies.left_to_study(book, reference).unlinked
    # The serial has grown: its first stretch is linked already.
    study(book, endpoint, novel(tmp_path / "longer.txt", 32))
    assert chapters_asked(endpoint) == list(range(1, 33)) and endpoint.roles().count("linker") == 5
    assert "<open>" in endpoint.prompts("linker")[-1] and not book.settled()


def test_a_spread_sample_is_even_and_keeps_what_was_read():
    random = Random(1)
    for _ in range(300):
        total = random.randint(2, 2000)
        first = spread(total, count := random.randint(2, min(total, 40)), [])
        gaps = {after - before for before, after in pairwise(first)}
        assert (len(first), first[0], first[-1]) == (count, 1, total) and max(gaps) - min(gaps) <= 2
        wider = spread(total, 2 * count, first)
        assert set(first) <= set(wider) and len(wider) == min(total, 2 * count)
        assert spread(total, 2 * count, wider) == wider


def test_threads_and_arcs_are_measured_only_where_every_chapter_was_read(book, endpoint, tmp_path):
    path = novel(tmp_path / "ref.txt", 12)
    endpoint.script("student", *[notes()] * 8)
    closed = [("1.q1", "3.a1"), ("[2.q1]", "10.a1"), ("4.q1", "2.a1"), ("7.q1", "9.a1"), ("3.q1", "4.a9")]
    endpoint.script("linker", links(), links(firsts=[7]), links(closed, [1, 4, 9], ["5.q1"]))
    study(book, endpoint, path, range(1, 7))
    reference, found = study(book, endpoint, path, range(9, 11))
    lives = {thread.opened: (thread.closed, thread.watched, thread.is_exact) for thread in found.threads}
    assert (lives[1], lives[2]) == ((3, 2, True), (10, 4, False))
    assert (lives[3], lives[4]) == ((None, 3, False), (None, 2, False)) and 5 not in lives
    assert [(arc.first, arc.last, arc.is_whole) for arc in found.arcs] == [(1, 3, True), (4, 6, False), (9, 10, False)]
    patterns = found.patterns
    assert (patterns.thread_life, patterns.arc_length, patterns.longest_wait, patterns.longest_rush) == (None,) * 4
    assert "This is a sample" in limits_of(reference, found)[0].en and "\n…\n(9)" in endpoint.prompts("linker")[-1]


def test_threads_that_are_still_open_lengthen_the_median():
    def threads(answered, still_open):
        ages = [(age, True) for age in answered] + [(age, False) for age in still_open]
        return [Thread(1, Question(note="", quote=""), None, None, *age) for age in ages]

    assert median_life(threads([1, 2, 9], [])) == 2
    assert median_life(threads([1, 2, 9], [20, 20])) == 9
    assert median_life(threads([1, 2, 9], [20] * 4)) is None


def test_a_quote_that_is_not_there_is_asked_for_again_and_then_not_counted(book, endpoint, tmp_path):
    invented = notes(hook=seen(quote="a dragon fell on the roof", kind="arrival"))
    endpoint.script_chapters("student", {1: notes(), 2: invented})
    endpoint.script_chapters("student", {2: invented})
    reference, found = study(book, endpoint, novel(tmp_path / "ref.txt", 2))
    assert found.read[1].hook.quote == "Zorvath carried the amber astrolabe up stair 1 of Quillamere."
    assert found.read[2].hook.paragraph is None and found.patterns.hooks == {"danger": 1}
    assert chapters_asked(endpoint) == [1, 2, 2] and "not found in the text" in study_page(book, reference, found)


def test_a_chapter_that_cannot_be_read_stops_no_other_and_is_tried_again(book, endpoint, tmp_path):
    path = novel(tmp_path / "ref.txt", 5)
    for _ in range(6):
        endpoint.script_chapters("student", {2: "I would rather not."})
    for _ in range(2):
        found = study(book, endpoint, path)[1]
        assert list(found.read) == [1, 3, 4, 5] and found.linked == 4 and not studies.under_way(book)
    assert study(book, endpoint, path)[1].linked == 5 and endpoint.roles().count("linker") == 2


def test_the_page_is_in_the_books_language_and_its_text_stays_text(endpoint, tmp_path):
    book, markup = make_book(tmp_path / "zh", "zh-CN"), '"><script>alert(1)</script>{0}{{ 7*7 }}'
    path = novel(tmp_path / "a&b.txt", 3)
    path.write_text(path.read_text("utf-8").replace("Quillamere", markup), "utf-8")
    endpoint.script("student", *[notes(summary=markup, pace=seen(markup, level=2), opens=[seen(markup)])] * 3)
    page = study_page(book, *study(book, endpoint, path))
    assert "<script" not in page and "&lt;script&gt;alert(1)&lt;/script&gt;{0}{{ 7*7 }}" in page
    assert "钩子" in page and page.count("<svg") == 9 and not re.search(r'(?:src|href)="[^#]', page)


@pytest.mark.parametrize("mode", ["standard", "deep"])
def test_only_the_planner_gets_the_patterns_and_no_role_gets_the_reference(endpoint, tmp_path, mode):
    book = make_book(tmp_path / "own", automation_mode=mode)
    bring(book, "Orla climbed the stair with a lamp.\n\nThe porter was waiting on the landing.")
    endpoint.script("student", *[notes()] * 6)
    endpoint.script("linker", links([("1.q1", "2.a1")], [1, 4]))
    reference, _ = study(book, endpoint, novel(tmp_path / "Quillamere.txt", 6))
    assert not any("Orla" in each.asked.user for each in endpoint.exchanges)
    studies.set_guidance(book, studies.proposed_guidance(book, reference))
    append_to(book, PATTERNS, "- End more quietly at a volume's close.\n")
    endpoint.exchanges.clear()
    Stages(book, endpoint).settle()
    Stages(book, endpoint, "project").write()
    assert {"planner", "outliner", "writer", "archivist", "auditor", "reviewer"} <= set(endpoint.roles())
    for asked in (each.asked for each in endpoint.exchanges):
        assert not any(secret in asked.system + asked.user for secret in SECRETS)
        for line in ("100% of chapters end on a hook", "End more quietly"):
            assert (line in asked.user) == (line in asked.section("plan")) == (asked.role in ("planner", "outliner"))
    files = (file for file in book.root.rglob("*") if file.is_file() and b"Zorvath" in file.read_bytes())
    assert {file.relative_to(book.root).parts[0] for file in files} == {"studies", "runs"}

    studies.set_guidance(book, None)
    endpoint.exchanges.clear()
    Stages(book, endpoint, book.next_chapter()).write(until="S0")
    assert "end on a hook" not in endpoint.prompts("planner")[0]
