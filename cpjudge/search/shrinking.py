"""From a failure as it was found to the least input that fails in the same way.

1. Repeat the failure. If it does not repeat, it is flaky and is left as it is.
2. Try smaller inputs: from Hypothesis if a strategy drew it, then from the spec's edits, or with
   neither from the generators at smaller sizes. Each is a whole round, so each is valid.
3. With no spec, guess one and try its edits. Unless a validator checks these they may be invalid,
   so the failure from step 2 is kept too.
4. Repeat the least failure under the problem's own limits.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Limits, Verdict
from cpjudge.search.answers import may_vouch
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline, spec_work_until
from cpjudge.search.findings import Finding, Shrinking
from cpjudge.search.generators import Generator, InputRequest, SpecGenerator
from cpjudge.search.inputs import made_by
from cpjudge.search.rounds import Round, RoundSetup, play, play_all
from cpjudge.search.schedule import SMALL

if TYPE_CHECKING:
    from cpjudge.input_spec import Spec

_REPEATS = 4
_LEAST_REPEATING_S = 0.3
# An input that only just breaks a limit would pass half the time, so the shrunk one keeps a margin.
_TIME_MARGIN = 1.25
_MEMORY_MARGIN = 1.1
_QUICK_TIME_S = 0.1
_SLICE_S = 2.0  # Of Hypothesis's shrinking. Ctrl-C loses no more than this.
_SEEDS_A_SIZE = 30
_SEEDS_AT_LAST = 150
_GENERATORS_SHARE = 0.3  # Of the time, if a guessed spec is to follow.


class FailureShrinker:
    """`best` is always a real failure, so it can be taken at any moment."""

    def __init__(
        self,
        context: Context,
        setup: RoundSetup,
        failure: Finding,
        request: InputRequest,
        generators: Sequence[Generator] = (),
        may_guess: bool = False,
    ) -> None:
        """`request` gave the failing input. `generators` serve if no generator made it."""
        self.best = failure
        self._context = context
        self._larger = failure  # The last failure of a greater size.
        self._request = request
        generators = [request.generator] if request.generator else generators
        self._generators = [g for g in generators if g.makes_single_inputs and not g.is_fixed]
        self._may_guess = may_guess and not request.strategy_run
        self._kind = failure.kind
        self._setup = _narrowed(setup, failure)
        self._deadline = Deadline()
        self._stopwatch = Deadline()  # Since the progress bar last moved.
        self._tries = 0

    def run(self, seconds: float) -> None:
        first, limits = self.best, self._setup.inputs.limits
        cpu_s = first.result.cpu_s
        if first.result.verdict is Verdict.JE and (cpu_s is None or cpu_s > limits.time_s):
            return  # A reference that cannot run or is too slow is not helped by a smaller input.
        self._context.progress.begin(f"shrinking for {first.solution.name}", seconds)
        self.best = confirmed = first._replace(shrinking="interrupted")
        self._deadline = deadline = Deadline(seconds)
        if not self._repeats():
            self.best = first._replace(flaky=True)
            return
        if first.result.verdict is Verdict.TLE:
            self._shrink_under_short_limit(deadline)
        self._deadline, self._larger = deadline, confirmed
        margin = _with_margin(limits, first)
        try:
            self._shrink(self._setup._replace(own_limits=margin))
        finally:
            if margin and self.best.case.input != first.case.input:
                # The message names the raised limit, which the user never set.
                self.best = self.best._replace(result=self.best.result._replace(message=""))
        shrinking: Shrinking = "out of time" if deadline.passed else "finished"
        steady = self.best.case.input == first.case.input or self._repeats()
        if not steady and margin:  # Noise took it too near the limit, so step back.
            self.best, steady = self._larger, True
            if not self._repeats():
                self.best = confirmed
        self.best = self.best._replace(shrinking=shrinking, flaky=not steady)

    def _repeats(self) -> bool:
        """Whether the best input fails, under the problem's own limits, each time that is tried."""
        case, given = self.best.case, self._request.case
        is_given = given and not self._request.generator and given.input == case.input
        request = self._request if is_given else _again(case)
        times = 1 if self.best.result.verdict is Verdict.TLE else _REPEATS
        deadline = Deadline(max(self._deadline.left_s, _LEAST_REPEATING_S))
        rounds = play_all(self._context.runner, self._setup, [request] * times, deadline)
        failures = [_failure_of_kind(played, self._kind) for played in rounds if not played.cut]
        if failures and all(failures):
            self._keep(failures[0])
        return all(failures)

    def _shrink_under_short_limit(self, deadline: Deadline) -> None:
        """An endless loop breaks a short time limit too, and each try then costs far less."""
        before, limits = self.best, self._setup.inputs.limits
        self._deadline = deadline.share(0.2)
        short = limits._replace(time_s=max(_QUICK_TIME_S, limits.time_s / 20))
        try:
            self._shrink(self._setup._replace(own_limits=short), may_redraw=False)
        finally:
            guess, self.best = self.best.case, before
        if guess.input != before.case.input:
            self._deadline = deadline
            setup = self._setup._replace(own_limits=_with_margin(limits, before))
            self._any_fails(setup, [_again(guess)])

    def _shrink(self, setup: RoundSetup, may_redraw: bool = True) -> None:
        if self._request.strategy_run:
            self._by_hypothesis(setup)
        drawn_by = self._request.generator
        if spec := setup.inputs.spec:
            self._by_spec(setup, spec, may_redraw)
        elif not self._may_guess:
            self._by_smaller_sizes(setup)
        elif isinstance(drawn_by, SpecGenerator):
            self._by_spec(setup, drawn_by.spec, may_redraw)
        else:
            self._by_guess(setup, may_redraw)

    def _by_guess(self, setup: RoundSetup, may_redraw: bool) -> None:
        from cpjudge.search.guessing import spec_to_shrink_by

        deadline = self._deadline
        self._generators = [each for each in self._generators if not each.draws_from_spec]
        if not self.best.may_be_invalid:
            self._deadline = deadline.share(_GENERATORS_SHARE)
            self._by_smaller_sizes(setup)
            self._deadline = deadline
        size = max(self._request.size or 0, SMALL)
        share = deadline.share(_GENERATORS_SHARE)
        spec = spec_to_shrink_by(self._context, self.best.case.input, self._generators, size, share)
        if spec:
            self._by_spec(setup, spec, may_redraw)

    def _by_spec(self, setup: RoundSetup, spec: Spec, may_redraw: bool) -> None:
        from cpjudge.input_spec import REDRAWS, shrink_input

        def is_late() -> bool:
            return self._deadline.passed

        def first_failing(inputs: Iterator[bytes]) -> bytes | None:
            case = made_by(self.best.case, is_guess=not setup.inputs.spec)
            requests = (_again(case._replace(input=Blob(data))) for data in inputs)
            return self.best.case.input.read() if self._any_fails(setup, requests) else None

        start = self.best.case.input.read()
        with contextlib.suppress(OutOfTimeError), spec_work_until(is_late):
            shrink_input(spec, start, first_failing, is_late, REDRAWS * may_redraw)

    def _any_fails(self, setup: RoundSetup, requests: Iterable[InputRequest]) -> bool:
        """Keeps the first that does."""
        rounds = play_all(self._context.runner, setup, requests, self._deadline)
        with contextlib.closing(rounds):
            for played in rounds:
                self._show_progress(1)
                if failure := _failure_of_kind(played, self._kind):
                    before = self.best
                    self._keep(failure)
                    if failure.may_be_invalid and not before.may_be_invalid:
                        self.best = self.best._replace(original=before)
                    return True
        return False

    def _keep(self, failure: Finding | None) -> None:
        if failure:
            if failure.case.size != self.best.case.size:
                self._larger = self.best
            fields = ("solution", "case", "result", "dispute")
            self.best = self.best._replace(**{name: getattr(failure, name) for name in fields})

    def _show_progress(self, tries: int) -> None:
        self._tries += tries
        size = "" if self.best.case.size is None else f"size {self.best.case.size}, "
        self._context.progress.advance(self._stopwatch.spent_s, f"{size}try {self._tries:,}")
        self._stopwatch = Deadline()

    def _by_smaller_sizes(self, setup: RoundSetup) -> None:
        """With no spec to say how an input may change, ask the generators for smaller ones."""
        generators = self._generators
        high = self._request.size or self.best.case.size or 0

        def fails_at(size: int, seeds: int) -> bool:
            length = self.best.case.input.size
            rng = Random(f"{size} {length} {seeds}")
            requests = (
                InputRequest(generator, rng.randrange(2**31), size)
                for generator in itertools.islice(itertools.cycle(generators), seeds)
            )
            return self._any_fails(setup._replace(max_bytes=length - 1), requests)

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

    def _by_hypothesis(self, setup: RoundSetup) -> None:
        known: dict[Blob, bool] = {}
        done = False
        while not done and not self._deadline.passed:
            seconds, tries = min(_SLICE_S, self._deadline.left_s), len(known)
            arguments = (setup, self._request, self._kind, known, seconds)
            known, failure, done = self._context.runner.submit(_ask_hypothesis, *arguments).result()
            if failure and failure.case.input.size <= self.best.case.input.size:
                self._keep(failure)
            self._show_progress(len(known) - tries)


def _ask_hypothesis(
    worker: Worker,
    setup: RoundSetup,
    start: InputRequest,
    kind: tuple[object, ...],
    known: dict[Blob, bool],
    seconds: float,
) -> tuple[dict[Blob, bool], Finding | None, bool]:
    """Replays the draws up to `start` and the verdicts that are known, then goes on for a while.

    Returns the verdicts, the least new failure, and whether Hypothesis has finished.
    """
    from cpjudge.search.strategies import run_strategy

    assert start.strategy_run
    known = dict(known)
    best: Finding | None = None
    reached, done, spent_s = False, True, 0.0

    def fails(data: Blob) -> bool | None:
        nonlocal best, reached, done, spent_s
        if data == start.made or not reached:
            reached = data == start.made
            return reached
        if data not in known:
            if spent_s > seconds:
                done = False
                return None
            stopwatch = Deadline()
            failure = _failure_of_kind(play(worker, start._replace(made=data), setup), kind)
            known[data], best = failure is not None, failure or best
            spent_s += stopwatch.spent_s
        return known[data]

    with contextlib.suppress(ProblemError):  # The failure stands, however little it was shrunk.
        run_strategy(worker, start.strategy_run, fails)
    return known, best, done


def _again(case: Case) -> InputRequest:
    """The case's input, to be answered anew."""
    return InputRequest(case=case.unanswered()._replace(disputed=()))


def _failure_of_kind(played: Round, kind: tuple[object, ...]) -> Finding | None:
    return next((failure for failure in played.failures if failure.kind == kind), None)


def _narrowed(setup: RoundSetup, failure: Finding) -> RoundSetup:
    """Without the solutions that have no part in this failure."""
    if failure.result.verdict is Verdict.JE:
        return setup
    everyone = (*setup.solutions, *setup.policy.witnesses)
    solutions = {each.name: each for each in (failure.solution, *everyone)}
    witnesses = []
    if failure.result.verdict is Verdict.WA:
        others = [each for each in everyone if may_vouch(each) and each.name not in failure.names]
        witnesses = [each for each in others if each.reference_up_to is None][:2]
    return setup._replace(
        solutions=tuple(solutions[name] for name in failure.names),
        policy=setup.policy._replace(witnesses=tuple(witnesses)),
        known_slow=setup.known_slow - {failure.solution.name}
        if failure.verdict is Verdict.TLE
        else setup.known_slow,
    )


def _with_margin(limits: Limits, failure: Finding) -> Limits | None:
    if failure.result.verdict is Verdict.TLE:
        return limits._replace(time_s=limits.time_s * _TIME_MARGIN)
    if failure.result.verdict is Verdict.MLE:
        return limits._replace(memory_mib=limits.memory_mib * _MEMORY_MARGIN)
    return None
