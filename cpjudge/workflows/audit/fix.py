"""Choosing a few inputs that close every hole, and finding their answers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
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


class Closing(NamedTuple):
    fix: Fix
    warnings: Sequence[str]
    judged: RunOutcome | None = None  # The solutions on the cases that were added.


def close_holes(
    context: Context,
    holes: Sequence[Survivor],
    extremes: Sequence[Extreme],
    probes: Probes,
    deadline: Deadline,
) -> Closing:
    """The deadline limits only the search for a smaller set."""
    problem = context.problem
    chosen, warnings = _for_bounds(context, extremes, probes)
    chosen = _with_killers(context, chosen, holes, deadline)
    if not chosen:
        return Closing(Fix(still_open=len(extremes)), warnings)
    chosen.sort(key=lambda choice: choice.case.input.size)
    cases = [c.case._replace(name=str(i), answer=None) for i, c in enumerate(chosen)]
    judged = run_prepared(context, problem.solutions, Prepared(tuple(cases), {}), every_case=False)
    new, places, unchecked = [], [], []
    still_open = found = len(holes) + len(extremes)
    for place, (choice, case) in enumerate(zip(chosen, judged.cases, strict=True)):
        answer = case.answer
        if needs_answer(problem, case) and (lone := _lone_output(judged, place)):
            name, answer = lone
            unchecked.append(name)
        if needs_answer(problem, case._replace(answer=answer)):
            said = (one.results[place] for one in judged.solutions if one.solution.should_pass)
            reason = next((r.message for r in said if r.verdict.failed), "no solution gave one")
            warnings.append(
                f"no case was added for '{choice.closes[0]}', for lack of an answer: {reason}"
            )
            continue
        still_open -= len(choice.closes)
        places.append(place)
        new.append(NewCase(choice.case.name, case.input, answer, _comment(choice.closes)))
    try:
        saved = save_fix(problem, new)
    except JudgeError as error:  # What the audit found is still worth showing.
        return Closing(Fix(still_open=found, error=str(error)), warnings)
    added = _only(judged, {place: one.name for place, one in zip(places, saved, strict=True)})
    for name in dict.fromkeys(unchecked):
        warnings.append(f"new answers come from {name} alone, which is not marked as a reference.")
    for one in added.solutions:
        for failure in one.surprises[:1]:
            warnings.append(f"{one.name} gets {failure.verdict} on the new case {failure.case}.")
    files = tuple(dict.fromkeys(one.path for one in saved))
    return Closing(Fix(tuple(one.name for one in saved), files, still_open), warnings, added)


def _only(judged: RunOutcome, names: dict[int, str]) -> RunOutcome:
    """The cases at these places, under these names."""
    solutions = (
        one._replace(results=tuple(one.results[i]._replace(case=n) for i, n in names.items()))
        for one in judged.solutions
    )
    cases = (judged.cases[place]._replace(name=name) for place, name in names.items())
    return judged._replace(cases=tuple(cases), solutions=tuple(solutions))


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
        case = case._replace(answer=answers.get(case.input))
        missed = unreached(spec, [case.input])
        if closed := [one for one in left if one not in missed]:
            # A large input may yet get no answer, so other bounds do not rest on it.
            is_doubtful = needs_answer(context.problem, case) and not _is_small(case)
            closed = closed[:1] if is_doubtful else closed
            left[:] = [one for one in left if one not in closed]
            name = f"{'least' if closed[0].end == 'low' else 'greatest'}-{closed[0].variable}"
            chosen.append(_Choice(case._replace(name=name), [one.text for one in closed]))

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
    return next((one for one in probes if extreme not in unreached(spec, [one.input])), None)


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


def _lone_output(judged: RunOutcome, place: int) -> tuple[str, Blob] | None:
    """The name and output of the only correct solution to finish, if there is just one."""
    results = (
        (one.name, one.results[place]) for one in judged.solutions if one.solution.should_pass
    )
    outputs = [(n, r.output) for n, r in results if r.verdict is Verdict.UNCHECKED and r.output]
    return outputs[0] if len(outputs) == 1 else None


def _title(hole: Survivor) -> str:
    if hole.mutation is None:
        return f"{hole.solution} passes"
    return f"{hole.solution}, line {hole.mutation.line}: {hole.mutation.change}"


def _comment(closes: list[str]) -> str:
    more = [f"and {len(closes) - _LISTED} more"] if len(closes) > _LISTED else []
    return "\n".join([*closes[:_LISTED], *more])
