"""`intent/ai-recognition.json`: the book as extraction understood it, on one page. Others' fields are kept."""

from typing import Any

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.disk.files import to_json
from novel_store.extraction.extracted import extracted_chapters, proposed_voice
from novel_store.extraction.proposed_story import proposed_story
from novel_store.story.rows import end_of
from schemas.base import now
from schemas.errors import InkgateError
from schemas.intent import Recognition

_LISTS = {"entity": "entities", "ledger": "ledger", "knowledge": "ledger"}


def write_recognition(book: Book, writer: Writer, decision: dict[str, Any] | None = None) -> None:
    chapters, voice = extracted_chapters(book), proposed_voice(book)
    if not (chapters or voice or decision):
        return
    try:
        data = book.read(Recognition, paths.RECOGNITION).data()
    except InkgateError:
        if book.has(paths.RECOGNITION):
            return  # Perhaps half-way through an edit. It stays as it is, and `diagnose` reports it.
        data = Recognition().data()
    if decision:
        data["author_decisions"] = [*(data.get("author_decisions") or []), decision]
    else:
        sources = [paths.chapter_paths(number).extracted for number in chapters] + ([paths.VOICE] if voice else [])
        data["source_refs"] = list(dict.fromkeys(data["source_refs"] + sources))
        data["extracted"] |= _as_it_ends(book, chapters[-1]) if chapters else {}
        data["recognized_at"] = now()
        if voice:
            data["inferred_style_profile"] = (data.get("inferred_style_profile") or {}) | voice.data()
    taken = any(isinstance(each, dict) and each.get("confirmed") for each in data.get("author_decisions") or [])
    data["status"] = "PROPOSED" if chapters or voice else "AUTHOR_CONFIRMED" if taken else "REJECTED"
    writer.write(paths.RECOGNITION, to_json(data))


def _as_it_ends(book: Book, last: int) -> dict[str, list[dict[str, Any]]]:
    language = book.language()
    lists: dict[str, list[dict[str, Any]]] = {"entities": [], "facts": [], "ledger": []}
    with proposed_story(book, end_of(last)) as state:
        for row in state.rows("r.kind != 'event' AND r.paragraph > 0"):
            told = {"ref": row.ref, "statement": row.line(language), "chapter": row.chapter, "quote": row.quote}
            lists[_LISTS.get(row.kind, "facts")].append(told)
        summaries = state.query("SELECT since / 2, summary FROM chapters WHERE since <= ?", (state.moment,))
    return lists | {"summaries": [{"chapter": number, "summary": summary} for number, summary in summaries]}
