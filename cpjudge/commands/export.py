"""Writing a problem out.

1. Prepare the cases, and find each missing answer as a run would.
2. For a package, judge the solutions, since their results may decide their folders.
3. Write the target's files.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from cpjudge.commands.run import mention_left_out, run_prepared
from cpjudge.errors import JudgeError, listed, shown_path
from cpjudge.export.kattis.data import samples_of
from cpjudge.export.kattis.package import Finished, package_files
from cpjudge.export.numbered import numbered_files
from cpjudge.export.writing import require_vacant, write
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Result, Verdict
from cpjudge.problems.problem import Problem, TimeRule
from cpjudge.search.answers import answer_cases, choose_policy
from cpjudge.search.cached_judge import CachedJudge
from cpjudge.search.cases import Prepared
from cpjudge.search.context import Context
from cpjudge.search.cross_check import claims_to_be_right, sides_of
from cpjudge.search.expectations import SolutionOutcome
from cpjudge.search.stored_answers import all_usable, cases_to_judge
from cpjudge.search.trust import objections_to

Target = Literal["kattis", "files"]


class Exported(NamedTuple):
    cases: int
    files: int
    bytes: int


def require_room(problem: Problem, destination: Path) -> None:
    """Refuse a destination before any work is done."""
    require_vacant(destination)
    # These are the files and folders from which the problem is loaded.
    for place in problem.format.watched_paths():
        if destination.resolve().is_relative_to(place.resolve()):
            raise JudgeError(
                f"the export would become a part of the problem's {shown_path(place)}. "
                "Name a folder outside that."
            )


def export(
    context: Context, destination: Path, target: Target, time_rule: TimeRule | None = None
) -> Exported:
    """Write the problem out. `time_rule` is the one that it had before its limit was measured."""
    problem = context.problem
    cases = _answered_cases(context)
    if target == "files":
        content = numbered_files(problem, cases, context.warnings)
    else:
        mention_left_out(context)
        outcomes = run_prepared(context, problem.solutions, Prepared(cases, failures={})).solutions
        _require_sound_judge(context, outcomes)
        dialogues = _dialogues(context, cases, outcomes)
        finished = Finished(problem, cases, outcomes, dialogues, time_rule)
        content = package_files(finished, context.warnings)
    return Exported(len(cases), len(content), write(destination, content, context.progress))


def _answered_cases(context: Context) -> tuple[Case, ...]:
    """The cases with their answers. Raises JudgeError if one has none that can be trusted."""
    # What is exported cannot be questioned later, so one solution's doubt is enough here.
    cases = all_usable(context, cases_to_judge(context, needed_to_agree=1))
    if any(case.needs_answer for case in cases):
        policy = choose_policy(context, solutions=())
        answered, _ = answer_cases(
            context, CachedJudge(context), policy, Prepared(cases, failures={})
        )
        cases = all_usable(context, answered)
    context.cache.save()
    if unanswered := tuple(case for case in cases if case.needs_answer):
        agreed = {case.name: case for case in _cross_checked(context, unanswered)}
        cases = tuple(agreed.get(case.name, case) for case in cases)
    if names := [c.name for c in cases if c.answered_by and not c.answered_by.is_reference]:
        context.warnings.add(f"the answers of {listed(names, 4)} are only cross-checked.")
    return cases


def _cross_checked(context: Context, unanswered: tuple[Case, ...]) -> tuple[Case, ...]:
    """The cases, with the answers that trusted solutions agree on. Raises JudgeError."""
    trusted = [solution for solution in context.problem.solutions if claims_to_be_right(solution)]
    objections = objections_to(context, trusted)
    trusted = [solution for solution in trusted if solution.name not in objections]
    outcome = run_prepared(context, trusted, Prepared(unanswered, failures={}), every_case=False)
    _require_sound_judge(context, outcome.solutions)
    for name, dispute in outcome.disputes.items():  # The first dispute is enough.
        raise JudgeError(
            f"case '{name}' has no trusted answer, since the outputs differ: {sides_of(dispute)}. "
            f"See: {context.command('run', f'--case={name}')}"
        )
    if lacking := [case.name for case in outcome.cases if case.needs_answer]:
        raise JudgeError(
            f"there is no trusted answer for {listed(lacking, 4)}. Give the cases answers, mark a "
            "solution `judge: reference`, or have two solutions that pass the written cases."
        )
    return outcome.cases


def _require_sound_judge(context: Context, outcomes: Sequence[SolutionOutcome]) -> None:
    """Raise JudgeError for any JE, since a checker that fails here would fail there too."""
    for outcome in outcomes:
        for result in outcome.results:
            if result.verdict is Verdict.JE:
                raise JudgeError(
                    f"{outcome.name} gets JE on case '{result.case}': {result.message}. "
                    f"See: {context.command('run', f'--case={result.case}')}"
                )


def _dialogues(
    context: Context, cases: Sequence[Case], outcomes: Sequence[SolutionOutcome]
) -> dict[str, Result]:
    """An accepted solution's exchanges with the interactor, on the samples or the first case."""
    problem = context.problem
    accepted = [each.solution for each in outcomes if each.verdict is Verdict.AC]
    if not (accepted and (problem.rules.interactor or problem.rules.passes > 1)):
        return {}
    shown = samples_of(problem, cases) or cases[:1]
    jobs = [c.job(accepted[0].program, problem.limits)._replace(keep_output=True) for c in shown]
    return {result.case: result for result in context.map("playing samples", Worker.judge, jobs)}
