"""Every word here carries an identity that the text does not show, so it is known where a passage has really gone."""

import itertools
import random
from collections import Counter

import pytest

from manuscripts.following import follow
from manuscripts.prose import Prose
from schemas.selection import Extent

WORDS = {
    "en": "the a and of she he it was had said river rope bell lantern quay fog ferry coin water bank night cold "
    "slowly never turned looked waited took heard dark far old her his under over again nobody door hand".split(),
    "zh": list("的了他她是在不有一这河绳钟灯码头雾船钱水岸夜冷慢从转看等拿听黑远老下上又没人门手"),
}
STOP, SPACE = {"en": ".", "zh": "。"}, {"en": " ", "zh": ""}


class Draft:
    """Paragraphs of sentences of (identity, word). A few stock sentences recur, in paragraphs and as paragraphs."""

    def __init__(self, rng, language):
        self.rng, self.language, self.ids = rng, language, itertools.count()
        self.stock = [rng.choices(WORDS[language], k=size) for size in (1, 4, 9)]
        self.paragraphs = [self.paragraph() for _ in range(14)]

    def word(self, word=None):
        return next(self.ids), word or self.rng.choice(WORDS[self.language])

    def sentence(self):
        words = self.rng.choice(self.stock) if self.rng.random() < 0.2 else [None] * self.rng.randint(5, 14)
        return [*map(self.word, words), self.word(STOP[self.language])]

    def paragraph(self):
        return [self.sentence() for _ in range(self.rng.randint(1, 4))]

    def printed(self):
        text, places = "# One", {}
        for paragraph in filter(None, self.paragraphs):
            text += "\n\n"
            for name, word in itertools.chain(*paragraph):
                text += SPACE[self.language] * (text[-1] != "\n" and word != STOP[self.language])
                places[name] = len(text), len(text := text + word)
        return Prose(text), places

    def change(self):
        rng, paragraphs = self.rng, self.paragraphs
        paragraph = rng.choice([each for each in paragraphs if each])
        sentence, anywhere = rng.choice(paragraph), rng.randrange(len(paragraphs))
        match rng.choice(["word", "word", "add", "cut", "rewrite", "move", "insert", "drop", "split"]):
            case "word":
                at = rng.randrange(len(sentence) - 1)
                sentence[at : at + rng.randint(0, 1)] = [self.word() for _ in range(rng.randint(1, 2))]
            case "add":
                paragraph.insert(rng.randint(0, len(paragraph)), self.sentence())
            case "cut":
                paragraph.remove(sentence)
            case "rewrite":
                paragraph[:] = self.paragraph()
            case "move":
                paragraphs.remove(paragraph)
                paragraphs.insert(anywhere, paragraph)
            case "insert":
                paragraphs.insert(anywhere, self.paragraph())
            case "drop":
                paragraphs.remove(paragraph)
            case "split":
                at, half = paragraphs.index(paragraph), len(paragraph) // 2
                paragraphs[at : at + 1] = paragraph[:half], paragraph[half:]


def outcomes(language, seeds):
    counted = Counter()
    for seed in seeds:
        draft = Draft(rng := random.Random(seed), language)
        before, was = draft.printed()
        for _ in range(rng.randint(1, 8)):
            draft.change()
        after, now = draft.printed()
        for _ in range(8):
            first = rng.randrange(len(was))
            names = list(was)[first : first + rng.choice([1, 2, 4, 8, 30])]
            passage = Extent(start=was[names[0]][0], end=was[names[-1]][1])
            found, left = follow(before, passage, after), [now[name] for name in names if name in now]
            whole = (
                len(left) == len(names)
                and after.text[left[0][0] : left[-1][1]] == before.text[passage.start : passage.end]
            )
            if not found:
                counted["missed" if whole else "gone"] += 1
            elif whole:
                counted["followed" if (found.start, found.end) == (left[0][0], left[-1][1]) else "wrong"] += 1
            else:
                counted["edited" if any(found.start <= a and b <= found.end for a, b in left) else "wrong"] += 1
    return counted


@pytest.mark.parametrize("language", WORDS)
def test_a_passage_is_followed_or_said_to_be_gone_and_never_lands_on_other_words(language):
    counted = outcomes(language, range(60))
    assert not counted["wrong"]
    assert counted["missed"] < counted["followed"] / 20
    assert counted["edited"] and counted["gone"]


def followed(before, after):
    """The passage stands between ⟦ and ⟧, and comes back so marked."""
    start, end = before.index("⟦"), before.index("⟧") - 1
    found = follow(Prose(before.replace("⟦", "").replace("⟧", "")), Extent(start=start, end=end), Prose(after))
    return found and f"{after[: found.start]}⟦{after[found.start : found.end]}⟧{after[found.end :]}"


QUAY, BANK = (
    "Orla waited on the quay until the last cart had gone by.",
    "Bram was asleep on the far bank, under a coat.",
)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{QUAY}\n\nNo.\n\n{BANK}\n\n⟦No.⟧", f"Dawn.\n\n{QUAY}\n\nNo.\n\n{BANK}\n\n⟦No.⟧"),
        (f"{QUAY} The water was ⟦grey⟧ and cold.", f"{QUAY} The water was ⟦gray⟧ and cold."),
        (f"{QUAY} She un⟦tied⟧ it.\n\n{BANK}", f"{BANK}\n\n{QUAY} She un⟦tied⟧ it."),
        (f"{QUAY} The ⟦lantern⟧ had gone out again.\n\n{BANK}", f"{QUAY}\n\n{BANK} The ⟦lantern⟧ had gone out again."),
        (f"⟦{QUAY}\n\n{BANK}⟧", f"Dawn.\n\n⟦{QUAY}\n\nIt rained.\n\n{BANK}⟧"),
        (
            "雾还没有散。𠮷娘⟦把缆绳解开⟧，回头看了一眼码头。",
            "天亮了。\n\n雾还没有散。𠮷娘⟦把缆绳慢慢解开⟧，回头看了一眼码头。",
        ),
    ],
)
def test_a_passage_is_followed(before, after):
    assert followed(before, after.replace("⟦", "").replace("⟧", "")) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            f"{QUAY} ⟦She shut the door behind her.⟧\n\n{BANK} She shut the door behind her.",
            f"{QUAY}\n\n{BANK} She shut the door behind her.",
        ),
        (
            f"{QUAY} ⟦She shut the door behind her.⟧\n\n{BANK} He shut the door behind him.",
            f"{QUAY}\n\n{BANK} He shut the door behind him.",
        ),
        (f"{QUAY} The ⟦lantern⟧ had gone out.", f"{BANK} Somebody had stolen his lantern in the night."),
        (f"{QUAY} The water was ⟦grey⟧ and cold.", f"{QUAY} The water was deep and cold."),
        (f"⟦{QUAY}⟧", "# Nothing"),
    ],
)
def test_words_that_are_gone_are_not_found_in_their_like(before, after):
    assert followed(before, after) is None
