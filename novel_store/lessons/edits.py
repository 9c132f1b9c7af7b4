"""Two versions of a text, as the sentences that were changed."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from rapidfuzz.distance import Prefix

from manuscripts.prose import Passage, Prose

LONGEST_EXCERPT = 300
_LEAD_IN = 40


def changed_sentences(before: Prose, after: Prose) -> Iterator[tuple[str, str]]:
    """Each as it was and as it is, one of them blank for a cut or an addition. Spacing is no change."""
    old, new = before.sentences, after.sentences
    matcher = SequenceMatcher(None, [_unspaced(each.text) for each in old], [_unspaced(each.text) for each in new])
    for action, start, end, new_start, new_end in matcher.get_opcodes():
        was, now = old[start:end], new[new_start:new_end]
        if action == "equal":
            for at in range(len(was) - 1):
                if (was[at].paragraph == was[at + 1].paragraph) != (now[at].paragraph == now[at + 1].paragraph):
                    yield _excerpts(_text(before, was[at : at + 2]), _text(after, now[at : at + 2]))
            continue
        stretches = [([a], [b]) for a, b in zip(was, now, strict=True)] if len(was) == len(now) else [(was, now)]
        for first, second in ((_text(before, a), _text(after, b)) for a, b in stretches):
            if _unspaced(first.replace("¶", "")) != _unspaced(second.replace("¶", "")):
                yield _excerpts(first, second)


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_EXCERPT else text[: LONGEST_EXCERPT - 1] + "…"


def _text(prose: Prose, sentences: list[Passage]) -> str:
    text = prose.text[sentences[0].start : sentences[-1].end] if sentences else ""
    return " ¶ ".join(filter(None, map(str.strip, text.split("\n"))))


def _excerpts(first: str, second: str) -> tuple[str, str]:
    """Of a long stretch, the part from just before the first difference."""
    alike = Prefix.similarity(first, second) - _LEAD_IN
    if alike > 0 and max(len(first), len(second)) > LONGEST_EXCERPT:
        first, second = "…" + first[alike:], "…" + second[alike:]
    return shortened(first), shortened(second)


def _unspaced(text: str) -> str:
    return "".join(text.split())
