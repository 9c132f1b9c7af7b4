"""What a model is shown for a question, and what becomes of its quotes. Capitals mark what must be kept from it."""

import asyncio

import pytest

from activities.answering.answerer import answer
from activities.llm.caller import Caller
from activities.llm.models import Models
from inkgate.operations.answers import checked_question, view_answer
from novel_store.book.questions import end_question, load_question, put_question
from novel_store.story.authors import commit
from schemas.base import now
from schemas.delta import Entity, Fact, Move
from schemas.settlement import AuthorDelta
from tests.support.books import bring, make_book
from tests.support.stages import Stages
from tests.support.story import OPENING, entity, fact, knows, move, settled, use

EVERYTHING = {
    "names": ["Orla", "Bram", "brass key", "Idris"],
    "searches": [["key"], ["rope"], ["Bram"], ["Orla"], ["Idris"], ["lantern"]],
    "ledgers": ["secret", "thread", "cost"],
    "broad": True,
}


def asked(stages, question="Where is the brass key?", at=None, seer=""):
    async def run():
        models = Models(book, stages.config)
        end_question(put, await answer(put, Caller(put, models, "S4", 1, may_retry=False), None))
        await models.close()

    book = stages.book
    put = load_question(book, put_question(book, checked_question(book, question, at, seer)))
    asyncio.run(run())
    return view_answer(book, put.target)


def shown(stages, endpoint, **how):
    endpoint.exchanges.clear()
    endpoint.script("searcher", EVERYTHING)
    asked(stages, **how)
    assert endpoint.roles() == ["searcher", "answerer"]
    return "\n".join(exchange.asked.user for exchange in endpoint.exchanges)


def set_down(book, origin, *items):
    commit(book, AuthorDelta(origin=origin, at=now(), by="author", chapter=book.next_chapter(), items=list(items)))


def write(book, path, text):
    book.file(path).parent.mkdir(parents=True, exist_ok=True)
    book.file(path).write_text(text, encoding="utf-8")


def stating(says, *quotes):
    return {"evidence": [{"source": 1, "quote": quote} for quote in quotes], "says": says}


def test_a_quote_is_stored_as_the_books_own_span_and_one_that_is_not_there_is_never_fact(stages, endpoint, book):
    settled(book, *OPENING)
    true, false = stating("Bram has it.", "bram carried a brass key"), stating("It is cursed.", "The key was cursed.")
    half = stating("Bram stole it.", "Bram carried the brass key.", "He had stolen it from her.")
    endpoint.script("answerer", *[{"statements": [true, false, half, stating("It is old.")]}] * 2)
    view = asked(stages)
    assert endpoint.roles() == ["searcher", "answerer", "answerer"]
    assert (view.answer, view.unverified) == ("Bram has it.", ["It is cursed.", "Bram stole it.", "It is old."])
    [quote] = load_question(book, view.id).asked.outcome.statements[0].quotes
    prose = book.prose("manuscript/chapter-001.md")
    assert (quote.chapter, quote.paragraph, quote.span.text_sha256) == (1, 4, prose.sha256)
    assert prose.text[quote.span.start : quote.span.end] == quote.quote == "Bram carried the brass key."
    assert asked(stages).answer == view.answer
    assert len(endpoint.exchanges) == 3, "the same question was paid for again"


@pytest.mark.parametrize(
    ("question", "said"),
    [("Whose is 铜钥匙 now, the key?", "The book does not tell."), ("key 是谁的？", "书里没有交代。")],
)
def test_with_no_located_support_the_book_does_not_tell(stages, endpoint, book, question, said):
    settled(book, *OPENING)
    endpoint.script("answerer", *[{"statements": [stating("Idris.", "It was the key of Idris.")], "untold": "x"}] * 2)
    view = asked(stages, question)
    assert (view.state, view.answer, view.statements, view.untold) == ("untold", said, [], "")


def test_what_the_author_set_down_and_an_extra_are_cited_as_that(stages, endpoint, book):
    settled(book, *OPENING)
    set_down(book, "sync", Fact(id="", subject="brass key", aspect="trait", key="maker", value="a smith of Tarn"))
    write(book, "manuscript/extras/after-000-1-extra.md", "# Prologue\n\nIt rained.\n\nThe key was cast in winter.\n")
    endpoint.script("answerer", {"statements": [stating("So.", "a smith of Tarn", "key was cast in winter")]})
    [statement] = asked(stages).statements
    assert [(quote.source, quote.where) for quote in statement.quotes] == [
        ("author", "Set down by you"),
        ("extra", "Prologue, paragraph 2"),
    ]


def test_as_of_a_chapter_nothing_later_is_shown(stages, endpoint, book):
    set_down(
        book,
        "notes",
        Entity(id="", name="Idris", description="NOTEDCARD, who will drown."),
        Move(id="", ledger="secret", name="the lantern", status="hidden", text="NOTEDSECRET lit the lantern."),
    )
    set_down(book, "plan", Move(id="", ledger="thread", name="the bell", status="planted", text="PLANNED for Bram."))
    write(book, "canon/notes/plot.md", "# Plot\n\nIn the end the brass key opens NOTEDTOMB.\n")
    write(book, "manuscript/extras/after-001-1-extra.md", "# Interlude\n\nThe key lay in LATEREXTRA.\n")
    settled(book, *OPENING, ("A lantern burned.", move("secret", "the lantern", "hinted")))
    set_down(book, "sync", Fact(id="", subject="brass key", aspect="trait", key="mark", value="LATERHAND"))
    settled(
        book,
        ("Bram gave the key to LATERHOLDER.", entity("LATERHOLDER"), fact("brass key", "holder", "LATERHOLDER")),
        ("Bram had another name.", entity("Bram", "character", "LATERALIAS")),
    )
    markers = "NOTEDCARD NOTEDSECRET PLANNED NOTEDTOMB LATEREXTRA LATERHAND LATERHOLDER LATERALIAS".split()
    markers += ["(summary 2)", "until chapter"]
    whole, early = shown(stages, endpoint), shown(stages, endpoint, at=1)
    assert [marker for marker in markers if marker not in whole] == []
    assert [marker for marker in markers if marker in early] == []
    assert "Bram carried the brass key." in early and "(summary 1)" in early


def test_a_character_is_shown_only_what_they_saw_and_believe(stages, endpoint, book):
    write(book, "canon/notes/plot.md", "# Plot\n\nThe brass key opens NOTEDTOMB.\n")
    settled(
        book,
        ("Orla kept the ferry.", entity("Orla"), use("Orla")),
        ("Bram showed her the brass key.", entity("brass key", "item"), fact("brass key", "holder", "Bram")),
        ("She was sure that Idris was dead.", fact("Idris", "life", "dead", believer="Orla")),
        ("Idris breathed still in HISCELLAR.", fact("Idris", "life", "alive")),
        (
            "Bram thought of the rope and INNERTHOUGHT.",
            move("secret", "SECRETNAME", "hidden", text="Idris frayed the rope for SECRETTRUTH."),
            knows("Bram", "SECRETNAME"),
        ),
        ("Orla blamed rats for the rope.", knows("Orla", "SECRETNAME", "believes", belief="Rats gnawed it.")),
        ("Idris frayed the rope, UNRECORDED.",),
        (
            "Orla wondered about the lantern.",
            move("secret", "the lantern", "hinted", text="Bram signals to smugglers."),
            knows("Orla", "the lantern", "suspects"),
        ),
        ("* * *",),
        ("Far from Orla, Bram gave the key to OFFSTAGE.", use("Bram"), fact("brass key", "holder", "OFFSTAGE")),
        ("Bram wore a mask.", entity("Bram", "character", "MASKEDNAME")),
    )
    bring(book, "Orla polished the lantern.\n\n* * *\n\n“Orla must not see the key,” Bram said in UNREADSCENE.")
    markers = "NOTEDTOMB HISCELLAR INNERTHOUGHT SECRETNAME SECRETTRUTH UNRECORDED OFFSTAGE MASKEDNAME".split()
    markers += ["UNREADSCENE", "(summary", "life: alive"]
    whole, hers = shown(stages, endpoint), shown(stages, endpoint, seer="Orla")
    assert [marker for marker in markers if marker not in whole] == []
    assert [marker for marker in markers if marker in hers] == []
    known = ["holder: Bram", "life: dead", "Rats gnawed it.", "signals to smugglers", "Orla polished the lantern."]
    assert [words for words in known if words not in hers] == []
    assert "SECRETTRUTH" in shown(stages, endpoint, seer="Bram")


def test_a_chinese_book_is_asked_in_chinese(tmp_path, endpoint):
    bring(book := make_book(tmp_path / "zh", "zh"), "天亮了。\n\n阿梅把铜钥匙藏进了米缸。")
    [statement] = asked(Stages(book, endpoint), "铜钥匙藏哪？").statements
    assert "阿梅把铜钥匙藏进了米缸。" in statement.quotes[0].quote
    assert "只依据" in endpoint.prompts("answerer")[0]
