"""An audit from start to end.

1. Judge the solutions on the cases, and time them for a suggested limit.
2. Make the search cases: more inputs, with their answers.
3. Look for the worst inputs of the correct solutions, and of those that should be too slow. In
   each group with conditions, look for an input that fails a wrong solution which passes it.
4. Run each correct solution's mutants on the cases, and the survivors on the search cases.
5. Shrink the counterexample of each hole.
6. With `--fix`, add a few cases that close the holes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cpjudge.blob import Blob
from cpjudge.commands.audit.fix import Closing, close_holes
from cpjudge.commands.audit.groups import GroupAudit
from cpjudge.commands.audit.mutant_check import check_mutant
from cpjudge.commands.audit.mutant_runs import MutatedSolution, run_mutants
from cpjudge.commands.audit.mutators import FAMILIES, mutations_of
from cpjudge.commands.audit.outcome import AuditOptions, AuditOutcome, MutantCounts, Survivor
from cpjudge.commands.audit.search_cases import SearchCases, make_search_cases
from cpjudge.commands.audit.shrinking import check_for, shrunk
from cpjudge.commands.audit.time_limit import advise
from cpjudge.commands.audit.worst_inputs import WorstInputs
from cpjudge.commands.run import RunOutcome, mention_left_out, run
from cpjudge.errors import JudgeError, listed
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.input_spec import size_range, unreached
from cpjudge.model import Case, Problem, Program, Solution, Verdict
from cpjudge.search.answers import choose_policy, is_correct_at_every_size
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline, map_until, spec_work_within
from cpjudge.search.expectations import SolutionOutcome
from cpjudge.search.findings import Finding
from cpjudge.search.generators import generators_of
from cpjudge.search.worst import WorstInput

# The most that each stage may take of the time that is left when it starts.
_TIMING_SHARE = 0.1
_BOUNDS_SHARE = 0.6
_SEARCH_CASES_SHARE = 0.5
_UNCAUGHT_SHARE = 0.25
_TOO_SLOW_SHARE = 0.4
_WORST_SHARE = 0.15
_GROUPS_SHARE = 0.4
_SHRINKING_SHARE = 0.2
_FIX_SHARE = 0.1
_QUICK_TO_START = ("c", "python")


def audit(context: Context, options: AuditOptions) -> AuditOutcome:
    """Raises JudgeError if the cases cannot be judged. Only `options.fix` writes anything.

    Once the solutions are judged and timed, Ctrl-C ends it with what has been found.
    """
    if options.fix and (reason := context.problem.format.advice.read_only):
        raise JudgeError(f"{reason} Run the audit without --fix.")
    work = _Audit(context, options)
    try:
        work.search()
        if options.fix:
            work.fix()
    except KeyboardInterrupt:
        return work.outcome()._replace(interrupted=True)
    return work.outcome()


class _Audit:
    """Each stage records what it learns at once, so that `outcome` holds at any moment."""

    def __init__(self, context: Context, options: AuditOptions) -> None:
        self.context, self.options = context, options
        self.end = Deadline(options.seconds)
        problem, spec = context.problem, context.problem.spec
        self.baseline = baseline = run(context, problem.solutions)
        _require_verdicts(baseline)
        judging_s = self.end.spent_s
        self.advice = advise(context, baseline, _TIMING_SHARE * self.end.left_s)
        self.gaps = mention_left_out(context)
        self.extremes = []
        self.groups = [GroupAudit(context, baseline, each) for each in problem.groups if each.spec]
        try:
            with spec_work_within(self.end.share(_BOUNDS_SHARE)):
                inputs = [case.input for case in baseline.cases]
                self.extremes = unreached(spec, inputs) if spec else []
                for group in self.groups:
                    group.check_bounds(self.extremes)
        except OutOfTimeError:
            self.gaps.append("time ran out before the bounds were checked")
        self.largest_lacks = [
            extreme
            for extreme in self.extremes
            if spec and (extreme.variable, extreme.end) == (spec.size, "high")
        ]
        passing = [judged for judged in baseline.solutions if judged.verdict is Verdict.AC]
        correct = [judged for judged in passing if judged.solution.should_pass]
        stand_ins = [
            judged.solution for judged in correct if is_correct_at_every_size(judged.solution)
        ]
        # By language and not by measured time, so that every audit has the same answers.
        stand_ins.sort(key=lambda each: each.program.language.family not in _QUICK_TO_START)
        self.policy = choose_policy(context, ())._replace(stand_ins=tuple(stand_ins))
        self.mutated, self.omissions = _to_mutate(baseline, correct)
        if judging_s > options.seconds / 2:
            self.omissions.append(
                f"Judging the solutions themselves took {judging_s:.1f} s of the time."
            )
        self.uncaught = [
            Survivor(judged.name, judged.solution.program, None, "unfinished")
            for judged in passing
            if not judged.as_expected
        ]
        self.worst: list[WorstInput] = []
        self.search_cases = SearchCases()
        self.smaller: dict[Program, Finding] = {}
        self.closing: Closing | None = None

    def search(self) -> None:
        context, options, policy, end = self.context, self.options, self.policy, self.end
        has_suspects = bool(self.mutated or self.uncaught)
        if has_suspects or (self.extremes and options.fix):
            # For the bounds alone, small inputs serve only where a validator refuses the spec's.
            rounds = options.rounds if has_suspects or context.problem.validators else 0
            asked, deadline = options._replace(rounds=rounds), end.share(_SEARCH_CASES_SHARE)
            self.search_cases = make_search_cases(context, policy, self.extremes, asked, deadline)
            self.omissions += (
                _lacking_inputs(context.problem, self.search_cases) if has_suspects else ()
            )
        self._search_uncaught(end.share(_UNCAUGHT_SHARE))
        if generators_of(context.problem):
            self._search_worst()
        self._search_groups(end.share(_GROUPS_SHARE))
        searching = end.share(1 - _FIX_SHARE * options.fix)
        reserve_s = _SHRINKING_SHARE * searching.left_s
        run_mutants(context, self.mutated, self.search_cases, policy, searching, reserve_s)
        for program, failure in shrunk(context, self.holes(), policy, searching):
            self.smaller[program] = failure

    def fix(self) -> None:
        context, holes = self.context, self.holes()
        self.closing = close_holes(context, holes, self.extremes, self.search_cases, self.end)
        for group in self.groups:
            self.closing = self.closing._replace(fix=self.closing.fix.joined(group.fix(self.end)))
        added, spec = self.closing.judged, context.problem.spec
        if not (added and spec and self.largest_lacks):
            return
        # A limit that was suggested without a case of the greatest size is now out of date.
        sizes = size_range(spec)
        if sizes and any(case.size == sizes[1] for case in added.cases):
            seconds = _TIMING_SHARE * self.end.left_s
            if advice := advise(context, _joined(self.baseline, added), seconds, self.worst):
                self.advice, self.largest_lacks = advice, []

    def holes(self) -> list[Survivor]:
        survivors = (each for score in self._scores() for each in score.survivors)
        return [each for each in (*self._shrunk(self.uncaught), *survivors) if each.counterexample]

    def _scores(self) -> tuple[MutantCounts, ...]:
        scores = (source.score(self.search_cases) for source in self.mutated if not source.obstacle)
        return tuple(score._replace(survivors=self._shrunk(score.survivors)) for score in scores)

    def outcome(self) -> AuditOutcome:
        baseline, closing = self.baseline, self.closing
        advice = self.advice and self.advice._replace(lacks_largest=bool(self.largest_lacks))
        if (
            advice
            and self.mutated
            and not any(each.outcomes or each.obstacle for each in self.mutated)
        ):
            advice = advice._replace(suggested_s=None)  # The budget was too small to rely on.
        warnings = self.context.warnings
        for source in self.mutated:
            source.warn(warnings)
        warnings.add(*_weaknesses(baseline))
        return AuditOutcome(
            self.context.problem,
            len(baseline.cases),
            self.end.spent_s,
            self._scores(),
            (*self._shrunk(self.uncaught), *(hole for each in self.groups for hole in each.holes)),
            (
                *(extreme.text for extreme in self.extremes),
                *(text for each in self.groups for text in each.unreached),
            ),
            advice,
            len(self.search_cases.cases),
            tuple(_surprises(baseline)),
            tuple(warnings),
            tuple(self._omissions()),
            closing and closing.fix,
            gaps=tuple(self.gaps),
        )

    def _search_uncaught(self, deadline: Deadline) -> None:
        """A solution that should fail and does not is a mutant that the setter wrote."""
        context = self.context
        checks = [
            check_for(context.problem, survivor, self.policy)._replace(
                search_cases=self.search_cases.cases
            )
            for survivor in self.uncaught
        ]
        context.progress.begin("wrong solutions", len(checks))
        outcomes = map_until(context.runner, deadline, check_mutant, checks, deadline)
        for place, survivor in enumerate(self.uncaught):
            outcome = next(outcomes, None)
            context.progress.advance()
            if outcome and outcome.counterexample:
                self.uncaught[place] = survivor._replace(
                    status="hole", counterexample=outcome.counterexample
                )
            elif outcome is None or outcome.state == "unfinished":
                self.gaps.append(
                    f"time ran out in the search for an input that {survivor.solution} fails"
                )

    def _search_worst(self) -> None:
        context, end, seed = self.context, self.end, self.options.seed
        search = WorstInputs(context, self.policy, self.baseline, seed)
        self.uncaught = search.with_too_slow_caught(self.uncaught, end.share(_TOO_SLOW_SHARE))
        self.worst = search.of_correct_solutions(end.share(_WORST_SHARE))
        if self.worst:
            self.advice = advise(context, self.baseline, _TIMING_SHARE * end.left_s, self.worst)

    def _search_groups(self, deadline: Deadline) -> None:
        groups = [group for group in self.groups if group.suspects]
        for done, group in enumerate(groups):
            if not group.search(self.policy, self.options, deadline.share(1 / len(groups[done:]))):
                self.gaps.append(f"time ran out in the search of the group {group.group.name}")

    def _shrunk(self, survivors: Sequence[Survivor]) -> tuple[Survivor, ...]:
        return tuple(
            o._replace(counterexample=self.smaller.get(o.program, o.counterexample))
            for o in survivors
        )

    def _omissions(self) -> Iterator[str]:
        yield from self.omissions
        for source in self.mutated:
            if source.obstacle:
                yield f"{source.solution.name} was not mutated: {source.obstacle}."
        if self.context.problem.spec is None:
            yield "Bounds were not checked, since the problem has no input spec."
        groups = self.context.problem.groups
        if names := [g.name for g in groups if g.is_shown and not (g.spec or g.collects)]:
            yield f"With no 'require', these groups have no bounds to check: {listed(names)}."
        if self.advice is None:
            yield "No time limit is suggested, since no solution that is correct at every size ran."


def _joined(first: RunOutcome, second: RunOutcome) -> RunOutcome:
    pairs = zip(first.solutions, second.solutions, strict=True)
    solutions = tuple(own._replace(results=own.results + more.results) for own, more in pairs)
    return first._replace(cases=first.cases + second.cases, solutions=solutions)


def _require_verdicts(baseline: RunOutcome) -> None:
    for judged in baseline.solutions:
        for result in judged.results:
            if result.verdict is Verdict.JE:
                raise JudgeError(
                    f"the cases cannot be audited, since {judged.name} gets JE on {result.case}: "
                    f"{result.message.rstrip('.')}. `judge run` shows more."
                )


def _should_fail(solution: Solution) -> bool:
    return any(rule.required and Verdict.AC not in rule.required for rule in solution.expectations)


def _to_mutate(
    baseline: RunOutcome, correct: Sequence[SolutionOutcome]
) -> tuple[list[MutatedSolution], list[str]]:
    """The solutions to mutate, and what to say about the others."""
    included = {data for each in baseline.problem.included for _, data in each.files}
    mutated, foreign, omissions = [], [], []
    first_with: dict[str, str] = {}
    for judged in correct:
        if (
            twin := first_with.setdefault(judged.solution.program.digest, judged.name)
        ) != judged.name:
            omissions.append(f"{judged.name} was not mutated: it is the same as {twin}.")
        elif judged.solution.program.language.family not in FAMILIES:
            foreign.append(judged.name)
        elif mutations := mutations_of(judged.solution.program, included):
            mutated.append(MutatedSolution(judged, baseline.cases, mutations))
        else:
            omissions.append(f"{judged.name} was not mutated: nothing to change was found in it.")
    if foreign:
        omissions.append(f"Only Python, C and C++ can be mutated, so not {listed(foreign)}.")
    if not correct:
        omissions.append("Nothing was mutated, since no correct solution passes the cases.")
    for judged in baseline.solutions:
        if judged.verdict is Verdict.SKIPPED:
            omissions.append(f"{judged.name} was skipped: {judged.results[0].message}")
    return mutated, omissions


def _surprises(baseline: RunOutcome) -> Iterator[str]:
    for judged in baseline.solutions:
        if judged.surprises:
            first = judged.surprises[0]
            yield f"{judged.name} gets {first.verdict} on {first.case}, which is not expected."
        elif not judged.as_expected:
            yield f"{judged.name}: {judged.shortfall}."


def _weaknesses(baseline: RunOutcome) -> Iterator[str]:
    twins: defaultdict[tuple[Blob, object], list[Case]] = defaultdict(list)
    for case in baseline.cases:
        twins[case.input, case.args].append(case)
    for group in twins.values():
        if len(group) > 1:
            yield f"duplicate cases: {listed([case.name for case in group])} have the same input."
    inputs = {case.name: case.input for case in baseline.cases}
    for judged in baseline.solutions:
        failed = [result.case for result in judged.results if result.verdict.failed]
        # After a TLE, the larger cases that were skipped would catch it too.
        ran_all = all(result.cpu_s is not None for result in judged.results)
        if (
            _should_fail(judged.solution)
            and ran_all
            and len({inputs[name] for name in failed}) == 1
        ):
            yield f"only one case catches {judged.name}: {failed[0]}."


def _lacking_inputs(problem: Problem, search_cases: SearchCases) -> Iterator[str]:
    if not generators_of(problem):
        yield "Survivors were not stress-tested, since there is no input spec and no generator."
    elif not search_cases.is_whole:
        yield "Time ran out while inputs were being made, so survivors met only some of them."
    elif not search_cases.cases:
        yield "Survivors were not stress-tested, since no valid input with an answer was made."
