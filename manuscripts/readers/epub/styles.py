"""What an EPUB's style sheets say of each element, as far as that bears on the story."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import cssselect2
import tinycss2
from lxml import etree

from manuscripts.readers.archives import Archive, local_name, path_from
from manuscripts.readers.blocks import EM

OPS = "http://www.idpf.org/2007/ops"
_DEFAULTS = """
i, em, cite, dfn, var { font-style: italic }
b, strong, h1, h2, h3, h4, h5, h6 { font-weight: bold }
h1 { font-size: 2em }  h2 { font-size: 1.5em }  h3, big { font-size: 1.17em }
s, strike, del { text-decoration: line-through }
sup { vertical-align: super }
center, [align=center] { text-align: center }
p { margin: 0.5em 0 }
blockquote, li, dd, td, figure, pre { margin-left: 2em }
[hidden] { display: none }
"""
_WANTED = re.compile(
    r"font(?:-style|-weight|-size)?|text-(?:align|decoration(?:-line)?)|vertical-align|display|visibility|float|content|"
    r"(?:margin|padding)(?:-top|-bottom|-left)?|border(?:-top|-bottom|-left)?(?:-style)?|(?:page-)?break-before|"
    r"height|background(?:-image)?"
)
_FOR_SCREENS = re.compile(r"(?:only )?(?:all|screen|amzn-kf8)|not (?:print|amzn-mobi)")
_SLOW_SELECTOR = re.compile(r"~(?!=)|:has\(|-of-type\(|(?:[^\s>+]+[\s>+]+){5}")
"""These take longer than in proportion to a page's length."""
_LENGTH = re.compile(r"(-?[0-9]{0,6}\.?[0-9]{1,9})(r?em|ex|ch|px|pt|pc|in|cm|mm|%|)")
_POINTS = {"em": EM, "rem": EM, "ex": 6, "ch": 6, "px": 0.75, "": 0.75, "pt": 1, "pc": 12, "in": 72, "cm": 28, "mm": 3}
_SIZES = {"x-small": 0.6, "small": 0.9, "medium": 1, "large": 1.2, "x-large": 1.5, "xx-large": 2, "larger": 1.2}
_MOST_SHEETS = 50

Style = dict[str, str]
"""By property. What a rule puts before or after the element is under `before` or `after`."""
_Rules = list[tuple[Any, Style, Style]]


class StyleSheets:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._matchers: dict[tuple[tuple[str, str], ...], Any] = {}
        self._files: dict[str, tuple[list[str], _Rules]] = {}
        self._defaults = _parse(_DEFAULTS)[1]

    def styles_in(self, path: str, root: etree._Element) -> dict[etree._Element, Style]:
        """What each element of a page is given, before it inherits anything."""
        matcher, styles = self._matcher(path, root), {}
        for wrapper in cssselect2.ElementWrapper.from_html_root(root).iter_subtree():
            element, style, important = wrapper.etree_element, Style(), Style()
            # Any rule of the book's outweighs the defaults, which were added first.
            matches = sorted(matcher.match(wrapper), key=lambda match: match[1] > len(self._defaults))
            for *_, pseudo, (usual, firm) in matches:
                if not pseudo:
                    style |= usual
                    important |= firm
                elif pseudo in ("before", "after"):
                    style[pseudo] = (usual | firm).get("content", "")
            if inline := element.get("style"):
                usual, firm = _declarations(inline)
                style, important = style | usual, important | firm
            styles[element] = style | important
        return styles

    def _matcher(self, path: str, root: etree._Element) -> Any:
        sources = []
        for element in root.iter("{*}link", "{*}style"):
            if local_name(element) == "style":
                sources.append((path.rpartition("/")[0] + "/", element.text or ""))
            elif element.get("rel", "").lower() == "stylesheet":
                sources.append((path_from(path, element.get("href", "")), ""))
        if (key := tuple(sources[:_MOST_SHEETS])) not in self._matchers:
            matcher, seen = cssselect2.Matcher(), set[str]()
            rules = [rule for source, text in key for rule in self._rules(source, text, seen)]
            for selector, *declared in self._defaults + rules:
                matcher.add_selector(selector, declared)
            self._matchers[key] = matcher
        return self._matchers[key]

    def _rules(self, path: str, text: str, seen: set[str]) -> _Rules:
        if not text and (path in seen or len(seen) > _MOST_SHEETS or not self._archive.has(path)):
            return []
        seen.add(path)
        if not text and path not in self._files:
            self._files[path] = _parse(self._archive.read(path).decode("utf-8-sig", "replace"))
        imports, rules = _parse(text) if text else self._files[path]
        return [rule for href in imports for rule in self._rules(path_from(path, href), "", seen)] + rules


def _parse(sheet: str) -> tuple[list[str], _Rules]:
    """The sheets that it imports, and its rules. As in a browser, a rule that cannot be understood is passed over."""
    imports, rules = [], _Rules()
    for rule in _for_screens(tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True)):
        with suppress(cssselect2.SelectorError, RecursionError):
            if rule.type == "at-rule" and rule.lower_at_keyword == "import":
                imports += re.findall(r"""[^\s"'()]+\.css""", tinycss2.serialize(rule.prelude))
            elif rule.type == "qualified-rule" and any(declared := _declarations(rule.content)):
                for selector in tinycss2.serialize(rule.prelude).split(","):
                    if len(selector) < 200 and not _SLOW_SELECTOR.search(selector.strip()):
                        compiled = cssselect2.compile_selector_list(selector, {"epub": OPS})
                        rules += [(each, *declared) for each in compiled]
    return imports, rules


def _for_screens(rules: list[Any]) -> Iterator[Any]:
    for rule in rules:
        if rule.type != "at-rule" or rule.lower_at_keyword != "media":
            yield rule
        elif any(_FOR_SCREENS.fullmatch(medium.strip()) for medium in _words(rule.prelude).split(",")):
            yield from tinycss2.parse_rule_list(rule.content or [], skip_comments=True, skip_whitespace=True)


def _words(tokens: list[Any]) -> str:
    """Of a function or a bracket, only that it is there."""
    flat = ("()" if token.type.endswith(("function", "block")) else token.serialize() for token in tokens)
    return "".join(flat).strip().lower()


def _declarations(source: Any) -> tuple[Style, Style]:
    """The usual ones and the important ones, with their shorthands written out."""
    styles = Style(), Style()
    for each in tinycss2.parse_declaration_list(source, skip_comments=True, skip_whitespace=True):
        if each.type == "declaration" and _WANTED.fullmatch(name := each.lower_name):
            styles[each.important].update(_longhand(name, _words(each.value)))
    return styles


def _longhand(name: str, value: str) -> Style:
    words = value.split() or [""]
    if name in ("margin", "padding"):
        top, right, bottom = words[0], words[1 % len(words)], words[2 if len(words) > 2 else 0]
        return {f"{name}-top": top, f"{name}-bottom": bottom, f"{name}-left": words[3] if len(words) > 3 else right}
    if name == "font":
        return {"font-style": "italic" if "italic" in words else "normal", "font-weight": "bold" * ("bold" in words)}
    if name.startswith("border"):
        drawn = {"solid", "dotted", "dashed", "double", "groove", "ridge"} & set(words)
        unseen = {"0", "0px", "0pt", "transparent"} & set(words)
        sides = name.removesuffix("-style").split("-")[1:] or ("top", "bottom", "left")
        return {f"border-{side}": "drawn" if drawn and not unseen else "" for side in sides}
    return {name.removeprefix("page-").removesuffix("-line").removesuffix("-image"): value}


def points(style: Style, *names: str) -> float:
    """The sum of these lengths. A percentage is of a narrow page."""
    lengths = (_LENGTH.fullmatch(style[name]) for name in names if name in style)
    return sum(float(length[1]) * _POINTS.get(length[2], 3) for length in lengths if length)


def font_size(style: Style, inherited: float) -> float:
    size = style.get("font-size", "")
    if not (length := _LENGTH.fullmatch(size)):
        return EM * _SIZES[size] if size in _SIZES else inherited
    relative = {"em": inherited, "%": inherited / 100}.get(length[2])
    return round(float(length[1]) * relative, 1) if relative else points(style, "font-size")
