"""Auditing each group: its own bounds, and the solutions that pass it without being right on it.

Each step is the whole audit's, on the problem narrowed to the group.
"""

from __future__ import annotations

import dataclasses

from cpjudge.commands.audit.fix import close_holes
from cpjudge.commands.audit.mutant_check import check_mutant
from cpjudge.commands.audit.outcome import AuditOptions, Fix, Survivor
from cpjudge.commands.audit.search_cases import SearchCases, make_search_cases
from cpjudge.commands.audit.shrinking import check_for, shrunk
from cpjudge.commands.run import RunOutcome
from cpjudge.groups import Group
from cpjudge.input_spec import Extreme, unreached
from cpjudge.model import Recipe
from cpjudge.problems.groups import narrowed
from cpjudge.search.answers import AnswerPolicy
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline, map_until

_SEARCH_CASES_SHARE = 0.5
_SEARCH_SHARE = 0.7  # Of what is left then. The rest is for shrinking.


class GroupAudit:
    """For a group with conditions, since nothing else says which inputs it is meant to hold."""

    def __init__(self, context: Context, baseline: RunOutcome, group: Group) -> None:
        # Written cases would be validated again, and only generators' lines are needed here.
        recipes = tuple(case for case in context.problem.cases if isinstance(case, Recipe))
        problem = narrowed(dataclasses.replace(context.problem, cases=recipes), group)
        self.context = dataclasses.replace(context, problem=problem)
        self.group = group
        self.inputs = [case.input for case in baseline.cases if group.name in case.groups]
        # One that fails no case at all is already searched on the whole problem.
        self.suspects = [
            Survivor(judged.name, judged.solution.program, None, "unfinished", group=group.name)
            for judged in baseline.solutions
            if judged.verdict.failed and judged.score and judged.score.groups[group.name].passed
        ]
        self.extremes: list[Extreme] = []
        self.search_cases = SearchCases()

    @property
    def holes(self) -> list[Survivor]:
        return [suspect for suspect in self.suspects if suspect.counterexample]

    @property
    def unreached(self) -> list[str]:
        return [f"group {self.group.name}: {extreme.text}" for extreme in self.extremes]

    def check_bounds(self, reported: list[Extreme]) -> None:
        """Those that its conditions set, and its greatest size unless the problem lacks that."""
        spec, whole = self.group.spec, self.context.problem.whole
        assert spec and whole and whole.spec
        if missed := unreached(spec, self.inputs):
            shared = {extreme.text for extreme in unreached(whole.spec, self.inputs)}
            lacking = {extreme.text for extreme in reported}
            for extreme in missed:
                is_size = (extreme.variable, extreme.end) == (spec.size, "high")
                self.extremes += [extreme] * (extreme.text not in (lacking if is_size else shared))

    def search(self, policy: AnswerPolicy, options: AuditOptions, deadline: Deadline) -> bool:
        """Look inside the group for an input that each suspect fails. False if time ran out."""
        context, making = self.context, deadline.share(_SEARCH_CASES_SHARE)
        self.search_cases = make_search_cases(context, policy, self.extremes, options, making)
        checks = [
            check_for(context.problem, suspect, policy)._replace(
                search_cases=self.search_cases.cases
            )
            for suspect in self.suspects
        ]
        searching = deadline.share(_SEARCH_SHARE)
        context.progress.begin(f"group {self.group.name}", len(checks))
        outcomes = map_until(context.runner, searching, check_mutant, checks, searching)
        for place, outcome in enumerate(outcomes):
            context.progress.advance()
            if outcome.state != "unfinished":
                self.suspects[place] = self.suspects[place]._replace(
                    status="hole" if outcome.counterexample else "possibly equivalent",
                    counterexample=outcome.counterexample,
                )
        smaller = dict(shrunk(context, self.holes, policy, deadline))
        self.suspects = [
            each._replace(counterexample=smaller.get(each.program, each.counterexample))
            for each in self.suspects
        ]
        is_finished = all(each.status != "unfinished" for each in self.suspects)
        return is_finished and self.search_cases.is_whole

    def fix(self, deadline: Deadline) -> Fix:
        if not (count := len(self.holes) + len(self.extremes)):
            return Fix()
        if not self.group.collects:
            self.context.warnings.add(
                f"no case was added to the group {self.group.name}, since it holds only the cases "
                "that it names. Add one yourself."
            )
            return Fix(still_open=count)
        return close_holes(self.context, self.holes, self.extremes, self.search_cases, deadline).fix
