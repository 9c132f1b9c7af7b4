"""Every note has one limit, never overruns a budget, and can be withdrawn while it stands."""

import asyncio

import pytest

from evals.sim.server import error
from inkgate.operations import batches, choices
from inkgate.operations.notes import list_notes, withdraw
from inkgate.studio.server import Studio
from novel_store.plans.batch_file import save_batch
from schemas.decision import LONGEST_NOTE
from schemas.errors import InkgateError
from tests.support.books import replace_in, snapshot
from tests.support.endpoint import claim
from tests.support.stages import Stages
from tests.support.studio import Client

TOO_LONG = "雨" * (LONGEST_NOTE + 1)
COMMANDS = """steer; batch --chapters 1 --why; idea --why; planning --why; select 1 a --why; merge 1 --why;
reject 1 --why; defer 1 --why; resolve 1 F1 --fix --why; resolve 1 I1 --accept --why; approve 1 --why; review 1 --why;
revision 1 --notes; retry S0 1 --why; cancel --why; restore 1 --why; sync --why; confirm --all --why; import x --why;
edit 1 --why"""


class Recorder:
    """In place of the driver, which would signal the decision."""

    def __init__(self, stages):
        self.stages = stages

    async def decide(self, target, decided):
        assert target == self.stages.number
        self.stages.record(decided)


def take_back(stages, text):
    [note] = [note for note in list_notes(stages.book) if note.text == text]
    said = asyncio.run(withdraw(Recorder(stages), stages.book, note.id))
    assert text not in [note.text for note in list_notes(stages.book)]
    return said.en


def give(stages, kind, why, **fields):
    stages.record(choices.decision(stages.chapter, kind, why, **fields))


def test_every_command_refuses_a_long_note_at_once_in_the_same_words(bare, book, tmp_path, isolated):
    before, commands = snapshot(book), [command.split() for command in COMMANDS.split(";")]
    (tmp_path / "notes.txt").write_text(TOO_LONG, encoding="utf-8")
    said = {bare(*command, TOO_LONG, "--json", code=1).json["error"] for command in commands}
    said.add(bare("revision", 1, "--file", tmp_path / "notes.txt", "--json", code=1).json["error"])
    with Studio(book.root, port=0).in_background() as studio:
        said.add(Client(studio).post("batch/steer", 400, batch="any", note=TOO_LONG)["error"][0])
        said.add(Client(studio).post("cancel", 400, target=1, why=TOO_LONG)["error"][0])
    assert said == {"The note has 20,001 characters, and the limit is 20,000. Nothing was done. Shorten it."}
    assert snapshot(book) == before and not isolated.state.exists()


def test_the_longest_notes_stop_nothing_even_in_economy_mode(stages, book, bare, endpoint):
    bare("setup", "--mode", "economy", "--confirm")
    save_batch(book, batches.draft_batch(book, 3))
    halves = ["".join(chr(first + n) for n in range(LONGEST_NOTE // 2)) for first in (0x4E00, 0x7600)]
    assert [bare("steer", half, "--json").json["id"] for half in halves] == ["steer.1", "steer.2"]
    assert "withdraw another" in bare("steer", "More.", code=1).err
    stages.decide("work")
    stages.decide("reject", TOO_LONG[1:])
    with pytest.raises(InkgateError, match="withdraw another"):
        stages.decide("reject", "And again.")
    assert stages.decide("select", options=["a"]).waiting_for == "approval"
    assert stages.decide("revision", TOO_LONG[1:]).waiting_for == "approval"
    assert all(half in endpoint.prompts(role)[0] for half in halves for role in ("planner", "writer"))


def test_a_withdrawn_steering_note_leaves_even_a_chapter_that_it_has_stopped(stages, book, endpoint):
    save_batch(book, batches.draft_batch(book, 3))
    for note in ("Bring the sister back.", "Slow down."):
        batches.steer(book, note, 5)
    endpoint.script("writer", error(400, "No", "content_filter"))
    assert stages.write().cause == "content_block"
    take_back(stages, "Bring the sister back.")
    assert stages.run().waiting_for == "approval"
    assert "sister" not in endpoint.prompts("writer")[-1] and "Slow down." in endpoint.prompts("writer")[-1]
    assert "Chapter 1 had been given it" in take_back(stages, "Slow down.")


def test_notes_for_the_planner_can_be_withdrawn(stages, endpoint):
    stages.decide("work")
    stages.decide("reject", "Too wet.")
    give(stages, "edit", "Less rope.", options=["a"])
    take_back(stages, "Less rope.")
    assert stages.chapter.position().waiting_for == "selection"
    give(stages, "merge", "Both boats.", options=["a", "b"])
    take_back(stages, "Both boats.")
    take_back(stages, "Too wet.")
    stages.run()
    stages.decide("select", options=["d"])
    stages.decide("reject", "Dull.")
    take_back(stages, "Dull.")
    assert stages.progress.outcome == "rejected"
    stages.decide("work")
    assert not [word for word in ("Too wet", "Both boats", "Dull.") if word in "".join(endpoint.prompts("planner")[2:])]


def test_notes_for_the_editor_can_be_withdrawn(stages, book, endpoint):
    replace_in(book, "inkgate.toml", "repairs = 2", "repairs = 0")
    endpoint.script("auditor", claim(2))
    stages.write()
    give(stages, "resolve", "Cut the lamp.", finding=stages.progress.awaiting_author()[0].id, resolution="fix")
    take_back(stages, "Cut the lamp.")
    assert stages.run().waiting_for == "approval" and "Cut the lamp." not in endpoint.prompts("editor")[-1]
    endpoint.script("editor", error(400, "No", "content_filter"))
    assert stages.decide("revision", "More blood.").cause == "content_block"
    take_back(stages, "More blood.")
    assert stages.chapter.position().waiting_for == "approval"
    stages.decide("revision", "More rain.")
    assert list_notes(book) == [] and stages.approve().outcome == "settled"


def test_the_brief_of_a_plan_can_be_withdrawn(book, endpoint):
    idea = Stages(book, endpoint, "idea")
    idea.decide("work", "A ferry at war.")
    idea.decide("cancel")
    take_back(idea, "A ferry at war.")
    idea.decide("work")
    idea.decide("reject")
    assert ["at war" in exchange.asked.user for exchange in endpoint.exchanges] == [True, False]


def test_the_command_line_and_the_studio_list_and_withdraw_alike(inkgate, book):
    assert "No note stands" in inkgate("notes").out and "inkgate" in inkgate("withdraw", "1.1", code=1).err
    inkgate("work")
    for why in ("Too wet.", "Too dry."):
        inkgate("reject", 1, "--why", why)
    wet, dry = inkgate("notes", "--json").json["notes"]
    assert f"{wet['id']}  Chapter 1  reject\n    Too wet." in inkgate("notes").out
    assert "is withdrawn" in inkgate("withdraw", wet["id"]).out
    with Studio(book.root, port=0).in_background() as studio:
        client = Client(studio)
        assert client.get("inbox")["notes"] == [dry]
        client.post("notes/withdraw", id=dry["id"])
        assert client.get("inbox")["notes"] == [] and "No note" in client.refusal("notes/withdraw", id=dry["id"])
