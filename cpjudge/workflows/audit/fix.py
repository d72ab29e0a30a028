"""Choosing a few inputs that close every hole, and finding their answers."""

from __future__ import annotations

import bisect
from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Verdict
from cpjudge.problems.saving import NewCase
from cpjudge.spec import Extreme, Spec, unreached
from cpjudge.workflows.answers import needs_answer
from cpjudge.workflows.audit.clock import Deadline, map_until
from cpjudge.workflows.audit.outcome import Fix, Survivor
from cpjudge.workflows.audit.probes import Probes
from cpjudge.workflows.audit.proofs import trial_of
from cpjudge.workflows.audit.saving import save_fix
from cpjudge.workflows.audit.trial import Trial, failure_on
from cpjudge.workflows.cases import Prepared
from cpjudge.workflows.context import Context
from cpjudge.workflows.inputs import SPEC, BadInput, Maker, Order, make_input
from cpjudge.workflows.run import RunOutcome, run_prepared

_LISTED = 3  # Of the holes that a case closes, in its comment.
_QUICK_S = 0.2
_READABLE_BYTES = 400


class _Choice(NamedTuple):
    case: Case
    closes: list[str]


def close_holes(
    context: Context,
    holes: Sequence[Survivor],
    extremes: Sequence[Extreme],
    probes: Probes,
    deadline: Deadline,
) -> tuple[Fix, list[str]]:
    """What was added, and warnings. The deadline limits only the search for a smaller set."""
    problem = context.problem
    chosen, warnings = _for_bounds(context, extremes, probes)
    chosen = _with_killers(context, chosen, holes, deadline)
    if not chosen:
        return Fix(still_open=len(extremes)), warnings
    chosen.sort(key=lambda choice: choice.case.input.size)
    cases = [c.case._replace(name=str(i), answer=None) for i, c in enumerate(chosen)]
    judged = run_prepared(context, problem.solutions, Prepared(tuple(cases), {}), every_case=False)
    new, places, closed = [], [], 0
    for place, (choice, case) in enumerate(zip(chosen, judged.cases, strict=True)):
        answer = case.answer or _lone_output(judged, place)
        if needs_answer(problem, case._replace(answer=answer)):
            said = (one.results[place] for one in judged.solutions if one.solution.should_pass)
            reason = next((r.message for r in said if r.verdict.failed), "no solution gave one")
            warnings.append(
                f"no case was added for '{choice.closes[0]}', for lack of an answer: {reason}"
            )
            continue
        closed += len(choice.closes)
        places.append(place)
        new.append(NewCase(choice.case.name, case.input, answer, _comment(choice.closes)))
    saved = save_fix(problem, new)
    names = {str(place): one.name for place, one in zip(places, saved, strict=True)}
    for one in judged.solutions:
        if failure := next((r for r in one.surprises if r.case in names), None):
            warnings.append(
                f"{one.name} gets {failure.verdict} on the new case {names[failure.case]}."
            )
    files = tuple(dict.fromkeys(one.path for one in saved))
    return Fix(tuple(names.values()), files, len(holes) + len(extremes) - closed), warnings


def _for_bounds(
    context: Context, extremes: Sequence[Extreme], probes: Probes
) -> tuple[list[_Choice], list[str]]:
    """The longest inputs come first, since they tend to reach other bounds too."""
    spec = context.problem.spec
    if spec is None:
        return [], []
    chosen: list[_Choice] = []
    warnings = []
    left = sorted(extremes, key=lambda one: len(one.input), reverse=True)
    answers = {probe.input: probe.answer for probe in probes.cases}

    def choose(case: Case) -> None:
        missed = unreached(spec, [case.input])
        if closed := [one for one in left if one not in missed]:
            left[:] = [one for one in left if one in missed]
            name = f"{'least' if closed[0].end == 'low' else 'greatest'}-{closed[0].variable}"
            case = case._replace(name=name, answer=answers.get(case.input))
            chosen.append(_Choice(case, [one.text for one in closed]))

    if any((one.variable, one.end) == (spec.size, "high") for one in left):
        for case in probes.largest:
            choose(case)
    while left:
        extreme = left[0]
        maker = Maker.of(context.problem, ())
        witness = context.runner.submit(_if_valid, maker, Blob(extreme.input)).result()
        if witness := witness or _first_to_reach(spec, extreme, probes.cases):
            choose(witness)
        if extreme in left:
            left.remove(extreme)
            warnings.append(
                f"no case was added for '{extreme.text}': the validator refused every input "
                "that gets there. Write one, or tighten the input spec."
            )
    return chosen, warnings


def _if_valid(worker: Worker, maker: Maker, data: Blob) -> Case | None:
    try:
        return Case("", data, size=make_input(worker, maker, Order(SPEC, data=data))[1])
    except BadInput:
        return None


def _first_to_reach(spec: Spec, extreme: Extreme, probes: Sequence[Case]) -> Case | None:
    def is_reached_by(last: int) -> bool:
        return extreme not in unreached(spec, [probe.input for probe in probes[: last + 1]])

    first = bisect.bisect_left(range(len(probes)), True, key=is_reached_by)
    return probes[first] if first < len(probes) else None


def _with_killers(
    context: Context, chosen: list[_Choice], holes: Sequence[Survivor], deadline: Deadline
) -> list[_Choice]:
    """Add the counterexample that catches the most of what is left, until nothing is."""
    problem = context.problem
    proofs = [hole.proof for hole in holes if hole.proof]
    candidates = {case.input: case for case in [*(p.case for p in proofs), *(c for c, _ in chosen)]}
    usable = [case for case in candidates.values() if not needs_answer(problem, case)]
    usable.sort(key=lambda case: case.input.size)
    context.progress.begin("choosing cases", len(holes))
    # A hole that a small case can close gets a small one, which its victim can debug.
    trials = [
        trial_of(problem, hole)._replace(
            probes=[c for c in usable if _is_small(c) >= _is_small(own)]
        )
        for hole, (own, _) in zip(holes, proofs, strict=True)
    ]
    found = map_until(context, deadline, _catchers, trials)
    caught = {i: {proof.case.input, *(found[i] or ())} for i, proof in enumerate(proofs)}

    def take(data: Blob) -> list[Survivor]:
        places = [place for place, inputs in caught.items() if data in inputs]
        return [holes[place] for place in places if caught.pop(place)]

    chosen = [_Choice(case, [*closes, *map(_title, take(case.input))]) for case, closes in chosen]
    while caught:
        best = max(usable, key=lambda case: sum(case.input in each for each in caught.values()))
        closed = take(best.input)
        stem = closed[0].solution.rpartition(".")[0] or closed[0].solution
        name = f"{stem}-line-{closed[0].mutation.line}" if closed[0].mutation else stem
        chosen.append(_Choice(best._replace(name=name), [*map(_title, closed)]))
    return chosen


def _is_small(case: Case) -> bool:
    return case.input.size <= _READABLE_BYTES


def _catchers(worker: Worker, trial: Trial) -> list[Blob]:
    """Which probes it fails twice running. A timeout would cost too much to prove."""
    caught = []
    for case in trial.probes:
        for _ in range(2):
            result = failure_on(worker, trial, case, Deadline.after(_QUICK_S))
            if result is None or result.verdict in (Verdict.JE, Verdict.SKIPPED, Verdict.TLE):
                break
        else:
            caught.append(case.input)
        if result and result.verdict in (Verdict.SKIPPED, Verdict.TLE):
            break  # The rest are larger.
    return caught


def _lone_output(judged: RunOutcome, place: int) -> Blob | None:
    """With no reference and nothing to cross-check against, the one correct solution answers."""
    results = [one.results[place] for one in judged.solutions if one.solution.should_pass]
    ran = [result for result in results if result.verdict is not Verdict.SKIPPED]
    return ran[0].output if len(ran) == 1 and ran[0].verdict is Verdict.UNCHECKED else None


def _title(hole: Survivor) -> str:
    if hole.mutation is None:
        return f"{hole.solution} passes"
    return f"{hole.solution}, line {hole.mutation.line}: {hole.mutation.change}"


def _comment(closes: list[str]) -> str:
    more = [f"and {len(closes) - _LISTED} more"] if len(closes) > _LISTED else []
    return "\n".join([*closes[:_LISTED], *more])
