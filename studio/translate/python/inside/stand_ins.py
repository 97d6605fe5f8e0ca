"""Functions that Python has in C, written so that they can be drafted like a source's own helpers.

Each is named after its module and function, and leaves its arguments just as the original does.
"""

from __future__ import annotations

from typing import Any


def bisect_bisect_left(a: Any, x: Any, lo: Any = 0, hi: Any = None) -> Any:
    low, high = lo, len(a) if hi is None else hi
    if low < 0:
        raise ValueError
    while low < high:
        middle = (low + high) // 2
        if a[middle] < x:
            low = middle + 1
        else:
            high = middle
    return low


def bisect_bisect_right(a: Any, x: Any, lo: Any = 0, hi: Any = None) -> Any:
    low, high = lo, len(a) if hi is None else hi
    if low < 0:
        raise ValueError
    while low < high:
        middle = (low + high) // 2
        if x < a[middle]:
            high = middle
        else:
            low = middle + 1
    return low


def bisect_insort_left(a: Any, x: Any) -> None:
    a.insert(bisect_bisect_left(a, x), x)


def bisect_insort_right(a: Any, x: Any) -> None:
    a.insert(bisect_bisect_right(a, x), x)


def heap_rise(heap: Any, top: Any, start: Any) -> None:
    """Move an item up, no further than `top`, while it is less than its parent."""
    at = start
    while at > top and heap[at] < heap[(at - 1) // 2]:
        parent = (at - 1) // 2
        heap[at], heap[parent] = heap[parent], heap[at]
        at = parent


def heap_sink(heap: Any, top: Any) -> None:
    """Move an item down to a leaf by the lesser children, and then up to its place."""
    at = top
    while 2 * at + 1 < len(heap):
        child = 2 * at + 1
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[at], heap[child] = heap[child], heap[at]
        at = child
    heap_rise(heap, top, at)


def heapq_heappush(heap: Any, item: Any) -> None:
    heap.append(item)
    heap_rise(heap, 0, len(heap) - 1)


def heapq_heapreplace(heap: Any, item: Any) -> Any:
    least = heap.pop(0)
    heap.insert(0, item)
    heap_sink(heap, 0)
    return least


def heapq_heappop(heap: Any) -> Any:
    last = heap.pop()
    if not heap:
        return last
    return heapq_heapreplace(heap, last)


def heapq_heapify(x: Any) -> None:
    for top in range(len(x) // 2 - 1, -1, -1):
        heap_sink(x, top)


def functools_reduce(function: Any, iterable: Any) -> Any:
    items = list(iterable)
    if not items:
        raise TypeError
    total = items[0]
    for item in items[1:]:
        total = function(total, item)
    return total


def itertools_accumulate(iterable: Any, func: Any = None) -> Any:
    totals: Any = []
    for item in iterable:
        if not totals:
            totals.append(item)
        elif func is None:
            totals.append(totals[-1] + item)
        else:
            totals.append(func(totals[-1], item))
    return iter(totals)


def itertools_zip_longest(first: Any, second: Any, fillvalue: Any = None) -> Any:
    left, right = list(first), list(second)
    for at in range(max(len(left), len(right))):
        yield left[at] if at < len(left) else fillvalue, right[at] if at < len(right) else fillvalue


def itertools_filterfalse(predicate: Any, iterable: Any) -> Any:
    for item in iterable:
        if not predicate(item):
            yield item


def itertools_compress(data: Any, selectors: Any) -> Any:
    return iter([item for item, is_kept in zip(data, selectors) if is_kept])  # noqa: B905


def math_perm(n: Any, k: Any) -> Any:
    if n < 0 or k < 0:
        raise ValueError
    count = 1
    for factor in range(n - k + 1, n + 1) if k <= n else range(1):
        count *= factor
    return count
