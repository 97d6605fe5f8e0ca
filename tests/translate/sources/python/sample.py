from dataclasses import dataclass

DIGITS = {"one": 1, "two": 2}


def arithmetic(a: int, b: int) -> tuple[int, int, int, int]:
    return a // b, a % b, a & ~b, (a ^ b) >> 1


def slices(text: str, start: int, stop: int) -> list[str]:
    """
    >>> slices("hello", 1, -1)
    ['ell', 'olleh', 'o']
    """
    return [text[start:stop], text[::-1], text[stop]]


def tally(words):
    """
    >>> tally(["b", "a", "b"])
    {'b': 2, 'a': 1}
    """
    counts = {}
    for word in words:
        counts[word] = counts.get(word, 0) + 1
    return counts


def search(items: list[int], wanted: int) -> int | None:
    low, high = 0, len(items) - 1
    while low <= high:
        middle = (low + high) // 2
        if items[middle] == wanted:
            return middle
        if items[middle] < wanted:
            low = middle + 1
        else:
            high = middle - 1
    return None


def power(base: int, exponent: int) -> int:
    return 1 if exponent <= 0 else base * power(base, exponent - 1)


def spelled(word: str) -> int:
    try:
        return DIGITS[word]
    except KeyError:
        raise ValueError(word) from None


def distinct(data):
    return sorted({byte % 4 for byte in data})


def swap_ends(items: list[int]) -> None:
    if items:
        items[0], items[-1] = items[-1], items[0]


@dataclass
class Meter:
    total: int
    marks: list[int]

    def add(self, amount: int) -> bool:
        self.total += amount
        self.marks.append(self.total)
        return self.total > 9


def halved(n: int) -> int:
    return round(n / 2)


def shared_rows(n: int) -> list[list[int]]:
    rows = [[0]] * n
    rows[0].append(1)
    return rows


def smaller_first(left: list[int], right: list[int]) -> int:
    return (left if left < right else right).pop()


def chunks(text: str) -> list[str]:
    letters = iter(text)
    return ["".join(letters) for _ in range(2)]


def first_member(items: set[int]) -> int:
    for item in items:
        return item
    return 0
