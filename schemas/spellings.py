"""What an author may type for a field, or for one of its fixed values: any case or spacing, and either language."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from schemas.vocabulary import VOCABULARY

# Beside what `VOCABULARY` prints. A word is looked up only among the names that may stand where it was typed.
_ALSO = {
    # Cards
    "name": "名称 名字 姓名 名稱 full_name",
    "type": "kind 类型 类别 种类 類型 類別",
    "aliases": "alias aka also_called also_known_as nicknames 别名 又称 别称 昵称 称呼 別名 又稱",
    "description": "描述 简介 说明 簡介 文风",
    "place": "location 位置 所在地 地方 场所 地點",
    "holder": "held_by 持有人",
    "traits": "trait 特征 特点 特徵",
    "status": "狀態",
    "kin": "family 家人 亲人 親屬",
    "relations": "relation relationships 关系 人物关系 關係",
    "rules": "rule 规则 規則",
    "character": "people 角色 人",
    "item": "object 道具 物件",
    "group": "faction organization organisation 组织 门派 勢力 組織",
    "other": "其它",
    "alive": "living 活着 存活 健在 生",
    "dead": "deceased 死亡 已死 去世 死",
    # Ledgers
    "text": "wording 内容 內容",
    "weight": "权重 分量",
    "major": "主要 主线 长线",
    "minor": "次要 支线 短线",
    "due": "due_by due_by_chapter due_chapter not_before_chapter 第几章到期 最早第几章揭开 到期章",
    "debtor": "who_owes 谁欠",
    "creditor": "to_whom 欠谁 債主",
    "gain": "for_what 换得什么",
    "trigger": "falls_due_when 何时触发",
    "reader_knows": "the_reader_knows 读者已知 讀者已知",
    "who": "who_knows 谁 知情者 知情人",
    "knows": "知道 已知",
    "suspects": "怀疑",
    "unaware": "不知道 不知情",
    "believes": "误以为",
    # The set-up and the style profile
    "project_title": "title 书名 标题 書名",
    "language": "语言 語言",
    "premise": "故事前提 前提",
    "genre": "genres 类型 题材 類型",
    "subgenres": "subgenre 子类型",
    "audience": "readers 读者 讀者",
    "pov": "point_of_view viewpoint 视角 視角",
    "tense": "时态",
    "tone": "tones 基调 基調",
    "content_boundaries": "content_boundary boundaries 内容边界 绝不触碰的内容",
    "chapter_length": "每章篇幅 每章字数 章节长度",
    "min_cjk": "min minimum min_words min_chars shortest_chapter 每章至少 至少 最少 下限",
    "max_cjk": "max maximum max_words max_chars longest_chapter 每章至多 至多 最多 上限",
    "dialogue_ratio": "dialog_ratio 对话比例",
    "min": "minimum min_ratio 至少 最少 下限",
    "max": "maximum max_ratio 至多 最多 上限",
    "min_ratio": "min minimum 至少 最少 下限",
    "max_ratio": "max maximum 至多 最多 上限",
    "automation_mode": "mode 模式 审读力度",
    "economy": "经济",
    "standard": "标准",
    "deep": "深度",
    "author_notes": "notes author's_notes 作者备注 备注",
    "narrative": "叙述",
    "rhythm": "节奏",
    "dialogue": "dialog 对话",
    "forbidden_terms": "forbidden_words 禁用词",
    "forbidden_punctuation": "禁用标点",
    "review_questions": "审读问题",
    # Contracts and plans
    "title": "标题 標題",
    "objective": "aim goal 目标 目標",
    "whats_new": "new 新意",
    "scene_shape": "shape 场面",
    "look_up": "查找",
    "viewpoint": "pov point_of_view 视角 視角",
    "time": "时间 時間",
    "location": "place 地点 地點",
    "cast": "characters 出场人物",
    "beats": "beat 节拍",
    "required_changes": "must must_happen 必须 必须发生",
    "forbidden_changes": "must_not must_not_happen 禁止 不得发生",
    "exit_state": "ends 收尾",
    "goal": "aim 目标 目標",
    "ending": "ends 结局 結局",
    "first_chapter": "起始章",
    "parts": "各部分",
    "chapters": "章数 章數",
    "closes": "了结",
    # inkgate.toml
    "models": "model 模型",
    "fallbacks": "fallback 备用模型",
    "default": "默认",
    "planner": "策划",
    "writer": "写手",
    "editor": "编辑",
    "archivist": "档案员",
    "auditor": "审核",
    "reviewer": "审读",
    "author": "作者",
    "characters": "字",
    "han": "汉字",
    "words": "词",
    # Yes and no
    "true": "yes y on 1 是 真 已知",
    "false": "no n off 0 否 假 不是 不知",
}


def meant(typed: str, among: Iterable[str]) -> str | None:
    """The one of these names that was typed, if any was."""
    names, word = list(among), _letters(typed)
    if typed in names:
        return typed
    own = (name for name in names if _letters(name) == word)
    return next(own, None) or next((name for name in names if word in _other_words().get(name, ())), None)


def _letters(word: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", word).casefold())


@cache
def _other_words() -> dict[str, set[str]]:
    words = {name: set(map(_letters, others.split())) for name, others in _ALSO.items()}
    for key, printed in VOCABULARY.items():
        words.setdefault(key.partition(".")[2], set()).update(map(_letters, printed))
    return words
