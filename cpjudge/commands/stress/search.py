"""The search for counterexamples.

1. Build the solutions and the generators, and decide who gives the answers. With no generator and
   no spec, guess a spec from the cases.
2. Try the cases whose answers the user wrote. Then play the schedule's rounds until one has a
   failure, or the budget is spent.
3. Shrink the failure, take its solution out, and go on for the others. A solution that was only too
   slow stays in, since a wrong answer tells its author more. Its TLE is shrunk last.
   An input on which the problem's own programs fail is set aside, and reported if nothing else is.
4. If nothing failed, try the other cases that are written out.
"""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence

from cpjudge.blob import Blob
from cpjudge.commands.run import mention_left_out, require_solutions
from cpjudge.commands.stress import evidence
from cpjudge.commands.stress.judge_errors import JudgeErrors
from cpjudge.commands.stress.outcome import Coverage, StressOptions, StressOutcome
from cpjudge.errors import JudgeError, RefereeError
from cpjudge.input_spec import InvalidInput, literals_in
from cpjudge.judging.worker import unbuilt
from cpjudge.model import Case, Problem, Solution, Verdict
from cpjudge.problems.solutions import choose_solutions
from cpjudge.search.accepted import AcceptedInputs, ValidInput
from cpjudge.search.answers import AnswerPolicy, choose_policy, warn_of_rival
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline
from cpjudge.search.findings import Finding, save_finding
from cpjudge.search.generators import (
    SMALL_BYTES,
    Generator,
    InputRequest,
    SpecGenerator,
    Undrawable,
    generators_of,
    usable_generators,
)
from cpjudge.search.guessing import generators_to_search_with
from cpjudge.search.inputs import InputRules, Refused, size_of
from cpjudge.search.rounds import Round, RoundSetup, play_all
from cpjudge.search.schedule import Schedule, sizes_for
from cpjudge.search.shrinking import FailureShrinker
from cpjudge.search.stored_answers import all_usable, with_current_answers
from cpjudge.search.trust import prepare_some

# For solutions that the user did not name. Not a time, or the failures would depend on the cores.
_ROUNDS_AFTER_A_FAILURE = 300
_MOST_SKIPPED_IN_A_ROW = 300  # Ends a search that has no time limit.
_MOST_CASES_TO_CHANGE = 100
_TLE_SHRINKING_SHARE = 0.15  # Of the usual time, beside a failure that tells more.
_CASES_SHARE = 0.1  # Of the budget, added for the problem's own cases.
_LEAST_CASES_S = 0.5


def solutions_to_stress(problem: Problem, names: Sequence[str]) -> tuple[Solution, ...]:
    """Those that are named; by default, all that are expected to pass."""
    solutions = choose_solutions(problem, names)
    if names or not solutions:
        return solutions
    if passing := tuple(solution for solution in solutions if solution.should_pass):
        return passing
    raise JudgeError(
        f"no solution is expected to pass. Name the one to test: judge stress {solutions[0].name}"
    )


def stress(
    context: Context, solutions: Sequence[Solution], options: StressOptions
) -> StressOutcome:
    """The solutions need not be the problem's own, nor on disk.

    The same seed gives the same counterexamples on any number of cores, time allowing. Ctrl-C gives
    an outcome that is marked `interrupted`. Raises JudgeError if there is nothing to make inputs
    from, or a generator is at fault.
    """
    require_solutions(context.problem, solutions)
    search = _Search(context, solutions, options)
    try:
        search.run()
    except KeyboardInterrupt:
        return search.outcome()._replace(interrupted=True, shortfall="")
    return search.outcome()


class _Search:
    def __init__(
        self, context: Context, solutions: Sequence[Solution], options: StressOptions
    ) -> None:
        problem = context.problem
        self.context, self.options = context, options
        self.failures: list[Finding] = []
        self.gaps: list[str] = []
        if not options.named:
            self.gaps += mention_left_out(context)
        self.cases = [case for case in problem.cases if isinstance(case, Case)]
        generators = self.choose_generators()
        self.guess = next(
            (g.spec for g in generators if isinstance(g, SpecGenerator) and g.is_guess), None
        )
        # Everything is built side by side here, so the steps that follow only look builds up.
        helpers = [program for generator in generators for program in generator.programs]
        context.build([*(solution.program for solution in solutions), *helpers])
        policy = AnswerPolicy()
        if problem.rules.use_answers:
            # A reference's own failure can be shrunk, since it then answers for nobody else.
            is_alone = bool(options.given) and len(solutions) == 1
            policy = choose_policy(context, solutions, with_witnesses=True, must_be_trusted=False)
            if is_alone and [name for name, _ in policy.objections] == [solutions[0].name]:
                others = tuple(each for each in policy.references if each != solutions[0])
                policy = policy._replace(references=others, objections=())
            policy.require_trusted()
        self.setup = self.first_setup = RoundSetup(
            InputRules.of(problem),
            self.runnable(solutions),
            policy._replace(any_difference_counts=True),
            within_bounds=len(solutions) > 1 or not options.named,
            max_size=options.max_size,
        )
        # One that was asked for, or is the only one, must fail aloud rather than be left out.
        usable = [] if options.generators else usable_generators(context, generators)
        self.generators = usable or generators
        self.coverage = Coverage()
        self.errors = JudgeErrors(self.coverage)
        self.unshrunk: list[tuple[int, InputRequest, RoundSetup]] = []  # TLEs, by their place.
        self.stopwatch = Deadline()

    def choose_generators(self) -> list[Generator]:
        problem, options = self.context.problem, self.options
        if options.given:
            return generators_of(problem)
        return generators_to_search_with(self.context, options.generators)

    def runnable(self, solutions: Sequence[Solution]) -> tuple[Solution, ...]:
        """Those that are built. One that does not compile is a failure already."""
        context = self.context
        builds = context.build(solution.program for solution in solutions)
        for solution in solutions:
            name, build = solution.name, builds[solution.program]
            if build.state == "missing" and not self.options.named:
                context.warnings.add(f"{name} is left out: {build.message}")
                self.gaps.append(f"{name} was left out")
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
        options = self.options
        if options.given:
            self.try_cases(options.given, Deadline())
        elif options.written_cases:
            self.try_cases_and_rounds()
        else:
            self.try_rounds()
        for place, request, setup in self.unshrunk:
            name = self.failures[place].solution.name
            is_only = sum(name in failure.names for failure in self.failures) == 1
            self.shrink(place, request, setup, 1 if is_only else _TLE_SHRINKING_SHARE)

    def try_cases_and_rounds(self) -> None:
        options, solutions = self.options, self.setup.solutions
        cases_s = max(_LEAST_CASES_S, _CASES_SHARE * min(options.search_s, 60))
        later = [case for case in self.cases if not case.has_written_answer]
        # A reference has met these already, and one that is expected to fail is known to.
        if self.guess or any(s.should_pass and s.reference_up_to is None for s in solutions):
            written = [case for case in self.cases if case.has_written_answer]
            self.try_cases(written, Deadline(cases_s), with_references=False)
        else:
            later = self.cases
        self.try_rounds()
        if not (self.failures or (not self.guess and (options.generators or options.rounds))):
            saved = prepare_some(self.context, [c for c in later if c.answered_by or c.disputed])
            current = all_usable(with_current_answers(self.context, solutions, saved))
            cases = {case.name: case for case in (*later, *current)}
            self.try_cases([*cases.values()], Deadline(cases_s))

    def try_rounds(self) -> None:
        context, options = self.context, self.options
        checked_up_to = self.setup.policy.greatest_size(self.setup.solutions)
        sizes = sizes_for(context.problem, options.max_size, checked_up_to, self.guess)
        learns = any(each.draws_from_spec for each in self.generators) and not options.uniform
        accepted = AcceptedInputs(self.valid_cases()) if learns else None
        generators = [self.with_literals(each) if learns else each for each in self.generators]
        last_round, left_s = options.rounds, options.search_s
        schedule = Schedule(
            context, generators, sizes, options.seed, options.uniform, accepted, left_s
        )
        errors, seen = self.errors, 0
        while self.has_work and left_s > 0:
            if len(self.failures) > seen and not (options.named or options.rounds):
                seen, last_round = (
                    len(self.failures),
                    self.coverage.rounds + _ROUNDS_AFTER_A_FAILURE,
                )
            deadline = Deadline(left_s)
            if (failing := self.next_failing(schedule, last_round, deadline)) is None:
                break
            left_s = deadline.left_s  # Shrinking has a budget of its own.
            if errors.are_too_many:
                break
            if failing.failures[0].reference_was_slow:
                schedule.lower_sizes(failing)
                continue
            if any(failure.verdict is Verdict.TLE for failure in failing.failures):
                schedule.prefer_small_values(failing)
            self.settle(failing, self.coverage.rounds, schedule.passed_over)
        if (errors.are_too_many or not self.failures) and (first := errors.take_first()):
            self.settle(*first, schedule.passed_over)

    def with_literals(self, generator: Generator) -> Generator:
        if not isinstance(generator, SpecGenerator):
            return generator
        programs = (*self.setup.solutions, *self.setup.policy.references)
        literals = literals_in(generator.spec, (each.program.text for each in programs))
        return dataclasses.replace(generator, literals=literals)

    def valid_cases(self) -> Iterator[ValidInput]:
        short = (case.input for case in self.cases if case.input.size <= SMALL_BYTES)
        for data in itertools.islice(short, _MOST_CASES_TO_CHANGE):
            with contextlib.suppress(InvalidInput):
                yield ValidInput(data, size_of(self.setup.inputs.spec or self.guess, data))

    def next_failing(
        self, schedule: Schedule, last_round: int | None, deadline: Deadline
    ) -> Round | None:
        """An input that is skipped is not a round, so another is made in its place."""
        context, coverage = self.context, self.coverage
        shown_s, skipped, has_ended = 0.0, 0, False
        total = last_round - coverage.rounds if last_round else deadline.seconds
        context.progress.begin("stress", total)
        while coverage.rounds != last_round and not (deadline.passed or has_ended):
            has_ended = True
            wanted = last_round - coverage.rounds if last_round else None
            requests = itertools.islice(schedule.requests(deadline), wanted)
            rounds = play_all(context.runner, self.setup, requests, deadline)
            with contextlib.closing(rounds):
                for played in rounds:
                    has_ended = False
                    schedule.add(played)
                    self.count(played)
                    step = bool(played.digest) if last_round else deadline.spent_s - shown_s
                    context.progress.advance(step, f"{coverage.rounds:,} rounds")
                    shown_s, skipped = shown_s + step, 0 if played.digest else skipped + 1
                    if played.failures and not self.errors.can_pass_over(played):
                        return played
                    if skipped == _MOST_SKIPPED_IN_A_ROW and deadline.seconds == math.inf:
                        return None
        return None

    def try_cases(
        self, cases: Sequence[Case], deadline: Deadline, with_references: bool = True
    ) -> None:
        context = self.context
        left = [InputRequest(case=case) for case in sorted(cases, key=lambda c: c.input.size)]
        while left and self.has_work:
            context.progress.begin("cases", len(left))
            solutions = (
                s
                for s in self.setup.solutions
                if with_references or s not in self.setup.policy.references
            )
            setup = self.setup._replace(solutions=tuple(solutions))
            rounds = play_all(context.runner, setup, left[:], deadline)
            with contextlib.closing(rounds):
                for played in rounds:
                    del left[0]
                    self.count(played)
                    context.progress.advance()
                    if played.failures:
                        break
                else:
                    return
            self.settle(played, None)

    @property
    def has_work(self) -> bool:
        if not self.failures:
            return bool(self.setup.solutions)
        if self.options.fail_fast or any(f.result.verdict is Verdict.JE for f in self.failures):
            return False
        # A reference that is left alone has nothing to be checked against.
        return any(s.reference_up_to is None or not s.should_pass for s in self.setup.solutions)

    def count(self, played: Round) -> None:
        generator, coverage = played.request.generator, self.coverage
        if isinstance(played.bad_input, Refused):
            coverage.refused += 1
            coverage.distinct_refused.add(played.bad_input.digest)
            coverage.last_refusal = str(played.bad_input)
        elif isinstance(played.bad_input, Undrawable) and generator:
            if not (coverage.by_generator[generator.name] or self.guess):
                raise played.bad_input
            coverage.undrawable += 1
        elif played.bad_input:
            raise played.bad_input
        elif played.digest:
            coverage.add(played)
        elif played.cut is not None and played.took_s > max(1, self.options.search_s / 4):
            doing = f"with {played.cut} still running" if played.cut else "still being made"
            self.gaps.append(f"time ran out on an input {doing} after {played.took_s:.0f} s")

    def settle(self, played: Round, number: int | None, passed_over: int = 0) -> None:
        """Shrink the round's failures, and take their solutions out of the search."""
        start, request, setup = len(self.failures), played.request, self.setup
        self.failures += [
            failure._replace(
                source=request.source,
                round=number,
                rounds_to_repeat=number and number + passed_over,
                first_size=failure.case.size,
                first_bytes=failure.case.input.size,
            )
            for failure in played.failures
        ]
        for place, failure in enumerate(played.failures, start):
            warn_of_rival(self.context, failure.solution, failure.result, failure.reference)
            if failure.verdict is Verdict.TLE:
                self.unshrunk.append((place, request, setup))
            else:
                self.shrink(place, request, setup)
        failed = {name for failure in self.failures for name in failure.names}
        wrong = {n for each in self.failures if each.verdict is not Verdict.TLE for n in each.names}

        def without(group: Sequence[Solution], names: set[str]) -> tuple[Solution, ...]:
            return tuple(solution for solution in group if solution.name not in names)

        # One that has failed must not go on giving answers either.
        policy = setup.policy._replace(
            references=without(setup.policy.references, failed),
            witnesses=without(setup.policy.witnesses, failed),
        )
        self.setup = setup._replace(
            solutions=without(setup.solutions, wrong),
            policy=policy,
            known_slow=frozenset(failed - wrong),
        )

    def shrink(
        self, place: int, request: InputRequest, setup: RoundSetup, share: float = 1
    ) -> None:
        if self.options.shrink_seconds:
            shrinker = FailureShrinker(
                self.context, setup, self.failures[place], request, self.generators, may_guess=True
            )
            try:
                shrinker.run(share * self.options.shrink_seconds)
            finally:
                self.failures[place] = shrinker.best

    def outcome(self) -> StressOutcome:
        context, policy, seconds = self.context, self.first_setup.policy, self.stopwatch.spent_s
        failures = _one_for_each_solution(self.failures)
        if self.options.save:
            failures = [save_finding(context, each, "stress") for each in failures]
        facts = self.coverage, self.options, self.only_references
        context.warnings.add(*self.coverage.warnings())
        context.warnings.add(*self.errors.warnings())
        if self.only_references and self.is_unchecked and not failures:
            context.warnings.add(
                "only the reference ran, so only crashes and limits could be found."
            )
        return StressOutcome(
            context.problem,
            self.first_setup.solutions,
            self.options.seed,
            seconds,
            self.coverage,
            tuple(failures),
            tuple(solution.name for solution in (*policy.references, *policy.witnesses)),
            tuple(context.warnings),
            "" if failures else evidence.shortfall_of(*facts),
            gaps=tuple(
                dict.fromkeys([*self.gaps, *(() if failures else evidence.gaps_in(*facts))])
            ),
            guessed=self.guess is not None,
        )

    @property
    def only_references(self) -> bool:
        return all(each.reference_up_to is not None for each in self.first_setup.solutions)

    @property
    def is_unchecked(self) -> bool:
        return evidence.is_unchecked(self.coverage, self.options)


def _one_for_each_solution(failures: Sequence[Finding]) -> list[Finding]:
    """A solution's TLE goes beside its other failure, if it has one."""
    slow = {each.solution.name: each for each in failures if each.verdict is Verdict.TLE}
    others = [
        each._replace(too_slow_on=slow.pop(each.solution.name, None))
        for each in failures
        if each.verdict is not Verdict.TLE
    ]
    return [*others, *slow.values()]
