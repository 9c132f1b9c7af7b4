import random

import pytest

from manuscripts.prose import Prose
from manuscripts.selection import cite, follow, select
from schemas.errors import InkgateError
from schemas.selection import Extent

PROSE = Prose.of("The bell", ["𠮷 heard the bell, and then the bell again.", "Nobody came.", "The tide turned."])


def words(quote, nth=1, prose=PROSE):
    start = len(prose.text) - len(prose.body)
    for _ in range(nth):
        start = prose.text.index(quote, start + 1)
    return select(prose, Extent(start=start, end=start + len(quote)))


def test_a_selection_spans_paragraphs_and_leaves_out_the_space_around_it():
    chosen = words(" again.\n\nNobody came.\n\nThe tide ")
    assert (chosen.first, chosen.last) == (1, 3)
    assert cite(chosen, PROSE, "en") == "[1-3] «again. Nobody came. The tide»"
    assert words("\n\nNobody came.\n\n").first == words("\n\nNobody came.\n\n").last == 2


def test_a_model_is_told_which_occurrence():
    assert cite(words("Nobody"), PROSE, "en") == "[2] «Nobody»"
    assert cite(words("bell", 2), PROSE, "en") == (
        "[1] «bell» (occurrence 2 of 2 in that paragraph: 𠮷 heard the bell, and then the ⟦bell⟧ again.)"
    )


@pytest.mark.parametrize(("start", "end"), [(0, 8), (20, 15), (20, 9999)])
def test_what_is_not_in_the_body_is_refused(start, end):
    with pytest.raises(InkgateError, match="not in the text"):
        select(PROSE, Extent(start=start, end=end))


def test_words_that_are_gone_are_not_taken_for_their_twin():
    assert follow(words("bell", 2), Prose(PROSE.text.replace(", and then the bell again", ""))) is None
    assert follow(words("Nobody"), Prose.of("Other", ["At dusk, Nobody rowed out."])).first == 1


def test_a_selection_follows_its_words_when_a_paragraph_comes_before_them():
    dice = random.Random(1)
    for _ in range(200):
        lines = [" ".join(dice.choices(["潮", "bell", "rope", "🌊", "lamp"], k=20)) for _ in range(3)]
        old, new = Prose.of("T", lines), Prose.of("T", ["A bell, a rope.", *lines])
        start = dice.randrange(old.paragraphs[0].start, len(old.text) - 6)
        chosen = select(old, Extent(start=start, end=start + 5))
        moved = follow(chosen, new)
        assert (moved.start - chosen.start, moved.first) == (len(new.text) - len(old.text), chosen.first + 1)
