"""An audit from start to end."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.model import Case, Problem, Solution, Verdict
from cpjudge.spec import unreached
from cpjudge.workflows.answers import references_of
from cpjudge.workflows.audit.campaign import Subject, run_campaign
from cpjudge.workflows.audit.clock import Deadline, map_until
from cpjudge.workflows.audit.fix import close_holes
from cpjudge.workflows.audit.mutators import FAMILIES, mutations_of
from cpjudge.workflows.audit.outcome import AuditOutcome, Options, Survivor
from cpjudge.workflows.audit.probes import Probes, make_probes
from cpjudge.workflows.audit.proofs import shrunk, trial_of
from cpjudge.workflows.audit.time_limit import advise, is_correct_at_every_size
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
    """Raises JudgeError if the cases cannot be judged. Only `options.fix` writes anything."""
    problem = context.problem
    if options.fix and problem.cases_folder is None:
        raise JudgeError("cases cannot be added to a Kattis package. Run the audit without --fix.")
    started = time.monotonic()
    end = Deadline.after(options.seconds)
    baseline = run(context, problem.solutions)
    _require_verdicts(baseline)
    judging_s = time.monotonic() - started
    advice = advise(context, baseline, _TIMING_SHARE * end.left_s)
    extremes = unreached(problem.spec, [c.input for c in baseline.cases]) if problem.spec else []
    correct = [one for one in baseline.solutions if one.solution.should_pass and _passes(one)]
    subjects, omissions = _subjects(baseline, correct)
    passing = [one for one in baseline.solutions if _passes(one) and not one.as_expected]
    if judging_s > options.seconds / 2:
        omissions.append(f"Judging the solutions themselves took {judging_s:.1f} s of the time.")
    if advice and problem.spec and problem.spec.size:
        too_small = {one.variable for one in extremes if one.end == "high"}
        advice = advice._replace(lacks_largest=problem.spec.size in too_small)
    oracles = _oracles(baseline, correct)
    probes = Probes()
    if subjects or passing or (extremes and options.fix):
        probes = make_probes(context, oracles, extremes, options, end.share(_PROBES_SHARE))
    uncaught = _search_uncaught(context, passing, probes, end.share(_UNCAUGHT_SHARE))
    searching = end.share(1 - _FIX_SHARE * options.fix)
    reserve_s = _SHRINKING_SHARE * searching.left_s
    campaign = run_campaign(context, subjects, probes, searching, reserve_s)
    outcome = AuditOutcome(
        problem,
        len(baseline.cases),
        0.0,
        campaign.scores,
        uncaught,
        tuple(one.text for one in extremes),
        advice,
        len(probes.cases),
        tuple(_surprises(baseline)),
        (*baseline.warnings, *probes.warnings, *campaign.warnings, *_weaknesses(baseline)),
        (*omissions, *campaign.omissions, *_lacks(problem, probes, bool(subjects), bool(advice))),
    )
    outcome = _with_shrunk_proofs(context, outcome, oracles, searching)
    if options.fix:
        fix, warnings = close_holes(context, outcome.proven, extremes, probes, end)
        outcome = outcome._replace(fix=fix, warnings=(*outcome.warnings, *warnings))
    return outcome._replace(seconds=time.monotonic() - started)


def _require_verdicts(baseline: RunOutcome) -> None:
    for one in baseline.solutions:
        for result in one.results:
            if result.verdict is Verdict.JE:
                raise JudgeError(
                    f"the cases cannot be audited, since {one.name} gets JE on {result.case}: "
                    f"{result.message.rstrip('.')}. `judge run` shows more."
                )


def _passes(one: SolutionOutcome) -> bool:
    return one.verdict is Verdict.AC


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


def _oracles(baseline: RunOutcome, correct: Sequence[SolutionOutcome]) -> list[Solution]:
    """The references that work, and then a correct solution for the sizes beyond them."""
    unusable = (Verdict.SKIPPED, Verdict.CE)
    broken = {one.name for one in baseline.solutions if one.verdict in unusable}
    references = [one for one in references_of(baseline.problem) if one.name not in broken]
    others = [one.solution for one in correct if is_correct_at_every_size(one.solution)]
    return [*references, *(one._replace(reference_up_to=math.inf) for one in others[:1])]


def _search_uncaught(
    context: Context, passing: Sequence[SolutionOutcome], probes: Probes, deadline: Deadline
) -> tuple[Survivor, ...]:
    """A solution that should fail and does not is a mutant that the setter wrote."""
    uncaught = [Survivor(one.name, one.solution.program, None, "unfinished") for one in passing]
    trials = [trial_of(context.problem, one)._replace(probes=probes.cases) for one in uncaught]
    context.progress.begin("wrong solutions", len(trials))
    fates = map_until(context, deadline, try_mutant, trials, deadline.left_s)
    return tuple(
        one._replace(standing="hole", proof=fate.proof) if fate and fate.proof else one
        for one, fate in zip(uncaught, fates, strict=True)
    )


def _with_shrunk_proofs(
    context: Context, outcome: AuditOutcome, oracles: Sequence[Solution], deadline: Deadline
) -> AuditOutcome:
    proofs = shrunk(context, outcome.proven, oracles, deadline)

    def updated(survivors: Sequence[Survivor]) -> tuple[Survivor, ...]:
        return tuple(one._replace(proof=proofs.get(one.program)) for one in survivors)

    scores = tuple(one._replace(survivors=updated(one.survivors)) for one in outcome.scores)
    return outcome._replace(scores=scores, uncaught=updated(outcome.uncaught))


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


def _lacks(problem: Problem, probes: Probes, has_mutants: bool, has_advice: bool) -> Iterator[str]:
    if problem.spec is None:
        yield "Bounds were not checked, since judge.yaml has no input spec."
    if has_mutants and not (problem.spec or problem.generators or problem.strategies):
        yield "Survivors were not stress-tested, since there is no input spec and no generator."
    elif has_mutants and not probes.is_whole:
        yield "Time ran out while inputs were being made, so survivors met only some of them."
    elif has_mutants and not probes.cases:
        yield "Survivors were not stress-tested, since no valid input with an answer was made."
    if not has_advice:
        yield "No time limit is suggested, since no solution that is correct at every size ran."


def _listed(names: Sequence[str]) -> str:
    if len(names) > _LISTED:
        names = [*names[: _LISTED - 1], f"{len(names) - _LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
