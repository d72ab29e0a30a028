"""Bringing a case's stored answer up to date before it judges anyone.

| the answer came from            | it stands unless                                         |
| ------------------------------- | -------------------------------------------------------- |
| the user, for a written input   | always                                                   |
| the user, for a generated input | the input has changed under it. The case is then JE      |
| a reference                     | that has changed, or another has taken over, and answers |
| a reference that is gone        | two solutions that should pass agree on another          |
| solutions that should pass      | a reference answers, or one of them now disagrees        |
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.judging.cache import Cache
from cpjudge.judging.compare import compare
from cpjudge.model import Answerer, Case, Result, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.problems.solutions import find_answerer
from cpjudge.search.answers import AnswerPolicy, all_solutions, answer_cases, references_among
from cpjudge.search.cached_judge import CachedJudge
from cpjudge.search.cases import Prepared, prepare_cases
from cpjudge.search.context import Context, settings_for
from cpjudge.search.cross_check import NEEDED_TO_AGREE, can_cross_check, claims_to_be_right
from cpjudge.search.trust import objections_to

_NO_LONGER_FITS = (
    "the input no longer fits its answer: it is generated, and {}. The spec or the generator may "
    "have changed. Remove the case's 'output', or correct it"
)


def cases_to_judge(
    context: Context,
    solutions: Sequence[Solution] = (),
    patterns: Sequence[str] = (),
    needed_to_agree: int = NEEDED_TO_AGREE,
) -> Prepared:
    """As `prepare_cases`, with each stored answer up to date or taken away.

    With no other sign, an answer falls if `needed_to_agree` solutions agree against it.
    """
    prepared = prepare_cases(context, patterns)
    return with_current_answers(context, solutions, prepared, needed_to_agree)


def all_usable(context: Context, prepared: Prepared) -> tuple[Case, ...]:
    """The cases, for a command that cannot go on without every one of them."""
    for name, failure in prepared.failures.items():
        command = context.command("run", f"--case={name}")
        raise JudgeError(f"case '{name}' gets JE: {failure.message}. See: {command}")
    return prepared.cases


def with_current_answers(
    context: Context,
    solutions: Sequence[Solution],
    prepared: Prepared,
    needed_to_agree: int = NEEDED_TO_AGREE,
) -> Prepared:
    """Bring the stored answers up to date. `solutions` count beside the problem's own."""
    made = [case for case in prepared.cases if case.name not in prepared.failures]
    generated = [c for c in made if c.has_written_answer and c.input_from == "generator"]
    saved = [case for case in made if case.answered_by or (case.disputed and case.needs_answer)]
    if not (generated or saved):
        return prepared
    update = _Update(context, solutions, prepared, needed_to_agree)
    update.check_generated(generated)
    update.follow_references([c for c in saved if c.answered_by])
    update.hold_against_solutions([c for c in saved if c.answered_by])
    update.renew_disputes([update.cases[case.name] for case in saved])
    context.cache.save()
    return Prepared(tuple(update.cases.values()), update.failures)


class _Update:
    """The cases and their JEs, while the stored answers are brought up to date."""

    def __init__(
        self,
        context: Context,
        solutions: Sequence[Solution],
        prepared: Prepared,
        needed_to_agree: int,
    ) -> None:
        self._needed_to_agree = needed_to_agree
        self._gone: set[Answerer] = set()  # The references of saved answers that no longer exist.
        self.cases = {case.name: case for case in prepared.cases}
        self.failures = dict(prepared.failures)
        self._context, self._judge = context, CachedJudge(context)
        everyone = all_solutions(context, solutions)
        self._appointed = AnswerPolicy(references_among(context, everyone))
        self._passing = [each for each in everyone if can_cross_check(each)]

    def check_generated(self, cases: Sequence[Case]) -> None:
        """Give JE to each case whose generated input no longer fits its written answer."""
        if not cases:
            return
        problem = self._context.problem
        # This record is no result that `--no-cache` could make again, so it is read in any case.
        cache = Cache(settings_for(problem).cache)
        # By case and answer, it holds the digest of the input with which a solution last passed.
        # It is named by the inode, since a moved folder is the same problem and a copy is not.
        fitting = cache.file(f"inputs that fit their answers {problem.root.stat().st_ino}")
        for case in cases:
            assert case.answer is not None
            key, digest = f"{case.name} {case.answer.digest}", Blob(case.input.digest.encode())
            reference = self._appointed.reference_for(case.size)
            solutions = [*filter(None, [reference, *self._passing])]
            wrong: dict[str, Blob] = {}
            for solution in solutions:
                result = self._run(solution, case)
                if result.verdict is Verdict.AC:
                    if fitting.blob(key) != digest:
                        fitting.keep_blob(key, digest)
                    break
                if result.verdict is Verdict.WA and result.output is not None:
                    wrong[solution.name] = result.output
            else:  # No solution passed the case.
                if (reference and reference.name in wrong) or self._are_enough(wrong, case):
                    sign = f"the answer by {' and '.join([*wrong][:2])} is another"
                    self._fail(case, _NO_LONGER_FITS.format(sign))
                # The record counts only where there is no second solution to ask.
                elif len(solutions) < 2 and fitting.blob(key) not in (None, digest):
                    self._fail(case, _NO_LONGER_FITS.format("differs from when it last passed"))
        cache.save()

    def follow_references(self, cases: Sequence[Case]) -> None:
        """Have each answer given again by the reference that is now responsible for it."""
        # A case goes to today's reference for its size, or else to the one that gave its answer.
        remembered: dict[Answerer, list[Case]] = {}
        for case in cases:
            assert case.answered_by
            if reference := self._appointed.reference_for(case.size):
                remembered.setdefault(reference.as_answerer(), []).append(case)
            elif case.answered_by.is_reference:
                remembered.setdefault(case.answered_by, []).append(case)
        appointed = {each.as_answerer(): each for each in self._appointed.references}
        for answerer, its_cases in remembered.items():
            reference = appointed.get(answerer) or find_answerer(self._context.problem, answerer)
            if reference:
                self._follow(reference, its_cases, is_appointed=answerer in appointed)
            else:
                self._gone.add(answerer)

    def _follow(self, reference: Solution, cases: Sequence[Case], is_appointed: bool) -> None:
        """Have `reference` renew the answers that its present source did not give.

        It `is_appointed` if it is still a reference. If not, only the saved cases name it.
        """
        context, version = self._context, reference.as_answerer().version
        outdated = [c for c in cases if c.answered_by and c.answered_by.version != version]
        # A former reference gives no new answers in the sandbox, or if it is now expected to fail.
        if not is_appointed and (context.problem.sandbox or not claims_to_be_right(reference)):
            self.cases |= {case.name: case.unanswered() for case in outdated}
            return
        if self._judge.build([reference.program])[reference.program].state != "ready":
            if is_appointed:
                self.cases |= {case.name: case.unanswered() for case in outdated}
            return
        if reference.reference_up_to is None:  # Treat a former reference as an unbounded one.
            reference = reference._replace(reference_up_to=math.inf)
        if objection := objections_to(context, [reference]).get(reference.name):
            # A loose brute force is often rewritten for the next problem. That says nothing
            # against the answers of its earlier version.
            for case in cases:
                if is_appointed or case not in outdated:
                    self._fail(case.unanswered(), objection)
            return
        asked = Prepared(tuple(case.unanswered() for case in outdated), {})
        answered, _ = answer_cases(context, self._judge, AnswerPolicy((reference,)), asked)
        self.cases |= {case.name: case for case in answered.cases}
        self.failures |= answered.failures

    def hold_against_solutions(self, cases: Sequence[Case]) -> None:
        """Dispute each answer that has no reference behind it, if solutions now reject it."""
        for case in (self.cases[case.name] for case in cases):
            answerer = case.answered_by
            if case.answer is None or not answerer:
                continue
            if answerer.is_reference and answerer not in self._gone:
                continue
            wrong: dict[str, Blob] = {}
            for solution in self._passing:
                result = self._run(solution, case)
                if result.verdict is Verdict.WA and result.output:
                    wrong[solution.name] = result.output
            # One solution can dispute another's answer, but that of a lost reference takes more.
            if wrong and (not answerer.is_reference or self._are_enough(wrong, case)):
                side = answerer.name, case.answer
                self.cases[case.name] = case.unanswered()._replace(disputed=(side,))

    def _are_enough(self, outputs: dict[str, Blob], case: Case) -> bool:
        """Whether enough of these solutions pass the typed cases, and agree with each other."""
        if len(outputs) < self._needed_to_agree:
            return False
        solutions = [each for each in self._passing if each.name in outputs]
        objections = objections_to(self._context, solutions, with_generated=False)
        trusted = [output for name, output in outputs.items() if name not in objections]
        others = [] if case.rules.decider else trusted[1:]  # A checker allows several answers.
        differ = any(compare(trusted[0], each, case.rules.comparison) for each in others)
        return len(trusted) >= self._needed_to_agree and not differ

    def renew_disputes(self, cases: Sequence[Case]) -> None:
        """Replace each saved side of a dispute with what its solution prints today.

        A side is dropped if its solution no longer claims to be right, or the case has an answer.
        """
        for case in cases:
            sides = dict(case.disputed if case.needs_answer else ())
            for name in [*sides]:
                answerer = Answerer(name, is_reference=False)
                if solution := find_answerer(self._context.problem, answerer):
                    result = self._run(solution, case)
                    if result.verdict is Verdict.UNCHECKED and result.output is not None:
                        sides[name] = result.output
                    if not claims_to_be_right(solution):
                        del sides[name]
            self.cases[case.name] = case._replace(disputed=tuple(sides.items()))

    def _run(self, solution: Solution, case: Case) -> Result:
        return self._judge.judge([(solution, [case])], "checking answers")[solution.name][case.name]

    def _fail(self, case: Case, message: str) -> None:
        self.cases[case.name] = case
        self.failures[case.name] = Result(case.name, Verdict.JE, message)
