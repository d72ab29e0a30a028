"""Choosing a few inputs that close every hole, and saving them with their answers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.commands.audit.checks import Check
from cpjudge.commands.audit.outcome import Fix, Suspect
from cpjudge.commands.audit.parts import Part
from cpjudge.commands.audit.search_cases import TimedCase, is_large
from cpjudge.commands.run import RunOutcome, run_prepared
from cpjudge.errors import JudgeError
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.input_spec import Extreme, unreached
from cpjudge.judging.worker import Worker
from cpjudge.model import Answerer, Case, Verdict
from cpjudge.problems.saving import CaseFile, NewCase, save_cases
from cpjudge.search import spec_process
from cpjudge.search.answers import AnswerPolicy
from cpjudge.search.budget import Budget
from cpjudge.search.cases import Prepared
from cpjudge.search.context import Context
from cpjudge.search.cross_check import Outputs, claims_to_be_right
from cpjudge.search.findings import Finding
from cpjudge.search.inputs import InputRequest, InputRules, make_valid_case
from cpjudge.search.trials import confirm
from cpjudge.search.trust import objections_to

LEAST_FOR_BOUNDS_S = 1.0  # So that a small problem has its bounds seen to on any budget.
_FILE = CaseFile(
    "audit", "Added by `judge audit --fix`. Above each case are the holes that it closes."
)
_MOST_LISTED = 3  # Of the holes that a case closes, in its comment.
_USUAL_S = 0.05  # A slower run is not waited for, when a case is tried on another hole.
_READABLE_BYTES = 400


class _Choice(NamedTuple):
    case: Case  # One to add.
    closes: list[str]  # The holes, in words.


def close_holes(whole_budget: Budget, part: Part) -> tuple[Fix, RunOutcome | None]:
    """Add cases. Returns what was done, and how the solutions fare on the new cases.

    Small cases are added even when the budget is spent. Large ones are left out then.
    """
    context, warn = part.context, part.context.warnings.add
    # `found` counts all that is to be closed: holes, and bounds that no case reaches.
    budget, found = Budget(context, whole_budget.left_s), len(part.holes) + len(part.extremes)
    if found and part.group and not part.group.collects:
        warn(
            f"no case was added to the group {part.group.name}, since it holds only the cases "
            "that it names. Add one yourself."
        )
        return Fix(still_open=found), None
    chosen: list[_Choice] = []
    try:
        chosen.extend(_for_bounds(budget.share(1, LEAST_FOR_BOUNDS_S), part))
    except OutOfTimeError:
        warn("time ran out before every bound had a case. Raise --seconds.")
    chosen = sorted(_for_holes(budget, part, chosen), key=lambda choice: choice.case.input.size)
    if not chosen:
        return Fix(still_open=found), None
    try:
        # The last is the largest. Only if it is large may the budget cut the runs off.
        judged = _judged(budget.cutting_context() if is_large(chosen[-1].case) else context, chosen)
    except OutOfTimeError:
        warn("time ran out before the large cases had answers. Raise --seconds.")
        chosen = [choice for choice in chosen if not is_large(choice.case)]
        judged = _judged(context, chosen)
    new = dict(_answered(context, chosen, judged))  # By place in `chosen`.
    try:
        saved = [place for place in save_cases(context.problem, new.values(), _FILE) if place]
    except JudgeError as error:  # What the audit found is still worth showing.
        return Fix(still_open=found, error=str(error)), None
    added = _only(judged, {at: place.name for at, place in zip(new, saved, strict=True)})
    for outcome in added.solutions:
        if surprises := outcome.surprises:
            warn(f"{outcome.name} gets {surprises[0].verdict} on the new case {surprises[0].case}.")
    files = tuple(dict.fromkeys(place.path for place in saved))
    still_open = found - sum(len(chosen[at].closes) for at in new)
    return Fix(tuple(place.name for place in saved), files, still_open), added


def _for_bounds(budget: Budget, part: Part) -> Iterator[_Choice]:
    """Cases that reach the bounds. The longest come first, since they tend to reach others too."""
    context, spec = part.context, part.context.problem.spec
    left = sorted(part.extremes, key=lambda extreme: len(extreme.input), reverse=True)
    answers = {case.input: case.answer for case, _ in part.search_cases.cases}

    def reached_by(case: Case) -> list[Extreme]:
        missed = spec_process.call(budget.ran_out, unreached, spec, [case.input])
        return [each for each in left if each not in missed]

    def choose(case: Case) -> Iterator[_Choice]:
        """Yield the case if it reaches bounds that are `left`, and take those off that list."""
        case = case._replace(answer=answers.get(case.input))
        if closed := reached_by(case):
            if case.needs_answer and not _is_readable(case):
                del closed[1:]  # It may yet get no answer, so other bounds must not rest on it.
            left[:] = [each for each in left if each not in closed]
            name = f"{'least' if closed[0].end == 'low' else 'greatest'}-{closed[0].variable}"
            yield _Choice(case._replace(name=name), [each.text for each in closed])

    if any(map(part.is_greatest_size, left)):  # The search's largest inputs make the best cases.
        for case in part.search_cases.largest:
            yield from choose(case)
    while left:
        extreme = left[0]
        request = InputRequest(case=context.problem.new_case("a bound", Blob(extreme.input)))
        made = budget.submit(make_valid_case, request, InputRules.of(context.problem)).result()
        # If a validator refuses the spec's own input, a search case may reach the same bound.
        others = (case for case, _ in part.search_cases.cases if extreme in reached_by(case))
        if valid := made if isinstance(made, Case) else next(others, None):
            yield from choose(valid)
        if extreme in left:
            left.remove(extreme)
            context.warnings.add(
                f"no case was added for '{extreme.text}': the validator refused every input "
                "that gets there. Write one, or tighten the input spec."
            )


def _for_holes(budget: Budget, part: Part, chosen: list[_Choice]) -> list[_Choice]:
    """`chosen`, and then the counterexample that closes the most holes, until none is open."""
    own_case = {hole: hole.counterexample.case for hole in part.suspects if hole.counterexample}
    distinct = {case.input: case for case in (*own_case.values(), *(c.case for c in chosen))}
    usable = [case for case in distinct.values() if not case.needs_answer]
    usable.sort(key=lambda case: case.input.size)  # So `max` below gives a tie to the shortest.
    checks = []
    for hole, own in own_case.items():
        # A hole that a readable case can close gets one, since a contestant can debug it.
        cases = [TimedCase(c, _USUAL_S) for c in usable if _is_readable(c) or not _is_readable(own)]
        checks.append(part.check_of(hole)._replace(cases=cases))
    open_holes = {hole: {case.input} for hole, case in own_case.items()}  # With what closes each.
    budget.begin("choosing cases", len(checks))
    for check, inputs, *_ in budget.map(_inputs_that_break, checks):
        open_holes[check.suspect].update(inputs or ())
        budget.advance()

    def close_with(case: Case) -> list[Suspect]:
        """Take the holes that the case closes out of `open_holes`, and return them."""
        closed = [hole for hole, inputs in open_holes.items() if case.input in inputs]
        for hole in closed:
            del open_holes[hole]
        return closed

    chosen = [_Choice(case, [*closes, *map(_title, close_with(case))]) for case, closes in chosen]
    while open_holes:
        best = max(usable, key=lambda c: sum(c.input in inputs for inputs in open_holes.values()))
        first, *_ = closed = close_with(best)
        stem = first.solution.rpartition(".")[0] or first.solution
        name = f"{stem}-line-{first.mutation.line}" if first.mutation else stem
        chosen.append(_Choice(best._replace(name=name), [*map(_title, closed)]))
    return chosen


def _inputs_that_break(worker: Worker, check: Check) -> list[Blob]:
    """Those of the check's cases on which it surely fails. A TLE would cost too much to confirm."""
    # Every case has its answer already, so only the wrong program need run.
    setup = check.setup._replace(solutions=(check.wrong,), policy=AnswerPolicy())
    inputs = []
    for case, usual_s in check.cases:
        failure = Finding(check.wrong, case, check.run(worker, case, usual_s))
        if failure.verdict is Verdict.TLE:
            break  # The rest are larger.
        is_wanted = not check.wanted or failure.verdict in check.wanted
        counts = failure.verdict.failed and failure.verdict is not Verdict.JE and is_wanted
        if counts and confirm(worker, failure, setup).failure_like(failure):
            inputs.append(case.input)
    return inputs


def _judged(context: Context, chosen: Sequence[_Choice]) -> RunOutcome:
    """Every solution on the chosen inputs, as a run would judge them."""
    cases = tuple(c.case.unanswered()._replace(name=str(at)) for at, c in enumerate(chosen))
    return run_prepared(
        context, context.problem.solutions, Prepared(cases, failures={}), every_case=False
    )


def _answered(
    context: Context, chosen: Sequence[_Choice], judged: RunOutcome
) -> Iterator[tuple[int, NewCase]]:
    """Each choice that has an answer which can be trusted, with its place. Warns of the others."""
    claiming = [each for each in judged.solutions if claims_to_be_right(each.solution)]
    # `objections_to` says, by name, why a solution's output may not serve as an answer.
    by_reference = all(c.answered_by and c.answered_by.is_reference for c in judged.cases)
    objections = {} if by_reference else objections_to(context, [c.solution for c in claiming])
    for at, (choice, case) in enumerate(zip(chosen, judged.cases, strict=True)):
        runs = [(each.solution, each.results[at]) for each in claiming]
        # With no reference and nobody to agree with, the only trusted output is the answer.
        if case.needs_answer and len(lone := Outputs.of(case, runs).trusted) == 1:
            ((name, answer),) = lone.items()
            case = case.answered(answer, Answerer(name, is_reference=False))
        not_added = f"no case was added for '{choice.closes[0]}'"
        if case.answered_by and (objection := objections.get(case.answered_by.name)):
            context.warnings.add(f"{not_added}: {objection}.")
        elif case.needs_answer:
            reason = next((r.message for _, r in runs if r.verdict.failed), "no solution gave one")
            context.warnings.add(f"{not_added}, for lack of an answer: {reason}")
        else:
            lines, more = choice.closes[:_MOST_LISTED], len(choice.closes) - _MOST_LISTED
            comment = "\n".join([*lines, f"and {more} more"] if more > 0 else lines)
            yield at, NewCase(choice.case.name, case, comment)


def _only(judged: RunOutcome, names: dict[int, str]) -> RunOutcome:
    """The outcome on the cases at these places, under these names."""
    solutions = (
        each._replace(results=tuple(each.results[i]._replace(case=n) for i, n in names.items()))
        for each in judged.solutions
    )
    cases = (judged.cases[at]._replace(name=name) for at, name in names.items())
    return judged._replace(cases=tuple(cases), solutions=tuple(solutions))


def _is_readable(case: Case) -> bool:
    return case.input.size <= _READABLE_BYTES


def _title(hole: Suspect) -> str:
    if hole.mutation:
        return f"{hole.solution}, line {hole.mutation.line}: {hole.mutation.change}"
    return f"{hole.solution} passes" + (f" the group {hole.group}" if hole.group else "")
