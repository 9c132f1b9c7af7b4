"""Reading one part of the author's setting notes: what they propose, each with its sentence, and what is secret."""

import re
from collections.abc import Iterator
from itertools import pairwise

from activities.archiving import MAX_TOKENS, items_of
from activities.checks.quotes import locate, span_of
from activities.context.lookup import Excerpt, look_up
from activities.context.memory import Memory
from activities.context.written_chapter import facts_for
from activities.llm.caller import Caller, Misquote
from activities.prompts.library import prompt_for
from activities.reviewing import misquote
from manuscripts.prose import Prose, estimate_tokens
from manuscripts.readers.notes import sentences_of
from novel_store.book.folder import Book
from novel_store.notes.secrecy import marked_secret, own_terms
from novel_store.story.index import story
from novel_store.story.search_terms import telling_terms
from novel_store.story.state import State
from schemas.delta import Change, Entity, Fact, Knowledge, Move
from schemas.findings import Evidence, Span
from schemas.notes import LADDER, Block, Clash, Secret
from schemas.replies import SeenLadder, Setting

_PASSAGE_TOKENS = 3000


async def read_part(book: Book, blocks: list[Block], number: int, caller: Caller) -> list[Block]:
    part, chapter = Part(blocks), book.next_chapter()
    with story(book) as state:
        package = facts_for(Memory(book, state, chapter, book.language(), []), part.prose)
        passages = _passages(book, state, part.prose) if chapter > 1 else []
    prompt = prompt_for("setting", package, "others", chapter=chapter, blocks=part.numbered(), passages=passages)
    answers = await caller.answers(
        "archivist",
        f"notes{number}",
        prompt,
        Setting,
        max_tokens=MAX_TOKENS,
        check=part.items,
        misquotes=part.misquotes,
    )
    return part.read(answers[-1], passages)


def _passages(book: Book, state: State, prose: Prose) -> list[Excerpt]:
    """What the chapters say on each sentence, while there is room."""
    found, room = list[Excerpt](), _PASSAGE_TOKENS
    for excerpt in (each for sentence in prose.sentences for each in look_up(book, state, sentence.text.split(), 1)):
        if not any(map(excerpt.overlaps, found)):
            if (room := room - estimate_tokens(excerpt.shown)) < 0:
                break
            found.append(excerpt)
    return found


class Part:
    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self._places = [(at, place) for at, block in enumerate(blocks) for place in range(1, len(block.lines) + 1)]
        """For each paragraph, its block and its place there."""
        self.prose = Prose.of("-", [line for block in blocks for line in block.lines])

    def numbered(self) -> list[tuple[str, list[str]]]:
        lines = iter(self.prose.numbered().split("\n"))
        return [(block.heading, [next(lines) for __ in block.lines]) for block in self._blocks]

    def items(self, answer: Setting) -> list[Change]:
        ladders = [self._ladder(number, seen) for number, seen in enumerate(answer.ladders, 1)]
        return [*items_of(answer, self.prose), *ladders]

    def misquotes(self, answer: Setting) -> list[Misquote]:
        lost = [item.claimed_quote or "" for item in self.items(answer) if not item.span]
        lost += [seen.quote for seen in answer.hidden if not locate(self.prose, seen.paragraph, seen.quote)]
        return [misquote(self.prose, quote) for quote in lost]

    def read(self, answer: Setting, passages: list[Excerpt]) -> list[Block]:
        blocks = [Block(heading=block.heading, lines=block.lines) for block in self._blocks]
        items = self.items(answer)
        hidden = list(self._hidden(answer, items))
        for span, name in hidden:
            secrets = self._block_of(blocks, span).secrets
            known = {secret.quote for secret in secrets}
            secrets += (Secret(quote=each, name=name) for each in self._sentences(span) if each not in known)
        telling = self._telling([span for span, __ in hidden], items)
        for item in items:
            if not item.span:
                blocks[0].items.append(item)
            elif told := _without_secrets(item, [span for span, __ in hidden], telling):
                told.span = self._in_its_block(item.span)
                self._block_of(blocks, item.span).items.append(told)
        for seen in answer.clashes:
            said, against = locate(self.prose, seen.paragraph, seen.quote), _earlier(passages, seen.earlier)
            if said and against:
                self._block_of(blocks, said).clashes.append(Clash(span=self._in_its_block(said), against=against))
        return blocks

    def _block_of(self, blocks: list[Block], span: Span) -> Block:
        return blocks[self._places[span.paragraph - 1][0]]

    def _in_its_block(self, span: Span) -> Span:
        quote, place = self._sentences(span)[0], self._places[span.paragraph - 1][1]
        return Span(text_sha256="", paragraph=place, start=0, end=0, quote=quote)

    def _sentence_spans(self, paragraph: int) -> Iterator[Span]:
        line, at = self.prose.paragraphs[paragraph - 1], 0
        for sentence in sentences_of(line.text):
            at = line.text.index(sentence, at) + len(sentence)
            yield span_of(self.prose, paragraph, line.start + at - len(sentence), line.start + at)

    def _sentences(self, span: Span) -> list[str]:
        return [each.quote for each in self._sentence_spans(span.paragraph) if each.overlaps(span)] or [span.quote]

    def _hidden(self, answer: Setting, items: list[Change]) -> Iterator[tuple[Span, str]]:
        """Each secret stretch, with its entry's name. A quote that is not found hides its whole paragraph."""
        entries = [(item.span, item.name) for item in items if _is_secret(item) and isinstance(item, Move)]
        said = [(seen, seen.name) for seen in answer.ledger if seen.ledger == "secret" and not seen.reader_knows]
        for seen, name in (*said, *((seen, seen.secret) for seen in answer.hidden)):
            if span := locate(self.prose, seen.paragraph, seen.quote):
                whole = [each for each in self._sentence_spans(span.paragraph) if each.overlaps(span)] or [span]
                clause = re.search(r"[^,，]*$", self.prose.text[whole[0].start : span.start])
                yield (
                    span_of(self.prose, span.paragraph, span.start - len(clause[0] if clause else ""), whole[-1].end),
                    name,
                )
            elif 0 < seen.paragraph <= len(self._places):
                yield from ((each, name) for each in self._sentence_spans(seen.paragraph))
        for line, (at, __) in zip(self.prose.paragraphs, self._places, strict=True):
            marked = marked_secret(self._blocks[at].heading, line.text, guessing=False)
            name = next((name for span, name in entries if span and span.paragraph == line.paragraph), "")
            yield from ((each, name) for each in self._sentence_spans(line.paragraph) if each.quote in marked)

    def _telling(self, hidden: list[Span], items: list[Change]) -> set[str]:
        """The words of the secrets' truths that the notes have nowhere else."""
        said = self.prose.text
        for span in hidden:
            said = said[: span.start] + " " * (span.end - span.start) + said[span.end :]
        truths = (item.text or "" for item in items if isinstance(item, Move) and _is_secret(item))
        return own_terms("\n".join(truths)) - set(telling_terms(said))

    def _ladder(self, number: int, seen: SeenLadder) -> Fact:
        """It counts as located only if every rank is in the notes."""
        span = locate(self.prose, seen.paragraph, seen.quote)
        missing = next((rank for rank in seen.ranks if rank.casefold() not in self.prose.body.casefold()), None)
        start = self.prose.paragraphs[span.paragraph - 1].start if span else 0
        return Fact(
            id=f"r{number}",
            subject=seen.subject,
            aspect="rule",
            key=seen.key,
            value=LADDER.join(_as_listed(seen.ranks, self.prose.text[start:])),
            span=None if missing else span,
            claimed_quote=missing or (None if span else seen.quote),
        )


def _as_listed(ranks: list[str], text: str) -> list[str]:
    """Ranks that the notes give as a list keep its order. Only which end is the lowest is the model's to say."""
    folded = text.casefold()
    starts = {
        rank: re.search(rf"(?m)^\W*\d*\W*(?:\w{{1,8}}[:：、] ?)?{re.escape(rank.casefold())}", folded) for rank in ranks
    }
    places = {rank: found.end() for rank, found in starts.items() if found}
    if len(places) < len(ranks):
        places = {rank: folded.find(rank.casefold()) for rank in ranks}
        found = sorted(ranks, key=places.__getitem__)
        gaps = (folded[places[one] + len(one) : places[other]] for one, other in pairwise(found))
        if not all(re.fullmatch(r"\W+(?:and |then )?|[和与及]", gap) for gap in gaps):
            return ranks
    listed = sorted(ranks, key=places.__getitem__)
    rising = sum(places[one] < places[other] for one, other in pairwise(ranks))
    return listed if 2 * rising >= len(ranks) - 1 else listed[::-1]


def _is_secret(item: Change) -> bool:
    return isinstance(item, Knowledge) or (isinstance(item, Move) and item.ledger == "secret")


def _without_secrets(item: Change, hidden: list[Span], telling: set[str]) -> Change | None:
    """The writer reads cards and facts, so none may rest on a secret, or have a word that only a secret has."""

    def tells(words: str) -> bool:
        return not telling.isdisjoint(telling_terms(words))

    if _is_secret(item):
        return item.model_copy()
    rests = any(item.span and span.overlaps(item.span) for span in hidden)
    if isinstance(item, Entity):
        aliases = [] if rests else [alias for alias in item.aliases if not tells(alias)]
        description = "" if rests or tells(item.description) else item.description
        return item.model_copy(update={"aliases": aliases, "description": description})
    said = item.model_dump(include={"key", "value", "name", "text", "gain", "trigger"}, exclude_none=True)
    return None if rests or tells("\n".join(said.values())) else item.model_copy()


def _earlier(passages: list[Excerpt], quote: str) -> Evidence | None:
    for passage in passages:
        if span := locate(prose := Prose.of("-", [passage.text]), 0, quote):
            sentence = "".join(each.text for each in prose.sentences if each.start < span.end and span.start < each.end)
            place = None if passage.extra else passage.paragraph
            return Evidence(
                ref=f"{passage.chapter}.p{passage.paragraph}", chapter=passage.chapter, quote=sentence, paragraph=place
            )
    return None
