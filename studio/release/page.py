"""A release as one page of HTML, which needs no other file and runs no script."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from studio.checks.findings import counted
from studio.release.changes import change_lines
from studio.release.tables import COLUMNS, inventory_row
from studio.task.templates import template

Entry = Mapping[str, Any]


def report_page(index: Entry) -> str:
    tasks, changes = index["tasks"], index.get("changes")
    evidence = {
        task["id"]: {
            key: int(cell)
            for key, cell in zip(COLUMNS, inventory_row(task), strict=True)
            if key in ("proved", "tested", "other")
        }
        for task in tasks
    }
    totals = ", ".join(f"{sum(row[key] for row in evidence.values())} {key}" for key in ("proved", "tested", "other"))
    specs = sum(len(task["specs"]) for task in tasks)
    return template(
        "report.html",
        version=escape(index["version"]),
        totals=f"{counted(len(tasks), 'task')}, with {counted(specs, 'spec')}: {totals}.",
        changes=f"<h2>Since {escape(changes['since'])}</h2>{_list(change_lines(changes))}" if changes else "",
        evidence=_chart(evidence),
        strength=_chart({task["id"]: _strength(task) for task in tasks}),
        inventory=_table(COLUMNS, map(inventory_row, tasks)),
        tasks="\n".join(map(_task, tasks)),
    )


def _strength(task: Entry) -> dict[str, int]:
    tried, surviving = (sum(api[key] or 0 for api in task["apis"]) for key in ("mutants", "surviving"))
    return {"killed": tried - surviving, "surviving": surviving}


def _chart(rows: Mapping[str, Mapping[str, int]]) -> str:
    longest, kinds = max((sum(row.values()) for row in rows.values()), default=0) or 1, next(iter(rows.values()), {})
    lines = []
    for name, counts in rows.items():
        words = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count) or "none"
        parts = "".join(
            f'<span class="{kind}" style="width: {100 * count / longest:.2f}%"></span>'
            for kind, count in counts.items()
        )
        bar = f'<div class="bar" role="img" aria-label="{words}">{parts}</div>'
        lines.append(f"<span>{escape(name)}</span>{bar}<span>{words}</span>")
    legend = "".join(f'<span class="key {kind}"></span>{kind}' for kind in kinds)
    return "\n".join([f'<p>{legend}</p><div class="chart">', *lines, "</div>"])


def _table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def row(tag: str, cells: Sequence[object]) -> str:
        return (
            "<tr>"
            + "".join(f"<{tag}>{escape('' if cell is None else str(cell))}</{tag}>" for cell in cells)
            + "</tr>\n"
        )

    body = "".join(row("td", values) for values in rows)
    return f'<div class="wide"><table>\n{row("th", headers)}{body}</table></div>'


def _list(lines: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(line)}</li>" for line in lines) + "</ul>"


def _task(task: Entry) -> str:
    notes = [
        task["description"],
        f"Pinned to Lean {task['lean_pinned']}, and checked on {task['lean_checked']}.",
        task["source"]["license_notice"],
    ]
    notes += [f"Waived: {waiver['code']} on {waiver['subject']}. {waiver['reason']}" for waiver in task["waivers"]]
    notes += [f"Left out of the source: {item['name']}. {item['reason']}" for item in task["dropped"]]
    notes += [f"{name} was drafted by {model}, and not reviewed." for name, model in task["model_drafted"].items()]
    specs = (
        [spec["name"], spec["verdict"], spec["samples"], ", ".join(spec["apis"]), spec["fidelity"]]
        for spec in task["specs"]
    )
    table = _table(("spec", "verdict", "inputs", "APIs", "against its source"), specs)
    return f"<details><summary>{escape(task['id'])}</summary>{_list(filter(None, notes))}{table}</details>"
