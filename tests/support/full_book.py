"""A book with something for every page of the studio to show, made with no engine."""

import json
from functools import partial

from evals.benchmarks.long_book import extend, simulated_chapter
from inkgate.operations import batches, lessons, setting_notes, studies, voice
from manuscripts.readers.path import read_manuscript
from novel_store.book.extras import new_slot
from novel_store.extraction.voices import give_sample
from novel_store.notes.records import in_hand, keep_in_hand
from novel_store.plans.batch_file import save_batch
from schemas.extraction import Assignment
from schemas.feedback import Person
from schemas.user_config import UserConfig
from schemas.words import Words
from tests.activities.test_answering import asked
from tests.support.books import bring, make_book, replace_in
from tests.support.endpoint import claim
from tests.support.feedback import comment, text_of, vote
from tests.support.readings import go_on, read
from tests.support.stages import Stages
from tests.support.story import answer_for, knows, move

SETTLED, WAITING, CHOOSING = 12, 13, 14
PROLOGUE = new_slot(0, 1, "extra").path
READER, EDITOR = Person(name="小梅", role="reader"), Person(name="阿岚", role="editor")

HERO = Words("Orla", "沈砚")

_SECRET = Words("the wreck", "沉船")
_MORAL = Words("And so she learned that nothing lasts.", "她这才明白，世上没有不散的筵席。")
_REMARK = Words("It comes too soon.", "这里来得太快了。")
_NOTES = Words("## Orla\nOrla: The pilot of the ferry.\nEyes: grey\n", "## 沈砚\n沈砚：渡口的船工。\n眼睛：灰色\n")


def full_book(folder, endpoint, language):
    title = Words("The Ferry", "渡口").say(language)
    book = make_book(folder / title, "zh-CN" if language == "zh" else "en", project_title=title)
    for plan in ("project", "volume-1", "arc-1"):
        Stages(book, endpoint, plan).write()
    extend(book, endpoint.model, up_to=8, size=250)
    chapters = [simulated_chapter(endpoint.model, language, number, 250)[0].body for number in (9, 10, 11)]
    bring(book, *chapters[:2])
    (prologue := book.root / PROLOGUE).parent.mkdir(parents=True, exist_ok=True)
    prologue.write_text(f"# {title}\n\n{chapters[2]}", "utf-8")
    _correct_two_chapters(book, endpoint)
    read(book, endpoint, "audit", first=9)
    _hand_in_material(book, endpoint, folder, chapters)
    asked(Stages(book, endpoint), Words("Where is Orla?", "沈砚在哪里？").say(language))
    _leave_work_waiting(book, endpoint)
    return book


def _with_a_secret(endpoint, exchange):
    usual, said = json.loads(endpoint.usual(exchange)), exchange.asked.paragraphs[1]
    hero, secret = (words.say(exchange.asked.language) for words in (HERO, _SECRET))
    more = answer_for([(said, move("secret", secret, "hidden", text=said), knows(hero, secret))])
    return usual | {part: usual[part] + more[part] for part in ("ledger", "knowledge")}


def _correct_two_chapters(book, endpoint):
    """In the same way, which makes a lesson."""
    moral = _MORAL.say(book.language())
    endpoint.script("archivist", *2 * [partial(_with_a_secret, endpoint)])
    for number in (SETTLED - 1, SETTLED):
        endpoint.script("writer", lambda exchange: f"{endpoint.usual(exchange)}\n\n{moral}")
        (stages := Stages(book, endpoint, number)).write()
        replace_in(book, stages.chapter.text_path, moral, "")
        stages.run()
        assert stages.approve().outcome == "settled"
    lessons.gather(book)
    go_on(book, endpoint, assignment=Assignment(task="lessons", last=0))


def _hand_in_material(book, endpoint, folder, chapters):
    language = book.language()
    (notes := folder / Words("notes.md", "设定.md").say(language)).write_text(_NOTES.say(language), "utf-8")
    setting_notes.hand_in(book, given := setting_notes.files_given(book, [notes])[0])
    parts = setting_notes.parts_to_read(book, given)
    keep_in_hand(book.writer("read", "reading"), in_hand(book).model_copy(update={"parts": parts}))
    go_on(book, endpoint, assignment=Assignment(task="notes", last=0, parts=len(parts)))

    give_sample(book, voice.sample_of_chapters(book, range(1, 3)))
    go_on(book, endpoint, assignment=Assignment(task="voice", last=0))

    heading = Words("Chapter {}", "第{}章").say(language)
    text = "\n\n".join(f"{heading.format(number)}\n\n{body}" for number, body in enumerate(chapters, 1))
    (novel := folder / Words("Tides.txt", "潮汐.txt").say(language)).write_text(text, "utf-8")
    reference = studies.reference_of(read_manuscript(novel))
    left = studies.left_to_study(book, reference.study, None, None)
    studies.hand_in(book, reference, left.unread)
    go_on(book, endpoint, assignment=Assignment(task="study", last=0, study=left))


def _leave_work_waiting(book, endpoint):
    """A repaired chapter with a finding and guests' comments, the next one's options, a batch and an agent's task."""
    remark = _REMARK.say(book.language())
    endpoint.plant("audit")
    endpoint.script("reviewer", claim(2, issue=remark, fix=remark, severity="MINOR", breach="none"))
    Stages(book, endpoint, WAITING).write()
    endpoint.plant()
    Stages(book, endpoint, CHOOSING).decide("work")
    opening = text_of(book, WAITING).paragraphs[0].text[:8]
    comment(book, READER, opening, remark, number=WAITING)
    comment(book, EDITOR, words=remark, number=WAITING)
    vote(book, READER, number=WAITING)
    save_batch(book, batches.draft_batch(book, 3))
    by_hand = Stages(book, endpoint, "idea")
    by_hand.config = UserConfig(models={"default": "agent"})
    assert by_hand.decide("work").waiting_for == "agent"
