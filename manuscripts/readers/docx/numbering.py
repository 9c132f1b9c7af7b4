"""The numbers that Word puts before paragraphs by itself, such as "Chapter 3" and 第三章. They are in no paragraph."""

import re
from collections import defaultdict

from cn2an import an2cn
from lxml import etree
from roman import toRoman

from manuscripts.numerals import in_english
from manuscripts.readers.docx.parts import Properties, W, number_in, properties_in

_LEVELS = range(9)
_CHINESE_FORMATS = ("chinese", "taiwanese", "japanese", "ideograph")


class Numbering:
    def __init__(self, root: etree._Element) -> None:
        schemes = {each.get(f"{W}abstractNumId", ""): each for each in root.iterchildren(f"{W}abstractNum")}
        about = {key: properties_in(scheme) for key, scheme in schemes.items()}
        linked = {own["styleLink"]: key for key, own in about.items() if "styleLink" in own}
        levels = {key: _levels_in(scheme) for key, scheme in schemes.items()}
        self._lists: dict[str, tuple[str, dict[int, Properties]]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        for each in root.iterchildren(f"{W}num"):
            key, scheme = each.get(f"{W}numId", ""), properties_in(each).get("abstractNumId", "")
            scheme = linked.get(about.get(scheme, {}).get("numStyleLink", ""), scheme)
            self._lists[key] = scheme, levels.get(scheme, {}) | _levels_in(each)
            for override in each.iterchildren(f"{W}lvlOverride"):
                if "startOverride" in (own := properties_in(override)):
                    self._restarts[key, _level_of(override)] = number_in(own, "startOverride")
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)

    def count(self, paragraph: Properties) -> str:
        """Return what Word shows before it. Lists of one scheme go on from each other, unless told to start again."""
        if (key := paragraph.get("numId", "0")) == "0":
            return ""
        undefined = {0: {"lvlText": "%1"}} if "outlineLvl" in paragraph else {}
        scheme, levels = self._lists.get(key, (key, undefined))
        by_style = next((at for at, own in levels.items() if own.get("pStyle") == paragraph["pStyle"]), 0)
        at, counts = number_in(paragraph, "ilvl", by_style), self._counts[scheme]
        if at not in levels:
            return ""
        starts = {level: number_in(levels.get(level, {}), "start", 1) for level in _LEVELS}
        counts[at] = self._restarts.pop((key, at), counts[at] + 1 if at in counts else starts[at])
        for deeper in [level for level in counts if level > at]:
            if number_in(levels.get(deeper, {}), "lvlRestart", deeper) > at:
                del counts[deeper]

        def written(place: re.Match[str]) -> str:
            level = int(place[1]) - 1
            return _written(counts.get(level, starts[level]), levels.get(level, {}).get("numFmt", ""))

        wording = "" if levels[at].get("numFmt") == "bullet" else levels[at].get("lvlText", "")
        return re.sub("%([1-9])", written, wording[:100]).strip()


def _level_of(element: etree._Element) -> int:
    return number_in({"ilvl": element.get(f"{W}ilvl", "")}, "ilvl")


def _levels_in(holder: etree._Element) -> dict[int, Properties]:
    return {at: properties_in(level) for level in holder.iter(f"{W}lvl") if (at := _level_of(level)) in _LEVELS}


def _written(number: int, format: str) -> str:
    if format == "none":
        return ""
    if not 0 < number < 10_000:
        return str(number)
    if format.startswith(_CHINESE_FORMATS):
        return str(an2cn(number))
    if format in ("cardinalText", "ordinalText") and number < 1000:
        return in_english(number, ordinal=format == "ordinalText").title()
    if format.endswith(("Roman", "Letter")) and number < 4000:
        letters = toRoman(number) if format.endswith("Roman") else chr(65 + (number - 1) % 26) * ((number + 25) // 26)
        return letters.lower() if format.startswith("lower") else letters
    return f"{number:02d}" if format == "decimalZero" else str(number)
