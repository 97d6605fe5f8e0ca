"""Inputs that are worth testing: the guards' calls, states that the APIs build, and calls that take rare branches."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from studio.checks.elaborated import ElaboratedTask
from studio.checks.verdicts import Branch, Coverage
from studio.lean.environment import SORRY, BundleField
from studio.lean.protocol import Calls, Cover, CoverReply, Examples, FindSeeds, SamplingOptions, Seeds


class Explored(NamedTuple):
    """What is known of one API's inputs before any spec is run."""

    projection: str
    guarded: Calls
    rare: Calls
    states: Examples
    coverage: Coverage | None  # None if its code could not be run by itself


async def find_seeds(elaborated: ElaboratedTask, options: SamplingOptions) -> Seeds:
    task, test = elaborated.task, elaborated.task.manifest.test
    text = task.text(test) if test in task.documents else ""
    mentioned = [spec.lean_name for spec in elaborated.specs if spec.name in text]
    found = await elaborated.reply(FindSeeds(text, options), elaborated.keys.of_all_code(mentioned), test)
    return found or Seeds([], [], [])


async def explore(elaborated: ElaboratedTask, field: BundleField, seeds: Seeds, options: SamplingOptions) -> Explored:
    """Steer inputs toward each branch of an API's reference."""
    guarded = dict(seeds.calls).get(field.projection, [])
    states = [(built.type, built.values) for built in seeds.states if field.projection in built.apis]
    reply = None
    if _has_code(elaborated, field.references):
        key = elaborated.keys.of_reference([field.projection], field.references)
        reply = await elaborated.reply(Cover(field.projection, options, guarded, states), key, field.name)
    if reply is None:
        return Explored(field.projection, guarded, [], states, None)
    return Explored(field.projection, guarded, reply.rare, states, _coverage(elaborated, reply))


def states_of(explored: Sequence[Explored]) -> Examples:
    """The states that any of these APIs takes, each type once."""
    return sorted({name: values for api in explored for name, values in api.states}.items())


def _has_code(elaborated: ElaboratedTask, references: Collection[str]) -> bool:
    declarations = [elaborated.environment.declarations[name] for name in elaborated.environment.reach(references)]
    return not any(
        SORRY in found.axioms or (found.kind in ("opaque", "axiom") and not found.is_proof) for found in declarations
    )


def _coverage(elaborated: ElaboratedTask, reply: CoverReply) -> Coverage:
    def branch(name: str, condition: str) -> Branch:
        definition = elaborated.environment.declarations[name]
        return Branch(definition.display_name, condition, definition.file, definition.line)

    return Coverage(reply.branches, tuple(branch(*unreached) for unreached in reply.unreached))
