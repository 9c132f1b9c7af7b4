import random
import re
from collections import Counter
from itertools import pairwise
from os.path import commonprefix

import pytest

from activities.context.compiler import compile_context
from evals.benchmarks.long_book import extend
from evals.sim.model import SimulatedModel
from evals.sim.server import Response
from inkgate.operations.context import about_window, context_of
from manuscripts.prose import estimate_tokens
from novel_store.book.paths import chapter_paths
from novel_store.chapters.unseen import unseen, unseen_in
from novel_store.rewrites.dependence import outdated
from novel_store.story.window import start_among, text_of
from schemas.pipeline import pipeline_of
from schemas.user_config import Endpoint
from tests.support.books import replace_in
from tests.support.endpoint import claim

SIZE = 32_000


def starts(lengths):
    """Where the window starts after each chapter."""
    for last in range(1, len(lengths) + 1):
        first = last + 1
        while first > 1 and sum(lengths[first - 2 : last]) <= SIZE:
            first -= 1
        yield first + start_among({number: lengths[number - 1] for number in range(first, last + 1)}, SIZE)


def set_window(book, tokens):
    replace_in(book, "inkgate.toml", f"window = {book.settings().context.window}", f"window = {tokens}")


def package(book, mode="standard", rooms=()):
    return compile_context(book, book.next_chapter(), None, pipeline_of(mode), rooms)


def opening(exchange):
    return exchange.asked.system + exchange.asked.user.partition("</text>")[0]


def in_window(exchange):
    return [int(number) for number in re.findall(r"^\[chapter-(\d+)\]", exchange.asked.section("text"), re.MULTILINE)]


def summed_up(exchange):
    spans = re.findall(r"^\[chapters?-(\d+)(?:-(\d+))?\]", exchange.asked.section("story"), re.MULTILINE)
    return [number for first, last in spans for number in range(int(first), int(last or first) + 1)]


@pytest.mark.parametrize("length", [300, 1000, 1400, 2000, 2600, 3500, 5000])
def test_the_window_fills_up_and_then_jumps_back_to_about_half(length):
    found = list(starts([length] * 300))
    for last, (before, after) in enumerate(pairwise(found), 2):
        if after != before:
            assert (last - before + 1) * length > SIZE
            assert SIZE / 3 <= (last - after + 1) * length <= SIZE * 2 / 3 + length


@pytest.mark.parametrize("seed", range(5))
def test_among_uneven_chapters_it_only_moves_forward_and_owes_nothing_to_far_ones(seed):
    dice = random.Random(seed)
    lengths = [dice.choice([50, 900, 2000, 2000, 2500, 4000, 14_000]) for _ in range(300)]
    found = list(starts(lengths))
    assert found == sorted(found) and len(set(found)) < 300 / 3
    assert all(0 < sum(lengths[first - 1 : last]) <= SIZE for last, first in enumerate(found, 1))
    edited = [length + dice.randint(0, 500) for length in lengths[:100]] + lengths[100:]
    assert list(starts(edited))[160:] == found[160:]


@pytest.mark.parametrize("mode", ["economy", "standard", "deep"])
def test_every_role_opens_with_the_same_bytes_and_the_next_chapter_appends(stages, endpoint, mode):
    book = stages.book
    extend(book, endpoint.model, up_to=22, size=300)
    replace_in(book, "intent/author-setup.json", '"standard"', f'"{mode}"')
    set_window(book, int(3600 / pipeline_of(mode).window_share))
    endpoint.script("reviewer", claim())
    endpoint.script("arbiter", {"paragraph": 0, "quote": "", "reason": "It does.", "upheld": True})
    stages.settle(4)
    assert {"planner", "writer", "arbiter", "editor"} <= set(endpoint.roles())
    chapters = {number: [e for e in endpoint.exchanges if e.asked.chapter == number] for number in range(23, 27)}
    for number, exchanges in chapters.items():
        assert len(set(map(opening, exchanges))) == 1
        assert summed_up(exchanges[0]) + in_window(exchanges[0]) == list(range(1, number))
        for exchange in exchanges:
            told = exchange.asked.user
            paragraphs = Counter(line for line in exchange.asked.section("text").split("\n") if len(line) > 80)
            assert paragraphs and all(told.count(line) == count for line, count in paragraphs.items())
    pairs = [(one[0], other[0]) for one, other in pairwise(chapters.values())]
    unmoved = [(one, other) for one, other in pairs if in_window(one)[0] == in_window(other)[0]]
    assert unmoved and all(opening(other).startswith(opening(one)) for one, other in unmoved)
    assert all("<story>" in commonprefix([opening(one), opening(other)]) for one, other in pairs)  # noqa: RUF071


def test_it_is_sized_by_the_mode_the_models_and_the_chapters_token_limit(book):
    sizes = [package(book, mode).window.size for mode in ("economy", "standard", "deep")]
    assert sizes == [16_000, 32_000, 48_000]
    assert package(book, rooms=[5000, 9000]).window.size == 9000
    replace_in(book, "inkgate.toml", "2500000", "400000")
    assert 4000 < package(book).window.size < 400_000 / 20 - 8000


def test_a_chapter_that_is_too_long_for_it_gives_its_ending_and_its_summary(book):
    extend(book, SimulatedModel(), up_to=3, size=1500)
    set_window(book, 0)
    [last] = (found := package(book)).window.chapters
    ending = text_of(book, last).partition("…\n")[2]
    assert 300 < estimate_tokens(ending) <= 450 and book.text(chapter_paths(3).manuscript).strip().endswith(ending)
    assert [s.label for s in found.sources if s.section == "story"] == ["chapter-1", "chapter-2", "chapter-3"]
    assert not found.window.holds(3)


def test_a_role_on_a_smaller_model_reads_less_and_has_summaries_of_the_rest(stages, endpoint):
    extend(stages.book, endpoint.model, up_to=20, size=300)
    stages.config.endpoints["small"] = Endpoint(base_url=endpoint.url, context_size=19_000)
    stages.config.models["archivist"] = "small/sim"
    stages.settle()
    asked = {exchange.asked.role: exchange for exchange in endpoint.exchanges}
    assert in_window(asked["writer"]) == list(range(1, 21)) and 0 < len(in_window(asked["archivist"])) < 10
    assert summed_up(asked["archivist"]) + in_window(asked["archivist"]) == list(range(1, 21))
    assert stages.progress.frozen.package.window.first == in_window(asked["archivist"])[0]


def test_a_prompt_that_is_refused_as_too_long_is_sent_with_less_and_never_paid_for_twice(stages, endpoint):
    extend(stages.book, endpoint.model, up_to=30, size=400)
    usual, answered = endpoint.respond, []

    def respond(exchange):
        if estimate_tokens(exchange.asked.section("text")) > 5000:
            return Response('{"error": {"code": "context_length_exceeded"}}', 400)
        answered.append(exchange.asked.role)
        return usual(exchange)

    endpoint.respond = respond
    stages.number = 31
    assert stages.write().waiting_for == "approval"
    assert set(endpoint.roles()[: -len(answered)]) == {"planner"} and answered.count("writer") == 1
    assert all(summed_up(e) + in_window(e) == list(range(1, 31)) for e in endpoint.exchanges)


def test_the_frozen_window_outlasts_an_edit_and_no_record_copies_it(stages, endpoint):
    book = stages.book
    extend(book, endpoint.model, up_to=6, size=400)
    stages.number = 7
    stages.write(until="S4")
    paragraph = max((each.text for each in book.prose(chapter_paths(5).manuscript).paragraphs), key=len)
    replace_in(book, chapter_paths(5).manuscript, paragraph, "It rained.")
    stages.run()
    assert all(paragraph in exchange.asked.section("text") for exchange in endpoint.exchanges)
    holding = [file for file in book.root.rglob("*.*") if file.is_file() and paragraph.encode() in file.read_bytes()]
    assert holding == [book.file(book.archived(5))]


def test_an_earlier_chapter_whose_file_is_gone_is_left_to_its_summary(book):
    extend(book, SimulatedModel(), up_to=6, size=200)
    book.file(chapter_paths(4).manuscript).unlink()
    found = package(book)
    assert [each.number for each in found.window.chapters] == [5, 6]
    assert [s.label for s in found.sources if s.section == "story"] == [f"chapter-{n}" for n in range(1, 5)]


def test_chapters_written_ahead_are_in_it_and_only_a_changed_ending_outdates_them(stages, endpoint):
    stages.write_ahead(1, 2, 3)
    book, third = stages.book, stages.chapter
    assert in_window(endpoint.exchanges[-1]) == [1, 2]
    for number in (1, 2):
        stages.number = number
        stages.approve()
    second = book.prose(path := chapter_paths(2).manuscript)
    replace_in(book, first := chapter_paths(1).manuscript, book.prose(first).paragraphs[0].text, "It rained.")
    assert outdated(third) == []
    replace_in(book, path, second.paragraphs[-1].text, "Then the roof fell in.")
    assert [reason.en for reason in outdated(third)] == ["The ending of chapter 2 has changed."]


def test_the_author_is_told_what_it_holds_and_what_limits_it(book):
    extend(book, SimulatedModel(), up_to=6, size=200)
    replace_in(book, "inkgate.toml", "2500000", "400000")
    said = about_window(context_of(book, 7, "planner").window).en
    assert "chapters 1–6" in said and "spending.chapter_tokens" in said


def test_the_author_is_told_when_their_limit_keeps_text_out_and_what_limit_is_enough(stages, endpoint):
    book = stages.book
    replace_in(book, "inkgate.toml", "2500000", "400000")
    extend(book, endpoint.model, up_to=2, size=600)
    assert not unseen(package(book).left_out)
    extend(book, endpoint.model, up_to=14, size=600)
    assert not unseen(package(book, rooms=[2000]).left_out)
    stages.write_ahead(15)
    [said] = unseen_in(book, [15])
    assert book.settings().spending.chapter_tokens == 400_000
    enough = re.search(r"raise spending.chapter_tokens in inkgate.toml to (\d+)", said)[1]
    replace_in(book, "inkgate.toml", "400000", enough)
    assert package(book).window.size == SIZE and not unseen(package(book).left_out)
