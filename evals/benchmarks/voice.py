"""Whether S2's distance from a one-page sample tells another author's chapter from the same author's.

    python -m evals.benchmarks.voice SAMPLES

Each of ten pages from a novel is the sample for ten of its other chapters, and for ten chapters by models.
"""

import random
import sys
from collections import Counter
from itertools import accumulate, chain
from pathlib import Path
from statistics import fmean

from activities.checks.voice import departures
from evals.benchmarks.machine_prose import LANGUAGES, by_models, by_people
from manuscripts.prose import Prose, estimate_tokens
from novel_store.story.manner import measure_manner

PAGE_TOKENS, TRIES = 550, 10


def page_of(prose: Prose) -> Prose:
    paragraphs = [each.text for each in prose.paragraphs[len(prose.paragraphs) // 3 :]]
    before = accumulate(map(estimate_tokens, paragraphs), initial=0)
    return Prose.of("-", [text for text, tokens in zip(paragraphs, before, strict=False) if tokens < PAGE_TOKENS])


def told(found: list[list[str]]) -> str:
    kinds = ", ".join(f"{kind} {count}" for kind, count in Counter(chain(*found)).most_common())
    return f"{fmean(map(len, found)):.2f} findings each, {fmean(map(bool, found)):4.0%} with any: {kinds}"


def main(samples: Path) -> None:
    dice = random.Random(1)
    for language in LANGUAGES:
        people = by_people(samples, language)
        models = [measure_manner(text.prose, language) for text in dice.sample(by_models(samples, language), TRIES)]
        for author in dict.fromkeys(text.author for text in people):
            chapters = dice.sample([text.prose for text in people if text.author == author], TRIES + 1)
            own, same, other = [measure_manner(prose, language) for prose in chapters], [], []
            for place, prose in enumerate(chapters[:TRIES]):
                voice = measure_manner(page_of(prose), language)
                same += [list(dict(departures(text, voice, language))) for text in own[:place] + own[place + 1 :]]
                other += [list(dict(departures(text, voice, language))) for text in models]
            print(f"{author}\n  own chapters: {told(same)}\n  models':      {told(other)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
