"""Names for the simulated story. No two are alike, however long it runs."""

from random import Random

from schemas.words import Language, Words

_SOUNDS = Words(
    "ba bel cor da dun el fa fen ga gil ha hol ka kel la lin ma mor na nel or pa pen ra ril sa sel ta tor ul va wen",
    "安 柏 苍 承 初 川 岱 丹 笛 枫 岗 珩 衡 鸿 槐 霁 嘉 靖 筠 岚 澜 霖 凌 岭 茂 铭 宁 沛 蒲 谦 乔 泉 "
    "榕 汝 森 韶 朔 松 棣 庭 桐 惟 汶 梧 溪 湘 萧 煦 璇 彦 尧 沂 翊 樱 瑜 渊 岳 昀 泽 湛 昭 芷 舟 竹",
)
_KINDS = {
    "person": Words("Ash Birch Crane Dale Frost Hale Marsh Reed Stone Thorn", "赵 钱 孙 周 吴 郑 冯 陈 卫 蒋 杨 朱"),
    "alias": Words("Sparrow Fox Heron Otter", "客 生 翁 侠"),
    "thing": Words("Key Blade Mirror Bell Seal Flute", "钥 剑 镜 铃 印 箫"),
    "place": Words("Ford Heath Harbour Pass Fell", "津 原 港 关 寨"),
    "matter": Words("letters grave deed mark prize riddle", "密信 旧坟 地契 记号 彩头 哑谜"),
}
WORDS = {
    "use": Words(
        "winter summer travelling wedding mourning oldest newest spare favourite borrowed inherited everyday",
        "冬用 夏用 出门 喜宴 守孝 最旧 最新 备用 心爱 借来 祖传 家常",
    ),
    "belonging": Words(
        "coat hat saddle pipe comb quilt purse sash cup chair boots fan ring scarf apron inkpot pillow cane",
        "外衣 帽子 马鞍 烟斗 梳子 被面 荷包 腰带 茶杯 椅子 靴子 扇子 戒指 围巾 围裙 砚台 枕头 手杖",
    ),
    "colour": Words("red green blue black white yellow brown purple", "红色 绿色 蓝色 黑色 白色 黄色 褐色 紫色"),
    "gender": Words("female male", "女 男"),
    "kin": Words("cousin sibling elder", "表亲 同胞 长辈"),
    "price": Words("sleeplessness thirst deafness trembling", "失眠 口渴 耳聋 手抖"),
}
_STRIDE = 1237
"""A prime, so that neighbouring numbers give unlike names."""


class Names:
    def __init__(self, random: Random, language: Language) -> None:
        self._random = random
        self._language = language
        self._coined = 0

    def pick(self, kind: str) -> str:
        return self._random.choice(WORDS[kind].say(self._language).split())

    def belonging(self) -> tuple[str, str]:
        """Such as `winter coat`, and `coat`."""
        use, noun = self.pick("use"), self.pick("belonging")
        return Words(f"{use} {noun}", use + noun).say(self._language), noun

    def coin(self, kind: str) -> str:
        sounds, places = _SOUNDS.say(self._language).split(), 3 if self._language == "en" else 2
        self._coined += 1
        laps, number = divmod(self._coined, len(sounds) ** places)
        number = number * _STRIDE % len(sounds) ** places
        word = "".join(sounds[number // len(sounds) ** place % len(sounds)] for place in range(places))
        word += sounds[laps % len(sounds)] if laps else ""
        noun = self._random.choice(_KINDS[kind].say(self._language).split())
        return Words(f"{word.title()} {noun}", noun + word if kind == "person" else word + noun).say(self._language)
