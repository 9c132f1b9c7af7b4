"""A prompt that opens with the book: its set-up, its summaries and its window."""

from dataclasses import replace
from typing import Any

from activities.context.history import narrowed
from activities.prompts.library import prompt_for
from novel_store.book.folder import Book
from novel_store.story.window import text_of
from schemas.calls import Prompt
from schemas.context import Audience, ContextPackage


def book_prompt(
    book: Book, job: str, package: ContextPackage, audience: Audience, *, chapter: int, **values: Any
) -> Prompt:
    def within(size: int) -> Prompt:
        return book_prompt(book, job, narrowed(book, package, size), audience, chapter=chapter, **values)

    text = {each.label: text_of(book, each) for each in package.window.chapters}
    prompt = prompt_for(job, package, audience, chapter=chapter, text=text, **values)
    return replace(prompt, window=package.window.size, narrowed=within) if text else prompt
