"""What is story in a reply, and what a model has put around it."""

from random import Random

import pytest

from activities.checks.edges import looks_cut, paragraphs_of, passage_of
from activities.checks.quick import quick_check
from manuscripts.prose import Prose
from schemas.context import Limits
from schemas.intent import Rhythm

STORY = {
    "en": "Orla untied the ferry before it was light.\n\n“You’re late,” said the boy.\n\nShe let the rope fall.",
    "zh": "天没亮，阿青就解了缆。\n\n“你来晚了。”那孩子说。\n\n她松开手，船离了岸。",
}
BEFORE = {
    "en": [
        "# The Ferry\n\n## Chapter Three",
        "Chapter\u202f3\u00a0‑\u00a0Low Water",
        "\ufeff**CHAPTER TWENTY-ONE**\n\n**Low Water**",
        "Chapter 3: Low Water\n====================",
        "***Chapter III. Low Water***",
        "**Low Water**",
        "Title: Low Water",
        "Book One, Chapter 3",
        "Chapter 3 of 8\nLow Water",
        "**III**",
        "Sure! Here is the chapter:",
        "Of course. Here it is.\n\n***\n\n### **Chapter 3**",
        "Okay, I'll pick up where we left off, keeping the tone dry.\n\n---",
        "Here's my plan for this chapter:\n\n1. Orla leaves.\n2. The boy follows.\n\n# Chapter 3",
        "*(Continuing from the previous chapter.)*",
        "**Author's note:** this one is short.",
        "```markdown",
        "<chapter>",
    ],
    "zh": [
        "# 第三章　落潮",
        "**第 3 章：落潮**",
        "【第三章 落潮】",
        "第三章落潮",
        "第三章 你，到底是谁？",
        "第一卷 渡口 第三章 落潮",
        "第三回　阿青夜渡寒江水，小童晨候野渡头",
        "《落潮》",
        "**落潮**",
        "## 第三章\n\n**落潮**\n\n---",
        "好的，以下是第三章的正文：",
        "好的，我将按照您的要求继续创作。\n\n---",
        "明白了，这就动笔。\n\n# 第三章 落潮",
        "根据您提供的大纲，我为您撰写了本章内容：",
        "（接上一章）",
        "正文：",
        "第3章\n落潮",
        "楔子",
    ],
}
AFTER = {
    "en": [
        "THE END",
        "— Fin —",
        "*To be continued…*",
        "[End of Chapter Three: Low Water]",
        "**End of Part 1**\n\n*(≈\u202f1\u202f020\u00a0words)*",
        "Word count: 1,012 (excluding the title)",
        "---\n\n_Approximately 950 words_",
        "Let me know if you'd like any changes!",
        "Shall I continue with Chapter 4?",
        "---\n\nThis chapter deepens Orla's guilt and sets up the crossing, as she begins to doubt the boy.",
        "---\n\nI kept the pacing slow, and the dialogue spare.",
        "---\n\nI hope you enjoyed it! Happy to adjust the tone.",
        "Would you like me to:\n1. Go on to the crossing?\n2. Make the boy older?",
        "---\n\n### Notes\n\n- **Pacing:** slow, as the outline asks.\n- The rope is a motif.",
        "**Author’s Note**\n\nThe ferry was my grandfather's.\n\nHe sold it.",
        "---\n\n**Next chapter:** The boy was not alone.\n\n“Who else?” Orla asks.",
        "---\n\n**Word count:** 999\n\n**Hook:** She had left the gate open.",
        "**[END]**\n\nThanks for coming along!",
        "## Chapter 4: The Crossing",
        "<!-- end of chapter -->",
        "This concludes Chapter 3.",
        "**Word count**\n\n1,003",
        "---\n\n**Reflection**\n\nSubtext carries the scene.\n\nThe ending sets up the crossing.",
        "```",
    ],
    "zh": [
        "（本章完）",
        "——第三章·完——",
        "**【未完待续】**",
        "全书完",
        "（全文约２０００字）",
        "字数统计：约 2,150 字（含标点）",
        "---\n\n（本章共计两千余字）",
        "希望这一章符合您的要求。",
        "---\n\n如需调整节奏或增加细节，请随时告诉我。",
        "---\n\n以上就是本章的全部内容，期待您的反馈！",
        "---\n\n本章通过渡口一场戏写出了阿青的犹豫，并为后文埋下伏笔。",
        "***\n\n这一章我着重写了她的犹豫，结尾留了悬念。",
        "需要我继续写第四章吗？",
        "---\n\n您觉得这样写可以吗？如果想让气氛更紧张，我可以再改。",
        "---\n\n**创作说明：**\n\n1. 用缆绳呼应开头。\n2. 孩子的身份暂不揭开。",
        "---\n\n### 本章看点\n\n- **伏笔**：那根缆绳\n- **人物**：孩子登场",
        "【下章预告】她没想到，对岸早有人等着。",
        "（未完待续，敬请期待下一章）",
        "（注：为控制篇幅，渡河的经过留到后面再写。）",
        "---\n\n感谢阅读，求月票！",
        "作者有话说：今天晚了，抱歉。",
        "---\n\n这样的结尾您还满意吗？",
    ],
}
OPENINGS = {
    "en": [
        "**London, 1888**",
        "**Three Days Later**",
        "**BANG!**",
        "*The river keeps what it is given.*\n\n— a ferryman's saying\n\n---",
        "[System online. Welcome, player.]",
        "Chapter 6 was the one she hated.",
        "Here is the thing about Orla: she never paid.",
        "Okay. Here is the story, as I had it from my mother.\n\n---",
        "Of course, it rained.\n\n* * *",
        "Dear Tom,\n\nI hope this finds you well.",
    ],
    "zh": [
        "**三天后**",
        "【叮！系统绑定成功。】",
        "第三章是她最不愿意抄的。",
        "第三回，她没有敲门。",
        "当然，他没有去。\n\n---",
        "以下是他记得的全部：一盏灯。",
        "“好的，以下是第三章。”他念道。",
        "*江水只收不还。*\n\n——渡口旧谚",
    ],
}
ENDINGS = {
    "en": [
        "*Let me know if you'd like to come.*\n\n*Yours,*\n\n*Mum*",
        "I hope you can forgive me.\n\n—T.",
        "---\n\n*P.S. Let me know if anything changes.*",
        "The sign read:\n\n**THE END**",
        "She typed two words.\n\n*The End*",
        "At the top of the page she wrote:\n\nChapter One",
        "**NO FERRY TODAY**",
        "**DEAD END**",
        "Row, and the river is under\nRow, and the river is gone",
        "[Quest complete. Would you like to continue? Y/N]",
        "[System: Chapter 2 unlocked.]",
        "*She would not be back.*",
        "(The battery died at 12:19.)",
        "---\n\nIt was the start of a new chapter.",
        "---\n\nThis chapter of my life is over, and the story can wait.",
        "---\n\nShe finished the draft at dawn, 3,000 words, and sent the chapter off.",
        "* * *\n\nThe end.",
        "Three words.",
        "The rope went taut, and then—",
        "and the water closed over it",
        "“Would you like me to revise the chapter?” asked the clerk.",
        "---\n\n**Log, day 12:**\n\n- Water low.\n- No sign of the boy.",
        "**Note:** feed the cat.",
        "To be continued, she thought.",
        "*This is the end.*",
        "[END OF LOG]",
        "[Message sent. Would you like to leave feedback?]",
        "---\n\nThe next chapter could wait.",
        "---\n\nI can't rewrite the story, but I can change the ending.",
        "As an AI, I do not sleep. I watch her instead.",
    ],
    "zh": [
        "信上只有一行：\n\n*如有需要，随时告诉我。*\n\n*母字*",
        "---\n\n*希望你一切都好。*\n\n——阿青",
        "**今日停渡**",
        "门上贴着两个字：\n\n**待续**",
        "她在稿纸末尾写下三个字。\n\n全书完",
        "江上一灯孤\n照人不照路",
        "【叮！任务完成，是否继续？】",
        "【恭喜宿主，本章剧情完成度百分之百。】",
        "（那盏灯再没亮过。）",
        "---\n\n属于她的故事，才刚刚开始。",
        "---\n\n人生的这一章，就这样翻过去了。",
        "---\n\n她把第三章改完，天已经亮了。",
        "---\n\n完了。",
        "一切都结束了。",
        "缆绳猛地绷紧，然后——",
        "水面合上了",
        "*希望你能读到这个故事的结尾。*",
        "【警告：检测到剧情偏离，是否继续？】",
        "欲知后事如何，且听下回分解。",
        "“需要我继续写下一章吗？”书童问。",
    ],
}


def each(table):
    return [(language, text) for language, texts in table.items() for text in texts]


def read(*parts):
    return "\n\n".join(paragraphs_of("\n\n".join(parts)))


def blockers(text, language):
    limits = Limits(language=language, rule="words", rhythm=Rhythm())
    return [finding.rule for finding in quick_check(Prose.of("T", [text]), limits) if finding.blocking]


@pytest.mark.parametrize(("language", "before"), each(BEFORE))
def test_what_comes_before_the_story_is_set_aside(language, before):
    assert read(before, STORY[language]) == STORY[language]


@pytest.mark.parametrize(("language", "after"), each(AFTER))
def test_what_comes_after_the_story_is_set_aside(language, after):
    assert read(STORY[language], after) == STORY[language]


@pytest.mark.parametrize(("language", "opening"), each(OPENINGS))
def test_a_real_opening_is_kept_and_not_repaired(language, opening):
    story = f"{opening}\n\n{STORY[language]}"
    assert read(story) == story
    assert not blockers(story, language)


@pytest.mark.parametrize(("language", "ending"), each(ENDINGS))
def test_a_real_ending_is_kept_and_neither_continued_nor_repaired(language, ending):
    story = f"{STORY[language]}\n\n{ending}"
    assert read(story) == story
    assert not blockers(story, language)
    assert not looks_cut(paragraphs_of(story)[-1])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_any_story_is_found_between_any_edges(language):
    random = Random(5)
    for _ in range(300):
        story = "\n\n".join([random.choice(OPENINGS[language]), STORY[language], random.choice(ENDINGS[language])])
        reply = "\n\n".join([random.choice(BEFORE[language]), story, random.choice(AFTER[language])])
        assert read(reply.replace("\n", random.choice(["\n", "  \n", "\r\n"]))) == story, reply


def test_a_sign_off_on_the_last_line_of_the_story_is_set_aside():
    assert read("She let the rope fall. (~900 words)") == "She let the rope fall."
    assert read("船离了岸。（本章完）") == "船离了岸。"
    assert read("She had paid (in the end)") == "She had paid (in the end)"


def test_the_contracts_title_is_a_heading_however_it_is_set():
    assert paragraphs_of("Day 9\n\nIt rained.", title="Day 9") == ["It rained."]
    assert paragraphs_of("Rain.\n\nIt fell.", title="Rain") == ["Rain.", "It fell."]


def test_labels_within_the_story_go_and_the_story_after_them_stays():
    parts = ["It rained.", "*End of Chapter 3*", "---", "**Chapter 4: Dry**", "It stopped.", "### Scene 2", "It froze."]
    assert read(*parts, "## Dawn", "It thawed.").split("\n\n") == [
        *["It rained.", "---", "It stopped.", "* * *", "It froze."],
        *["**Dawn**", "It thawed."],
    ]


def test_line_breaks_that_are_written_out_become_line_breaks():
    assert paragraphs_of('It rained.\\n\\n\\"Go,\\" he said\\nShe went.') == ["It rained.", '"Go," he said\nShe went.']
    assert paragraphs_of("雨停了。\\n她走了。\n\n天黑了。\\n\\n灯亮了。")[-2:] == ["天黑了。", "灯亮了。"]
    code = ["He opened C:\\new\\notes.", 'It said print("Done.\\n"), and no more.']
    assert paragraphs_of("\n\n".join(code)) == code


def test_an_editors_passage_loses_its_remarks_and_keeps_its_breaks():
    assert passage_of("Here is the revised paragraph:\nIt rained.\n(Word count: 120)") == ["It rained."]
    assert passage_of("* * *\n**Low Water**\nIt rained.\\n\\nIt froze.\n---") == [
        *["* * *", "**Low Water**", "It rained.", "It froze.", "---"]
    ]
