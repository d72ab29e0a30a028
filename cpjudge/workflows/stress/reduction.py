"""From a failure as it was found to the least input that fails in the same way."""

from __future__ import annotations

import contextlib
import itertools
import time
from collections.abc import Iterable, Iterator
from random import Random

from cpjudge.blob import Blob
from cpjudge.judging.worker import Worker
from cpjudge.model import Limits, Verdict
from cpjudge.spec import REDRAWS, shrink
from cpjudge.workflows.context import Context
from cpjudge.workflows.inputs import BadInput, Order
from cpjudge.workflows.strategies import Draws, converse
from cpjudge.workflows.stress.outcome import Find, Shrinking
from cpjudge.workflows.stress.rounds import Panel, Round, in_order, play, way_of

_REPEATS = 4
# An input that only just breaks a limit would pass half the time, so the shrunk one keeps a margin.
_TIME_MARGIN = 1.25
_MEMORY_MARGIN = 1.1
_QUICK_TIME_S = 0.1
_SLICE_S = 2.0  # Of Hypothesis's shrinking. Ctrl-C loses no more than this.
_SEEDS_A_SIZE = 30
_SEEDS_AT_LAST = 150


class Reduction:
    """`best` is always a real failure, so it can be taken at any moment."""

    def __init__(
        self, context: Context, panel: Panel, find: Find, order: Order, draws: Draws | None
    ) -> None:
        self.context = context
        self.best = find
        self.larger = find  # The last one of a greater size.
        self.order = order
        self.draws = draws
        self.way = way_of(find)
        self.panel = _narrowed(panel, find)
        self.deadline = self.noted = 0.0
        self.tries = 0

    def run(self, seconds: float) -> None:
        first, limits = self.best, self.panel.limits
        if first.result.verdict is Verdict.JE and (first.result.cpu_s or 0) > limits.time_s:
            return  # A reference that is too slow needs a bound, not a smaller input.
        self.context.progress.begin(f"shrinking for {first.solution.name}", seconds)
        self.noted = time.monotonic()
        self.best = confirmed = first._replace(shrinking="interrupted")
        if not self.repeats():
            self.best = first._replace(flaky=True)
            return
        deadline = time.monotonic() + seconds
        if first.result.verdict is Verdict.TLE:
            self.try_quickly(seconds / 5)
        self.deadline, self.larger = deadline, confirmed
        margin = _with_margin(limits, first)
        try:
            self.shrink(self.panel._replace(trial_limits=margin))
        finally:
            if margin and self.best.case.input != first.case.input:  # Its own names the margin.
                self.best = self.best._replace(result=self.best.result._replace(message=""))
        shrinking: Shrinking = "out of time" if self.is_late() else "finished"
        steady = self.best.case.input == first.case.input or self.repeats()
        if not steady and margin:  # Noise took it too near the limit, so step back.
            self.best, steady = self.larger, True
            if not self.repeats():
                self.best = confirmed
        self.best = self.best._replace(shrinking=shrinking, flaky=not steady)

    def repeats(self) -> bool:
        """Whether the best input fails every time, under the problem's own limits."""
        case = self.best.case
        times = 1 if self.best.result.verdict is Verdict.TLE else _REPEATS
        answer = self.order.answer if case.input == self.order.data else None
        orders = [Order("the find", data=case.input, answer=answer)] * times
        finds = [
            self.find_in(one) for one in in_order(self.context.runner, self.panel, iter(orders))
        ]
        if not all(finds):
            return False
        self.keep(finds[0])
        return True

    def try_quickly(self, seconds: float) -> None:
        """An endless loop breaks a short time limit too, and each try then costs far less."""
        before = self.best
        self.deadline = time.monotonic() + seconds
        limits = self.panel.limits
        short = limits._replace(time_s=max(_QUICK_TIME_S, limits.time_s / 20))
        try:
            self.shrink(self.panel._replace(trial_limits=short), redraws=0)
        finally:
            guess, self.best = self.best, before
        if guess.case.input != before.case.input:
            self.deadline = float("inf")
            panel = self.panel._replace(trial_limits=_with_margin(limits, before))
            self.first_failing(panel, [Order("a candidate", data=guess.case.input)])

    def shrink(self, panel: Panel, redraws: int = REDRAWS) -> None:
        if self.draws:
            self.by_hypothesis(panel, self.draws)
        if spec := panel.maker.spec:

            def first_failing(inputs: Iterator[bytes]) -> bytes | None:
                orders = (Order("a candidate", data=Blob(data)) for data in inputs)
                return self.best.case.input.read() if self.first_failing(panel, orders) else None

            shrink(spec, self.best.case.input.read(), first_failing, self.is_late, redraws)
        elif not self.draws:
            self.by_generator(panel)

    def is_late(self) -> bool:
        return time.monotonic() >= self.deadline

    def find_in(self, one: Round) -> Find | None:
        return next((find for find in one.finds if way_of(find) == self.way), None)

    def keep(self, find: Find | None) -> None:
        if find:
            if find.case.size != self.best.case.size:
                self.larger = self.best
            fields = ("solution", "case", "result", "camps", "reference")
            self.best = self.best._replace(**{name: getattr(find, name) for name in fields})

    def note(self, tries: int) -> None:
        self.tries += tries
        now, size = time.monotonic(), self.best.case.size
        size_note = "" if size is None else f"size {size}, "
        self.context.progress.advance(now - self.noted, f"{size_note}try {self.tries:,}")
        self.noted = now

    def first_failing(self, panel: Panel, orders: Iterable[Order]) -> Order | None:
        rounds = in_order(self.context.runner, panel, iter(orders), self.deadline)
        with contextlib.closing(rounds):
            for one in rounds:
                self.note(1)
                if find := self.find_in(one):
                    self.keep(find)
                    return one.order
        return None

    def by_generator(self, panel: Panel) -> None:
        """With no spec to say how an input may change, ask for smaller ones."""
        generators = panel.maker.generators
        names = [self.order.source] if self.order.source in generators else list(generators)
        high = self.order.size or self.best.case.size or 0

        def fails_at(size: int, seeds: int) -> bool:
            limit = self.best.case.input.size
            rng = Random(f"{size} {limit} {seeds}")
            orders = (
                Order(name, rng.randrange(2**31), size, under_bytes=limit)
                for name in itertools.islice(itertools.cycle(names), seeds)
            )
            return self.first_failing(panel, orders) is not None

        low = 0  # No failure was seen at this size.
        while (size := low + 1 + low // 4) < high:
            low, high = (low, size) if fails_at(size, _SEEDS_A_SIZE) else (size, high)
        while high - low > 1:
            size = (low + high) // 2
            low, high = (low, size) if fails_at(size, _SEEDS_A_SIZE) else (size, high)
        while smaller := next(
            (s for s in (high - 2, high - 1) if s > 0 and fails_at(s, _SEEDS_AT_LAST)), 0
        ):
            high = smaller
        while fails_at(high, _SEEDS_AT_LAST):
            pass

    def by_hypothesis(self, panel: Panel, draws: Draws) -> None:
        assert self.order.data is not None
        known: dict[bytes, bool] = {}
        done = False
        while not done and not self.is_late():
            seconds = min(_SLICE_S, self.deadline - time.monotonic())
            arguments = (panel, draws, self.order.data.read(), self.way, known, seconds)
            tries = len(known)
            known, find, done = self.context.runner.submit(_hypothesis_slice, *arguments).result()
            if find and find.case.input.size <= self.best.case.input.size:
                self.keep(find)
            self.note(len(known) - tries)


def _hypothesis_slice(
    worker: Worker,
    panel: Panel,
    draws: Draws,
    start: bytes,
    way: tuple[object, ...],
    known: dict[bytes, bool],
    seconds: float,
) -> tuple[dict[bytes, bool], Find | None, bool]:
    """Replays the draws up to `start` and the verdicts that are known, then goes on for a while.

    Returns the verdicts, the least new find, and whether Hypothesis has finished.
    """
    known = dict(known)
    best: Find | None = None
    reached, done, spent_s = False, True, 0.0

    def fails(data: bytes) -> bool | None:
        nonlocal best, reached, done, spent_s
        if data == start or not reached:
            reached = data == start
            return reached
        if data not in known:
            if spent_s > seconds:
                done = False
                return None
            started = time.monotonic()
            finds = play(worker, panel, Order("a candidate", data=Blob(data))).finds
            find = next((find for find in finds if way_of(find) == way), None)
            known[data], best = find is not None, find or best
            spent_s += time.monotonic() - started
        return known[data]

    with contextlib.suppress(BadInput):  # The find stands, however little it was shrunk.
        converse(worker, draws, fails)
    return known, best, done


def _narrowed(panel: Panel, find: Find) -> Panel:
    """Without the solutions that have no part in this failure."""
    if find.result.verdict is Verdict.JE:
        return panel
    everyone = (*panel.solutions, *panel.witnesses)
    if find.camps:
        return panel._replace(
            solutions=tuple(o for o in everyone if o.name in find.names), witnesses=()
        )
    others = [one for one in everyone if one.should_pass and one.name != find.solution.name]
    needs_witnesses = find.result.verdict is Verdict.WA
    witnesses = [one for one in others if needs_witnesses and one.reference_up_to is None]
    return panel._replace(solutions=(find.solution,), witnesses=tuple(witnesses[:2]))


def _with_margin(limits: Limits, find: Find) -> Limits | None:
    if find.result.verdict is Verdict.TLE:
        return limits._replace(time_s=limits.time_s * _TIME_MARGIN)
    if find.result.verdict is Verdict.MLE:
        return limits._replace(memory_mib=limits.memory_mib * _MEMORY_MARGIN)
    return None
