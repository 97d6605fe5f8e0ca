"""Digests of all that an answer about some declarations can read, so that other edits leave the answer standing."""

from bisect import bisect_left
from collections.abc import Collection, Iterable
from functools import cached_property

from studio.lean.build import Build
from studio.lean.environment import Declaration, Environment
from studio.lean.session import task_units
from studio.task.document import digest
from studio.task.tokens import Token, code_tokens

MODIFIERS = ("private", "protected", "partial", "noncomputable", "nonrec")
PLAIN_KEYWORDS = ("def", "abbrev", "opaque", "structure", "inductive")


class DependencyKeys:
    """A plain definition matters only to what names it. All else is ambient: an instance, a lemma, an axiom, an
    attribute or a notation can change what Lean does anywhere, so every key takes it in."""

    def __init__(self, build: Build, environment: Environment) -> None:
        self._build = build
        self._environment = environment
        self._declarations = environment.declarations
        self._keys: dict[tuple[str, ...], str] = {}
        self._tokens = {unit.file: code_tokens(build.task.text(unit.file)) for unit in task_units(build)}

    def of(self, names: Iterable[str]) -> str:
        """For an answer about these declarations."""
        if (roots := tuple(names)) not in self._keys:
            self._keys[roots] = digest(self._ambient, *self._digests(self._closure(roots)))
        return self._keys[roots]

    def of_reference(self, names: Iterable[str], references: Collection[str]) -> str:
        """For an answer about `canonical` that unfolds only these of its references."""
        harness = self._environment.harness
        assert harness
        unused = {name for field in harness.fields for name in field.references}.difference(references)
        return digest(self.of([*names, *references]), *self._digests(self._closure([harness.canonical], unused)))

    def of_all_code(self, specs: Iterable[str] = ()) -> str:
        """For an answer that may read anything but the other specs, as the kernel does of `canonical`."""
        return digest(self._all_code, self.of(specs))

    @cached_property
    def plain(self) -> list[Declaration]:
        """The plain definitions, without the constructors, fields and local functions that lie within them."""
        return [declaration for declaration in self._declarations.values() if self._is_plain(declaration)]

    def _is_plain(self, declaration: Declaration) -> bool:
        words = (token.text for token in self._tokens_of(declaration))
        return next((word for word in words if word not in MODIFIERS), "") in PLAIN_KEYWORDS

    @cached_property
    def _all_code(self) -> str:
        return self.of(name for name, found in self._declarations.items() if found.axioms or not found.is_spec)

    @cached_property
    def _ambient(self) -> str:
        covered = {(plain.file, token.start) for plain in self.plain for token in self._tokens_of(plain)}
        ambient = [
            name
            for name, found in self._declarations.items()
            if found.is_instance
            or found.kind in ("theorem", "axiom")
            or any((found.file, token.start) not in covered for token in self._tokens_of(found)[:1])
        ]
        build = self._build
        parts = [build.task.manifest.harness, build.task.manifest.root_package, build.package_pins]
        for unit in task_units(build):
            words = (token.text for token in self._tokens[unit.file] if (unit.file, token.start) not in covered)
            parts += [unit.module, repr(unit.options), " ".join(words)]
        return digest(*parts, *self._digests(self._closure(ambient)))

    def _closure(self, roots: Iterable[str], stop_at: Collection[str] = ()) -> set[str]:
        found, waiting = set(), list(roots)
        while waiting:
            if (name := waiting.pop()) in self._declarations and name not in found and name not in stop_at:
                found.add(name)
                waiting += self._declarations[name].uses
        return found

    def _digests(self, names: Iterable[str]) -> list[str]:
        return [self._own_digests[name] for name in sorted(names)]

    @cached_property
    def _own_digests(self) -> dict[str, str]:
        """The words count too: they hold attributes, and the names of variables that counterexamples use."""
        return {
            name: digest(name, found.module, found.spelling, *found.axioms, *(t.text for t in self._tokens_of(found)))
            for name, found in self._declarations.items()
        }

    def _tokens_of(self, declaration: Declaration) -> list[Token]:
        tokens = self._tokens[declaration.file]
        first, last = (
            bisect_left(tokens, place, key=lambda token: (token.line, token.column))
            for place in (declaration.start, declaration.end)
        )
        return tokens[first:last]
