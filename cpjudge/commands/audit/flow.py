"""An audit from start to end.

1. Judge the solutions on the cases, time them for a suggested limit, and check the bounds.
2. Make the search cases: more inputs, with their answers.
3. Look for an input that breaks each wrong solution which passes the cases, or all of a group's.
   Look for the worst inputs of the correct solutions, and of those that should be too slow.
4. Run each correct solution's mutants on the cases, and the survivors on the search cases.
5. Shrink the counterexample of each hole.
6. With `--fix`, add a few cases that close the holes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cpjudge.commands.audit.checks import doubt_from
from cpjudge.commands.audit.fix import LEAST_FOR_BOUNDS_S, close_holes
from cpjudge.commands.audit.mutants import choose_to_mutate, run_mutants
from cpjudge.commands.audit.outcome import AuditOptions, AuditOutcome, Fix, MutantCounts
from cpjudge.commands.audit.parts import Part
from cpjudge.commands.audit.search_cases import make_search_cases
from cpjudge.commands.audit.time_limit import advise
from cpjudge.commands.run import RunOutcome, mention_left_out, run
from cpjudge.errors import JudgeError, listed
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.input_spec import size_range
from cpjudge.model import Verdict
from cpjudge.problems.problem import Solution
from cpjudge.search.answers import choose_policy, is_correct_at_every_size
from cpjudge.search.budget import Budget
from cpjudge.search.context import Context
from cpjudge.search.generators import generators_of
from cpjudge.search.worst.search import Worst, WorstSearch, search_each
from cpjudge.search.worst.sources import sources_for

# The most that each stage may take of the time that is left when it starts.
_TIMING_SHARE = 0.1
_BOUNDS_SHARE = 0.6
_SEARCH_CASES_SHARE = 0.5
_WRONG_SOLUTIONS_SHARE = 0.25
_TOO_SLOW_SHARE = 0.4
_WORST_SHARE = 0.15
_GROUPS_SHARE = 0.4
_GROUP_SEARCH_SHARE = 0.7
_FIX_SHARE = 0.1
_QUICK_TO_START = ("c", "python")  # Families of languages.
_LEAST_WORST_SEARCHES = 3  # For the slowest of the correct solutions.
_WORST_SEARCH_S = 2.0  # More of them are searched if each can have this long.


def audit(context: Context, options: AuditOptions) -> AuditOutcome:
    """Grade the cases. Raises JudgeError if they cannot be judged. Only `fix` writes anything.

    Once the solutions are judged and timed, Ctrl-C ends it with what has been found.
    """
    if options.fix and (reason := context.problem.format.advice.read_only):
        raise JudgeError(f"{reason} Run the audit without --fix.")
    work = _Audit(context, options)
    with work.budget.catching_ctrl_c():
        work.check_bounds()
        work.search()
        if options.fix:
            work.add_cases()
    return work.outcome()


class _Audit:
    """An audit's stages. Each records what it learns at once, so `outcome` holds at any moment."""

    def __init__(self, context: Context, options: AuditOptions) -> None:
        self.context, self.options, problem = context, options, context.problem
        self.budget = Budget(context, options.seconds)
        self.baseline = baseline = run(context, problem.solutions)
        _require_verdicts(context, baseline)
        judging_s = self.budget.spent_s
        self.advice = advise(context, baseline, _TIMING_SHARE * self.budget.left_s)
        self.not_checked = mention_left_out(context)
        self.notes: list[str] = []  # They become the outcome's `omissions`.
        correct = [
            each
            for each in baseline.solutions
            if each.verdict is Verdict.AC and each.solution.should_pass
        ]
        # The first of these gives the answer where no reference can.
        fallbacks = [each.solution for each in correct if is_correct_at_every_size(each.solution)]
        # They go by language and not by measured time, so that every audit has the same answers.
        fallbacks.sort(key=lambda each: each.program.language.family not in _QUICK_TO_START)
        policy = choose_policy(context, solutions=())
        self.policy = policy = policy._replace(fallbacks=tuple(fallbacks))
        self.whole = Part(context, policy, baseline)
        # Nothing but its conditions says which inputs a group is meant to hold.
        self.groups = [Part(context, policy, baseline, g) for g in problem.groups if g.spec]
        self.mutated = choose_to_mutate(baseline, correct, self.notes)
        for source in self.mutated:  # Each mutant counts as "not reached" until it is run.
            for mutant in source.todo:
                self.whole.record(mutant)
        for each in baseline.solutions:
            if each.verdict is Verdict.SKIPPED:
                self.notes.append(f"{each.name} was skipped: {each.results[0].message}")
        if judging_s > options.seconds / 2:
            self.notes.append(
                f"Judging the solutions themselves took {judging_s:.1f} s of the time."
            )
        self.worst: list[Worst] = []
        self.lacks_largest = False  # No case has the greatest size.
        self.fix: Fix | None = None

    def check_bounds(self) -> None:
        budget = self.budget.share(_BOUNDS_SHARE, LEAST_FOR_BOUNDS_S)
        try:
            for part in (self.whole, *self.groups):
                part.check_bounds(budget, self.whole)
        except OutOfTimeError:
            self.not_checked.append("time ran out before the bounds were checked")
        self.lacks_largest = any(map(self.whole.is_greatest_size, self.whole.extremes))

    def search(self) -> None:
        """Take the module's steps 2 to 5, each with its share of the time that is left."""
        budget, whole, options = self.budget, self.whole, self.options
        if whole.suspects or (whole.extremes and options.fix):
            # For the bounds alone, small inputs serve only where a validator refuses the spec's.
            rounds = options.rounds if whole.suspects or self.context.problem.validators else 0
            self.make_search_cases(whole, budget, rounds)
        if whole.suspects:
            self.notes += self.why_not_searched()
        share = budget.share(_WRONG_SOLUTIONS_SHARE)
        for each in whole.search_solutions(share, "wrong solutions"):
            self.not_checked.append(
                f"time ran out in the search for an input that {each.solution} fails"
            )
        if generators_of(self.context.problem):
            self.search_too_slow(budget.share(_TOO_SLOW_SHARE))
            self.search_correct(budget.share(_WORST_SHARE))
        groups = [part for part in self.groups if part.suspects]
        for part, share in budget.share(_GROUPS_SHARE).share_between(groups):
            self.search_group(part, share)
        rest = budget.share(1 - _FIX_SHARE if options.fix else 1)
        # `run_mutants` shortens its budget to leave time for shrinking, so it gets a copy.
        run_mutants(rest.share(1), whole, self.mutated, self.notes)
        whole.shrink_holes(rest)

    def make_search_cases(self, part: Part, budget: Budget, rounds: int) -> None:
        # This is not `budget.share`, since a group's part has a context of its own.
        own = Budget(part.context, _SEARCH_CASES_SHARE * budget.left_s)
        seed = self.options.seed
        part.search_cases = make_search_cases(own, self.policy, part.extremes, rounds, seed)

    def why_not_searched(self) -> Iterator[str]:
        if not generators_of(self.context.problem):
            yield "Survivors were not stress-tested, since there is no input spec and no generator."
        elif not self.whole.search_cases.is_whole:
            yield "Time ran out while inputs were being made, so survivors met only some of them."
        elif not self.whole.search_cases.cases:
            yield "Survivors were not stress-tested, since no valid input with an answer was made."

    def search_group(self, part: Part, budget: Budget) -> None:
        assert part.group
        self.make_search_cases(part, budget, self.options.rounds)
        name = part.group.name
        unfinished = part.search_solutions(budget.share(_GROUP_SEARCH_SHARE), f"group {name}")
        part.shrink_holes(budget)
        if unfinished or not part.search_cases.is_whole:
            self.not_checked.append(f"time ran out in the search of the group {name}")

    def search_too_slow(self, budget: Budget) -> None:
        """Look for an input that stops each solution which should be too slow, but passes."""
        unbroken = {
            each.solution: each
            for each in self.whole.suspects
            if not (each.mutation or each.counterexample)
        }
        slow = [
            each
            for each in self.context.problem.solutions
            if each.name in unbroken and any(Verdict.TLE in r.required for r in each.expectations)
        ]
        for worst in self.worst_inputs(budget, slow, climbs=True):
            find = worst.find
            if find.verdict is Verdict.TLE and not find.case.needs_answer:
                suspect = unbroken[find.solution.name]
                self.whole.record(suspect._replace(status="hole", counterexample=find))

    def search_correct(self, budget: Budget) -> None:
        """Find the worst inputs of the correct solutions, and suggest a limit from those."""
        slowest_s = {each.name: each.slowest_s for each in self.baseline.solutions}
        correct = sorted(self.policy.fallbacks, key=lambda each: -slowest_s[each.name])
        count = max(_LEAST_WORST_SEARCHES, int(budget.left_s / _WORST_SEARCH_S))
        # A search that does not climb tries only the shapes that are known to be slow.
        self.worst = self.worst_inputs(budget, correct[:count], climbs=False)
        for worst in self.worst:
            find, name = worst.find, worst.name
            if find.dispute:
                self.context.warnings.add(doubt_from(find))
            elif find.verdict.failed:
                self.context.warnings.add(
                    f"{name} gets {find.verdict} on a valid input: {find.source}. "
                    f"`{self.context.command('worst', name)}` shows it."
                )
        if self.worst:
            seconds = _TIMING_SHARE * self.budget.left_s
            self.advice = advise(self.context, self.baseline, seconds, self.worst)

    def worst_inputs(
        self, budget: Budget, solutions: Sequence[Solution], climbs: bool
    ) -> list[Worst]:
        if not solutions:
            return []
        sources, seed = sources_for(self.context, with_cases=False), self.options.seed
        searches = [
            WorstSearch(budget, sources, self.policy, each, seed=seed, climbs=climbs)
            for each in solutions
        ]
        try:
            search_each(budget, searches)
        except JudgeError as error:  # A generator that fails is a warning here, as elsewhere.
            self.context.warnings.add(str(error))
        return [search.best() for search in searches]

    def add_cases(self) -> None:
        """Close the holes of the problem and of its groups, and suggest a limit again if needed."""
        self.fix, added = close_holes(self.budget, self.whole)
        for part in self.groups:
            self.fix = self.fix.joined(close_holes(self.budget, part)[0])
        spec = self.context.problem.spec
        sizes = size_range(spec) if spec and self.lacks_largest else None
        # A limit that was suggested without a case of the greatest size is now out of date.
        if added and sizes and any(case.size == sizes[1] for case in added.cases):
            seconds, judged = _TIMING_SHARE * self.budget.left_s, _joined(self.baseline, added)
            if advice := advise(self.context, judged, seconds, self.worst):
                self.advice, self.lacks_largest = advice, False

    def outcome(self) -> AuditOutcome:
        problem, warnings = self.context.problem, self.context.warnings
        mutants = defaultdict(list)
        for suspect in self.whole.suspects:
            if suspect.mutation:
                mutants[suspect.solution].append(suspect)
        scores = [MutantCounts(name, tuple(own)) for name, own in mutants.items()]
        advice = self.advice and self.advice._replace(lacks_largest=self.lacks_largest)
        statuses = {each.status for each in self.whole.suspects if each.mutation}
        if advice and statuses == {"not reached"}:
            advice = advice._replace(suggested_s=None)  # The budget was too small to rely on.
        for score in scores:
            warnings.add(*score.warnings())
        warnings.add(*_weaknesses(self.baseline))
        wrong_solutions = [each for each in self.whole.suspects if not each.mutation]
        unreached = [extreme.text for extreme in self.whole.extremes]
        for part in self.groups:
            assert part.group
            wrong_solutions += part.holes
            unreached += [f"group {part.group.name}: {each.text}" for each in part.extremes]
        return AuditOutcome(
            problem,
            cases=len(self.baseline.cases),
            seconds=self.budget.spent_s,
            scores=tuple(scores),
            uncaught=tuple(wrong_solutions),
            unreached=tuple(unreached),
            advice=advice,
            inputs=len(self.whole.search_cases.cases),
            surprises=tuple(_surprises(self.baseline)),
            warnings=tuple(warnings),
            omissions=(*self.notes, *self.notes_on_the_problem()),
            fix=self.fix,
            interrupted=self.budget.interrupted,
            not_checked=tuple(self.not_checked),
        )

    def notes_on_the_problem(self) -> Iterator[str]:
        problem = self.context.problem
        if problem.spec is None:
            yield "Bounds were not checked, since the problem has no input spec."
        if names := [g.name for g in problem.groups if g.is_shown and not (g.spec or g.collects)]:
            yield f"With no 'require', these groups have no bounds to check: {listed(names)}."
        if self.advice is None:
            yield "No time limit is suggested, since no solution that is correct at every size ran."


def _joined(first: RunOutcome, second: RunOutcome) -> RunOutcome:
    """The same solutions, on the cases of both."""
    pairs = zip(first.solutions, second.solutions, strict=True)
    solutions = tuple(own._replace(results=own.results + more.results) for own, more in pairs)
    return first._replace(cases=first.cases + second.cases, solutions=solutions)


def _require_verdicts(context: Context, baseline: RunOutcome) -> None:
    """Raise if any run ended in a JE, since that says nothing of what the cases catch."""
    for judged in baseline.solutions:
        for result in judged.results:
            if result.verdict is Verdict.JE:
                raise JudgeError(
                    f"the cases cannot be audited, since {judged.name} gets JE on {result.case}: "
                    f"{result.message.rstrip('.')}. `{context.command('run')}` shows more."
                )


def _surprises(baseline: RunOutcome) -> Iterator[str]:
    """A sentence for each solution that is not as expected."""
    for judged in baseline.solutions:
        if judged.surprises:
            first = judged.surprises[0]
            yield f"{judged.name} gets {first.verdict} on {first.case}, which is not expected."
        elif not judged.as_expected:
            yield f"{judged.name}: {judged.complaint}."


def _weaknesses(baseline: RunOutcome) -> Iterator[str]:
    """Warn of cases with the same input, and of wrong solutions that only one input catches."""
    by_input = defaultdict(list)
    for case in baseline.cases:
        by_input[case.input, case.args].append(case.name)
    for names in by_input.values():
        if len(names) > 1:
            yield f"duplicate cases: {listed(names)} have the same input."
    inputs = {case.name: case.input for case in baseline.cases}
    for judged in baseline.solutions:
        rules = judged.solution.expectations
        should_fail = any(rule.required and Verdict.AC not in rule.required for rule in rules)
        failed = [result.case for result in judged.results if result.verdict.failed]
        # After a TLE, the larger cases that were skipped would catch it too.
        ran_all = all(result.cpu_s is not None for result in judged.results)
        if should_fail and ran_all and len({inputs[name] for name in failed}) == 1:
            yield f"only one case catches {judged.name}: {failed[0]}."
