import random

import pytest

from activities.checks.patches import apply_patch, with_words
from manuscripts.prose import Prose
from schemas.replies import Edit

SONG = "# One\nShe sang.\n\n    Row, my love,\n    row to me,\n    over the sea.\n\n\nNobody came.\n"


@pytest.mark.parametrize(
    ("action", "paragraph", "text", "old", "new"),
    [
        ("replace", 5, "Bram came.", "Nobody came.", "Bram came."),
        ("replace", 3, "sail to me,", "row to me,", "sail to me,"),
        ("insert_after", 2, "Row, my dear!", "my love,\n", "my love,\n    Row, my dear!\n"),
        ("insert_after", 0, "Night fell.", "She sang.", "Night fell.\n\nShe sang."),
        ("insert_after", 5, "She left.", "Nobody came.", "Nobody came.\n\nShe left."),
        ("cut", 2, "", "    Row, my love,\n", ""),
        ("cut", 4, "", "    over the sea.\n", ""),
        ("cut", 1, "", "She sang.\n\n", ""),
    ],
)
def test_verse_keeps_its_lines_and_its_indent(action, paragraph, text, old, new):
    patched = apply_patch(Prose(SONG), [Edit(action=action, paragraph=paragraph, text=text)])
    assert patched.text == SONG.replace(old, new)


def test_a_replacement_changes_no_other_byte():
    rng = random.Random(1)
    for _ in range(200):
        lines = [rng.choice(["", "  ", "\u3000\u3000"]) + f"第{n}句。" + "\n" * rng.randint(1, 3) for n in range(1, 9)]
        prose, chosen = Prose("# 一\n\n" + "".join(lines)), rng.sample(range(1, 9), rng.randint(1, 4))
        expected = prose.text
        for n in chosen:
            expected = expected.replace(f"第{n}句。", f"新{n}句。")
        edits = [Edit(action="replace", paragraph=n, text=f"新{n}句。") for n in chosen]
        assert apply_patch(prose, edits).text == expected


@pytest.mark.parametrize(
    ("words", "reply", "line"),
    [
        ("the old bell", "a gong", "She heard a gong, and ran. Nobody else was awake."),
        ("the old bell", "She heard a gong, and ran.", "She heard a gong, and ran. Nobody else was awake."),
        ("the old bell", "She saw ⟦a gong⟧, and hid.", "She heard a gong, and ran. Nobody else was awake."),
        ("ran", "hid.", "She heard the old bell, and hid. Nobody else was awake."),
        ("old", "", "She heard the bell, and ran. Nobody else was awake."),
        ("the old bell", "A gong. Nobody else was awake. She ran.", None),
    ],
)
def test_only_the_selected_words_change_whatever_the_model_writes(words, reply, line):
    prose = Prose.of("T", ["Before.", "She heard the old bell, and ran. Nobody else was awake.", "After."])
    start = prose.text.index(words)
    made = with_words(prose, start, start + len(words), reply)
    assert (made and made.text) == (line and Prose.of("T", ["Before.", line, "After."]).text)
