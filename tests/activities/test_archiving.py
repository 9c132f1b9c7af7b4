import pytest

from schemas.errors import Wrong
from tests.support.story import chapter, move


@pytest.mark.parametrize(
    ("ledger", "said", "meant"),
    [("thread", "advanced", "reinforced"), ("cost", "paid", "settled"), ("desire", "planted", "opened")],
)
def test_another_ledgers_word_for_the_same_step_is_understood(ledger, said, meant):
    __, delta = chapter(("The rope lay cut.", move(ledger, "the rope", said)))
    assert delta.items[0].status == meant


def test_a_word_that_could_mean_two_things_is_sent_back():
    with pytest.raises(Wrong, match="hidden, hinted"):
        chapter(("The rope lay cut.", move("secret", "the rope", "advanced")))
