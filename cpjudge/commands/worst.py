"""Each solution's worst input."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.commands.run import mention_left_out, require_solutions
from cpjudge.model import Problem, Solution, Verdict
from cpjudge.problems.solutions import choose_solutions
from cpjudge.search.answers import choose_policy
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline
from cpjudge.search.findings import save_finding
from cpjudge.search.worst import Measure, WorstInput, WorstSearch, search_each, sources_for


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
    inputs: tuple[WorstInput, ...]
    seconds: float
    guessed: bool  # The inputs came from a spec that was guessed from the cases.
    interrupted: bool
    gaps: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def failures(self) -> list[WorstInput]:
        return [worst for worst in self.inputs if worst.result.verdict.failed]

    @property
    def shortfall(self) -> str:
        """Why there is no verdict. Empty if there is one."""
        faults = [worst for worst in self.inputs if worst.result.verdict is Verdict.JE]
        unrun = [worst for worst in self.inputs if worst.result.verdict is Verdict.SKIPPED]
        faults += unrun if self.options.named or len(unrun) == len(self.inputs) else []
        is_quiet = self.interrupted or not faults
        return "" if is_quiet else f"{faults[0].name}: {faults[0].result.message.rstrip('.')}."

    @property
    def ok(self) -> bool:
        return not (self.failures or self.shortfall or self.interrupted)


def solutions_to_search(problem: Problem, names: Sequence[str]) -> tuple[Solution, ...]:
    """Those that are named. By default those that should pass at any size, or failing that all."""
    solutions = choose_solutions(problem, names)
    passing = (s for s in solutions if s.should_pass and s.reference_up_to in (None, math.inf))
    return (() if names else tuple(passing)) or solutions


def worst(context: Context, solutions: Sequence[Solution], options: WorstOptions) -> WorstOutcome:
    """Ctrl-C gives the best so far. Raises JudgeError if there is nothing to make inputs from."""
    require_solutions(context.problem, solutions)
    gaps = [] if options.named else mention_left_out(context)
    policy = choose_policy(context, solutions, with_witnesses=context.problem.rules.use_answers)
    sources = sources_for(context, options.generators)
    searches = [
        WorstSearch(
            context,
            sources,
            policy.alone_with(solution, solutions),
            solution,
            options.measure,
            options.seed,
        )
        for solution in solutions
    ]
    deadline, interrupted = Deadline(options.seconds), False
    try:
        search_each(context, searches, deadline)
    except KeyboardInterrupt:
        interrupted = True
    seconds, inputs = deadline.spent_s, [search.best() for search in searches]
    if options.save:
        inputs = [each._replace(find=save_finding(context, each.find, "worst")) for each in inputs]
    return WorstOutcome(
        context.problem,
        options,
        tuple(inputs),
        seconds,
        bool(sources.spec and sources.spec.is_guess),
        interrupted,
        tuple(gaps),
        tuple(context.warnings),
    )
