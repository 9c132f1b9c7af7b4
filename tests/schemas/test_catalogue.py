"""The message catalogue is whole, current and compiled, and messages are filled safely."""

import ast
import gettext
import io
import re
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import extract_from_file
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from schemas.steps import Halted
from schemas.words import CATALOGUE, Words, _, ngettext, pgettext, sentences

TOP = Path(__file__).parents[2]
PACKAGES = ("inkgate", "evals", "workers", "workflows", "activities", "novel_store", "manuscripts", "schemas")
TEXTS_IN = {"_": 1, "pgettext": 2, "ngettext": 2}
ADVICE = "run `make messages`, translate what is new in the .po file, and run it again"


def files(pattern):
    return [file for package in PACKAGES for file in (TOP / package).rglob(pattern)]


def places(text):
    return {name for __, name, __, __ in Formatter().parse(text) if name is not None}


def message_calls(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.Call) and getattr(node.func, "id", "") in TEXTS_IN]


@pytest.fixture(scope="module")
def catalogue():
    with CATALOGUE.with_suffix(".po").open("rb") as file:
        return read_po(file)


@pytest.fixture(scope="module")
def modules():
    sources = {file: file.read_text("utf-8") for file in files("*.py")}
    return {file: ast.parse(text) for file, text in sources.items() if re.search(r"\b(_|[np]gettext)\(", text)}


def test_the_catalogue_has_every_message_of_the_code_and_no_other(catalogue, modules):
    used = set()
    for call in (call for tree in modules.values() for call in message_calls(tree)):
        texts = tuple(ast.literal_eval(text) for text in call.args[: TEXTS_IN[call.func.id]])
        used.add({"_": (None, *texts), "pgettext": texts, "ngettext": (None, texts)}[call.func.id])
    for method, pattern in (("javascript", "*.js"), ("jinja2", "*.html")):
        for file in files(pattern):
            found = extract_from_file(method, file, options={"parse_template_string": "true"})
            used |= {(context, message) for __, message, __, context in found}
    assert used == {(message.context, message.id) for message in catalogue if message.id}, ADVICE


def test_every_message_is_translated_with_the_same_places(catalogue):
    for message in (message for message in catalogue if message.id):
        english, chinese = (message.id[1], message.string[0]) if message.pluralizable else (message.id, message.string)
        assert chinese and not message.fuzzy, english
        assert places(english) == places(chinese), english
        assert not re.search(r"\w\(e?s\)", english), "use ngettext"


def test_the_compiled_catalogue_is_current(catalogue):
    write_mo(compiled := io.BytesIO(), catalogue)
    current, kept = (
        vars(gettext.GNUTranslations(io.BytesIO(data)))["_catalog"] | {"": ""}
        for data in (compiled.getvalue(), CATALOGUE.read_bytes())
    )
    assert kept == current, ADVICE


def test_every_place_is_given_a_value(modules):
    for file, tree in modules.items():
        for call in message_calls(tree):
            wanted = set().union(*(places(text.value) for text in call.args[: TEXTS_IN[call.func.id]]))
            counted = {"count"} if call.func.id == "ngettext" else set()
            assert wanted - counted == {keyword.arg for keyword in call.keywords}, f"{file}:{call.lineno}"


def test_no_variable_hides_the_function_that_makes_messages(modules):
    for file, tree in modules.items():
        for scope in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)):
            nodes = list(ast.walk(scope))
            inner = {
                id(name) for node in nodes if isinstance(node, ast.comprehension) for name in ast.walk(node.target)
            }
            uses = {type(node.ctx) for node in nodes if getattr(node, "id", "") == "_" and id(node) not in inner}
            assert uses != {ast.Load, ast.Store}, f"{file}:{scope.lineno}"


def test_an_authors_text_is_never_read_as_a_format():
    typed = "{what} {0} {name.__class__} %s {"
    inner = _("{name}: {what}", name=typed, what=[typed, 1])
    assert _("{name}: {what}", name="x", what=inner) == (f"x: {typed}: {typed}, 1", f"x：{typed}：{typed}、1")


def test_counts_contexts_and_sentences_follow_each_language():
    said = [ngettext("{count} chapter", "{count} chapters", count) for count in (0, 1, 2)]
    assert said == [("0 chapters", "0 章"), ("1 chapter", "1 章"), ("2 chapters", "2 章")]
    assert (_("Chapter {number}", number=3).zh, pgettext("heading", "Chapter {number}", number=3).zh) == (
        "第 3 章",
        "第3章",
    )
    assert sentences(_("Deferred."), Words("", ""), _("Nothing.")).en == "Deferred. Nothing."
    assert " " not in sentences(_("Deferred."), _("Nothing.")).zh


def test_a_journal_keeps_a_message_as_a_pair():
    halted = Halted(stage="S1", waiting_for="model", cause="billing", message=_("Top it up."))
    assert halted.data()["message"] == ["Top it up.", "请先充值。"]
    assert Halted.model_validate(halted.data()) == halted
