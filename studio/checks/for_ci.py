"""Reports as SARIF and as JUnit XML, for a benchmark repository's own CI."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from studio import __version__
from studio.checks.findings import Code, Finding, Severity
from studio.checks.report import Report
from studio.checks.verdicts import Verdict
from studio.folders import bundled
from studio.task.manifest import MANIFEST
from studio.task.model import location

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
_NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def sarif(reports: Mapping[Path, Report]) -> dict[str, Any]:
    """Paths are relative to the current folder, which CI takes for the repository's.

    A waived finding is left out, since GitHub's code scanning ignores `suppressions` and would raise an alert.
    """
    standing = [(folder, found) for folder, report in reports.items() for found in report.findings if not found.waiver]
    results = [_result(folder, finding) for folder, finding in standing]
    rules = [_rule(code) for code in sorted({finding.code for _, finding in standing})]
    driver = {"name": "lean-task-studio", "version": __version__, "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}],
    }


def _rule(code: Code) -> dict[str, Any]:
    """In the manual's own words."""
    page = (bundled("docs") / "findings.md").read_text("utf-8")
    paragraph = page.partition(f"### {code}\n\n")[2].partition("\n\n")[0]
    markdown = re.sub(r"\[([^\]]+)\]\([^)]+\)", r"\1", " ".join(paragraph.split()))
    text = markdown.replace("*", "")
    return {
        "id": code,
        "shortDescription": {"text": text.partition(". ")[0].removesuffix(".")},
        "fullDescription": {"text": text},
        "help": {"text": text, "markdown": markdown},
        "defaultConfiguration": {"level": _LEVELS[code.severity]},
    }


def _result(folder: Path, finding: Finding) -> dict[str, Any]:
    file = Path(os.path.relpath(location(folder.resolve(), finding.file or MANIFEST))).as_posix()
    region = {"startLine": finding.line or 1}
    if span := finding.range:
        region |= {"startColumn": span.column + 1, "endLine": span.end_line, "endColumn": span.end_column + 1}
    place = {"artifactLocation": {"uri": quote(os.fsencode(file))}, "region": region}
    return {
        "ruleId": finding.code,
        "level": _LEVELS[finding.severity],
        # In a message, brackets would make a link.
        "message": {"text": re.sub(r"([\[\]])", r"\\\1", _described(finding))},
        "locations": [{"physicalLocation": place}],
        "suppressions": [],
    }


def _described(finding: Finding) -> str:
    return f"{finding.subject}: {finding.message}".removeprefix(": ")


def junit(reports: Mapping[Path, Report]) -> bytes:
    """One case for each spec, and one for the rest of each task. A spec without a verdict is skipped."""
    root = ElementTree.Element("testsuites")
    for report in reports.values():
        suite, errors = _child(root, "testsuite", name=report.task_id), report.standing(Severity.ERROR)
        names = {spec.name for spec in report.specs}
        for spec in (None, *report.specs):
            case = _child(suite, "testcase", classname=report.task_id, name=spec.name if spec else "task")
            if own := [
                found for found in errors if (found.subject == spec.name if spec else found.subject not in names)
            ]:
                failure = _child(case, "failure", type=own[0].code, message=_described(own[0]))
                failure.text = _NOT_XML.sub(
                    "�", "\n\n".join(f"{error.place}: {_described(error)}\n{error.evidence}".strip() for error in own)
                )
            elif spec and spec.verdict is Verdict.UNKNOWN:
                _child(case, "skipped", message=spec.reason)
    for element in (root, *root):
        element.attrib |= {
            key: str(len(element.findall(f".//{tag}")))
            for key, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped"))
        }
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _child(parent: ElementTree.Element, tag: str, **attributes: str) -> ElementTree.Element:
    return ElementTree.SubElement(
        parent, tag, {key: _NOT_XML.sub("�", str(value)) for key, value in attributes.items()}
    )
