import itertools
from numbers import Number

SQUARES = [0] * 8
for _at in range(8):
    SQUARES[_at] = _at * _at
LOG = [1]
LOW, SCALE = 0, 1


def branches(n: int):
    if n < 0:
        return "below"
    elif n == 0:
        return "zero"
    return "above"


def matching(n: int):
    match n:
        case 0 | 1:
            return 1
        case _:
            return n


def loop_with_else(items: list[int]):
    for item in items:
        if item < 0:
            continue
        if item > 5:
            break
    else:
        return None
    return item


def nested_loops(n: int):
    total = 0
    for i in range(n % 9):
        for j in range(i, 0, -2):
            total += i * j
    return total


def while_with_a_measure(n: int):
    digits = 0
    while n > 0:
        n, digits = n // 10, digits + 1
    return digits


def while_on_fuel(n: int):
    n, steps = n % 30 + 1, 0
    while n != 1:
        n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
    return steps


def endless_count(n: int):
    for candidate in itertools.count(n, 2):
        if candidate % 7 == 0:
            return candidate


def exceptions(items: list[int], i: int):
    assert i != 3
    try:
        return 10 // items[i]
    except IndexError:
        raise ValueError("no such item") from None
    except ZeroDivisionError:
        return 0


def walrus(items: list[int]):
    return size if (size := len(items)) > 2 else -1


def recursion(n: int) -> int:
    return 1 if n <= 0 or n > 20 else n * recursion(n - 1)


def recursion_in_nested_loops(n: int) -> int:
    total = 1
    for i in range(n % 4):
        for _ in range(i):
            total += recursion_in_nested_loops(i - 1)
    return total


def is_even(n: int) -> bool:
    return True if n <= 0 or n > 40 else _is_odd(n - 1)


def _is_odd(n: int) -> bool:
    return False if n <= 0 or n > 40 else is_even(n - 1)


def inner_function(items: list[int]):
    total = 0

    def add(item):
        nonlocal total
        total += item

    for item in items:
        add(item)
    return total


def _extend(path, found, depth):
    if depth <= 0:
        found.append(path[:])
        return
    for choice in (0, 1):
        path.append(choice)
        _extend(path, found, depth - 1)
        path.pop()


def backtracking(depth: int):
    found = []
    _extend([], found, depth % 4)
    return found


def _keep(path, found):
    found.append(path)


def kept_and_then_changed(n: int):  # refused: changed by another name
    path, found = [n], [[0]]
    _keep(path, found)
    path.append(1)
    return found


def generator(n: int):
    yield n
    yield from range(n % 4)


def _apply_twice(function, x, *, offset=0):
    return function(function(x)) + offset


def function_as_a_value(n: int):
    return _apply_twice(abs, n) + _apply_twice(lambda x: x * 3, n, offset=1)


def optional_argument(items: list[int], limit: int | None = None):
    if limit is None:
        limit = len(items)
    return items[:limit]


def name_of_two_types(n: int):
    if n > 3:
        n = "many"
    return str(n)


def _starts_with_zero(text):
    return text and text[0] == "0"


def only_its_truth(text: str):
    return 1 if _starts_with_zero(text) else 2


def untyped(num):
    return [factor for factor in range(2, 9) if num % factor == 0]


def untyped_text(word, times):
    return word.upper() * (times % 3)


def table_filled_at_import(i: int):
    return SQUARES[i]


def remember(n: int):
    LOG.append(n)


def remembered():
    return sum(LOG)


def rescale(low: int, scale: int):
    global LOW, SCALE
    LOW, SCALE = low, scale


def scaled(n: int):
    return n * SCALE


def tests_of_class(items: list[int]):
    return isinstance(len(items), Number), isinstance(items, tuple), hasattr(items, "append"), hasattr(items, "keys")


def _reciprocals(items):
    for item in items:
        yield 10 // item


def stops_early(items: list[int]):  # refused: before the end of a generator
    for reciprocal in _reciprocals(items):
        return reciprocal
    return 0


def _note(n, seen=[]):
    seen.append(n)
    return len(seen)


def changes_a_default(n: int):  # refused: changes the default
    return _note(n) + _note(n)


def two_obstacles(n: int):  # refused: input or output; line
    print(n)
    return n * 0.5
