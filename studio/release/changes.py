"""What changed since an earlier release, by meaning. Comments, layout and the names of variables do not count."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from studio.checks.items import Item

Entry = Mapping[str, Any]
_PARTS = (("specs", "meaning", "spec"), ("apis", "signature", "signature"), ("apis", "reference", "reference"))


def changes_since(earlier: Entry, tasks: Sequence[Entry]) -> dict[str, Any]:
    old, new = ({entry["id"]: entry for entry in entries} for entries in (earlier["tasks"], tasks))
    changed = [
        found for name in sorted(old.keys() & new.keys()) if (found := task_changes(old[name], new[name]))["changes"]
    ]
    return {
        "since": earlier["version"],
        "added": sorted(new.keys() - old.keys()),
        "removed": sorted(old.keys() - new.keys()),
        "changed": changed,
    }


def with_digests(entry: Entry, items: Iterable[Item], axioms: str) -> dict[str, Any]:
    """Put these items' digests in place of their weak hashes, which releases without `axioms` hold."""
    digests = {weak: strong for item in items for strong, weak in item.weak_hashes.items()}
    upgraded: dict[str, Any] = dict(entry) | {"axioms": axioms}
    for group, key, _ in _PARTS:
        upgraded[group] = [part | {key: digests.get(part.get(key), part.get(key))} for part in upgraded[group]]
    return upgraded


def task_changes(old: Entry, new: Entry) -> dict[str, Any]:
    # Hashes of meaning compare only under one Lean.
    if "apis" not in old or old["lean_checked"] != new["lean_checked"]:
        found = [] if old["content_hash"] == new["content_hash"] else [("task", new["id"], "changed")]
        return _summary(new, found, ["proof", "codeproof"])
    found = [("setting", key, "changed") for key in ("lean_pinned", "trusted_axioms") if old[key] != new[key]]
    if old["trusted_axioms"] == new["trusted_axioms"] and old.get("axioms") != new["axioms"]:
        found.append(("setting", "trusted_axioms", "changed"))
    for group, key, kind in _PARTS:
        before, after = ({item["name"]: item.get(key) for item in entry[group]} for entry in (old, new))
        for name in sorted(before.keys() | after.keys()):
            how = "added" if name not in before else "removed" if name not in after else "changed"
            if (how != "changed" and kind != "reference") or (how == "changed" and before[name] != after[name]):
                found.append((kind, name, how))
    # A solver in codeproof mode never sees the reference.
    is_seen = any(kind != "reference" for kind, _, _ in found)
    return _summary(new, found, ["proof", "codeproof"] if is_seen else ["proof"])


def _summary(task: Entry, found: Sequence[tuple[str, str, str]], modes: Sequence[str]) -> dict[str, Any]:
    return {
        "id": task["id"],
        "changes": [{"kind": kind, "name": name, "change": how} for kind, name, how in found],
        "scores_differ_in": [mode for mode in modes if mode in task["modes"]],
    }


def change_lines(changes: Entry) -> list[str]:
    lines = [f"{name}: {how}." for how in ("added", "removed") for name in changes[how]]
    for task in changes["changed"]:
        listed = "; ".join(f"{item['kind']} {item['name']} {item['change']}" for item in task["changes"])
        modes = " and ".join(task["scores_differ_in"])
        lines.append(
            f"{task['id']}: {listed}." + (f" Earlier scores in {modes} mode no longer compare." if modes else "")
        )
    if changes["added"] or changes["removed"]:
        lines.append("The set of tasks differs, so totals compare only over the tasks that both releases hold.")
    return lines or ["No spec, signature or reference has changed its meaning. All earlier scores still compare."]
