import json
from random import Random

import pytest

from activities.llm.parsing import read_answer, without_reasoning
from schemas.replies import Claims, Extraction
from tests.support.endpoint import extraction

FINDING = {
    "paragraph": 2,
    "quote": "他说：“走}吧”, 然后",
    "cites": "",
    "issue": "Wrong {sleeve}].",
    "breach": "canon",
    "category": "continuity",
    "severity": "MAJOR",
    "fix": "",
}
WHOLE = json.dumps({"findings": [FINDING, FINDING]}, ensure_ascii=False)


@pytest.mark.parametrize(
    "text",
    [
        WHOLE,
        f"```json\n{WHOLE}\n```",
        f"I found {{two}} faults.\n{WHOLE}\nHope that helps.",
        f'<think>Perhaps {{"findings": []}}</think>{WHOLE}',
        WHOLE[:-2] + ",],}",
        WHOLE.replace("MAJOR", "major").replace('"cites": ""', '"cites": null'),
    ],
)
def test_json_is_read_through_what_models_wrap_it_in(text):
    assert read_answer(text, Claims) == Claims(findings=[FINDING, FINDING])


def test_curly_quotes_and_python_literals_are_read():
    assert read_answer('{“passed”: True, "findings": [],}', Claims).findings == []


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Looks fine to me.",
        "{}",
        "[]",
        '{"findings": null}',
        '{"findings": [{"issue": "x"}]}',
        '{"findings": [], "notes": "it was cut',
        f'For example {{"findings": []}}. Mine: {WHOLE}',
        f'For example {{"findings": []}}. Mine: {WHOLE[:60]}',
        '<think>{"findings": []}',
        '{"a":' * 5000,
    ],
)
def test_what_is_missing_or_cut_is_never_patched_into_a_pass(text):
    with pytest.raises(ValueError):
        read_answer(text, Claims)


def test_no_prefix_of_an_answer_is_an_answer():
    for end in range(len(WHOLE)):
        with pytest.raises(ValueError):
            read_answer(WHOLE[:end], Claims)


def test_a_garbled_answer_is_refused_or_keeps_all_its_findings():
    random = Random(7)
    for _ in range(1500):
        at = random.randrange(len(WHOLE))
        garbled = WHOLE[:at] + random.choice(["", '"', ",", "}", "]", "\\", "\n", "\\ud800"]) + WHOLE[at + 1 :]
        try:
            answer = read_answer(garbled, Claims)
        except ValueError:
            continue
        assert len(answer.findings) == 2, garbled


@pytest.mark.parametrize(
    "text", ["<think>plan the scene</think>雪停了。", "plan the scene</think>\n雪停了。", "雪停了。<think>and then"]
)
def test_reasoning_is_dropped(text):
    assert without_reasoning(text) == "雪停了。"


@pytest.mark.parametrize("nothing", [None, False, 0, "", []])
def test_any_way_of_writing_nothing_is_read_as_nothing(nothing):
    seen = {"paragraph": 1, "quote": "q", "name": "n"}
    blanks = dict.fromkeys(["trigger", "due", "weight", "reader_knows"], nothing)
    reply = extraction(
        entities=[seen | {"type": "item", "aliases": nothing}, seen | {"type": "item", "aliases": [nothing]}],
        ledger=[seen | {"ledger": "cost", "status": "incurred"} | blanks],
    )
    answer = read_answer(json.dumps(reply), Extraction)
    assert [entity.aliases for entity in answer.entities] == [[], []]
    assert answer.ledger[0].model_dump(include=set(blanks)) == {
        "trigger": "",
        "due": 0,
        "weight": "",
        "reader_knows": False,
    }
