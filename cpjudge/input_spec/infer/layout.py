"""A layout says where an input's lines and tokens are, and nothing of their values."""

from __future__ import annotations

import re
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

MOST_KINDS = 12
SKIMMED = 24  # Rows at each end of a long repeat, and values of a long array.


class Mismatch(Exception):
    """The input does not follow the layout."""


class OutOfTime(Exception):
    pass


def check_time(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise OutOfTime


class Count(NamedTuple):
    """A length, as arithmetic over earlier tokens."""

    text: str  # With {0} and {1} for the slots.
    function: Callable[..., int]
    slots: tuple[GuessedSlot, ...] = ()
    # Set if the input gives no count: the tokens of the line that ends a repeat, if there is one.
    until: tuple[bytes, ...] | None = None

    def value(self, numbers: dict[GuessedSlot, int]) -> int:
        return self.function(*[numbers[slot] for slot in self.slots])


UNCOUNTED = Count("", int, until=())


@dataclass(frozen=True, eq=False)
class GuessedSlot:
    """One token of a line, or with a length an array of them."""

    length: Count | None = None
    is_text: bool = False  # The rest of the line, with its spaces.


@dataclass(frozen=True, eq=False)
class GuessedLine:
    slots: tuple[GuessedSlot, ...]  # At most one is an array.

    @property
    def has_one_width(self) -> bool:
        return not any(slot.length or slot.is_text for slot in self.slots)


@dataclass(frozen=True, eq=False)
class Kinds:
    """A line whose first token decides how many follow. It is always a repeat's whole body."""


@dataclass(frozen=True, eq=False)
class GuessedRepeat:
    count: Count
    body: tuple[Node, ...]


Node: TypeAlias = GuessedLine | Kinds | GuessedRepeat


class Source:
    """An input, split only as far as it is read."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.data = data
        self.lines = data.rstrip().split(b"\n")
        self.all_lines = data.count(b"\n") + 1  # With the blank ones at the end.
        self._tokens: dict[int, list[bytes]] = {}

    def tokens(self, at: int) -> list[bytes]:
        """Lines past the end are empty, since an input may end with an empty array."""
        if at not in self._tokens:
            self._tokens[at] = self.lines[at].split() if at < len(self.lines) else []
        return self._tokens[at]


class Table:
    """All that was read with a layout, from any number of inputs."""

    def __init__(self) -> None:
        self.tokens: dict[GuessedSlot, list[bytes]] = defaultdict(list)
        self.counts: dict[GuessedSlot | GuessedRepeat, list[int]] = defaultdict(list)
        self.rows: dict[Kinds, list[list[bytes]]] = defaultdict(list)
        self.widths: dict[Kinds, dict[bytes, int]] = defaultdict(dict)  # By the first token.


@dataclass
class Reader:
    """Reads one input into a table. To skim is to pass over the middle of what is long."""

    source: Source
    table: Table
    numbers: dict[GuessedSlot, int]  # The tokens so far that could be counts.
    deadline: float
    at: int = 0
    skim: bool = False
    steps: int = 0  # The lines that were looked at.

    def read_all(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            self.read(node)
        if self.at < len(self.source.lines):
            raise Mismatch

    def read(self, node: Node) -> None:
        self.steps += 1
        if not self.steps % 1000:
            check_time(self.deadline)
        if isinstance(node, GuessedRepeat):
            return self._repeat(node)
        tokens = self.source.tokens(self.at)
        if isinstance(node, GuessedLine):
            self._line(node, tokens)
        else:
            widths = self.table.widths[node]
            if not tokens or widths.setdefault(tokens[0], len(tokens)) != len(tokens):
                raise Mismatch
            if len(widths) > MOST_KINDS:
                raise Mismatch
            self.table.rows[node].append(tokens)
        self.at += 1

    def _count(self, count: Count, owner: Any, left: int) -> int:
        try:
            value = count.value(self.numbers) if count.until is None else left
        except KeyError:
            raise Mismatch from None
        if value < 0:
            raise Mismatch
        self.table.counts[owner].append(value)
        return value

    def _line(self, line: GuessedLine, tokens: list[bytes]) -> None:
        at = 0
        for slot in line.slots:
            if slot.length:
                length = self._count(slot.length, slot, len(tokens) - at)
                self.table.tokens[slot] += tokens[at : at + (SKIMMED if self.skim else length)][
                    :length
                ]
                at += length
                continue
            if at >= len(tokens):
                raise Mismatch
            if slot.is_text:
                text = self.source.lines[self.at].split(None, at)[-1].strip()
                if not re.search(rb"[A-Za-z]", text):
                    raise Mismatch
                return self.table.tokens[slot].append(text)
            self.table.tokens[slot].append(token := tokens[at])
            if token.isdigit() and len(token) < 19:
                self.numbers[slot] = int(token)
            else:
                self.numbers.pop(slot, None)
            at += 1
        if at != len(tokens):
            raise Mismatch

    def _repeat(self, repeat: GuessedRepeat) -> None:
        until, first = repeat.count.until, repeat.body[0]
        if until or (until is not None and len(repeat.body) > 1):
            return self._repeat_until(repeat, list(until))
        times = self._count(repeat.count, repeat, len(self.source.lines) - self.at)
        if times and self.at + times > self.source.all_lines:
            raise Mismatch
        if times > 2 * SKIMMED and len(repeat.body) == 1:
            if self.skim:
                for start in (self.at, self.at + times - SKIMMED):
                    self.at = start
                    for _ in range(SKIMMED):
                        self.read(first)
                return
            if isinstance(first, GuessedLine) and first.has_one_width:
                return self._rows(first, times)
        for _ in range(times):
            for node in repeat.body:
                self.read(node)

    def _repeat_until(self, repeat: GuessedRepeat, last: list[bytes]) -> None:
        times = 0
        while self.source.tokens(self.at) != last:
            if self.at >= len(self.source.lines):
                raise Mismatch
            times += 1
            for node in repeat.body:
                self.read(node)
        self.at += bool(last)
        self.table.counts[repeat].append(times)

    def _rows(self, line: GuessedLine, times: int) -> None:
        """Many lines of one width are split at once, with a marker between them."""
        tokens = b" \0 ".join(self.source.lines[self.at : self.at + times]).split()
        step = len(line.slots) + 1
        if len(tokens) != times * step - 1 or tokens[step - 1 :: step].count(b"\0") != times - 1:
            for _ in range(times):  # This stops at the line that is at fault.
                self.read(line)
            return
        for place, slot in enumerate(line.slots):
            self.table.tokens[slot] += tokens[place::step]
        self.at += times
        check_time(self.deadline)
