"""Copy a Lean source's files into a task. Its definitions become APIs, and its theorems specs."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from studio.authoring.api import mark_api
from studio.authoring.spec import mark_spec
from studio.authoring.workbench import Workbench
from studio.errors import InputError
from studio.lean.job import Job
from studio.sources.declarations import ItemKind, SourceItem
from studio.task.curation import PROOFS
from studio.task.edit import Splice, spliced
from studio.task.links import Link, Links, Role
from studio.task.manifest import MANIFEST, Spec
from studio.task.model import CORE_LIBRARIES, Task
from studio.task.scaffold import add_module
from studio.task.source_text import line_end, line_start, removal, terminated, unused_name
from studio.task.tokens import code_tokens, imports, name_parts
from studio.translate.catalogue import Catalogue
from studio.translate.lean.certificates import certificates
from studio.translate.roles import module_name, todo_line, usual_name

_log = logging.getLogger(__name__)
_OPENERS, _CLOSERS = "([{⟨⦃", ")]}⟩⦄"


def adopt_lean(frame: Task, catalogue: Catalogue, links: Links, job: Job) -> tuple[dict[str, str], Links]:
    """The task's files, and the links as they then stand."""
    chosen = {
        catalogue.by_key[link.key]: link
        for link in links.items
        if link.is_chosen and link.is_wanted and link.key in catalogue.by_key
    }
    adoption = _Adoption(frame, catalogue, chosen, job)
    task = adoption.run()
    texts = {path: task.text(path) for path in task.documents if path.endswith((".lean", ".toml")) or path == MANIFEST}
    return texts, links.updated(adoption.links.values())


class _Adoption:
    def __init__(self, frame: Task, catalogue: Catalogue, chosen: Mapping[SourceItem, Link], job: Job) -> None:
        self._frame, self._catalogue, self._job = frame, catalogue, job
        self._root = frame.manifest.root_package
        self.links = {
            item: replace(link, refusal="", lean=item.short_name if link.role is not Role.SPEC else usual_name(item))
            for item, link in chosen.items()
        }
        self._modules: dict[str, str] = {}  # by source file, each after those that it imports
        self._problems: dict[str, str] = {}
        for file in dict.fromkeys(item.file for item in chosen):
            self._visit(file)
        definitions = [
            item
            for file in self._modules
            for item in catalogue.in_file.get(file, ())
            if item.kind in (ItemKind.FUNCTION, ItemKind.TYPE)
        ]
        self._needed = {used for definition in definitions for used in catalogue.inventory.closure(definition)}

    def _file_of(self, module: str) -> str | None:
        if name_parts(module)[0] in CORE_LIBRARIES:
            return None
        path = "/".join(name_parts(module)) + ".lean"
        return min(
            (file for file in self._catalogue.inventory.files if f"/{file}".endswith(f"/{path}")), key=len, default=None
        )

    def _visit(self, file: str) -> None:
        if file in self._modules or file in self._problems:
            return
        self._problems[file] = "its file is not Lean, or imports itself"
        if PurePosixPath(file).suffix != ".lean":
            return
        for token in imports(self._catalogue.text(file)):
            if (other := self._file_of(token.text)) and other != file:
                self._visit(other)
            if other in self._problems or (other is None and name_parts(token.text)[0] not in CORE_LIBRARIES):
                self._problems[file] = f"line {token.line}: it needs `{token.text}`, which is not available here"
                return
        del self._problems[file]
        wanted = next(
            (link.module for item, link in self.links.items() if item.file == file and link.module), module_name(file)
        )
        self._modules[file] = unused_name(wanted, self._modules.values())

    def _impl(self, file: str) -> str:
        return f"{self._root}/Impl/{self._modules[file].replace('.', '/')}.lean"

    def run(self) -> Task:
        task = self._copied()
        build = Workbench(task, self._job).build
        for file in self._modules:
            if errors := [error for unit in build.closure([build.units[self._impl(file)]]) for error in unit.errors]:
                self._problems[file] = (
                    f"its file does not build on this Lean: {' '.join(errors[0].message.split())[:200]}"
                )
        for file in self._problems.keys() & self._modules.keys():
            task = task.with_texts({self._impl(file): ""})
        ordered = sorted(
            self.links,
            key=lambda key: (
                self.links[key].role is Role.SPEC,
                [*self._modules, key.file].index(key.file),
                key.line,
            ),
        )
        for done, item in enumerate(ordered):
            self._job.report(f"Marking {item.name}", done, len(ordered))
            task = self._marked(task, item)
        proved = {item: link.lean for item, link in self.links.items() if link.role is Role.SPEC and not link.refusal}
        proofs = certificates(task, self._catalogue, list(self._modules), self._needed, proved, self._job)
        if lost := [
            name for name in proved.values() if f"theorem {Spec(name, ()).theorem('prove')} " not in (proofs or "")
        ]:
            _log.warning("The source's proofs no longer check, and were left out, for: %s", ", ".join(lost))
        return self._with_todos(self._with_guards(task)).with_texts({PROOFS: proofs})

    def _copied(self) -> Task:
        manifest, root = self._frame.manifest, self._root
        task = self._frame.with_texts(
            {MANIFEST: manifest.source.set(("packages", 0, "modules"), []).text, manifest.test: ""}
            | dict.fromkeys((*manifest.impl_files, *manifest.spec_files))
            | {
                path: "".join(line for line in self._frame.text(path).splitlines(True) if ".Core" not in line)
                for path in (manifest.hub, manifest.packages[0].bundle)
            }
        )
        for file, module in self._modules.items() or [("", "Core")]:
            task = task.apply(add_module(task, module))
            if file:
                task = task.with_texts(
                    {
                        self._impl(file): self._without_proofs(file),
                        task.manifest.modules[-1].spec or "": f"import {root}.Harness\n",
                    }
                )
        return task

    def _without_proofs(self, file: str) -> str:
        """Solvers would see the proofs, and marking would break them. Those that code needs stay."""
        text = self._catalogue.text(file)
        splices = [
            Splice(token.start, token.end, f"{self._root}.Impl.{self._modules[other]}")
            for token in imports(text)
            if (other := self._file_of(token.text))
        ]
        for item in self._catalogue.in_file.get(file, ()):
            start, end = item.span
            is_spec = item in self.links and self.links[item].role is Role.SPEC
            if item.kind is ItemKind.LEMMA and item not in self._needed and is_spec:
                splices.append(Splice(start + _proof_start(text[start:end]), end, ":= sorry"))
            elif item.kind is ItemKind.TEST or (
                item.kind is ItemKind.LEMMA and item not in self._needed and not item.signature.startswith("axiom")
            ):
                splices.append(
                    removal(text, line_start(text, start), line_end(text, end))._replace(start=line_start(text, start))
                )
        return terminated(spliced(text, splices))

    def _marked(self, task: Task, item: SourceItem) -> Task:
        link = replace(
            self.links[item],
            module=self._modules.get(item.file, self.links[item].module),
            refusal=self._problems.get(item.file, ""),
        )
        try:
            if not link.refusal and link.role is Role.API:
                task = task.apply(mark_api(task, self._job, name=item.name))
            elif not link.refusal and link.role is Role.SPEC:
                before = {spec.name for _, spec in task.manifest.specs}
                task = task.apply(mark_spec(task, self._job, name=item.name))
                (name,) = {spec.name for _, spec in task.manifest.specs} - before
                is_assumed = "sorry" in self._catalogue.excerpt(item) or item.signature.startswith("axiom")
                link = replace(link, lean=name, statement=item.signature, is_assumed=is_assumed)
        except InputError as error:
            link = replace(link, refusal=f"line {item.line}: {error.cause}")
            task = self._without_stub(task, item) if link.role is Role.SPEC else task
        self.links[item] = link
        return task

    def _without_stub(self, task: Task, item: SourceItem) -> Task:
        source = self._catalogue.text(item.file)[slice(*item.span)]
        path, stub = self._impl(item.file), f"{source[: _proof_start(source)]}:= sorry"
        return task.with_texts({path: task.text(path).replace(stub, "")})

    def _with_guards(self, task: Task) -> Task:
        found = [
            item
            for file in self._modules
            if file not in self._problems
            for item in self._catalogue.in_file.get(file, ())
            if item.signature.startswith("#guard")
        ]
        guards = [
            "".join(f"open {scope} in\n" for scope in [item.name.rpartition(".")[0]] if scope)
            + self._catalogue.excerpt(item).strip()
            + "\n"
            for item in found
        ]
        test = task.manifest.test
        tested = task.with_texts({test: "\n".join([task.text(test), *guards])})
        if not guards or Workbench(tested, self._job).build.is_built(test):
            return tested
        _log.warning("The source's #guards were left out: they do not all hold away from their files")
        return task

    def _with_todos(self, task: Task) -> Task:
        for item, link in self.links.items():
            if link.refusal:
                path = self._impl(item.file) if item.file in self._modules else task.manifest.impl_files[0]
                task = task.with_texts({path: f"{task.text(path)}\n{todo_line(link)}"})
        return task


def _proof_start(theorem: str) -> int:
    depth, lets = 0, 0
    for token in code_tokens(theorem):
        depth += (token.text in _OPENERS) - (token.text in _CLOSERS)
        lets += depth == 0 and token.text in ("let", "have")
        starts_case = token.text == "|" and not theorem[line_start(theorem, token.start) : token.start].strip()
        if depth == 0 and (token.text == "where" or starts_case or (token.text == ":=" and not lets)):
            return token.start
        lets -= depth == 0 and token.text == ":="
    return len(theorem)
