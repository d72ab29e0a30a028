"""The tokens that match a regular expression, as a list in order of length and then of letters.

A pattern can so be drawn and shrunk like any list of words. The list may be far too long to
hold, so a token's place in it is worked out by counting paths in the pattern's automaton.
"""

from __future__ import annotations

import itertools
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from cpjudge.input_spec.expressions import BadSyntax

LONGEST = 100  # Characters in a token.
MOST_STATES = 2000

# A piece is a [class], an escape, an opening bracket, a {count}, or any other one character.
_PIECE = re.compile(r"\[\^?\]?(?:\\.|[^]])*\]|\\.|\((?:\?:)?|\{\d+(?:,\d*)?\}|.")
_REPEATS = {"?": "0,1", "*": "0,", "+": "1,"}

# Adds states that read a part of the pattern and go on to the given state, and gives the first.
_Part = Callable[[int], int]


class Pattern(Sequence[bytes]):
    def __init__(self, text: str) -> None:
        """Build the automaton, and count the tokens of each length. Raises BadSyntax."""
        self.text = text
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # Python warns of some valid classes, as in [[].
                re.compile(text)
                self.moves, accepts = _Automaton(text).deterministic()
        except (re.error, OverflowError, RecursionError) as error:
            raise BadSyntax(f"{text!r} is not a regular expression: {error}.") from None
        # For each length and state: how many ways lead on from there to the end of a token.
        self.ways = [accepts]
        for _ in range(LONGEST):
            after = self.ways[-1]
            self.ways.append([sum(len(run) * after[to] for run, to in runs) for runs in self.moves])
        # The place of the first token of each length. A token is never empty.
        self.starts = [0, 0, *itertools.accumulate(ways[0] for ways in self.ways[1:])]
        self.total = self.starts[-1]
        if not self.total:
            raise BadSyntax(f"no token of 1 to {LONGEST} characters matches {text!r}.")

    def __len__(self) -> int:
        return self.total

    def __bool__(self) -> bool:
        return True  # Otherwise Python asks `len`, which overflows on a long list.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pattern) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"Pattern({self.text!r})"

    def __contains__(self, token: object) -> bool:
        return isinstance(token, bytes) and self._place(token) is not None

    def index(self, value: bytes, start: int = 0, stop: int | None = None) -> int:
        if (place := self._place(value)) is None:
            raise ValueError(value)
        return place

    def _place(self, token: bytes) -> int | None:
        """How many tokens come before this one, or None if it does not match."""
        if not 0 < len(token) <= LONGEST:
            return None
        # Start after all shorter tokens, and add those that have a lesser character at each step.
        place, state = self.starts[len(token)], 0
        for done, character in enumerate(token, 1):
            after = self.ways[len(token) - done]
            for characters, state_after in self.moves[state]:
                if character in characters:
                    place += characters.index(character) * after[state_after]
                    break
                place += len(characters) * after[state_after]
            else:
                return None
            state = state_after
        return place if self.ways[0][state] else None

    def __getitem__(self, place: Any) -> Any:
        """The token with so many before it. This undoes `_place`."""
        if not 0 <= place < self.total:
            raise IndexError(place)
        # The token's length is the first n for which the tokens of length n + 1 start later.
        length = next(n for n, start in enumerate(self.starts[1:]) if start > place)
        place -= self.starts[length]
        token, state = bytearray(), 0
        for after in reversed(self.ways[:length]):
            for characters, state_after in self.moves[state]:
                if place < len(characters) * after[state_after]:
                    break
                place -= len(characters) * after[state_after]
            at, place = divmod(place, after[state_after])
            token.append(characters[at])
            state = state_after
        return bytes(token)


class _Automaton:
    """Each state reads one of some characters, or none, and may go on to any of some states."""

    def __init__(self, text: str) -> None:
        self.pieces = _PIECE.findall(text)[::-1]  # Reversed, so that `pop` gives the next.
        self.states: list[tuple[bytes, list[int]]] = [(b"", [])]  # State 0 ends a token.
        whole_pattern = self.alternatives()
        self.start = whole_pattern(0)

    def add(self, characters: bytes, following: list[int]) -> int:
        """Add a state, and give its number."""
        _require_simple(len(self.states))
        self.states.append((characters, following))
        return len(self.states) - 1

    def alternatives(self) -> _Part:
        """Parse the pieces, such as those of `ab|c*`, up to a closing bracket or the end."""
        options: list[list[_Part]] = [[]]
        while self.pieces and (piece := self.pieces.pop()) != ")":
            if piece == "|":
                options.append([])
            elif options[-1] and (piece in _REPEATS or (piece.startswith("{") and piece != "{")):
                options[-1].append(self.repeated(options[-1].pop(), piece))
            elif piece.startswith("("):
                options[-1].append(self.alternatives())
            else:
                options[-1].append(self.character(piece))

        def build(following: int) -> int:
            return self.add(b"", [_in_turn(parts, following) for parts in options])

        return build

    def character(self, piece: str) -> _Part:
        """The part that reads one character, such as `a`, `[a-z]` or `.`."""
        # These codes are printable ASCII without the space.
        allowed = bytes(code for code in range(33, 127) if re.fullmatch(piece, chr(code)))
        if not allowed:
            raise BadSyntax(
                f"{piece!r} has no meaning in a pattern. Use printable ASCII without spaces, "
                r"[classes], \d, (groups), |, ?, *, + and {2,5}."
            )
        return lambda following: self.add(allowed, [following])

    def repeated(self, part: _Part, piece: str) -> _Part:
        """The part, repeated as a piece such as `*` or `{2,5}` says."""
        least, comma, most = _REPEATS.get(piece, piece[1:-1]).partition(",")

        def build(following: int) -> int:
            start = following  # States are added from the last to the first.
            if comma and not most:  # With no upper limit, the part leads back to its own start.
                start = self.add(b"", [following])
                self.states[start][1].append(part(start))
            for _ in range(int(most or least) - int(least)):  # These copies may be skipped.
                start = self.add(b"", [part(start), following])
            for _ in range(int(least)):
                start = self.add(b"", [part(start)])
            return start

        return build

    def closure(self, starts: Iterable[int]) -> frozenset[int]:
        """The states that read a character or end, and that these lead to without reading."""
        reached = list(dict.fromkeys(starts))
        seen = set(reached)
        for state in reached:  # The list grows as the loop runs.
            characters, following = self.states[state]
            if not characters:
                reached += set(following) - seen
                seen.update(following)
        return frozenset(state for state in seen if not state or self.states[state][0])

    def deterministic(self) -> tuple[list[list[tuple[bytes, int]]], list[int]]:
        """The same automaton with no choices. For each new state: its moves, and 1 if it ends.

        A move is a run of characters, with the state that they lead to.
        """
        found = [self.closure([self.start])]  # Each new state is a group of the old ones.
        numbers = {found[0]: 0}
        moves: list[list[tuple[bytes, int]]] = []
        for group in found:
            _require_simple(len(found))
            targets: dict[int, list[int]] = {}  # The old states that each character leads to.
            for characters, following in map(self.states.__getitem__, group):
                for code in characters:
                    targets.setdefault(code, []).extend(following)
            moves.append([])
            for following, codes in itertools.groupby(sorted(targets), targets.__getitem__):
                if (target := self.closure(following)) not in numbers:
                    numbers[target] = len(found)
                    found.append(target)
                moves[-1].append((bytes(codes), numbers[target]))
        return moves, [int(0 in group) for group in found]


def _in_turn(parts: list[_Part], following: int) -> int:
    """Add the states that read the parts one after another, and give the first."""
    for part in reversed(parts):
        following = part(following)
    return following


def _require_simple(states: int) -> None:
    if states > MOST_STATES:
        raise BadSyntax("this pattern is too involved. Use a simpler one, and add a validator.")
