"""Records this version's book and its answers: `python -m tests.compatibility.record`.

Do it for each release, and keep the earlier ones. They are what shows that stored books, and programs
written against the JSON, survive a change. The text is the simulated model's.
"""

import json
import shlex
import zipfile
from importlib.metadata import version
from pathlib import Path

from evals.benchmarks.long_book import simulated_chapter
from evals.rig import rig
from inkgate.operations import feedback
from novel_store.book.folder import Book
from novel_store.settlement.open_chapters import load_chapter
from schemas.feedback import NewComment, NewVote, Person
from tests.support.books import replace_in, snapshot

RELEASE = Path(__file__).parent / version("inkgate")
WORK = """import novel.txt --yes; confirm 1 style; audit; confirm 2; idea; reject idea; select idea b; work; defer 3;
select 3 a; revision 3 --why Rain; approve 3 --edit summary=Rain; batch --chapters 2 --approve-clean; confirm --all;
notes notes.txt --yes; voice --chapters 1-2 --yes; study novel.txt --yes;
lessons add "Never open on the weather." --yes; outline outline.txt --from 7 --yes; rename Tamsin Tamar --yes;
ask 'Where is Orla?'"""
ASKED = """status; show 3; show 6; show arc-1; state; state --at 2; ledger --all; who-knows; search Orla; cost;
audit 1-2; outline; voice; lessons; ask; comments 6"""
FILES = {"notes.txt": "Orla is left-handed.\n", "outline.txt": "Chapter 7\nOrla sells the ferry.\n"}


def write_book(bench):
    bench.environment["LOGNAME"] = "author"
    bench.new_book("--name", "The Ferry", "--language", "en", "--chapter-min", 200, "--chapter-max", 400)
    texts = (f"Chapter {n}\n\n{simulated_chapter(bench.sim.model, 'en', n, 250)[0].body}" for n in (1, 2))
    for name, text in (FILES | {"novel.txt": "\n\n".join(texts)}).items():
        (bench.folder / name).write_text(text, encoding="utf-8")
    for command in WORK.split(";"):
        bench.inkgate(*shlex.split(command))
    replace_in(book := Book(bench.folder / "book"), "canon/entities/orla.md", "aliases: []", "aliases: [the pilot]")
    bench.inkgate("work", "--auto")
    guest, seen = Person(name="Guest", role="reader"), load_chapter(book, 6).position().seen
    feedback.comment(book, 6, guest, NewComment(seen=seen, words="Slower."))
    feedback.vote(book, 6, guest, NewVote(seen=seen, choice="for"))
    bench.inkgate("comments", 6)  # They are new only once.
    return book


if __name__ == "__main__":
    RELEASE.mkdir(exist_ok=True)
    with rig() as bench:
        book = write_book(bench)
        questions = map(str.strip, ASKED.split(";"))
        answers = {asked: json.loads(bench.inkgate(*asked.split(), "--json")) for asked in questions}
        (RELEASE / "answers.json").write_text(json.dumps(answers, ensure_ascii=False) + "\n", encoding="utf-8")
        with zipfile.ZipFile(RELEASE / "book.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for path, content in sorted(snapshot(book).items()):
                archive.writestr(path, content)
