"""The curator's `Testing.lean`: generators for hard premises, preconditions, and wrong implementations."""

from msgspec.structs import replace

from studio.checks.elaborated import ElaboratedTask
from studio.checks.findings import Code, Finding
from studio.lean.protocol import Answer, Done, Problem, R, Recheck, RecheckReply, Refused, Request
from studio.task.curation import TESTING
from studio.task.source_text import without_imports
from studio.task.tokens import code_tokens


async def check_hints(elaborated: ElaboratedTask) -> list[Finding]:
    task = elaborated.task
    if TESTING not in task.documents:
        return []
    answer = await elaborated.ask(Recheck(text=without_imports(task.text(TESTING)), claims=[]), subject=TESTING)
    return problem_findings(Code.CURATION_INVALID, TESTING, answer)


def problem_findings(code: Code, file: str, answer: Answer[RecheckReply]) -> list[Finding]:
    """Lean's errors in a file of the curation folder."""
    problems = answer.reply.problems if isinstance(answer, Done) else []
    if isinstance(answer, Refused):
        problems = [Problem(1, answer.message)]
    return [
        Finding(code, file, problem.message.partition("\n")[0], file, problem.line, problem.message)
        for problem in problems
    ]


async def ask_with_hints(
    elaborated: ElaboratedTask, request: Request[R], key: str, subject: str, name: str
) -> Answer[R]:
    """Ask with `Testing.lean` elaborated first, if that file mentions the name."""
    task = elaborated.task
    text = task.text(TESTING) if TESTING in task.documents else ""
    words = {part for token in code_tokens(text) for part in token.text.split(".")}
    if name not in words:
        return await elaborated.ask(request, key, subject)
    mentioned = [spec.lean_name for spec in elaborated.specs if spec.lean_name.rpartition(".")[2] in words]
    key += elaborated.keys.of_all_code(mentioned)
    return await elaborated.ask(replace(request, prelude=without_imports(text)), key, subject)
