"""A part that is audited: the whole problem, or one group that has conditions."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterable

from cpjudge.commands.audit.checks import Check, prove, search
from cpjudge.commands.audit.outcome import Suspect
from cpjudge.commands.audit.search_cases import SearchCases
from cpjudge.commands.run import RunOutcome
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.groups import Group
from cpjudge.input_spec import Extreme, unreached
from cpjudge.model import Verdict
from cpjudge.problems.groups import narrowed
from cpjudge.problems.problem import Recipe
from cpjudge.search import spec_process
from cpjudge.search.answers import AnswerPolicy
from cpjudge.search.budget import Budget
from cpjudge.search.context import Context
from cpjudge.search.findings import Finding
from cpjudge.search.generators import generators_of
from cpjudge.search.shrinking import Shrinker
from cpjudge.search.trials import shortened

_TINY_BYTES = 100
# For shrinking one hole: at least, for a tiny input, and at most.
_LEAST_S, _TINY_S, _MOST_S = 0.05, 0.5, 5.0


class Part:
    """The cases of the problem or of one group, and the wrong programs that may pass them."""

    def __init__(
        self,
        context: Context,
        policy: AnswerPolicy,
        baseline: RunOutcome,
        group: Group | None = None,
    ) -> None:
        self.context, self.policy, self.group = context, policy, group
        self.extremes: list[Extreme] = []  # The bounds that its cases do not reach.
        self.search_cases = SearchCases()
        self._suspects: dict[object, Suspect] = {}  # By solution and mutation.
        self._inputs = [c.input for c in baseline.cases if not group or group.name in c.groups]
        for judged in baseline.solutions:
            if group is None:
                is_suspect = judged.verdict is Verdict.AC and not judged.as_expected
            else:  # One that fails no case at all is already a suspect of the whole problem.
                passes_group = bool(judged.score and judged.score.groups[group.name].passed)
                is_suspect = judged.verdict.failed and passes_group
            if is_suspect:
                self.record(Suspect.of(judged)._replace(group=group.name if group else ""))
        if group:
            # Written cases would be validated again, and only generators' lines are needed here.
            recipes = tuple(case for case in context.problem.cases if isinstance(case, Recipe))
            problem = narrowed(dataclasses.replace(context.problem, cases=recipes), group)
            self.context = dataclasses.replace(context, problem=problem)

    @property
    def suspects(self) -> list[Suspect]:
        return list(self._suspects.values())

    @property
    def holes(self) -> list[Suspect]:
        return [suspect for suspect in self.suspects if suspect.counterexample]

    def record(self, suspect: Suspect) -> None:
        self._suspects[suspect.solution, suspect.mutation] = suspect

    def forget(self, suspects: Iterable[Suspect]) -> None:
        for suspect in suspects:
            del self._suspects[suspect.solution, suspect.mutation]

    def check_of(self, suspect: Suspect) -> Check:
        return Check.of(self.context.problem, suspect, self.policy)

    def is_greatest_size(self, extreme: Extreme) -> bool:
        spec = self.context.problem.spec
        return spec is not None and (extreme.variable, extreme.end) == (spec.size, "high")

    def check_bounds(self, budget: Budget, whole: Part) -> None:
        """Find the bounds that no case reaches. Raises OutOfTimeError.

        A group keeps those that its conditions set, and its greatest size unless the whole problem
        lacks that too.
        """
        problem = self.context.problem
        if problem.spec is None:
            return
        missed = spec_process.call(budget.ran_out, unreached, problem.spec, self._inputs)
        if missed and problem.narrowed_from and problem.narrowed_from.spec:
            # These would be missed under the whole problem's spec too, so no condition sets them.
            anyway = spec_process.call(
                budget.ran_out, unreached, problem.narrowed_from.spec, self._inputs
            )
            known = {each.text for each in anyway if not self.is_greatest_size(each)}
            known |= {each.text for each in whole.extremes if self.is_greatest_size(each)}
            missed = [each for each in missed if each.text not in known]
        self.extremes = missed

    def search_solutions(self, budget: Budget, label: str) -> list[Suspect]:
        """Look for an input that breaks each wrong solution. Returns those that time ran out on."""
        checks = [
            self.check_of(each)._replace(cases=self.search_cases.cases, if_passed="unsearched")
            for each in self.suspects
            if not each.mutation
        ]
        budget.begin(label, len(checks))
        for _, suspect, *_ in budget.map(search, checks):
            budget.advance()
            if suspect:
                self.record(suspect)
        return [each for each in self.suspects if not each.mutation and each.status == "unfinished"]

    def shrink_holes(self, budget: Budget) -> None:
        """Shrink each hole's counterexample, and keep the smaller one if it proves the hole."""
        work = [(hole, hole.counterexample) for hole in self.suspects if hole.counterexample]
        work.sort(key=lambda pair: pair[1].case.input.size)
        budget.begin("shrinking", len(work))
        with contextlib.suppress(OutOfTimeError):
            for (hole, failure), share in budget.share_between(work):
                if budget.ran_out():
                    return
                most_s = _TINY_S if failure.case.input.size <= _TINY_BYTES else _MOST_S
                own = Budget(self.context.quiet(), max(_LEAST_S, min(share.seconds, most_s)))
                # The status is reset, so that it is "hole" below only if `prove` succeeds.
                check = self.check_of(hole._replace(status="unfinished"))
                if smaller := _shrunk(own, check, failure, budget.left_s):
                    proven = budget.submit(prove, check, smaller).result()
                    if proven.status == "hole":
                        self.record(proven)
                budget.advance()


def _shrunk(budget: Budget, check: Check, failure: Finding, left_s: float) -> Finding | None:
    """A smaller failure, yet to be proven in the `left_s` that remain."""
    setup, start = check.setup._replace(solutions=(check.wrong,)), failure.case
    if check.original:  # The original gives the answers, so it passes every smaller input.
        setup = setup._replace(policy=AnswerPolicy(fallbacks=(check.original,)))
    if failure.verdict is Verdict.TLE:
        # Only an endless loop is worth shrinking, and it breaks a short limit too.
        limits = setup.inputs.limits
        # A mutant that is too slow for a tiny input is taken to loop for ever.
        if not (check.original and start.input.size <= _TINY_BYTES and limits.time_s < left_s):
            return None
        setup = setup._replace(inputs=setup.inputs._replace(limits=shortened(limits)))
    shrinker = Shrinker(budget, setup, failure, generators_of(budget.context.problem))
    shrinker.run()
    best = shrinker.best
    if best.flaky or best.case.input == start.input:
        return None
    return best._replace(case=best.case._replace(name=start.name))
