"""Keeping counterexamples as cases."""

from __future__ import annotations

from cpjudge.errors import JudgeError
from cpjudge.model import Case, Verdict
from cpjudge.problems.saving import NewCase, save_cases
from cpjudge.trials.answers import sides_of
from cpjudge.trials.context import Context
from cpjudge.trials.rounds import Counterexample


def saved(context: Context, failure: Counterexample) -> Counterexample:
    """Failing to save is only a warning, since the counterexample must still be shown."""
    original, too_slow_on = failure.original, failure.too_slow_on
    return _saved(context, failure)._replace(
        original=original and _saved(context, original),
        too_slow_on=too_slow_on and saved(context, too_slow_on),
    )


def _saved(context: Context, failure: Counterexample) -> Counterexample:
    if failure.flaky or failure.result.verdict in (Verdict.CE, Verdict.JE):
        return failure
    case = _as_case(failure)
    if failure.may_be_invalid:
        # Where the generator's own input is saved beside it, no further file is needed to say so.
        case = case.doubted()._replace(may_be_invalid=not (failure.original and failure.round))
    try:
        (place,) = save_cases(context.problem, [case])
    except JudgeError as error:
        context.warnings.add(f"the find was not saved: {error}")
        return failure
    output = failure.result.output
    if failure.reference and output and failure.result.verdict is Verdict.WA:
        # A case that has this input already may have the wrong output as its answer.
        cases = (c for c in context.problem.cases if isinstance(c, Case) and c.name == place.name)
        if any(c.answer and c.answer.read().split() == output.read().split() for c in cases):
            context.warnings.add(
                f"case {place.name} has this input, and its answer is what {failure.solution.name} "
                f"prints. Either that answer or the reference {failure.reference} is wrong."
            )
    return failure._replace(saved=place)


def _as_case(failure: Counterexample) -> NewCase:
    name, case = failure.solution.name, failure.case
    if failure.dispute:
        comment = f"Found by `judge stress`: {sides_of(failure.dispute)}. Add the right output."
        outputs = tuple((name, side.output) for side in failure.dispute for name in side.names)
        return NewCase("stress-disputed", case.input, None, comment, outputs)
    comment = f"Found by `judge stress`: {name} got {failure.result.verdict}."
    if failure.reference:  # An answer that solutions only agree on is not worth freezing.
        comment += f" The answer is {failure.reference}'s."
    stem = name.rpartition("/")[2].rpartition(".")[0] or name
    return NewCase(
        f"stress-{stem}", case.input, case.answer if failure.reference else None, comment
    )
