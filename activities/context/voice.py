"""The author's voice, as context: its description and habits for every role, and passages for the writer."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from activities.context.memory import Memory
from activities.context.sources import source
from manuscripts.prose import estimate_tokens
from manuscripts.speech import spoken_share
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.book.voice import KeptVoice, kept_voice, masked, pattern_of
from novel_store.story.machine_prose import tics_in
from novel_store.story.manner import in_words, measure_manner
from novel_store.story.search import find_passages
from schemas.context import Source
from schemas.contract import Contract
from schemas.voice import HeldVoice, Measured
from schemas.words import Words, _

Scene = Literal["talk", "action", "description"]

_SHOWN_TOKENS, _PASSAGE_TOKENS = 1800, 350
_TALK = re.compile(
    r"[说问答谈劝吵骂求告诉议辩审哄]|商量|对质|坦白|交代|\b(?:say|said|ask|tell|told|talk|argu|answer|confess|admit|refus|"
    r"persuad|bargain|question|confront|explain|warn|beg|plead|offer|accus|negotiat)",
    re.IGNORECASE,
)
_ACTION = re.compile(
    r"[追逃跑冲扑砍刺杀撞摔抢夺躲爬跳踢拽砸劈闯奔]|动手|交手|打斗|\b(?:r[ua]n|chas|fle[de]|f(?:i|ou)ght|attack|climb|jump|"
    r"leap|escap|str[iu]c?ke?|grab|thr[oe]w|sho+t|drag|seiz|rush|dash|kick|stab|hurl|spr[ai]ng)(?:s|e|es|ed|n?ing)?\b",
    re.IGNORECASE,
)
_WHY: dict[Scene, Words] = {
    "talk": _("the author's sample: people talking"),
    "action": _("the author's sample: action"),
    "description": _("the author's sample: description"),
}


def habits_of(book: Book, voice: KeptVoice) -> Measured:
    prose, language = voice.prose, book.language()
    return book.cache.get((Measured, prose.sha256, language), lambda: measure_manner(prose, language))


def voice_brief(book: Book) -> Iterator[Source]:
    """It has none of the sample's sentences, since the archivist reads it too."""
    if voice := kept_voice(book):
        language = book.language()
        described = masked(voice.description, voice.names or [], language)
        yield source(book, "voice", "style", paths.VOICE_DESCRIPTION, described, _("the author's voice"))
        habits = "\n".join(line.say(language) for line in in_words(habits_of(book, voice), language))
        yield source(book, "voice-habits", "style", paths.VOICE_SAMPLE, habits, _("measured in the author's sample"))


def sample_passages(book: Book, chapter: int, contract: Contract) -> Iterator[Source]:
    """All of a short sample. Of a longer one, the kinds of scene that the beats have most of, in turn."""
    if not (voice := kept_voice(book)):
        return
    picked = [text for stretch in voice.stretches for text in _passages(stretch)]
    if sum(map(estimate_tokens, picked)) > _SHOWN_TOKENS:
        picked = _suited(picked, contract.beat_lines(), chapter)
    for number, text in enumerate(picked, 1):
        shown = masked(text, voice.names or [], book.language())
        piece = source(book, f"sample-{number}", "samples", paths.VOICE_SAMPLE, shown, _WHY[scene_of(text)])
        piece.audiences = ["writer"]
        yield piece


def _passages(paragraphs: list[str]) -> list[str]:
    passages = [""]
    for paragraph in paragraphs:
        passages += [""] if estimate_tokens(passages[-1]) >= _PASSAGE_TOKENS else []
        passages[-1] += f"\n\n{paragraph}"
    return [passage.strip() for passage in passages]


def scene_of(passage: str) -> Scene:
    if spoken_share(passage, "characters") >= 0.3:
        return "talk"
    return "action" if len(_ACTION.findall(passage)) >= max(2, estimate_tokens(passage) / 150) else "description"


def _suited(passages: list[str], beats: list[str], chapter: int) -> list[str]:
    """Each chapter starts further on in the sample, so that no one passage marks the whole book."""
    wanted = Counter[Scene](
        "action" if _ACTION.search(beat) else "talk" if _TALK.search(beat) else "description" for beat in beats
    )
    start = chapter * 3 % len(passages)
    turned, ranked = passages[start:] + passages[:start], list[tuple[float, str]]()
    for scene in _WHY:
        own = (text for text in turned if scene_of(text) == scene)
        ranked += [(place / (wanted[scene] + 0.3), text) for place, text in enumerate(own, 1)]
    picked, room = list[str](), _SHOWN_TOKENS
    for __, text in sorted(ranked, key=lambda pair: pair[0]):
        if not picked or estimate_tokens(text) <= room:
            picked.append(text)
            room -= estimate_tokens(text)
    return picked


def held_voice(book: Book) -> HeldVoice | None:
    if not (voice := kept_voice(book)):
        return None
    tics = book.cache.get((HeldVoice, voice.prose.sha256), lambda: tics_in(voice.prose, book.language()))
    return HeldVoice(
        habits=habits_of(book, voice), tics=tics, names=voice.names or [], is_of_the_book=voice.names is None
    )


def foreign_names(memory: Memory, names: list[str], contract: Contract, wanted: list[Source]) -> list[str]:
    """A name that the book, its plan or its notes already have is the story's own."""
    told = [piece.text for piece in wanted if piece.section != "samples"]
    known = "\n".join([*contract.lines().values(), *contract.cast, *told, *(name for name, __ in memory.state.names)])
    return [
        name
        for name in names
        if not pattern_of([name]).search(known) and not any(find_passages(memory.book, memory.state, [[name]]))
    ]
