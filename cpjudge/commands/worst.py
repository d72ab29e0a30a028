"""Each solution's worst input."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.commands.run import mention_left_out, require_solutions
from cpjudge.model import Verdict
from cpjudge.problems.problem import Problem, Solution
from cpjudge.problems.solutions import choose_solutions
from cpjudge.search.answers import choose_policy
from cpjudge.search.budget import Budget
from cpjudge.search.context import Context
from cpjudge.search.findings import save_finding
from cpjudge.search.generators import SpecGenerator
from cpjudge.search.worst.search import Measure, Worst, WorstSearch, search_each
from cpjudge.search.worst.sources import sources_for


class WorstOptions(NamedTuple):
    seconds: float = 30.0  # For all the solutions. Builds come on top.
    seed: int = 0
    measure: Measure = "time"
    generators: tuple[str, ...] = ()
    named: bool = False  # The user chose the solutions, so each one matters.
    save: bool = False


class WorstOutcome(NamedTuple):
    problem: Problem
    options: WorstOptions
    inputs: tuple[Worst, ...]
    seconds: float
    spec_generator: SpecGenerator | None
    interrupted: bool
    not_checked: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def failures(self) -> list[Worst]:
        return [worst for worst in self.inputs if worst.find.verdict.failed]

    @property
    def why_no_verdict(self) -> str:
        """Why there is no verdict. Empty if there is one."""
        finds = [worst.find for worst in self.inputs]
        faults = [find for find in finds if find.verdict is Verdict.JE]
        unrun = [find for find in finds if find.verdict is Verdict.SKIPPED]
        # A skipped solution is a fault only if the user named it, or if no other ran.
        if self.options.named or len(unrun) == len(finds):
            faults += unrun
        if self.interrupted or not faults:
            return ""
        return f"{faults[0].solution.name}: {faults[0].result.message.rstrip('.')}."

    @property
    def ok(self) -> bool:
        return not (self.failures or self.why_no_verdict or self.interrupted)


def solutions_to_search(problem: Problem, names: Sequence[str]) -> tuple[Solution, ...]:
    """The named solutions. By default those that should pass at any size, or failing that all."""
    solutions = choose_solutions(problem, names)
    # `reference_up_to` is None for a solution that is no reference, and infinite for one unbounded.
    passing = [s for s in solutions if s.should_pass and s.reference_up_to in (None, math.inf)]
    return tuple(passing) if passing and not names else solutions


def worst(context: Context, solutions: Sequence[Solution], options: WorstOptions) -> WorstOutcome:
    """Search for each solution's worst input. Ctrl-C gives the worst so far."""
    require_solutions(context.problem, solutions)
    not_checked = [] if options.named else mention_left_out(context)
    needs_answers = context.problem.rules.use_answers  # An interactor needs none.
    policy = choose_policy(context, solutions, with_cross_checkers=needs_answers)
    sources = sources_for(context, options.generators)
    budget, measure, seed = Budget(context, options.seconds), options.measure, options.seed
    # Each search times one solution. The others only cross-check its output.
    searches = [
        WorstSearch(budget, sources, policy.for_one_of(solutions, each), each, measure, seed)
        for each in solutions
    ]
    with budget.catching_ctrl_c():
        search_each(budget, searches)
    seconds, inputs = budget.spent_s, [search.best() for search in searches]
    if options.save:
        inputs = [each._replace(find=save_finding(context, each.find, "worst")) for each in inputs]
    return WorstOutcome(
        context.problem,
        options,
        tuple(inputs),
        seconds,
        sources.spec,
        budget.interrupted,
        tuple(not_checked),
        tuple(context.warnings),
    )
