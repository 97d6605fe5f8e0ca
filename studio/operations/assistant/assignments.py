"""What the assistant can be asked for: the prompt, where a reply goes, and what must hold of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from studio.authoring.api import mark_api
from studio.authoring.spec import with_spec_file
from studio.authoring.workbench import Workbench
from studio.checks.findings import Code
from studio.checks.report import Report
from studio.checks.verdicts import KEPT, Verdict
from studio.errors import InputError
from studio.lean.job import Job
from studio.operations.source.comparison import compare_task
from studio.operations.source.importing import catalogue_of
from studio.operations.validate.saved_proofs import start_proof
from studio.task.curation import PROOFS, with_model_draft
from studio.task.document import split_lines
from studio.task.kept_proofs import without_theorems
from studio.task.links import Link, Role, read_links
from studio.task.manifest import MANIFEST, Module
from studio.task.model import Task
from studio.task.places import lean_places, todo_place
from studio.task.skeletons import is_skeleton, settled, with_body
from studio.task.source_text import terminated
from studio.task.templates import template
from studio.task.tokens import declared_names
from studio.translate.catalogue import language_of
from studio.translate.quoting import comment_text

_LONGEST_FILE = 20_000


class Assignment(ABC):
    title: str
    keywords = ("def",)
    python: str | None = None  # the interpreter for a Python source

    def __init__(self, task: Task) -> None:
        self.task = task

    @abstractmethod
    def wanted(self) -> str: ...

    @abstractmethod
    def context(self) -> str: ...

    @abstractmethod
    def placed(self, code: str, author: str, job: Job) -> Task:
        """Put a reply into the task."""

    @abstractmethod
    def evidence(self, candidate: Task, report: Report, job: Job) -> str:
        """Say what speaks for the reply, or raise an `InputError` with what speaks against it."""

    @property
    def prompt(self) -> str:
        allowed = " and ".join(f"`{keyword}`s" for keyword in self.keywords)
        lean = self.task.manifest.lean_version
        return template("assistant.md", lean=lean, wanted=self.wanted(), allowed=allowed, context=self.context())

    def _files(self, paths: Iterable[str | None]) -> str:
        present = [path for path in dict.fromkeys(paths) if path and path in self.task.documents]
        return "\n\n".join(_fenced(path, self.task.text(path)) for path in present)

    def _spec_form(self, name: str) -> str:
        field = self.task.manifest.packages[0].repo_impl_field
        return f"Write it as `def {name} (impl : RepoImpl) : Prop := …`, and reach each API as `impl.{field}.NAME`."

    def _with_spec(self, module: Module, code: str, name: str, author: str) -> Task:
        task, module = with_spec_file(self.task, module.impl or module.spec or "")
        assert module.spec
        listed = task.manifest.source.append((*module.pointer, "specs"), name).text
        texts = {MANIFEST: listed, module.spec: f"{terminated(task.text(module.spec))}\n{code}"}
        return with_model_draft(task.with_texts(texts), name, author)


def _fenced(title: str, text: str) -> str:
    return f"{title}:\n````\n{terminated(text[:_LONGEST_FILE])}````"


def _spec_evidence(report: Report, name: str) -> str:
    result = report.spec(name)
    for finding in report.findings:
        if finding.subject == name and finding.code in (Code.SPEC_TRIVIAL, Code.SPEC_UNKNOWN, Code.SPEC_OPAQUE):
            raise InputError(f"{name}: {finding.message}")
    if result is None or result.verdict not in (Verdict.PROVED, Verdict.TESTED):
        raise InputError(f"`{name}` could not be shown to hold of the reference")
    shown = f"holds of the reference on {result.samples} inputs"
    if result.verdict is Verdict.PROVED:
        shown = "is proved of the reference"
    return f"`{name}` {shown}. Only you can tell whether it says what it should."


def _require_declared(code: str, name: str) -> None:
    if name not in dict(declared_names(code)):
        raise InputError(f"the reply does not declare `{name}`")


class ItemAssignment(Assignment):
    """An item of the source that the drafts refused."""

    def __init__(self, task: Task, name: str, job: Job) -> None:
        super().__init__(task)
        refused = [link for link in read_links(task).items if link.refusal and link.is_wanted]
        found = [link for link in refused if name in (link.key, link.name, link.lean)]
        found = [link for link in found if link.lean not in lean_places(task) or is_skeleton(link, task)]
        if len(found) != 1:
            raise InputError(f"`{name}` is not one item that was refused and is still to do")
        self._link: Link = found[0]
        catalogue = catalogue_of(task, job)
        item = catalogue.by_key.get(self._link.key)
        self._has_skeleton = is_skeleton(self._link, task)
        place = lean_places(task)[self._link.lean] if self._has_skeleton else todo_place(task, self._link.key)
        if item is None or place is None:
            raise InputError(f"`{name}` is gone from the source, or its to-do is gone from the task; draft again")
        self._file, self._line = place
        self._source = "\n".join(map(catalogue.excerpt, [item, *catalogue.inventory.closure(item)[:8]]))
        modules = task.manifest.modules
        self._module = next((module for module in modules if module.impl == self._file), modules[0])
        self.title = f"Draft {self._link.name}"

    def wanted(self) -> str:
        link = self._link
        if link.role is Role.SPEC:
            form = self._spec_form(link.lean)
            meaning = "Keep every premise, including those that its types imply."
        elif self._has_skeleton:
            form = (
                f"Write it as `def {link.lean}`, with each parameter's type and the result's as its skeleton has them."
            )
            meaning = "Keep its meaning on every input."
        else:
            form = f"Write it as `def {link.lean}`, with a type for each parameter and for the result."
            meaning = "Keep its meaning on every input; where it raises an error, return `none`."
        return f"Translate `{link.name}` from {language_of(link.file).title()}. {meaning} {form}"

    def context(self) -> str:
        files = self._files([self._module.impl, self.task.manifest.packages[0].bundle])
        return f"{_fenced(self._link.place, self._source)}\n\n{files}"

    def placed(self, code: str, author: str, job: Job) -> Task:
        link, file, is_spec = self._link, self._file, self._link.role is Role.SPEC
        _require_declared(code, link.lean)
        if self._has_skeleton:
            task = settled(with_model_draft(with_body(self.task, link.lean, code), link.lean, author))
            Workbench(task, job).require_built([file])
            return task
        lines = split_lines(self.task.text(file))
        lines[self._line - 1] = "" if is_spec else code
        if is_spec:
            task = self._with_spec(self._module, code, link.lean, author)
        else:
            task = with_model_draft(self.task, link.lean, author)
        task = task.with_texts({file: "".join(lines)})
        Workbench(task, job).require_built([file])
        return task.apply(mark_api(task, job, name=link.lean)) if link.role is Role.API else task

    def evidence(self, candidate: Task, report: Report, job: Job) -> str:
        link = self._link
        if link.role is Role.SPEC:
            return _spec_evidence(report, link.lean)
        if link.role is not Role.API or language_of(link.file) != "python":
            return "It builds, and breaks no spec. It could not be run against its source: read the two together."
        comparisons = [compared.comparison for compared in compare_task(candidate, job, python=self.python)]
        result = next(comparison for comparison in comparisons if comparison.name == link.lean)
        if not result.agrees:
            raise InputError(f"it cannot be compared with the source: {result.reason}")
        return f"It builds, and agrees with the source on {result.inputs} inputs."


class SpecAssignment(Assignment):
    """One more spec of an API, from its documentation."""

    def __init__(self, task: Task, name: str, job: Job) -> None:
        super().__init__(task)
        self._module = next((module for module, api in task.manifest.apis if api.name == name), None)
        if self._module is None:
            raise InputError(f"there is no API called `{name}`", MANIFEST)
        link, self._api, self.title, self._name = read_links(task).of_lean(name), name, f"Draft a spec of {name}", ""
        item = catalogue_of(task, job).by_key.get(link.key) if link else None
        self._source = [_fenced(item.file, catalogue_of(task, job).excerpt(item))] if item else []

    def wanted(self) -> str:
        aim = "that its documentation supports and that a wrong implementation would break"
        return f"Write one new spec of `{self._api}` {aim}. {self._spec_form('spec_NAME')}"

    def context(self) -> str:
        assert self._module
        return "\n\n".join([*self._source, self._files([self._module.impl, self._module.spec])])

    def placed(self, code: str, author: str, job: Job) -> Task:
        names = [name for name, _ in declared_names(code) if name.startswith("spec_")]
        if len(names) != 1 or not self._module:
            raise InputError("the reply must declare exactly one definition whose name starts with `spec_`")
        self._name = names[0]
        return self._with_spec(self._module, code, self._name, author)

    def evidence(self, candidate: Task, report: Report, job: Job) -> str:
        return _spec_evidence(report, self._name)


class ProofAssignment(Assignment):
    keywords = ("theorem",)

    def __init__(self, task: Task, name: str, job: Job) -> None:
        super().__init__(task)
        found = next(((module, spec) for module, spec in task.manifest.specs if spec.name == name), None)
        if found is None:
            raise InputError(f"there is no spec called `{name}`", MANIFEST)
        (self._module, self._spec), self.title = found, f"Prove {name}"

    def wanted(self) -> str:
        theorem = self._spec.theorem("prove")
        return f"Prove `theorem {theorem} : {self._spec.name} canonical`. Lemmas may come before it."

    def context(self) -> str:
        manifest = self.task.manifest
        return self._files([self._module.spec, self._module.impl, manifest.harness, PROOFS, *manifest.impl_files[:6]])

    def placed(self, code: str, author: str, job: Job) -> Task:
        theorem = self._spec.theorem("prove")
        _require_declared(code, theorem)
        started = self.task.apply(start_proof(self.task, self._spec.name))
        text = terminated(without_theorems(started, dict(declared_names(code))).text(PROOFS).rstrip())
        return self.task.with_texts({PROOFS: f"{text}\n-- Drafted by {comment_text(author)}.\n{code}"})

    def evidence(self, candidate: Task, report: Report, job: Job) -> str:
        result = report.spec(self._spec.name)
        if result is None or result.verdict is not Verdict.PROVED or result.proof != KEPT:
            raise InputError(f"the reply does not prove `{self._spec.name} canonical`")
        return "The kernel accepts the proof, within the allowed axioms."


ASSIGNMENTS: dict[str, Callable[[Task, str, Job], Assignment]] = {
    "item": ItemAssignment,
    "spec": SpecAssignment,
    "proof": ProofAssignment,
}
