import pytest

from manuscripts.prose import Prose
from manuscripts.wording import TextChange, ends_with


def change(old, new, recorded=""):
    return TextChange(*(Prose(f"# One\n\nThe tide rose.\n\n{text}") for text in (old, new)), recorded)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("She was there.", "She wasn't there."),
        ("The child was male.", "The child was female."),
        ("He was 34.", "He was 61."),
        ("He was 34.", "He was 3.4."),
        ("It was 5 degrees.", "It was -5 degrees."),
        ("It cost $5.", "It cost £5."),
        ("She is now here.", "She is nowhere."),
        ("She would not go.", "She would now go."),
        ("He kissed her.", "He killed her."),
        ("They said were lost.", "They said we're lost."),
        ("Bram rowed.", "Brad rowed."),
        ("Orla rowed.", "Oral rowed."),
        ("He is dead.", "He is dead?"),
        ("He is dead.", "“He is dead.”"),
        ("No more rum.", "No, more rum."),
        ("She wasnt there.", "She was there."),
        ("He left. She came.", "She came. He left."),
        ("他是凶手。", "他不是凶手。"),
        ("他来了。", "她来了。"),
        ("她三十四岁。", "她三十六岁。"),
        ("伤在左臂。", "伤在右臂。"),
        ("不是他。", "不，是他。"),
    ],
)
def test_a_change_that_can_alter_the_meaning_is_no_typo(old, new):
    for one, other in ((old, new), (new, old)):
        assert not change(one, other).says_the_same
        assert change(one, other).kept_paragraphs == {1: 1}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("She lit teh lamp.", "She lit the lamp."),
        ("She did not recieve it.", "She did not receive it."),
        ("She lit the lantren.", "She lit the lantern."),
        ("She was definately there.", "She was definitely there."),
        ("She wasnt there.", "She wasn't there."),
        ("She shut thedoor.", "She shut the door."),
        ("She came,  and he left", "She came. And he left!"),
        ("She came. He left.", "She came.\n\nHe left."),
        ('"It\'s late," she said.', "“It’s late,” she said."),
        ("A well known man.", "A well-known man."),
        ("The cafe\u0301 shut.", "The café shut."),
        ("他来了,她走了.", "他来了；她 走了。"),
        ("他说：「走。」", "他说：“走！”"),
    ],
)
def test_spacing_punctuation_and_a_misspelling_say_nothing(old, new):
    assert change(old, new).says_the_same
    assert ends_with(change(old, new).after, old)


def test_a_word_that_canon_has_is_no_misspelling():
    assert change("She breathed the aether.", "She breathed the ether.", recorded="aether").says_the_same is False
    assert change("It was a vaile.", "It was a vale.", recorded="Orla · place: the vaile").says_the_same is False


def test_a_quote_is_followed_while_its_sentence_stands():
    edit = change("Her eyes were gery. He was male.", "Rain fell.\n\nSo it went. Her eyes were grey. He was female.")
    eyes = edit.follow_quote("eyes were gery")
    assert (eyes.paragraph, eyes.quote) == (3, "eyes were grey") == (3, edit.after.text[eyes.start : eyes.end])
    assert edit.follow_quote("He was") is None
