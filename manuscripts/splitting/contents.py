"""Contents lists, whose entries are worded like the headings that they point to."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from manuscripts.lines import Line, ends_sentence
from manuscripts.splitting.sequence import Candidate

CONTENTS = re.compile(r"\W*(?:(?:table of )?contents|目\s*[录錄次]|章节目录)\W*", re.IGNORECASE)
_LONGEST_ENTRY = 600


def contents_lists(lines: list[Line], ends: Sequence[int], found: list[Candidate]) -> list[range]:
    """The lines of each list. `found` is one family's candidates, with those for volumes and extras.

    `ends` has the width of all the text before each line.
    """
    found = [each for each in found if each.label.trust]
    everywhere = Counter(map(_key, found))
    lists = []
    for run in _runs(lines, ends, found):
        titled = run[0].at > 0 and bool(CONTENTS.fullmatch(lines[run[0].at - 1].text))
        entries = _less_true_headings(run, everywhere)
        chapters = [entry for entry in entries if entry.label.kind == "chapter"]
        own = Counter(map(_key, entries))
        recurring = sum(everywhere[_key(entry)] > own[_key(entry)] for entry in chapters)
        adjacent = sum(b.at == a.at + 1 for a, b in pairwise(entries))
        # A short chapter and the one after it are no list, though their numbers recur in every volume.
        least = 1 if titled else 2 if run[0] is found[0] and adjacent else 3
        if len({_key(entry) for entry in chapters}) < least:
            continue
        if 2 * recurring > len(chapters) or (adjacent >= 3 and 2 * adjacent > len(entries)) or (titled and adjacent):
            end = run[len(entries)].at if len(entries) < len(run) else entries[-1].at + 1
            lists.append(range(entries[0].at - titled, end))
    return lists


def _key(candidate: Candidate) -> tuple[str, int | str]:
    label = candidate.label
    return label.kind, label.heading[:12].lower() if label.number is None else label.number


def _runs(lines: list[Line], ends: Sequence[int], found: list[Candidate]) -> Iterator[list[Candidate]]:
    """Candidates with nothing between them but a title or, if chapters are far longer than that, a synopsis."""
    stops = [*(each.at for each in found[1:]), len(lines)]
    sizes = [ends[stop] - ends[each.at + 1] for each, stop in zip(found, stops, strict=False)]
    usual = sorted(sizes)[len(sizes) * 4 // 5] if sizes else 0
    run: list[Candidate] = []
    for each, stop, size in zip(found, stops, sizes, strict=False):
        run.append(each)
        titles = (
            size < 80 and usual > 3 * size and not any(ends_sentence(line.text) for line in lines[each.at + 1 : stop])
        )
        if stop == len(lines) or not (size == 0 or titles or size < min(_LONGEST_ENTRY, usual / 15)):
            if len(run) > 1:
                yield run
            run = []


def _less_true_headings(run: list[Candidate], everywhere: Counter[tuple[str, int | str]]) -> list[Candidate]:
    """The story's first heading, and its volume's, may come straight after the list's last entry."""
    own, last = Counter(map(_key, run)), run[-1]
    before = next((each for each in reversed(run[:-1]) if each.label.kind == "chapter"), None)
    goes_on = last.label.kind == "chapter" and before is not None and last.number == before.number + 1
    if everywhere[_key(last)] > own[_key(last)] and (goes_on or own[_key(last)] == 1):
        return run
    end = len(run) - 1
    while (
        end
        and run[end - 1].label.kind != "chapter"
        and (run[end - 1].label.kind == "volume" or own[_key(run[end - 1])] > 1)
    ):
        end -= 1
    return run[:end]
