"""Commands for measuring a model, and the pipeline, on fixed cases."""

import os
from pathlib import Path
from typing import Annotated

import typer
from rich.cells import cell_len

from evals.harness.baseline import TITLES, TREND_TITLES, Comparison, Incomparable, compare
from evals.harness.cases import find_case, shipped_cases
from evals.harness.folder import RESULT_FILE, EvalFolder
from evals.harness.matches import cost_rows, match_rows
from evals.harness.outline import plain_brief
from evals.harness.report import render_report
from evals.harness.results import CHECK_TITLES, COST_TITLES, LABELLED, SCORE_TITLES, Plan, Result, judges_verdict
from evals.harness.run import PLAN_FILE
from evals.harness.runner import Request, carry_on, is_finished, least_calls, open_run
from evals.harness.scoring import score_run
from evals.harness.stories import chapter_files, condition_for
from inkgate.cli.arguments import AsJson, console
from inkgate.cli.console import Console
from inkgate.cli.printer import quoted
from inkgate.cli.usage import BadUsage
from inkgate.operations.outputs import Output
from inkgate.operations.tasks import hand_in
from novel_store.book.folder import Book
from novel_store.disk.files import to_json, write_atomically
from novel_store.disk.validation import read_text
from schemas.errors import InkgateError
from schemas.pipeline import CONDITIONS, Condition
from schemas.words import _, ngettext

subcommands = typer.Typer()

Folder = Annotated[Path | None, typer.Option(metavar="DIR", help="Where evals are kept; by default, inkgate-evals.")]
Which = Annotated[
    str | None, typer.Argument(metavar="[RUN]", help="A run's id or folder, or a result file; by default, the latest.")
]
Against = Annotated[
    str | None, typer.Option(metavar="RUN", help="A run, a result file or `published`; by default, the frozen one.")
]


def _conditions(given: list[str]) -> tuple[list[Condition], dict[str, Path]]:
    """Those to be written, and the folders of chapters by their conditions' names."""
    names, folders = set[str](), dict[str, Path]()
    for each in given:
        for word in map(str.strip, each.split(",")) if not _named_folder(each) else [each]:
            if word in (*CONDITIONS, "all"):
                names.add(word)
            elif not (named := _named_folder(word)):
                raise BadUsage(_("give {names}, all, or a folder of chapters", names=CONDITIONS), "--condition")
            elif folders.setdefault(*named) != named[1]:
                raise BadUsage(_("two folders are called {name}: give one as NAME=DIR", name=named[0]), "--condition")
    return [name for name in CONDITIONS if names & {name, "all"}], folders


def _named_folder(word: str) -> tuple[str, Path] | None:
    for name, path in (("", word), word.partition("=")[::2]):
        if path and os.path.isdir(folder := os.path.expanduser(path)):  # noqa: PTH111, PTH112
            return condition_for(name or Path(folder).resolve().name), Path(folder).resolve()
    return None


def _open(context: typer.Context, folder: Path | None, as_json: bool) -> tuple[Console, EvalFolder]:
    out = console(context, as_json)
    out.take_language()
    return out, EvalFolder(folder)


def _eval(verb: str, folder: Path | None, *more: str | None) -> str:
    return " ".join(filter(None, ["inkgate eval", verb, *more, f"--folder {quoted(folder)}" if folder else None]))


@subcommands.callback(invoke_without_command=True)
def evaluate(
    context: typer.Context,
    case: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|DIR", help="May be repeated. By default, the shipped ones in your language."),
    ] = None,
    condition: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|DIR",
            help=f"{', '.join(CONDITIONS)}, all, or a folder of any tool's chapters, as DIR or NAME=DIR. May be "
            "repeated. By default, one-prompt, economy and standard.",
        ),
    ] = None,
    earlier: Annotated[
        list[str] | None,
        typer.Option(
            "--with",
            metavar="RUN",
            help="Take in the stories of a run, a result file or `published`, and write only what --condition names. "
            "May be repeated.",
        ),
    ] = None,
    readings: Annotated[
        int | None, typer.Option(min=0, max=20, help="How often the judge reads each story; by default, 3.")
    ] = None,
    pairs: Annotated[
        int | None,
        typer.Option(min=0, max=20, help="How often it reads each two stories together, in each order; by default, 0."),
    ] = None,
    judge: Annotated[str | None, typer.Option(metavar="MODEL", help="By default, the reviewer's model.")] = None,
    label: Annotated[str | None, typer.Option(help="Which model really answers, for the agent backend.")] = None,
    jobs: Annotated[int, typer.Option(min=1, max=32, help="How many trials go side by side.")] = 3,
    wait: Annotated[bool, typer.Option("--wait", help="Stay until an agent has answered every task.")] = False,
    new: Annotated[bool, typer.Option("--new", help="Start a run even if the last is unfinished.")] = False,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Run cases under each condition, in books of their own, and score them. Run again, it goes on where it stopped."""
    if context.invoked_subcommand:
        if any((case, condition, earlier, judge, label, wait, new, folder, as_json)) or {readings, pairs} != {None}:
            raise BadUsage(_("put the options after `{command}`", command=context.invoked_subcommand))
        return
    conditions, folders = _conditions(condition or [])
    out, stored = _open(context, folder, as_json)
    settings, baseline = book.settings() if (book := out.book_if_any()) else None, stored.baseline()
    asked = Request(
        out.language, settings, case or [], conditions, readings, judge, label, new, pairs, folders, earlier or []
    )
    run, is_new = open_run(stored, asked, out.say)
    what = f"{run.plan.id}: {', '.join(run.plan.cases)} × {', '.join(run.plan.conditions)}"
    calls = least_calls(run)
    started = _("Run {what}. At least {calls} model calls.", what=what, calls=calls)
    out.say(started if is_new else _("Going on with run {what}.", what=what), bold=True)
    _say_models(out, run.plan)
    if not (holds := carry_on(run, out.say, jobs=jobs, wait=wait)):
        _report(out, score_run(run), baseline, run.folder / "report.html", folder, keep_result=True)
        return
    for hold in holds:
        out.say("\n  ".join([f"{hold.name}: {out.text(hold.why)}", *hold.tasks]))
    tasks = [task for hold in holds for task in hold.tasks]
    command = f"inkgate eval submit {quoted(Path(tasks[0]))} FILE" if tasks else _eval("", folder)
    held = [{"name": hold.name, "why": out.text(hold.why), "tasks": hold.tasks} for hold in holds]
    out.end(command, run=run.plan.id, finished=False, held=held)
    if any(hold.failed for hold in holds):
        raise SystemExit(1)


def _say_models(out: Console, plan: Plan) -> None:
    model, judge = plan.answered_by, plan.judged_by
    if not (plan.written or plan.simulated):
        model = _("none")
    out.say(_("Model: {model}\nJudge: {judge}", model=model, judge=judge))


def _report(
    out: Console,
    result: Result,
    baseline: Result | None,
    page: Path,
    folder: Path | None,
    *,
    keep_result: bool,
    named: Output | None = None,
) -> None:
    if keep_result:
        write_atomically(page.with_name(RESULT_FILE), to_json(result.data()))
    _say_scores(out, result)
    comparison = None
    if baseline and baseline.plan.id != result.plan.id:
        try:
            _say_comparison(out, comparison := compare(result, baseline))
        except Incomparable as error:
            out.say(error.words)
    html = render_report(result, comparison, out.language)
    if named:
        named.write(html)
    else:
        write_atomically(page, html)
    out.say(_("Report: {page}", page=page))
    name, finished = result.plan.id, result.finished
    verb = f"freeze {name}" if keep_result and not baseline else "list"
    command = _eval(verb if finished else "", folder)
    out.end(command, run=name, finished=finished, report=str(page), result=result, comparison=comparison)


def _say_scores(out: Console, result: Result) -> None:
    for case in result.plan.cases:
        trials = [trial for trial in result.trials if trial.case == case]
        rows = [[case, *(trial.condition for trial in trials)]]
        for check, title in CHECK_TITLES.items():
            if trials[0].checks[check].total or check not in LABELLED:
                rows.append([out.text(title), *(trial.checks[check].tally for trial in trials)])
        costs = [trial.costs for trial in trials]
        for name, title in COST_TITLES.items():
            rows.append([out.text(title), *(f"{getattr(each, name):,.0f}" if each else "–" for each in costs)])
        rows += [[out.text(title), *cells] for title, cells in cost_rows(costs)]
        rows += [[out.text(t), *(trial.scores.said(name) for trial in trials)] for name, t in SCORE_TITLES.items()]
        _say_table(out, rows)
        if verdict := out.text(judges_verdict(trials)):
            out.say(verdict)
    for match in result.matches:
        head = [out.text(_("In pairs: {cases}", cases=", ".join(match.cases))), *(s.condition for s in match.sides)]
        _say_table(out, [head, *([out.text(title), *cells] for title, cells in match_rows(match))])
    out.say()
    _say_models(out, result.plan)
    for name, author in {trial.condition: trial.written_by for trial in result.trials if trial.written_by}.items():
        out.say(f"{name}: {author}")


def _say_comparison(out: Console, comparison: Comparison) -> None:
    head = _("Against {baseline}|Baseline|Now|", baseline=comparison.baseline)
    rows = [
        [
            f"{row.case}/{row.condition}  {out.text(TITLES[row.measure])}",
            *(f"{value:,.10g}" for value in (row.baseline, row.now)),
            out.text(TREND_TITLES[row.verdict]),
        ]
        for row in comparison.notable
    ]
    _say_table(out, [out.text(head).rsplit("|", 3), *rows])
    if names := ", ".join(comparison.unmatched):
        out.say(_("Not in the baseline: {names}", names=names))
    out.say(ngettext("{count} measure is worse.", "{count} measures are worse.", len(comparison.worse)))


def _say_table(out: Console, rows: list[list[str]]) -> None:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    out.say()
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [row[0] + gaps[0], *(gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))]
        out.say("   ".join(cells).rstrip(), bold=row is rows[0])


@subcommands.command()
def cases(context: typer.Context, as_json: AsJson = False) -> None:
    """List the shipped cases."""
    out, shipped = console(context, as_json), shipped_cases()
    listed = [
        {"name": case.name, "language": case.setup.language, "about": case.file.about, "folder": str(case.folder)}
        for case in shipped
    ]
    for case in () if as_json else shipped:
        out.say(f"{case.name} ({case.setup.language})\n  {case.file.about} {case.file.credit}\n  {case.folder}")
    out.end("inkgate eval", cases=listed)


@subcommands.command()
def brief(
    context: typer.Context,
    case: Annotated[str, typer.Argument(metavar="NAME|DIR", help="The case.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="By default, in the folder of evals.")] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Write a case's set-up and contracts as one Markdown file, to give to another tool."""
    (out, stored), found = _open(context, folder, as_json), find_case(case)
    file = output.resolve() if output else stored.folder / "briefs" / f"{found.name}.md"
    Output(file, "eval brief", stored.folder).write(plain_brief(found))
    out.say(_("The brief is in {file}.", file=file))
    out.end(_eval("", folder, f"--case {quoted(Path(case))} --condition DIR"), brief=str(file))


@subcommands.command()
def export(
    context: typer.Context,
    which: Which = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="By default, in the folder of evals.")
    ] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Write a run's stories as CONDITION/CASE/chapter-001.md and so on, the form that --condition reads."""
    out, stored = _open(context, folder, as_json)
    result = stored.result(which)[0]
    if not (texts := chapter_files(result)):
        raise InkgateError(_("Run {id} has no finished story.", id=result.plan.id), next_command=_eval("", folder))
    top = output.resolve() if output else stored.folder / "stories" / result.plan.id
    files = {Output(top / path, "eval export", stored.folder): text for path, text in texts.items()}
    for file, text in files.items():
        file.check(text.encode())
    for file, text in files.items():
        file.write(text)
    out.say(_("The stories are in {folder}.", folder=top))
    out.end(_eval("list", folder), run=result.plan.id, stories=str(top))


@subcommands.command("list")
def list_runs(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """List the runs, the archived ones too, and say which is the baseline."""
    out, stored = _open(context, folder, as_json)
    states = {
        "archived": _("archived"),
        "finished": _("finished"),
        "unfinished": _("unfinished"),
    }
    plans = [(result.plan, "archived") for result in stored.archived()]
    plans += [(run.plan, "finished" if is_finished(run) else "unfinished") for run in stored.runs()]
    frozen = baseline.plan.id if (baseline := stored.baseline()) else None
    for plan, state in () if as_json else plans:
        mark = out.text(_(", the baseline")) if plan.id == frozen else ""
        out.say(f"{plan.id}  {out.text(states[state])}{mark}", bold=True)
        out.say(f"  {', '.join(plan.cases)} × {', '.join(plan.conditions)}\n  {out.text(plan.answered_by)}")
    if not plans:
        out.say(_("There is no run in {folder}.", folder=stored.folder))
    command = _eval("report" if plans and plans[-1][1] == "finished" else "", folder)
    out.end(command, runs=[plan.data() | {"state": state} for plan, state in plans], baseline=frozen)


@subcommands.command()
def report(
    context: typer.Context,
    which: Which = None,
    baseline: Against = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="By default, in the run's folder.")] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Score a run again from its files, finished or not, and write its HTML report. No model is called."""
    out, stored = _open(context, folder, as_json)
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise BadUsage(_("the file's name must end in .html"), "--output")
    result, run = stored.result(which)
    page = output or (run.folder / "report.html" if run else stored.folder / "reports" / f"{result.plan.id}.html")
    named = Output(output.resolve(), "eval report", stored.folder) if output else None
    _report(out, result, stored.baseline(baseline), page, folder, keep_result=bool(run and not output), named=named)


@subcommands.command()
def freeze(context: typer.Context, which: Which = None, folder: Folder = None, as_json: AsJson = False) -> None:
    """Make a finished run the baseline that later ones are compared with."""
    out, stored = _open(context, folder, as_json)
    stored.freeze(result := stored.result(which)[0])
    name, file = result.plan.id, stored.baseline_file
    out.say(_("Run {name} is the baseline: {file}", name=name, file=file))
    out.end(_eval("", folder), run=name, baseline=str(file))


@subcommands.command("compare")
def compare_run(
    context: typer.Context,
    which: Which = None,
    baseline: Against = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Compare a run with the baseline. Exit 1 if any measure is worse."""
    out, stored = _open(context, folder, as_json)
    result = stored.result(which)[0]
    if not (frozen := stored.baseline(baseline)):
        raise InkgateError(_("No baseline has been frozen."), next_command=_eval("freeze", folder))
    _say_comparison(out, comparison := compare(result, frozen))
    command = _eval(
        "report", folder, which and quoted(Path(which)), baseline and f"--baseline {quoted(Path(baseline))}"
    )
    out.end(command, run=result.plan.id, comparison=comparison, worse=comparison.worse)
    if comparison.worse:
        raise SystemExit(1)


@subcommands.command()
def archive(
    context: typer.Context,
    which: Annotated[str | None, typer.Argument(metavar="[RUN]", help="A run's id; by default, the latest.")] = None,
    folder: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Pack a run into a zip file and remove its folder. It can still be listed, compared and reported."""
    out, stored = _open(context, folder, as_json)
    packed = stored.archive(run := stored.run(which))
    out.say(_("Run {id} is in {packed}.", id=run.plan.id, packed=packed))
    out.end(_eval("list", folder), run=run.plan.id, archive=str(packed))


@subcommands.command()
def submit(
    context: typer.Context,
    task: Annotated[Path, typer.Argument(metavar="TASK", help="The task's file.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The answer.")],
    as_json: AsJson = False,
) -> None:
    """Hand in an agent's answer to one of an eval's tasks, from any folder."""
    out, above = console(context, as_json), task.resolve().parents
    if not (run := next((folder for folder in above[3:] if (folder / PLAN_FILE).is_file()), None)):
        raise InkgateError(
            _("{task} is not a task of an eval. Give the path that `inkgate eval` prints.", task=task),
            next_command="inkgate eval",
        )
    hand_in(Book.find(above[2]), task.name, read_text(file, str(file)))
    out.say(_("The answer is stored."))
    out.end(_eval("", None if run.parents[1] == EvalFolder(None).folder else run.parents[1]), task=task.stem)
