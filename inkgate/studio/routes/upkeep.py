"""Checking the book's files, and repairing them."""

from inkgate.operations import upkeep
from inkgate.studio.jobs import Job
from inkgate.studio.routing import Routes
from novel_store.book.folder import Book
from schemas.base import Closed, Json

routes = Routes()

_LISTED = 100


class CheckUp(Closed):
    repair: bool = False


@routes.starts("/health", may_be_damaged=True)
async def check(job: Job, book: Book, asked: CheckUp) -> Json:
    book = Book.find(book.root)  # A folder that is no book must not be "repaired" into one.
    found = upkeep.repair(book) if asked.repair else upkeep.diagnose(book)
    groups = {
        "mended": found.mended,
        "by_hand": [problem for problem in found.remaining if not (problem.mend or problem.notice)],
        "mendable": [problem for problem in found.remaining if problem.mend],
        "notices": [problem for problem in found.remaining if problem.notice and not problem.mend],
    }
    return {"status": found.status} | {
        name: {"rows": [upkeep.described(problem) for problem in problems[:_LISTED]], "total": len(problems)}
        for name, problems in groups.items()
    }
