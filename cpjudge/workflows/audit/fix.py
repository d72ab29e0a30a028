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
from cpjudge.workflows.audit.proofs import trial_of
from cpjudge.workflows.audit.saving import save_fix
from cpjudge.workflows.audit.trial import Trial, failure_on
from cpjudge.workflows.cases import Prepared
from cpjudge.workflows.context import Context
from cpjudge.workflows.inputs import SPEC, BadInput, Maker, Order, make_input
from cpjudge.workflows.run import RunOutcome, run_prepared

_LISTED = 3  # Of the holes that a case closes, in its comment.
_QUICK_S = 0.2


class _Choice(NamedTuple):
    case: Case
    closes: list[str]


def close_holes(
    context: Context,
    holes: Sequence[Survivor],
    extremes: Sequence[Extreme],
    probes: Sequence[Case],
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
    context: Context, extremes: Sequence[Extreme], probes: Sequence[Case]
) -> tuple[list[_Choice], list[str]]:
    """The longest inputs come first, since they tend to reach other bounds too."""
    spec = context.problem.spec
    chosen: list[_Choice] = []
    warnings = []
    left = sorted(extremes, key=lambda one: len(one.input))
    while spec and left:
        extreme = left.pop()
        maker = Maker.of(context.problem, ())
        case = context.runner.submit(_if_valid, maker, Blob(extreme.input)).result()
        if (case := case or _first_to_reach(spec, extreme, probes)) is None:
            warnings.append(
                f"no case was added for '{extreme.text}': the validator refused every input "
                "that gets there. Write one, or tighten the input spec."
            )
            continue
        missed = unreached(spec, [case.input]) if left else []
        closes = [extreme.text, *(one.text for one in left if one not in missed)]
        left = [one for one in left if one in missed]
        name = f"{'least' if extreme.end == 'low' else 'greatest'}-{extreme.variable}"
        chosen.append(_Choice(case._replace(name=name), closes))
    answers = {probe.input: probe.answer for probe in probes}
    return [_Choice(c._replace(answer=answers.get(c.input)), why) for c, why in chosen], warnings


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
    found = map_until(context, deadline, _catchers, [trial_of(problem, h) for h in holes], usable)
    caught = {
        place: {proof.case.input, *(usable[i].input for i in others or ())}
        for place, (proof, others) in enumerate(zip(proofs, found, strict=True))
    }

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


def _catchers(worker: Worker, trial: Trial, cases: Sequence[Case]) -> list[int]:
    """Which cases it fails twice running. A timeout would cost too much to prove."""
    caught = []
    for place, case in enumerate(cases):
        for _ in range(2):
            result = failure_on(worker, trial, case, Deadline.after(_QUICK_S))
            if result is None or result.verdict in (Verdict.JE, Verdict.SKIPPED, Verdict.TLE):
                break
        else:
            caught.append(place)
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
