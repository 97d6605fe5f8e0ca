"""Compare a model with its source over generated sequences of calls, and shrink what differs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from heapq import nsmallest
from itertools import islice
from random import Random

from studio.errors import InputError
from studio.lean.job import Job
from studio.lean.protocol import RunSequences, SequenceReply
from studio.task.links import BRIDGE
from studio.translate.bridge.model import Model, ModelApi
from studio.translate.bridge.plans import ancestors, leading_to, new_plan, reachable_apis, shorter_plans
from studio.translate.bridge.running import Run, Runner
from studio.translate.bridge.spelling import mismatch_of
from studio.translate.bridge.values import Drawer, Familiar
from studio.translate.python.comparing import WANTED_INPUTS, Comparison, unfit_reason
from studio.translate.python.coverage import Coverage
from studio.translate.python.inside.bridging import python_name, states_line
from studio.translate.python.interpreter import Interpreter

_PLANS_PER_ROUND, _LEAST_ROUNDS, _MOST_ROUNDS = 40, 10, 40
_FEWEST_INPUTS, _WANTED_IF_PICKY, _MOST_KINDS, _MOST_SKIPS = 20, 1000, 4, 8
_SHRUNK_PER_KIND, _MOST_SHRINKS, _TRIED_AT_ONCE, _TRIED_PER_SHRINK = 3, 80, 30, 600


def compare_through_bridge(
    text: str,
    declarations: Mapping[str, str],
    interpreter: Interpreter,
    ask_lean: Callable[[RunSequences], SequenceReply],
    job: Job,
    seed: int,
    is_whole: bool = True,  # no API is left out because it is still a skeleton
) -> list[Comparison]:
    """For those of the APIs, given with their Lean names, that have a function in the bridge."""
    loaded = interpreter.ask("bridge", text=text, apis=list(declarations))
    if "problem" in loaded:
        raise InputError(loaded["problem"], BRIDGE, loaded["line"])
    names, states = {api: declarations[api] for api in loaded["arities"]}, loaded["states"]
    model = Model(names, ask_lean(RunSequences(list(names.values()), states, [])))
    problems = [_problem(model, api, *loaded["arities"][api.name]) for api in model.apis]
    if is_whole and not any(problems) and (unused := sorted({*states} - {*model.states.values()})) and names:
        raise InputError(f"`STATES` has `{unused[0]}`, which no bridged API takes or gives", BRIDGE, states_line(text))
    usable = reachable_apis(model, [at for at, problem in enumerate(problems) if not problem])
    runner = Runner(model, interpreter, lambda plans: ask_lean(RunSequences(list(names.values()), states, plans)).runs)
    search = _Search(model, runner, job, Random(seed))
    search.explore(usable)
    return [
        search.comparison(at) if at in usable else Comparison(api.name, reason=problems[at] or _unmade(model, api))
        for at, api in enumerate(model.apis)
    ]


def _problem(model: Model, api: ModelApi, least: int, most: int) -> str:
    count = len(api.shapes.parameters)
    if api.shapes.problem:
        return api.shapes.problem
    if not least <= count <= most:
        return f"the number of its arguments is {least} in bridge.py, and {count} in Lean"
    if any(model.kind(shape) == "hidden" for shape in model.within([*api.shapes.parameters, api.shapes.result])):
        return "it takes or gives a function, which has no Python form; list the type that holds it in `STATES`"
    return ""


def _unmade(model: Model, api: ModelApi) -> str:
    return f"no bridged API makes a first `{model.states[min(model.states_in(api.shapes.parameters))]}`"


class _Search:
    def __init__(self, model: Model, runner: Runner, job: Job, random: Random) -> None:
        self._model, self._runner, self._job, self._random = model, runner, job, random
        self._coverage, self._familiar = Coverage(), Familiar(model, random)
        self._inputs: dict[int, set[int]] = {at: set() for at in range(len(model.apis))}
        self._made, self._skipped, self._refused = Counter[int](), Counter[int](), Counter[int]()
        self._faults: dict[int, str] = {}
        self._failing: dict[tuple[int, str], list[Run]] = {}

    def explore(self, apis: Sequence[int]) -> None:
        model, random = self._model, self._random
        for done in range(_MOST_ROUNDS if apis else 0):
            self._job.report("Comparing through the bridge", done, max(done + 1, _LEAST_ROUNDS))
            before = {at: len(self._inputs[at]) for at in apis}
            picky = [at for at in apis if self._is_picky(at)]
            wanting = [at for at in apis if before[at] < (_WANTED_IF_PICKY if at in picky else WANTED_INPUTS)]
            is_wide = done >= _LEAST_ROUNDS and any(before[at] < WANTED_INPUTS for at in apis)
            # A number may be a size, or a count of turns. Huge ones then only cost time.
            is_modest = self._skipped.total() > _MOST_SKIPS
            drawer = partial(Drawer, model, random, self._familiar, self._coverage, is_modest=is_modest)
            drawers = (drawer(is_wide=is_wide and random.random() < 0.5) for _ in range(_PLANS_PER_ROUND))
            plans = [new_plan(model, apis, wanting, picky, random, drawer) for drawer in drawers]
            for run in self._runner.run(plans):
                self._note(run)
            if done >= _LEAST_ROUNDS and all(len(self._inputs[at]) == before[at] for at in wanting):
                return

    def _is_picky(self, api: int) -> bool:
        return 2 * self._refused[api] > self._made[api]

    def _note(self, run: Run) -> None:
        model = self._model
        self._skipped.update(api for api, _ in run.skipped)
        self._refused.update(run.refused)
        self._made.update(call.api for call in run.plan[: len(run.lean)])
        self._faults = {api: fault for api, fault in run.skipped if fault} | self._faults
        for call, outcome in zip(run.plan, run.source, strict=True):
            api = model.apis[call.api]
            if self._coverage.add(api.name, outcome) or self._is_picky(call.api):
                for argument in zip(call.arguments, api.shapes.parameters, strict=True):
                    self._familiar.add(*argument)
            if "value" in outcome:
                self._familiar.add(outcome["value"], api.shapes.result)
        counted: set[int] = set()
        for at, kind in self._runner.verdicts(run).items():
            called, steps = run.plan[at].api, ancestors(model, run.plan, at)
            if kind:
                source, lean = ([side[step] for step in steps] for side in (run.source, run.lean))
                failing = Run(leading_to(model, run.plan, at), source, lean, ())
                self._failing.setdefault((called, kind), []).append(failing)
            # A call that gives only a state counts once a later call has shown something of that state.
            if kind or model.shows_something(model.apis[called]):
                counted.update(steps)
        for at in counted:
            self._inputs[run.plan[at].api].add(hash(repr(leading_to(model, run.plan, at))))

    def comparison(self, api: int) -> Comparison:
        name, count = self._model.apis[api].name, len(self._inputs[api])
        failing = {kind: runs for (its, kind), runs in self._failing.items() if its == api}
        kinds = sorted(failing, key=lambda kind: (kind.startswith("raised"), -len(failing[kind])))[:_MOST_KINDS]
        shortest = (
            min((self._shrunk(run, kind) for run in nsmallest(_SHRUNK_PER_KIND, failing[kind], _size)), key=_size)
            for kind in kinds
        )
        mismatches = tuple(mismatch_of(self._model, run) for run in shortest)
        return Comparison(name, count, mismatches, self._skipped[api], self._reason(api), self._coverage.unrun(name))

    def _reason(self, api: int) -> str:
        """Why too little was compared to call it agreement, or ""."""
        made, count = self._made[api], len(self._inputs[api])
        if reason := self._faults.get(api) or unfit_reason(made, self._skipped[api]):
            return reason
        if made and not count:
            return "no bridged API shows anything of the state that it gives"
        if self._refused[api] > made and count < _FEWEST_INPUTS:
            held = f"only {count} of the inputs tried" if count else "no input"
            return f"`requires_{python_name(self._model.apis[api].name)}` held for {held}"
        return "" if made else "no call gave the state that it takes"

    def _shrunk(self, run: Run, kind: str) -> Run:
        tried = {repr(run.plan)}
        for _ in range(_MOST_SHRINKS):
            untried = (plan for plan in shorter_plans(self._model, run.plan) if repr(plan) not in tried)
            candidates = islice(untried, _TRIED_PER_SHRINK)
            better = None
            while not better and (batch := list(islice(candidates, _TRIED_AT_ONCE))):
                self._job.check_cancelled()
                tried.update(map(repr, batch))
                pairs = zip(batch, self._runner.run(batch), strict=True)
                better = next((it for plan, it in pairs if self._runner.verdicts(it).get(len(plan) - 1) == kind), None)
            if not better:
                break
            run = better
        return run


def _size(run: Run) -> tuple[int, int]:
    return len(run.plan), len(repr(run.plan))
