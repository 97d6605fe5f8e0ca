"""The inventory of a release, and the entries by which Vero finds its tasks."""

import csv
import io
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

COLUMNS = ("task", "language", "source", "commit", "licence", "APIs", "specs", "proved", "tested", "other", "waivers")


def inventory_row(task: Mapping[str, Any]) -> list[str | int]:
    source, counts, total = task["source"], Counter(spec["verdict"] for spec in task["specs"]), len(task["specs"])
    texts = [task["id"], *(str(source[key] or "") for key in ("language", "repo_url", "commit_hash", "license"))]
    return [
        *texts,
        len(task["apis"]),
        total,
        counts["proved"],
        counts["tested"],
        total - counts["proved"] - counts["tested"],
        len(task["waivers"]),
    ]


def inventory_csv(tasks: Sequence[Mapping[str, Any]]) -> str:
    def as_text(cell: str | int) -> str | int:
        """Keep a cell as text, since a spreadsheet would run one that starts like a formula."""
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell

    stream = io.StringIO()
    csv.writer(stream).writerows([COLUMNS, *(map(as_text, inventory_row(task)) for task in tasks)])
    return stream.getvalue()


def vero_entry(task: Mapping[str, Any]) -> str:
    name, mode = task["path"].rpartition("/")[2], "proof" if "proof" in task["modes"] else "codeproof"
    return f"path: {task['path']}\nid: {json.dumps(name)}\ndefault_mode: {mode}\n"
