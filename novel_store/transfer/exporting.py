"""What an export holds: the book's chapters, extras and volumes, in order, or a part of them."""

from collections import defaultdict

from manuscripts.headings import Kind
from manuscripts.lines import printable
from manuscripts.manuscript import Section, language_in, listed
from manuscripts.opening import with_heading
from manuscripts.prose import Prose
from manuscripts.writers.edition import Edition
from novel_store.book.extras import slots
from novel_store.book.folder import Book
from novel_store.book.paths import chapter_paths
from novel_store.plans.tree import volumes
from novel_store.rewrites.adoption import is_edited
from novel_store.settlement.open_chapters import open_chapters
from schemas.errors import InkgateError
from schemas.words import NOTHING, _, ngettext, sentences


def edition_of(
    book: Book, *, volume: int | None = None, chapters: range | None = None, drafts: bool = False
) -> Edition:
    unsettled = {c.number: c.text_path for c in open_chapters(book) if c.text_path and not book.is_settled(c.number)}
    numbers = sorted({*book.settled(), *(unsettled if drafts else ())})
    whole = _order(book, numbers)
    sections = _volume(whole, volume) if volume else _between(whole, chapters) if chapters else whole
    chosen = {section.number: section for section in sections if section.kind == "chapter" and section.number}
    if not chosen:
        raise _nothing_to_export(numbers, has_drafts=bool(unsettled) and not drafts)
    edited = [number for number in chosen if number not in unsettled and is_edited(book, number)]
    for number, section in chosen.items():
        own = chapter_paths(number).manuscript
        path = unsettled.get(number) or (own if drafts and number in edited else _settled_path(book, number))
        text = _section("chapter", with_heading(Prose(book.text(path)), number))
        section.heading, section.paragraphs = text.heading, text.paragraphs
    blank = [number for number, section in chosen.items() if not section.paragraphs]
    language = language_in(list(chosen.values()))
    for section in sections:
        section.heading = section.title(0, language) or _("Extra").say(language)
    warnings = [_("Chapter {number} has only its heading: it has yet to be written.", number=n) for n in blank[:8]]
    irrecoverable = [number for number in edited if not book.has(book.archived(number))]
    if (left_out := [number for number in edited if number not in irrecoverable]) and not drafts:
        warnings.append(
            ngettext(
                "Your edits to chapter {chapters} are left out until `inkgate sync` takes them in.",
                "Your edits to chapters {chapters} are left out until `inkgate sync` takes them in.",
                len(left_out),
                chapters=listed(left_out),
            )
        )
    if (shown := listed(irrecoverable)) and not drafts:
        warnings.append(
            ngettext(
                "The settled text of chapter {chapters} is lost, so it is exported with your edits.",
                "The settled text of chapters {chapters} is lost, so they are exported with your edits.",
                len(irrecoverable),
                chapters=shown,
            )
        )
    if chapters and chapters[-1] > numbers[-1]:
        warnings.append(_("The book ends at chapter {last}.", last=numbers[-1]))
    if drafted := [number for number in chosen if number in unsettled]:
        warnings.append(
            ngettext(
                "Chapter {chapters} is a draft, not yet settled.",
                "Chapters {chapters} are drafts, not yet settled.",
                len(drafted),
                chapters=listed(drafted),
            )
        )
    return Edition(" ".join(printable(book.setup().project_title).split()) or "-", language, sections, warnings)


def _settled_path(book: Book, number: int) -> str:
    return stored if book.has(stored := book.archived(number)) else chapter_paths(number).manuscript


def _section(kind: Kind, prose: Prose) -> Section:
    paragraphs = [text for paragraph in prose.paragraphs if (text := printable(paragraph.text).strip())]
    return Section(kind, " ".join(printable(prose.title).split()), paragraphs)


def _order(book: Book, numbers: list[int]) -> list[Section]:
    """The chapters are left blank, so that only those that are asked for are read."""
    placed: dict[int, list[Section]] = defaultdict(list)
    last, imported = max(numbers, default=0), [slot.after for slot in slots(book) if slot.kind == "volume"]
    for slot in slots(book):
        if book.holds(slot.path):
            placed[min(slot.after, last)].append(_section(slot.kind, book.prose(slot.path)))
    for planned in volumes(book):
        start = planned.span.start
        # The plan's volumes take over from the import's at the first that Inkgate began.
        if start <= last and (not imported or (start - 1 > imported[-1] and book.has(chapter_paths(start).contract))):
            placed[start - 1].append(Section("volume", " ".join(printable(planned.part.title).split()), []))
    sections, present = placed[0], set(numbers)
    for number in range(1, last + 1):
        sections += [Section("chapter", "", [], number)] if number in present else []
        sections += placed.get(number, [])
    for number, section in enumerate((section for section in sections if section.kind == "volume"), 1):
        section.number = number
    return sections


def _volume(whole: list[Section], number: int) -> list[Section]:
    """Whatever comes before the first volume goes with it."""
    starts = [at for at, section in enumerate(whole) if section.kind == "volume"]
    if number > len(starts):
        raise InkgateError(
            _(
                "There is no volume {number}: the book has {count}. Give another, or a range in --chapters.",
                number=number,
                count=len(starts),
            )
        )
    bounds = [0, *starts[1:], len(whole)]
    return whole[bounds[number - 1] : bounds[number]]


def _between(whole: list[Section], chapters: range) -> list[Section]:
    """With the extras among them, and those before or after them if they begin or end the book."""
    every = [at for at, section in enumerate(whole) if section.kind == "chapter"]
    if not (wanted := [at for at in every if (whole[at].number or 0) in chapters]):
        return []
    start, stop = 0 if wanted[0] == every[0] else wanted[0], len(whole) if wanted[-1] == every[-1] else wanted[-1] + 1
    return [section for section in whole[:start] if section.kind == "volume"][-1:] + whole[start:stop]


def _nothing_to_export(numbers: list[int], *, has_drafts: bool) -> InkgateError:
    ends = _("The book ends at chapter {last}.", last=numbers[-1]) if numbers else None
    ends = ends or _("No chapter is settled yet.")
    hint = _("--drafts adds the open ones.") if has_drafts else NOTHING
    return InkgateError(sentences(_("There is nothing to export."), ends, hint), next_command="inkgate status")
