"""Finding the bounds of a guessed spec's numbers, by asking a validator about inputs.

Each probe takes one variable to a value, and keeps the others to what the known inputs show.
"""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Callable, Container, Iterable
from typing import Literal

from cpjudge.blob import Blob
from cpjudge.input_spec.draw.attempt import LARGE, DrawFailed, TooMuchWork
from cpjudge.input_spec.draw.bounds import seen_ranges
from cpjudge.input_spec.draw.inputs import draw_plan
from cpjudge.input_spec.draw.plans import SHAPE_ATTEMPTS, Counts, Pin, Plan, pins_of
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.sizes import facts_of, with_bounds
from cpjudge.input_spec.nodes import InputField, Spec
from cpjudge.input_spec.walk import rewritten

Bounds = dict[str, tuple[int, int]]
End = Literal["low", "high"]

_SEEDS, _VALID_SEEDS = 12, 3  # So many are tried, to find so many that give valid inputs.
_MOST_WORK = 1_300_000
_LONG_BYTES = 20_000
_MOST_TESTS = 2 * 10**4  # More take seconds to draw.
# The bounds that statements have. A validator that accepts the last is taken to check none.
_COUNTS = sorted(
    {*range(LARGE), 10**6, 10**6 + 1}
    | {lead * 10**power for lead in (15, 25, *range(10, 100, 10)) for power in (2, 3, 4)}
)
_VALUES = sorted(
    {*range(LARGE), 10**9 + 6, 10**9 + 7, 998244352, 998244353, 10**20}
    | {lead * 10**power for lead in range(1, 100) for power in range(18)}
    | {
        base**power - less
        for base, top in ((2, 65), (10, 20))
        for power in range(top)
        for less in (0, 1)
    }
)
_SIGNED = sorted({*_VALUES, *(-value for value in _VALUES)})


def probed_bounds(
    spec: Spec, names: Container[str], inputs: Iterable[Blob], accepts: Callable[[bytes], bool]
) -> Bounds:
    """The least and greatest value that `accepts` allows, for those of `names` where that shows.

    The inputs are valid, and follow the spec.
    """
    seen, counts = seen_ranges(spec, inputs), facts_of(spec).counts
    # What later fields need of an earlier one follows from bounds that are about to change.
    spec = spec._replace(body=rewritten(spec.body, lambda field: field._replace(lookahead=())))
    numbers = dict.fromkeys(pin.field for pin in pins_of(spec))
    fields = [f for f in numbers if f.kind in ("int", "length") and isinstance(f.high, int)]
    fields = [field for field in fields if field.name in names and field.name in seen]
    # A count may grow as far as another needs, as the edges of a connected graph must.
    known = {field.name: seen[field.name] for field in fields}
    known |= {name: (low, _COUNTS[-1]) for name, (low, _) in known.items() if name in counts}
    # A later value goes first, since `r` in `l..100` holds `l` back.
    values = [field for field in reversed(fields) if field.name not in counts]
    found: Bounds = {}
    is_lax = False  # Whether a value was accepted however great it was.
    for field in [*values, *(field for field in fields if field.name in counts)]:
        if field.name in counts and is_lax and not found:
            break  # Long inputs are slow to try, and would show no more.
        prober = _Prober(spec, field, known, accepts)
        if bounds := prober.bounds(*seen[field.name], is_strict=bool(found)):
            found[field.name] = bounds
            if field.name in counts or "distinct" in field.flags or not isinstance(field.low, int):
                known[field.name] = known[field.name][0], bounds[1]
        is_lax = is_lax or prober.has_no_end
    return found


class _Prober:
    """Probes one field, while the others keep to the `known` bounds."""

    def __init__(
        self, spec: Spec, field: InputField, known: Bounds, accepts: Callable[[bytes], bool]
    ) -> None:
        self.spec, self.field, self.known, self.accepts = spec, field, known, accepts
        self.is_count = field.name in facts_of(spec).counts
        self.has_no_end = False
        self.seeds: list[int] = []
        # By value and end, whether each seed's input is accepted. Empty if none can be drawn.
        self.answers: dict[tuple[int, End], list[bool]] = {}

    def bounds(self, least: int, most: int, is_strict: bool) -> tuple[int, int] | None:
        """The field's bounds, if the validator has an upper one. It allows `least` and `most`.

        `is_strict` says that it checks other bounds, and so is believed as far as draws can go.
        """
        start, ladder = (least, _COUNTS) if self.is_count else (most, _SIGNED)
        drawn = ((seed, self.input_with(start, "high", seed)) for seed in range(_SEEDS))
        valid = (seed for seed, data in drawn if data and self.accepts(data))
        self.seeds = list(itertools.islice(valid, _VALID_SEEDS))
        if not self.seeds:
            return None
        high, beyond = self.furthest([most, *(each for each in ladder if each > most)], "high")
        self.has_no_end = beyond is None
        if beyond is None or not (is_strict or self.answers_at(beyond, "high")):
            return None
        # Where another rule refuses more and more draws, some fail short of the last one accepted.
        if not all(self.answers_at(high, "high") or [False]):
            return None
        # A bound that rises with the counts is some variable, which the guess has missed.
        data = self.input_with(beyond, "high", self.seeds[0], "level") if beyond <= LARGE else None
        if data and self.accepts(data):
            return None
        low, beyond = self.furthest([least, *(n for n in reversed(ladder) if n < least)], "low")
        is_unchecked = beyond is None and not self.is_count
        return min(least, 1) if is_unchecked else low, high

    def furthest(self, ladder: list[int], end: End) -> tuple[int, int | None]:
        """The last value that is accepted, and the next if there is one. The first is valid."""
        at = bisect.bisect(ladder, False, lo=1, key=lambda n: not any(self.answers_at(n, end)))
        return ladder[at - 1], ladder[at] if at < len(ladder) else None

    def answers_at(self, value: int, end: End) -> list[bool]:
        """Whether inputs with the field at `value` are accepted. Of long ones, one is tried."""
        if (value, end) not in self.answers:
            answers = self.answers[value, end] = []
            for seed in self.seeds:
                data = self.input_with(value, end, seed)
                if self.is_count and not data:  # It may need other counts to be as great.
                    data = self.input_with(value, end, seed, "level")
                if data:
                    answers.append(self.accepts(data))
                if self.is_count and (not data or len(data) > _LONG_BYTES):
                    break
        return self.answers[value, end]

    def input_with(self, value: int, end: End, seed: int, counts: Counts = "least") -> bytes | None:
        """An input with the field at `value`, if one is found."""
        name = self.field.name
        if name in facts_of(self.spec).test_counts and value > _MOST_TESTS:
            return None
        low, high = self.known[name]
        if self.is_count:  # The value next to it stands in if a condition rules it out.
            low, high = (value - 1, value) if end == "high" else (value, value + 1)
        else:
            low, high = (low, value) if end == "high" else (value, high)
        spec, pin = with_bounds(self.spec, self.known | {name: (low, high)}), Pin(self.field, end)
        plan = Plan(None, (), "random", counts, seed, scale=value, pin=pin, is_stored=False)
        try:
            return draw_plan(spec, plan, Rng(seed), SHAPE_ATTEMPTS, _MOST_WORK)
        except (DrawFailed, TooMuchWork):
            return None
