import gc
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from novel_store.book.folder import Book
from novel_store.disk.databases import Connection
from novel_store.story.authors import sync
from novel_store.story.index import INDEX, Proposal, discard_index, story
from novel_store.story.rows import end_of
from schemas.delta import LIFE_CYCLES
from tests.support.books import snapshot
from tests.support.story import OPENING, chapter, entity, fact, knows, move, settled

NAMES = ["Orla", "Bram", "the stranger", "陆青", "阿青", "key", "Mill"]


def random_record(random):
    name, other, pick = random.choice(NAMES), random.choice(NAMES), random.choice
    ledger = pick(list(LIFE_CYCLES))
    framed = {"frame": pick(["present", "present", "dream", "speech", "flashback"]), "believer": pick(["", "", other])}
    return pick(
        [
            entity(name, pick(["character", "item"]), *random.sample(NAMES, pick([0, 0, 1]))),
            fact(name, pick(["place", "holder"]), other, **framed),
            fact(name, pick(["trait", "status", "rule"]), pick("abc"), pick("xy"), **framed),
            fact(name, "kin", pick("abc"), other),
            fact(name, "life", pick(["alive", "dead"])),
            move(
                ledger, pick("pqr"), pick(sum(LIFE_CYCLES[ledger], ())), debtor=name, creditor=other, due=pick([0, 4])
            ),
            knows(name, pick("pqr"), pick(["knows", "suspects", "unaware"])),
        ]
    )


def everything(book, number):
    with story(book, end_of(number)) as state:
        rows = sorted(row._replace(id=0, until=0) for row in state.rows())
        links = {name: sorted(row.ref for row in state.about([name])) for name in NAMES}
        # These come from rows that the connection has kept since earlier chapters.
        assert state.by_id(set(range(1, 200))) == state.rows()
        assert all(state.on_card(name) == state.about([name]) for name in NAMES)
        return rows, sorted(state.names), links, sorted(row.ref for row in state.entries(only_open=True))


@pytest.mark.parametrize("seed", range(12))
def test_the_incremental_index_equals_a_rebuild_at_every_chapter(book, tmp_path, seed):
    random = Random(seed)
    for number in range(1, 9):
        settled(book, *((f"Sentence {n} of {number}.", random_record(random)) for n in range(random.randrange(1, 9))))
        if random.random() < 0.4:  # The author's change may hold from any earlier chapter.
            card = f"---\nname: {random.choice(NAMES)}\nplace: Quay {number}\n---\n"
            (book.root / f"canon/entities/mine-{number}.md").write_text(card, encoding="utf-8")
            sync(book, "me", holds_from=random.randint(1, number + 1))
        copy = tmp_path / f"copy-{number}"
        shutil.copytree(book.root / "memory/deltas", copy / "memory/deltas")
        for at in range(1, number + 2):
            assert everything(book, at) == everything(Book(copy), at)


def test_state_is_read_as_of_any_chapter(book):
    settled(book, *OPENING)
    settled(book, ("Bram lost the key.", fact("brass key", "holder", "lost")))
    with story(book) as state:
        assert [state.at(end_of(n)).get("holder", "brass key").value for n in (1, 2)] == ["Bram", "lost"]


def test_a_connection_that_is_kept_holds_no_proposal_no_lock_and_no_file_that_was_replaced(book):
    def holder(reader, *proposals):
        with story(reader, proposals=proposals) as state:
            return state.get("holder", "brass key").value

    def hands_over(name):
        return f"{name} took the key.", fact("brass key", "holder", name)

    settled(book, *OPENING)
    assert holder(book, Proposal(2, *chapter(hands_over("Wenna")))) == "Wenna"
    settled(elsewhere := Book(book.root), hands_over("Idris"))
    assert holder(book) == "Idris"
    with ThreadPoolExecutor() as threads:
        assert list(threads.map(holder, [book] * 8)) == ["Idris"] * 8
    (book.root / "memory/deltas/chapter-002.json").unlink()
    discard_index(elsewhere)
    assert holder(elsewhere) == holder(book) == "Bram"


def test_a_stranger_whose_name_comes_out_is_one_entity(book):
    settled(book, ("A man in grey had the key.", entity("the man in grey"), fact("key", "holder", "the man in grey")))
    settled(book, ("He was Idris.", entity("Idris", "character", "the man in grey")))
    with story(book) as state:
        assert (state.resolve("man in grey"), state.get("holder", "key").value) == ("Idris", "Idris")
    assert not book.has("canon/entities/the-man-in-grey.md")


DAMAGE = {
    "deleted": lambda index: shutil.rmtree(index.parent),
    "emptied": lambda index: index.write_bytes(b""),
    "overwritten": lambda index: index.write_bytes(b"not a database" * 99),
    "cut short": lambda index: index.write_bytes(index.read_bytes()[:20_000]),
    "scribbled on": lambda index: index.write_bytes(
        (raw := index.read_bytes())[:8192] + Random(0).randbytes(len(raw) - 8192)
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_deleting_or_corrupting_the_index_loses_nothing(bare, stages, damage):
    stages.settle(2)
    questions = [("state",), ("ledger",), ("who-knows",), ("search", "Orla"), ("context", 3), ("status",)]
    answers, files = [bare(*question, "--json").json for question in questions], snapshot(stages.book)
    for question, answer in zip(questions, answers, strict=True):
        DAMAGE[damage](stages.book.root / INDEX)
        assert bare(*question, "--json").json == answer
    assert snapshot(stages.book) == files


def test_a_record_that_is_put_back_from_a_backup_is_noticed(book):
    settled(book, *OPENING)
    record = book.root / "memory/deltas/chapter-001.json"
    record.write_text(record.read_text().replace('"value": "grey"', '"value": "green"'))
    before = everything(Book(book.root), 1)
    discard_index(book)
    assert before == everything(book, 1) and "green" in [row.value for row in before[0]]


def test_news_of_a_ledger_entry_does_not_replace_what_it_is_about(book):
    settled(book, *OPENING)
    settled(book, ("Orla wondered.", move("secret", "the cut rope", "hinted", text="Orla asks.")))
    with story(book) as state:
        assert "Idris cut the rope. (latest: Orla asks.;" in state.get("ledger", "the cut rope", "secret").line("en")


def test_an_index_that_cannot_be_opened_leaves_no_traceback_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "unraisablehook", (printed := []).append)
    (tmp_path / "taken").touch()
    with pytest.raises(FileExistsError):
        Connection(tmp_path / "taken/index.sqlite")
    gc.collect()
    assert printed == []
