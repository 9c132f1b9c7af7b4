"""A revision's versions, side by side in a terminal."""

import shutil
from io import StringIO

from rich import box
from rich.console import Console as Screen
from rich.table import Table
from rich.text import Text

from inkgate.cli.console import Console
from inkgate.operations.revisions import Versions
from schemas.words import _

_NARROWEST_COLUMN = 24


def show_versions(out: Console, chapter: int, versions: Versions) -> None:
    span = f"{versions.first}-{versions.last}" if versions.last > versions.first else str(versions.first)
    out.say(_("As it stands"), bold=True)
    for number, text in enumerate(versions.now, versions.first):
        out.say(f"  [{number}] {text}")
    out.say(_("\nIn place of [{span}]", span=span), bold=True)
    table = Table(*versions.offered, box=box.ASCII2 if out.language == "zh" else box.SQUARE, expand=True)
    for column in table.columns:
        column.ratio, column.overflow = 1, "fold"
    table.add_row(*(Text("\n\n".join(each) or out.text(_("(cut)"))) for each in versions.offered.values()))
    width = max(shutil.get_terminal_size().columns, _NARROWEST_COLUMN * len(versions.offered))
    Screen(file=(drawn := StringIO()), width=width, color_system=None).print(table)
    out.say(drawn.getvalue().rstrip())
    out.say(_("`select {chapter} LETTER` takes one. `reject {chapter}` keeps the text as it stands.", chapter=chapter))
