"""Make specs reach an API through `impl`, also where they reach it by way of helpers."""

from collections.abc import Iterator, Mapping, Sequence

from studio.checks.findings import listed
from studio.checks.leaks import find_leaks
from studio.checks.resolved_spec import ResolvedSpec
from studio.lean.environment import Declaration
from studio.lean.protocol import FindResemblances
from studio.repairs.patch import Candidate, Patch
from studio.repairs.syntax import Node, ParsedFile, bound_names
from studio.repairs.trials import Trials
from studio.task.edit import Splice
from studio.task.source_text import header_end, line_start
from studio.task.tokens import imports

_COPY_SUFFIX = "For"


def api_routes(trials: Trials) -> dict[str, str]:
    """For each API's definition, what follows `impl.` to reach it."""
    apis = trials.elaborated.apis
    return {it.declaration.name: it.field.route.removeprefix("impl.") for it in apis if it.declaration and it.field}


async def helper_routes(trials: Trials) -> dict[str, str]:
    """The same for each helper that an API only hands its work to."""
    elaborated, routes = trials.elaborated, api_routes(trials)
    resemblance = await elaborated.reply(FindResemblances(), elaborated.keys.of_all_code()) or {}
    leaks = find_leaks(trials.task, trials.environment, elaborated.apis, resemblance)
    return {
        leak.source.name: routes[leak.api.declaration.name] for leak in leaks if leak.api.declaration and leak.api.field
    }


async def routed(trials: Trials, specs: Sequence[ResolvedSpec], routes: Mapping[str, str]) -> Candidate | None:
    """A helper in a Spec file gets `impl` as a parameter. One that the solver's code can see is copied there first."""
    environment, spec_files = trials.environment, trials.task.manifest.spec_files
    reached = [environment.declarations[name] for name in environment.reach(spec.lean_name for spec in specs)]
    inside_apis = environment.reach(routes).keys() - routes.keys()
    helpers = [
        found
        for found in reached
        if found.kind in ("def", "partial", "type") and not found.is_spec and found.name not in routes
        if not environment.reach([found.name]).keys().isdisjoint(routes)
        if found.name not in inside_apis or found.name in _short_of(trials, specs, routes)
    ]
    files = await trials.files_of([*helpers, *(spec.declaration for spec in specs)])
    commands = {found.name: files[found.file].command_at(found.line) for found in helpers}
    helpers = [found for found in helpers if found.is_called(commands[found.name].name.text)]
    copies = [found for found in helpers if found.file not in spec_files]
    rewriter = _Rewriter(environment.declarations, routes, {found.name: found in copies for found in helpers})
    patch = Patch()
    for found in (*(it for it in helpers if it not in copies), *(spec.declaration for spec in specs)):
        patch += Patch.of(found.file, *rewriter.splices(found, files[found.file].command_at(found.line)))
    if not patch.splices:
        return None
    if copies:
        patch += _with_copies(trials, specs, files, copies, rewriter)
    used = dict.fromkeys(
        route.rpartition(".")[2] for name, route in routes.items() if name in {it.name for it in reached}
    )
    names = [found.display_name for found in copies]
    evidence = (
        [f"Specs use copies of {listed(names)} that take `impl`, since the code needs the originals"] if names else []
    )
    return Candidate(f"Reach {listed(list(used), 3)} through `impl`", patch, tuple(evidence))


def _short_of(trials: Trials, specs: Sequence[ResolvedSpec], routes: Mapping[str, str]) -> set[str]:
    """What the specs rest on without going into an API."""
    found, waiting = set(), [spec.lean_name for spec in specs]
    while waiting:
        name = waiting.pop()
        if name not in found and name not in routes and name in trials.environment.declarations:
            found.add(name)
            waiting += trials.environment.declarations[name].uses
    return found


def _with_copies(
    trials: Trials,
    specs: Sequence[ResolvedSpec],
    files: Mapping[str, ParsedFile],
    copies: Sequence[Declaration],
    rewriter: "_Rewriter",
) -> Patch:
    """The copies go into the Spec file that imports least, and the others import that."""
    task = trials.task
    order = sorted({spec.declaration.file for spec in specs}, key=lambda file: (len(task.imported_files([file])), file))
    texts = []
    for found in sorted(copies, key=lambda it: (len(task.imported_files([it.file])), it.file, it.line)):
        command = files[found.file].command_at(found.line)
        scope, text = files[found.file].scope_at(command.start), command.edited(rewriter.splices(found, command))
        texts.append(scope.around(text) if scope.opening else f"{text}\n")
    home = files[order[0]]
    first = next(command for command in home.commands if command.kind != "moduleDoc")
    at = line_start(home.text, first.start)
    patch, module = (
        Patch.of(home.path, Splice(at, at, "\n".join([*texts, ""]))),
        trials.elaborated.build.units[home.path].module,
    )
    for file in order[1:]:
        if all(token.text != module for token in imports(files[file].text)):
            end = header_end(files[file].text)
            patch += Patch.of(file, Splice(end, end, f"import {module}\n"))
    return patch


class _Rewriter:
    def __init__(
        self, declarations: Mapping[str, Declaration], routes: Mapping[str, str], is_copied: Mapping[str, bool]
    ) -> None:
        self._declarations, self._routes, self._is_copied = declarations, routes, is_copied

    def splices(self, declaration: Declaration, command: Node) -> Iterator[Splice]:
        name, parameter = command.name, "impl"
        if declaration.name in self._is_copied:
            yield Splice(name.end, name.end, f"{_COPY_SUFFIX * self._is_copied[declaration.name]} (impl : RepoImpl)")
        elif command.binders and (own := command.binders[0].children[1:2]):
            parameter = own[0].text.lstrip("_") or parameter
            yield from [own[0].replaced_by(parameter)] if own[0].text != parameter else []
        parameters = bound_names(command.binders)
        for parent in command.walk():
            for node in parent.children:
                if node.kind == "ident" and node.start > name.end and node.text not in parameters:
                    is_head = parent.kind == "app" and node is parent.children[0]
                    if text := self._rewritten(node.text, parameter, is_head):
                        yield node.replaced_by(text)

    def _rewritten(self, word: str, parameter: str, is_head: bool) -> str | None:
        """Lean has resolved the names, so a word that fits one of the names at stake is taken for it."""
        for name, route in self._routes.items():
            if self._declarations[name].is_called(word):
                return f"{parameter}.{route}"
        for name, is_copied in self._is_copied.items():
            if self._declarations[name].is_called(word):
                call = f"{word}{_COPY_SUFFIX * is_copied} {parameter}"
                return call if is_head else f"({call})"
        return None
