"""The sentences that notes themselves mark as secret, and whether a plan calls for one."""

import re
from collections.abc import Iterable

from manuscripts.readers.notes import sentences_of
from novel_store.story.search_terms import telling_terms

_WORD = (
    r"(?:[秘祕机機保]密|[隐隱]秘|真相|真[实實]身份|隐藏身份|隐藏设定|暗[线線]|底牌|伏[笔筆]|[剧劇]透|谜底|反转|信息差"
    r"|\b(?:secrets?|spoilers?|twists?|reveals?|the truth|(?:true|real|hidden) identit(?:y|ies)|foreshadowing)\b)"
)
_HEADING = re.compile(rf"(?:[\W\d一二三四五六七八九十与和及]|核心|重要|隐藏|设定|and|the|plot|{_WORD})+", re.IGNORECASE)
_LIKELY_HEADING = re.compile(rf"(?:[^《]{{0,8}}|\S+ )?{_WORD}.{{0,8}}", re.IGNORECASE)
_DECLARED = re.compile(
    rf"{_WORD}(?:[(（][^)）]*[)）]|[\d一二三四五六七八九十 ]*)[:：】\])）]"
    r"|(?:暂不|暫不|不要|先别)(?:向读者|提前)?(?:透露|揭|公开|公開|写出|点破|让读者)"
    r"|[读讀]者(?:暂时|暂|还|尚|也|并)?不|[章卷期局](?:[之以]?后|时|左右)?(?:才|再|方)?(?:能|会|可)?揭"
    r"|\b(?:do not|don't|not to be) reveal|\breaders? (?:\w+ )?(?:not|\w+n't)|\brevealed (?:only )?(?:in|at) ",
    re.IGNORECASE,
)
_SUGGESTED = re.compile(
    rf"{_WORD}|其[实實]|[实實][为為则則]|实际上|真凶|幕后|[卧臥]底|内奸|瞒着|隐瞒|暗中"
    r"|[无無没]有?人知|[谁誰][也都]不知|不为人知|只有.{1,12}知[道情晓]"
    r"|\b(?:secretly|in truth|in reality|unbeknownst|unknown to|(?:is|was|are) (?:really|actually|in fact)"
    r"|(?:nobody|no one|no-one) (?:else |yet )?(?:knows|suspects)|only \w+(?: \w+)? knows?|does(?: not|n't) know)\b",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(r"此事|此[点节]|[这這][一件]?[点點事是]|以上|\bthis\b|\b(?:it|that)\W*$", re.IGNORECASE)
_ASIDE = re.compile(r"[(（][^()（）:：]*[)）]")
_CALLED_FOR = 0.6


def marked_secret(heading: str, line: str, *, guessing: bool) -> list[str]:
    """All under a heading such as "Secrets", and else the line from the marked sentence on.

    Where no model has read the line, `guessing` also goes by words such as "in truth". A short remark, such as "Nobody
    knows this.", is about the sentence before it.
    """
    sentences = sentences_of(line)
    for name in heading.split(" / "):
        says_so = re.search(_WORD, name, re.IGNORECASE) and (
            _HEADING.fullmatch(name) or (guessing and _LIKELY_HEADING.fullmatch(name))
        )
        if says_so or _DECLARED.search(name):
            return sentences
    for at, sentence in enumerate(sentences):
        if _DECLARED.search(sentence) or (guessing and _SUGGESTED.search(sentence)):
            is_remark = (len(own_terms(sentence)) < 2 or bool(_POINTS_BACK.search(sentence))) and not re.search(
                "[:：]", sentence
            )
            return sentences[max(0, at - is_remark) :]
    return []


def own_terms(secret: str) -> set[str]:
    """Less the words that only say that it is one."""
    secret = _ASIDE.sub(lambda aside: " " if _DECLARED.search(aside[0]) else aside[0], secret)
    return set(telling_terms(_SUGGESTED.sub(" ", _DECLARED.sub(" ", secret))))


def is_called_for(terms: set[str], demands: Iterable[str]) -> bool:
    """Whether one of a contract's demands says much of what only the secret says."""
    return any(len(terms.intersection(telling_terms(line))) >= max(2, _CALLED_FOR * len(terms)) for line in demands)
