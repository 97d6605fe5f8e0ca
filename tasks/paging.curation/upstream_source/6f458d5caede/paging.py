"""Split a list into pages."""


def page_count(total: int, size: int) -> int:
    """The number of pages that hold `total` items, `size` to a page.

    >>> page_count(10, 4), page_count(8, 4), page_count(0, 4)
    (3, 2, 0)
    >>> page_count(3, 0)
    Traceback (most recent call last):
    ValueError: no such paging
    """
    if size <= 0 or total < 0:
        raise ValueError("no such paging")
    return (total + size - 1) // size


def page(items: list[int], number: int, size: int) -> list[int]:
    """The items on a page, counting from 0. A page that does not exist is empty.

    >>> page([1, 2, 3, 4, 5], 1, 2), page([1, 2, 3, 4, 5], 2, 2), page([1, 2], -1, 2)
    ([3, 4], [5], [])
    """
    if number < 0 or size <= 0:
        return []
    start = number * size
    return items[start : start + size]
