"""`repair`."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from studio.checks.findings import Code, counted, listed
from studio.cli.options import DryRunOption, JsonOption, TaskArgument, WorkspaceOption
from studio.cli.session import TerminalTask
from studio.cli.terminal import print_json, say
from studio.errors import StudioError
from studio.operations.validate.repairs import REPAIR, REPAIR_BEST, Wanted
from studio.repairs.search import Repair
from studio.task.edit import Edit

commands = typer.Typer()


def _to_json(repair: Repair) -> dict[str, Any]:
    return {
        "code": repair.findings[0].code,
        "subject": repair.findings[0].subject,
        "subjects": [finding.subject for finding in repair.findings],
        "title": repair.title,
        "changes": "reference" if repair.changes_reference else "specs",
        "diff": repair.edit.diff(),
        "evidence": "".join(f"{line}.\n" for line in repair.evidence).rstrip(),
    }


def _show(repair: Repair, number: int | None = None) -> None:
    about = f"{repair.findings[0].code} {listed([finding.subject for finding in repair.findings], 3)}"
    say((f"{number}. " if number else "✓ ", "green"), (repair.title, "bold"), (f"  ({about})", "dim"))
    for line in repair.evidence:
        say(f"   {line}.")
    if number:
        say("".join(f"   {line}".rstrip() + "\n" for line in repair.edit.diff().splitlines()))


def _chosen(found: Sequence[Repair], number: str) -> Repair:
    if not 1 <= int(number) <= len(found):
        raise StudioError(f"there is no repair {number}: the search found {counted(len(found), 'repair')}")
    return found[int(number) - 1]


@commands.command()
def repair(
    path: TaskArgument,
    apply: Annotated[
        str | None, typer.Option(metavar="N|best", help="Apply the repair with this number, or each finding's first.")
    ] = None,
    code: Annotated[list[Code] | None, typer.Option(metavar="CODE", help="Only the findings with this code.")] = None,
    subject: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only those on this spec or API.")] = None,
    as_json: JsonOption = False,
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """List repairs that were checked on a copy of the task, as diffs. They need your judgement."""
    if apply not in (None, "best") and not (apply and apply.isascii() and apply.isdecimal()):
        raise StudioError(f"--apply takes a repair's number or `best`, and not `{apply}`")
    opened, wanted = TerminalTask(path, workspace, dry_run), Wanted(code or (), subject or ())
    shown: list[Repair] = []
    edit: Edit | None

    def show(found: Repair) -> None:
        shown.append(found)
        if not as_json and apply in (None, "best"):
            _show(found, None if apply else len(shown))

    if apply == "best":
        outcome = opened.run(REPAIR_BEST, wanted, show)
        repairs, edit, left = list(outcome.repairs), outcome.edit, list(outcome.left)
    else:
        repairs = opened.run(REPAIR, wanted, show)
        mended = {
            name for found in repairs for finding in found.findings for name in (finding.subject, *finding.members)
        }
        left = [it for it in wanted.among(opened.check()) if mended.isdisjoint([it.subject, *it.members])]
        repairs = [_chosen(repairs, apply)] if apply else repairs
        edit = repairs[0].edit if apply else None
    if as_json:
        if edit and not dry_run:
            opened.commit(edit)
        unmended = [{"code": finding.code, "subject": finding.subject} for finding in left]
        print_json(
            {"repairs": list(map(_to_json, repairs)), "applied": bool(edit and not dry_run), "unrepaired": unmended}
        )
        return
    for finding in left:
        say(("No repair was found for ", "yellow"), f"{finding.code} {finding.subject}")
    if edit:
        opened.conclude(edit)
    elif repairs:
        say("Apply one with --apply N, or the first of each finding with --apply best.")
    elif not left:
        say("There is nothing to repair.")
