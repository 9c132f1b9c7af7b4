"""Long books, made quickly: the simulated story's chapters are written straight into the settlement records."""

import os
import shutil
import tempfile
from pathlib import Path

from activities.archiving import delta_of
from evals.rig import Rig
from evals.sim.asked import Asked
from evals.sim.model import SimulatedModel, extraction
from manuscripts.prose import Prose
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.calls.spending import add_charges
from novel_store.chapters.journal import new_run_id
from novel_store.disk.files import to_json
from novel_store.upkeep.health import repair
from schemas.base import now
from schemas.calls import Call, Reply
from schemas.decision import Decision
from schemas.delta import Delta
from schemas.replies import Extraction
from schemas.settlement import Settlement
from schemas.stages import ROLES
from schemas.words import Language, Words

EARLY, LATE, SIZE = 50, 2000, 3000


def write_record(book: Book, number: int, prose: Prose, delta: Delta) -> None:
    """No gate is passed, so this is for benchmarks and tests alone."""
    own = paths.chapter_paths(number)
    record = Settlement(
        chapter=number,
        run_id=new_run_id(number),
        settled_at=now(),
        title=prose.title,
        text_sha256=prose.sha256,
        contract_sha256="",
        reviews=[],
        approval=Decision(kind="approve", by="generator"),
        delta=delta,
    )
    files = {own.manuscript: prose.text, own.text(prose.sha256): prose.text, own.settlement: to_json(record.data())}
    for path, text in files.items():
        (book.root / path).parent.mkdir(parents=True, exist_ok=True)
        (book.root / path).write_text(text, encoding="utf-8")


def write_calls(book: Book, number: int) -> None:
    """The charges of a clean chapter's five calls, for what adds them up."""
    calls: dict[str, Call] = {}
    for role in (role for role in ROLES if role != "editor"):
        reply = Reply(text="", input_tokens=6000 + number * 37 % 900, output_tokens=900 + number * 53 % 700, cost=0.004)
        calls[role] = Call(
            key=role,
            at=now(),
            stage="S1",
            attempt=1,
            role=role,
            job=role,
            number=1,
            backend="openai",
            model="simulated",
            latency_ms=0,
            reply=reply,
        )
    add_charges(book, number, book.settlement(number).run_id, calls)


def simulated_chapter(model: SimulatedModel, language: Language, number: int, size: int) -> tuple[Prose, Delta]:
    system, unit = Words("English", "中文").say(language), "words" if language == "en" else "characters"
    task = f'<task role="writer" chapter="{number}">\n<length target="{size}" unit="{unit}"/>\n</task>'
    prose = Prose.of(f"{number}", model.answer(Asked(system, task)).split("\n\n"))
    recaps = "".join(f"\n<{name}>\n-\n</{name}>" for name, span in (("arc", 10), ("volume", 100)) if number % span == 0)
    answer = extraction(Asked(system, f"<chapter>\n{prose.numbered()}\n</chapter>{recaps}"))
    return prose, delta_of(Extraction.model_validate(answer), prose)


def extend(book: Book, model: SimulatedModel, *, up_to: int, size: int) -> None:
    for number in range(book.next_chapter(), up_to + 1):
        write_record(book, number, *simulated_chapter(model, book.language(), number, size))
    _, remaining = repair(book)
    assert not remaining, remaining


def short_and_long(bench: Rig) -> tuple[Book, Book]:
    """They end ten chapters before 50 and 2,000. If BENCH_BOOKS names a folder, they are made once and kept there."""
    if not (folder := os.environ.get("BENCH_BOOKS")):
        return one_story_twice(bench, EARLY - 10, LATE - 10)
    if not (kept := Path(folder) / "books").exists():
        books = one_story_twice(bench, EARLY - 10, LATE - 10)
        kept.parent.mkdir(parents=True, exist_ok=True)
        unfinished = Path(tempfile.mkdtemp(dir=folder))
        for book in books:
            shutil.move(book.root, unfinished)
        unfinished.rename(kept)
    shutil.copytree(kept, bench.folder, dirs_exist_ok=True)
    return Book(bench.folder / "short"), Book(bench.folder / "long")


def one_story_twice(bench: Rig, early: int, late: int) -> tuple[Book, Book]:
    """In Chinese, as the books `short` and `long`, which end at these chapters."""
    bench.new_book("--language", "zh-CN", "--chapter-min", SIZE - 500, "--chapter-max", SIZE + 500, book="short")
    short, long = Book(bench.folder / "short"), Book(bench.folder / "long")
    extend(short, bench.sim.model, up_to=early, size=SIZE)
    shutil.copytree(short.root, long.root)
    extend(long, bench.sim.model, up_to=late, size=SIZE)
    return short, long
