"""What fuzzing the reply parser and the prose clean-up has found, and a quick seeded run of the same."""

import json
import time
from contextlib import suppress
from random import Random

import pytest

from activities.checks.edges import looks_cut, paragraphs_of, whole_sentences
from activities.llm.parsing import read_answer, without_reasoning
from manuscripts.decoding import decode
from manuscripts.prose import Prose
from schemas.replies import Claims, Verdict

FINDING = {"paragraph": 2, "quote": "the left sleeve", "cites": "", "issue": "It was the right.", "fix": ""}
FINDING |= {"breach": "canon", "category": "continuity", "severity": "MAJOR"}
ONE = json.dumps(FINDING)


@pytest.mark.parametrize(
    "text",
    [
        f'{{"findings": [{ONE}], "findings": []}}',
        f'{{"findings": []}}, {ONE}]}}',
        f'{{"findings": []}}\n{ONE}',
        '{"findings": []}, "more": [',
        '[{"findings": []},',
        'Like {"findings": []}. Mine: {',
        '{"findings": [...]}',
        '{"findings": […]}',
        '{"findings": [/* three faults */]}',
        '{"findings": [], "x":' + "[" * 900 + "]" * 900 + "}" + ",",
    ],
)
def test_findings_that_are_lost_or_left_out_are_no_pass(text):
    with pytest.raises(ValueError):
        read_answer(text, Claims)


@pytest.mark.parametrize("comma", ["", ","])
def test_a_verdict_given_both_ways_is_none(comma):
    with pytest.raises(ValueError):
        read_answer(f'{{"paragraph": 0, "quote": "", "reason": "r", "upheld": true, "upheld": false{comma}}}', Verdict)


@pytest.mark.parametrize("before", ["", "<think>{a: </think>", 'So {"findings": [ perhaps</think>'])
@pytest.mark.parametrize("comma", ["", ","])
def test_a_reasoning_tag_that_a_finding_quotes_is_only_text(before, comma):
    findings = [FINDING | {"quote": "<think>"}, FINDING | {"quote": "</think>"}]
    text = before + json.dumps({"findings": findings})[:-1] + comma + "}"
    assert read_answer(text, Claims) == Claims(findings=findings)


def test_a_nul_never_reaches_a_file_which_it_would_make_unreadable():
    [finding] = read_answer(json.dumps({"findings": [FINDING | {"issue": "a\0b"}]}), Claims).findings
    assert (finding.issue, paragraphs_of(without_reasoning("It\0 snowed."))) == ("ab", ["It snowed."])


@pytest.mark.parametrize(
    "cut", ["She went to find Mr.", "He said, “Go. Take the boat.", 'He said, "Go.', "他说：「走吧。"]
)
def test_a_reply_that_stops_inside_a_speech_or_a_name_is_cut(cut):
    assert looks_cut(cut)
    assert whole_sentences([f"It snowed. {cut}"]) == ["It snowed."]


@pytest.mark.parametrize(
    "whole", ['The gap was 6" wide.', '"Go," he said. "Now."', "他说：“走吧。”", "“Go,” said Mr. Ash."]
)
def test_a_whole_ending_is_not_taken_for_a_cut_one(whole):
    assert not looks_cut(whole) and whole_sentences([whole]) == [whole]


def test_story_that_looks_like_a_heading_is_kept_and_json_is_not_story():
    assert paragraphs_of("Chapter closed. She left.") == ["Chapter closed. She left."]
    assert paragraphs_of("**Chapter Twenty-One: Ash**\nChapter XIV\nShe left.") == ["She left."]
    assert paragraphs_of('{"text": "It snowed. She left."}') == []


@pytest.mark.parametrize(
    ("start", "unit", "end"),
    [
        ('{"findings": [], "x":', '\\"', "x}"),
        ("", "{a:</think>", ""),
        ("", '{"a":1}', ""),
        ("", "<think>", ""),
        ("", ".", "x"),
        ("", "!?", "x"),
        ("“", "好。", ""),
        ("“", "a. ", ""),
    ],
)
def test_a_model_stuck_in_a_loop_takes_no_quadratic_time(start, unit, end):
    text, began = start + unit * (40_000 // len(unit)) + end, time.process_time()
    with suppress(ValueError):
        read_answer(text, Claims)
    whole_sentences(paragraphs_of(without_reasoning(text)))
    assert time.process_time() - began < 1  # Squared, the quickest of these took 4 s.


PIECES = [
    *"{}[],:\"'“”\\\n\0\r ",
    "<think>",
    "</think>",
    "```",
    "...",
    "null",
    "NaN",
    "\\ud800",
    "/*",
    "//",
    "9" * 5000,
]


def garbled(random, text, pieces):
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(text) + 1)
        text = text[:at] + random.choice(["", *pieces]) + text[at + random.choice([0, 0, 1, 2]) :]
    return text


def test_a_garbled_answer_never_crashes_and_never_loses_a_finding():
    random, read = Random(11), 0
    whole = json.dumps({"findings": [FINDING, FINDING | {"paragraph": 3}]})
    for _ in range(800):
        text = garbled(random, whole, PIECES)
        with suppress(ValueError):
            answer = read_answer(text, Claims)
            read += 1
            assert len(answer.findings) == 2, text
    assert read > 50


def test_garbled_prose_keeps_only_its_own_words_ends_whole_and_can_be_read_back():
    random = Random(11)
    whole = '# One\n\nIt snowed. “Go,” said Mr. Ash. "Now."\n\n雪停了。他说：「走吧。」\n\n---\nWord count: 12'
    for _ in range(1000):
        text = garbled(random, whole, PIECES[:-1])[: random.randrange(150)]
        paragraphs = paragraphs_of(without_reasoning(text))
        kept = whole_sentences(paragraphs)
        assert "\n".join(paragraphs).startswith("\n".join(kept)), text
        assert not kept or not (kept[-1][-1].isalnum() or looks_cut(kept[-1])), text
        prose = Prose.of("One", kept)
        assert Prose(decode(prose.text.encode(), "draft")).sha256 == prose.sha256, text
