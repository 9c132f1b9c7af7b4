"""Telling a model's remarks from its prose, and a finished sentence from a cut one."""

import re

from novel_store.prose import Prose

_ABOUT_THE_TEXT_EN = r"(?:chapter|draft|prose|revision|revised (?:text|version)|continuation|word count)"
_ABOUT_THE_TEXT_ZH = r"(?:本章|这一章|第[\d一二三四五六七八九十百千零两]+章|章节|正文|续写|初稿|修改稿|草稿)"
_REMARK = re.compile(
    "|".join(
        [
            rf"(?:(?:sure|certainly|of course|okay|absolutely)\W+)?(?:here(?: is|['’]s)|below is) (?:the|my|your|a)\b"
            rf".{{0,40}}\b{_ABOUT_THE_TEXT_EN}\b.{{0,120}}$",
            r"(?:sure|certainly|of course|absolutely)[!,.].{0,100}:$",
            r"as an ai\b",
            r'\{\s*"\w+"\s*:',
            # A weak model echoes its prompt.
            r"\[(?:setup|objective|viewpoint|location|exit|ending|[a-z]+-\d+)\]|</?(?:book|contract|task|length)\b.*>$",
            rf"(?:i['’]m sorry|i apologi[sz]e|sorry)\W+(?:but )?i (?:can['’]?t|cannot|am unable to) "
            rf"(?:assist|help with (?:that|this) request|comply|fulfil|(?:write|continue) (?:this|that) "
            rf"(?:{_ABOUT_THE_TEXT_EN}|content|story))",
            rf"(?:let me know if|would you like me to|i hope (?:this|you))\b.*\b"
            rf"(?:{_ABOUT_THE_TEXT_EN}|changes|revis\w+|adjust\w*|tweaks?|edits)\b",
            r"\W*(?:word count\b|(?:about |approx\w*\.? )?[\d,]+ words\W*$|end of chapter\b|to be continued\W*$)",
            r"\W*(?:author['’]s|editor['’]s|writer['’]s) notes?\W",
            rf"(?:好的|当然|没问题)[，！。,!].{{0,40}}(?:{_ABOUT_THE_TEXT_ZH}|以下是|为[你您](?:创作|撰写))",
            rf"(?:以下|下面|以上)(?:是|为|就是).{{0,30}}{_ABOUT_THE_TEXT_ZH}",
            r"作为(?:一个|一名)?(?:AI|人工智能|语言模型)",
            r"(?:很|非常)?抱歉[，,]我(?:无法|不能).{0,12}(?:请求|要求|创作|生成|内容)",
            rf"希望.{{0,12}}{_ABOUT_THE_TEXT_ZH}.{{0,20}}[你您]|希望[你您].{{0,8}}{_ABOUT_THE_TEXT_ZH}",
            r"(?:如需|如有需要|如果[你您]?需要).{0,16}(?:修改|调整|续写|扩写).{0,24}(?:告诉我|告知|随时)",
            r"\W*(?:本章完|全文完|未完待续)\W*$|\W*(?:本章|全文|正文)?(?:字数|共计)[：:约\s]*\d|\W*(?:全文|本章)?[约共]\s*\d+\s*字\W*$",
            r"\W*(?:创作|写作|修改)(?:说明|思路)\W|</?(?:think|thinking|chapter|prose)>",
        ]
    ),
    re.IGNORECASE,
)
_NUMBER_WORD = (
    "(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand|and"
    "|(?:twen|thir|four|for|fif|six|seven|eigh|nine)(?:teen|ty))"
)
_HEADING = re.compile(
    rf"#+\s|\W{{0,2}}(?:chapter (?:\d+|[ivxlc]+|{_NUMBER_WORD}(?:[ -]{_NUMBER_WORD})*)(?:\s*[:.—–-].{{0,60}})?"
    r"|第\s*[\d一二三四五六七八九十百千零两]+\s*章(?:[\s:：·].{0,30})?)\W{0,2}$",
    re.IGNORECASE,
)
_FENCE = re.compile(r"```\w*$")
_RULE = re.compile(r"[-*_=\s]{3,}$")
_FINISHED = re.compile(r"(?:[.!?。！？…】》]|[—–][”’\"」』]|——)[”’\"'」』）)\]*_\s]*$|[”」』][*_]*$")
_ONLY_LOOKS_FINISHED = re.compile(r"\b(?:Mrs?|Ms|Dr)\.$")
_QUOTE_MARK = re.compile('[“”「」"]')


def is_remark(paragraph: str) -> bool:
    # Whatever a character says is story.
    return not paragraph.startswith(tuple("“\"‘'「『")) and bool(_REMARK.match(paragraph))


def paragraphs_of(reply: str) -> list[str]:
    """A reply's prose, less the heading, fence and remarks around it."""
    lines = [line.strip() for line in reply.splitlines() if line.strip() and not _FENCE.match(line.strip())]
    while lines and (is_remark(lines[0]) or _HEADING.match(lines[0]) or _RULE.match(lines[0])):
        del lines[0]
    while lines and (is_remark(lines[-1]) or _RULE.match(lines[-1])):
        del lines[-1]
    return lines


def is_finished(paragraph: str) -> bool:
    return _ends_a_sentence(paragraph) and not _in_speech(paragraph, False)


def _ends_a_sentence(text: str) -> bool:
    return bool(_FINISHED.search(text[-100:])) and not _ONLY_LOOKS_FINISHED.search(text[-5:])


def _in_speech(text: str, before: bool) -> bool:
    """Whether a speech is open at the end of a text, given whether one was at its start."""
    for mark in _QUOTE_MARK.finditer(text):
        # A straight mark after a figure is inches.
        inches = text[mark.start() - 1 : mark.start()].isdigit()
        before = not (before or inches) if mark[0] == '"' else mark[0] in "“「"
    return before


def whole_sentences(paragraphs: list[str]) -> list[str]:
    """Drop the unfinished end of a reply that was cut short, along with any speech that it leaves open."""
    kept = list(paragraphs)
    while kept:
        last, speaking, end = Prose(kept.pop()), False, 0
        for sentence in last.sentences:
            speaking = _in_speech(sentence.text, speaking)
            end = sentence.end if _ends_a_sentence(sentence.text) and not speaking else end
        if end:
            return [*kept, last.text[:end]]
    return []
