"""What the Source stage says of a source and its items."""

from collections import Counter
from collections.abc import Sequence

from studio.checks.findings import counted, listed
from studio.checks.pending import ItemProgress, fidelity_of, progress_of
from studio.operations.source.upstream import is_model_drafted
from studio.task.links import Link, Links
from studio.task.model import Task
from studio.task.places import lean_places
from studio.task.skeletons import awaited, is_skeleton


def state_of(link: Link, task: Task) -> str:
    progress = progress_of(link, task)
    flags = {
        "changed upstream": link.has_changed,
        "model-drafted": is_model_drafted(link, task),
        "skeleton" if link.is_skeleton else "refused": link.refusal and progress is ItemProgress.PENDING,
    }
    if raised := [flag for flag, is_set in flags.items() if is_set]:
        return ", ".join(raised)
    return f"{link.role} {'✓' if progress is ItemProgress.TRANSLATED else 'to draft'}" if link.is_wanted else progress


def prospect_of(tried: Link) -> str:
    if tried.is_skeleton or not tried.is_wanted:
        return "gets a skeleton" if tried.is_skeleton else "not in force"
    return "cannot be drafted" if tried.refusal else "can be drafted" + ", but for a helper" * bool(tried.waits_for)


def totals(declarations: int, files: int, links: Links, task: Task) -> str:
    counts = Counter(progress_of(item, task) for item in links.items)
    parts = [f"{counts[progress]} {progress}" for progress in ItemProgress if counts[progress]]
    whole = f"{counted(declarations, 'declaration')} in {counted(files, 'file')}"
    notice = "" if task.manifest_violations else task.manifest.source.value["source"].get("license_notice")
    advice = "Select items, and press Draft." if links.snapshot and not parts else ""
    return " ".join(filter(None, [f"{whole}: {', '.join(parts)}." if parts else f"{whole}.", advice, notice]))


def details(needed: Sequence[str], link: Link | None, task: Task) -> str:
    lines = [f"It rests on {listed(list(needed), 8)}." if needed else "It rests on nothing else in the source."]
    if link:
        is_written = link.lean in lean_places(task) and not is_skeleton(link, task)
        lines += [f"Dropped: {link.reason}"] if link.reason and not link.is_wanted else []
        lines += [f"Refused, at {link.refusal}"] if link.refusal and not is_written else []
        lines += [f"Types: {link.drafted_types}"] if link.drafted_types else []
        lines += [f"The draft assumes that {'; '.join(link.assumed)}."] if link.assumed else []
        lines += [f"It waits for {listed(names)}."] if link.waits_for and (names := awaited(link, task)) else []
        if link.statement and is_written:
            lines += [f"Does {link.lean} say the same? {fidelity_of(link, task).capitalize()}."]
    return "\n\n".join([*lines[1:], lines[0]]).replace("`", "")
