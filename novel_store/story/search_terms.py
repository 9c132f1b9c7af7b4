"""The terms by which a text is found: single Han characters and their pairs, and other languages' words."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from operator import add
from typing import TYPE_CHECKING

from manuscripts.prose import HAN
from schemas.lazy import lazy_import

if TYPE_CHECKING:
    import opencc
else:
    opencc = lazy_import("opencc")

_RUN = rf"({HAN.pattern}+)|([^\W_{HAN.pattern[1:-1]}]+)"
_PARTICLES = frozenset("的了着吗呢吧啊")
"""They are no part of the words on either side."""
_EMPTY_CHARACTERS = _PARTICLES | frozenset("是在他她它我你们这那之也而不就都又与和得曰道说个有一")
_EMPTY_WORDS = frozenset(
    "a about after all also am an and any are art as at be because been being but by can could d did do does dost doth "
    "for from had hadst has hast hath have having he her here hers herself him himself his how i if in into is it its "
    "itself ll m may me might must my myself no nor not now of on onto or our out over re s shall shalt she should so "
    "some such t than that the thee their them then there these they thine this those thou thy to up upon us ve very "
    "was wast we were wert what when where which while who whom whose why will wilt with would ye yet you your".split()
)
_FORMS = (
    "arise arose arisen, awake awoke awoken, bear bore borne, beat beaten, become became, begin began begun, "
    "behold beheld, bend bent, bid bade bidden, bind bound, bite bitten, bleed bled, blow blew blown, "
    "break broke broken brake, breed bred, bring brought, build built, burn burnt, buy bought, catch caught, "
    "choose chose chosen, cling clung, clothe clad, come came, creep crept, deal dealt, "
    "die died dies dying dead death, dig dug, draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, "
    "dwell dwelt, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled, "
    "fling flung, fly flew flown flies, forbid forbade forbidden, forget forgot forgotten, forgive forgave forgiven, "
    "freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown, hang hung, hear heard, "
    "hide hid hidden, hold held, keep kept, kneel knelt, know knew known, lay laid, lead led, leap leapt, "
    "learn learnt, lend lent, lie lain lying, light lit, lose lost, make made, mean meant, meet met, pay paid, "
    "ride rode ridden, ring rang rung, rise risen, run ran, say said saith quoth, see saw seen, seek sought, "
    "sell sold, send sent, sew sewn, shake shook shaken, shine shone, shoot shot, show shown shew shewed shewn, "
    "sing sang sung, sink sank sunk, sit sat, slay slew slain, sleep slept, smell smelt, smite smote smitten, "
    "speak spoke spoken spake, spend spent, spin spun, spring sprang sprung, stand stood, steal stole stolen, "
    "stick stuck, sting stung, strike struck stricken, swear swore sworn, sweep swept, swim swam swum, swing swung, "
    "take took taken, teach taught, tear tore torn, tell told, think thought, throw threw thrown, wake woke woken, "
    "wear wore worn, weave wove woven, weep wept, win won, write wrote written, brother brethren, child children, "
    "foot feet, goose geese, knife knives, life lives, loaf loaves, man men, mouse mice, ox oxen, shelf shelves, "
    "thief thieves, tooth teeth, wife wives, wolf wolves, woman women, old older oldest elder eldest, "
    "young younger youngest, tall taller tallest, birth born, marry marriage, gold golden, leather leathern, "
    "oak oaken, silk silken, wood wooden, wool woollen woolen, grey gray, blond blonde, jail gaol, moustache mustache"
)
"""What a stemmer does not join: each word, and then its irregular, archaic and other forms."""
_PLAIN_FORM = {form: forms[0] for forms in map(str.split, _FORMS.split(",")) for form in forms[1:]}
_SPELLING = re.compile(r"(?<=\w{3})(?:(?<=o)u(?=r(?:s|ed|ing|ite|able)?$)|(?<!ti)(?<=[^e]e)th$)")
"""The u of "colour", and the end of "walketh"."""


@cache
def _converter() -> "opencc.OpenCC":
    return opencc.OpenCC("t2s")


class _Folding(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        plain = "".join(c for c in unicodedata.normalize("NFKD", chr(code)) if not unicodedata.combining(c)).casefold()
        self[code] = _converter().convert(plain) if HAN.fullmatch(plain) else plain
        return self[code]


_FOLDING = _Folding({ord("著"): "着", ord("妳"): "你"})


def runs(text: str) -> list[tuple[str, str]]:
    """Each run of Han characters or else word, whatever its case, width, accents, or traditional or simplified form."""
    return re.findall(_RUN, text.translate(_FOLDING))


def located_units(text: str) -> Iterator[tuple[str, int, int]]:
    """The words and Han characters of `spaced`, each with where it starts and ends in the text."""
    origins = [at for at, character in enumerate(text) for __ in _FOLDING[ord(character)]]
    for unit in re.finditer(rf"{HAN.pattern}|[^\W_{HAN.pattern[1:-1]}]+", text.translate(_FOLDING)):
        yield unit[0], origins[unit.start()], origins[unit.end() - 1] + 1


def spaced(text: str) -> str:
    """One text has another as a phrase if this of the one has this of the other. 山，水 does not have 山水."""
    return "".join(f" {word or ' '.join(han)} " for han, word in runs(text))


def pairs(han: str) -> list[str]:
    return [pair for pair in map(add, han, han[1:]) if _PARTICLES.isdisjoint(pair)]


def characters(han: str) -> list[str]:
    return [character for character in han if character not in _EMPTY_CHARACTERS]


def plain_form(word: str) -> list[str]:
    """None for an empty word. Regular endings are left to the index, which has a stemmer."""
    return [] if not word or word in _EMPTY_WORDS else [_PLAIN_FORM.get(word) or _SPELLING.sub("", word)]


def search_terms(text: str) -> list[str]:
    return [term for han, word in runs(text) for term in (pairs(han) + characters(han) if han else plain_form(word))]


def telling_terms(text: str) -> list[str]:
    """The fewest terms that cover a text."""
    return [term for han, word in runs(text) for term in pairs(han) or characters(han) or plain_form(word)]
