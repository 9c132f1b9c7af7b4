"""For the writer: the habits of machine prose that the latest chapters have, or else the worst of them all."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from activities.context.memory import Memory
from activities.context.sources import source
from novel_store.book import paths
from novel_store.book.voice import kept_voice
from novel_store.story.machine_prose import MORAL, NAMES, PHRASES, WORDS, lists_of, overuses
from novel_store.story.passages import indexed_text
from schemas.context import Source
from schemas.voice import HeldVoice
from schemas.words import Words, _

_CHAPTERS, _MOST_HABITS, _MOST_LISTED = 3, 5, 8


def machine_habits(memory: Memory, voice: HeldVoice | None) -> Iterator[Source]:
    """Nothing is warned of that the author's own sample has."""
    book, language = memory.book, memory.language
    sample = kept.prose.body.lower() if (kept := kept_voice(book)) else ""
    lately: dict[str, list[str]] = {}
    for number in range(max(1, memory.chapter - _CHAPTERS), memory.chapter):
        prose = indexed_text(book, memory.state, number)
        key = (overuses, prose.sha256, language, sample)
        for each in book.cache.get(key, partial(overuses, prose, language, voice)):
            lately.setdefault(each.habit, []).extend(match[0].lower() for match in each.found)
    if lately:
        habits = [_named(habit, used, sample) for habit, used in lately.items()][:_MOST_HABITS]
        text = _("The latest chapters overuse these: {habits}.", habits=habits)
    else:
        lists = lists_of(language)
        listed = {WORDS: lists.words, PHRASES: lists.phrases}
        own = voice.tics.keys() - listed.keys() if voice else set()
        worst = [habit for habit in lists.habits if habit not in own and habit != MORAL][:_MOST_HABITS]
        habits = [_named(habit, listed.get(habit, []), sample) for habit in worst]
        text = _("These give prose away as a machine's: {habits}.", habits=habits)
    piece = source(book, "machine-prose", "habits", paths.SETUP, text.say(language), _("what models overuse"))
    piece.audiences = ["writer"]
    yield piece


def _named(habit: str, used: list[str], sample: str) -> Words:
    listed = [word for word, __ in Counter(used).most_common() if word not in sample][:_MOST_LISTED]
    if habit in (WORDS, PHRASES) and listed:
        return _("{habit} ({listed})", habit=NAMES[habit], listed=listed)
    return NAMES[habit]
