"""What the validators in this folder read an input with. It shares no code with the judge."""

from __future__ import annotations

import re
from collections.abc import Iterable


class Input:
    """One input. A method raises AssertionError or ValueError if the input is invalid."""

    def __init__(self, text: str) -> None:
        self.lines = [line.split() for line in reversed(text.rstrip().split("\n"))]
        # For each name and end of a range, whether some value was at that end.
        self.reached: dict[tuple[str, str], bool] = {}

    def words(self, count: int | None = None) -> list[str]:
        """The next line's words."""
        words = self.lines.pop() if self.lines else []
        assert count is None or len(words) == count, f"{len(words)} words, and not {count}"
        return words

    def ints(self, count: int | None = None) -> list[int]:
        """The next line's integers."""
        words = self.words(count)
        assert all(re.fullmatch(r"0|-?[1-9]\d*", word) for word in words), "not integers"
        return list(map(int, words))

    def rows(self, rows: int, width: int) -> list[list[int]]:
        return [self.ints(width) for _ in range(rows)]

    def string(self, pattern: str) -> str:
        """The next line, which is one word that matches the pattern."""
        [word] = self.words(1)
        assert re.fullmatch(pattern, word), f"does not match {pattern}"
        return word

    def bound(self, name: str, low: float, high: float, values: float | Iterable[float]) -> None:
        """Check a range whose two ends can both be reached. Nine tenths of it reach the top."""
        for value in values if isinstance(values, Iterable) else [values]:
            assert low <= value <= high, f"{name} = {value} is outside {low}..{high}"
            for end, is_at in ("low", value == low), ("high", 10 * (high - value) <= high - low):
                self.reached[name, end] = self.reached.get((name, end), False) or is_at

    def letters(self, name: str, alphabet: str, text: str) -> None:
        """Check the characters of a string. Each of the alphabet can be reached."""
        seen = set(text)
        assert seen <= set(alphabet), f"{name} has a character outside {alphabet}"
        for letter in alphabet:
            self.reached[name, letter] = self.reached.get((name, letter), False) or letter in seen

    def end(self) -> None:
        assert not self.lines, "more lines than expected"


def components(vertices: int, edges: Iterable[Iterable[int]]) -> int:
    """How many connected parts a graph has. Its vertices count from 1; weights are ignored."""
    parent = list(range(vertices + 1))
    for u, v, *_ in edges:
        while parent[u] != u:
            parent[u] = u = parent[parent[u]]
        while parent[v] != v:
            parent[v] = v = parent[parent[v]]
        if u != v:
            parent[u] = v
            vertices -= 1
    return vertices
