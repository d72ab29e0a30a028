"""One wrong program on one worker: do the cases catch it, and if not, does another input?"""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.commands.audit.outcome import Status, Suspect
from cpjudge.commands.audit.search_cases import TimedCase
from cpjudge.execution.commands import DEBUG_FACTOR
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Program, Result, Verdict
from cpjudge.problems.problem import Problem, Solution
from cpjudge.search.answers import AnswerPolicy
from cpjudge.search.findings import Finding
from cpjudge.search.inputs import InputRules
from cpjudge.search.trials import TrialSetup, confirm, shortened

_MOST_JUDGE_ERRORS = 3
_SLOWER_NOW = 1.25  # If the original's limit would now be this much longer, the mutant runs again.
_WHERE = "on a valid input. `judge stress` looks for such inputs."
# Overflow is not checked: it wraps on every judge, so a case does catch it.
_SANITIZER_FLAGS = ("-fsanitize=address,bounds,return", "-fno-sanitize-recover=all")
# A sanitizer's report of a bad address, a bad index or a missing return, but not of an abort.
_BAD_ACCESS = re.compile(
    rb"ERROR: AddressSanitizer(?!: (?:ABRT|ILL))|runtime error: (?:index|execution reached)"
)


class Check(NamedTuple):
    """A wrong program, with the inputs to run it on."""

    suspect: Suspect
    setup: TrialSetup  # Its solutions are the wrong program, and then a mutant's original.
    wanted: frozenset[Verdict] = frozenset()  # The failures that count. By default, any does.
    cases: Sequence[TimedCase] = ()  # Those to run it on now.
    passed: Sequence[Case] = ()  # The problem's cases, if a mutant has passed them.
    if_passed: Status = "unfinished"  # The suspect's status if it passes all of `cases`.

    @classmethod
    def of(cls, problem: Problem, suspect: Suspect, policy: AnswerPolicy) -> Check:
        original = next(each for each in problem.solutions if each.name == suspect.solution)
        # A trial tells solutions apart by their names.
        wrong = Solution(dataclasses.replace(suspect.program, name=f"{original.name}, changed"))
        solutions = (wrong, original) if suspect.mutation else (wrong,)
        setup = TrialSetup(InputRules.of(problem), solutions, policy, keeps_to_bounds=False)
        if suspect.mutation or suspect.group:
            return cls(suspect, setup)
        # A wrong solution must fail in the way that its directives require.
        required = (verdict for rule in original.expectations for verdict in rule.required)
        return cls(suspect, setup, frozenset(required))

    @property
    def wrong(self) -> Solution:
        return self.setup.solutions[0]

    @property
    def original(self) -> Solution | None:
        return self.setup.solutions[1] if self.suspect.mutation else None

    def run(self, worker: Worker, case: Case, usual_s: float) -> Result:
        """Run the wrong program under a short limit."""
        limits = shortened(self.setup.inputs.limits, max(usual_s, self.suspect.start_s))
        return worker.judge(case.job(self.wrong.program, limits, second_chance=False))


def try_cases(worker: Worker, check: Check) -> Suspect:
    """Run a mutant on the problem's own cases, until one kills it."""
    suspect, build, errors = check.suspect, worker.build(check.wrong.program), []
    if build.state == "failed":
        return suspect._replace(status="not built")
    if build.state != "ready":
        return suspect._replace(status="not judged", error=build.message)
    for case, usual_s in check.cases:
        result = check.run(worker, case, usual_s)
        if result.verdict is Verdict.TLE:
            result = _beside_original(worker, check, TimedCase(case, usual_s), result)
        if result.verdict is Verdict.JE:
            errors.append(result.message)
            if len(errors) == _MOST_JUDGE_ERRORS:
                break
        elif result.verdict.failed:
            status: Status = "timed out" if result.verdict is Verdict.TLE else "killed"
            return suspect._replace(status=status, killed_by=case.name)
    if errors:
        return suspect._replace(status="not judged", error=errors[0])
    return suspect._replace(status=check.if_passed)


def search(worker: Worker, check: Check) -> Suspect:
    """Run a survivor on other inputs, until one is proven to break it."""
    for case, usual_s in check.cases:
        result = check.run(worker, case, usual_s)
        if not result.verdict.failed:
            continue
        suspect = prove(worker, check, Finding(check.wrong, case, result))
        if suspect.status not in ("hole", "flaky"):
            check = check._replace(suspect=suspect)  # It may have gained an `error` or a `doubt`.
            continue
        if _passes_by_luck(worker, check):
            return suspect._replace(status="undefined", counterexample=None)
        return suspect
    return check.suspect._replace(status=check.if_passed)


def prove(worker: Worker, check: Check, failure: Finding) -> Suspect:
    """The suspect as a hole if the failure is real, and is its own fault."""
    suspect, limits = check.suspect, check.setup.inputs.limits
    if failure.verdict is Verdict.JE:
        return suspect._replace(error=failure.result.message)
    is_wanted = not check.wanted or failure.verdict in check.wanted
    # A TLE under the short limit may turn into a wanted verdict under the real one.
    if not is_wanted and failure.verdict is not Verdict.TLE:
        return suspect
    trial = confirm(worker, failure, check.setup)  # It runs again, under the problem's limits.
    for other in trial.failures:
        if other.solution != check.wrong:  # A solution that passes the cases fails here too.
            return suspect._replace(doubt=suspect.doubt or doubt_from(other))
    again = trial.finding_of(check.wrong)
    assert again
    if again.case.needs_answer:  # It could not be added to the cases.
        return suspect
    if failure.verdict is Verdict.TLE and again.verdict is not Verdict.TLE:  # The limit was short.
        return prove(worker, check, again) if again.verdict.failed else suspect
    if failure.verdict is Verdict.TLE:
        # The case must catch it on a faster day too, and must pass the original on a slower one.
        own = check.original and trial.finding_of(check.original)
        is_near_limit = own and (own.result.cpu_s or 0) > limits.time_s / 2
        if is_near_limit or not (is_wanted and again.result.stopped):
            return suspect
    # A mutant that has passed this very input as one of the cases fails only at times.
    has_just_passed = any(
        (case.input, case.answer, case.args) == (again.case.input, again.case.answer, ())
        for case in check.passed
    )
    if has_just_passed or not trial.failure_like(failure):
        return suspect._replace(status="flaky")
    return suspect._replace(status="hole", counterexample=again)


def doubt_from(failure: Finding) -> str:
    """A warning that a solution which passes every case has failed another input."""
    if failure.dispute:
        return f"{' and '.join(failure.names)} pass every case, but disagree {_WHERE}"
    # A reference that fails is recorded as a JE, with its own verdict in `reference_got`.
    verdict = failure.reference_got or failure.verdict
    return f"{failure.solution.name} passes every case, but itself gets {verdict} {_WHERE}"


def _beside_original(worker: Worker, check: Check, timed: TimedCase, too_slow: Result) -> Result:
    """Run the original on a case where its mutant got TLE, and return the mutant's result.

    The TLE stands unless the original has become slower too.
    """
    assert check.original
    case, limits = timed.case, check.setup.inputs.limits
    short = shortened(limits, timed.usual_s)
    roomy = limits._replace(time_s=max(limits.time_s, short.time_s))
    own = worker.judge(case.job(check.original.program, roomy, second_chance=False))
    if own.verdict.failed:
        message = f"{check.original.name} passed {case.name} once, and then got {own.verdict}"
        return Result(case.name, Verdict.JE, message)
    if shortened(limits, own.cpu_s or 0).time_s > _SLOWER_NOW * short.time_s:
        return check.run(worker, case, own.cpu_s or 0)
    return too_slow


def _passes_by_luck(worker: Worker, check: Check) -> bool:
    """Whether one of the cases already makes the mutant, and not the original, misuse memory.

    Where such a mutant fails depends on the compiler and the allocator, so another case would
    not catch it on another judge.
    """
    mutant, original, limits = check.wrong.program, check.original, check.setup.inputs.limits
    if not original or mutant.language.family != "c" or not mutant.language.debug_flags:
        return False
    language = mutant.language._replace(flags=(*mutant.language.flags, *_SANITIZER_FLAGS))
    checked = dataclasses.replace(mutant, language=language)
    control = dataclasses.replace(checked, files=original.program.files)  # The original, checked.
    roomy = limits._replace(
        time_s=limits.time_s * DEBUG_FACTOR, memory_mib=limits.memory_mib * DEBUG_FACTOR
    )

    def misuses_memory(program: Program, case: Case) -> bool:
        result = worker.judge(case.job(program, roomy, second_chance=False))
        return bool(_BAD_ACCESS.search(result.stderr))

    try:
        for case in sorted(check.passed, key=lambda case: case.input.size):
            if misuses_memory(checked, case):
                return not misuses_memory(control, case)
        return False
    finally:
        worker.discard(checked)
