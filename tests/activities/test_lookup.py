"""Finding the passage that states a detail, in a book that has no cards and no ledgers."""

import random
import sqlite3
from contextlib import closing

import pytest

from activities.context.evidence import Hit
from activities.context.lookup import look_up
from manuscripts.prose import Prose
from novel_store.book.paths import chapter_paths
from novel_store.story import search
from novel_store.story.index import INDEX, Proposal, story
from novel_store.story.passages import indexed_text
from novel_store.story.pieces import PIECES, cut, matching
from novel_store.story.search import find_passages
from novel_store.story.search_terms import spaced
from schemas.delta import Delta

RAIN = "The rain went on over the roofs of the town, and the gutters ran full until the evening came at last. " * 3
SNOW = "雪下了整整一夜，屋顶和石阶都白了，到天亮时巷子里还是听不见一点动静，连狗也懒得叫。" * 3


@pytest.fixture
def bring(bare, tmp_path):
    def bring(*chapters, prologue=""):
        parts = [f"Prologue\n\n{prologue}"] if prologue else []
        parts += [f"Chapter {number}\n\n{text}\n\nDay {number} ended." for number, text in enumerate(chapters, 1)]
        (file := tmp_path / "novel.txt").write_text("\n\n".join(parts), encoding="utf-8")
        assert bare("import", file, "--yes", "--no-extract").code == 0

    return bring


def found(book, *words, limit=3, **options):
    with story(book) as state:
        return look_up(book, state, list(words), limit, **options)


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("She was carrying two lanterns.", "lantern"),
        ("He wore it daily.", "wearing"),
        ("So spake the ferryman.", "speaks"),
        ("He limpeth sorely.", "limped"),
        ("A grey mare.", "gray"),
        ("An odd colour.", "colors"),
        ("The café shut.", "CAFE"),
        ("他腕上有疤。", "疤"),
        ("他腕上有疤。", "伤疤"),
        ("她买了一包炒栗子。", "糖炒板栗"),
        ("她的頭髮很長。", "头发"),
        ("她的头发很长。", "頭髮"),
        ("She bought roast chestnuts at the gate.", "The roast peanuts that she had bought were cold."),
    ],
)
def test_a_word_finds_its_other_forms(book, bring, text, word):
    bring(f"{RAIN}\n\n{SNOW}", f"{RAIN}\n\n{text}\n\n{SNOW}")
    assert text in found(book, word)[0].text


def test_the_detail_beside_the_words_that_found_it_is_in_the_excerpt(book, bring):
    bring(f"{RAIN}Orla lifted the lid of the sea chest, which had stood unopened since the spring tides. Nine. {RAIN}")
    [excerpt] = found(book, "chest", "lid")
    assert "Nine." in excerpt.text and len(excerpt.text) < 450
    assert book.prose("manuscript/chapter-001.md").text[excerpt.start :].startswith(excerpt.text)


@pytest.mark.parametrize(
    ("named", "filler", "detail", "words"),
    [
        ("At noon {} came ashore.", RAIN, "He had a scar on his left wrist.", ["Bram", "Corin", "scar"]),
        ("{}推门进来。", SNOW, "他左腕上有一道疤。", ["陆青", "沈砚", "疤"]),
    ],
)
def test_a_passage_that_says_only_he_is_found_by_the_name_and_shown_with_it(book, bring, named, filler, detail, words):
    other, person, thing = words
    bring(*(f"{named.format(name)}{' ' * name.isascii()}{filler}\n\n{detail}\n\n{filler}" for name in (other, person)))
    best = found(book, person, thing)[0]
    assert (best.chapter, best.lead_in) == (2, named.format(person))
    assert detail in best.text and person not in best.text and best.shown.startswith(f"{best.lead_in} […] ")


def test_the_first_statement_is_not_crowded_out_by_later_mentions(book, bring):
    first = (
        f"Orla drew the knife from her boot and laid it on the table between the two cups. Its handle was bone. {RAIN}"
    )
    bring(first, *[f"{RAIN}Orla gripped the handle of the knife. {RAIN}"] * 8)
    assert 1 in [excerpt.chapter for excerpt in found(book, "Orla", "knife", "handle", limit=2)]


def test_two_common_words_are_found_where_they_meet_late_in_the_book(book, bring):
    crowd = [
        f"{name} waited by the wall while the long afternoon wore slowly on. {RAIN}" for name in ("Orla", "A mule")
    ]
    bring(crowd[0] * 450, crowd[1] * 450, f"{RAIN}Orla sold her mule. {RAIN}")
    assert "Orla sold her mule." in found(book, "Orla", "mule")[0].text


def test_only_chapters_before_a_given_one_are_searched_and_those_written_ahead_are_too(book, bring):
    bring("The otter slept.", "The otter woke.")
    assert [excerpt.chapter for excerpt in found(book, "otter", before=2)] == [1]
    ahead = Prose.of("Three", ["The otter swam."])
    (stored := book.file(chapter_paths(3).text(ahead.sha256))).parent.mkdir(parents=True)
    stored.write_text(ahead.text, encoding="utf-8")
    with story(book, proposals=[Proposal(3, ahead, Delta())]) as state:
        assert look_up(book, state, ["otter", "swim"], 1)[0].text == "The otter swam."
    assert found(book, "swim") == []


def test_a_prologue_is_searched_as_it_now_stands(book, bring, bare):
    bring(RAIN, RAIN, prologue="The bell was cast in bronze.")
    [excerpt] = found(book, "bell", before=1)
    assert (excerpt.chapter, excerpt.shown) == (0, "[Prologue] The bell was cast in bronze.")
    assert Hit(excerpt).evidence.paragraph is None
    assert bare("search", "bronze").out.startswith("Prologue [1] The bell")
    [file] = book.file("manuscript/extras").iterdir()
    file.write_text("# Prologue\n\nThe bell was cast in iron.\n", encoding="utf-8")
    assert found(book, "bronze") == [] and "iron" in found(book, "bell")[0].text
    file.unlink()
    assert found(book, "bell") == []


def test_an_index_of_an_older_shape_is_rebuilt(book, bring):
    bring("The otter slept.")
    found(book, "otter")
    with closing(sqlite3.connect(book.file(INDEX))) as index:
        index.executescript("DROP TABLE pieces; PRAGMA user_version = 8")
    assert found(book, "otter")


def test_search_shows_the_nearest_passages_and_says_so(bring, bare):
    bring(RAIN, "Orla bought roast chestnuts.")
    sentence = "Orla had bought some peanuts"
    assert bare("search", sentence).out.startswith("No paragraph has all of these words")
    answer = bare("search", sentence, "--json").json
    assert answer["passages"] == [] and "chestnuts" in answer["nearest"][0]["text"]
    assert "nearest" not in bare("search", "chestnuts", "--json").json


def test_search_finds_just_the_paragraphs_that_have_the_phrases(book, bring):
    chance = random.Random(1)
    words = [*"山水风的了他月", "，", "。", " the ", " oar ", " oars ", " ran "]
    chapters = [
        ["山" + "".join(chance.choices(words, k=chance.choice([4, 30, 400]))) + "。" for _ in range(8)]
        for _ in range(3)
    ]
    bring(*map("\n\n".join, chapters))
    with story(book) as state:
        everything = [(n, p) for n in (3, 2, 1) for p in reversed(indexed_text(book, state, n).paragraphs)]
        for _ in range(60):
            phrases = ["".join(chance.choices(words[:7] + words[9:], k=chance.randint(1, 3))) for _ in range(2)]
            expected = [(n, p) for n, p in everything if all(spaced(phrase) in spaced(p.text) for phrase in phrases)]
            hits = find_passages(book, state, [[phrase] for phrase in phrases])
            assert [(text.chapter, paragraph) for text, paragraph in hits] == expected


def test_a_meeting_is_found_without_reading_every_mention_of_the_hero(book, bring, monkeypatch):
    guests = {2: "Mara met Odo.", 3: "Odo slept.", 30: "Odo left.", 58: "Odo saw Mara.", 60: "Mara paid Odo."}
    days = "\n\n".join([f"Mara woke. {RAIN}"] * 12)
    bring(*(f"{days}\n\n{guests.get(number, '')}" for number in range(1, 101)))
    read = []
    monkeypatch.setattr(search, "matching", lambda *asked: read.extend(found := matching(*asked)) or found)
    with story(book) as state:
        met = [(text.chapter, paragraph.text) for text, paragraph in find_passages(book, state, [["Mara"], ["Odo"]])]
    assert met == [(number, guests[number]) for number in (60, 58, 2)]
    assert len(read) < 12 * 100 / 2


@pytest.mark.parametrize("text", [RAIN, SNOW, "雪" * 999, "x" * 999, "好。\n" * 99, SNOW * 3000], ids=range(6))
def test_the_pieces_of_a_text_hold_all_of_it_once(text):
    pieces = cut(prose := Prose(text))
    assert "".join("".join(prose.text[start:end] for start, end, *_ in pieces).split()) == "".join(text.split())
    assert len(pieces) < PIECES - 8


@pytest.mark.parametrize(
    "sentences",
    [["他走了．", "她说：“好．”", "天黑了．"], ["1．绳长３．５尺．", "J．K来了．"], ["他等到了12．", "没人来｡"]],
)
def test_a_full_width_dot_ends_a_sentence(sentences):
    assert [sentence.text for sentence in Prose("".join(sentences)).sentences] == sentences
