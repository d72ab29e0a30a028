"""The search for one solution's worst input.

1. Run a random input of the greatest size, the longest cases, and each generator.
2. Share the time between three kinds of step. Try shapes at a smaller size, where growth shows
   cheaply: first those known to hurt, and then changes to the best. Try the best of those at the
   full size. Try other seeds, and small changes to a short leader.
3. Confirm each failure. One that is well past a limit ends the search.
4. Run the leaders again, alone. The worst by its best run wins, and has its output checked.
"""

from __future__ import annotations

import contextlib
import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import Literal, NamedTuple

from cpjudge.blob import Blob
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.input_spec import size_range
from cpjudge.input_spec.shapes import Shape
from cpjudge.judging.worker import Worker, unbuilt
from cpjudge.model import Case, Limits, Result, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.search.answers import AnswerPolicy
from cpjudge.search.budget import Budget, Stopwatch
from cpjudge.search.findings import Finding
from cpjudge.search.inputs import InputRequest, InputRules, is_only_unlucky
from cpjudge.search.trials import TrialSetup, confirm, shortened, try_case, try_inputs
from cpjudge.search.worst import shapes
from cpjudge.search.worst.sources import Sources

Measure = Literal["time", "memory"]

_LIMIT_VERDICTS = (Verdict.TLE, Verdict.MLE, Verdict.OLE)
_OPENING_SHARE = 0.25
_RERUNS_SHARE = 0.15  # At least.
_QUICK_S = 0.06  # If a full-size trial takes no longer, smaller ones would save nothing.
_SMALLER_USUAL = 1 / 20  # Of the time limit. A smaller input that takes far longer is a clear lead.
_SHAPES_PART, _BEST_SHAPES_PART, _OTHERS_PART = 0.5, 0.35, 0.15  # Of the time for climbing.
_PROMISING = 1.5  # Times the plain input, while there are still known shapes to try.
_BETTER = 1.1  # A smaller gain may be noise, and is no reason to start on new neighbours.
_NAMED_BONUS = 1.05  # Between two inputs that are level, the one with a name is of more use.
_SHORT_BYTES = 20_000
_MOST_NEIGHBOURS = 1000  # To look through for new ones. A spec with few variables runs out.
_LEADERS = 3
_RERUNS = 2
_DRAWS = 3  # Of one shape, while a validator refuses it.
_BATCH = 4  # Inputs for each core, in one step.


class Worst(NamedTuple):
    """What the search for one solution's worst input came to."""

    find: Finding  # It has an input only if some were `tried`.
    tried: int = 0
    ratio: float | None = None  # To a random input with the same counts.
    doubt: str = ""  # What there was no time for, as a clause.

    @property
    def name(self) -> str:
        return self.find.solution.name


def search_each(budget: Budget, searches: Sequence[WorstSearch]) -> None:
    for search, share in budget.share_between(searches):
        search.run(share)


class WorstSearch:
    """Looks for one solution's worst input. `best` can be taken at any moment."""

    def __init__(
        self,
        budget: Budget,
        sources: Sources,
        policy: AnswerPolicy,
        solution: Solution,
        measure: Measure = "time",
        seed: int = 0,
        climbs: bool = True,
    ) -> None:
        """Unless it `climbs`, it ends once the shapes that are known to hurt have been tried."""
        context = budget.context
        self._budget = budget  # For the searches of all solutions.
        self._share = budget  # This search's part of that, which `run` sets.
        self._sources, self._policy, self._solution = sources, policy, solution
        self._measure, self._seed, self._rng, self._climbs = measure, seed, Random(seed), climbs
        self._slots = context.runner.slots
        self._setup = TrialSetup(
            InputRules.of(context.problem), (solution,), draws=_DRAWS, keeps_to_bounds=False
        )
        self._build = context.quiet().build([solution.program])[solution.program]
        self._leaders: list[Finding] = []  # At the full size, the worst first.
        self._failure: Finding | None = None  # A confirmed one, which outranks the leaders.
        self._trial_s = 0.0  # The longest trial at the full size so far.
        self._count = 0  # The inputs that the solution has run on.
        self._doubt = f"{solution.name} was not run again alone"  # See `Worst.doubt`.
        self._cut_off = ""  # A clause, if an input outlasted its share. It may be the worst.
        self._why_none = "time ran out before any input was tried"  # Why there is no find.
        self._plain: dict[Shape, float] = {}  # What random values take, by their counts.
        self._smaller: dict[Shape, float] = {}  # What each shape took at the smaller size.
        self._tried_smaller: set[Shape] = set()
        self._tried_full: set[Shape] = set()

    def run(self, share: Budget) -> None:
        """Take about the time of `share`. Only the whole budget cuts off a run."""
        self._share = share
        if self._build.state != "ready":
            return
        share.begin(self._solution.name)
        with contextlib.suppress(OutOfTimeError):
            self._open(share.share(_OPENING_SHARE))
            self._climb()
            self._rerun_leaders()
        with contextlib.suppress(OutOfTimeError):
            self._check_output()

    def best(self) -> Worst:
        """The worst input so far. With none, its finding has only the reason."""
        if (find := self._worst) is None:
            result = Result("worst", Verdict.SKIPPED, self._why_none)
            if self._build.state != "ready":
                result = unbuilt("worst", self._build)
            return Worst(Finding(self._solution, Case("worst", Blob()), result))
        plain = self._plain.get(self._counts_of(find))  # What a random input took.
        find = find._replace(source=self._sources.description_of(find.request, find.case))
        ratio = self._amount(find) / plain if plain else None
        # An input that was cut off may have been worse, which matters only if none has failed.
        doubt = self._doubt if find.verdict.failed else self._cut_off or self._doubt
        return Worst(find, self._count, ratio, doubt)

    @property
    def _worst(self) -> Finding | None:
        return self._failure or next(iter(self._leaders), None)

    @property
    def _is_over(self) -> bool:
        """Whether a failure was found that nothing could be worse than."""
        return self._failure is not None and _is_decisive(self._failure.result)

    def _amount(self, find: Finding) -> float:
        """What the search is to make greatest: CPU seconds, or else MiB."""
        return (find.result.cpu_s if self._measure == "time" else find.result.memory_mib) or 0.0

    def _open(self, budget: Budget) -> None:
        """Try random inputs of the full size, and then the cases and generators in turn."""
        spec, sources = self._sources.spec, self._sources
        if spec:
            self._try_full(map(self._shaped, shapes.plain_shapes(spec.spec)))
            if self._leaders and self._trial_s < _QUICK_S:
                # The full size is quick, so shapes are tried at that size from the start.
                self._sources = sources._replace(smaller=spec)
        programs = (InputRequest(each, self._seed, sources.size) for each in sources.programs)
        # The cases were validated when they were prepared.
        checked = (case._replace(validators=()) for case in sources.cases)
        cases = (InputRequest(case=case, meets_spec=True) for case in checked)
        in_turn = filter(None, itertools.chain(*itertools.zip_longest(cases, programs)))
        self._try_full(itertools.takewhile(lambda _: not budget.ran_out(), in_turn))

    def _climb(self) -> None:
        """Take the kind of step that is furthest behind its part of the time, while any can be."""
        parts: dict[Callable[[], bool], float] = {}
        if spec := self._sources.spec:
            # Start from the shape of the worst leader that has one, or else from a plain shape.
            drawn = [each.request.shape for each in self._leaders if each.request.shape]
            self._base = (drawn or shapes.plain_shapes(spec.spec))[0]
            self._known = deque([self._base, *shapes.first_shapes(spec.spec, self._base)])
            self._look_around(self._base)
            parts = {self._try_shapes: _SHAPES_PART, self._try_best_shapes: _BEST_SHAPES_PART}
        if self._climbs:
            parts[self._try_others] = _OTHERS_PART
        spent_s = dict.fromkeys(parts, 0.0)
        spent_s[self._try_others] = self._share.spent_s / 2  # The opening has tried much the same.
        while not self._is_over and self._share.left_s > self._reruns_s():
            for step in sorted(parts, key=lambda step: spent_s[step] / parts[step]):
                stopwatch = Stopwatch()
                if step():
                    spent_s[step] += stopwatch.spent_s
                    break
            else:
                return

    def _reruns_s(self) -> float:
        """The time to keep for the last reruns and two more trials, up to half of the share."""
        runs_s = (_RERUNS + 1) * sum(each.result.wall_s or 0 for each in self._leaders)
        seconds = self._share.seconds
        return min(max(runs_s + 2 * self._trial_s, _RERUNS_SHARE * seconds), seconds / 2)

    def _try_shapes(self) -> bool:
        """Try the next shapes at the smaller size. Returns whether there were any."""
        batch = []
        for shape in itertools.islice(self._untried_shapes(), _BATCH * self._slots):
            self._tried_smaller.add(shape)
            batch.append(InputRequest(self._sources.smaller, self._seed, shape=shape))
        limits = self._setup.inputs.limits
        if self._sources.smaller == self._sources.spec:
            finds = self._try_full(batch)
        else:
            finds = list(self._try(batch, shortened(limits, _SMALLER_USUAL * limits.time_s)))
        for find in finds:
            shape = find.request.shape or ()
            self._smaller[shape] = self._amount(find)
            if self._amount(find) > _BETTER * self._smaller.get(self._best_shape, 0):
                self._look_around(shape)
            # A failure counts only at the full size, under the problem's own limits.
            if find.verdict.failed and shape not in self._tried_full:
                self._try_full([self._shaped(shape)])
        return bool(batch)

    def _untried_shapes(self) -> Iterator[Shape]:
        """New shapes: those that are known to hurt, and then the neighbours of the best."""
        while self._known:
            if (shape := self._known.popleft()) not in self._tried_smaller:
                yield shape
        if self._climbs:
            neighbours = itertools.islice(self._neighbours, _MOST_NEIGHBOURS)
            yield from (shape for shape in neighbours if shape not in self._tried_smaller)

    def _look_around(self, shape: Shape) -> None:
        """Make this the best shape, whose neighbours are tried next."""
        assert self._sources.spec
        self._best_shape = shape
        self._neighbours = shapes.neighbours_of(self._sources.spec.spec, shape, self._rng)

    def _try_best_shapes(self) -> bool:
        """Try the best of the smaller size at the full size. Returns whether there were any."""
        # While known shapes remain, or with no climbing, only a clear lead is worth a full run.
        least = 0.0
        if self._known or not self._climbs:
            least = _PROMISING * self._smaller.get(self._base, 0)
        ranked = sorted(self._smaller, key=self._smaller.__getitem__, reverse=True)
        untried = [s for s in ranked if s not in self._tried_full and self._smaller[s] >= least]
        best = self._amount(self._leaders[0]) if self._leaders else 0
        for find in self._try_full(map(self._shaped, untried[: self._slots])):
            if self._amount(find) > _BETTER * best and find.request.shape != self._best_shape:
                best = self._amount(find)
                self._look_around(find.request.shape or ())
        return bool(untried)

    def _try_others(self) -> bool:
        """Try new seeds, and changes to a short leader. Returns whether there are any to try."""
        spec, size, rng = self._sources.spec, self._sources.size, self._rng
        choices = [InputRequest(g, size=size) for g in self._sources.programs if not g.is_fixed]
        if spec:
            sizes = size_range(spec.spec)
            choices.append(InputRequest(spec, size=sizes[1] if sizes else None))
        if spec and self._leaders:
            leader = self._leaders[0]
            if leader.case.input.size <= _SHORT_BYTES:  # Two tries in three then change it.
                choices += [InputRequest(spec, start=leader.case.input)] * (2 * len(choices))
            if leader.request.shape is not None:
                choices.append(leader.request)
        if choices:
            seeds = [rng.randrange(2**31) for _ in range(self._slots)]
            self._try_full([rng.choice(choices)._replace(seed=seed) for seed in seeds])
        return bool(choices)

    def _shaped(self, shape: Shape) -> InputRequest:
        """A request for this shape at the full size. It counts as tried from now on."""
        self._tried_full.add(shape)
        return InputRequest(self._sources.spec, self._seed, shape=shape)

    def _counts_of(self, find: Finding) -> Shape:
        """The shape of a random input with the same counts."""
        if (spec := self._sources.spec) is None:
            return ()
        if (shape := find.request.shape) is None:
            shape = shapes.plain_shapes(spec.spec)[0]
        return shapes.with_random_values(spec.spec, shape)

    def _note_if_plain(self, find: Finding) -> None:
        """If the input has only random values, keep what it took, to compare others with."""
        if find.request.shape == (counts := self._counts_of(find)):
            self._plain[counts] = self._amount(find)

    def _try_full(self, requests: Iterable[InputRequest]) -> list[Finding]:
        """Try inputs of the full size, and update the leaders. Returns those that did not fail."""
        passed = []
        for find in self._try(itertools.takewhile(lambda _: not self._is_over, requests)):
            if find.request.shape is not None:
                self._tried_full.add(find.request.shape)
            if find.verdict.failed and self._is_news(find):
                find = self._confirmed(find)
            self._note_if_plain(find)
            if self._is_over:
                break
            if not find.verdict.failed:
                passed.append(find)
                if all(find.case.input != other.case.input for other in self._leaders):
                    ranked = sorted([*self._leaders, find], key=self._amount, reverse=True)
                    self._leaders = ranked[:_LEADERS]
        return passed

    def _try(
        self, requests: Iterable[InputRequest], short: Limits | None = None
    ) -> Iterator[Finding]:
        """What the solution does on each valid input. Raises OutOfTimeError."""
        # `other_limits` is always set, so that a TLE gets no second chance before `_confirmed`.
        setup = self._setup._replace(other_limits=short or self._setup.inputs.limits)
        with contextlib.closing(try_inputs(self._budget, setup, requests)) as trials:
            for trial in trials:
                if trial.bad_input and not is_only_unlucky(trial.bad_input):
                    raise trial.bad_input
                if trial.bad_input:
                    self._why_none = f"no valid input was found: {trial.bad_input}"
                if trial.cut_in is not None and not self._budget.ran_out():
                    self._cut_off = trial.why_cut_off
                if find := trial.finding_of(self._solution):
                    self._count += 1
                    if not short:
                        self._trial_s = max(self._trial_s, trial.took_s)
                    self._share.advance(f"{self._count:,} inputs")
                    yield find
        if self._budget.ran_out():
            raise OutOfTimeError

    def _is_news(self, failure: Finding) -> bool:
        """Whether this failure, if it is real, would tell more than the one that is known."""
        if self._failure is None or _is_decisive(failure.result):
            return True
        return failure.verdict in _LIMIT_VERDICTS and self._failure.verdict not in _LIMIT_VERDICTS

    def _confirmed(self, failure: Finding) -> Finding:
        """What the solution does when it is run on the input again."""
        # The rerun raises if time runs out, so the doubt for that event is set first.
        doubt, name = self._doubt, self._solution.name
        self._doubt = f"time ran out before {name}'s {failure.verdict} could be repeated"
        if not self._leaders:
            self._why_none = self._doubt
        trial = self._budget.submit(confirm, failure, self._setup).result()
        again = failure._replace(result=trial.findings[0].result)
        self._doubt = "" if again.verdict.failed else doubt
        if again.verdict.failed:
            self._failure = again
        return again

    def _rerun_leaders(self) -> None:
        """Run the leaders again beside a random input, and keep the worst."""
        if (worst := self._worst) is None:
            return
        counts, plain = self._counts_of(worst), []
        # A failure ends the search in haste, so the random input that was run at first must do.
        if self._sources.spec and not (self._failure and counts in self._plain):
            plain = list(self._try([self._shaped(counts)]))
        for find in plain:
            self._note_if_plain(find)
        if not self._failure:
            # A leader that took under half as much as the worst is not run again.
            close = [e for e in self._leaders if self._amount(e) >= self._amount(worst) / 2]
            distinct = {each.case.input: each for each in (*close, *plain)}
            self._leaders = [max(map(self._rerun_alone, distinct.values()), key=self._standing)]
            self._doubt = ""

    def _rerun_alone(self, find: Finding) -> Finding:
        """Run the input again with the machine to itself. Noise only adds, so keep the least."""
        job = find.case.job(self._solution.program, self._setup.inputs.limits, second_chance=False)
        job = job._replace(alone=True)
        results = [self._budget.submit(Worker.judge, job).result() for _ in range(_RERUNS)]
        least = min((find._replace(result=result) for result in results), key=self._standing)
        self._note_if_plain(least)
        return least

    def _standing(self, find: Finding) -> tuple[bool, float]:
        """A key that is greater for a worse input."""
        bonus = 1 if find.request.start else _NAMED_BONUS  # A changed input has no name.
        return find.verdict.failed, bonus * self._amount(find)

    def _check_output(self) -> None:
        """Give the worst input its answer, and judge the output if nothing has."""
        if (worst := self._worst) is None or worst.verdict is Verdict.JE:
            return
        if worst.verdict.failed and self._policy.answering(worst.case) == self._solution:
            return  # It would have to give the answer itself, and it has failed.
        unchecked = self._setup.solutions if worst.verdict is Verdict.UNCHECKED else ()
        setup = self._setup._replace(solutions=unchecked, policy=self._policy)
        budget = self._budget.share(1)  # A new budget has a new grace, even if no time is left.
        trial = budget.submit(try_case, worst.case, setup).result()
        case, result = trial.case or worst.case, worst.result
        if unchecked:
            own = trial.finding_of(self._solution)
            if own and own.verdict is Verdict.AC:
                result = result._replace(verdict=Verdict.AC, message="", output=None)
            for failure in trial.failures:
                worst = worst._replace(dispute=failure.dispute)
                applies = failure.verdict is Verdict.JE or self._solution.name in failure.names
                if failure.reference_got in _LIMIT_VERDICTS:  # It may be the reference's worst too.
                    result = result._replace(message=failure.result.message)
                elif applies and failure.verdict not in _LIMIT_VERDICTS:  # Reruns settled those.
                    result = failure.result
                    break
        self._failure, self._leaders = None, [worst._replace(case=case, result=result)]


def _is_decisive(result: Result) -> bool:
    """Whether nothing worse is worth looking for. A run just over the time limit may pass later."""
    if result.verdict is Verdict.TLE:
        return bool(result.stopped)
    return result.verdict in (*_LIMIT_VERDICTS, Verdict.JE)
