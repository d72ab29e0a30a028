"""The search for counterexamples.

1. Build the solutions and the generators, and decide who gives the answers. With no generator and
   no spec, guess a spec from the cases.
2. Try the cases whose answers the user wrote. Then play the schedule's rounds until one has a
   failure, or the budget is spent.
3. Shrink the failure, take its solution out, and go on for the others. A solution that was only too
   slow stays in, since a wrong answer tells its author more. Its TLE is shrunk last.
   An input on which the problem's own programs fail is set aside, and reported if nothing else is.
4. If nothing failed, try the other cases that are written out.
5. If still nothing has, report a doubtful failure: one on a guessed input that is smaller than
   every case, or a crash on one that may break the statement.
"""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import math
from collections.abc import Container, Iterator, Sequence

from cpjudge.blob import Blob
from cpjudge.commands.run import mention_left_out, require_solutions
from cpjudge.commands.stress.coverage import Coverage
from cpjudge.commands.stress.outcome import StressOptions, StressOutcome
from cpjudge.errors import JudgeError, RefereeError
from cpjudge.input_spec import InvalidInput, literals_in
from cpjudge.input_spec.check.reader import is_valid
from cpjudge.judging.worker import unbuilt
from cpjudge.model import Case, Verdict
from cpjudge.problems.problem import Problem, Solution
from cpjudge.problems.solutions import choose_solutions
from cpjudge.problems.statements import statement_of
from cpjudge.search.accepted import AcceptedInputs, ValidInput
from cpjudge.search.answers import AnswerPolicy, choose_policy, warn_of_clash
from cpjudge.search.budget import Budget
from cpjudge.search.context import Context
from cpjudge.search.findings import Finding, save_finding
from cpjudge.search.generators import (
    SMALL_BYTES,
    Generator,
    SpecGenerator,
    generators_of,
    usable_generators,
)
from cpjudge.search.guessing import generators_to_search_with, kept_to_cases
from cpjudge.search.inputs import InputRequest, InputRules, Refused, Undrawable, size_of
from cpjudge.search.schedule import MEDIUM, Schedule, sizes_for
from cpjudge.search.shrinking import Shrinker
from cpjudge.search.stored_answers import all_usable, with_current_answers
from cpjudge.search.trials import Trial, TrialSetup, try_inputs
from cpjudge.search.trust import prepare_some

# For solutions that the user did not name. Not a time, or the failures would depend on the cores.
_ROUNDS_AFTER_A_FAILURE = 300
_MOST_SKIPPED_IN_A_ROW = 300  # Ends a search that has no time limit.
_MOST_CASES_TO_CHANGE = 100
_TLE_SHRINKING_SHARE = 0.15  # Of the usual time, beside a failure that tells more.
_CASES_SHARE = 0.1  # Of the budget, for the problem's own cases: once before, and once after.
_CASES_RANGE_S = 0.5, 6.0


def solutions_to_stress(problem: Problem, names: Sequence[str]) -> tuple[Solution, ...]:
    """The solutions that are named; by default, all that are expected to pass."""
    solutions = choose_solutions(problem, names)
    if names or not solutions:
        return solutions
    if passing := tuple(solution for solution in solutions if solution.should_pass):
        return passing
    raise JudgeError(
        f"no solution is expected to pass. Name the one to test, such as {solutions[0].name}."
    )


def stress(
    context: Context, solutions: Sequence[Solution], options: StressOptions
) -> StressOutcome:
    """Look for an input that breaks each solution. They need not be the problem's own.

    The same seed gives the same counterexamples on any number of cores, time allowing. Ctrl-C gives
    an outcome that is marked `interrupted`. Raises JudgeError if there is nothing to make inputs
    from, or a generator is at fault.
    """
    require_solutions(context.problem, solutions)
    search = _Search(context, solutions, options)
    with search.clock.catching_ctrl_c():
        search.run()
    return search.outcome()


class _Search:
    """One stress run. Making it takes the first step, and `outcome` holds at any moment."""

    def __init__(
        self, context: Context, solutions: Sequence[Solution], options: StressOptions
    ) -> None:
        problem = context.problem
        self.context, self.options = context, options
        self.failures: list[Finding] = []
        self.unshrunk: list[tuple[int, TrialSetup]] = []  # Each TLE, by its place in `failures`.
        self.doubtful: list[Finding] = []  # The failures on one input, for step 5.
        self.not_checked = [] if options.named else mention_left_out(context)
        self.cases = [case for case in problem.cases if isinstance(case, Case)]
        if options.given:
            generators = generators_of(problem)
        else:
            # Validators will refuse an input that is too large, even if they showed no bound.
            size = options.max_size or (MEDIUM if problem.validators else None)
            generators = generators_to_search_with(context, options.generators, size)
            generators = [kept_to_cases(context, each) for each in generators]
        guesses = (g for g in generators if isinstance(g, SpecGenerator) and g.is_guess)
        self.guesser = next(guesses, None)
        self.guess = self.guesser.spec if self.guesser else None
        widest = (self.guesser.below_cases if self.guesser else None) or self.guess
        # Everything is built side by side here, so the steps that follow only look builds up.
        programs = [program for generator in generators for program in generator.programs]
        context.build([*(solution.program for solution in solutions), *programs])
        policy = _policy_for(context, solutions, options)
        # `setup` loses solutions as they fail. `first_setup` keeps them all, for the outcome.
        self.setup = self.first_setup = TrialSetup(
            # A generator of the user's need not keep to the guess, which then has no size for it.
            InputRules.of(problem)._replace(guess=widest if len(generators) == 1 else None),
            self.built(solutions),
            policy._replace(any_difference_counts=True),
            # A bounded reference that the user named alone is tried past its bound too.
            keeps_to_bounds=len(solutions) > 1 or not options.named,
            max_size=options.max_size,
        )
        # A generator with no toolchain is left out. If it was asked for, or all are so, it raises.
        usable = [] if options.generators else usable_generators(context, generators)
        self.generators = usable or generators
        self.coverage = Coverage(len(options.given), options.rounds)
        self.clock = Budget(context)  # It runs through shrinking too.

    def built(self, solutions: Sequence[Solution]) -> tuple[Solution, ...]:
        """Build the solutions, and return those that can run. A CE is a failure already."""
        builds = self.context.build(solution.program for solution in solutions)
        for solution in solutions:
            name, build = solution.name, builds[solution.program]
            if build.state == "missing" and not self.options.named:
                self.context.warnings.add(f"{name} is left out: {build.message}")
                self.not_checked.append(f"{name} was left out")
            elif build.state == "failed":
                result = unbuilt("stress", build)
                self.failures.append(Finding(solution, Case("stress", Blob()), result))
            elif build.state != "ready":
                raise RefereeError(f"{name} cannot be run: {build.message}", build.log)
        ready = tuple(each for each in solutions if builds[each.program].state == "ready")
        if not ready and not self.failures:
            raise JudgeError(f"no solution can run: {builds[solutions[0].program].message}")
        return ready

    def run(self) -> None:
        """Search, and then shrink the TLEs, which `take` has put off."""
        if self.options.given:
            self.try_cases(Budget(self.context), self.options.given)
        else:
            self.try_cases_and_rounds()
            if self.doubtful and not self.failures:
                self.take(self.doubtful, Budget(self.context))
        for place, setup in self.unshrunk:
            name = self.failures[place].solution.name
            is_only = sum(name in failure.names for failure in self.failures) == 1
            self.shrink(place, setup, 1 if is_only else _TLE_SHRINKING_SHARE)

    def try_cases_and_rounds(self) -> None:
        """Try the cases with written answers, then generated inputs, and then the other cases."""
        context, options, solutions = self.context, self.options, self.setup.solutions
        least_s, most_s = _CASES_RANGE_S
        cases_s = max(least_s, min(_CASES_SHARE * options.search_s, most_s))
        # The cases in `first` are tried before the rounds, and those in `later` after them.
        before, first, later = Budget(context, cases_s), [], self.cases
        # The written cases need not come first for references, which have met them already, or
        # for solutions that are expected to fail.
        if self.guess or any(s.should_pass and s.reference_up_to is None for s in solutions):
            first = [case for case in self.cases if case.has_written_answer]
            later = [case for case in self.cases if not case.has_written_answer]
        if not self.guess and (options.generators or options.rounds):
            later = []  # The user asked for particular generated inputs.
        self.try_cases(before, first, with_references=False)
        rounds_s = options.search_s - before.spent_s - (cases_s if later else 0)
        self.try_rounds(Budget(context, max(rounds_s, options.search_s / 2)))
        if later and not self.failures:
            # An answer that a program gave, or a stored dispute, may be out of date.
            saved = prepare_some(context, [c for c in later if c.answered_by or c.disputed])
            current = all_usable(context, with_current_answers(context, solutions, saved))
            by_name = {case.name: case for case in (*later, *current)}
            self.try_cases(Budget(context, cases_s), list(by_name.values()))

    def try_cases(
        self, budget: Budget, cases: Sequence[Case], with_references: bool = True
    ) -> None:
        """Try the cases, the shortest first, and take each failure."""
        left = [InputRequest(case=case) for case in sorted(cases, key=lambda c: c.input.size)]
        while left and self.has_work and not budget.ran_out():
            budget.begin("cases", len(left))
            setup, failures = self.setup, []
            if not with_references:
                others = (each for each in setup.solutions if each not in setup.policy.references)
                setup = setup._replace(solutions=tuple(others))
            # A failure changes the setup, so the cases that are left then start again with it.
            with contextlib.closing(try_inputs(budget, setup, left[:])) as trials:
                for trial in trials:
                    del left[0]
                    self.count(trial)
                    budget.advance()
                    if failures := trial.failures:
                        break
            self.take(failures, budget)

    def try_rounds(self, budget: Budget) -> None:
        """Play the schedule's rounds. Take each failure, and avoid inputs that are too slow."""
        schedule, coverage = self.schedule(budget), self.coverage
        while self.has_work and (trial := self.next_surprise(budget, schedule, self.last_round)):
            number = coverage.rounds
            is_below = trial.request.is_below_cases and not self.follows_guess(trial)
            request = trial.request._replace(is_below_cases=is_below)
            # To reach this input again, a search must also play those that there was no time for.
            repeat = number + schedule.passed_over
            failures = [
                each._replace(
                    request=request, source=request.source, round=number, rounds_to_repeat=repeat
                )
                for each in trial.failures
            ]
            if is_below:
                schedule.goes_below_cases = False
                self.doubtful = [each for each in failures if each.verdict is not Verdict.JE]
            elif failures and all(map(self.is_doubtful_crash, failures)):
                self.doubtful = self.doubtful or failures
            elif not failures:  # The budget cut the trial off.
                schedule.spare_everyone(trial)
            elif all(each.verdict is Verdict.JE for each in failures):
                error = failures[0]
                if schedule.reference_limits and error.reference_got is Verdict.TLE:
                    # Its own message would name a limit that the user never set.
                    message = f"the reference {error.solution.name} was too slow"
                    error = error._replace(result=error.result._replace(message=message))
                coverage.judge_errors.append(error)
                if coverage.has_too_many_errors:
                    break
                if error.reference_was_slow:
                    schedule.spare_reference(trial)
            else:
                if any(each.verdict is Verdict.TLE for each in failures):
                    schedule.prefer_small_values(trial)
                self.take(failures, budget)
        if (errors := coverage.serious_errors) and (
            coverage.has_too_many_errors or not self.failures
        ):
            coverage.judge_errors = []  # One is reported as a failure, so they need no warning.
            self.take([errors[0]], budget)

    def is_doubtful_crash(self, failure: Finding) -> bool:
        """Whether it is a crash on an input that may break a statement that was read in part.

        Right programs crash on invalid inputs, so a wrong answer is worth waiting for.
        """
        problem, guess = self.context.problem, self.guesser.guess if self.guesser else None
        is_crash = failure.verdict is Verdict.RE and failure.may_be_invalid
        if not (is_crash and guess and self.first_setup.policy.references):
            return False
        return guess.is_partial and bool(statement_of(problem, self.context.warnings))

    def follows_guess(self, trial: Trial) -> bool:
        return bool(self.guess and trial.case and is_valid(self.guess, trial.case.input.read()))

    def schedule(self, budget: Budget) -> Schedule:
        setup, options = self.setup, self.options
        checked_up_to = setup.policy.greatest_size(setup.solutions)
        sizes = sizes_for(
            self.context.problem, options.max_size, checked_up_to, self.guess, is_exact=False
        )
        draws = any(each.draws_from_spec for each in self.generators)
        to_change = AcceptedInputs(self.valid_cases()) if draws else None
        generators = [self.with_literals(each) for each in self.generators]
        return Schedule(budget, generators, sizes, options.seed, to_change)

    def with_literals(self, generator: Generator) -> Generator:
        """Let the spec draw the numbers and words that the solutions' sources hold."""
        if not isinstance(generator, SpecGenerator):
            return generator
        solutions = (*self.setup.solutions, *self.setup.policy.references)
        literals = literals_in(generator.spec, (each.program.text for each in solutions))
        return dataclasses.replace(generator, literals=literals)

    def valid_cases(self) -> Iterator[ValidInput]:
        """The problem's short inputs that meet the spec, for the search to make changes to."""
        short = (case.input for case in self.cases if case.input.size <= SMALL_BYTES)
        for data in itertools.islice(short, _MOST_CASES_TO_CHANGE):
            with contextlib.suppress(InvalidInput):
                yield ValidInput(data, size_of(self.setup.inputs.spec or self.guess, data))

    def next_surprise(self, budget: Budget, schedule: Schedule, last: int | None) -> Trial | None:
        """Play rounds until one fails or is cut off. None if the search ends first.

        `last` is the number of the last round, if there is one. An input that is skipped is not a
        round, so another is made in its place.
        """
        coverage, skipped = self.coverage, 0
        budget.begin("stress", last - coverage.rounds if last else None)
        has_more = True  # False once a whole pass has given no trial.
        while has_more and coverage.rounds != last:
            has_more = False
            wanted = last - coverage.rounds if last else None
            requests = itertools.islice(schedule.requests(), wanted)
            short = schedule.reference_limits
            setup = self.setup._replace(reference_limits=short or self.setup.inputs.limits)
            with contextlib.closing(try_inputs(budget, setup, requests)) as trials:
                for trial in trials:
                    has_more = True
                    schedule.add(trial)
                    self.count(trial)
                    budget.advance(f"{coverage.rounds:,} rounds", steps=1 if trial.case else 0)
                    # `cut_in` is set for a trial that was cut off, as any is when time runs out.
                    if trial.failures or (trial.cut_in is not None and not budget.ran_out()):
                        return trial
                    skipped = 0 if trial.case else skipped + 1
                    if skipped == _MOST_SKIPPED_IN_A_ROW and math.isinf(budget.seconds):
                        return None
                    if schedule.reference_limits != short:
                        break
        return None

    @property
    def last_round(self) -> int | None:
        """The number of the round with which the search ends; None if only time ends it."""
        if self.options.rounds or self.options.named or not self.failures:
            return self.options.rounds
        return (self.failures[-1].round or 0) + _ROUNDS_AFTER_A_FAILURE

    @property
    def has_work(self) -> bool:
        """Whether another input could still show something new."""
        if not self.failures:
            return bool(self.setup.solutions)
        if self.options.fail_fast or any(each.verdict is Verdict.JE for each in self.failures):
            return False
        # A reference that is left alone has nothing to be checked against.
        return any(s.reference_up_to is None or not s.should_pass for s in self.setup.solutions)

    def count(self, trial: Trial) -> None:
        """Add the trial to the coverage. Raises ProblemError if it shows a broken problem."""
        error, generator = trial.bad_input, trial.request.generator
        # A failed draw is only bad luck if the generator has worked before. Nor is a guessed spec
        # the problem's fault.
        has_worked = self.guess or (generator and self.coverage.by_generator[generator.name])
        is_unlucky = isinstance(error, Refused) or (isinstance(error, Undrawable) and has_worked)
        if error and not is_unlucky:
            raise error
        self.coverage.add(trial)
        # An input that was cut off is worth a mention only if it used much of the search's time.
        if trial.cut_in is not None and trial.took_s > max(1, self.options.search_s / 4):
            self.not_checked.append(trial.why_cut_off)

    def take(self, failures: Sequence[Finding], budget: Budget) -> None:
        """Keep one input's failures, shrink them, and take their solutions out of the search."""
        start, setup = len(self.failures), self.setup
        for failure in failures:
            warn_of_clash(self.context, failure.solution, failure.result, failure.reference)
            case, source = failure.case, failure.request.source
            self.failures.append(
                failure._replace(source=source, first_size=case.size, first_bytes=case.input.size)
            )
        for place, failure in enumerate(failures, start):
            if failure.verdict is Verdict.TLE:
                self.unshrunk.append((place, setup))
            else:
                with budget.paused():  # Shrinking has a budget of its own.
                    self.shrink(place, setup)
        failed = {name for failure in self.failures for name in failure.names}
        wrong = {n for each in self.failures if each.verdict is not Verdict.TLE for n in each.names}
        policy = setup.policy._replace(  # A solution that has failed must not give answers.
            references=_without(setup.policy.references, failed),
            cross_checkers=_without(setup.policy.cross_checkers, failed),
        )
        self.setup = setup._replace(
            solutions=_without(setup.solutions, wrong),
            policy=policy,
            known_slow=frozenset(failed - wrong),
        )

    def shrink(self, place: int, setup: TrialSetup, share: float = 1) -> None:
        """Shrink `failures[place]`, in this share of the time that one failure may take."""
        if self.options.shrink_seconds:
            budget = Budget(self.context, share * self.options.shrink_seconds)
            failure = self.failures[place]
            shrinker = Shrinker(budget, setup, failure, self.generators, may_guess=True)
            try:
                shrinker.run()
            finally:
                self.failures[place] = shrinker.best

    def outcome(self) -> StressOutcome:
        context, coverage, setup = self.context, self.coverage, self.first_setup
        seconds = self.clock.spent_s
        failures = _one_for_each_solution(self.failures or self.doubtful)  # Ctrl-C skips step 5.
        if self.options.save:
            failures = [save_finding(context, each, "stress") for each in failures]
        context.warnings.add(*coverage.warnings(setup.inputs.size_name))
        only_references = all(each.reference_up_to is not None for each in setup.solutions)
        no_evidence = ""
        if failures and all(map(self.is_doubtful_crash, failures)):
            no_evidence = "the only failure is a crash, on an input that may break the statement."
        elif not failures:
            self.not_checked += coverage.not_checked(only_references)
            no_evidence = coverage.why_no_evidence(only_references)
            if only_references and coverage.has_checked_nothing:
                context.warnings.add(
                    "only the reference ran, so only crashes and limits could be found."
                )
        return StressOutcome(
            context.problem,
            setup.solutions,
            self.options.seed,
            seconds,
            coverage,
            counterexamples=tuple(failures),
            checked_against=tuple(
                each.name for each in (*setup.policy.references, *setup.policy.cross_checkers)
            ),
            warnings=tuple(context.warnings),
            why_no_verdict="" if self.clock.interrupted else no_evidence,
            interrupted=self.clock.interrupted,
            not_checked=tuple(dict.fromkeys(self.not_checked)),
            spec_generator=self.guesser,
            size_name=setup.inputs.size_name,
        )


def _policy_for(
    context: Context, solutions: Sequence[Solution], options: StressOptions
) -> AnswerPolicy:
    """Decide who gives the answers. Raises JudgeError if a reference fails a written case."""
    if not context.problem.rules.use_answers:
        return AnswerPolicy()
    policy = choose_policy(context, solutions, with_cross_checkers=True, must_be_trusted=False)
    names = [each.name for each in solutions]
    # A reference's own failure on a given input can be shrunk, since it answers for nobody else.
    # `objections` names each reference that fails a written case.
    if options.given and len(names) == 1 and [name for name, _ in policy.objections] == names:
        return policy._replace(references=_without(policy.references, names), objections=())
    policy.require_trusted()
    return policy


def _without(solutions: Sequence[Solution], names: Container[str]) -> tuple[Solution, ...]:
    return tuple(solution for solution in solutions if solution.name not in names)


def _one_for_each_solution(failures: Sequence[Finding]) -> list[Finding]:
    """The failures, with a solution's TLE put inside its other failure if it has one."""
    slow = {each.solution.name: each for each in failures if each.verdict is Verdict.TLE}
    others = [
        each._replace(too_slow_on=slow.pop(each.solution.name, None))
        for each in failures
        if each.verdict is not Verdict.TLE
    ]
    return [*others, *slow.values()]
