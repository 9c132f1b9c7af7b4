"""Messages. The code gives each in English, and the gettext catalogue in `locale/` has it in Chinese.

A message is worded in both languages at once, since the code that makes it seldom knows who will read it.
After adding or changing one, run `make messages`, translate it in the .po file, and run `make messages` again.
"""

import gettext
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

Language = Literal["en", "zh"]

CATALOGUE = Path(__file__).parent / "locale" / "zh" / "LC_MESSAGES" / "inkgate.mo"


def language_of(tag: str) -> Language:
    """CanonLoom's rule: `en…` is English, and anything else is Chinese."""
    return "en" if unicodedata.normalize("NFKC", tag).strip().lower().startswith("en") else "zh"


class Words(NamedTuple):
    en: str
    zh: str

    def say(self, language: Language) -> str:
        return self.en if language == "en" else self.zh


NOTHING = Words("", "")


@cache
def chinese() -> gettext.GNUTranslations:
    with CATALOGUE.open("rb") as file:
        return gettext.GNUTranslations(file)


def _(message: str, /, **values: object) -> Words:
    """Each value fills the `{place}` of its name. It may be another message, or a list."""
    return _filled(message, chinese().gettext(message), values)


def ngettext(one: str, many: str, count: int, /, **values: object) -> Words:
    """A message that agrees with a number, which also fills `{count}`."""
    return _filled(one if count == 1 else many, chinese().ngettext(one, many, count), values | {"count": count})


def pgettext(context: str, message: str, /, **values: object) -> Words:
    """A message whose English means something else elsewhere. `context` tells the translator which is meant."""
    return _filled(message, chinese().pgettext(context, message), values)


def translator(language: Language) -> Callable[..., str]:
    """`_` for a page's template, which is in one language."""
    return lambda message, **values: _filled(message, chinese().gettext(message), values).say(language)


def verbatim(text: str) -> Words:
    """A name, or text that is already in the reader's language."""
    return Words(text, text)


def joined(parts: Iterable[object], separator: Words) -> Words:
    said = [words for words in map(_worded, parts) if words != NOTHING]
    return Words(separator.en.join(words.en for words in said), separator.zh.join(words.zh for words in said))


def sentences(*parts: Words) -> Words:
    return joined(parts, Words(" ", ""))


def next_step(command: str) -> Words:
    return _("Next: {command}", command=command)


def _filled(english: str, translated: str, values: Mapping[str, object]) -> Words:
    # Numbers stay numbers, for places such as `{tokens:,}`.
    said = {name: value if isinstance(value, int | float) else _worded(value) for name, value in values.items()}
    en = {name: value.en if isinstance(value, Words) else value for name, value in said.items()}
    zh = {name: value.zh if isinstance(value, Words) else value for name, value in said.items()}
    return Words(english.format_map(en), translated.format_map(zh))


def _worded(value: object) -> Words:
    if isinstance(value, Words):
        return value
    if not isinstance(value, str) and isinstance(value, Iterable):
        return joined(value, Words(", ", "、"))
    return verbatim(str(value))
