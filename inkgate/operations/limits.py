"""Changing the spending limits, and raising the very one that has stopped the work."""

from inkgate.operations.models import require_batch_prices
from inkgate.operations.settings_files import change_settings
from inkgate.operations.stoppages import Stoppage, stoppage_of
from novel_store.book import paths
from novel_store.book.folder import Book
from novel_store.decisions.open_work import open_beside_chapters
from novel_store.plans.batch_file import active_batch, changing_batch
from novel_store.settlement.open_chapters import open_chapters
from schemas.batch import Batch
from schemas.errors import InkgateError
from schemas.limits import ReachedLimit, figure
from schemas.words import _, sentences
from schemas.workflow import Target


def stopped_work(book: Book) -> dict[Target, Stoppage]:
    works = (*open_beside_chapters(book), *open_chapters(book))
    return {work.target: stoppage for work in works if (stoppage := stoppage_of(work))}


def set_limits(book: Book, limits: dict[str, float | None]) -> None:
    """By their names in the settings. None lifts a limit."""
    change_settings(book, "spending", {name: most and _as_written(most) for name, most in limits.items()})


def _as_written(most: float) -> float:
    return int(most) if most == int(most) else most


def raise_limit(book: Book, target: Target, setting: str, most: float) -> None:
    """`setting` is the limit that the author was shown."""
    stoppage = stopped_work(book).get(target)
    if not (stoppage and (limit := stoppage.limit) and limit.setting == setting):
        raise InkgateError(_("The work no longer waits for that limit. Nothing was changed."))
    if most < limit.needed:
        raise InkgateError(sentences(_("{figure} would not be enough.", figure=figure(most)), limit.words))
    most = round(most) if limit.unit == "tokens" else most
    if limit.scope == "batch" and active_batch(book):
        with changing_batch(book) as batch:
            setattr(batch, f"max_{limit.unit}", most)
            require_batch_prices(book, batch)
    else:
        set_limits(book, {setting: most})


def require_room(book: Book, batch: Batch) -> None:
    """Raise if the limits of this batch, as it is about to be saved, would leave its work where it stopped."""
    for limit in (stoppage.limit for stoppage in stopped_work(book).values() if stoppage.limit):
        if (most := _in_force(book, batch, limit)) and most < limit.needed:
            what = sentences(_("That would not let the work go on."), limit.words)
            if limit.scope == "batch":
                raise InkgateError(what, next_command=f"inkgate resume --max-{limit.unit} MORE")
            advice = _("Raise {setting} in {file}.", setting=f"spending.{limit.setting}", file=paths.SETTINGS)
            raise InkgateError(sentences(what, advice), next_command="inkgate resume")


def _in_force(book: Book, batch: Batch, limit: ReachedLimit) -> float | None:
    own = getattr(batch, f"max_{limit.unit}") if limit.scope == "batch" else None
    most: float | None = own or getattr(book.settings().spending, limit.setting)
    return most
