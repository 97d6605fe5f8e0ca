"""`new`, `module`, `properties`, `mark`, `unmark`, `fix` and `rename`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from studio.authoring.marking import MarkAs, Marking
from studio.authoring.proposal import with_role
from studio.cli.options import DryRunOption, TaskArgument, WorkspaceOption
from studio.cli.session import TerminalTask
from studio.cli.terminal import say
from studio.errors import StudioError
from studio.operations.author import editing
from studio.operations.author.fixes import FIX
from studio.task.curation import source_folder
from studio.task.manifest import Mode
from studio.task.scaffold import read_properties
from studio.workspace.tasks import create_task

commands = typer.Typer()
mark = typer.Typer(help="Mark ordinary Lean as an API, a spec or an editable region.", no_args_is_help=True)
commands.add_typer(mark, name="mark")

NameArgument = Annotated[str, typer.Argument(help="The Lean name. Its last parts will do if they are unique.")]
NamesArgument = Annotated[
    list[str], typer.Argument(metavar="NAME...", help="Lean names. The last parts of each will do if they are unique.")
]
RoleOption = Annotated[list[str] | None, typer.Option(metavar="NAME,...", help="Give these this role instead.")]
ApiOption = Annotated[str | None, typer.Option(metavar="NAME", help="Use this API's `code_aux` slot.")]
SourceOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder of source files to show beside the Lean.")
]


@commands.command()
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    package: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, made from the folder's name.")
    ] = None,
    module: Annotated[str, typer.Option(metavar="NAME", help="The first module.")] = "Core",
    source: SourceOption = None,
) -> None:
    """Start an empty task."""
    first = create_task(folder, package=package, module=module, source=source).manifest.modules[0]
    say(f"Made {folder}. Write definitions in {first.impl} and theorems in {first.spec}, then run `studio mark`.")


@commands.command("module")
def new_module(path: TaskArgument, name: str, dry_run: DryRunOption = False, workspace: WorkspaceOption = None) -> None:
    """Add a module: an Impl file and a Spec file."""
    TerminalTask(path, workspace, dry_run).change(editing.NEW_MODULE, name)


@commands.command()
def properties(
    path: TaskArgument,
    benchmark_id: Annotated[str | None, typer.Option("--id")] = None,
    description: str | None = None,
    lean_version: str | None = None,
    modes: Annotated[list[Mode] | None, typer.Option("--mode", help="Give it once for each mode.")] = None,
    trusted_axioms: Annotated[str | None, typer.Option(metavar="NAME,...", help="Full names.")] = None,
    language: str | None = None,
    repo_url: str | None = None,
    commit_hash: str | None = None,
    source: SourceOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Show a task's properties, after changing those that are given."""
    opened = TerminalTask(path, workspace)
    given: dict[str, Any] = {
        "benchmark_id": benchmark_id,
        "description": description,
        "lean_version": lean_version,
        "modes": tuple(dict.fromkeys(modes)) if modes else None,
        "trusted_axioms": None if trusted_axioms is None else tuple(trusted_axioms.replace(",", " ").split()),
        "language": language,
        "repo_url": repo_url,
        "commit_hash": commit_hash,
    }
    wanted = replace(read_properties(opened.task), **{key: value for key, value in given.items() if value is not None})
    opened.apply(opened.run(editing.SET_PROPERTIES, wanted))
    if source:
        opened.apply(opened.run(editing.SET_SOURCE, source))
    opened.save()
    for key, value in (vars(wanted) | {"source": source_folder(opened.task) or ""}).items():
        say((f"{key:15}", "bold"), ", ".join(value) if isinstance(value, tuple) else str(value))


@mark.command("api")
def api_command(
    path: TaskArgument, names: NamesArgument, dry_run: DryRunOption = False, workspace: WorkspaceOption = None
) -> None:
    """Make each `def` an API: signature, slots, bundle, harness and manifest follow."""
    TerminalTask(path, workspace, dry_run).change(editing.MARK_MANY, [Marking(name, MarkAs.API) for name in names])


@mark.command("helper")
def helper_command(
    path: TaskArgument,
    name: NameArgument,
    api: ApiOption = None,
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Move a definition into an aux slot: that of the one API that uses it, or else `global_aux`."""
    TerminalTask(path, workspace, dry_run).change(editing.MARK_HELPER, name=name, api=api)


@mark.command("spec")
def spec_command(
    path: TaskArgument, names: NamesArgument, dry_run: DryRunOption = False, workspace: WorkspaceOption = None
) -> None:
    """Make each theorem or proposition a spec, stated through `impl`."""
    TerminalTask(path, workspace, dry_run).change(editing.MARK_MANY, [Marking(name, MarkAs.SPEC) for name in names])


@mark.command("file")
def file_command(
    path: TaskArgument,
    file: Annotated[str, typer.Argument(help="An Impl or a Spec file.")],
    api: RoleOption = None,
    spec: RoleOption = None,
    helper: RoleOption = None,
    leave: Annotated[list[str] | None, typer.Option(metavar="NAME,...", help="Leave these unmarked.")] = None,
    only_list: Annotated[bool, typer.Option("--list", help="Show the roles, and mark nothing.")] = False,
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Propose a role for each declaration of a file, and mark them all."""
    opened = TerminalTask(path, workspace, dry_run)
    proposals = opened.run(editing.PROPOSE_MARKS, _in_task(opened, file))
    for role, lists in ((MarkAs.API, api), (MarkAs.SPEC, spec), (MarkAs.HELPER, helper), (None, leave)):
        for name in ",".join(lists or []).replace(",", " ").split():
            proposals = with_role(proposals, name, role)
    width = max((len(proposal.name) for proposal in proposals), default=0)
    for proposal in proposals:
        role_text = (f"{proposal.role or 'leave':7}", "bold")
        say(role_text, f"{proposal.name:{width}}  ", (proposal.reason, "dim"), error=dry_run)
    markings = [proposal.marking(proposal.role) for proposal in proposals if proposal.role]
    if not markings:
        say("There is nothing to mark.", error=dry_run)
    elif not only_list:
        opened.change(editing.MARK_MANY, markings)


def _in_task(opened: TerminalTask, file: str) -> str:
    """A file may be named from the task's folder, or from the current one."""
    path, given = Path(file).as_posix(), Path(file).resolve()
    if path not in opened.task.documents and given.is_relative_to(opened.folder):
        return given.relative_to(opened.folder).as_posix()
    return path


@mark.command("region")
def region_command(
    path: TaskArgument,
    lines: Annotated[str, typer.Argument(metavar="FILE:FIRST-LAST")],
    api: ApiOption = None,
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Move whole declarations into their file's `global_aux`, or an API's `code_aux`."""
    found = re.fullmatch(r"(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?", lines)
    if not found:
        raise StudioError(f"`{lines}` is not of the form FILE:FIRST-LAST")
    opened = TerminalTask(path, workspace, dry_run)
    file = _in_task(opened, found[1])
    opened.change(editing.MARK_REGION, file=file, first=int(found[2]), last=int(found[3] or found[2]), api=api)


@commands.command()
def unmark(
    path: TaskArgument, name: NameArgument, dry_run: DryRunOption = False, workspace: WorkspaceOption = None
) -> None:
    """Turn an API, spec or helper back into ordinary Lean."""
    TerminalTask(path, workspace, dry_run).change(editing.UNMARK, name=name)


@commands.command()
def fix(path: TaskArgument, dry_run: DryRunOption = False, workspace: WorkspaceOption = None) -> None:
    """Apply the fixes that need no judgement."""
    opened = TerminalTask(path, workspace, dry_run)
    fixes = opened.run(FIX)
    for title in fixes.done:
        say(("✓ ", "green"), title)
    for cause in fixes.refused:
        say(("not applied: ", "yellow"), cause, error=True)
    opened.conclude(fixes.edit)


@commands.command()
def rename(
    path: TaskArgument,
    name: Annotated[str, typer.Argument(help="An API, a spec or a module, as the manifest names it.")],
    new: str,
    file: Annotated[str | None, typer.Option(help="The Impl file, if two APIs have this name.")] = None,
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Rename it in the code, the markers, the manifest and the curation folder."""
    TerminalTask(path, workspace, dry_run).change(editing.RENAME, name=name, new=new, file=file)
