"""The author's voice: from their sample to the writer's prompt and S2."""

import json
import random

import pytest

from activities.checks.quick import quick_check
from activities.checks.voice import departures
from activities.context.voice import sample_passages, scene_of
from inkgate.operations import own_chapter
from inkgate.operations import voice as voices
from inkgate.operations.proposals import decide_proposals
from inkgate.operations.status import book_status
from manuscripts.prose import Prose, estimate_tokens
from novel_store.book import paths
from novel_store.book.voice import masked
from novel_store.extraction.voices import give_sample
from novel_store.story.manner import absent_words, favourite_words, measure_manner
from novel_store.upkeep.health import diagnose
from schemas.context import Limits
from schemas.errors import InkgateError
from schemas.extraction import Assignment
from schemas.intent import Rhythm
from schemas.voice import HeldVoice
from tests.support.books import bring, change_json, make_book, replace_in
from tests.support.readings import go_on, read
from tests.support.stages import Stages

PAGE = {
    "en": [
        "Well, Tobias Quill come up the lane about noon, and he had the goat with him, and I reckon the goat had not "
        "been asked; so I put down the pail and waited, for there is no hurrying a Quill.",
        "“That ain't your goat,” says I, and Tobias says it was, rather, since Tuesday; and told me how, and it took "
        "till the milk turned, and I reckon half of it was so.",
        "Well, we went in and Orla cut the loaf, and cut it thin, for she was rather put out; and the goat stood in "
        "the door and ate the almanac as far as August, and nobody said a word about it, then or after, for I reckon "
        "we was all rather tired.",
    ],
    "zh": [
        "周德海晌午才来，牵着一只羊，羊是不大情愿的，他倒不急，一路走一路同它讲道理，讲到我家门口，还没有讲完哩。",
        "我说这羊不是你的罢，德海便说，礼拜二起就是了，于是从头讲起，讲得锅里的粥都凉了，我听着，倒也有一半像真的。",
        "后来便进屋吃饭，我娘切的咸菜，切得极细，她心里不痛快的时候，咸菜总是细的；羊站在门槛上，把一本黄历吃到八月，"
        "大家都看见了，倒也没有人说它，横竖那几个月的日子，也没有什么好挑的哩，吃了便吃了罢，随它去。",
    ],
}
NAMES = {"en": ["Tobias Quill", "Orla", "Nobody Here"], "zh": ["周德海", "德海", "查无此人"]}


def propose(book, endpoint, sample, **answer):
    manner = {"paragraph": 1, "quote": sample.stretches[0][0][:30], "aspect": "voice", "value": "Ramble on."}
    endpoint.script("voice_sample", json.dumps({"manners": [manner], "names": NAMES[book.language()]} | answer))
    give_sample(book, sample)
    assert go_on(book, endpoint, assignment=Assignment(task="voice", last=0)).outcome == "read"


def page(book, tmp_path, paragraphs=None):
    (file := tmp_path / "page.txt").write_text("\n\n".join(paragraphs or PAGE[book.language()]), encoding="utf-8")
    return voices.sample_of_files(book, [file])[0]


def set_voice(book, endpoint, tmp_path, paragraphs=None):
    propose(book, endpoint, page(book, tmp_path, paragraphs))
    voices.accept_voice(book)


def test_nothing_is_set_until_the_author_agrees_and_only_what_the_sample_has_is_kept(book, endpoint, tmp_path):
    propose(book, endpoint, page(book, tmp_path), words=["I reckon", "forsooth", "a Quill"])
    shown = voices.view_voice(book)
    assert shown.state == "proposed" and not book.has(paths.VOICE_SAMPLE) and book_status(book).next == "inkgate voice"
    assert shown.names == ["Tobias Quill", "Orla", "Tobias", "Quill"] and shown.description.endswith(": I reckon.")
    voices.accept_voice(book)
    assert voices.view_voice(book).description == shown.description and diagnose(book) == []
    assert book_status(book).next != "inkgate voice"


@pytest.mark.parametrize(("language", "event", "name"), [("en", "almanac", "Tobias"), ("zh-CN", "黄历", "德海")])
def test_every_role_has_the_description_and_only_the_writer_has_the_sample(tmp_path, endpoint, language, event, name):
    book = make_book(tmp_path / "b", language)
    set_voice(book, endpoint, tmp_path)
    replace_in(book, paths.VOICE_DESCRIPTION, "Ramble on.", f"Ramble as {name} does.")
    assert Stages(book, endpoint).write().waiting_for == "approval"
    [writer] = endpoint.prompts("writer")
    shared = writer[: writer.index("</style>")]
    assert event in writer and event not in shared and "[voice-habits]" in shared and "Ramble as" in shared
    assert name not in writer
    for role in ("planner", "archivist", "auditor", "reviewer"):
        assert all(shared in prompt and event not in prompt for prompt in endpoint.prompts(role))


def test_a_name_or_a_sentence_of_the_sample_is_sent_to_the_editor(stages, endpoint, tmp_path):
    bring(stages.book, "Orla kept the ferry.")
    set_voice(stages.book, endpoint, tmp_path)
    taken = "\n\nOrla nodded to Quill.\n\nIt stood in the door, and ate the almanac as far as June.\n\nThen ⟨B⟩ left."
    endpoint.script("writer", lambda exchange: endpoint.usual(exchange) + taken)
    stages.number = 2
    stages.write(until="S3")
    blocking = [(f.rule, f.span.quote[:10]) for f in stages.progress.current.quick.findings if f.blocking]
    assert sorted(blocking) == [
        ("sample-copied", "It stood i"),
        ("sample-name", "Orla nodde"),
        ("sample-name", "Then ⟨B⟩ l"),
    ]
    limits = stages.progress.frozen.package.limits
    assert not [f for f in quick_check(Prose("Orla cut a quill."), limits) if f.rule.startswith("sample")]
    stages.run()
    assert (
        "<samples>" in endpoint.prompts("editor")[0] and "make no remark against it" in endpoint.prompts("reviewer")[0]
    )


def test_the_authors_own_chapter_may_be_their_sample(stages, endpoint, tmp_path):
    set_voice(stages.book, endpoint, tmp_path)
    stages.record(own_chapter.handing_in(stages.chapter, own_chapter.preview(stages.book, tmp_path / "page.txt")))
    assert stages.run().waiting_for == "approval"
    assert not [f for f in stages.progress.current.strict.findings if f.rule in ("sample-copied", "sample-name")]


def test_the_books_own_chapters_keep_their_names_and_replace_the_extracted_style(book, endpoint):
    bring(book, "\n\n".join(PAGE["en"]))
    change_json(book, paths.STYLE, narrative={"register": "mine"})
    read(book, endpoint)
    decide_proposals(book, ["style"])
    propose(book, endpoint, voices.sample_of_chapters(book, range(1, 2)))
    voices.accept_voice(book)
    assert book.style().narrative == {"register": "mine"} and not book.style().rhythm.max_avg_sentence_cjk
    Stages(book, endpoint, 2).write()
    assert "Tobias Quill" in endpoint.prompts("writer")[0].partition("[sample-1]")[2]


def test_a_voice_that_is_replaced_or_dropped_is_archived(book, endpoint, tmp_path):
    set_voice(book, endpoint, tmp_path)
    replace_in(book, paths.VOICE_DESCRIPTION, "Ramble on.", "My own words.")
    propose(book, endpoint, page(book, tmp_path, PAGE["en"][::-1]))
    voices.drop_voice(book)
    assert "My own words." in voices.view_voice(book).description
    voices.drop_voice(book)
    [kept] = book.file(paths.OLD_VOICES).glob("*/description.md")
    assert voices.view_voice(book).state == "none" and "My own words." in kept.read_text(encoding="utf-8")
    assert diagnose(book) == []


def test_a_long_sample_is_cut_down_and_its_passages_suit_the_beats(stages, endpoint, tmp_path):
    kinds = {
        "talk": "“Is it number {}, and will you be wanting it wrapped, or shall I send it on?” said the clerk.",
        "action": "He ran, jumped ditch number {}, grabbed the rail and threw himself over the side of it.",
        "description": "Field number {} lay grey and level under the frost, as far as the line of the poplars.",
    }
    set_voice(stages.book, endpoint, tmp_path, [line.format(n) for line in kinds.values() for n in range(900)])
    assert estimate_tokens(stages.book.text(paths.VOICE_SAMPLE)) < 8500
    stages.write(until="S1")
    for beat, kind in (("They argue.", "talk"), ("She escapes.", "action"), ("Dawn on the marsh.", "description")):
        contract = stages.progress.frozen.contract.model_copy(update={"beats": [beat] * 3})
        shown = [scene_of(piece.text) for piece in sample_passages(stages.book, 1, contract)]
        assert shown[0] == kind and shown.count(kind) > len(shown) / 2


@pytest.mark.parametrize(
    ("text", "why"), [("Too short.", "too few"), ("\n".join(PAGE["zh"]), "not in English"), ("", "no text")]
)
def test_a_sample_that_cannot_show_a_voice_is_refused(book, tmp_path, text, why):
    with pytest.raises(InkgateError, match=why):
        page(book, tmp_path, [text])


@pytest.mark.parametrize("title", ["第一章 羊", "卖羊"])
def test_a_sample_is_the_same_however_it_was_saved(tmp_path, title):
    book = make_book(tmp_path / "b", "zh-CN")
    (file := tmp_path / "saved.txt").write_bytes("\r\n\u3000\u3000".join([title, *PAGE["zh"] * 2]).encode("gbk"))
    assert voices.sample_of_files(book, [file])[0].stretches == [PAGE["zh"] * 2]


def checked(text, language, sample, names=()):
    voice = HeldVoice(habits=measure_manner(Prose(sample), language), names=list(names))
    return quick_check(Prose(text), Limits(language=language, rule="words", rhythm=Rhythm(), voice=voice))


@pytest.mark.parametrize(
    ("language", "text", "severity"),
    [
        ("en", "Will it rain?", "MINOR"),
        ("en", "She asked Will.", "MAJOR"),
        ("zh", "一路平安。", "MINOR"),
        ("zh", "平安来了。平安坐下。平安走了。", "MAJOR"),
        ("zh", "他去了柳树屯。", "MAJOR"),
    ],
)
def test_a_name_that_may_be_an_ordinary_word_does_not_block(language, text, severity):
    findings = checked(text, language, text, ["Will", "平安", "柳树屯"])
    assert [finding.severity for finding in findings if finding.rule == "sample-name"] == [severity]


def test_a_paragraph_of_pages_is_allowed_to_an_author_who_writes_them():
    long = " ".join(f"Then came the bill for month {number}." for number in range(120))
    assert "unbroken" in [finding.rule for finding in checked(long, "en", "\n".join(PAGE["en"]))]
    assert "unbroken" not in [finding.rule for finding in checked(long, "en", long)]


def test_masking_takes_whole_names_the_longest_first():
    assert masked("Will will, Willa won't.", ["Will"], "en") == "⟨A⟩ will, Willa won't."
    assert masked("周德海叫德海。", ["德海", "周德海"], "zh") == "〔乙〕叫〔甲〕。"


def test_favourite_and_absent_words_are_small_words():
    habits = measure_manner(Prose("\n".join(PAGE["zh"] * 8)), "zh")
    assert {"倒", "哩", "便"} <= set(favourite_words(habits, "zh")) and "羊" not in habits.words
    assert absent_words(habits, "zh") and not set(absent_words(habits, "zh")) & habits.words.keys()


def test_distance_is_reported_for_another_manner_and_not_for_chance():
    def written(seed, mean, sentences):
        dice = random.Random(seed)
        lines = ("字" * (1 + int(dice.expovariate(1 / mean))) + dice.choice("。。。？") for _ in range(sentences))
        return measure_manner(Prose("".join(line + "\n" * (dice.random() < 0.3) for line in lines)), "zh")

    def told(mean):
        return [dict(departures(written(seed, mean, 120), written(-seed, 30, 25), "zh")) for seed in range(1, 41)]

    assert sum(map(bool, told(30))) <= 2 and sum("sentences" in each for each in told(8)) >= 30


def test_the_command_waits_for_an_agent_previews_and_pays_once(inkgate, book, monkeypatch, tmp_path):
    monkeypatch.setenv("INKGATE_MODEL", "agent")
    page(book, tmp_path)
    [task] = inkgate("voice", tmp_path / "page.txt", "--json").json["reading"]["tasks"]
    assert inkgate("voice", "--json").json["reading"]["tasks"] == [task]
    manner = {"paragraph": 1, "quote": "there is no hurrying a Quill", "aspect": "voice", "value": "Ramble on."}
    (tmp_path / "answer").write_text(json.dumps({"manners": [manner]}))
    assert inkgate("submit", task, tmp_path / "answer", "--json").json["next"] == "inkgate voice"
    assert inkgate("voice", "--json").json["next"] == "inkgate voice --yes" and not book.has(paths.VOICE_SAMPLE)
    assert inkgate("voice", tmp_path / "page.txt", "--yes", "--json").json["state"] == "set"
    assert inkgate("voice", "--drop", "--yes", "--json").json["state"] == "none"
