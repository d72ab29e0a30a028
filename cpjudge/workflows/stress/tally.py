"""Counting what a search has covered."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from cpjudge.workflows.inputs import SPEC
from cpjudge.workflows.stress.outcome import Coverage
from cpjudge.workflows.stress.rounds import Round

_REPEATS_TO_SUSPECT = 10


class Tally:
    def __init__(self) -> None:
        self.rounds: Counter[str] = Counter()
        self.digests: defaultdict[str, set[int]] = defaultdict(set)
        self.asked: defaultdict[str, set[int | None]] = defaultdict(set)
        self.sizes: set[int] = set()  # The least and the greatest.
        self.unchecked = self.checked = self.cases = self.rejected = self.undrawable = 0

    def add(self, one: Round) -> None:
        self.checked += one.checked
        if one.order.seed is None:
            self.cases += 1
            return
        self.rounds[one.order.source] += 1
        self.digests[one.order.source].add(int(one.digest[:15], 16))
        self.asked[one.order.source].add(one.order.size)
        self.unchecked += not one.checked
        if one.size is not None:
            self.sizes = {pick([one.size, *self.sizes]) for pick in (min, max)}

    def coverage(self) -> Coverage:
        return Coverage(
            self.rounds.total(),
            len(set().union(*self.digests.values())),
            (min(self.sizes), max(self.sizes)) if self.sizes else None,
            self.unchecked,
            tuple(self.rounds.items()),
            self.cases,
        )

    def warnings(self) -> Iterator[str]:
        for name, rounds in self.rounds.items():
            distinct, sizes = len(self.digests[name]), len(self.asked[name])
            repeats = rounds - sizes if distinct > 1 else rounds
            if name != SPEC and distinct <= sizes and repeats >= _REPEATS_TO_SUSPECT:
                yield (
                    f"the generator {name} gave only {distinct} distinct input"
                    f"{'s' * (distinct != 1)} in {rounds} rounds. Does it use its seed, which is "
                    "its first argument?"
                )
        if self.undrawable:
            yield f"{self.undrawable} rounds were skipped: no input that meets the spec was found."
        if self.rejected > self.rounds[SPEC]:
            yield (
                f"the validator refused {self.rejected} of the spec's inputs, which were skipped. "
                "A tighter spec or a generator would test more."
            )
