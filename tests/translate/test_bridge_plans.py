"""Plans of calls, without Lean."""

from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from studio.lean.protocol import FunctionShapes, SequenceReply
from studio.translate.bridge.model import Model
from studio.translate.bridge.plans import leading_to, new_plan, picks_in, shorter_plans, values_in
from studio.translate.bridge.values import Drawer, Familiar
from studio.translate.python.coverage import Coverage

STATE, DIGIT, TEXT, DIGITS, ENTRY = range(5)
SHAPES = [
    {"kind": "data", "constructors": [{"template": "§", "fields": [DIGIT]}]},
    {"kind": "number", "low": 1, "high": 9},
    {"kind": "string"},
    {"kind": "list", "item": DIGIT},
    {"kind": "data", "constructors": [{"template": "⟨§, §⟩", "fields": [TEXT, DIGITS]}]},
]
APIS = {
    "make": ([DIGIT], STATE),
    "put": ([STATE, ENTRY, ENTRY], STATE),
    "merge": ([STATE, STATE], STATE),
    "read": ([STATE, TEXT], DIGITS),
}
MODEL = Model(
    {name: name for name in APIS},
    SequenceReply(SHAPES, [FunctionShapes(*shapes, [], "") for shapes in APIS.values()], [(STATE, "Store")], []),
)


def drawn(seed, familiar=None):
    random, apis = Random(seed), range(len(APIS))
    drawer = Drawer(MODEL, random, familiar or Familiar(MODEL, random), Coverage(), is_wide=False, is_modest=False)
    return new_plan(MODEL, apis, apis, apis if familiar else [], random, drawer)


def is_well_formed(plan):
    picks = [(pick["step"], at) for at, call in enumerate(plan) for pick, _ in picks_in(MODEL, call)]
    digits = [value for call in plan for value, shape in values_in(MODEL, call) if shape == DIGIT]
    has_states = all(0 <= step < at and MODEL.apis[plan[step].api].shapes.result == STATE for step, at in picks)
    return has_states and all(1 <= digit <= 9 for digit in digits)


@settings(max_examples=25)
@given(st.integers(0, 2**32))
def test_shrinking_keeps_a_plan_well_formed_and_its_last_call_and_comes_to_an_end(seed):
    whole, random = drawn(seed), Random(seed)
    assert whole == drawn(seed) and is_well_formed(whole)
    plan = leading_to(MODEL, whole, min(len(whole) - 1, 7))
    seen = [plan]
    while shorter := list(shorter_plans(MODEL, plan)):
        assert all(is_well_formed(it) and len(it) <= len(plan) and it[-1].api == plan[-1].api for it in shorter)
        plan = random.choice(shorter[:10])
        assert plan not in seen
        seen.append(plan)
    assert len(plan) <= 3


def test_an_api_with_a_strict_precondition_gets_variations_of_what_passed_it():
    familiar = Familiar(MODEL, Random(0))
    familiar.add({"constructor": 0, "fields": ["unguessable", [7]]}, ENTRY)
    values = [pair for seed in range(10) for call in drawn(seed, familiar) for pair in values_in(MODEL, call)]
    fields = [value["fields"] for value, shape in values if shape == ENTRY]
    assert len({repr(digits) for text, digits in fields if text == "unguessable"}) > 5
