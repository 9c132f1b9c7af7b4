"""A short storm, and proof that each of its checks can fail."""

import shutil
import subprocess
import sys

import psutil
import pytest

from evals.benchmarks.storm import tell
from evals.sim.model import FLAWS, SimulatedModel
from evals.storm.checks import Grants, Inspector, hash_of
from evals.storm.disk import disk
from evals.storm.faults import Kill, draw
from evals.storm.recorder import RecordingServer
from evals.storm.run import Tally, run_storm
from novel_store.book.folder import Book
from tests.support.books import append_to, change_json, make_book, replace_in
from tests.support.stages import Stages


@pytest.mark.timeout(400)
def test_a_short_storm_harms_nothing():
    planned = [
        Kill("worker", "settlement"),
        Kill("command", "reply", full_disk=1.5),
        Kill("server", delay=0.3, again=True),
        Kill("all", delay=0.5),
        Kill("database", "reply"),
    ]
    tally = run_storm(planned, seed=3, batch=3)
    assert tally.breaches == set()
    assert tally.kills.total() == len(planned) and tally.counts["chapters"] >= 3


def test_a_seed_draws_one_storm_with_every_kind_of_kill():
    planned = draw(200, seed=1)
    assert planned == draw(200, seed=1) != draw(200, seed=2)
    assert len({kill.name for kill in planned if not kill.full_disk}) == 5 and any(kill.full_disk for kill in planned)


def test_a_breach_or_too_few_kills_fails_the_benchmark():
    tally = Tally()
    assert all(tell(tally, 0)) and not all(tell(tally, 1))
    tally.add(Tally(breaches={("torn", "a file")}))
    assert not all(tell(tally, 0))


@pytest.mark.skipif(sys.platform != "linux", reason="the disk is made full only on Linux")
@pytest.mark.parametrize("mount", [True, False])
def test_a_full_disk_refuses_writes_until_it_is_freed(mount):
    script = "import sys\nfor _ in sys.stdin:\n try: open('f', 'wb', 0).write(b'x')\n except OSError: print('refused')"
    script += "\n else: print('written')"
    with disk(4, mount=mount) as made:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        with psutil.Popen([sys.executable, "-u", "-c", script], cwd=made.folder, **pipes) as writer:
            made.fill(0, [writer])
            writer.stdin.write("\n")
            assert writer.stdout.readline() == "refused\n"
            made.free([writer])
            writer.stdin.write("\n")
            assert writer.stdout.readline() == "written\n"
    assert not made.folder.exists()


@pytest.fixture
def recorder(book):
    server = RecordingServer(SimulatedModel())
    server.book = book.root
    with server.in_background():
        yield server


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """Two settled chapters, and what the model received."""
    book, recorder = make_book(tmp_path_factory.mktemp("sound") / "book"), RecordingServer(SimulatedModel())
    with recorder.in_background():
        Stages(book, recorder).settle(2)
    return book.root, recorder.received


def the(book, pattern):
    return sorted(book.root.glob(pattern))[0]


def cut(pattern):
    def harm(book):
        file = the(book, pattern)
        file.write_bytes(file.read_bytes()[:-9])

    return harm


def copy(pattern, name):
    return lambda book: shutil.copy(file := the(book, pattern), file.parent / name)


def double_an_event(book):
    append_to(book, path := "memory/narrative-state/events.jsonl", book.text(path).splitlines(keepends=True)[0])


def double_in_the_index(book):
    change_json(book, path := "index/chapter-index.json", chapters=book.data(path)["chapters"] * 2)


def approve_another_text(book):
    change_json(book, path := "memory/deltas/chapter-002.json", approval=book.data(path)["approval"] | {"seen": "0"})


def record_anew(book):
    change_json(book, the(book, "runs/*/*/calls/S1-*.json").relative_to(book.root).as_posix(), latency_ms=-1)


def change_charges(change):
    def harm(book):
        file = the(book, "memory/spending/*.jsonl")
        file.write_text("".join(change(file.read_text(encoding="utf-8").splitlines(keepends=True))), encoding="utf-8")

    return harm


TEARABLE = [
    "manuscript/*.md", "drafts/*.md", "memory/archive/*/texts/*.md", "runs/*/*/calls/*.prompt.md",
    "runs/*/*/steps/*.json", "canon/entities/*.md", "memory/narrative-state/events.jsonl", "canonloom.json",
    "tasks/current.md", "memory/spending/*.jsonl", "runs/shared/*/*.md",
]  # fmt: skip
HARMS = {
    **{f"{pattern} is cut": ("torn", cut(pattern)) for pattern in TEARABLE},
    "a chapter is lost": ("chapters", lambda book: the(book, "manuscript/*.md").unlink()),
    "a chapter is doubled": ("chapters", copy("manuscript/*.md", "chapter-003.md")),
    "a chapter is settled twice": ("chapters", copy("runs/*/*/steps/*-S6.json", "099-S6.json")),
    "an event is doubled": ("chapters", double_an_event),
    "an index entry is doubled": ("chapters", double_in_the_index),
    "a chapter is not the model's": ("chapters", lambda book: append_to(book, "manuscript/chapter-001.md", "\nOh.\n")),
    "a manuscript has no record": ("unapproved", copy("manuscript/*.md", "chapter-003.md")),
    "another text was approved": ("unapproved", approve_another_text),
    "an event is from an unsettled chapter": (
        "unapproved",
        lambda book: replace_in(book, "memory/narrative-state/events.jsonl", "chapter-002", "chapter-003"),
    ),
    "a change is made in the author's name": ("unapproved", copy("memory/deltas/*.json", "author-0001.json")),
    "a charge is lost": ("charges", change_charges(lambda lines: lines[1:])),
    "a charge is doubled": ("charges", change_charges(lambda lines: [*lines, lines[0]])),
    "a call that was never made is charged": (
        "charges",
        change_charges(lambda lines: [*lines, lines[0].replace('"latency_ms":', '"latency_ms":9999')]),
    ),
    "a call is recorded under two prompts": (
        "repeated",
        copy("runs/*/*/calls/S1-*.json", "S1-1-writer-1-000000000000.json"),
    ),
}
CHANGES = {
    "the author's file is rewritten": ("unapproved", lambda book: append_to(book, "intent/author-intent.md", "More\n")),
    "charges are rewritten": ("charges", change_charges(reversed)),
    "an archived text goes": ("chapters", lambda book: the(book, "memory/archive/*/texts/*.md").unlink()),
    "a call is recorded anew": ("repeated", record_anew),
    "a call's record goes": ("repeated", lambda book: the(book, "runs/*/*/calls/S1-*.json").unlink()),
}


@pytest.mark.parametrize("name", [*HARMS, *CHANGES])
def test_each_harm_is_found(sound, tmp_path, name):
    root, received = sound
    book, (kind, harm) = Book(shutil.copytree(root, tmp_path / "copy")), (HARMS | CHANGES)[name]
    inspector = Inspector(book.root, Grants(standing={1, 2, 3}))
    assert [*inspector.at_the_end(2), *inspector.against(received)] == []
    harm(book)
    # Any but a change to a file that was seen before must be found at first sight.
    inspector = inspector if name in CHANGES else Inspector(book.root, Grants(standing={1, 2, 3}))
    found = inspector.look() if kind == "torn" else [*inspector.at_the_end(2), *inspector.against(received)]
    assert kind in {kind for kind, _ in found}


def test_only_what_the_author_approved_may_be_settled(book, endpoint, stages):
    endpoint.plant("split")
    stages.write()
    stages.decide("resolve", finding="F1", resolution="dismiss", seen=stages.chapter.position().seen)
    stages.approve()
    text = (book.root / "manuscript/chapter-001.md").read_bytes()
    assert FLAWS["split"].en.encode() in text
    for grants in (Grants(), Grants(standing={1}), Grants(texts={1: hash_of(b"another")})):
        assert {kind for kind, _ in Inspector(book.root, grants).look()} == {"unapproved"}
    assert not list(Inspector(book.root, Grants(texts={1: hash_of(text)})).look())


def test_the_model_sees_a_recorded_call_that_is_repeated(book, recorder, monkeypatch):
    stages = Stages(book, recorder)
    stages.write(until="S2")
    the(book, "runs/*/*/steps/*-S1.json").unlink()
    the(book, "drafts/*.md").unlink()
    monkeypatch.setattr("novel_store.calls.log.CallLog.recorded", lambda *_: None)
    stages.run(until="S2")
    assert [kind for kind, _ in Inspector(book.root, Grants()).against(recorder.received)] == ["repeated"]


def test_the_model_knows_which_of_its_replies_the_book_lacks(book, recorder):
    Stages(book, recorder).write(until="S2")
    assert not list(recorder.lost())
    the(book, "runs/*/*/calls/S1-*.json").unlink()
    assert [call.role for call, _ in recorder.lost()] == ["writer"]
