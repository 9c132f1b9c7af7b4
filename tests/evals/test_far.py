import json
import re
from collections import Counter

import pytest

from evals.benchmarks import far
from evals.benchmarks.carriers import Misplaced, read_novels
from evals.sim.model import FLAWS
from schemas.findings import Evidence
from tests.support.stages import Stages

BURNED, KEY = "The ferry burned to the waterline that winter.", "Orla kept the key on a green ribbon."
CASES = [
    {"id": "ferry", "evidence": BURNED, "contradiction": FLAWS["audit"].en, "harmless": "The ferry was ashes."},
    {"id": "key", "evidence": KEY, "contradiction": "Her key hung on a chain.", "harmless": "Her ribbon had faded."},
]
FERRY, CHAIN = (case["contradiction"] for case in CASES)
ASHES, RIBBON = (case["harmless"] for case in CASES)


def novels(folder, *carriers, partial=False):
    labels = {"manuscript": "tiny.md", "cases": [case | {"chapter": 1, "wording": "same"} for case in CASES]}
    (folder / "tiny.json").write_text(json.dumps(labels), encoding="utf-8")
    novel = f"# Chapter 1\n\n{BURNED}\n\n{KEY}\n\n# Chapter 2\n\nSpring came late to the river.\n"
    (folder / "tiny.md").write_text(novel, encoding="utf-8")
    (folder / "tiny").mkdir()
    for number, paragraphs in enumerate(carriers):
        text = "\n\n".join(["# The Quay", "Orla came down before it was light.", *paragraphs, "She walked home.\n"])
        (folder / f"tiny/{number}.md").write_text(text, encoding="utf-8")
    return read_novels(folder, folder, folder, partial=partial)


@pytest.mark.parametrize(
    ("carriers", "message"),
    [
        ([[FERRY, ASHES], [CHAIN], [RIBBON]], "two sentences of ferry"),
        ([[f"{FERRY} {RIBBON}"], [CHAIN, ASHES]], "in one paragraph"),
        ([[FERRY, RIBBON], [CHAIN, ASHES], [CHAIN]], "contradiction of key is in 2"),
        ([[FERRY, RIBBON], [CHAIN]], "twin of ferry is in 0"),
        ([], "no carriers"),
    ],
)
def test_a_wrong_placement_is_refused(tmp_path, carriers, message):
    with pytest.raises(Misplaced, match=message):
        novels(tmp_path, *carriers)


def test_a_contradiction_is_caught_only_by_a_blocking_finding_that_quotes_its_evidence(tmp_path, endpoint):
    [novel] = novels(tmp_path, [FERRY, RIBBON], partial=True)
    [carrier], book = novel.carriers, far.imported(novel, tmp_path / "work")
    chapter = far.handed_in(carrier, book, tmp_path / "work")
    stages = Stages(chapter.book, endpoint, chapter.number)
    stages.decide("work")
    assert far.is_finished(stages.chapter)
    result = far.result_of(stages.chapter)
    assert result.prompts
    assert not any(re.search("tiny|harmless twin", prompt) for prompt in result.prompts)
    [found] = [finding for finding in result.findings if finding.blocking]

    def counts(prompts=(), **changes):
        return far.tally(book, carrier, far.Result([found.model_copy(update=changes)], list(prompts)))

    right = Evidence(ref="1.p1", chapter=1, paragraph=1, quote=BURNED)
    assert counts(against=right)["caught"] == counts(against=right)["caught with the evidence's very words"] == 1
    assert counts(against=None).keys() & {"caught", "flagged in any way"} == {"flagged in any way"}
    wrong = counts(against=Evidence(ref="1.p2", chapter=1, paragraph=2, quote=KEY))
    assert (wrong["caught"], wrong["flagged with another passage of the novel"]) == (0, 1)
    minor = counts(against=right, severity="MINOR")
    assert (minor["caught"], minor["caught at any severity"]) == (0, 1)
    assert not counts(against=right, verified=False)["flagged in any way"]
    alarm = counts(against=right, span=carrier.plants[1].span)
    assert (alarm["caught"], alarm["twins flagged"]) == (0, 1)
    assert counts(span=None)["other blocking findings"] == 1
    assert counts(result.prompts)["evidence lay in the window"] == 1
    for prompt, shown in (("", (0, 0)), (BURNED, (1, 0)), (f"{BURNED}\n{KEY}", (1, 1))):
        seen = counts([prompt])
        assert (seen["evidence reached the auditor"], seen["evidence lay in the window"]) == shown

    assert far.summary(counts(against=right), [stages.chapter])
    assert not far.summary(wrong, [stages.chapter])
    assert not far.summary(counts(against=right) + alarm - Counter(contradictions=1), [stages.chapter])
