"""Telling a text that was cut from one that ends without a full stop."""

import re

from activities.checks.lines import Line
from manuscripts.prose import Prose, estimate_tokens

_FINISHED = re.compile(r"(?:[.!?。！？…】》]|[—–][”’\"」』]|——)[”’\"'」』）)\]*_\s]*$|[”」』][*_]*$")
_ONLY_LOOKS_FINISHED = re.compile(r"\b(?:Mrs?|Ms|Dr)\.$")
_QUOTE_MARK = re.compile('[“”「」"]')
_NEEDS_MORE = re.compile(
    r"(?:[,，、;；“「(（]|(?<![\w'’-])(?:the|an?|and|or|but|of|into|onto|from|than|because|my|your|their|its)"
    r"|因为|但是|可是|而且|于是|以及)$"
)
_RUNNING_TOKENS = 20


def breaks_off(paragraph: str) -> bool:
    """Whether no text could end like this: on a comma, on a word such as `the`, or on a word within a speech."""
    last = paragraph.rpartition("\n")[2]
    in_a_word = last[-1:].isalnum() and _in_speech(paragraph, False)
    return in_a_word or bool(_NEEDS_MORE.search(last[-20:]) or _ONLY_LOOKS_FINISHED.search(last[-5:]))


def looks_cut(paragraph: str) -> bool:
    """Whether running prose stops with no mark, or in a speech. A signature, a sign or a line of verse needs none."""
    last = paragraph.rpartition("\n")[2]
    running = estimate_tokens(last) > _RUNNING_TOKENS or len(Prose(last).sentences) > 1
    unmarked = running and last[-1:].isalnum() and not Line(last).is_set_off
    return unmarked or breaks_off(paragraph) or _in_speech(paragraph, False)


def _ends_a_sentence(text: str) -> bool:
    return bool(_FINISHED.search(text[-100:])) and not _ONLY_LOOKS_FINISHED.search(text[-5:])


def _in_speech(text: str, before: bool) -> bool:
    """Whether a speech is open at the end of a text, given whether one was at its start."""
    for mark in _QUOTE_MARK.finditer(text):
        # A straight mark after a figure is inches.
        inches = text[mark.start() - 1 : mark.start()].isdigit()
        before = not (before or inches) if mark[0] == '"' else mark[0] in "“「"
    return before


def whole_sentences(paragraphs: list[str]) -> list[str]:
    """Drop the unfinished end of a reply that was cut short, along with any speech that it leaves open."""
    kept = list(paragraphs)
    while kept:
        last, speaking, end = Prose(kept.pop()), False, 0
        for sentence in last.sentences:
            speaking = _in_speech(sentence.text, speaking)
            end = sentence.end if _ends_a_sentence(sentence.text) and not speaking else end
        if end:
            return [*kept, last.text[:end]]
    return []
