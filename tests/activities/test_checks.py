from random import Random

import pytest

from activities.checks.chatter import is_bookkeeping, is_remark
from activities.checks.edges import paragraphs_of, whole_sentences
from activities.checks.lines import Line
from activities.checks.patches import apply_patch
from activities.checks.quick import quick_check
from activities.checks.quotes import locate
from evals.sim.sentences import Sentences
from manuscripts.prose import Prose
from schemas.context import Limits
from schemas.intent import Rhythm
from schemas.replies import Edit

ZH = Prose("# 第1章\n\n他把信塞进左袖，说：“明天，我不去了。”\n\n雪停了。院子里的灯还亮着。")
EN = Prose("# One\n\n“It’s late,” said Orla, and she shut the gate.\n\nThe key was in her left pocket.")


@pytest.mark.parametrize(
    ("prose", "paragraph", "quote", "found"),
    [
        (ZH, 1, '说:"明天,我不去了."', (1, "说：“明天，我不去了")),
        (ZH, 9, "院子里灯还亮着", (2, "院子里的灯还亮")),
        (ZH, 1, "他把信……我不去了", (1, "他把信塞进左袖，说：“明天，我不去了")),
        (ZH, 1, "他把信塞进右袖", None),
        (ZH, 1, "明天，我去了", None),
        (ZH, 1, "雪", None),
        (ZH, 1, "……", None),
        (EN, 1, '[1] "it\'s LATE," said Orla', (1, "It’s late,” said Orla")),
        (EN, 1, "key was in her left pocket", (2, "key was in her left pocket")),
        (EN, 2, "The key was in her right pocket.", None),
        (EN, 1, "", None),
    ],
)
def test_a_quote_is_found_whatever_its_punctuation_and_never_with_a_word_changed(prose, paragraph, quote, found):
    span = locate(prose, paragraph, quote)
    assert (span and (span.paragraph, span.quote)) == found


@pytest.mark.parametrize("language", ["en", "zh"])
def test_any_true_quote_is_located_at_the_texts_own_span(language):
    random = Random(1)
    prose = Prose.of("One", Sentences(random, language, []).paragraphs(600, "words", 0.3))
    for _ in range(200):
        sentence = random.choice(prose.sentences)
        mangled = "".join(char if char.isalnum() else random.choice([" ", ",", ""]) for char in sentence.text)
        span = locate(prose, random.choice([0, sentence.paragraph]), mangled.upper())
        assert prose.text[span.start : span.end] == span.quote
        assert sentence.start <= span.start < span.end <= sentence.end


def rules(text, language="en", **limits):
    rhythm = Rhythm(**limits.pop("rhythm", {}))
    limits = Limits(language=language, rule="words" if language == "en" else "characters", rhythm=rhythm, **limits)
    return [(finding.rule, finding.severity) for finding in quick_check(Prose(text), limits)]


@pytest.mark.parametrize(
    ("text", "limits", "expected"),
    [
        ("She left.", {}, []),
        ("# Only a title", {}, [("empty", "BLOCKER")]),
        ("She left and", {}, [("cut-off", "MAJOR")]),
        ("She left. “Wait for me", {}, [("cut-off", "MAJOR")]),
        ("雪停了。他回过头，", {"language": "zh"}, [("cut-off", "MAJOR")]),
        ("She left. The door swung shut", {}, [("cut-off", "MINOR")]),
        ("She left.\\n\\nHe stayed.", {}, [("escaped-breaks", "MAJOR")]),
        ("“I never meant—”", {}, []),
        ("She left.", {"min_length": 3}, [("too-short", "MAJOR")]),
        ("She left.", {"min_length": 2, "max_length": 2}, []),
        ("She left early.", {"max_length": 2}, [("too-long", "MAJOR")]),
        ('"Go home now," she said.', {"max_dialogue": 0.5}, [("much-dialogue", "MAJOR")]),
        ("She left.", {"min_dialogue": 0.1}, [("little-dialogue", "ADVISORY")]),
        ("Suddenly she left.", {"forbidden_terms": ["suddenly"]}, [("forbidden-term", "BLOCKER")]),
        ("She passed.", {"forbidden_terms": ["ass", ".*"]}, []),
        ("She left—fast.", {"forbidden_punctuation": ["—"]}, [("forbidden-punctuation", "MINOR")]),
        ("She left.", {"rhythm": {"min_avg_sentence_cjk": 5}}, [("sentence-rhythm", "ADVISORY")]),
        ("She left very early.", {"rhythm": {"max_long_sentence_cjk": 3}}, [("long-sentence", "ADVISORY")]),
        ("Her blood ran cold.", {}, [("cliche", "MINOR")]),
        ("She went down to the water again. " * 5, {}, [("loop", "MAJOR")]),
        ("She left.\nHere is the revised chapter:\nHe stayed.", {}, [("chatter", "MAJOR")]),
        ("雪停了，他走了。", {}, [("language", "BLOCKER")]),
        ("The snow had stopped.", {"language": "zh"}, [("language", "BLOCKER")]),
        ("他打开 iPhone，说：“Good morning.”雪已经停了。", {"language": "zh"}, []),
    ],
)
def test_the_checks_in_code(text, limits, expected):
    assert rules(text, **limits) == expected


@pytest.mark.parametrize(
    "line",
    [
        "好的，以下是第三章的正文：",
        "（本章完）",
        "希望这一章符合您的要求。",
        "（全文约2000字）",
        "Let me know if you'd like any changes!",
        "**Word count: 812**",
        "[setup] Title: The Ferry",
    ],
)
def test_a_models_remark_is_known(line):
    assert is_remark(Line(line)) or is_bookkeeping(Line(line))
    assert paragraphs_of(f"{line}\n\n雪停了。\n\n---\n{line}") == ["雪停了。"]


@pytest.mark.parametrize(
    "line",
    [
        "“好的，以下是第三章。”他念道。",
        "当然，他没有去。",
        "以下是他记得的全部：一盏灯。",
        "Here is the thing about Orla: she never paid.",
        "Sure enough, it rained.",
        "Chapter 6 was the one she hated.",
        "I'm sorry, I can't help it.",
    ],
)
def test_story_is_not_taken_for_a_remark(line):
    assert paragraphs_of(line) == [line]


def test_a_cut_reply_loses_only_its_unfinished_end():
    assert whole_sentences(["雪停了。", "他站起来。“走吧。我们"]) == ["雪停了。", "他站起来。"]
    assert whole_sentences(["It had"]) == []


def test_a_patch_is_read_against_the_numbers_that_the_editor_saw():
    edits = [
        Edit(action="cut", paragraph=1, text=""),
        Edit(action="insert_after", paragraph=0, text="Zero."),
        Edit(action="replace", paragraph=3, text="[3] Three.\nThree more."),
        Edit(action="insert_after", paragraph=1, text="Half."),
    ]
    assert (
        apply_patch(Prose("# T\n\nA.\n\nB.\n\nC."), edits).text
        == Prose("# T\n\nZero.\n\nHalf.\n\nB.\n\nThree.\n\nThree more.").text
    )


@pytest.mark.parametrize(
    ("edits", "error"),
    [
        ([("replace", 3, "X.")], "no paragraph 3"),
        ([("cut", 0, "")], "no paragraph 0"),
        ([("replace", 1, "")], "has no text"),
        ([("replace", 1, "X."), ("cut", 1, "")], "twice"),
        ([("cut", 1, ""), ("cut", 2, "")], "leave no text"),
    ],
)
def test_a_patch_that_cannot_be_applied_whole_is_refused(edits, error):
    with pytest.raises(ValueError, match=error):
        apply_patch(Prose("A.\n\nB."), [Edit(action=a, paragraph=p, text=t) for a, p, t in edits])
