"""Telling a model's talk about a chapter from the chapter.

A label, such as a heading or a word count, is a line with nothing else in it. A remark is weighed: no word makes one
alone, since a story may use any of them, and the more a line is set apart from the story the fewer it needs.
"""

import re

from activities.checks.lines import Line

_NOT_MID_WORD = r"(?!(?<=[a-z])[a-z])"


def _pattern(source: str) -> re.Pattern[str]:
    """In `source`, alternatives may be spread over lines. English ones are whole words.

    It is for text in lower case: told to ignore case, a pattern of many alternatives is several times slower.
    """
    joined = "|".join(part.strip() for part in source.strip().splitlines())
    return re.compile(f"{_NOT_MID_WORD}(?:{joined}){_NOT_MID_WORD}")


_SPELT = (
    "(?:(?:twen|thir|four|for|fif|six|seven|eigh|nine)(?:teen|ty)"
    "|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand)"
)
_NUMBER = rf"(?:\d+|[ivxlc]+|{_SPELT}(?:(?:[ ‐-]| and ){_SPELT}){{0,5}})\b"
_NUMERAL = r" ?[\d一二三四五六七八九十百千零〇两壹贰叁肆伍陆柒捌玖拾]+ ?"
_CHAPTER = rf"(?:(?:chapter|ch\.) ?{_NUMBER}(?: of \d+)?|第{_NUMERAL}章)"
_LENGTH = (
    r"word ?(?:count|limit)|words: ?~?\d+|(?:\d[\d, ]{1,6}\d\+?|\dk|thousand)[ ‐-]?(?:words?|个?字)"
    r"|字[数數]|[一二三四五六七八九两]千[余多]?字"
)

_HEADING = re.compile(
    rf"(?:(?:book|part|volume) {_NUMBER}\W+|第{_NUMERAL}[卷部].{{0,16}}?)?"
    rf"(?P<number>{_CHAPTER}|第{_NUMERAL}回(?= |:|$)|(?:scene|beat|part) {_NUMBER}|(?:场景|节拍){_NUMERAL})"
    r"(?P<title>.{0,120})",
    re.IGNORECASE,
)
_CLOSING = _pattern(rf"ends?|fin|finis|conclude[ds]|to be continued|tbc|完[结結]?|[终終]|[结結]束|待[续續]|{_LENGTH}")
_OF_THE_TEXT = _pattern(rf"chapter|scene|part|continued|章|待[续續]|{_LENGTH}")
_LABEL_WORDS = _pattern(
    rf"""
    {_CHAPTER}|{_CLOSING.pattern}|{_NUMBER}|the|of|next|final|for now|so far
    chapter|scene|part|book|story|novel|novella|epilogue|prologue|draft|text|words|characters|length|count|target
    total|about|approx|approximately|roughly|around|exactly|estimated|complete|excluding title
    [本全正][章文书書篇卷回]|第{_NUMERAL}[卷部回]分?|故事|[剧劇]|未完|大?[约約]|共|[计計]|[总總]|统计|左右|字|不?含标点
    """
)
_LINKING_WORDS = _pattern("in|this|that's|that|here|is")
_THE_END_OF = re.compile(rf"(?:end of {_CHAPTER}|to be continued in {_CHAPTER}|word ?count|字[数數]) ?[:(–—-]")

_SORRY = r"(?:(?:i'm )?sorry|i apologi[sz]e)\W+(?:but )?i (?:can'?t|cannot|am unable to)"
_NEVER_STORY = _pattern(
    rf"""
    ^as an ai(?: language model|.{{0,30}}(?:cannot|can't|unable))|^\{{ ?"\w+" ?:|^<\|\w+\|>$
    ^作为(?:一个|一名)?(?:ai|人工智能|语言模型).{{0,10}}(?:无法|不能)
    ^{_SORRY} (?:assist|fulfill?|comply(?!,)|.{{0,30}}th(?:is|at) (?:request|content|story|chapter))
    ^(?:很|非常)?抱歉,我(?:无法|不能).{{0,12}}(?:请求|要求|创作|生成|内容)
    ^(?:正文|正文如下|正文开始):?$
    ^\[(?:setup|objective|viewpoint|location|exit|ending|[a-z]+-\d+)\]
    ^</?(?:book|contract|task|length|think|thinking|chapter|prose|story|sofar)\b[^>]*>(?:.*>)?$
    """
)
_NOTES = _pattern(
    r"""
    (?:author|writer|editor)'?s'? (?:notes?|commentary)|a/n|(?:chapter|writing|craft|revision) (?:notes|summary)
    (?:(?:up |coming )?(?:in |for )?(?:the )?next chapter|chapter \d+(?= \w))(?: (?:hook|preview|teaser|set-?up))?
    (?:创作|写作|修改|改写|章节|本章)(?:说明|思路|要点|手记|小结|总结|亮点)|作者(?:有话要?说|的话|注|按)|下一?[章回]预告|下一章
    """
)
_THIS_TEXT = _pattern(
    r"""
    (?:in |the )?(?:this|next|previous|revised|future) (?:chapters?|installment)(?! (?:of|in) (?:her|his|my|their|our))
    word ?count|在?(?:本章|[这這下上]一章|[下上]章|后续章节)
    """
)
_THE_TEXT = _pattern(
    rf"""
    {_THIS_TEXT.pattern}|{_CHAPTER}|{_LENGTH}|(?:requested|target) length|(?:first|\w+(?:nd|rd|th)) chapter
    正文|全文|禁用词|[续續扩擴][写寫]|继续(?:写|创作|生成)
    (?:me to|shall i|should i)(?::| continue| proceed)
    """
)
_CRAFT = _pattern(
    r"""
    chapters?|draft|prose|narrative|pacing|arcs?|foreshadow\w*|cliffhanger|them(?:es?|atic\w*)|protagonist|pov|subtext
    (?<!dear )readers?|readability|brevity|dialogue|outline|storyline|motifs?|tropes?|imagery|characteri[sz]ation
    revis(?:e|ed|ions?)|rewrite|expand|adjust(?:ments?)?|tweaks?|edits|refine(?:ments?)?|feedback
    (?:any|further) changes|(?:enjoy|like)\w* (?:this|the) story|concludes|喜欢这个故事
    continuation|next part|we left off|for reading|character development|sets? (?:up|the stage)
    章[节節]|[初草]稿|伏[笔筆]|[悬懸]念|[铺鋪][垫墊]|[读讀]者|文[风風]|大[纲綱]|情[节節]|[剧劇]情|篇幅
    描[写寫]|[叙敘]事|[视視]角|人设|钩子|意见
    修改|[调調]整|[润潤]色|改写|再改|这样写|[创創]作|撰写|塑造|刻画|阅读|追更|月票|推荐票
    """
)
_FAINT = _pattern(
    r"""
    story|scenes?|tone|style|plot|characters?|tension|stakes|length|version|plan|beats|ending|hook|continue|voice
    故事|[节節]奏|人物|角色|主角|[风風]格|氛[围圍]|[冲衝]突|[细細][节節]|[结結]尾
    [内內]容|设定|[继繼][续續]|对话|后续|方向
    """
)
_TO_THE_USER = _pattern(
    r"""
    let me know|(?:would|do) you (?:like|want|prefer|think)|you(?:'d| would) (?:like|prefer)|(?:shall|should) i
    if you (?:want|need|enjoyed)|want me to|feel free|hope (?:this|you)|happy to|thanks? (?:you )?for|stay tuned
    (?:as|you) requested|per your|your (?:request|instructions|prompt|specifications|guidelines)|ready (?:for|when)
    (?:here|below)(?: is|'s| are)|^(?:i'll|i will|let me|let's) (?:now )?(?:write|begin|continue)
    i've (?:kept|aimed|tried|written)|^(?:notes?|next|[注附]|备注|说明|ps) ?:
    (?:以下|下面|以上)(?:是|为|就是|便是)|是否(?:需要|符合|继续)|如需|如有|如果?你?还?(?:需要|希望|觉得|想)|您
    需?要我|告诉我|告知|[随隨][时時]|希望(?=.{0,8}[你您])|[满滿]意|[你按]的?要求|[为给]你|感谢|敬请|求(?=月票|收藏)
    """
)
_ASSENT = _pattern(
    r"""
    ^(?:sure|certainly|of course|okay|ok|alright|absolutely|understood|got it)(?=[!,.:—])
    ^(?:好的|当然|没问题|收到|明白了?)(?=[,!。])
    """
)
_ANALYSIS = _pattern("notes?|reflections?|analysis|commentary|summary|highlights|说明|解析|分析|点评|看点|小结")
_NARRATION = _pattern(r"^(?:he|she|they)|was|were|had|could|said|asked|wrote|^[他她]|[说问笑]道|那[天年夜晚]")
_GAME = _pattern(r"system|quest|player|host|xp|unlocked|y/n|宿主|系[统統]|玩家|任[务務]|[奖獎][励勵]|叮")
_SPOKEN = re.compile(r'“[^“”]*”|「[^「」]*」|"[^"]*"')
_ENOUGH = 3
_LONGEST_LABEL, _LONGEST_REMARK = 200, 2000


def is_numbered_heading(line: Line) -> bool:
    """`Chapter 3: The Ferry`, but not `Chapter 3 was the one she hated.`"""
    if line.is_speech or not (match := _HEADING.fullmatch(line.words)):
        return False
    title, marked = match["title"], line.is_heading or line.is_bold
    if not marked and not re.fullmatch(rf"{_CHAPTER}|第.*回", match["number"], re.IGNORECASE):
        return False
    joined = not re.match(r" ?[:.·|(–—-]| [^a-z]|$", title)
    if match["number"].startswith("第"):
        return marked or not re.search(r"[,。!?]" if joined else "。.|^[^:]*。", title)
    return line.is_heading or not joined


def has_title(heading: Line) -> bool:
    match = _HEADING.fullmatch(heading.words)
    return not match or any(char.isalnum() for char in match["title"])


def is_sign_off(line: Line) -> bool:
    """Whether a line only says that the text is over, or how long it is."""
    words = line.words.lower()
    if line.is_speech or len(words) > _LONGEST_LABEL or not _CLOSING.search(words):
        return False
    rest = _LABEL_WORDS.sub("", words)
    if _OF_THE_TEXT.search(words):
        rest = _LINKING_WORDS.sub("", rest)
    elif not line.is_set_off and re.search(r"(?: end|story|完|结束)[.。!?]+$", line.words):
        return False  # A narrator can say `The end.`
    return bool(_THE_END_OF.match(words)) or not re.search(r"\w", rest)


def is_bookkeeping(line: Line) -> bool:
    """A sign-off that names a chapter or a length, as no sign or screen in a story would."""
    return is_sign_off(line) and bool(_OF_THE_TEXT.search(line.words.lower()))


def opens_notes(line: Line) -> bool:
    """Whether a line is, or begins with, the label of a note or a trailer."""
    return not line.is_speech and bool(_NOTES.fullmatch(re.split(r"[:)\]】–—]| - ", line.words.lower())[0].strip()))


def heads_analysis(line: Line) -> bool:
    """Whether a line is a heading that a model's notes might have, and so might a document in the story."""
    return line.is_set_off and len(line.words) < _LONGEST_LABEL / 4 and bool(_ANALYSIS.search(line.words.lower()))


def is_remark(*lines: Line, apart: int = 0) -> bool:
    """Whether these lines, taken together, speak of the text or to whoever asked for it.

    `apart` is 1 if a rule divides them from the story, and 2 if they are outside its heading or its sign-off.
    """
    first = lines[0]
    if len(first.text) > _LONGEST_REMARK or first.is_speech:
        return False
    if _NEVER_STORY.match(first.unmarked.lower()) or opens_notes(first):
        return True
    texts = [_SPOKEN.sub("", line.words[:_LONGEST_REMARK]).lower() for line in lines]

    def count(pattern: re.Pattern[str]) -> int:
        return len({match[0] for text in texts for match in pattern.finditer(text)})

    the_text, craft = count(_THE_TEXT), count(_CRAFT)
    if not (the_text or craft or apart):
        return False
    to_the_user = count(_TO_THE_USER)
    address = min(2, to_the_user + count(_ASSENT))
    aside, display = first.unmarked.startswith("("), first.unmarked.startswith(("[", "【"))
    # A character may be writing a book too, so the text must be the subject, or be named to the user or in an aside.
    named = bool(to_the_user or aside or display or _THIS_TEXT.match(texts[0]))
    faint = count(_FAINT) if named or len(lines) > 1 else min(1, count(_FAINT))
    in_the_story = 2 * count(_NARRATION) + (2 * count(_GAME) + (not the_text) if display else 0)
    weight = (2 if named else 1) * the_text + craft + faint / 2 + address - in_the_story
    if apart == 2:
        return weight + apart + (aside or len(lines) > 1) >= _ENOUGH
    set_apart = bool(apart or first.is_set_off or len(lines) > 1 or (address and first.leads_in))
    asks = address == 2 and faint and texts[-1].endswith("?")
    return bool((the_text or craft or asks) and (set_apart or named or address)) and weight + set_apart >= _ENOUGH
