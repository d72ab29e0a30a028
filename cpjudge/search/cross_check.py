"""Settling a case that has no answer, by comparing what the solutions print for it.

If two or more that claim to be right agree, and none of them differs, that is the answer. If they
differ, the case is in dispute.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.judging.compare import compare
from cpjudge.judging.verdicts import Ruling
from cpjudge.judging.worker import Worker
from cpjudge.model import Answerer, Case, Limits, Result, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.search.cached_judge import Results
from cpjudge.search.context import Context

NEEDED_TO_AGREE = 2


class Side(NamedTuple):
    """Solutions that agree with each other."""

    names: tuple[str, ...]
    output: Blob
    differs_at: int | None = None  # Where it parts from another side, by the problem's comparison.


Dispute = tuple[Side, ...]


class Agreement(NamedTuple):
    """What cross-checking one input found."""

    rulings: dict[str, Ruling]  # By solution. One that is absent stays UNCHECKED.
    answer: Blob | None = None
    answerer: Answerer | None = None  # The first of those who agree.
    dispute: Dispute = ()


class Outputs(NamedTuple):
    """What solutions printed for a case that has no answer, by name."""

    case: Case
    trusted: dict[str, Blob]  # These decide the answer.
    others: dict[str, Blob]

    @classmethod
    def of(
        cls,
        case: Case,
        runs: Iterable[tuple[Solution, Result]],
        distrusted: Container[str] = (),
        everyone_counts: bool = False,
    ) -> Outputs:
        """Sort the unchecked outputs by whether their solutions are trusted.

        With `everyone_counts`, all are trusted if there would otherwise be too few.
        """
        printed = [
            (solution, result.output)
            for solution, result in runs
            if result.verdict is Verdict.UNCHECKED and result.output
        ]
        trusted = {
            solution.name: output
            for solution, output in printed
            if claims_to_be_right(solution) and solution.name not in distrusted
        }
        if len(trusted) == 1:  # A saved dispute keeps the outputs of those who are not here.
            present = {os.path.basename(solution.name) for solution, _ in printed}
            for name, output in case.disputed:
                if os.path.basename(name) not in present:
                    trusted[f"{name} (as saved)"] = output
        if len(trusted) < NEEDED_TO_AGREE and everyone_counts:
            trusted = {each.name: output for each, output in printed if not each.is_blank}
        return cls(case, trusted, {s.name: out for s, out in printed if s.name not in trusted})


def claims_to_be_right(solution: Solution) -> bool:
    """Whether its output counts as evidence. Two empty files agree on every input."""
    return solution.should_pass and not solution.is_blank


def can_cross_check(solution: Solution) -> bool:
    """Whether others may be compared with it. A reference gives answers instead."""
    return claims_to_be_right(solution) and solution.reference_up_to is None


def cross_check(worker: Worker, outputs: Outputs, limits: Limits) -> Agreement:
    """Compare the trusted outputs. If they all agree, judge the others by them."""
    case, trusted, others = outputs

    def check(answer: Blob, output: Blob) -> Ruling:
        return worker.check(case._replace(answer=answer), output, case.rules, limits)

    if len(trusted) < NEEDED_TO_AGREE:
        return Agreement({})
    if case.rules.checker and (rejected := _rejected_as_their_own_answer(trusted, check)):
        rest = {name: output for name, output in trusted.items() if name not in rejected}
        agreement = cross_check(worker, Outputs(case, rest, others), limits)
        return agreement._replace(rulings=agreement.rulings | rejected)
    # Each output joins the first side that it agrees with, or else starts a new one.
    sides: list[Side] = []
    undecided = None
    for name, output in trusted.items():
        for index, side in enumerate(sides):
            rulings = [check(side.output, output)]
            if case.rules.checker:  # It may accept an output that is better than the answer.
                rulings.append(check(output, side.output))
            by_verdict = {ruling.verdict: ruling for ruling in rulings}
            undecided = by_verdict.get(Verdict.UNCHECKED, undecided)  # Several answers are right.
            if not any(verdict.failed for verdict in by_verdict):
                sides[index] = side._replace(names=(*side.names, name))
                break
            if Verdict.WA not in by_verdict:  # Neither AC nor WA, so the checker itself failed.
                return Agreement(dict.fromkeys([*trusted, *others], by_verdict[Verdict.JE]))
        else:
            sides.append(Side((name,), output))
    if len(sides) > 1:  # A majority is no proof, so every side is disputed.
        message = f"no answer is known, and the outputs differ: {sides_of(sides)}"
        disputed = dict.fromkeys(trusted, Ruling(Verdict.DISPUTED, message))
        return Agreement(disputed, dispute=_with_differences(sides, case))
    if undecided:
        return Agreement(dict.fromkeys(trusted, undecided._replace(difference_at=None)))
    answer, agreed = sides[0].output, f"cross-checked: {len(trusted)} solutions agree"
    by_name = {name: check(answer, output) for name, output in others.items()}
    by_name |= dict.fromkeys(trusted, Ruling(Verdict.AC, agreed))
    return Agreement(by_name, answer, Answerer(sides[0].names[0], is_reference=False))


def cross_check_cases(
    context: Context, solutions: Sequence[Solution], cases: Sequence[Case], results: Results
) -> dict[str, Agreement]:
    """Settle each case from the results that it has, and update those. By case.

    A solution whose results show that it fails a written case is not trusted.
    """
    written = {case.name for case in context.problem.cases if case.has_written_answer}
    distrusted = {
        name
        for name, own in results.items()
        if any(r.verdict in (Verdict.WA, Verdict.RE) and r.case in written for r in own.values())
    }
    outputs = []
    for case in cases:
        runs = ((s, results[s.name][case.name]) for s in solutions if case.name in results[s.name])
        outputs.append(Outputs.of(case, runs, distrusted))
    agreements = context.quiet().map("", cross_check, outputs, context.problem.limits)
    for case, agreement in zip(cases, agreements, strict=True):
        for name in agreement.rulings.keys() & results.keys():
            result = with_ruling(results[name][case.name], agreement.rulings[name])
            results[name][case.name] = result._replace(cross_checked=agreement.answer is not None)
    return {case.name: agreement for case, agreement in zip(cases, agreements, strict=True)}


def sides_of(dispute: Iterable[Side]) -> str:
    return " against ".join(", ".join(side.names) for side in dispute)


def with_ruling(result: Result, ruling: Ruling) -> Result:
    """The result, with the ruling's verdict and message in place of its own."""
    fields = ruling._asdict()
    del fields["next_pass"]  # The only field that a Result lacks.
    return result._replace(**fields)


def _rejected_as_their_own_answer(
    outputs: dict[str, Blob], check: Callable[[Blob, Blob], Ruling]
) -> dict[str, Ruling]:
    """The outputs that the checker finds wrong whatever the answer is, and whoever agrees."""
    rulings = {name: check(output, output) for name, output in outputs.items()}
    accepted = [outputs[name] for name, ruling in rulings.items() if ruling.verdict is Verdict.AC]
    for name, ruling in rulings.items():
        # A checker's failed `assert` is a verdict only beside an answer that it accepts.
        if ruling.verdict is Verdict.JE and accepted:
            rulings[name] = check(accepted[0], outputs[name])
    return {name: ruling for name, ruling in rulings.items() if ruling.verdict is Verdict.WA}


def _with_differences(sides: Sequence[Side], case: Case) -> Dispute:
    """The sides, each with the offset at which it first differs from another."""
    marked = []
    for side in sides:
        other = sides[1] if side is sides[0] else sides[0]
        difference = compare(other.output, side.output, case.rules.comparison)
        marked.append(side._replace(differs_at=difference.output_offset if difference else None))
    return tuple(marked)
