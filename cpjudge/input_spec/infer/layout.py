"""A layout says where an input's lines and tokens are, and nothing of their values."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

MOST_KINDS = 12
COUNT_DIGITS = 18  # A longer number counts nothing.
SKIMMED = 24  # Rows at each end of a long repeat, and values of a long array.


class Count(NamedTuple):
    """A length, as arithmetic over earlier tokens."""

    text: str  # With {0} and {1} for the tokens.
    function: Callable[..., int]
    tokens: tuple[Token, ...] = ()
    # Set if the input gives no count: the words of the line that ends a repeat, if there is one.
    until: tuple[bytes, ...] | None = None

    def value(self, numbers: Mapping[Token, int]) -> int:
        return self.function(*[numbers[token] for token in self.tokens])


UNCOUNTED = Count("", int, until=())


@dataclass(frozen=True, eq=False)
class Token:
    """A place on a line for one value, or with a length for an array of them."""

    length: Count | None = None
    is_text: bool = False  # The rest of the line, with its spaces.


@dataclass(frozen=True, eq=False)
class Line:
    tokens: tuple[Token, ...]  # Only the last may be an array or a text.

    @property
    def has_one_width(self) -> bool:
        return not (self.tokens[-1].length or self.tokens[-1].is_text)


class Kinds:
    """A line whose first word, its tag, decides how many follow. It is a repeat's whole body."""


@dataclass(frozen=True, eq=False)
class Loop:
    """Lines that are repeated."""

    count: Count
    body: tuple[Node, ...]


Node: TypeAlias = Line | Kinds | Loop


def is_tag(word: bytes) -> bool:
    """Whether the word could name a kind of line: one character, or not ending in a digit."""
    return len(word) == 1 or not word[-1:].isdigit()


class Source:
    """An input, split only as far as it is read."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.data = data
        self.lines = data.rstrip().split(b"\n")
        self.all_lines = data.count(b"\n") + 1  # With the blank ones at the end.
        self._tokens: dict[int, list[bytes]] = {}

    def tokens(self, at: int) -> list[bytes]:
        """The tokens of a line. Past the end there are none, as for a last, empty array."""
        if at not in self._tokens:
            self._tokens[at] = self.lines[at].split() if at < len(self.lines) else []
        return self._tokens[at]


class Mismatch(Exception):
    """The input does not follow the layout at this line, which counts from 0."""

    def __init__(self, source: Source, at: int) -> None:
        self.source = source
        self.at = at


class Table:
    """All that was read with a layout, from any number of inputs."""

    def __init__(self) -> None:
        self.values: dict[Token, list[bytes]] = defaultdict(list)
        self.counts: dict[Token | Loop, list[int]] = defaultdict(list)
        self.rows: dict[Kinds, list[list[bytes]]] = defaultdict(list)
        self.widths: dict[Kinds, dict[bytes, int]] = defaultdict(dict)  # By the tag.


@dataclass
class Reader:
    """Reads one input into a table. Raises Mismatch."""

    source: Source
    table: Table
    numbers: dict[Token, int]  # The tokens so far that could be counts.
    at: int = 0
    skim: bool = False  # Whether to leave out the middle of what is long.
    steps: int = 0  # The lines that were looked at.

    def read_all(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            self.read(node)
        self._expect(self.at >= len(self.source.lines))

    def read(self, node: Node) -> None:
        """Read one node's lines from the current one on, and move past them."""
        self.steps += 1
        if isinstance(node, Loop):
            return self._loop(node)
        words = self.source.tokens(self.at)
        if isinstance(node, Line):
            self._line(node, words)
        else:
            # The node is Kinds. Each tag must come with the same number of words every time.
            widths = self.table.widths[node]
            self._expect(words and widths.setdefault(words[0], len(words)) == len(words))
            self._expect(len(widths) <= MOST_KINDS)
            self.table.rows[node].append(words)
        self.at += 1

    def _expect(self, truth: object) -> None:
        if not truth:
            raise Mismatch(self.source, self.at)

    def _count(self, count: Count, owner: Token | Loop, left: int) -> int:
        """Note and return the count's value, or if the input gives none, all that is `left`."""
        self._expect(all(token in self.numbers for token in count.tokens))
        value = count.value(self.numbers) if count.until is None else left
        self._expect(value >= 0)
        self.table.counts[owner].append(value)
        return value

    def _line(self, line: Line, words: list[bytes]) -> None:
        """Add a line's words to the table, and note those that could be counts."""
        for at, token in enumerate(line.tokens):
            values = self.table.values[token]
            if token.length:
                # An array must take exactly the rest of the line.
                self._expect(self._count(token.length, token, len(words) - at) == len(words) - at)
                values += words[at : at + SKIMMED] if self.skim else words[at:]
                return
            self._expect(at < len(words))
            if token.is_text:
                values.append(self.source.lines[self.at].split(None, at)[-1].strip())
                # Without a letter, it is not taken for a text.
                return self._expect(re.search(rb"[A-Za-z]", values[-1]))
            word = words[at]
            values.append(word)
            if word.isdigit() and len(word) <= COUNT_DIGITS:
                self.numbers[token] = int(word)
            else:
                self.numbers.pop(token, None)
        self._expect(len(words) == len(line.tokens))

    def _loop(self, loop: Loop) -> None:
        """Read every pass of a repeat, or when skimming only the ends of a long one."""
        until, (first, *others) = loop.count.until, loop.body
        # With no count, passes can be counted ahead only if they are single lines up to the end.
        if until or (until is not None and others):
            return self._loop_until(loop, list(until))
        times = self._count(loop.count, loop, len(self.source.lines) - self.at)
        self._expect(not times or self.at + times <= self.source.all_lines)
        is_long = times > 2 * SKIMMED and not others
        if is_long and self.skim:
            for start in (self.at, self.at + times - SKIMMED):
                self.at = start
                self._passes(loop, SKIMMED)
        elif not (is_long and self._read_at_once(first, times)):
            self._passes(loop, times)

    def _passes(self, loop: Loop, times: int) -> None:
        for _ in range(times):
            for node in loop.body:
                self.read(node)

    def _loop_until(self, loop: Loop, last: list[bytes]) -> None:
        """Read passes up to the line `last`, or if that is empty to a blank line or the end."""
        times = 0
        while self.source.tokens(self.at) != last:
            self._expect(self.at < len(self.source.lines))
            self._passes(loop, 1)
            times += 1
        if last:  # The line that ends the repeat is skipped.
            self.at += 1
        self.table.counts[loop].append(times)

    def _read_at_once(self, line: Node, times: int) -> bool:
        """Read many lines of one width with one `split`. False if they are not such."""
        if not (isinstance(line, Line) and line.has_one_width):
            return False
        # A marker between the lines shows whether each has the right width.
        words = b" \0 ".join(self.source.lines[self.at : self.at + times]).split()
        step = len(line.tokens) + 1
        if len(words) != times * step - 1 or words[step - 1 :: step].count(b"\0") != times - 1:
            return False
        for place, token in enumerate(line.tokens):
            self.table.values[token] += words[place::step]
        self.at += times
        return True
