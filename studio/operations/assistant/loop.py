"""Draft, build, test and compare, then repair from the errors, within a budget of rounds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from studio.analysis.checking import check_task
from studio.analysis.options import CheckOptions
from studio.checks.findings import Code, Finding, Severity
from studio.checks.report import Report
from studio.errors import InputError
from studio.lean.job import Job
from studio.lean.reaper import scratch_folder
from studio.lean.sandbox import require_consent
from studio.operations.assistant.assignments import ASSIGNMENTS, Assignment
from studio.operations.assistant.configuration import Configuration
from studio.operations.assistant.providers import Message, Reply, ask
from studio.operations.operation import Operation
from studio.task.edit import Edit
from studio.task.model import Task
from studio.task.source_text import terminated
from studio.task.tokens import DECLARING_KEYWORDS, code_tokens

_LONGEST_REPLY = 50_000
_SEARCH_SECONDS = 60


@dataclass(frozen=True)
class Attempt:
    reply: str
    objection: str


@dataclass(frozen=True)
class Proposal:
    edit: Edit | None  # None where no reply passed
    evidence: str
    attempts: Sequence[Attempt]  # those that failed


def propose(assignment: Assignment, configuration: Configuration, job: Job) -> Proposal:
    """Ask for drafts until one passes the checks, or the rounds are used up. The task is not changed."""
    task, options = assignment.task, CheckOptions(budget_seconds=_SEARCH_SECONDS, python=assignment.python)
    require_consent("a model's reply")
    before = check_task(task, job, options)
    messages: list[Message] = [{"role": "user", "content": assignment.prompt}]
    attempts: list[Attempt] = []
    for done in range(configuration.rounds):
        job.report(f"Asking {configuration.author}", done, configuration.rounds)
        reply = ask(configuration, messages, job)
        try:
            with scratch_folder() as scratch:
                confined, code = replace(job, confined_in=Path(scratch)), _code_in(reply, assignment.keywords)
                candidate = assignment.placed(code, configuration.author, confined)
                report = check_task(candidate, confined, options)
                _require_no_new_fault(before, report)
                evidence = assignment.evidence(candidate, report, confined)
            return Proposal(task.edit_to(candidate, assignment.title), evidence, attempts)
        except InputError as error:
            attempts.append(Attempt(reply.text, str(error)))
        # The providers refuse an empty turn.
        messages.append({"role": "assistant", "content": reply.text[:_LONGEST_REPLY].strip() or "(nothing)"})
        complaint = f"That was not accepted:\n{attempts[-1].objection}\n\nSend the whole block again."
        messages.append({"role": "user", "content": complaint})
    return Proposal(None, f"No reply passed in {len(attempts)} rounds. The last: {attempts[-1].objection}", attempts)


def _code_in(reply: Reply, keywords: Sequence[str]) -> str:
    if reply.is_cut_off or len(reply.text) > _LONGEST_REPLY:
        raise InputError("the reply was cut off at its limit; write less")
    blocks = re.findall(r"^```+ *(?:lean4?)? *\n(.*?)^```", reply.text.replace("\r\n", "\n"), re.DOTALL | re.MULTILINE)
    if not blocks:
        cause = "the reply has no fenced `lean` code block" if reply.text.strip() else "the reply was empty"
        raise InputError(cause)
    code = terminated(blocks[-1].strip())
    if re.search(r"!(benchmark|solution|curation)", code):
        raise InputError("the reply holds a marker")
    for token in code_tokens(code):
        if (token.text in DECLARING_KEYWORDS and token.text not in keywords) or re.match(r"#\w", token.text):
            raise InputError(f"`{token.text}` is not allowed in a reply")
    return code


def _require_no_new_fault(before: Report, after: Report) -> None:
    def faults(report: Report) -> dict[tuple[str, str, str], Finding]:
        broken_proofs = [finding for finding in report.findings if finding.code is Code.PROOF_BROKEN]
        found = [*report.standing(Severity.ERROR), *broken_proofs]
        return {(finding.code, finding.subject, finding.message): finding for finding in found}

    old = faults(before)
    if new := [finding for key, finding in faults(after).items() if key not in old]:
        causes = [f"{finding.place}: {finding.subject}: {finding.message}\n{finding.evidence}" for finding in new[:4]]
        raise InputError("\n".join(cause.strip()[:1500] for cause in causes))


def _assign(task: Task, job: Job, kind: str, name: str, python: str | None = None) -> Assignment:
    assignment = ASSIGNMENTS[kind](task, name, job)
    assignment.python = python
    return assignment


def _ask(_: Task, job: Job, assignment: Assignment, configuration: Configuration) -> Proposal:
    return propose(assignment, configuration, job)


WRITE_PROMPT = Operation("write_prompt", "Write the Assistant's Prompt", _assign, is_slow=True)
ASK_ASSISTANT = Operation("ask_assistant", "Ask the Assistant", _ask, runs_code=True)
