"""Finding answers for cases that have none: from a reference, or by cross-checking."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.judging.runner import map_items
from cpjudge.judging.verdicts import Ruling
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Limits, Problem, Result, Rules, Solution, Verdict
from cpjudge.workflows.context import Context
from cpjudge.workflows.jobs import Ledger, Results


class Camp(NamedTuple):
    """Solutions that agree with each other."""

    names: tuple[str, ...]
    output: Blob


class Agreement(NamedTuple):
    """What cross-checking one input found."""

    answer: Blob | None
    rulings: dict[str, Ruling]  # By solution. One that is absent stays UNCHECKED.
    camps: tuple[Camp, ...] = ()  # Set for a dispute.


def references_of(problem: Problem, chosen: Iterable[Solution] = ()) -> list[Solution]:
    """Every reference, whether or not it was chosen, the tightest bound first."""
    everyone = {solution.name: solution for solution in (*problem.solutions, *chosen)}
    references = [one for one in everyone.values() if one.reference_up_to is not None]
    return sorted(references, key=lambda one: one.reference_up_to or 0)


def reference_for(references: Sequence[Solution], size: int | None) -> Solution | None:
    """The first of `references_of` whose bound holds. An unknown size is within no bound."""
    needed = float("inf") if size is None else size
    return next((one for one in references if needed <= (one.reference_up_to or 0)), None)


def needs_answer(problem: Problem, case: Case) -> bool:
    return case.answer is None and (case.rules or problem.rules).use_answers


def consult_references(
    context: Context, ledger: Ledger, references: Sequence[Solution], cases: Sequence[Case]
) -> tuple[Results, dict[str, Blob | Result]]:
    """The references' own results, and by case either the answer or the JE for its lack."""
    problem = context.problem
    asked = {case.name: reference_for(references, case.size) for case in cases}
    work = [(one, [case for case in cases if asked[case.name] is one]) for one in references]
    results = ledger.judge(work, "finding answers")
    answers: dict[str, Blob | Result] = {}
    for reference, its_cases in work:
        own = results[reference.name]
        # A checker may reject the reference's output, even with that as the answer.
        printed = [
            c._replace(answer=own[c.name].output) for c in its_cases if _ran_clean(own[c.name])
        ]
        checked = [case for case in printed if (case.rules or problem.rules).checker]
        verdicts = map_items(context.runner, _check_own, checked, problem.rules, problem.limits)
        rulings = dict(zip((case.name for case in checked), verdicts, strict=True))
        for case in printed:
            ruling = rulings.get(case.name, Ruling(Verdict.AC))
            if ruling.verdict is Verdict.AC:
                ruling = Ruling(Verdict.AC, "as the reference, its output is the answer")
            own[case.name] = with_ruling(own[case.name], ruling)
        for case in its_cases:
            result = own[case.name]
            if result.verdict is Verdict.AC:
                answers[case.name] = result.output or Blob()  # None if no answer was needed.
                continue
            ledger.forget(reference, case)
            failure = f"the reference {reference.name} gave no answer ({result.verdict})"
            message = (
                result.message if result.verdict is Verdict.JE else f"{failure}: {result.message}"
            )
            answers[case.name] = Result(case.name, Verdict.JE, message, stderr=result.stderr)
    return results, answers


def cross_check(
    worker: Worker,
    case: Case,
    trusted: Mapping[str, Blob],
    others: Mapping[str, Blob],
    rules: Rules,
    limits: Limits,
) -> Agreement:
    """Compare the outputs of the solutions that should pass. If all agree, judge the others too."""

    def ruling(answer: Blob, output: Blob) -> Ruling:
        return worker.check(case._replace(answer=answer), output, rules, limits)

    if len(trusted) < 2:
        return Agreement(None, {})
    # What a checker rejects even as its own answer is wrong, whoever agrees with it.
    own = {name: ruling(output, output) for name, output in trusted.items() if rules.checker}
    if invalid := {name: found for name, found in own.items() if found.verdict is Verdict.WA}:
        rest = {name: output for name, output in trusted.items() if name not in invalid}
        agreement = cross_check(worker, case, rest, others, rules, limits)
        return agreement._replace(rulings=agreement.rulings | invalid)
    camps: list[Camp] = []
    for name, output in trusted.items():
        for index, camp in enumerate(camps):
            # A checker may accept a better output than the answer, so it is asked both ways.
            found = [ruling(camp.output, output)]
            found += [ruling(output, camp.output)] if rules.checker else []
            if all(one.verdict is Verdict.AC for one in found):
                camps[index] = camp._replace(names=(*camp.names, name))
                break
            if any(one.verdict is Verdict.JE for one in found) and not any(
                one.verdict is Verdict.WA for one in found
            ):
                failure = next(one for one in found if one.verdict is Verdict.JE)
                return Agreement(None, dict.fromkeys([*trusted, *others], failure))
        else:
            camps.append(Camp((name,), output))
    if len(camps) > 1:
        sides = " against ".join(", ".join(camp.names) for camp in camps)
        disputed = Ruling(Verdict.DISPUTED, f"no answer is known, and the outputs differ: {sides}")
        return Agreement(None, dict.fromkeys(trusted, disputed), tuple(camps))
    answer = camps[0].output
    agreed = Ruling(Verdict.AC, f"cross-checked: {len(trusted)} solutions agree")
    rulings = {name: ruling(answer, output) for name, output in others.items()}
    return Agreement(answer, rulings | dict.fromkeys(trusted, agreed))


def with_ruling(result: Result, ruling: Ruling) -> Result:
    return result._replace(**ruling._asdict())


def _ran_clean(result: Result) -> bool:
    return result.verdict is Verdict.UNCHECKED and result.output is not None


def _check_own(worker: Worker, case: Case, rules: Rules, limits: Limits) -> Ruling:
    assert case.answer is not None
    return worker.check(case, case.answer, case.rules or rules, limits)
