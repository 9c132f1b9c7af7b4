"""Applying an editor's patch to numbered paragraphs."""

import re

from activities.checks.edges import looks_cut, passage_of
from manuscripts.prose import Prose, sentences_in
from schemas.errors import Wrong
from schemas.replies import Edit
from schemas.words import _

_NUMBERED = re.compile(r"^\s*\[\d+\] ?")
_SOME_WORDS, _WHOLE_SENTENCE = 9, 20
"""In bytes, which weighs a Chinese character as three letters."""


def apply_patch(prose: Prose, edits: list[Edit]) -> Prose:
    """Raise ValueError, in words that the editor can act on, if the patch cannot be applied whole."""
    count = len(prose.paragraphs)
    replaced: dict[int, list[str]] = {}
    inserted: dict[int, list[str]] = {}
    for edit in edits:
        if not (0 if edit.action == "insert_after" else 1) <= edit.paragraph <= count:
            raise Wrong(
                _("there is no paragraph {number}; they run from 1 to {count}", number=edit.paragraph, count=count)
            )
        new = [] if edit.action == "cut" else _new_paragraphs(edit, prose)
        if edit.action == "insert_after":
            inserted.setdefault(edit.paragraph, []).extend(new)
        elif replaced.setdefault(edit.paragraph, new) is not new:
            raise Wrong(_("paragraph {number} is replaced or cut twice", number=edit.paragraph))
    if not inserted and len(replaced) == count and not any(replaced.values()):
        raise Wrong(_("the edits leave no text"))
    return _spliced(prose, replaced, inserted)


def with_paragraphs(prose: Prose, first: int, last: int, text: str) -> Prose:
    """This text in the place of those paragraphs. A blank one cuts them."""
    lines = [_NUMBERED.sub("", line) for line in text.strip().split("\n")]
    # A model may write out the neighbours too, which would then stand twice.
    neighbours = {each.text for each in prose.paragraphs if each.paragraph in (first - 1, last + 1)}
    new = "\n".join(line for line in lines if line.strip() not in neighbours)
    edits = [Edit(action="cut", paragraph=number, text="") for number in range(first, last)]
    return apply_patch(prose, [*edits, Edit(action="replace" if text.strip() else "cut", paragraph=last, text=new)])


def with_words(prose: Prose, start: int, end: int, text: str) -> Prose | None:
    """This text in the place of those words, and every other character as it was. None if it retells its neighbours."""
    before, after = prose.text[:start], prose.text[end:]
    head, tail = before.rpartition("\n")[2], after.partition("\n")[0]
    new = "\n".join(filter(None, (_NUMBERED.sub("", line).strip() for line in text.split("\n"))))
    if bracketed := re.search("⟦(.*)⟧", new, re.DOTALL):
        new = bracketed[1].strip()
    # A model may write out the words on either side too, which would then stand twice.
    new = new[_overlap(head, new) :].lstrip()
    new = new[: len(new) - _overlap(new, tail)].rstrip()
    beside = (each for each in sentences_in(head) + sentences_in(tail) if len(each.encode()) > _WHOLE_SENTENCE)
    if any(each in new and each not in prose.text[start:end] for each in beside):
        return None
    if not new and (head.endswith(" ") or not head.strip()):
        after = after.removeprefix(" ")
    indent = head.removesuffix(head.lstrip())
    made = Prose(before + new.replace("\n", ("\n\n" if "\n\n" in prose.body.strip() else "\n") + indent) + after)
    return made if made.paragraphs else None


def _overlap(left: str, right: str) -> int:
    """How much of the end of one begins the other, if that is more than chance: some words, or bare punctuation."""
    shared = next((right[:n] for n in range(min(len(left), len(right)), 0, -1) if left.endswith(right[:n])), "")
    return len(shared) if len(shared.encode()) >= _SOME_WORDS or not any(map(str.isalnum, shared)) else 0


def within(edits: list[Edit], first: int, last: int) -> list[Edit]:
    """Those that touch nothing else."""
    if not (kept := [edit for edit in edits if first - (edit.action == "insert_after") <= edit.paragraph <= last]):
        raise Wrong(_("only paragraphs {first} to {last} may change", first=first, last=last))
    return kept


def _spliced(prose: Prose, replaced: dict[int, list[str]], inserted: dict[int, list[str]]) -> Prose:
    """Every other byte stays. New lines take the indent of their neighbour, and the spacing that it has."""
    text, paragraphs = prose.text, prose.paragraphs
    starts = [text.rfind("\n", 0, paragraph.start) + 1 for paragraph in paragraphs]
    gaps = [text[paragraph.end : start] for paragraph, start in zip(paragraphs, starts[1:], strict=False)]
    pieces, owed = list[str](), ""
    for place, old in enumerate(paragraphs):
        before = inserted.get(0, []) if place == 0 else []
        lines = before + replaced.get(old.paragraph, [old.text]) + inserted.get(old.paragraph, [])
        if lines:
            indent = text[starts[place] : old.start]
            spacing = min(gaps[max(place - 1, 0) : place + 1], key=len, default="\n\n")[:2]
            pieces += [owed if pieces else "", spacing.join(indent + line for line in lines)]
            owed = ""
        # Where a line is cut, the wider of its two gaps stays, so that stanzas do not run together.
        owed = max([owed, *gaps[place : place + 1]], key=len)
    return Prose(text[: starts[0]] + "".join(pieces))


def _new_paragraphs(edit: Edit, prose: Prose) -> list[str]:
    if edit.action == "replace" and edit.text.strip() == (same := prose.paragraphs[edit.paragraph - 1].text):
        return [same]
    new = passage_of(edit.text.strip().removeprefix(f"[{edit.paragraph}]"))
    if not new:
        raise Wrong(_("the {action} at paragraph {number} has no text", action=edit.action, number=edit.paragraph))
    if looks_cut(new[-1]) and (edit.action != "replace" or not _runs_on(prose, edit.paragraph)):
        raise Wrong(_("the new text at paragraph {number} stops in the middle of a sentence", number=edit.paragraph))
    return new


def _runs_on(prose: Prose, number: int) -> bool:
    """A line of verse, or a greeting, ends with no full stop, and so may the line that replaces it."""
    old = prose.paragraphs[number - 1].text
    return old[-1].isalnum() or looks_cut(old)
