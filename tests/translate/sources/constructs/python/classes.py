from collections.abc import MutableMapping
from dataclasses import dataclass, field
from functools import total_ordering
from typing import NamedTuple


class Span:
    def __init__(self, low, high):
        self.low, self.high = low, high

    @property
    def width(self):
        return self.high - self.low

    def __contains__(self, x):
        return self.low <= x < self.high

    @classmethod
    def around(cls, middle: int):
        return cls(middle - 1, middle + 1)

    @staticmethod
    def is_valid(low: int, high: int):
        return low <= high


class Tally:
    step = 1

    def __init__(self):
        self.__count = 0

    def bump(self):
        self.__count += self.step
        return self.__count


class DoubleTally(Tally):
    step = 2

    def bump_twice(self):
        super().bump()
        return self.bump()


class Point(NamedTuple):
    x: int
    y: int

    def mirrored(self):
        x, y = self
        return self._replace(x=-x), Point._make((y, x))


@dataclass
class Basket:
    limit: int
    items: list[int] = field(default_factory=list)

    def put(self, item: int):
        if len(self.items) >= self.limit:
            raise OverflowError
        self.items.append(item)

    def emptied(self):
        self.items = fresh = []
        fresh.append(self.limit)
        return self == Basket(self.limit, [1])


@total_ordering
class Money:
    def __init__(self, cents: int):
        self.cents = cents

    def __eq__(self, other):
        return self.cents == other.cents

    def __lt__(self, other):
        return self.cents < other.cents

    def __add__(self, other):
        return Money(self.cents + other.cents)

    def covers_twice(self, other: "Money"):
        return self >= other + other


class Shelf(MutableMapping):
    def __init__(self):
        self._held = {}

    def __getitem__(self, key: int):
        return self._held[key]

    def __setitem__(self, key: int, value: int):
        self._held[key] = value

    def __delitem__(self, key: int):
        del self._held[key]

    def __iter__(self):
        return iter(self._held)

    def __len__(self):
        return len(self._held)

    def take(self, key: int):
        return self.get(key, 0) + self.pop(key)


class Stack(list):
    def push(self, item: int):
        self.append(item)
        return len(self)


class Scores(dict):
    def add(self, name: str, points: int):
        self[name] = self.get(name, 0) + points


class Ranking:
    def __init__(self, measure=abs):
        self.measure, self.best = measure, 0

    def offer(self, item: int):
        self.best = max(self.best, self.measure(item))


class Tree:
    def __init__(self, key: int):
        self.key, self.left, self.right = key, None, None

    def insert(self, key: int):
        if key < self.key:
            if self.left is None:
                self.left = Tree(key)
            else:
                self.left.insert(key)
        elif self.right is None:
            self.right = Tree(key)
        else:
            self.right.insert(key)

    def graft(self, key: int):
        node = self
        while (node.left if key < node.key else node.right) is not None:
            node = node.left if key < node.key else node.right
        node.key = key

    def holds(self, key: int):
        node = self
        while node is not None and node.key != key:
            node = node.left if key < node.key else node.right
        return node is not None


class Trie:
    def __init__(self):
        self.children, self.is_word = {}, False

    def add(self, word: str):
        node = self
        for letter in word:
            if letter not in node.children:
                node.children[letter] = Trie()
            node = node.children[letter]
        node.is_word = True

    def has(self, word: str):
        node = self
        for letter in word:
            if letter not in node.children:
                return False
            node = node.children[letter]
        return node.is_word


class Link:
    def __init__(self, value: int):
        self.value, self.next = value, None


class Chain:
    def __init__(self):
        self.head, self.size = None, 0

    def append(self, value: int):
        self.size += 1
        if self.head is None:
            self.head = Link(value)
            return self.size
        last = self.head
        while last.next is not None:
            last = last.next
        last.next = Link(value)
        return self.size

    def doubled(self):
        link = self.head
        while link:
            link.value *= 2
            if link.value > 8:
                return True
            link = link.next
        return False

    def cut(self, value: int):  # refused: another name
        before, link = None, self.head
        while link and link.value != value:
            before, link = link, link.next
        if before:
            before.next = None


class Line:
    def __init__(self):
        self.first = self.last = None

    def join(self, value: int):  # refused: in two places
        link = Link(value)
        if self.last is None:
            self.first = link
        else:
            self.last.next = link
        self.last = link


class Ratio:
    def __new__(cls, top: int, bottom: int = 1):
        self = super().__new__(cls)
        self.top, self.bottom = top, bottom
        return self

    def inverse(self):
        return Ratio(self.bottom, self.top)


class Splitter:
    def __init__(self, width: int):  # refused: cannot be translated
        self.width, self._lock = width, object()

    def fits(self, size: int):
        return size <= self.width
