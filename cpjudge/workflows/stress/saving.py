"""Keeping counterexamples as cases."""

from __future__ import annotations

from cpjudge.errors import JudgeError
from cpjudge.model import Case, Problem, Verdict
from cpjudge.problems.saving import NewCase, save_case
from cpjudge.workflows.stress.outcome import Find, StressOutcome


def with_finds_saved(outcome: StressOutcome) -> StressOutcome:
    """Failing to save is only a warning, since the find must still be shown."""
    finds, warnings = [], []
    for find in outcome.finds:
        if not find.flaky and find.result.verdict not in (Verdict.CE, Verdict.JE):
            try:
                find = find._replace(saved=save_case(outcome.problem, _as_case(find)))
            except JudgeError as error:
                warnings.append(f"the find was not saved: {error}")
        finds.append(find)
    warnings += filter(None, (_conflict(outcome.problem, find) for find in finds))
    return outcome._replace(
        finds=tuple(finds), warnings=(*outcome.warnings, *dict.fromkeys(warnings))
    )


def _conflict(problem: Problem, find: Find) -> str:
    """A case that has the find's input may have the wrong output as its answer, and so pass it."""
    output = find.result.output
    if not (find.saved and find.reference and output and find.result.verdict is Verdict.WA):
        return ""
    for case in problem.cases:
        if not (isinstance(case, Case) and case.name == find.saved.name and case.answer):
            continue
        if case.answer.read().split() == output.read().split():
            return (
                f"case {case.name} has this input, and its answer is what {find.solution.name} "
                f"prints. Either that answer or the reference {find.reference} is wrong."
            )
    return ""


def _as_case(find: Find) -> NewCase:
    name, verdict = find.solution.name, find.result.verdict
    if find.camps:
        sides = " against ".join(", ".join(camp.names) for camp in find.camps)
        comment = f"Found by `judge stress`: {sides}. Add the right output."
        return NewCase("stress-disputed", find.case.input, comment=comment)
    comment = f"Found by `judge stress`: {name} got {verdict}."
    if find.reference:  # An answer that solutions only agree on is not worth freezing.
        comment += f" The answer is {find.reference}'s."
    stem = name.rpartition("/")[2].rpartition(".")[0] or name
    answer = find.case.answer if find.reference else None
    return NewCase(f"stress-{stem}", find.case.input, answer, comment)
