"""From a failure as it was found to the least input that fails in the same way.

1. Confirm the failure. If it does not repeat, it is flaky and is left as it is.
2. Try smaller inputs: from Hypothesis if a strategy drew it, then from the spec's edits, or with
   no spec from the generators at smaller sizes. Each is a whole trial, so each is valid.
3. With no spec, guess one and try its edits. Unless a validator checks these they may be invalid,
   so the failure from step 2 is kept too.
4. Confirm the least failure.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random

from cpjudge import input_spec  # Its parts for shrinking load on use.
from cpjudge.blob import Blob
from cpjudge.errors import ProblemError
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.input_spec import Spec
from cpjudge.input_spec.check.reader import is_valid
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Limits, Verdict
from cpjudge.search import spec_process
from cpjudge.search.budget import Budget, Stopwatch
from cpjudge.search.cross_check import NEEDED_TO_AGREE, can_cross_check
from cpjudge.search.findings import Finding
from cpjudge.search.generators import Generator, SpecGenerator
from cpjudge.search.guessing import spec_to_shrink_by
from cpjudge.search.inputs import InputRequest, marked_as_made, size_text
from cpjudge.search.schedule import SMALL
from cpjudge.search.trials import TrialSetup, confirm, shortened, try_input, try_inputs

# An input that only just breaks a limit would pass half the time, so the shrunk one keeps a margin.
_TIME_MARGIN = 1.25
_MEMORY_MARGIN = 1.1
_ENDLESS_LOOP_SHARE = 0.2  # Of the time, for shrinking a TLE under a short limit.
_GENERATORS_SHARE = 0.3  # Of the time, if a guessed spec is to follow.
_HYPOTHESIS_TURN_S = 2.0  # Ctrl-C loses no more than this.
# Work on an input of no more bytes ends when this share of the time has brought no progress.
_SHORT_BYTES, _PATIENCE_SHARE, _LEAST_PATIENCE_S = 200, 0.25, 5.0
_SEEDS_FOR_A_SIZE = 30
_SEEDS_AT_LAST = 150


class Shrinker:
    """Shrinks one failure. `best` is always a real one, so it can be taken at any moment."""

    def __init__(
        self,
        budget: Budget,
        setup: TrialSetup,
        failure: Finding,
        generators: Sequence[Generator] = (),
        may_guess: bool = False,
    ) -> None:
        """`generators` serve if none made the input. `may_guess` allows a guessed spec."""
        self.best = failure
        self._larger = failure  # The last failure whose size is greater than the best's.
        self._budget, self._request = budget, failure.request
        self._setup = _without_bystanders(setup, failure)
        generators = [self._request.generator] if self._request.generator else generators
        self._generators = [g for g in generators if g.makes_single_inputs and not g.is_fixed]
        self._may_guess = may_guess and not self._request.strategy_run
        self._tries = 0
        self._seconds = budget.seconds

    def run(self) -> None:
        """Take the module's four steps, and note in `best` how far they got."""
        first, budget, limits = self.best, self._budget, self._setup.inputs.limits
        cpu_s = first.result.cpu_s
        if first.verdict is Verdict.JE and (cpu_s is None or cpu_s > limits.time_s):
            return  # A reference that cannot run or is too slow is not helped by a smaller input.
        budget.begin(f"shrinking for {first.solution.name}")
        # This mark stays only if Ctrl-C ends the method early.
        self.best = first._replace(shrinking="interrupted")
        if not self._is_confirmed():
            self.best = first._replace(flaky=True)
            return
        confirmed, margin = self.best, _with_margin(limits, first.verdict)
        if first.verdict is Verdict.TLE:
            self._shrink_as_endless_loop(margin)
        self._larger = confirmed  # Forget any failure that was found under the short limit.
        self._shrink(budget, margin)
        has_finished = not budget.ran_out()
        is_steady = self.best.case.input == first.case.input or self._is_confirmed()
        if margin and not is_steady:  # Noise took it too near the limit, so step back.
            self.best, is_steady = self._larger, True
            if not self._is_confirmed():
                self.best = confirmed
        self.best = self.best._replace(
            shrinking="finished" if has_finished else "out of time", flaky=not is_steady
        )

    def _is_confirmed(self) -> bool:
        """Whether the best input fails again. With no time to tell, it is taken to."""
        try:
            trial = self._budget.share(1).submit(confirm, self.best, self._setup).result()
        except OutOfTimeError:
            return True
        if failure := trial.failure_like(self.best):
            self._keep(failure, self._setup)
        return failure is not None

    def _shrink_as_endless_loop(self, margin: Limits | None) -> None:
        """Shrink under a short limit, where a try costs little. Then see if the result is a TLE."""
        before, short = self.best, shortened(self._setup.inputs.limits)
        try:
            self._shrink(self._budget.share(_ENDLESS_LOOP_SHARE), short, may_redraw=False)
        finally:  # A TLE under the short limit is no real failure, so it cannot stay the best.
            least, self.best = self.best.case, before
        if least.input != before.case.input:
            setup = self._setup._replace(other_limits=margin)
            self._any_fails(self._budget, setup, [_request_for(least)])  # This updates `best`.

    def _shrink(self, budget: Budget, limits: Limits | None, may_redraw: bool = True) -> None:
        """Try smaller inputs by each method that applies, under `limits` if they are given."""
        setup = self._setup._replace(other_limits=limits)
        spec = setup.inputs.spec
        with contextlib.suppress(OutOfTimeError):
            if self._request.strategy_run:
                self._by_hypothesis(budget, setup)
            if spec is None and not self._may_guess:
                self._by_smaller_sizes(budget, setup)
            elif spec is None and (guessed := self._guessed_spec()):
                spec = guessed
            elif spec is None:
                # Guess a spec from the real generators, once they have given what they can.
                self._generators = [each for each in self._generators if not each.draws_from_spec]
                if not self.best.may_be_invalid:
                    self._by_smaller_sizes(budget.share(_GENERATORS_SHARE), setup)
                size = max(self._request.size or 0, SMALL)
                spec = spec_to_shrink_by(budget, self.best.case.input, self._generators, size)
            if spec:
                self._by_edits(budget, setup, spec, may_redraw)

    def _guessed_spec(self) -> Spec | None:
        """The spec that the search guessed, if it drew the input or the input follows it."""
        for generator in self._generators:
            if isinstance(generator, SpecGenerator):
                spec, data = generator.spec_for(self._request), self.best.case.input
                if self._request.generator or is_valid(spec, data.read()):
                    return spec
        return None

    def _by_edits(self, budget: Budget, setup: TrialSetup, spec: Spec, may_redraw: bool) -> None:
        """Try the spec's edits of the best input. Raises OutOfTimeError."""

        def first_failing(inputs: Iterable[bytes]) -> bytes | None:
            if budget.ran_out():
                raise OutOfTimeError
            case = marked_as_made(self.best.case, is_guess=not setup.inputs.spec)
            requests = (_request_for(case._replace(input=Blob(data))) for data in inputs)
            return self.best.case.input.read() if self._any_fails(budget, setup, requests) else None

        redraws = input_spec.REDRAWS if may_redraw else 0
        # A large input is edited in a process that can be killed, until it is small enough.
        if self.best.case.input.size > spec_process.LARGE_BYTES:
            arguments = spec, self.best.case.input, redraws, budget.context.runner.slots
            spec_process.call(budget.ran_out, _shrink_while_large, *arguments, answer=first_failing)
        if (data := self.best.case.input).size <= spec_process.LARGE_BYTES:
            input_spec.shrink_input(spec, data.read(), first_failing, budget.ran_out, redraws)

    def _by_smaller_sizes(self, budget: Budget, setup: TrialSetup) -> None:
        """Ask the generators for smaller inputs: upward from size 1, and then by bisection."""

        def fails_at(size: int, seeds: int) -> bool:
            length = self.best.case.input.size
            rng = Random(f"{size} {length} {seeds}")
            requests = (
                InputRequest(generator, rng.randrange(2**31), size)
                for generator in itertools.islice(itertools.cycle(self._generators), seeds)
            )
            return self._any_fails(budget, setup._replace(max_bytes=length - 1), requests)

        # The greatest size at which no input failed, and the least at which one did.
        passing, failing = 0, self._request.size or self.best.case.size or 0
        while failing - passing > 1:
            size = passing + 1 + passing // 4  # The steps grow with the size.
            if size >= failing:
                size = (passing + failing) // 2
            if fails_at(size, _SEEDS_FOR_A_SIZE):
                failing = size
            else:
                passing = size
        while True:  # Look harder just below the least size, and for a shorter input at it.
            nearby = (size for size in (failing - 2, failing - 1, failing) if size > 0)
            found = next((size for size in nearby if fails_at(size, _SEEDS_AT_LAST)), None)
            if found is None:
                return
            failing = found

    def _by_hypothesis(self, budget: Budget, setup: TrialSetup) -> None:
        """Let Hypothesis shrink the strategy's example, in turns of a few seconds."""
        known: dict[Blob, bool] = {}
        is_done = False
        while not (is_done or budget.ran_out()):
            tried, seconds = len(known), min(_HYPOTHESIS_TURN_S, budget.left_s)
            turn = budget.context.runner.submit(_ask_hypothesis, setup, self.best, known, seconds)
            known, failure, is_done = turn.result()
            if failure and failure.case.input.size <= self.best.case.input.size:
                self._keep(failure, setup)
            self._count_tries(len(known) - tried)

    def _any_fails(
        self, budget: Budget, setup: TrialSetup, requests: Iterable[InputRequest]
    ) -> bool:
        """Try the inputs in order, and keep the first that fails as the best one does."""
        with contextlib.closing(try_inputs(budget, setup, requests)) as trials:
            for trial in trials:
                self._count_tries(1)
                if failure := trial.failure_like(self.best):
                    self._keep(failure, setup)
                    return True
        return False

    def _keep(self, failure: Finding, setup: TrialSetup) -> None:
        """Make a failure that was found under `setup` the best, which keeps its history."""
        before, result = self.best, failure.result
        if setup.other_limits:  # The message names a limit that the user never set.
            result = result._replace(message="")
        if failure.case.size != before.case.size:
            self._larger = before
        # With slow programs, the last fruitless tries would take far longer than the search did.
        is_short = failure.case.input.size <= _SHORT_BYTES and result.verdict is not Verdict.TLE
        patience_s = max(_LEAST_PATIENCE_S, _PATIENCE_SHARE * self._seconds)
        end_s = self._budget.spent_s + patience_s if is_short else self._seconds
        self._budget.seconds = min(end_s, self._seconds)
        is_first_guess = failure.may_be_invalid and not before.may_be_invalid
        self.best = before._replace(
            solution=failure.solution,
            case=failure.case,
            result=result,
            dispute=failure.dispute,
            original=before if is_first_guess else before.original,
        )

    def _count_tries(self, tries: int) -> None:
        self._tries += tries
        name, size = self._setup.inputs.size_name, self.best.case.size
        at = "" if size is None else f"{size_text(name, size)}, "
        self._budget.advance(f"{at}try {self._tries:,}")


def _shrink_while_large(
    ask: Callable[[list[bytes]], bytes | None], spec: Spec, start: Blob, redraws: int, count: int
) -> None:
    """Offer edits to `ask`, `count` at a time, until one that fails is small.

    This runs in `spec_process`. `ask` returns the first of a batch that fails, or None.
    """
    best = start.read()

    def first_failing(inputs: Iterator[bytes]) -> bytes | None:
        nonlocal best
        while batch := list(itertools.islice(inputs, count)):
            if (failing := ask(batch)) is not None:
                best = failing
                return failing
        return None

    def is_small() -> bool:
        return len(best) <= spec_process.LARGE_BYTES

    input_spec.shrink_input(spec, best, first_failing, is_small, redraws)


def _ask_hypothesis(
    worker: Worker, setup: TrialSetup, failure: Finding, known: dict[Blob, bool], seconds: float
) -> tuple[dict[Blob, bool], Finding | None, bool]:
    """Replay the strategy up to the first failure and through `known`, then shrink for a while.

    Returns whether each input fails, the least new failure, and whether Hypothesis has finished.
    """
    from cpjudge.search.strategies import run_strategy

    start, known = failure.request, dict(known)
    assert start.strategy_run
    least: Finding | None = None
    has_started, is_done, spent_s = False, True, 0.0

    def fails(data: Blob) -> bool | None:
        nonlocal least, has_started, is_done, spent_s
        # Examples before the first failing one are said to pass, so that the replay reaches it.
        if data == start.made or not has_started:
            has_started = data == start.made
            return has_started
        if data not in known:
            if spent_s > seconds:
                is_done = False
                return None  # This stops Hypothesis until the next turn.
            stopwatch = Stopwatch()
            found = try_input(worker, start._replace(made=data), setup).failure_like(failure)
            known[data], least = found is not None, found or least
            spent_s += stopwatch.spent_s
        return known[data]

    with contextlib.suppress(ProblemError):  # The failure stands, however little it was shrunk.
        run_strategy(worker, start.strategy_run, fails)
    return known, least, is_done


def _request_for(case: Case) -> InputRequest:
    """A request to check the case's input, and to answer it anew."""
    return InputRequest(case=case.unanswered()._replace(disputed=()))


def _without_bystanders(setup: TrialSetup, failure: Finding) -> TrialSetup:
    """The setup, without the solutions that have no part in this failure."""
    if failure.verdict is Verdict.JE:  # Any solution's output may be what breaks a referee.
        return setup
    everyone = (*setup.solutions, *setup.policy.cross_checkers)
    by_name = {each.name: each for each in (failure.solution, *everyone)}
    cross_checkers, known_slow = [], setup.known_slow
    if failure.verdict is Verdict.WA:  # The others may be needed to agree on the answer.
        others = (each for each in everyone if each.name not in failure.names)
        cross_checkers = [each for each in others if can_cross_check(each)]
    if failure.verdict is Verdict.TLE:  # A trial ignores the TLE of one that is known to be slow.
        known_slow -= {failure.solution.name}
    return setup._replace(
        solutions=tuple(by_name[name] for name in failure.names),
        policy=setup.policy._replace(cross_checkers=tuple(cross_checkers[:NEEDED_TO_AGREE])),
        known_slow=known_slow,
    )


def _with_margin(limits: Limits, verdict: Verdict) -> Limits | None:
    """The limits with the one that was broken raised a little, if one was."""
    if verdict is Verdict.TLE:
        return limits._replace(time_s=limits.time_s * _TIME_MARGIN)
    if verdict is Verdict.MLE:
        return limits._replace(memory_mib=limits.memory_mib * _MEMORY_MARGIN)
    return None
