"""Keeping counterexamples as cases."""

from __future__ import annotations

from cpjudge.errors import JudgeError
from cpjudge.model import Verdict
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
    return outcome._replace(
        finds=tuple(finds), warnings=(*outcome.warnings, *dict.fromkeys(warnings))
    )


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
