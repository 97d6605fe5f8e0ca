"""Compile a submission in the sandbox. Nothing that it makes outlives the grading, or is loaded outside the sandbox."""

import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from studio.errors import StudioError
from studio.grading.trusted import Trusted
from studio.lean.build import MODULE_SECONDS, OUTPUT_STEM, Build
from studio.lean.build_plan import Unit
from studio.lean.cache import Cache
from studio.lean.job import Job
from studio.lean.process import Child, Ending, Outcome
from studio.lean.sandbox import Sandbox
from studio.task.model import Task

_LEAN_OUTPUTS = (".olean", ".olean.server", ".olean.private", ".ir", ".ir.sig")


class ConfinedBuild(Build):
    """Builds that share `scratch` share their modules."""

    def __init__(self, task: Task, files: Iterable[str], trusted: Trusted, scratch: Path, seconds: float) -> None:
        super().__init__(task, files, trusted.lean.toolchain, Cache(scratch / "modules"))
        self.strays: dict[str, str] = {}  # by the file that left it
        self._trusted = trusted
        self._scratch = scratch
        self._seconds = seconds

    @property
    def submitted(self) -> list[Unit]:
        """The modules that were compiled here, and so have yet to pass the kernel."""
        return [unit for unit in self.units.values() if unit.built and not self._trusted.has_built(unit)]

    def outputs(self, unit: Unit) -> Path:
        return self._trusted.build.outputs(unit) if self._trusted.has_built(unit) else super().outputs(unit)

    def spawn(self, command: Sequence[str | Path], env: Mapping[str, str], cwd: Path) -> Child:
        search_path = [Path(folder) for folder in env["LEAN_PATH"].split(":") if folder]
        return self._sandbox(self._new_folder(), self.units.values(), search_path).spawn(command, env, cwd)

    def transcribe(self, unit: Unit, job: Job) -> Path | None:
        """Write a module's declarations as plain data. Reading an `.olean` is not safe, so this is confined too."""
        outcome, target = self._transcribe(self.outputs(unit), job)
        self._require_working_sandbox(outcome, job)
        return target if outcome.ok and target.is_file() and not target.is_symlink() else None

    def _transcribe(self, outputs: Path, job: Job) -> tuple[Outcome, Path]:
        program, folder = self._trusted.lean.program, self._new_folder()
        command: list[str | Path] = [program.executable, "transcribe", outputs / f"{OUTPUT_STEM}.olean", "transcript"]
        child = self._sandbox(folder, [], [outputs]).spawn(command, program.environment(), folder)
        return child.finish(job, MODULE_SECONDS, lambda _: None), folder / "transcript"

    def _require_working_sandbox(self, outcome: Outcome, job: Job) -> None:
        """A fault of this machine must not be scored against the solver."""
        if not outcome.ok and outcome.errors:
            control, _ = self._transcribe(self._trusted.build.outputs(self._trusted.statements), job)
            if not control.ok:
                raise StudioError(f"Lean does not run in the sandbox: {control.errors or control.ending.value}")

    def _restore(self, unit: Unit) -> bool:
        unit.built = self._trusted.has_built(unit)
        return unit.built or super()._restore(unit)

    def _run_lean(
        self,
        unit: Unit,
        arguments: Sequence[str],
        sources: Path,
        outputs: Path,
        search_path: Sequence[Path],
        job: Job,
        on_line: Callable[[str], None],
    ) -> Outcome:
        sandbox = self._sandbox(sources.parent, unit.imports, search_path)
        before = sandbox.listing()
        environment = self._trusted.lean.program.environment(search_path)
        child = sandbox.spawn([self.toolchain.tool("lean"), *arguments], environment, sources)
        outcome = child.finish(job, self._seconds, on_line)
        self._require_working_sandbox(outcome, job)
        expected = [outputs / (OUTPUT_STEM + suffix) for suffix in _LEAN_OUTPUTS]
        if outcome.ending is Ending.EXITED and (strays := sandbox.strays(before, expected)):
            self.strays[unit.file] = strays[0].name.encode("utf-8", "replace").decode()
            return Outcome(Ending.WROTE_TOO_MUCH, 1, f"It left `{self.strays[unit.file]}` behind.")
        return outcome

    def _sandbox(self, folder: Path, units: Iterable[Unit], others: Sequence[Path]) -> Sandbox:
        modules = [self.outputs(unit) for unit in self.closure(units) if self._can_be_imported(unit)]
        return Sandbox(folder, [self.toolchain.prefix, self._trusted.lean.program.folder, *others, *modules])

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))
