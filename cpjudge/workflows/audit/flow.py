"""An audit from start to end."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.model import Case, Problem, Program, Solution, Verdict
from cpjudge.spec import unreached
from cpjudge.workflows.audit.campaign import Subject, run_campaign
from cpjudge.workflows.audit.clock import Deadline, map_until
from cpjudge.workflows.audit.fix import Closing, close_holes
from cpjudge.workflows.audit.mutators import FAMILIES, mutations_of
from cpjudge.workflows.audit.oracles import Oracles
from cpjudge.workflows.audit.outcome import AuditOutcome, Options, Proof, Survivor
from cpjudge.workflows.audit.probes import Probes, make_probes
from cpjudge.workflows.audit.proofs import shrunk, trial_of
from cpjudge.workflows.audit.time_limit import advise
from cpjudge.workflows.audit.trial import try_mutant
from cpjudge.workflows.context import Context
from cpjudge.workflows.run import RunOutcome, SolutionOutcome, run

# The most that each stage may take of the time that is left when it starts.
_TIMING_SHARE = 0.1
_PROBES_SHARE = 0.5
_UNCAUGHT_SHARE = 0.25
_SHRINKING_SHARE = 0.2
_FIX_SHARE = 0.1
_LISTED = 4


def audit(context: Context, options: Options) -> AuditOutcome:
    """Raises JudgeError if the cases cannot be judged. Only `options.fix` writes anything.

    Once the solutions are judged and timed, Ctrl-C ends it with what has been found.
    """
    if options.fix and context.problem.cases_folder is None:
        raise JudgeError("cases cannot be added to a Kattis package. Run the audit without --fix.")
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

    def __init__(self, context: Context, options: Options) -> None:
        self.context, self.options = context, options
        self.started = time.monotonic()
        self.end = Deadline.after(options.seconds)
        problem, spec = context.problem, context.problem.spec
        self.baseline = baseline = run(context, problem.solutions)
        _require_verdicts(baseline)
        judging_s = time.monotonic() - self.started
        self.advice = advise(context, baseline, _TIMING_SHARE * self.end.left_s)
        self.extremes = unreached(spec, [case.input for case in baseline.cases]) if spec else []
        self.largest_lacks = [
            one for one in self.extremes if spec and (one.variable, one.end) == (spec.size, "high")
        ]
        passing = [one for one in baseline.solutions if one.verdict is Verdict.AC]
        correct = [one for one in passing if one.solution.should_pass]
        self.oracles = Oracles.of(baseline, [one.solution for one in correct])
        self.subjects, self.omissions = _subjects(baseline, correct)
        if judging_s > options.seconds / 2:
            self.omissions.append(
                f"Judging the solutions themselves took {judging_s:.1f} s of the time."
            )
        self.uncaught = [
            Survivor(one.name, one.solution.program, None, "unfinished")
            for one in passing
            if not one.as_expected
        ]
        self.probes = Probes()
        self.smaller: dict[Program, Proof] = {}
        self.closing: Closing | None = None

    def search(self) -> None:
        context, options, oracles, end = self.context, self.options, self.oracles, self.end
        has_suspects = bool(self.subjects or self.uncaught)
        if has_suspects or (self.extremes and options.fix):
            # For the bounds alone, small inputs serve only where a validator refuses the spec's.
            rounds = options.rounds if has_suspects or context.problem.validators else 0
            asked, deadline = options._replace(rounds=rounds), end.share(_PROBES_SHARE)
            self.probes = make_probes(context, oracles, self.extremes, asked, deadline)
            self.omissions += _lacking_inputs(context.problem, self.probes) if has_suspects else ()
        self._search_uncaught(end.share(_UNCAUGHT_SHARE))
        searching = end.share(1 - _FIX_SHARE * options.fix)
        reserve_s = _SHRINKING_SHARE * searching.left_s
        run_campaign(context, self.subjects, self.probes, oracles, searching, reserve_s)
        for program, proof in shrunk(context, self.outcome().proven, oracles, searching):
            self.smaller[program] = proof

    def fix(self) -> None:
        context, holes = self.context, self.outcome().proven
        self.closing = close_holes(context, holes, self.extremes, self.probes, self.end)
        added, spec = self.closing.judged, context.problem.spec
        if not (added and spec and self.largest_lacks):
            return
        # A limit that was suggested without a case of the greatest size is now out of date.
        if self.largest_lacks[0] not in unreached(spec, [case.input for case in added.cases]):
            seconds = _TIMING_SHARE * self.end.left_s
            if advice := advise(context, _joined(self.baseline, added), seconds):
                self.advice, self.largest_lacks = advice, []

    def outcome(self) -> AuditOutcome:
        baseline, closing = self.baseline, self.closing
        scores = [one.score(self.probes) for one in self.subjects if not one.obstacle]
        warnings = [
            *baseline.warnings,
            *self.probes.warnings,
            *(line for subject in self.subjects for line in subject.warnings()),
            *_weaknesses(baseline),
            *(closing.warnings if closing else ()),
        ]
        return AuditOutcome(
            self.context.problem,
            len(baseline.cases),
            time.monotonic() - self.started,
            tuple(one._replace(survivors=self._shrunk(one.survivors)) for one in scores),
            self._shrunk(self.uncaught),
            tuple(one.text for one in self.extremes),
            self.advice and self.advice._replace(lacks_largest=bool(self.largest_lacks)),
            len(self.probes.cases),
            tuple(_surprises(baseline)),
            tuple(dict.fromkeys(warnings)),
            tuple(self._omissions()),
            closing and closing.fix,
        )

    def _search_uncaught(self, deadline: Deadline) -> None:
        """A solution that should fail and does not is a mutant that the setter wrote."""
        context = self.context
        trials = [
            trial_of(context.problem, one)._replace(probes=self.probes.cases, oracles=self.oracles)
            for one in self.uncaught
        ]
        context.progress.begin("wrong solutions", len(trials))
        fates = map_until(context, deadline, try_mutant, trials, deadline.left_s)
        for place, (one, fate) in enumerate(zip(self.uncaught, fates, strict=True)):
            if fate and fate.proof:
                self.uncaught[place] = one._replace(standing="hole", proof=fate.proof)
            elif fate is None or fate.state == "unfinished":
                self.omissions.append(
                    f"Time ran out in the search for an input that {one.solution} fails."
                )

    def _shrunk(self, survivors: Sequence[Survivor]) -> tuple[Survivor, ...]:
        return tuple(o._replace(proof=self.smaller.get(o.program, o.proof)) for o in survivors)

    def _omissions(self) -> Iterator[str]:
        yield from self.omissions
        for subject in self.subjects:
            if subject.obstacle:
                yield f"{subject.solution.name} was not mutated: {subject.obstacle}."
        if self.context.problem.spec is None:
            yield "Bounds were not checked, since judge.yaml has no input spec."
        if self.advice is None:
            yield "No time limit is suggested, since no solution that is correct at every size ran."


def _joined(first: RunOutcome, second: RunOutcome) -> RunOutcome:
    pairs = zip(first.solutions, second.solutions, strict=True)
    solutions = tuple(one._replace(results=one.results + more.results) for one, more in pairs)
    return first._replace(cases=first.cases + second.cases, solutions=solutions)


def _require_verdicts(baseline: RunOutcome) -> None:
    for one in baseline.solutions:
        for result in one.results:
            if result.verdict is Verdict.JE:
                raise JudgeError(
                    f"the cases cannot be audited, since {one.name} gets JE on {result.case}: "
                    f"{result.message.rstrip('.')}. `judge run` shows more."
                )


def _should_fail(solution: Solution) -> bool:
    return any(rule.required and Verdict.AC not in rule.required for rule in solution.expectations)


def _subjects(
    baseline: RunOutcome, correct: Sequence[SolutionOutcome]
) -> tuple[list[Subject], list[str]]:
    """The solutions to mutate, and what to say about the others."""
    included = {data for _, files in baseline.problem.included for _, data in files}
    subjects, foreign, omissions = [], [], []
    first_with: dict[str, str] = {}
    for one in correct:
        if (twin := first_with.setdefault(one.solution.program.digest, one.name)) != one.name:
            omissions.append(f"{one.name} was not mutated: it is the same as {twin}.")
        elif one.solution.program.language.family not in FAMILIES:
            foreign.append(one.name)
        elif mutations := mutations_of(one.solution.program, included):
            subjects.append(Subject(one, baseline.cases, mutations))
        else:
            omissions.append(f"{one.name} was not mutated: nothing to change was found in it.")
    if foreign:
        omissions.append(f"Only Python, C and C++ can be mutated, so not {_listed(foreign)}.")
    if not correct:
        omissions.append("Nothing was mutated, since no correct solution passes the cases.")
    for one in baseline.solutions:
        if one.verdict is Verdict.SKIPPED:
            omissions.append(f"{one.name} was skipped: {one.results[0].message}")
    return subjects, omissions


def _surprises(baseline: RunOutcome) -> Iterator[str]:
    for one in baseline.solutions:
        if one.surprises:
            first = one.surprises[0]
            yield f"{one.name} gets {first.verdict} on {first.case}, which is not expected."
        elif not one.as_expected:
            yield f"{one.name}: {one.shortfall}."


def _weaknesses(baseline: RunOutcome) -> Iterator[str]:
    twins: defaultdict[tuple[Blob, object], list[Case]] = defaultdict(list)
    for case in baseline.cases:
        twins[case.input, case.args].append(case)
    for group in twins.values():
        if len(group) > 1:
            yield f"duplicate cases: {_listed([case.name for case in group])} have the same input."
    inputs = {case.name: case.input for case in baseline.cases}
    for one in baseline.solutions:
        failed = [result.case for result in one.results if result.verdict.failed]
        # After a TLE, the larger cases that were skipped would catch it too.
        ran_all = all(result.cpu_s is not None for result in one.results)
        if _should_fail(one.solution) and ran_all and len({inputs[name] for name in failed}) == 1:
            yield f"only one case catches {one.name}: {failed[0]}."


def _lacking_inputs(problem: Problem, probes: Probes) -> Iterator[str]:
    if not (problem.spec or problem.generators or problem.strategies):
        yield "Survivors were not stress-tested, since there is no input spec and no generator."
    elif not probes.is_whole:
        yield "Time ran out while inputs were being made, so survivors met only some of them."
    elif not probes.cases:
        yield "Survivors were not stress-tested, since no valid input with an answer was made."


def _listed(names: Sequence[str]) -> str:
    if len(names) > _LISTED:
        names = [*names[: _LISTED - 1], f"{len(names) - _LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
