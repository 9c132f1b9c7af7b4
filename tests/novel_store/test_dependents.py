"""What depends on a proposed change follows it, when it is skipped, dropped or renamed."""

import random

import pytest

from novel_store.settlement.approval import as_decided
from novel_store.story.dependents import prerequisites, without
from schemas.decision import Decision
from schemas.delta import Delta, Entity, Event, Fact, Knowledge, Move, Use
from schemas.errors import InkgateError
from tests.support.story import chapter, entity, fact, knows, move, use

KNOWN = {("entity", "orla"): "Orla", ("entity", "bram"): "Bram", ("secret", "tide"): "the tide"}


def decided(*lines, skip=(), summary="", **edits):
    _, delta = chapter(*lines)
    approval = Decision(kind="approve", by="me", skip=list(skip), edits=edits)
    return as_decided(2, delta.model_copy(update={"summary": summary}), approval, KNOWN)


def test_a_skipped_person_takes_their_debt_and_its_later_steps_along():
    taken = decided(
        ("Wenna lent Orla a boat.", entity("Wenna"), move("cost", "a boat", "incurred", creditor="Wenna")),
        ("Orla paid some of it.", move("cost", "a boat", "part_paid"), fact("Orla", "status", "poor", "money")),
        ("Wenna told her of the well.", move("secret", "the well", "hidden"), knows("Orla", "well", source="Wenna")),
        skip=["n1"],
    )
    assert [(item.id, item.follows) for item in taken.skipped] == [("n1", None), ("l1", "2.n1"), ("l2", "2.l1")]
    assert [item.id for item in taken.delta.items] == ["f1", "l3", "k1"] and taken.delta.items[-1].source == ""


def test_a_skipped_alias_leaves_its_facts_with_the_person():
    lines = (
        "The pilot limped.",
        entity("Orla", "character", "pilot"),
        fact("pilot", "trait", "limp", "gait"),
    )
    for decision in ({"skip": ["n1"]}, {"n1": {"aliases": ""}}):
        taken = decided(lines, **decision)
        assert taken.delta.items[-1].subject == "Orla" and taken.renamed == {"f1": "n1"}


def test_an_edit_frees_an_item_from_what_is_skipped_and_a_known_name_is_not_renamed():
    lines = ("Wenna had the key.", entity("Wenna"), entity("Orla"), fact("key", "holder", "Wenna"), use("Orla"))
    taken = decided(lines, skip=["n1"], f1={"value": "Orla"}, n2={"name": "Bram"})
    assert taken.delta.items[-1].value == "Orla" and taken.delta.uses[0].who == "Orla"


@pytest.mark.parametrize(
    ("old", "new", "other", "summary", "wanted"),
    [
        (
            "Wen",
            "Wen Gray",
            "Wen Lee",
            "Wen Gray, Wendy, Wen's, Wen Lee",
            "Wen Gray, Wendy, Wen Gray's, Wen Lee",
        ),
        ("林青", "陆青", "林青山", "林青见到林青山。", "陆青见到林青山。"),
    ],
)
def test_a_new_name_reaches_sentences_but_not_longer_names(old, new, other, summary, wanted):
    taken = decided(("They met at the well.", entity(old), entity(other)), summary=summary, n1={"name": new})
    assert taken.delta.summary == wanted


def test_an_entry_does_not_change_ledger_without_its_steps():
    lines = ("A well, and who knew.", move("secret", "the well", "hidden"), knows("Orla", "the well"))
    with pytest.raises(InkgateError, match="without k1"):
        decided(lines, l1={"ledger": "thread", "status": "planted"})
    assert decided(lines, skip=["k1"], l1={"ledger": "thread", "status": "planted"}).delta.items[0].ledger == "thread"


def invented(rng, chapters):  # noqa: C901
    """Items by ref; and for each, the cards and entries that it is about, by the ref that introduced them."""
    items, about = {}, {}
    people, secrets, debts = {"Orla": None, "Bram": None}, {}, {}

    def add(number, shape, *sources, **fields):
        name = f"{shape.__name__}{len(items)}"
        items[ref := f"{number}.{name}"] = shape(id=name, edited=True, **fields)
        about[ref] = set(filter(None, sources))
        return ref

    for number in range(1, chapters + 1):
        for _ in range(rng.randint(0, 3)):
            name, alias = f"Person{len(items)}x", f"别名{len(items)}号"
            people[name] = people[alias] = add(number, Entity, name=name, aliases=[alias], type="character")
        for _ in range(rng.randint(5, 20)):
            (one, a), (other, b) = rng.sample(list(people.items()), 2)
            label, (secret, s) = f"entry {len(items)}", rng.choice([*secrets.items()] or [("the tide", None)])
            match rng.randrange(11):
                case 0:
                    add(number, Fact, a, subject=one, aspect="trait", key="eyes", value=other)
                case 1:
                    add(number, Fact, a, b, subject=one, aspect="kin", key=other, value="cousin")
                case 2:
                    add(number, Fact, a, subject="oar", aspect="holder", value=one)
                case 3:
                    add(number, Fact, a, b, subject=one, aspect="life", value="dead", believer=other)
                case 4:
                    add(number, Event, a, b, subject=one, action="meets", object=other)
                case 5:
                    secrets[label] = add(number, Move, ledger="secret", name=label, status="hidden")
                case 6:
                    owed = {"debtor": one, "creditor": other}
                    debts[label] = add(number, Move, a, b, ledger="cost", name=label, status="incurred", **owed)
                case 7 if debts:
                    debt, d = rng.choice(list(debts.items()))
                    add(number, Move, d, ledger="cost", name=debt, status="due")
                case 8:
                    add(number, Knowledge, a, s, who=one, secret=secret, stance="knows", source=other)
                case 9:
                    add(number, Use, a, s, who=one, how="knows", what=secret)
                case _:
                    add(number, Use, a, b, who=one, how="handles", what=other)
    return items, about


def lost_with(gone, about):
    lost = set(gone)
    for ref, sources in about.items():
        lost |= {ref} if sources & lost else set()
    return lost


def spellings(item):
    return [item.name, *getattr(item, "aliases", [])] if item.id.startswith("Entity") or is_opening(item) else []


def is_opening(item):
    return getattr(item, "status", "") in ("hidden", "incurred")


def said(item):
    """A trait's value is only a word, whoever else is called so."""
    data = item.data() | ({"value": None} if getattr(item, "aspect", "") == "trait" else {})
    return [value for value in data.values() if isinstance(value, str)]


@pytest.mark.parametrize("seed", range(60))
def test_after_any_drops_nothing_names_what_is_gone_and_nothing_else_is_lost(seed):
    rng = random.Random(seed)
    items, about = invented(rng, 4)
    gone = rng.sample(list(items), rng.randint(1, 4))
    left, lost = without(items, gone, KNOWN), lost_with(gone, about)
    assert list(left.kept) == [ref for ref in items if ref not in lost] and set(left.follows) == lost - set(gone)
    names = {name for ref in lost for name in spellings(items[ref])}
    assert not [item for item in left.kept.values() if names & set(said(item))]
    assert all(item == items[ref] for ref, item in left.kept.items() if ref not in left.renamed)

    wanted = rng.sample(list(items), 2)
    taken = {*wanted, *prerequisites(items, wanted, KNOWN)}
    assert set(without(items, set(items) - taken, KNOWN).kept) == taken


@pytest.mark.parametrize("seed", range(60))
def test_after_any_skips_and_renames_nothing_has_an_old_name_and_nothing_else_is_lost(seed):
    rng = random.Random(seed)
    items, about = invented(rng, 1)
    changes = [item for item in items.values() if not isinstance(item, Use)]
    skip = [item.id for item in rng.sample(changes, min(len(changes), rng.randint(0, 2)))]
    chosen = [item for item in changes if spellings(item) and item.id not in skip and rng.random() < 0.6]
    edits = {item.id: {"name": f"New {item.id}"} for item in chosen}
    now = {item.name: f"New {item.id}" for item in chosen}
    for item in (item for item in chosen if isinstance(item, Entity) and rng.random() < 0.5):
        edits[item.id]["aliases"], now[item.aliases[0]] = "", now[item.name]
    approval = Decision(kind="approve", by="me", skip=skip, edits=edits)
    taken = as_decided(1, Delta().holding(items.values()), approval, KNOWN)

    lost = lost_with([f"1.{name}" for name in skip], about)
    now |= {name: "" for ref in lost for name in spellings(items[ref])}
    kept = {f"1.{item.id}": item for item in (*taken.delta.items, *taken.delta.uses)}
    assert set(kept) == set(items) - lost
    assert {f"1.{item.id}" for item in taken.skipped} == {ref for ref in lost if not isinstance(items[ref], Use)}
    assert all(said(item) == [now.get(value, value) for value in said(items[ref])] for ref, item in kept.items())
