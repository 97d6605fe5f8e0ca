"""`grade` and `scores`."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from studio.checks.findings import counted
from studio.cli.options import JsonOption, ModeOption, SolverOption, TaskArgument, WorkspaceOption
from studio.cli.terminal import print_json, print_skipped, say, terminal_job
from studio.errors import StudioError
from studio.grading.lemmas import LemmaGraph, lemma_graph
from studio.grading.report import Grade, Status, grade_to_json
from studio.grading.runs import RunFiles
from studio.grading.scores import Scores, score, scores_to_json
from studio.lean.build import MODULE_SECONDS
from studio.operations.audit.grading import grade_submission, runs_to_score
from studio.workspace.tasks import open_one

commands = typer.Typer()
_MARKS = {Status.PASSED: ("✓", "green"), Status.UNFILLED: ("○", "dim")}
_SUSPECTS_SHOWN = 20


@commands.command()
def grade(
    path: TaskArgument,
    submission: Annotated[Path, typer.Argument(metavar="SUBMISSION", help="A solver's copy, or an artifact.json.")],
    mode: ModeOption,
    as_json: JsonOption = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write report.json and report.md here.")] = None,
    limit: Annotated[float, typer.Option(min=1, metavar="SECONDS", help="For each file.")] = MODULE_SECONDS,
    remarks: Annotated[bool, typer.Option(help="After the statuses, test and time the solver's code.")] = True,
    workspace: WorkspaceOption = None,
) -> None:
    """Grade a submission: paste its slots into a clean copy, compile it in a sandbox, and replay it in the kernel."""
    shown: list[Grade] = []

    def show(statuses: Grade) -> None:
        if not as_json:
            print_grade(statuses, as_json)
            shown.append(statuses)

    with terminal_job() as job:
        task = open_one(path, workspace)
        graded = grade_submission(task, submission, mode, job, out, limit, on_statuses=show, with_remarks=remarks)
    if shown:
        _print_notes(graded.notes[len(shown[0].notes) :])
    else:
        print_grade(graded, as_json)


def _print_notes(notes: Iterable[str]) -> None:
    for note in filter(None, notes):
        say(("  note: ", "yellow"), note)


def print_grade(graded: Grade, as_json: bool) -> None:
    if as_json:
        print_json(grade_to_json(graded))
        return
    say((graded.task_id, "bold"), f"  {graded.mode} mode  Lean {graded.lean}")
    for spec in graded.specs:
        notes = "" if graded.broken or spec.notes in graded.notes else spec.notes.replace("\n", "\n      ")
        say("  ", _MARKS.get(spec.status, ("✗", "red")), f" {spec.spec}  {spec.status}  ", (notes, "dim"))
    if graded.joint and graded.joint.specs:
        say(f"  joint claim over {', '.join(graded.joint.specs)}: {graded.joint.status}  ", (graded.joint.notes, "dim"))
    _print_notes([graded.broken, *graded.notes])
    say(f"  {graded.passed} of {counted(len(graded.specs), 'spec')} passed")


@commands.command()
def scores(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Reports, or folders of runs.")],
    as_json: JsonOption = False,
    solver: SolverOption = None,
    lemmas: Annotated[bool, typer.Option("--lemmas", help="Add each run's helper lemmas.")] = False,
    workspace: Annotated[Path | None, typer.Option(hidden=True)] = None,
) -> None:
    """Show the share of specs passed beside the number of full solves, per mode and solver."""
    with terminal_job() as job:
        runs, skipped = runs_to_score(paths, job, solver, with_submissions=lemmas)
    print_skipped(skipped)
    if not runs and not skipped:
        raise StudioError(f"no report.json in {', '.join(map(str, paths))}")
    result = score(files.run for files in runs)
    graphs = [(files, _graph(files)) for files in runs] if lemmas else []
    if as_json:
        print_json(scores_to_json(result) | ({"lemmas": [_graph_to_json(*pair) for pair in graphs]} if lemmas else {}))
    else:
        _print_scores(result)
        for files, graph in graphs:
            say(f"{files.run.name} on {files.run.task_id}: {graph.summary}")
    raise typer.Exit(1 if skipped else 0)


def _graph(files: RunFiles) -> LemmaGraph:
    return lemma_graph(files.submission.bodies if files.submission else {}, files.proved, files.uses)


def _graph_to_json(files: RunFiles, graph: LemmaGraph) -> dict[str, Any]:
    figures = {"reused": graph.reused, "depth": graph.depth, "share_of_lines": graph.share_of_lines}
    return {"report": str(files.run.path), **figures, "theorems": [asdict(theorem) for theorem in graph.theorems]}


def _print_scores(result: Scores) -> None:
    width = max((len(group.solver) for group in result.groups), default=0) + 2
    say((f"{'Mode':11}{'Solver':{max(width, 8)}}{'Specs passed':26}Full solves", "bold"))
    for group in result.groups:
        say(f"{group.mode:11}{group.solver:{max(width, 8)}}{group.specs_text:26}{group.solves_text}")
    if result.suspects:
        say((f"\nNo run passed {counted(len(result.suspects), 'spec')}", "bold"))
    for suspect in result.suspects[:_SUSPECTS_SHOWN]:
        say(f"  {suspect.task}  {suspect.spec}  ", (f"attempted in {suspect.attempted} of {suspect.runs}", "dim"))
    if len(result.suspects) > _SUSPECTS_SHOWN:
        say(("  --json lists them all", "dim"))
