"""The simulated reading of setting notes. It understands `Name: text`, `key: value` under a name, and `a < b < c`."""

import re

from evals.sim.asked import Asked
from schemas.base import Json

_LINE = re.compile(r"^(?:## (?P<heading>.*)|\[(?P<number>\d+)\] (?P<text>.*))", re.MULTILINE)
_PAIR = re.compile(r"(?P<name>[^:：|]{1,24})[:：] ?(?P<value>[^|]+)")
_RUNGS = re.compile(r"\s*[<＜→]\s*")
_SECRET = re.compile(r"secret|秘密", re.IGNORECASE)
_CHAPTER = re.compile(r"(?:chapter |第 ?)(\d{1,5})", re.IGNORECASE)
_KEYS = re.compile(r"age|gender|eyes|hair|rank|post|temper|年龄|性别|相貌|修为|身份|性格", re.IGNORECASE)


def setting(asked: Asked) -> Json:
    found: Json = {name: [] for name in ("hidden", "entities", "facts", "ladders", "ledger", "knowledge")}
    subject = ""
    for line in _LINE.finditer(asked.section("notes")):
        if line["heading"]:
            subject = line["heading"].rpartition(" / ")[2]
        for at, pair in enumerate(_PAIR.finditer(line["text"] or "")):
            name, value = pair["name"].strip(), re.split(r"[。；;]|\.(?: |$)", pair["value"])[0].strip()
            seen: Json = {"paragraph": int(line["number"]), "quote": value}
            if _SECRET.search(name):
                due = {"due": int(named[1])} if (named := _CHAPTER.search(value)) else {}
                found["ledger"].append(
                    seen | due | {"ledger": "secret", "name": f"{subject} {name}", "status": "hidden", "text": value}
                )
            elif (ranks := _RUNGS.split(value))[2:]:
                found["ladders"].append(seen | {"subject": name, "key": name, "ranks": ranks})
            elif subject and (at or _KEYS.fullmatch(name)):
                found["facts"].append(seen | {"subject": subject, "aspect": "trait", "key": name, "value": value})
            elif value:
                is_row = " | " in line["text"]
                subject = value if is_row else name
                found["entities"].append(
                    seen | {"name": subject, "type": "character", "description": "" if is_row else value}
                )
    return found
