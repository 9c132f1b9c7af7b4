import json
import re
from pathlib import Path

import pytest

import activities.prompts
from activities.llm.dialect import strict_schema
from tests.support.books import make_book
from tests.support.stages import Stages

FOLDER = Path(activities.prompts.__file__).parent


def test_both_languages_have_the_same_short_prompts():
    english, chinese = ({path.name for path in (FOLDER / language).iterdir()} for language in ("en", "zh"))
    assert english == chinese
    assert all(len(path.read_text(encoding="utf-8").splitlines()) < 200 for path in FOLDER.rglob("*.md"))


def keys(example):
    if isinstance(example, dict):
        return [name for key, value in example.items() for name in (key, *keys(value))]
    return keys(example[0]) if isinstance(example, list) else []


def fields(schema, definitions):
    schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    if "items" in schema:
        return fields(schema["items"], definitions)
    return [name for key, part in schema.get("properties", {}).items() for name in (key, *fields(part, definitions))]


@pytest.mark.parametrize("language", ["en", "zh-CN"])
@pytest.mark.parametrize("mode", ["economy", "deep"])
def test_each_prompt_spells_out_its_schema_in_order(tmp_path, endpoint, language, mode):
    """Some servers never show the model the schema, and some refuse JSON mode unless the prompt says JSON."""
    endpoint.plant("upheld")
    Stages(make_book(tmp_path / "b", language, automation_mode=mode), endpoint).write_ahead(1, 2)
    assert {"planner", "editor", "arbiter", "reviewer", "doubter"} <= set(endpoint.roles())
    for exchange in endpoint.exchanges:
        if exchange.asked.role != "writer":
            schema = strict_schema(exchange.body["response_format"]["json_schema"]["schema"])
            [example] = re.findall(r'^\{".*', exchange.asked.section("task"), re.MULTILINE)
            assert keys(json.loads(example)) == fields(schema, schema.get("$defs")), exchange.asked.role
            assert "JSON" in exchange.asked.user
