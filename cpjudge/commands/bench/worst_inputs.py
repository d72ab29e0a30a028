"""A bench on the inputs that are worst for each solution."""

from __future__ import annotations

from collections.abc import Sequence

from cpjudge.commands.bench.inputs import SizedInputs
from cpjudge.commands.run import run_prepared
from cpjudge.input_spec.shapes import sizes_of
from cpjudge.model import Case
from cpjudge.problems.problem import Solution
from cpjudge.search.answers import AnswerPolicy
from cpjudge.search.budget import Budget
from cpjudge.search.cases import Prepared
from cpjudge.search.context import Context
from cpjudge.search.findings import Finding
from cpjudge.search.worst.search import WorstSearch, search_each
from cpjudge.search.worst.sources import sources_for

_SECONDS = 8.0  # For each solution.
_MOST_SECONDS = 40.0


def find_worst(
    context: Context, policy: AnswerPolicy, solutions: Sequence[Solution], seconds: float | None
) -> dict[str, Finding]:
    """Each solution's worst input, by name. The search takes as long again as `seconds`."""
    sources = sources_for(context, with_cases=False)
    budget = Budget(context, seconds or min(_SECONDS * len(solutions), _MOST_SECONDS))
    searches = [WorstSearch(budget, sources, policy, solution) for solution in solutions]
    search_each(budget, searches)
    found = (search.best() for search in searches)
    return {worst.name: worst.find for worst in found if worst.tried}


def cases_of(
    context: Context, solutions: Sequence[Solution], worst: Sequence[Finding]
) -> list[Case]:
    """The inputs as cases, less each guessed one that a solution fails: it may be invalid."""
    named = (found.case._replace(name=f"worst for {found.solution.name}") for found in worst)
    cases = list({case.input: case for case in named}.values())  # Solutions may share an input.
    if not (guessed := tuple(case for case in cases if case.input_from == "guess")):
        return cases
    judged = run_prepared(context, solutions, Prepared(guessed, failures={}), every_case=False)
    failed = {result.case: each.name for each in judged.solutions for result in each.surprises}
    for case, name in failed.items():
        context.warnings.add(
            f"the input that is {case} is not timed: {name} fails it, and it follows a guessed "
            f"spec. `{context.command('worst')}` shows it."
        )
    return [case for case in cases if case.name not in failed]


def inputs_like(
    context: Context, policy: AnswerPolicy, found: Finding, known: Sequence[Case]
) -> SizedInputs | None:
    """Inputs of the same shape or generator at any size. None if it has neither."""
    generator, spec = found.request.generator, context.problem.spec
    if spec and found.request.shape:
        # A shape pairs variables' labels with words. `sizes` are the labels of counts and bounds.
        sizes = sizes_of(spec)
        # The counts must grow with the size, unless it is their being few that hurts.
        kept = tuple(
            (label, word)
            for label, word in found.request.shape
            if label != spec.size and (label not in sizes or word == "least")
        )
        return SizedInputs(context, policy, "spec", known, kept)
    if generator and generator.programs and generator.takes("size"):
        return SizedInputs(context, policy, generator.name, known)
    return None
