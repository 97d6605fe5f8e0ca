"""`audit`: the inbox of findings."""

from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from studio.checks.findings import counted
from studio.cli.options import JsonOption, SolverOption
from studio.cli.terminal import print_json, print_skipped, say, terminal_job
from studio.errors import StudioError
from studio.lean.job import Job
from studio.operations.audit import inbox
from studio.operations.audit.exchange import export_findings
from studio.operations.audit.importing import Imported, import_runs
from studio.operations.audit.inbox import NEEDS_ATTENTION, Entry, State, Triage
from studio.operations.audit.recheck import recheck_workspace

commands = typer.Typer()
_audit = typer.Typer(help="The faults that solvers, and the studio, have found in a workspace's tasks.")
commands.add_typer(_audit, name="audit")

_Workspace = Annotated[Path, typer.Option("--workspace", metavar="DIR", help="The folder of tasks.")]
_Recheck = Annotated[bool, typer.Option(help="Recheck the findings that are new, or whose task has changed.")]
_Number = Annotated[int, typer.Argument(metavar="ID", help="A finding's number, from `audit list`.")]
_HERE = Path()
_COLOURS = {State.OPEN: "red", State.UNSETTLED: "yellow", State.FIXED: "green"}


@_audit.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Folders of runs, or exported findings.")],
    solver: SolverOption = None,
    recheck: _Recheck = True,
    workspace: _Workspace = _HERE,
) -> None:
    """Read graded runs into the inbox. Each disproof, unsat proof and joint claim becomes a finding."""
    with terminal_job() as job:
        imported = import_runs(workspace, paths, job, solver)
        print_skipped(imported.skipped)
        if imported == Imported():
            raise StudioError(f"no report.json in {', '.join(map(str, paths))}")
        entries = _current_entries(workspace, job, recheck)
    waiting = sum(entry.state in NEEDS_ATTENTION for entry in entries)
    say(f"{imported.summary}. The inbox has {counted(len(entries), 'finding')}, with {waiting:,} to deal with.")
    raise typer.Exit(1 if imported.skipped else 0)


@_audit.command("list")
def list_(as_json: JsonOption = False, recheck: _Recheck = True, workspace: _Workspace = _HERE) -> None:
    """List the findings, each with its state."""
    with terminal_job() as job:
        entries = _current_entries(workspace, job, recheck)
    if as_json:
        print_json({"findings": [inbox.entry_to_json(entry) for entry in entries]})
        return
    for entry in entries:
        _print_entry(entry)
    if not entries:
        say("The inbox is empty. `studio audit import` reads graded runs into it.")


@_audit.command()
def show(number: _Number, workspace: _Workspace = _HERE) -> None:
    """Show a finding's spec, reference, counterexample, proof and history."""
    _print_entry(inbox.find_entry(workspace, number))
    dossier = inbox.dossier(number)
    evidence = dossier.evidence
    sections = [(f"{part.role} {part.name}, {part.file}:{part.line}", part.text) for part in evidence.excerpts]
    sections += [("counterexample", evidence.counterexample), ("the studio's proof", evidence.own_proof)]
    for proof in dossier.proofs:
        sections.append((f"counter-proof ({proof.standing or 'not tried'})", f"{proof.text}{proof.reason}"))
    events = (f"{event.when:%Y-%m-%d %H:%M}  {event.author}  {event.action}  {event.text}" for event in dossier.history)
    for title, text in [*sections, ("history", "\n".join(events))]:
        if text:
            say((f"\n{title}\n", "bold"), indent(text.rstrip(), "  "))


@_audit.command()
def triage(
    number: _Number,
    decision: Triage,
    comment: Annotated[str, typer.Option(help="Needed for intended and rejected.")] = "",
    workspace: _Workspace = _HERE,
) -> None:
    """Say what is to be done about a finding."""
    inbox.triage(inbox.find_entry(workspace, number).id, decision, comment)
    _print_entry(inbox.find_entry(workspace, number))


@_audit.command()
def comment(number: _Number, text: str, workspace: _Workspace = _HERE) -> None:
    """Add a comment to a finding's history."""
    inbox.comment(inbox.find_entry(workspace, number).id, text)


@_audit.command()
def export(
    file: Annotated[Path, typer.Argument(help="The text file to write.")], workspace: _Workspace = _HERE
) -> None:
    """Write the findings as text, for another curator to import."""
    say(f"Wrote {counted(export_findings(workspace, file), 'finding')} to {file}")


def _current_entries(workspace: Path, job: Job, recheck: bool) -> list[Entry]:
    if recheck:
        for problem in recheck_workspace(workspace, job):
            say(("studio: ", "yellow"), str(problem), error=True)
    return inbox.entries(workspace)


def _print_entry(entry: Entry) -> None:
    decided = f"  [{entry.triage}]" if entry.triage in (Triage.FIX_SPEC, Triage.FIX_REFERENCE) else ""
    what = f" {entry.task}  {entry.kind}  {', '.join(entry.specs)}{decided}  "
    say(f"{entry.id:4}  ", (f"{entry.state:10}", _COLOURS.get(entry.state, "")), what, (entry.reporters, "dim"))
    if entry.detail:
        say((indent(entry.detail, " " * 17), "dim"))
