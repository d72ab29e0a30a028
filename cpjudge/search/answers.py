"""Who gives the answer to an input that has none.

A reference whose bound covers the input gives it. The case is JE if that reference fails on it, has
failed a written case, or differs from another reference with the same bound. With no reference, the
outputs are cross-checked.

Where a command differs from this on purpose, the difference is a field of `AnswerPolicy`.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.judging.verdicts import Ruling
from cpjudge.judging.worker import Worker
from cpjudge.model import Answerer, Case, Limits, Result, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.search.cached_judge import CachedJudge, Results
from cpjudge.search.cases import Prepared
from cpjudge.search.context import Context
from cpjudge.search.cross_check import (
    NEEDED_TO_AGREE,
    can_cross_check,
    claims_to_be_right,
    with_ruling,
)
from cpjudge.search.expectations import SolutionOutcome, is_permitted
from cpjudge.search.trust import objections_to


class AnswerPolicy(NamedTuple):
    references: tuple[Solution, ...] = ()  # The tightest bound comes first.
    # Solutions that are run only to be compared with, when too few were chosen.
    cross_checkers: tuple[Solution, ...] = ()
    # Solutions that passed every case. Where no reference can, the first gives the answer, and the
    # others must accept it before it counts against anyone. An audit needs an answer this cheap.
    fallbacks: tuple[Solution, ...] = ()
    # With too few that claim to be right, compare with the others too: stress wants any difference.
    any_difference_counts: bool = False
    objections: tuple[tuple[str, str], ...] = ()  # By reference, why it may give no answers.

    def answering(self, case: Case) -> Solution | None:
        """Whose output is the answer, if the case needs one."""
        if not case.needs_answer:
            return None
        return self.reference_for(case.size) or next(iter(self.fallbacks), None)

    def reference_for(self, size: int | None) -> Solution | None:
        """The reference with the tightest bound that covers this size."""
        return next((each for each in self.references if each.answers_for(size)), None)

    def answerer(self, solution: Solution) -> Answerer:
        return solution.as_answerer(is_reference=solution in self.references)

    def level_with(self, reference: Solution) -> tuple[Solution, ...]:
        """The other references that have as good a claim to give the answer."""
        others = (
            each for each in self.references if each != reference and claims_to_be_right(each)
        )
        return tuple(each for each in others if each.reference_up_to == reference.reference_up_to)

    def require_trusted(self) -> None:
        """Raise JudgeError if a reference fails a written case."""
        if self.objections:
            _, objection = self.objections[0]
            # A remedy on lines of its own may be a setting to copy, so it gets no full stop.
            raise JudgeError(objection if "\n" in objection else f"{objection}.")

    def for_one_of(self, chosen: Iterable[Solution], solution: Solution) -> AnswerPolicy:
        """The policy for judging one of the chosen solutions, with the others to compare."""
        others = [each for each in chosen if each != solution and can_cross_check(each)]
        return self._replace(cross_checkers=(*self.cross_checkers, *others)[:NEEDED_TO_AGREE])

    def greatest_size(self, solutions: Iterable[Solution] = ()) -> float:
        """The greatest size at which `solutions` can be checked. Infinite if no bound applies.

        No bound applies if there is a fallback, or enough non-references to cross-check.
        """
        non_references = [each for each in solutions if each.reference_up_to is None]
        if self.fallbacks or len(non_references) + len(self.cross_checkers) >= NEEDED_TO_AGREE:
            return math.inf
        return max((each.reference_up_to or 0 for each in self.references), default=math.inf)


def is_correct_at_every_size(solution: Solution) -> bool:
    return claims_to_be_right(solution) and solution.reference_up_to in (None, math.inf)


def all_solutions(context: Context, chosen: Iterable[Solution]) -> list[Solution]:
    """The problem's solutions and the chosen ones, which replace any of the same name."""
    return list({each.name: each for each in (*context.problem.solutions, *chosen)}.values())


def references_among(context: Context, solutions: Iterable[Solution]) -> tuple[Solution, ...]:
    """Build the references among `solutions`. Returns them with the tightest bound first.

    One whose toolchain is missing is left out, with a warning.
    """
    references = [each for each in solutions if each.reference_up_to is not None]
    references.sort(key=lambda reference: reference.reference_up_to or 0)
    builds = context.build(each.program for each in references)
    for reference in list(references):
        if (build := builds[reference.program]).state == "missing":
            context.warnings.add(f"the reference {reference.name} is not used: {build.message}")
            references.remove(reference)
    return tuple(references)


def choose_policy(
    context: Context,
    solutions: Sequence[Solution],
    with_cross_checkers: bool = False,
    must_be_trusted: bool = True,
) -> AnswerPolicy:
    """Build `solutions` and every reference, chosen or not, and say who gives the answers.

    Raises JudgeError if a reference fails a written case. Without `must_be_trusted`,
    `answer_cases` gives JE to the cases that need it.
    """
    problem, everyone = context.problem, all_solutions(context, solutions)
    marked = [each for each in everyone if each.reference_up_to is not None]
    unchosen, lacking = [], 0
    # With no unbounded reference (only that answers for size None), outputs may be cross-checked.
    # `lacking` is how many `unchosen` solutions must join the chosen, for enough to agree.
    if with_cross_checkers and not any(reference.answers_for(None) for reference in marked):
        claiming = [each for each in everyone if can_cross_check(each)]
        unchosen = [each for each in claiming if each not in solutions]
        lacking = max(0, NEEDED_TO_AGREE - (len(claiming) - len(unchosen)))
    programs = [each.program for each in (*solutions, *marked, *unchosen[:lacking])]
    builds = context.build([*programs, *problem.rules.programs])
    references = references_among(context, marked)
    if not (references or problem.has_named_reference):
        for each in everyone:
            if each.is_reference_by_comment and each.reference_up_to is None:
                context.warnings.add(
                    f"{each.name} is no reference, since a comment appoints none in the sandbox. "
                    "Name it with --reference, or under 'reference:' in judge.yaml."
                )
    # A reference that does not build says so on each case that needs it.
    ready = [each for each in references if builds[each.program].state == "ready"]
    objections = objections_to(context, ready if problem.rules.use_answers else ())
    sound = (each for each in unchosen if _is_sound(context, each))
    cross_checkers = tuple(itertools.islice(sound, lacking))
    policy = AnswerPolicy(references, cross_checkers, objections=tuple(objections.items()))
    if must_be_trusted:
        policy.require_trusted()
    return policy


def _is_sound(context: Context, solution: Solution) -> bool:
    """Whether it builds, and passes the written cases."""
    is_ready = context.build([solution.program])[solution.program].state == "ready"
    return is_ready and not objections_to(context, [solution])


def no_answer(reference: Solution, case: Case, failure: Result) -> Result:
    """The JE of a case whose reference failed."""
    if failure.verdict is Verdict.JE:
        return failure
    cause, newline, remedy = failure.message.partition("\n")
    message = f"the reference {reference.name} gave no answer ({failure.verdict}): {cause}"
    if reference.reference_up_to != math.inf and reference.answers_for(case.size):
        message += (
            f". This input counts as size {case.size}, which is within its bound. The size is the "
            "input spec's size variable, or with no spec the first integer. If that is the wrong "
            "number, add 'input:' and 'size:' to judge.yaml; otherwise lower the bound"
        )
    elif failure.verdict is Verdict.TLE:
        message += ". Give it a bound: `judge: reference size <= N`"
    return failure._replace(verdict=Verdict.JE, message=message + newline + remedy)


def warn_of_clash(context: Context, solution: Solution, result: Result, answerer: str) -> None:
    """Warn if a reference fails on another's answer. Any file can call itself a reference."""
    # `answerer` is empty if no solution gave the answer.
    is_rival = solution.reference_up_to is not None and answerer not in ("", solution.name)
    is_surprise = result.verdict is not Verdict.JE and not is_permitted(solution, result)
    if is_rival and (is_surprise or result.verdict is Verdict.WA):
        context.warnings.add(
            f"{answerer} and {solution.name} are both references, and the answers came from "
            f"{answerer}. {solution.name} gets {result.verdict} on them, so one of them is wrong."
        )


def warn_of_clashes(
    context: Context, policy: AnswerPolicy, cases: Iterable[Case], judged: Iterable[SolutionOutcome]
) -> None:
    """Call `warn_of_clash` for each result. `cases` are as they were before being answered."""
    if len(policy.references) > 1:
        answerers = {case.name: who.name for case in cases if (who := policy.answering(case))}
        for outcome in judged:
            for result in outcome.results:
                warn_of_clash(context, outcome.solution, result, answerers.get(result.case, ""))


def answer_cases(
    context: Context, judge: CachedJudge, policy: AnswerPolicy, prepared: Prepared
) -> tuple[Prepared, Results]:
    """The cases with the answers that references give, and the references' own results."""
    cases, failures = {case.name: case for case in prepared.cases}, dict(prepared.failures)
    objections = dict(policy.objections)
    asked = [(policy.answering(case), case) for case in prepared.cases if case.name not in failures]
    for who, case in asked:
        if who and who.name in objections:
            failures[case.name] = Result(case.name, Verdict.JE, objections[who.name])
    trusted = [each for each in policy.references if each.name not in objections]
    work = [(each, [case for who, case in asked if who is each]) for each in trusted]
    results = judge.judge(work, "finding answers")
    for reference, its_cases in work:
        runs = [(case, results[reference.name][case.name]) for case in its_cases]
        shared = policy, reference, context.problem.limits
        for result in context.map("finding answers", as_answer, runs, *shared):
            name = result.case
            results[reference.name][name] = result
            if result.verdict is Verdict.AC:
                cases[name] = cases[name].answered(result.output, policy.answerer(reference))
            else:
                judge.forget(reference, cases[name])
                message = no_answer(reference, cases[name], result).message
                failures[name] = Result(name, Verdict.JE, message, stderr=result.stderr)
    return Prepared(tuple(cases.values()), failures), results


def as_answer(
    worker: Worker,
    run: tuple[Case, Result],
    policy: AnswerPolicy,
    reference: Solution,
    limits: Limits,
) -> Result:
    """A reference's run, as AC with the answer as its output, or as the way that it failed.

    It is JE if another reference with the same bound gets WA on that answer.
    """
    case, result = run
    if result.verdict.failed or result.verdict is Verdict.SKIPPED:
        return result
    if reference.is_blank:
        return with_ruling(result, Ruling(Verdict.WA, "the source file is empty"))
    # The output is None where an interactor's checker was content without an answer.
    answer = result.output or Blob()
    case = case._replace(answer=answer)
    if case.rules.checker and result.verdict is Verdict.UNCHECKED:
        # A checker may reject an output even with that as the answer.
        ruling = worker.check(case, answer, case.rules, limits)
        if ruling.verdict is not Verdict.AC:
            return with_ruling(result, ruling)
    for other in policy.level_with(reference):
        if other.name not in dict(policy.objections):
            second = worker.judge(case.job(other.program, limits))
            if second.verdict is Verdict.WA:
                message = (
                    f"{reference.name} and {other.name} are both references, and they disagree "
                    f"({second.message}). Name the right one with --reference, or under "
                    "'reference:' in judge.yaml"
                )
                return with_ruling(result, Ruling(Verdict.JE, message))
    accepted = Ruling(Verdict.AC, "as the reference, its output is the answer")
    return with_ruling(result, accepted)._replace(output=answer)
