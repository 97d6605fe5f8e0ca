"""`inventory`, `import`, `draft`, `upstream`, `bridge` and `compare`."""

from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

from studio.checks.findings import counted
from studio.cli.options import DryRunOption, JsonOption, OutOption, PythonOption, TaskArgument, WorkspaceOption
from studio.cli.session import TerminalTask
from studio.cli.terminal import print_finding, print_json, say, terminal_job
from studio.errors import StudioError
from studio.operations.source import importing, upstream
from studio.operations.source.comparison import Compared
from studio.operations.source.importing import import_source
from studio.sources.fetching import Origin
from studio.sources.inventory import inventory_to_json, take_inventory
from studio.task.curation import set_source_folder
from studio.task.links import Role, read_links
from studio.task.model import curation_folder
from studio.translate.translation import Translation

commands = typer.Typer()
CommitOption = Annotated[str, typer.Option(metavar="COMMIT", help="A commit, tag or branch. By default, the newest.")]
_LONGEST_SIGNATURE = 100


@commands.command()
def inventory(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A folder, or one file.")],
    as_json: JsonOption = False,
) -> None:
    """List the declarations of a Python, Dafny, Verus, Coq or Lean source. None of its code is run."""
    with terminal_job() as job:
        found = take_inventory(source, job)
    if as_json:
        print_json(inventory_to_json(found))
        return
    for file, declarations in groupby(found.declarations, key=lambda item: item.file):
        rows: list[str | tuple[str, str]] = []
        for item in declarations:
            rows += [f"\n{item.line:6}  {item.kind:9}{item.name}  ", (item.signature[:_LONGEST_SIGNATURE], "dim")]
        say((file, "bold"), *rows)
    for unparsed in found.unparsed:
        say(("not read in full ", "yellow"), f"{unparsed.file}: {unparsed.reason}")
    say(f"{counted(len(found.declarations), 'declaration')}; {counted(len(found.unparsed), 'file')} not read in full")


@commands.command("import")
def import_(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A folder, one file, or a git URL.")],
    out: OutOption,
    select: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="Items, files or folders. By default, all but tests.")
    ] = None,
    commit: CommitOption = "",
    path: Annotated[str, typer.Option(metavar="FOLDER", help="Take only this folder of the source.")] = "",
    python: PythonOption = None,
    as_json: JsonOption = False,
) -> None:
    """Draft a task from a source. What cannot be drafted gets a skeleton, or else a to-do."""
    with terminal_job() as job:
        names = _names(select) if select else None
        result = import_source(Origin(source, commit, path), out, job, select=names, python=python)
    if notice := result.task.manifest.source.value["source"].get("license_notice"):
        say((notice, "yellow"), error=True)
    _print_translation(result, as_json)


@commands.command()
def draft(
    task: TaskArgument,
    select: Annotated[list[str] | None, typer.Option(metavar="NAME,...", help="Items to add, or to change.")] = None,
    role: Annotated[Role | None, typer.Option(help="Their role.")] = None,
    reason: Annotated[str | None, typer.Option(help="Why they are dropped.")] = None,
    module: Annotated[str | None, typer.Option(help="Their module.")] = None,
    types: Annotated[str | None, typer.Option(help="A Python function's parameters, as `int, list[str]`.")] = None,
    python: PythonOption = None,
    dry_run: DryRunOption = False,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Choose items of an imported source, and draft again. Your edits stay."""
    opened = TerminalTask(task, workspace)
    given = {"reason": reason, "module": module, "types": types}
    changes = {key: value for key, value in given.items() if value is not None}
    if (changes or role) and not select:
        raise StudioError("name the items with --select")
    result = opened.run(importing.DRAFT_ITEMS, _names(select), role, python, **changes)
    if dry_run:
        say(opened.saved.edit_to(result.task, "Draft").diff(public=True), error=as_json)
    else:
        opened.commit(opened.task.edit_to(result.task, "Draft"))
    _print_translation(result, as_json)


@commands.command("upstream")
def move_upstream(
    task: TaskArgument,
    commit: CommitOption = "",
    source: Annotated[str, typer.Option(metavar="FOLDER|URL", help="Where the source is now.")] = "",
    reviewed: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="Clear these items' flags, and do not move.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Move to another version of the source, and flag the items that changed. No Lean is touched."""
    opened = TerminalTask(task, workspace)
    if reviewed:
        opened.change(upstream.ACKNOWLEDGE, upstream.find_keys(opened.task, _names(reviewed)))
    else:
        opened.commit(opened.run(upstream.MOVE, commit, source))
    changed = [link for link in read_links(opened.task).items if link.has_changed]
    for link in changed:
        say(("changed " if link.lines else "gone    ", "yellow"), f"{link.place}: {link.name}")
    say(f"{counted(len(changed), 'item')} to review")


@commands.command()
def bridge(
    task: TaskArgument,
    source: Annotated[Path | None, typer.Option(metavar="FOLDER", help="The source, if it was not imported.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Write a first `bridge.py`, which says what each API of a model means in the source; or add what it lacks."""
    opened = TerminalTask(task, workspace)
    if source:
        opened.apply(set_source_folder(opened.task, source))
    opened.commit(opened.run(importing.WRITE_BRIDGE))
    say(str(curation_folder(opened.task.folder) / "bridge.py"))


@commands.command()
def compare(
    task: TaskArgument,
    seed: Annotated[int, typer.Option(metavar="N", min=0)] = 0,
    python: PythonOption = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Run a Python source and the Lean reference on the same inputs, and show the smallest mismatches."""
    found = TerminalTask(task, workspace).run(importing.COMPARE, seed, python)
    if as_json:
        print_json({"apis": [_comparison_to_json(compared) for compared in found]})
    for compared in () if as_json else found:
        result = compared.comparison
        verdict = ("differs", "red") if result.mismatches else ("not compared", "yellow")
        detail = f": {result.reason}" if result.reason else f" ({counted(result.inputs, 'input')})"
        say((result.name, "bold"), " ", ("agrees", "green") if result.agrees else verdict, detail)
        for finding in compared.findings:
            print_finding(finding)
        for gap in result.gaps:
            say((f"  {gap}", "dim"))
    if not found:
        say("no API stands for a Python function", error=True)
    if any(finding.waiver is None for compared in found for finding in compared.findings):
        raise typer.Exit(1)


def _comparison_to_json(compared: Compared) -> dict[str, Any]:
    pairs = zip(compared.comparison.mismatches, compared.findings, strict=True)
    mismatches = [asdict(mismatch) | {"accepted": finding.waiver} for mismatch, finding in pairs]
    return asdict(compared.comparison) | {"mismatches": mismatches}


def _names(given: list[str] | None) -> list[str]:
    return [name.strip() for names in given or () for name in names.split(",") if name.strip()]


def _print_translation(result: Translation, as_json: bool) -> None:
    refused = [link for link in result.links if link.refusal]
    drafted = [link for link in result.links if not link.refusal]
    for path in result.kept:
        say(("kept ", "yellow"), f"{path}: your edit stands where the new draft differs", error=True)
    if as_json:
        reasons = [{"name": link.name, "file": link.file, "reason": link.refusal} for link in refused]
        skeletons = [link.name for link in refused if link.is_skeleton]
        print_json({"drafted": [link.name for link in drafted], "refused": reasons, "skeletons": skeletons})
        return
    for link in refused:
        say(("skeleton " if link.is_skeleton else "refused  ", "yellow"), f"{link.name}: {link.file}: {link.refusal}")
    for link in (link for link in drafted if link.assumed):
        say(("assumes  ", "dim"), f"{link.name}: {'; '.join(link.assumed)}")
    say(f"{result.task.folder}: {counted(len(drafted), 'item')} drafted, {len(refused)} left to do")
