"""The search for one solution's worst input.

1. Run a random input of the greatest size, the longest cases, and each generator.
2. Share the time between three kinds of step. Try shapes at a smaller size, where growth shows
   cheaply: first those known to hurt, and then changes to the best. Try the best of those at the
   full size. Try other seeds, and small changes to a short leader.
3. A failure is repeated alone before it is believed. One that is well past a limit ends the search.
4. Run the leaders again, alone. The worst by its best run wins, and has its output checked.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.input_spec import size_range
from cpjudge.input_spec.shapes.words import Shape
from cpjudge.judging.worker import Worker, unbuilt
from cpjudge.model import Case, Result, Solution, Verdict
from cpjudge.search.answers import AnswerPolicy, no_answer, with_answer
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline, map_until
from cpjudge.search.findings import Finding
from cpjudge.search.generators import InputRequest
from cpjudge.search.inputs import InputRules, is_only_unlucky
from cpjudge.search.rounds import RoundSetup, play
from cpjudge.search.worst import shapes
from cpjudge.search.worst.outcome import LIMIT_VERDICTS, Measure, WorstInput, amount_in
from cpjudge.search.worst.sources import Sources
from cpjudge.search.worst.trial import Trial, has_failed, try_input

_OPENING_SHARE = 0.25
_SEARCH_SHARE = 0.85  # At most. The rest is for running the leaders again.
_QUICK_S = 0.06  # If a full-size input takes no longer, smaller ones would save nothing.
_SMALL_LIMIT = 0.25  # Of the time limit, for a smaller input. One that passes it is a clear lead.
_PROMISING = 1.5  # Times the plain input, while there are still known shapes to try.
_BETTER = 1.1  # A smaller gain may be noise, and is no reason to start on new neighbours.
_NAMED = 1.05
_LAST_CHECK_S = 0.3  # The output is checked even if the budget has just ended.
_SHORT_BYTES = 20_000
_LEADERS = 3
_RERUNS = 2
_BATCH = 4  # Inputs for each core, in one step.


def search_each(context: Context, searches: Sequence[WorstSearch], deadline: Deadline) -> None:
    """In turn. The time that one does not need goes to those after it."""
    for done, search in enumerate(searches):
        context.progress.begin(search.solution.name, deadline.left_s / (len(searches) - done))
        search.run(deadline.share(1 / (len(searches) - done)), deadline)


class WorstSearch:
    """`best` can be taken at any moment."""

    def __init__(
        self,
        context: Context,
        sources: Sources,
        policy: AnswerPolicy,
        solution: Solution,
        measure: Measure = "time",
        seed: int = 0,
        climbs: bool = True,
    ) -> None:
        """Unless it `climbs`, it ends once the shapes that are known to hurt have been tried."""
        self._climbs = climbs
        self.solution = solution
        self._context, self._sources, self._policy = context, sources, policy
        self._measure, self._seed, self._rng = measure, seed, Random(seed)
        self._rules = InputRules.of(context.problem)
        self._build = context.quiet().build([solution.program])[solution.program]
        self._end = Deadline()
        self._stopwatch = Deadline()  # Since the progress bar last moved.
        self._leaders: list[Trial] = []  # At the full size, the worst first.
        self._failure: Trial | None = None
        self._unconfirmed = ""
        self._is_settled = False
        self._plain: dict[Shape, float] = {}  # What random values take, by their counts.
        self._small: dict[Shape, float] = {}  # What each shape took at the smaller size.
        self._tried_small: set[Shape] = set()
        self._tried_full: set[Shape] = set()
        self._count = 0
        self._refusal = ""

    def run(self, share: Deadline, end: Deadline) -> None:
        """`share` is the time that it should take. At `end`, even a run under way is cut off."""
        self._end, self._stopwatch = end, Deadline()
        if self._build.state != "ready":
            return
        with contextlib.suppress(OutOfTimeError):
            self._open(share.share(_OPENING_SHARE))
            self._climb(share)
            self._settle()
        with contextlib.suppress(OutOfTimeError):
            self._check_output()

    def best(self) -> WorstInput:
        solution, build = self.solution, self._build
        trial = self._failure or next(iter(self._leaders), None)
        if trial is None:
            reason = self._refusal or self._unconfirmed or "time ran out before any input was tried"
            result = Result("worst", Verdict.SKIPPED, reason)
            result = result if build.state == "ready" else unbuilt("worst", build)
            return WorstInput(Finding(solution, Case("worst", Blob()), result))
        plain = self._plain.get(self._counts_of(trial))
        is_sure = self._is_settled or self._failure
        source = self._sources.description_of(trial.request, trial.case)
        return WorstInput(
            Finding(solution, trial.case, trial.result, source=source),
            trial.request,
            self._amount(trial) / plain if plain else None,
            self._count,
            self._unconfirmed or ("" if is_sure else f"{solution.name} was not run again alone"),
        )

    @property
    def _is_over(self) -> bool:
        return self._failure is not None and _is_decisive(self._failure.result)

    def _amount(self, trial: Trial) -> float:
        return amount_in(trial.result, self._measure)

    def _open(self, deadline: Deadline) -> None:
        spec, sources = self._sources.spec, self._sources
        plain = shapes.plain_shapes(spec.spec) if spec else []
        self._try_full(self._shaped(shape) for shape in plain)
        programs = (InputRequest(each, self._seed, sources.size) for each in sources.programs)
        cases = (
            InputRequest(case=case._replace(validators=()), meets_spec=True)
            for case in sources.cases
        )
        requests = filter(None, itertools.chain(*itertools.zip_longest(cases, programs)))
        self._try_full(itertools.takewhile(lambda _: not deadline.passed, requests))

    def _climb(self, share: Deadline) -> None:
        # Each kind of step, with its part of the time. A step says whether it had anything to try.
        parts: dict[Callable[[], bool], float] = {self._try_others: 0.15} if self._climbs else {}
        if spec := self._sources.spec:
            drawn = [trial for trial in self._leaders if trial.request.shape is not None]
            if drawn and drawn[0].took_s < _QUICK_S:
                self._sources = self._sources._replace(smaller=spec)
            base = (drawn and drawn[0].request.shape) or shapes.plain_shapes(spec.spec)[0]
            self._base, self._best_small = base, base
            self._known = [base, *shapes.first_shapes(spec.spec, base)][::-1]
            self._neighbours = shapes.neighbours_of(spec.spec, base, self._rng)
            parts = {self._try_shapes: 0.5, self._try_best_shapes: 0.35} | parts
        spent_s = dict.fromkeys(parts, 0.0)
        spent_s[self._try_others] = share.spent_s / 2  # The opening has tried much the same.
        while not self._is_over and share.left_s > self._settling_s(share):
            for step in sorted(parts, key=lambda step: spent_s[step] / parts[step]):
                stopwatch = Deadline()
                if step():
                    spent_s[step] += stopwatch.spent_s
                    break
            else:
                return

    def _settling_s(self, share: Deadline) -> float:
        runs_s = sum(trial.result.wall_s or 0 for trial in self._leaders) * (_RERUNS + 1)
        making_s = max((trial.took_s for trial in self._leaders), default=0)
        return min(
            max(runs_s + 2 * making_s, (1 - _SEARCH_SHARE) * share.seconds), share.seconds / 2
        )

    def _try_shapes(self) -> bool:
        """Those that are known to hurt, and then the neighbours of the best."""
        spec, smaller = self._sources.spec, self._sources.smaller
        assert spec and smaller
        known = (self._known.pop() for _ in range(len(self._known)))
        # A spec with few variables runs out of shapes.
        offered = itertools.chain(known, itertools.islice(self._neighbours, 1000 * self._climbs))
        fresh = (shape for shape in offered if shape not in self._tried_small)
        batch = []
        for shape in itertools.islice(fresh, _BATCH * self._context.runner.slots):
            self._tried_small.add(shape)
            batch.append(InputRequest(smaller, self._seed, shape=shape))
        limits = self._rules.limits
        if smaller == spec:
            trials = self._try_full(batch)
        else:
            trials = list(self._trials(batch, max(_SMALL_LIMIT * limits.time_s, 0.3)))
        for trial in trials:
            shape = trial.request.shape or ()
            self._small[shape] = amount = self._amount(trial)
            if amount > _BETTER * self._small.get(self._best_small, 0):
                self._look_around(shape)
            if trial.result.verdict.failed and shape not in self._tried_full and not self._is_over:
                self._try_full([self._shaped(shape)])
        return bool(batch)

    def _look_around(self, shape: Shape) -> None:
        assert self._sources.spec
        self._best_small = shape
        self._neighbours = shapes.neighbours_of(self._sources.spec.spec, shape, self._rng)

    def _try_best_shapes(self) -> bool:
        least = _PROMISING * self._small.get(self._base, 0) * bool(self._known or not self._climbs)
        untried = [
            s for s, amount in self._small.items() if s not in self._tried_full and amount >= least
        ]
        untried.sort(key=self._small.__getitem__, reverse=True)
        before = self._amount(self._leaders[0]) if self._leaders else 0
        for trial in self._try_full(map(self._shaped, untried[: self._context.runner.slots])):
            if self._amount(trial) > _BETTER * before and trial.request.shape != self._best_small:
                before = self._amount(trial)
                self._look_around(trial.request.shape or ())
        return bool(untried)

    def _try_others(self) -> bool:
        sources, rng = self._sources, self._rng
        choices = [
            InputRequest(each, 0, sources.size) for each in sources.programs if not each.is_fixed
        ]
        if spec := sources.spec:
            choices.append(InputRequest(spec, 0, (size_range(spec.spec) or (0, None))[1]))
            if self._leaders and (leader := self._leaders[0]).case.input.size <= _SHORT_BYTES:
                choices += [InputRequest(spec, start=leader.case.input)] * 2 * len(choices)
            choices += [t.request for t in self._leaders[:1] if t.request.shape is not None]
        count = self._context.runner.slots * bool(choices)
        self._try_full(
            rng.choice(choices)._replace(seed=rng.randrange(2**31)) for _ in range(count)
        )
        return bool(choices)

    def _shaped(self, shape: Shape) -> InputRequest:
        return InputRequest(self._sources.spec, self._seed, shape=shape)

    def _counts_of(self, trial: Trial) -> Shape:
        if (spec := self._sources.spec) is None:
            return ()
        shape = trial.request.shape
        shape = shapes.plain_shapes(spec.spec)[0] if shape is None else shape
        return shapes.with_random_values(spec.spec, shape)

    def _note_plain(self, trials: Iterable[Trial]) -> None:
        for trial in trials:
            if trial.request.shape == (counts := self._counts_of(trial)):
                self._plain[counts] = self._amount(trial)

    def _try_full(self, requests: Iterable[InputRequest]) -> list[Trial]:
        """The trials that did not fail."""

        def noted() -> Iterator[InputRequest]:
            for request in itertools.takewhile(lambda _: not self._is_over, requests):
                self._tried_full.update([] if request.shape is None else [request.shape])
                yield request

        passed = []
        for trial in self._trials(noted(), self._rules.limits.time_s):
            if trial.result.verdict.failed:
                trial = self._confirmed(trial)
            self._note_plain([trial])
            if not trial.result.verdict.failed:
                passed.append(trial)
                if all(trial.case.input != other.case.input for other in self._leaders):
                    self._leaders = sorted([*self._leaders, trial], key=self._amount)[::-1][
                        :_LEADERS
                    ]
            if self._is_over:
                break
        return passed

    def _trials(self, requests: Iterable[InputRequest], time_s: float) -> Iterator[Trial]:
        context, limits = self._context, self._rules.limits._replace(time_s=time_s)
        shared = self._rules, self.solution.program, limits
        trials = map_until(
            context.runner, self._end, try_input, requests, *shared, is_urgent=has_failed
        )
        with contextlib.closing(trials):
            for trial in trials:
                if isinstance(trial, ProblemError):
                    if not is_only_unlucky(trial):
                        raise trial
                    self._refusal = f"no valid input was found: {trial}"
                    continue
                self._count += 1
                context.progress.advance(self._stopwatch.spent_s, f"{self._count:,} inputs")
                self._stopwatch = Deadline()
                yield trial
        if self._end.passed:
            raise OutOfTimeError

    def _confirmed(self, trial: Trial) -> Trial:
        """With the result of a run alone. A busy machine must not make a failure."""
        verdict = trial.result.verdict
        known = self._failure and self._failure.result.verdict
        is_news = verdict in LIMIT_VERDICTS and known not in LIMIT_VERDICTS
        if known and not (is_news or _is_decisive(trial.result)):
            return trial
        self._unconfirmed = (
            f"time ran out before {self.solution.name}'s {verdict} could be repeated"
        )
        result = self._alone(trial.case)
        if result.verdict is Verdict.TLE and not result.stopped:  # It is close to the limit.
            result = self._alone(trial.case)
        self._unconfirmed, trial = "", trial._replace(result=result)
        if result.verdict.failed:
            self._failure = trial
        return trial

    def _alone(self, case: Case) -> Result:
        job = case.job(self.solution.program, self._rules.limits, second_chance=False)
        runner = self._context.until(self._end).runner
        return runner.submit(Worker.judge, job._replace(alone=True)).result()

    def _rerun(self, trial: Trial) -> Trial:
        """Noise only ever adds time, so the least of the runs is the truest."""
        results = [self._alone(trial.case) for _ in range(_RERUNS)]
        passing = [result for result in results if not result.verdict.failed] or results
        return trial._replace(result=min(passing, key=lambda run: amount_in(run, self._measure)))

    def _settle(self) -> None:
        """Run the leaders again beside a random input, and keep the worst."""
        if (leader := self._failure or next(iter(self._leaders), None)) is None:
            return
        counts, plain = self._counts_of(leader), []
        # A failure ends the search in haste, so the random input that was run at first must do.
        if self._sources.spec and not (self._failure and counts in self._plain):
            plain = [*self._trials([self._shaped(counts)], self._rules.limits.time_s)]
            self._note_plain(plain)
        if not self._failure:
            close = [t for t in self._leaders if 2 * self._amount(t) >= self._amount(leader)]
            trials = [self._rerun(t) for t in {t.case.input: t for t in (*close, *plain)}.values()]
            self._note_plain(trials)
            self._leaders, self._is_settled = [max(trials, key=self._standing)], True

    def _standing(self, trial: Trial) -> tuple[bool, float]:
        """Between two that are level, the one that has a name is of more use."""
        weight = 1 if trial.request.start else _NAMED
        return trial.result.verdict.failed, weight * self._amount(trial)

    def _check_output(self) -> None:
        if trial := self._failure or next(iter(self._leaders), None):
            arguments = trial.case, trial.result, self.solution, self._policy, self._rules
            runner = self._context.until(Deadline(self._end.left_s + _LAST_CHECK_S)).runner
            case, result = runner.submit(_checked, *arguments).result()
            self._leaders = [trial._replace(case=case, result=result)]
            self._failure = self._leaders[0] if result.verdict.failed else None


def _is_decisive(result: Result) -> bool:
    """Whether nothing worse is worth looking for. A run just over the time limit may pass later."""
    if result.verdict is Verdict.TLE:
        return bool(result.stopped)
    return result.verdict in (*LIMIT_VERDICTS, Verdict.JE)


def _checked(
    worker: Worker,
    case: Case,
    result: Result,
    solution: Solution,
    policy: AnswerPolicy,
    rules: InputRules,
) -> tuple[Case, Result]:
    """With the answer, if anyone can give it, and with the verdict on the output."""
    reference = policy.answering(case)
    if result.verdict is Verdict.JE or (result.verdict.failed and reference == solution):
        return case, result
    answered = with_answer(worker, case, policy, rules.limits)
    if isinstance(answered, Result):  # The input may be the reference's worst too.
        assert reference
        failure = no_answer(reference, case, answered)
        if answered.verdict in LIMIT_VERDICTS and not result.verdict.failed:
            return case, result._replace(message=failure.message)
        return case, result if result.verdict.failed else failure
    if result.verdict is not Verdict.UNCHECKED:
        return answered, result
    request = InputRequest(case=answered._replace(validators=()), meets_spec=True)
    played = play(worker, request, RoundSetup(rules, (solution,), policy, within_bounds=False))
    for find in played.failures:
        if find.verdict not in LIMIT_VERDICTS:  # Runs alone have settled those.
            return find.case._replace(validators=case.validators), find.result
    is_right = played.checked and not played.failures
    return answered, result._replace(verdict=Verdict.AC, message="") if is_right else result
