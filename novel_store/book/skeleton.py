"""The files that every book has, as they start out."""

import re
from pathlib import Path

from novel_store.book import paths
from novel_store.book.boundaries import Writer
from novel_store.book.folder import Book
from novel_store.book.limits import usual_rule
from novel_store.book.tasks import current_task
from novel_store.disk.files import to_json
from schemas.base import now
from schemas.intent import AuthorSetup, Recognition, StyleProfile
from schemas.settings import BOOK_FORMAT, BookSettings
from schemas.stages import STAGES
from schemas.words import Language, Words, _, language_of

_FOR_AGENTS = ("AGENTS.md", "CLAUDE.md")
OPTIONAL = (".gitignore", *_FOR_AGENTS)
"""A book does without these, if its author deletes them."""
_TEMPLATES = Path(__file__).with_name("templates")
_DEFAULT_LENGTH: dict[Language, tuple[int, int]] = {"en": (1200, 2500), "zh": (2000, 4000)}


def skeleton(setup: AuthorSetup) -> dict[str, str]:
    """By path. `inkgate.toml` comes last, so a book that has it has everything."""
    language = language_of(setup.language)
    intent = _("<!-- What this book is for, where it is going, what must never happen. Every role reads this. -->\n")
    policy = _("<!-- What reviewers should be strict about, and what they should let pass. -->\n")
    return {
        **{f"{folder}/.gitkeep": "" for folder in paths.FOLDERS},
        ".gitignore": f"{paths.SCRATCH}/\n",
        **{name: (_TEMPLATES / language / name).read_text(encoding="utf-8") for name in _FOR_AGENTS},
        paths.SETUP: to_json(setup.model_dump(mode="json")),
        paths.RECOGNITION: to_json(Recognition().data()),
        paths.STYLE: to_json(StyleProfile().model_dump(mode="json")),
        paths.INTENT: intent.say(language),
        paths.POLICY: policy.say(language),
        paths.EVENTS: "",
        paths.KNOWLEDGE: "",
        paths.REVEALS: to_json({"reveals": []}),
        paths.STATE_POLICY: to_json({"schema_version": "0.1", "mode": "optional", "require_source_ref": True}),
        paths.CURRENT_TASK: current_task(language, "inkgate status", []),
        paths.PROJECT: to_json(_project(setup, language)),
        paths.SETTINGS: settings_text(language, BookSettings(format=BOOK_FORMAT)),
    }


def warn_agents_off_feedback(book: Book) -> None:
    """An `AGENTS.md` that is older than guests, or is the author's own, gains the template's rule about them."""
    mention, name = f"`{paths.FEEDBACK}/`", _FOR_AGENTS[0]
    if not book.has(name) or mention in (text := book.text(name)):
        return
    usual = (_TEMPLATES / book.language() / name).read_text(encoding="utf-8").split("\n")
    at = next(at for at, line in enumerate(usual) if mention in line)
    lines = text.rstrip("\n").split("\n")
    lines.insert(lines.index(usual[at - 1]) + 1 if usual[at - 1] in lines else len(lines), usual[at])
    Writer(book.root, "invite", [name]).write(name, "\n".join(lines) + "\n")


def slug(title: str) -> str:
    return re.sub(r"[\W_]+", "-", title.lower()).strip("-")[:40] or "book"


def _project(setup: AuthorSetup, language: Language) -> dict[str, object]:
    shortest, longest = _DEFAULT_LENGTH[language]
    return {
        "schema_version": "0.2",
        "project_id": slug(setup.project_title),
        "phase": "idea",
        "mode": setup.automation_mode,
        "work_id": None,
        "stage_id": None,
        "next_action": "work" if setup.author_confirmed else "setup",
        "updated_at": now(),
        "workflow": {"stage_order": STAGES[1:]},
        "quality": {
            "chapter_length": {"min_cjk": shortest, "max_cjk": longest},
            "dialogue_ratio": {"min": None, "max": None},
        },
        "narrative_state": {"mode": "optional"},
    }


def settings_text(language: Language, usual: BookSettings) -> str:
    def note(words: Words) -> str:
        return "# " + words.say(language)

    lines = [
        f"format = {BOOK_FORMAT}",
        "\n[models]",
        note(_("Names only. Endpoints and keys stay in your own configuration.")),
        note(_("Roles: planner, writer, editor, archivist, auditor, reviewer.")),
        '# default = "MODEL"',
        '# writer = "ENDPOINT/MODEL"',
        "\n[context]",
        note(_("Tokens of notes and story state for each role, and of the latest chapters (window) for all.")),
        *(f"{name} = {tokens}" for name, tokens in usual.context.model_dump().items()),
        "\n[spending]",
        note(_("A chapter waits for you rather than go past this.")),
        f"chapter_tokens = {usual.spending.chapter_tokens}",
        note(_("Also: chapter_cost, batch_tokens, batch_cost, book_tokens, book_cost.")),
        "\n[length]",
        note(_('"words", "characters" (all but spaces) or "han".')),
        f'rule = "{usual.length.rule or usual_rule(language)}"',
        note(_("Whether `quality` in canonloom.json sets the limits that your set-up leaves unset.")),
        f"project_defaults = {str(usual.length.project_defaults).lower()}",
        "\n[review]",
        note(_("How often a chapter may go back to S3 before you decide.")),
        f"repairs = {usual.review.repairs}",
        note(_('Who hears a disagreement between S4 and S5 first: "auditor" or "author".')),
        f'disagreements = "{usual.review.disagreements}"',
    ]
    return "\n".join(lines) + "\n"
