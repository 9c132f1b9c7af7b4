"""When two values say the same, and when a name is a slip for another rather than a nickname."""

import re

from rapidfuzz.distance import DamerauLevenshtein

from manuscripts.prose import HAN
from novel_store.story.names import normalise

_FAMILIAR = re.compile(r"^[阿小老大]|[儿哥姐妹弟叔婶伯爷奶娘兄嫂公老总氏某郎姨子师]$")
_NUMERALS = "零一二两三四五六七八九十百千万"
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_NUMBER = re.compile(rf"\d+|[{_NUMERALS}]+")
_TITLES = frozenset("mr mrs ms miss dr sir".split())
_NEGATION = re.compile(r"\b(?:no|not|never|half|step|grand|great|law|foster)\b|[不没无非未表堂继养外曾义岳]")


def agree(one: str, other: str) -> bool:
    """Grey agrees with pale grey. Male does not with female, nor 十二 with 十二万, nor sister with half sister."""
    one, other = _plain(one), _plain(other)
    if normalise(one) == normalise(other):
        return True
    if any(set(pattern.findall(one)) != set(pattern.findall(other)) for pattern in (_NUMBER, _NEGATION)):
        return False
    if HAN.search(one + other):
        return one_holds_other(one, other)
    words, others = (set(re.findall(r"\w+", value)) for value in (one, other))
    return words <= others or others <= words


def one_holds_other(one: str, other: str) -> bool:
    return normalise(one) in normalise(other) or normalise(other) in normalise(one)


def _plain(value: str) -> str:
    value = value.casefold().replace("gray", "grey").replace("两", "二")
    return re.sub(
        r"[a-z]+", lambda word: str(_NUMBER_WORDS.index(word[0])) if word[0] in _NUMBER_WORDS else word[0], value
    )


def is_misspelling(name: str, established: str) -> bool:
    new, old = normalise(name), normalise(established)
    if new == old:
        return False
    if HAN.search(old):
        # 阿青 and 陆老 are what people call 陆青; 陆清 is a slip.
        return len(new) == len(old) > 1 and DamerauLevenshtein.distance(new, old) == 1 and not _FAMILIAR.search(new)
    words, olds = ([w for w in re.findall(r"\w+", each.casefold()) if w not in _TITLES] for each in (name, established))
    strange = [word for word in words if word not in olds]
    if len(strange) != 1 or len(strange[0]) < 4:
        return False
    # Ness and Nessie are what people call Nessa.
    [word] = strange
    pet_name = len(word) <= 6 and word.endswith(("ie", "y"))
    candidates = [o for o in olds if o not in words and not o.startswith(word) and not pet_name]
    return any(DamerauLevenshtein.distance(word, o) <= (2 if len(o) > 6 else 1) for o in candidates)
