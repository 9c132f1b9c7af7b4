"""Applying an editor's patch to numbered paragraphs."""

from activities.checks.chatter import is_finished, paragraphs_of
from novel_store.prose import Prose
from schemas.replies import Edit


def apply_patch(prose: Prose, edits: list[Edit]) -> Prose:
    """Raise ValueError, in words that the editor can act on, if the patch cannot be applied whole."""
    count = len(prose.paragraphs)
    replaced: dict[int, list[str]] = {}
    inserted: dict[int, list[str]] = {}
    for edit in edits:
        if not (0 if edit.action == "insert_after" else 1) <= edit.paragraph <= count:
            raise ValueError(f"there is no paragraph {edit.paragraph}; they run from 1 to {count}")
        new = [] if edit.action == "cut" else _new_paragraphs(edit, prose)
        if edit.action == "insert_after":
            inserted.setdefault(edit.paragraph, []).extend(new)
        elif replaced.setdefault(edit.paragraph, new) is not new:
            raise ValueError(f"paragraph {edit.paragraph} is replaced or cut twice")
    paragraphs = list(inserted.get(0, []))
    for old in prose.paragraphs:
        paragraphs += replaced.get(old.paragraph, [old.text]) + inserted.get(old.paragraph, [])
    if not paragraphs:
        raise ValueError("the edits leave no text")
    heading = prose.text[: len(prose.text) - len(prose.body)].rstrip()
    return Prose("\n\n".join([heading, *paragraphs]))


def _new_paragraphs(edit: Edit, prose: Prose) -> list[str]:
    new = paragraphs_of(edit.text.strip().removeprefix(f"[{edit.paragraph}]"))
    if not new:
        raise ValueError(f"the {edit.action} at paragraph {edit.paragraph} has no text")
    # A line that leads into the next with a colon, or a scene break, is whole as it stands.
    whole = is_finished(new[-1]) or new[-1].endswith((":", "："))
    if not whole and (edit.action != "replace" or is_finished(prose.paragraphs[edit.paragraph - 1].text)):
        raise ValueError(f"the new text at paragraph {edit.paragraph} stops in the middle of a sentence")
    return new
