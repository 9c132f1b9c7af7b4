"""One of each file that an author edits, and what Inkgate makes of it."""

import json

from activities.context.brief import brief
from activities.context.free_notes import canon_notes, plans
from novel_store.book import paths
from novel_store.disk.markdown_files import MarkdownFile
from novel_store.disk.validation import read_model
from novel_store.plans.tree import outline_of
from novel_store.settlement.open_chapters import load_chapter
from novel_store.story.edits import read_edit
from novel_store.story.index import story
from novel_store.story.narrative import records_in
from schemas.user_config import UserConfig
from tests.support.books import CONTRACT

CARD, ENTRY, OWN = "canon/entities/card.md", "memory/ledgers/cost/debt.md", paths.chapter_paths(1)


def files(name, words):
    """By path, each with a name and a sentence in it."""

    def as_json(data):
        return json.dumps(data, ensure_ascii=False, indent=2) + "\n"

    cursor = dict.fromkeys(("phase", "mode", "work_id", "stage_id", "next_action", "updated_at"), "x")
    setup = {"project_title": name, "premise": words, "tone": [name], "author_confirmed": True}
    reveal = {"setup_id": name, "status": "OPEN", "reader_knows": False, "protagonist_knows": True}
    return {
        paths.SETUP: as_json(setup | {"language": "en", "chapter_length": {"min_cjk": 1200, "max_cjk": 2500}}),
        paths.STYLE: as_json({"description": words, "surface": {"forbidden_terms": [name]}}),
        paths.PROJECT: as_json({"schema_version": "0.2", "project_id": name, "note": words} | cursor),
        paths.REVEALS: as_json({"reveals": [reveal | {"author_note": words}]}),
        paths.KNOWLEDGE: json.dumps({"holder": name, "proposition": words}, ensure_ascii=False) + "\n",
        OWN.contract: as_json(CONTRACT | {"viewpoint": name, "objective": words}),
        paths.SETTINGS: f'format = 2\n\n# {words}\n[models]\ndefault = "{name}"\n\n[context]\nwriter = 9000\n',
        "config.toml": f'# {words}\n[models]\ndefault = "{name}"\n\n[endpoints.x]\nbase_url = "http://127.0.0.1:1/v1"\n',
        CARD: f"---\nname: {name}\ntype: character\ntraits:\n  age: 19\n---\n\n{words}\n",
        ENTRY: f"---\nname: {name}\nstatus: incurred\ntext: {words}\ndue: 12\n---\n",
        "plan/project.md": f"---\ntitle: {name}\nparts:\n  - goal: {words}\n    chapters: 30\n---\n\n{words}\n",
        paths.INTENT: f"{name}\n{words}\n",
        "canon/rules/rule.md": f"# {name}\n\n{words}\n",
        "plan/arcs/notes.md": f"# {name}\n\n{words}\n",
        OWN.draft: f"---\ntitle: {name}\n---\n# {name}\n\n{words}\n\n{words}\n",
    }


def meaning(book, path):
    if path in (CARD, ENTRY):
        with story(book) as state:
            return read_edit(state, MarkdownFile(path, book.text(path)))
    if path in (paths.REVEALS, paths.KNOWLEDGE):
        return [record for _, record in records_in(book, path)]
    return {
        paths.SETUP: lambda: (book.setup(), book.language()),
        paths.STYLE: book.style,
        paths.PROJECT: book.project,
        OWN.contract: lambda: load_chapter(book, 1).read_contract(),
        paths.SETTINGS: book.settings,
        "config.toml": lambda: read_model(UserConfig, book.root / path, path),
        "plan/project.md": lambda: outline_of(book, "project"),
        paths.INTENT: lambda: [source.text for source in brief(book, "en") if source.path == path],
        "canon/rules/rule.md": lambda: [source.text for source in canon_notes(book, "", with_cards=False)],
        "plan/arcs/notes.md": lambda: [source.text for source in plans(book)],
        OWN.draft: lambda: (book.prose(path).title, [each.text for each in book.prose(path).paragraphs]),
    }[path]()
