"""An audit's use of the search for worst inputs."""

from __future__ import annotations

from collections.abc import Sequence

from cpjudge.commands.audit.mutant_check import disagreement
from cpjudge.commands.audit.outcome import Survivor
from cpjudge.commands.run import RunOutcome
from cpjudge.errors import JudgeError
from cpjudge.model import Solution, Verdict
from cpjudge.search.answers import AnswerPolicy
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline
from cpjudge.search.worst import WorstInput, WorstSearch, search_each, sources_for

_MOST_CORRECT = 3  # The slowest on the cases get the time, if it is too short for all.
_ENOUGH_S = 2.0  # For one solution.


class WorstInputs:
    def __init__(
        self, context: Context, policy: AnswerPolicy, baseline: RunOutcome, seed: int
    ) -> None:
        self._context, self._policy, self._seed = context, policy, seed
        self._judged = {judged.name: judged for judged in baseline.solutions}

    def with_too_slow_caught(
        self, uncaught: Sequence[Survivor], deadline: Deadline
    ) -> list[Survivor]:
        """Each that should be too slow, and passes the cases, is a hole if some input stops it."""
        solutions = [
            self._judged[each.solution].solution for each in uncaught if not each.counterexample
        ]
        slow = [s for s in solutions if any(Verdict.TLE in r.required for r in s.expectations)]
        holes = {
            found.name: found.find
            for found in self._search(slow, deadline, climbs=True)
            if found.result.verdict is Verdict.TLE and found.case and not found.case.needs_answer
        }
        return [
            each._replace(status="hole", counterexample=holes[each.solution])
            if each.solution in holes
            else each
            for each in uncaught
        ]

    def of_correct_solutions(self, deadline: Deadline) -> list[WorstInput]:
        correct = sorted(self._policy.stand_ins, key=lambda s: -self._judged[s.name].slowest_s)
        most = max(_MOST_CORRECT, int(deadline.left_s / _ENOUGH_S))
        found = self._search(correct[:most], deadline, climbs=False)
        for each in (each for each in found if each.result.verdict.failed):
            self._context.warnings.add(_warning(each))
        return found

    def _search(
        self, solutions: Sequence[Solution], deadline: Deadline, climbs: bool
    ) -> list[WorstInput]:
        context = self._context
        if not solutions:
            return []
        sources = sources_for(context, with_cases=False)
        searches = [
            WorstSearch(context, sources, self._policy, each, "time", self._seed, climbs)
            for each in solutions
        ]
        try:
            search_each(context, searches, deadline)
        except JudgeError as error:  # A generator that fails is a warning here, as elsewhere.
            context.warnings.add(str(error))
        return [search.best() for search in searches]


def _warning(failure: WorstInput) -> str:
    """Another correct solution's answer does not say which of the two is wrong."""
    answerer = failure.find.case.answered_by
    if failure.result.verdict is Verdict.WA and answerer and not answerer.is_reference:
        return disagreement(answerer.name, failure.name)
    return (
        f"{failure.name} gets {failure.result.verdict} on a valid input: {failure.description}. "
        f"`judge worst {failure.name}` shows it."
    )
