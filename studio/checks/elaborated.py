"""One version of a task as Lean has elaborated it. The checks read this, and ask Lean through it."""

from collections.abc import Sequence
from typing import Protocol

from studio.checks.dependency_keys import DependencyKeys
from studio.checks.resolved_spec import ResolvedSpec, resolve_spec
from studio.checks.verdicts import SpecResult
from studio.lean.bindings import bind_apis
from studio.lean.build import Build
from studio.lean.environment import Environment
from studio.lean.protocol import Answer, Done, R, Request


class Ask(Protocol):
    async def __call__(self, request: Request[R], key: str | None = None, subject: str = "") -> Answer[R]:
        """`key` digests all that the answer reads: by default, the whole task. `subject` is a spec, API or file.

        An interruption is reported under the subject, whatever the caller makes of it.
        """


class ElaboratedTask:
    def __init__(self, build: Build, environment: Environment, ask: Ask) -> None:
        self.task = build.task
        self.build = build
        self.environment = environment
        self.ask = ask
        self.keys = DependencyKeys(build, environment)
        self.apis = bind_apis(build.task, environment)
        found = [resolve_spec(build, environment, module, spec) for module, spec in build.task.manifest.specs]
        self.specs = [spec for spec in found if isinstance(spec, ResolvedSpec)]
        self.unresolved = [result for result in found if isinstance(result, SpecResult)]

    async def reply(self, request: Request[R], key: str | None = None, subject: str = "") -> R | None:
        """Ask, where a refusal only means that nothing was found."""
        answer = await self.ask(request, key, subject)
        return answer.reply if isinstance(answer, Done) else None

    def dependency_key(self, specs: Sequence[ResolvedSpec]) -> str:
        """For an answer about some specs and the reference code of the APIs that they use."""
        references = {name for spec in specs for field in spec.fields for name in field.references}
        return self.keys.of_reference([spec.lean_name for spec in specs], references)
