import pytest

from novel_store.bookwide.headings import numeral_in
from novel_store.bookwide.look_alikes import Finder, Spelling


def renamed(old, new, text, **more):
    finder = Finder([Spelling(old, new)], **more)
    finder.learn([text])
    return finder.renamed(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("林默看着林默然。", "陈远看着林默然。"),
        ("林默然后走了。", "陈远然后走了。"),
        ("林默然笑了。林默然后退一步，林默没动。", "林默然笑了。林默然后退一步，陈远没动。"),
        ("森林默默地生长，林默认为不对。", "森林默默地生长，陈远认为不对。"),
        ("林默默默点头，林默的剑断了。", "陈远默默点头，陈远的剑断了。"),
        ("林默心想，林默天生如此。", "陈远心想，陈远天生如此。"),
        ("林默风说：“林默！”", "林默风说：“陈远！”"),
    ],
)
def test_chinese_look_alikes_need_no_card(text, expected):
    assert renamed("林默", "陈远", text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Will said he will come.", "Tom said he will come."),
        ("“Will you stay, Will?”", "“Will you stay, Tom?”"),
        ("Will Orla come? Will nodded.", "Will Orla come? Tom nodded."),
        ("Will's hat and _Will_’s coat. Will’ll go.", "Tom's hat and _Tom_’s coat. Tom’ll go."),
        ("William and Willow met Will.", "William and Willow met Tom."),
        ("“WILL!” she cried. “I WILL NOT.”", "“TOM!” she cried. “I WILL NOT.”"),
        ("He read his Last Will to Will.", "He read his Last Will to Tom."),
        ("Will-o'-the-wisps led Will on.", "Will-o'-the-wisps led Tom on."),
        ("她对Will说。", "她对Tom说。"),
    ],
)
def test_will_is_not_always_a_name(text, expected):
    assert renamed("Will", "Tom", text) == expected


def test_months_contractions_possessives_and_things():
    assert renamed("May", "Ida", "In May, May left. May I? On May 5.") == "In May, Ida left. May I? On May 5."
    assert renamed("Don", "Ray", "Don't, Don.") == "Don't, Ray."
    assert renamed("James", "Tom", "James' hat. ‘Go, James’ she said.") == "Tom's hat. ‘Go, Tom’ she said."
    assert renamed("brass key", "iron key", "Brass key! The brass key.") == "Iron key! The iron key."
    assert renamed("O'Neil", "Shaw", "O’Neil and O'Neil") == "Shaw and Shaw"


def test_a_famous_name_is_not_hidden_by_the_dictionary():
    assert renamed("赵云", "陈风", "赵云引军而去，赵云挺枪。") == "陈风引军而去，陈风挺枪。"
    assert renamed("张三", "李四", "张三去见张三丰。") == "李四去见张三丰。"


def test_the_author_has_the_last_word():
    text = "林默然说，林默言而无信，林默然笑道。"
    assert renamed("林默", "陈远", text, also=["林默然"], but=["林默言"]) == "陈远然说，林默言而无信，陈远然笑道。"
    assert renamed("林默", "陈远", text, also=["林默然"], but=["林默然笑"]) == "陈远然说，陈远言而无信，林默然笑道。"


@pytest.mark.parametrize(
    ("heading", "following"),
    [
        ("第9章 九层塔", "第10章 九层塔"),
        ("第九十九回 归", "第一百回 归"),
        ("第009章", "第010章"),
        ("第１９章", "第２０章"),
        ("第一〇九章", "第一一〇章"),
        ("Chapter 9: The 9 Lives", "Chapter 10: The 9 Lives"),
        ("CHAPTER XIX.", "CHAPTER XX."),
        ("Chapter Twenty: One", "Chapter Twenty-One: One"),
        ("12. The Mill", "13. The Mill"),
    ],
)
def test_a_heading_keeps_its_manner(heading, following):
    numeral = numeral_in(text := f"# {heading}\n\nText.\n")
    end = numeral.start + len(numeral.written)
    assert text[2 : numeral.start] + numeral.respelled(numeral.value + 1) + text[end:-8] == following


def test_a_title_that_only_has_a_number_in_it_is_no_heading_to_renumber():
    assert not numeral_in("# The 39 Steps\n\nText.\n")
    assert not numeral_in("Chapter 3 was the worst.\n")
