"""What an author or a publisher says to readers, above, below or between the chapters.

A label says where a note begins, and not where it ends. So a note goes on only over lines that speak as one does, and
a line with no label is a note only at the edge of a chapter. Where there is doubt, the line stays in the story.
"""

import re
from dataclasses import replace
from itertools import takewhile

from manuscripts.lines import Line, ends_sentence, width
from manuscripts.splitting.unwrapping import Layout

_LAST_WORD = r"作者[菌君]?有[话話]要?[说說]|作者的[话話]|作家的话|作家想说的话"
_NAME = (
    rf"{_LAST_WORD}|作者(?:[按注註]|留言|感言|碎碎念)|[译譯]者?[按注註]|(?-i:A/N|T/N|E/N|TL/N|a/n)"
    r"|(?:author|translator|TL)(?:['’]?s['’]?)? (?:notes?|thoughts?)|(?:a )?(?:note|word) from the author"
    r"|chapter (?:end )?notes|end notes"
)
_LABEL = re.compile(
    rf"[\W_]*(?:(?:(?P<last>{_LAST_WORD})|{_NAME}) ?\d?(?:[*_ ]*(?:[:：】\]—–]|- )|[\W_]*$)|(?-i:A/N) |(?-i:AN)[*_]*:"
    r"|[题題]外[话話](?:[】\]]|[\W_]*$))[\W_]*",
    re.IGNORECASE,
)
_POSTSCRIPT = re.compile(r"[\W_]*(?:(?:[PpＰ]\.? ?){1,3}[SsＳ]\d?(?![A-Za-z])|[题題]外[话話][:：])")
_TICKETS = r"(?:月|推[荐薦]|保底月?)票|票票|收藏|[订訂][阅閱]|首订|追[读订]|打[赏賞]|[评評][论論]|推[荐薦]|鲜花|营养液"
_PLEAS = (
    rf"(?:^|\W|大家|各位|顺便|继续|最后|月[初底末]|新书)[跪拜再]?求(?:一?[下波张个点些])?(?:{_TICKETS}|票)(?:[\W啊呀啦哦求]|$)",
    r"(?:^|\W)(?:感[谢謝]|[谢謝]{2}|多谢).{0,60}(?:[万萬][赏賞]|月票|推荐票|营养液|霸王票|[个的]地雷|书友|订阅|追读|小天使)",
    r"(?:^|\W)(?:感[谢謝]|[谢謝]{2})(?!你|您).{0,60}打[赏賞]|有票的.{0,4}投|投.{0,3}(?:月|推荐)票|推荐?一本.{0,4}书[:：《]",
    r"(?:^|\W)(?:[今明][天日晚](?:还有|只有|就)[一两二三\d]更(?!天)|(?:为.{0,12})?盟主.{0,12}加更|新书已?(?:发布|上传))",
    r"(?:^|\W)(?:第[一二三四五六\d]更送到|[一二两三四五六\d]更(?:送上|奉上|完毕))",
    r"^\W*(?:https?://)?(?:www\.)?(?:patreon\.com|ko-fi\.com|discord\.gg)/\S+$|\bmy patreon (?:is|has) .{0,20}chapters",
)
_ENGLISH_PLEAS = (
    r"(?:support (?:me|us|the (?:story|author))|join (?:me|us|my|our|the)|check out (?:my|our)|follow me on"
    r"|buy me a coffee|(?:subscribe|sign up) (?:for|to) (?:my|our)|become a patron|consider (?:support|join|becom)ing"
    r"|(?:want to )?read (?:ahead|.{0,25}chapters?)|(?:get )?(?:\w+ )?(?:advanced?|early) (?:chapters|access))"
    r"\b.{0,80}(?:patreon|ko-?fi|(?-i:Discord)|discord\.gg|newsletter|mailing list|substack|royal ?road)",
    r"thank(?:s| you)(?: all| so much)* for reading(?:[.!]|$|,? (?:and|everyone|guys|this chapter)\b)",
    r"(?:don['’]t forget to|remember to|please) (?:vote|rate|comment|review|like|follow)(?:,| and| &| or) "
    r"(?:vote|rate|comment|review|follow|favou?rite|share|subscribe)",
    r"if you(?:['’]re| are)? (?:enjoy|lik)\w+ (?:this|the) (?:chapter|story|book|novel)",
    r"(?:if you .{0,40})?(?:consider leaving|please leave) a (?:review|rating|comment)",
    r"hope you (?:all |guys )?(?:enjoy|lik)\w* (?:this|the|today['’]s) chapter|thanks to (?:all )?my patrons",
    r"(?:note: )?(?:the )?next chapter (?:(?:will be|is|goes) (?:up|out|posted)|(?:on|this|next) (?:\w+day|week))",
)
_PLEA = re.compile(
    rf"{'|'.join(_PLEAS)}|(?:^|[.!?,—] ?|[(\[*_])(?:please |and |you can )?(?:{'|'.join(_ENGLISH_PLEAS)})",
    re.IGNORECASE,
)
"""What only an author says, and only to readers."""
_TRADE = re.compile(
    r"[月荐求]票|票票|[订訂][阅閱]|打[赏賞]|更新|[加停断补爆]更|[今明][天日晚].{0,8}更(?![好加多快])|[这本上下]一?章|章节|书友|读者"
    r"|码字|存稿|卡文|上架|本[书文]|新书|小剧场|剧情|错别字|(?:谢谢|感谢)大家|[今明][天日](?:请假|休息)一天"
    r"|\b(?:chapters?|chap|readers|patreon|patrons|(?-i:Discord)|upload\w*|hiatus|typos?|kudos|cliffhanger)\b",
    re.IGNORECASE,
)
"""The words of a serial's trade, which a letter in the story seldom has."""
_SHOP_TALK = re.compile(
    rf"{_TRADE.pattern}|{_TICKETS}|[有投]票|各位|(?:祝|希望|请)大家|请假|作者"
    r"|\b(?:reading|updates?|comments?|reviews?|vot(?:e|es|ing)|beta|enjoy(?:ed)?|you (?:all|guys)|y['’]all|feedback"
    r"|sorry for the (?:wait|delay)|next (?:week|time))\b",
    re.IGNORECASE,
)
_OWN_VOICE = re.compile(r"我|大家|抱歉|[今明][天日]|\b(?:I|[Mm]y|me|[Yy]ou|[Ss]orry|[Tt]hanks?)\b")
_NARRATION = re.compile(r"""^[*_]*[“「"‘]|[:：,，] ?[“「"]|(?<!其)他|她|\b(?:[Ss]he|[Hh]e|said)\b""")
_BRACKETED = re.compile(r" ?[*_]*[(（\[【]([^()（）\[\]【】]{2,500})[)）\]】][*_]*")
_RUN_ON = re.compile(r"(?<=[。．！？”」])(?![。．！？”」])|(?<=[.!?”]) ")
_IN_HEADING = re.compile(rf"求(?:{_TICKETS}|票)|加更|^第?[一二三四五六七八九十\d]+更\W*$")
_POSTED = re.compile(
    rf"求.{{0,3}}(?:{_TICKETS}|票)|请.?假|[停断]更|[单單]章|感言|上架|推书|新书|更新|[书读][友者]|公告|通知"
    r"|\b(?:hiatus|announcement|not a chapter|schedule|update|patreon)\b",
    re.IGNORECASE,
)
_BACK_MATTER = re.compile(
    r"[\W_]*(?:(?:also|(?:other |more )?(?:books|titles|works)) (?:by|from) "
    r"(?:th(?:e|is) author|(?-i:[A-Z])[^!?]{2,40})"
    r"|by the same author|about the publisher|(?:copyright )?© ?.{0,80}|copyright(?: page)?"
    r"|(?:join|sign up (?:for|to)) (?:my|our|the) (?:newsletter|mailing list)"
    r"|(?:book club|discussion) questions|reading group guide|版权(?:信息|声明|页)|作者简介|作者的?其他作品)[\W_]*",
    re.IGNORECASE,
)
_RULE = re.compile(r"(?:[-—–_=*~·•#＊－─]\s*){2,}|\W*(?:the end|end|全[书文]完|完)\W*", re.IGNORECASE)
_EDGE, _LONGEST_NOTE = 12, 600
"""In paragraphs, and in characters."""

Paragraph = list[Line]


def without_notes(body: list[Line], layout: Layout) -> tuple[list[Line], list[Line]]:
    """A chapter's story, and its notes."""
    notes: list[Line] = []
    paragraphs = _paragraphs([kept for line in body if (kept := _less_inner_notes(line, notes))], layout)
    texts = [" ".join(line.text for line in paragraph) for paragraph in paragraphs]
    if texts and (note := _run_on_note(paragraphs[-1][-1].text)):
        last = paragraphs[-1].pop()
        paragraphs[-1].append(replace(last, text=last.text.removesuffix(note).strip()))
        notes.append(replace(last, text=note))
    found = {*range(_opening(texts)), *range(_closing(texts, run_on=bool(texts and note)), len(texts))}
    for at, text in enumerate(texts):
        if at not in found and _LABEL.match(text):
            found.update(_labelled(texts, at))
    notes += [line for at in sorted(found) for line in paragraphs[at]]
    story = [line for at, paragraph in enumerate(paragraphs) if at not in found for line in paragraph]
    return story, sorted(notes, key=lambda line: (line.file, line.number))


def less_plea(heading: str) -> str:
    """`第十章 渡口（求月票）` is called `第十章 渡口`."""
    return _BRACKETED.sub(lambda match: "" if _IN_HEADING.search(match[1]) else match[0], heading).strip()


def is_posted_note(title: str, texts: list[str]) -> bool:
    """Whether these are a note that was posted as a chapter is, with a title of its own."""
    if len(texts) > _EDGE or width(title) > 40 or not _POSTED.search(title) or re.search("[。.“”]|了$", title):
        return False
    talk = sum(bool(_SHOP_TALK.search(text)) and not _NARRATION.search(text) for text in texts)
    return 3 * talk >= len(texts) > 0 and sum(map(len, texts)) < 2 * _LONGEST_NOTE and all(map(_may_be_note, texts))


def posted_note_at(body: list[Line]) -> int:
    """Where such a note begins, at the end of a chapter that it was taken for a part of."""
    for at in reversed(range(max(1, len(body) - _EDGE), len(body) - 1)):
        line = body[at]
        titled = (line.gap or line.level) and not _NARRATION.search(line.text) and not _LABEL.match(line.text)
        if (
            titled
            and not ends_sentence(line.text.rstrip("！"))
            and is_posted_note(line.text, [each.text for each in body[at + 1 :]])
        ):
            return at
    return len(body)


def back_matter_at(body: list[Line]) -> int:
    """Where the publisher's pages begin, below the book's last words."""
    for at, line in enumerate(body):
        if at and line.gap and _BACK_MATTER.fullmatch(line.text) and not line.text[0].islower():
            ended = line.level or line.gap > 1 or _RULE.fullmatch(body[at - 1].text)
            if ended or not any(_NARRATION.search(each.text) for each in body[at:]):
                return at
    return len(body)


def _paragraphs(lines: list[Line], layout: Layout) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for before, line in zip([None, *lines], lines, strict=False):
        if before and layout.joins(before, line) and not _LABEL.match(line.text):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _less_inner_notes(line: Line, notes: list[Line]) -> Line | None:
    """A note in brackets may stand anywhere, since it says where it ends."""

    def taken(match: re.Match[str]) -> str:
        if not (_is_sure(match[1]) and match[1][_label_length(match[1]) :]):
            return match[0]
        notes.append(replace(line, text=match[0].strip()))
        return ""

    text = _BRACKETED.sub(taken, line.text).strip() if any(mark in line.text for mark in "(（[【") else line.text
    return line if text == line.text else replace(line, text=text) if text else None


def _label_length(text: str) -> int:
    return label.end() if (label := _LABEL.match(text)) else 0


def _run_on_note(text: str) -> str:
    """One that shares the chapter's last line with its last sentence."""
    if _is_sure(text, from_start=True):
        return ""
    for stop in _RUN_ON.finditer(text, max(0, len(text) - _LONGEST_NOTE)):
        before, rest = text[: stop.start()], text[stop.end() :]
        in_speech = (
            before.count("“") > before.count("”") or before.count('"') % 2 or before.count("「") > before.count("」")
        )
        if not in_speech and _is_sure(rest, from_start=True):
            return rest
    return ""


def _is_sure(text: str, *, from_start: bool = False) -> bool:
    """A letter in the story has its postscript too, and a character may be a novelist who asks for votes."""
    if _LABEL.match(text):
        return True
    if len(text) > _LONGEST_NOTE:
        return False
    if _POSTSCRIPT.match(text):
        return bool(_PLEA.search(text) or _TRADE.search(text))
    first = _RUN_ON.split(text, 1)[0]
    opens = not from_start or _PLEA.search(first) or _TRADE.search(first)
    return bool(opens and _PLEA.search(text)) and not _NARRATION.search(text)


def _may_be_note(text: str, *, told_by_me: bool = False) -> bool:
    if _LABEL.match(text) or _POSTSCRIPT.match(text):
        return True
    speaks = _SHOP_TALK.search(text) or (not told_by_me and _OWN_VOICE.search(text))
    return len(text) <= _LONGEST_NOTE and bool(speaks) and not _NARRATION.search(text)


def _told_by_me(texts: list[str]) -> bool:
    """In a story that is told in the first person, “I” is no sign of its author."""
    narration = [text for text in texts if not re.search('[“「"]', text) and not _SHOP_TALK.search(text)]
    return 3 * sum(bool(re.search(r"我|\bI\b", text)) for text in narration) > len(narration)


def _opening(texts: list[str]) -> int:
    """How many paragraphs at the top are notes with no label, with the rule below them."""
    count = len(list(takewhile(lambda text: _is_sure(text, from_start=True) and not _LABEL.match(text), texts)))
    return count + bool(0 < count < len(texts) and _RULE.fullmatch(texts[count]))


def _closing(texts: list[str], *, run_on: bool) -> int:
    """Where the notes at the foot begin, with the rule above them."""
    start = len(texts)
    for at in reversed(range(max(0, len(texts) - _EDGE), len(texts) - run_on)):
        text = texts[at]
        if _is_sure(text, from_start=True):
            start = at
        elif _RULE.fullmatch(text):
            start = (at + any(map(str.isalpha, text))) if start < len(texts) else start
        elif not _may_be_note(text, told_by_me=start < len(texts) and _told_by_me(texts[:at])):
            break
    return start


def _labelled(texts: list[str], at: int) -> range:
    """The paragraphs of the note whose label is here."""
    label = _LABEL.match(texts[at])
    assert label, "the caller has found one"
    bare, ruled = label.end() == len(texts[at]), at > 0 and bool(_RULE.fullmatch(texts[at - 1]))
    below = list(takewhile(lambda text: not _RULE.fullmatch(text), texts[at + 1 :]))
    late = sum(map(len, texts[:at])) > sum(map(len, texts[at + 1 :]))
    if late and (label["last"] or ((bare or ruled) and at + 1 + len(below) == len(texts))):
        return range(at - (ruled and not any(map(str.isalpha, texts[at - 1]))), len(texts))
    told_by_me = _told_by_me(texts[:at] + texts[at + 1 :])
    stop = at + 1 + min(bare, len(below))
    stop += len(list(takewhile(lambda text: _may_be_note(text, told_by_me=told_by_me), below[stop - at - 1 :])))
    closed = stop < len(texts) and (ruled or at == 0) and _RULE.fullmatch(texts[stop])
    return range(at, stop + bool(closed))
