"""`check`."""

from pathlib import Path
from typing import Annotated

import typer

from studio.analysis.options import CheckOptions, Effort
from studio.checks.causes import by_cause
from studio.checks.findings import listed
from studio.checks.report import Report, report_to_json
from studio.checks.verdicts import Verdict
from studio.cli.options import JsonOption, PathsArgument, PythonOption, SchedulerOption, WorkspaceOption
from studio.cli.terminal import print_finding, print_json, say, terminal_job
from studio.operations.validate.history import check_and_record
from studio.task.json_text import dump
from studio.task.reading import read_task
from studio.task.saving import write_atomically
from studio.workspace.tasks import locate_tasks

commands = typer.Typer()
_MARKS = {Verdict.PROVED: ("✓", "green"), Verdict.TESTED: ("~", "cyan"), Verdict.UNKNOWN: ("?", "yellow")}


@commands.command()
def check(
    paths: PathsArgument,
    as_json: JsonOption = False,
    quick: Annotated[bool, typer.Option("--quick", help="Check the layout only; start no Lean.")] = False,
    effort: Annotated[Effort, typer.Option(help="`deep` searches longer for proofs.")] = Effort.STANDARD,
    budget: Annotated[float | None, typer.Option(min=0, metavar="SECONDS", help="Bound the search, per task.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed tries other inputs.")] = 0,
    jobs: Annotated[int | None, typer.Option(min=1, help="How many Lean processes run at once.")] = None,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Build and search from nothing.")] = False,
    group: Annotated[bool, typer.Option("--group", help="Show one finding for each cause.")] = False,
    workspace: WorkspaceOption = None,
    scheduler: SchedulerOption = None,
    python: PythonOption = None,
    sarif: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the findings as SARIF.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the results as JUnit XML.")] = None,
) -> None:
    """Validate tasks: layout, reference, the solver's view, and evidence for each spec."""
    options = CheckOptions(quick, budget, seed, use_cache=not no_cache, python=python, effort=effort)
    folders, done = locate_tasks(paths, workspace), {}
    with terminal_job(jobs) as job:
        if scheduler and not quick:
            from studio.operations.validate.suite import check_suite

            checked = check_suite(folders, job, options, scheduler)
        else:
            checked = ((folder, check_and_record(read_task(folder), job, options)) for folder in folders)
        for folder, report in checked:
            done[folder] = report
            if not as_json:
                _print_report(report, str(folder), with_specs=not quick, is_grouped=group)
    reports = {folder: done[folder] for folder in folders}
    if sarif or junit:
        _write_for_ci(reports, sarif, junit)
    if as_json:
        print_json({"tasks": [report_to_json(report, str(folder)) for folder, report in reports.items()]})
    if any(report.lacks_lean or report.was_interrupted for report in reports.values()):
        raise typer.Exit(2)
    raise typer.Exit(0 if all(report.ok for report in reports.values()) else 1)


def _write_for_ci(reports: dict[Path, Report], sarif: Path | None, junit: Path | None) -> None:
    from studio.checks import for_ci

    if sarif:
        write_atomically(sarif, dump(for_ci.sarif(reports)).encode("utf-8", "replace"))
    if junit:
        write_atomically(junit, for_ci.junit(reports))


def _print_report(report: Report, path: str, *, with_specs: bool, is_grouped: bool) -> None:
    say((report.task_id, "bold"), f"  {path}", f"  Lean {report.lean}" if report.lean else "")
    for spec in report.specs if with_specs else ():
        ease = f", by `{spec.stock_tactic}` alone" if spec.stock_tactic else ""
        say("  ", _MARKS.get(spec.verdict, ("✗", "red")), f" {spec.name}  ", (spec.summary + ease, "dim"))
    for first, *others in by_cause(report.findings) if is_grouped else ([finding] for finding in report.findings):
        print_finding(first)
        if others:
            say((f"      and {len(others)} more with this cause: {listed([it.subject for it in others])}", "dim"))
    for matrix in report.grids if with_specs else ():
        for branch in matrix.coverage.unreached if matrix.coverage else ():
            words = f"no input of `{matrix.api}` reached the branch of `{branch.definition}` where {branch.condition}"
            say((f"  {branch.file}:{branch.line}: {words}", "dim"))
    if report.specs and with_specs:
        say(f"  {report.satisfiable.sentence}")
    say("  ", ("ok", "green") if report.ok else ("not ok", "red"), f": {report.summary}")
