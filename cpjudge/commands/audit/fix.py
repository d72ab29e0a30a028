"""Choosing a few inputs that close every hole, and finding their answers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.commands.audit.mutant_check import MutantCheck, failure_on
from cpjudge.commands.audit.outcome import Fix, Survivor
from cpjudge.commands.audit.search_cases import SearchCases
from cpjudge.commands.audit.shrinking import check_for
from cpjudge.commands.run import RunOutcome, run_prepared
from cpjudge.errors import JudgeError
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.input_spec import Extreme, Spec, unreached
from cpjudge.judging.worker import Worker
from cpjudge.model import Answerer, Case, Verdict
from cpjudge.problems.saving import CaseFile, NewCase, save_cases
from cpjudge.search.answers import AnswerPolicy, Outputs, may_vouch
from cpjudge.search.cases import Prepared
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline, map_until, spec_work_within
from cpjudge.search.generators import InputRequest
from cpjudge.search.inputs import InputRules, make_case
from cpjudge.search.trust import objections_to

_FILE = CaseFile(
    "audit", "Added by `judge audit --fix`. Above each case are the holes that it closes."
)
_LISTED = 3  # Of the holes that a case closes, in its comment.
_QUICK_S = 0.2
_READABLE_BYTES = 400
_LARGE_BYTES = 100_000


class _Choice(NamedTuple):
    case: Case
    closes: list[str]


class Closing(NamedTuple):
    fix: Fix
    judged: RunOutcome | None = None  # The solutions on the cases that were added.


def close_holes(
    context: Context,
    holes: Sequence[Survivor],
    extremes: Sequence[Extreme],
    search_cases: SearchCases,
    deadline: Deadline,
) -> Closing:
    """Small cases are added even after the deadline. Large ones are left out then."""
    problem = context.problem
    warn = context.warnings.add
    chosen: list[_Choice] = []
    try:
        with spec_work_within(deadline):
            chosen.extend(_for_bounds(context, extremes, search_cases, deadline))
    except OutOfTimeError:
        warn("time ran out before every bound had a case. Raise --seconds.")
    chosen = _with_killers(context, chosen, holes, deadline)
    if not chosen:
        return Closing(Fix(still_open=len(extremes)))
    chosen.sort(key=lambda choice: choice.case.input.size)
    try:
        judged = _judged(_bounded(context, chosen[-1].case.input, deadline), chosen)
    except OutOfTimeError:
        warn("time ran out before the large cases had answers. Raise --seconds.")
        chosen = [choice for choice in chosen if choice.case.input.size < _LARGE_BYTES]
        judged = _judged(context, chosen)
    new, places = [], []
    is_by_reference = all(c.answered_by and c.answered_by.is_reference for c in judged.cases)
    voices = [each for each in problem.solutions if may_vouch(each) and not is_by_reference]
    objections = objections_to(context, voices)
    still_open = found = len(holes) + len(extremes)
    for place, (choice, case) in enumerate(zip(chosen, judged.cases, strict=True)):
        if case.needs_answer and len(lone := _trusted_outputs(judged, place)) == 1:
            ((name, answer),) = lone.items()
            case = case.answered(answer, Answerer(name, is_reference=False))
        if case.answered_by and (objection := objections.get(case.answered_by.name)):
            warn(f"no case was added for '{choice.closes[0]}': {objection}.")
            continue
        if case.needs_answer:
            said = (each.results[place] for each in judged.solutions if may_vouch(each.solution))
            reason = next((r.message for r in said if r.verdict.failed), "no solution gave one")
            warn(f"no case was added for '{choice.closes[0]}', for lack of an answer: {reason}")
            continue
        still_open -= len(choice.closes)
        places.append(place)
        new.append(NewCase(choice.case.name, case, _comment(choice.closes)))
    try:
        saved = [place for place in save_cases(problem, new, _FILE) if place]
    except JudgeError as error:  # What the audit found is still worth showing.
        return Closing(Fix(still_open=found, error=str(error)))
    added = _only(judged, {place: entry.name for place, entry in zip(places, saved, strict=True)})
    for outcome in added.solutions:
        for failure in outcome.surprises[:1]:
            warn(f"{outcome.name} gets {failure.verdict} on the new case {failure.case}.")
    files = tuple(dict.fromkeys(entry.path for entry in saved))
    return Closing(Fix(tuple(entry.name for entry in saved), files, still_open), added)


def _bounded(context: Context, largest: Blob, deadline: Deadline) -> Context:
    return context if largest.size < _LARGE_BYTES else context.until(deadline)


def _judged(context: Context, chosen: Sequence[_Choice]) -> RunOutcome:
    cases = tuple(c.case.unanswered()._replace(name=str(i)) for i, c in enumerate(chosen))
    return run_prepared(context, context.problem.solutions, Prepared(cases, {}), every_case=False)


def _only(judged: RunOutcome, names: dict[int, str]) -> RunOutcome:
    """The cases at these places, under these names."""
    solutions = (
        each._replace(results=tuple(each.results[i]._replace(case=n) for i, n in names.items()))
        for each in judged.solutions
    )
    cases = (judged.cases[place]._replace(name=name) for place, name in names.items())
    return judged._replace(cases=tuple(cases), solutions=tuple(solutions))


def _for_bounds(
    context: Context, extremes: Sequence[Extreme], search_cases: SearchCases, deadline: Deadline
) -> Iterator[_Choice]:
    """The longest inputs come first, since they tend to reach other bounds too."""
    spec = context.problem.spec
    if spec is None:
        return
    left = sorted(extremes, key=lambda extreme: len(extreme.input), reverse=True)
    answers = {case.input: case.answer for case in search_cases.cases}

    def choose(case: Case) -> Iterator[_Choice]:
        case = case._replace(answer=answers.get(case.input))
        missed = unreached(spec, [case.input])
        if closed := [each for each in left if each not in missed]:
            # A large input may yet get no answer, so other bounds do not rest on it.
            is_doubtful = case.needs_answer and not _is_small(case)
            closed = closed[:1] if is_doubtful else closed
            left[:] = [each for each in left if each not in closed]
            name = f"{'least' if closed[0].end == 'low' else 'greatest'}-{closed[0].variable}"
            yield _Choice(case._replace(name=name), [each.text for each in closed])

    if any((each.variable, each.end) == (spec.size, "high") for each in left):
        for case in search_cases.largest:
            yield from choose(case)
    while left:
        extreme = left[0]
        given = context.problem.new_case("a bound", Blob(extreme.input))
        request, runner = InputRequest(case=given), _bounded(context, given.input, deadline).runner
        made = runner.submit(make_case, request, InputRules.of(context.problem)).result()
        if isinstance(made, Case):
            yield from choose(made)
        elif other := _first_to_reach(spec, extreme, search_cases.cases):
            yield from choose(other)
        if extreme in left:
            left.remove(extreme)
            context.warnings.add(
                f"no case was added for '{extreme.text}': the validator refused every input "
                "that gets there. Write one, or tighten the input spec."
            )


def _first_to_reach(spec: Spec, extreme: Extreme, search_cases: Sequence[Case]) -> Case | None:
    return next(
        (case for case in search_cases if extreme not in unreached(spec, [case.input])), None
    )


def _with_killers(
    context: Context, chosen: list[_Choice], holes: Sequence[Survivor], deadline: Deadline
) -> list[_Choice]:
    """Add the counterexample that catches the most of what is left, until nothing is."""
    problem = context.problem
    failures = [hole.counterexample for hole in holes if hole.counterexample]
    candidates = {
        case.input: case for case in [*(f.case for f in failures), *(c for c, _ in chosen)]
    }
    usable = [case for case in candidates.values() if not case.needs_answer]
    usable.sort(key=lambda case: case.input.size)
    context.progress.begin("choosing cases", len(holes))
    # A hole that a small case can close gets a small one, which a contestant can debug.
    checks = [
        check_for(problem, hole, AnswerPolicy())._replace(
            search_cases=[c for c in usable if _is_small(c) >= _is_small(failure.case)]
        )
        for hole, failure in zip(holes, failures, strict=True)
    ]
    caught = {place: {failure.case.input} for place, failure in enumerate(failures)}
    for place, inputs in enumerate(map_until(context.runner, deadline, _catchers, checks)):
        caught[place].update(inputs)
        context.progress.advance()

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


def _catchers(worker: Worker, check: MutantCheck) -> list[Blob]:
    """Which search cases it fails twice running. A timeout would cost too much to prove."""
    caught = []
    for case in check.search_cases:
        for _ in range(2):
            result = failure_on(worker, check, case, Deadline(_QUICK_S))
            if result is None or result.verdict in (Verdict.JE, Verdict.SKIPPED, Verdict.TLE):
                break
        else:
            caught.append(case.input)
        if result and result.verdict in (Verdict.SKIPPED, Verdict.TLE):
            break  # The rest are larger.
    return caught


def _trusted_outputs(judged: RunOutcome, place: int) -> dict[str, Blob]:
    runs = ((outcome.solution, outcome.results[place]) for outcome in judged.solutions)
    return Outputs.of(judged.cases[place], runs, AnswerPolicy()).trusted


def _title(hole: Survivor) -> str:
    if hole.mutation is None:
        return f"{hole.solution} passes" + f" the group {hole.group}" * bool(hole.group)
    return f"{hole.solution}, line {hole.mutation.line}: {hole.mutation.change}"


def _comment(closes: list[str]) -> str:
    more = [f"and {len(closes) - _LISTED} more"] if len(closes) > _LISTED else []
    return "\n".join([*closes[:_LISTED], *more])
