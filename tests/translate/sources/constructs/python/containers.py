import bisect
import heapq
import itertools
from collections import Counter, OrderedDict, defaultdict, deque
from functools import reduce
from queue import Queue


def list_methods(items: list[int], x: int):
    items.append(x)
    items.insert(1, 3)
    items.remove(x)
    return items.pop(), items.count(3)


def list_slices(items: list[int], i: int, j: int):
    copy = items[:]
    copy[i:j] = [7]
    del copy[:1]
    return copy, items[i:j], items[-1]


def slice_with_a_step(items: list[int], start: int, step: int):
    items[start::step] = [0] * len(items[start::2])


def cycled(items: list[int], keys: list[int]):
    return [a ^ b for a, b in zip(items, itertools.cycle(keys))], list(itertools.chain(*[items, keys]))


def thread_queue(items: list[int]):
    waiting, total = Queue(), 0
    for item in items:
        waiting.put(item)
    while not waiting.empty():
        total = total * 2 + waiting.get()
    return total


def swapped_rows(grid: list[list[int]], i: int):
    grid[0], grid[i] = grid[i], grid[0]
    grid[0][0] += 1


def row_alias(grid: list[list[int]]):
    first = grid[0]
    first.append(1)
    return len(grid[0])


def each_row_changed(grid: list[list[int]]):
    for at, row in enumerate(grid):
        row.append(at)


def unpacking(items: list[int]):
    head, *middle, last = items
    return (head, last, len(middle))[:2]


def dicts(counts: dict[str, int], key: str):
    counts.setdefault(key, 0)
    counts[key] += 1
    return counts.pop("a", -1), counts.get("b"), sorted(counts.items())


def default_dict(words: list[str]):
    groups = defaultdict(list)
    for word in words:
        groups[len(word)].append(word)
    return dict(groups)


def counter(text: str):
    return Counter(text).most_common(2)


def ordered_dict(keys: list[int]):
    seen = OrderedDict()
    for key in keys:
        seen[key] = True
        seen.move_to_end(key)
    return seen.popitem(last=False)


def queue(items: list[int]):
    waiting = deque(items)
    waiting.appendleft(0)
    return waiting.popleft(), list(waiting)


def set_operations(left: set[int], right: set[int]):
    return sorted(left | right), len(left & right), left <= right, left - right


def set_in_any_order(items: set[int]):
    total = 0
    for item in items:
        total += item * item
    return total


def comprehensions(items: list[int]):
    return [a * b for a in items if a > 0 for b in range(2)], {a: a % 3 for a in items}, {a % 3 for a in items}


def comprehension_that_changes(items: list[int]):
    return tuple(items.pop() + step for step in range(2) if items)


def imports_for_itself(n: int, items: list[int]):
    from itertools import compress, filterfalse
    from math import perm

    return perm(n % 9, 3), list(compress(items, items[1:])), list(filterfalse(bool, items))


def sorting(words: list[str]):
    return sorted(words, key=len, reverse=True), min(words, key=lambda word: word[-1:], default="")


def quantifiers(items: list[int]):
    return any(10 // item > 2 for item in items), all(items)


def zipped(left: list[int], right: list[int]):
    return [at + a - b for at, (a, b) in enumerate(zip(left, reversed(right)), 1)]


def folds(items: list[int]):
    return reduce(lambda total, item: total * 2 + item, items, 0), list(itertools.accumulate(items))


def combinations(items: list[int]):
    return list(itertools.combinations(items[:4], 2))


def heap(items: list[int]):
    heapq.heapify(items)
    heapq.heappush(items, 2)
    return heapq.heappop(items)


def bisection(items: list[int], x: int):
    bisect.insort(items, x)
    return bisect.bisect_left(items, x)


def stepped_iterator(items: list[int]):
    rest = iter(items)
    total = next(rest) + next(rest, 5)
    for item in rest:
        total -= item
    return total


def bound_method(items: list[int]):
    found = []
    add, has = found.append, items.__contains__
    for number in range(4):
        if has(number):
            add(number)
    return found


def first_of_a_set(items: set[int]):  # refused: order of a set
    for item in items:
        return item
    return 0


def shared_rows(n: int):  # refused: changed by another name
    rows = [[0]] * 2
    rows[0].append(n)
    return rows


def changed_while_iterated(items: list[int]):  # refused: changed while it is iterated
    for item in items:
        if item > 2:
            items.remove(item)
