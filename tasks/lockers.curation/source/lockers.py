"""Rent out numbered lockers, the lowest free one first."""

import heapq


class Lockers:
    """It keeps nothing for a locker that was never rented, so a hall of any size is cheap."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._untouched = 0  # no locker from this number on was ever rented
        self._returned: list[int] = []  # a heap

    def rent(self) -> int:
        if self._returned:
            return heapq.heappop(self._returned)
        if self._untouched == self._size:
            raise LookupError("every locker is rented")
        self._untouched += 1
        return self._untouched - 1

    def release(self, number: int) -> None:
        if number not in self:
            raise KeyError(number)
        heapq.heappush(self._returned, number)

    def __contains__(self, number: int) -> bool:
        return 0 <= number < self._untouched and number not in self._returned

    @property
    def vacancies(self) -> int:
        return self._size - self._untouched + len(self._returned)
