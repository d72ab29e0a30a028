"""Whose word is taken for the answer to an input that has none.

1. A reference whose bound covers the input gives it. The case is JE if that reference fails on it,
   has failed a written case, or differs from another reference with the same bound.
2. Otherwise the outputs of the solutions that may vouch are compared. If two or more agree and
   none differs, that is the answer. If they differ, the case is in dispute.

Where a command differs from this on purpose, the difference is a field of `AnswerPolicy`.
"""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.judging.compare import compare
from cpjudge.judging.verdicts import Ruling
from cpjudge.judging.worker import Worker
from cpjudge.model import Answerer, Case, Job, Limits, Result, Solution, Verdict
from cpjudge.search.cached_judge import CachedJudge, Results
from cpjudge.search.cases import Prepared
from cpjudge.search.context import Context
from cpjudge.search.expectations import SolutionOutcome, is_permitted
from cpjudge.search.trust import objections_to

_VOICES_NEEDED = 2


class OutputGroup(NamedTuple):
    """One side of a dispute: solutions that agree with each other."""

    names: tuple[str, ...]
    output: Blob
    differs_at: int | None = None  # Where it parts from another side, by the problem's comparison.


Dispute = tuple[OutputGroup, ...]


class Agreement(NamedTuple):
    """What cross-checking one input found."""

    answer: Blob | None
    rulings: dict[str, Ruling]  # By solution. One that is absent stays UNCHECKED.
    dispute: Dispute = ()
    answerer: Answerer | None = None  # The first of those who agree.


class AnswerPolicy(NamedTuple):
    references: tuple[Solution, ...] = ()  # The tightest bound comes first.
    # Solutions that are run only to be cross-checked with, when too few were chosen.
    witnesses: tuple[Solution, ...] = ()
    # Solutions that passed every case. Where no reference can, the first gives the answer, and the
    # others must accept it before it counts against anyone. An audit needs an answer this cheap.
    stand_ins: tuple[Solution, ...] = ()
    # With too few to vouch, still compare with those expected to fail: stress wants any difference.
    any_difference_counts: bool = False
    objections: tuple[tuple[str, str], ...] = ()  # By reference, why it may give no answers.

    def answering(self, case: Case) -> Solution | None:
        """Whose output is the answer, if the case needs one."""
        if not case.needs_answer:
            return None
        return self.reference_for(case.size) or next(iter(self.stand_ins), None)

    def reference_for(self, size: int | None) -> Solution | None:
        return next((each for each in self.references if each.answers_for(size)), None)

    def answerer(self, solution: Solution) -> Answerer:
        return solution.as_answerer(is_reference=solution in self.references)

    def level_with(self, reference: Solution) -> tuple[Solution, ...]:
        """The other references that have as good a claim to give the answer."""
        others = (each for each in self.references if each != reference and may_vouch(each))
        return tuple(each for each in others if each.reference_up_to == reference.reference_up_to)

    def require_trusted(self) -> None:
        for _, objection in self.objections:
            raise JudgeError(f"{objection}.")

    def seconding(self, size: int | None) -> tuple[Solution, ...]:
        return () if self.reference_for(size) else self.stand_ins[1:]

    def alone_with(self, solution: Solution, chosen: Iterable[Solution]) -> AnswerPolicy:
        """For judging one of the chosen solutions by itself. The others then serve as witnesses."""
        others = [s for s in chosen if s != solution and may_vouch(s) and s.reference_up_to is None]
        return self._replace(witnesses=(*self.witnesses, *others)[:_VOICES_NEEDED])

    def greatest_size(self, solutions: Iterable[Solution] = ()) -> float:
        """Up to which `solutions` can be checked; infinite if at any size, or at none."""
        voices = [each for each in solutions if each.reference_up_to is None]
        if self.stand_ins or len(voices) + len(self.witnesses) >= _VOICES_NEEDED:
            return math.inf
        return max((each.reference_up_to or 0 for each in self.references), default=math.inf)


def may_vouch(solution: Solution) -> bool:
    """Whether its output counts as evidence. Two empty files agree on every input."""
    return solution.should_pass and not solution.is_blank


def is_correct_at_every_size(solution: Solution) -> bool:
    return may_vouch(solution) and solution.reference_up_to in (None, math.inf)


def references_among(context: Context, solutions: Iterable[Solution]) -> tuple[Solution, ...]:
    """Those whose toolchain is there, with the tightest bound first."""
    references = [each for each in solutions if each.reference_up_to is not None]
    references.sort(key=lambda reference: reference.reference_up_to or 0)
    builds = context.build(each.program for each in references)
    for reference in list(references):
        if (build := builds[reference.program]).state == "missing":
            context.warnings.add(f"the reference {reference.name} is not used: {build.message}")
            references.remove(reference)
    return tuple(references)


def choose_policy(
    context: Context,
    solutions: Sequence[Solution],
    with_witnesses: bool = False,
    must_be_trusted: bool = True,
) -> AnswerPolicy:
    """Every reference serves, whether or not it was chosen. Builds them, and `solutions` too.

    Raises JudgeError if one fails a written case. Without `must_be_trusted`, `answer_cases` gives
    JE to the cases that need it.
    """
    problem = context.problem
    everyone = {each.name: each for each in (*problem.solutions, *solutions)}.values()
    marked = [each for each in everyone if each.reference_up_to is not None]
    spare, lacking = [], 0
    if with_witnesses and not any(reference.answers_for(None) for reference in marked):
        voices = [each for each in everyone if may_vouch(each) and each not in marked]
        spare = [each for each in voices if each not in solutions]
        lacking = max(0, _VOICES_NEEDED - len(voices) + len(spare))
    programs = [each.program for each in (*solutions, *marked, *spare[:lacking])]
    builds = context.build([*programs, *problem.rules.programs])
    references = references_among(context, marked)
    if not (references or problem.has_named_reference):
        context.warnings.add(
            *(
                f"{each.name} is no reference, since a comment appoints none in the sandbox. "
                "Name it with --reference, or under 'reference:' in judge.yaml."
                for each in everyone
                if each.is_reference_by_comment and each.reference_up_to is None
            )
        )
    # One that does not build says so on each case that needs it.
    ready = [each for each in references if builds[each.program].state == "ready"]
    objections = objections_to(context, ready if problem.rules.use_answers else ())
    trusted = (
        each for each in spare if _is_ready(context, each) and not objections_to(context, [each])
    )
    witnesses = tuple(itertools.islice(trusted, lacking))
    policy = AnswerPolicy(references, witnesses, objections=tuple(objections.items()))
    if must_be_trusted:
        policy.require_trusted()
    return policy


def _is_ready(context: Context, solution: Solution) -> bool:
    return context.build([solution.program])[solution.program].state == "ready"


def run_for_answer(worker: Worker, policy: AnswerPolicy, reference: Solution, job: Job) -> Result:
    """AC with the answer as its output, or how the reference failed."""
    return _as_answer(worker, (job.case, worker.judge(job)), policy, reference, job.limits)


def with_answer(worker: Worker, case: Case, policy: AnswerPolicy, limits: Limits) -> Case | Result:
    """The case with the answer, if the policy has anyone to give it; or that one's failure."""
    if (reference := policy.answering(case)) is None:
        return case
    result = run_for_answer(worker, policy, reference, case.job(reference.program, limits))
    if result.verdict is not Verdict.AC:
        return result
    return case.answered(result.output, policy.answerer(reference))


def no_answer(reference: Solution, case: Case, failure: Result) -> Result:
    """The JE of a case whose reference failed."""
    if failure.verdict is Verdict.JE:
        return failure
    message = (
        f"the reference {reference.name} gave no answer ({failure.verdict}): {failure.message}"
    )
    if reference.reference_up_to != math.inf and reference.answers_for(case.size):
        message += (
            f". This input counts as size {case.size}, which is within its bound. The size is the "
            "input spec's size variable, or with no spec the first integer. If that is the wrong "
            "number, add 'input:' and 'size:' to judge.yaml; otherwise lower the bound"
        )
    elif failure.verdict is Verdict.TLE:
        message += ". Give it a bound: `judge: reference size <= N`"
    return failure._replace(verdict=Verdict.JE, message=message)


def warn_of_rival(context: Context, solution: Solution, result: Result, answerer: str) -> None:
    """Anybody's file can say that it is a reference, so a clash between two must be heard."""
    is_rival = solution.reference_up_to is not None and answerer not in ("", solution.name)
    is_surprise = result.verdict is not Verdict.JE and not is_permitted(solution, result)
    if is_rival and (is_surprise or result.verdict is Verdict.WA):
        context.warnings.add(
            f"{answerer} and {solution.name} are both references, and the answers came from "
            f"{answerer}. {solution.name} gets {result.verdict} on them, so one of them is wrong."
        )


def warn_of_rivals(
    context: Context, policy: AnswerPolicy, cases: Iterable[Case], judged: Iterable[SolutionOutcome]
) -> None:
    """`cases` are as they were before the references answered them."""
    if len(policy.references) > 1:
        answerers = {case.name: who.name for case in cases if (who := policy.answering(case))}
        for outcome in judged:
            for result in outcome.results:
                warn_of_rival(context, outcome.solution, result, answerers.get(result.case, ""))


def answer_cases(
    context: Context, judge: CachedJudge, policy: AnswerPolicy, prepared: Prepared
) -> tuple[Prepared, Results]:
    """The cases with the answers that references give, and the references' own results."""
    cases, failures = {case.name: case for case in prepared.cases}, dict(prepared.failures)
    objections = dict(policy.objections)
    asked = [(policy.answering(case), case) for case in prepared.cases if case.name not in failures]
    for who, case in asked:
        if who and who.name in objections:
            failures[case.name] = Result(case.name, Verdict.JE, objections[who.name])
    trusted = [each for each in policy.references if each.name not in objections]
    work = [(each, [case for who, case in asked if who is each]) for each in trusted]
    results = judge.judge(work, "finding answers")
    for reference, its_cases in work:
        runs = [(case, results[reference.name][case.name]) for case in its_cases]
        shared = policy, reference, context.problem.limits
        for result in context.map("finding answers", _as_answer, runs, *shared):
            name = result.case
            results[reference.name][name] = result
            if result.verdict is Verdict.AC:
                cases[name] = cases[name].answered(result.output, policy.answerer(reference))
            else:
                judge.forget(reference, cases[name])
                message = no_answer(reference, cases[name], result).message
                failures[name] = Result(name, Verdict.JE, message, stderr=result.stderr)
    return Prepared(tuple(cases.values()), failures), results


def _as_answer(
    worker: Worker,
    run: tuple[Case, Result],
    policy: AnswerPolicy,
    reference: Solution,
    limits: Limits,
) -> Result:
    case, result = run
    if result.verdict.failed or result.verdict is Verdict.SKIPPED:
        return result
    if reference.is_blank:
        return with_ruling(result, Ruling(Verdict.WA, "the source file is empty"))
    # The output is None where an interactor's checker was content without an answer.
    answer = result.output or Blob()
    case = case._replace(answer=answer)
    if case.rules.checker and result.verdict is Verdict.UNCHECKED:
        # A checker may reject an output even with that as the answer.
        ruling = worker.check(case, answer, case.rules, limits)
        if ruling.verdict is not Verdict.AC:
            return with_ruling(result, ruling)
    for other in policy.level_with(reference):
        if other.name not in dict(policy.objections):
            second = worker.judge(case.job(other.program, limits))
            if second.verdict is Verdict.WA:
                message = (
                    f"{reference.name} and {other.name} are both references, and they disagree "
                    f"({second.message}). Name the right one with --reference, or under "
                    "'reference:' in judge.yaml"
                )
                return with_ruling(result, Ruling(Verdict.JE, message))
    accepted = Ruling(Verdict.AC, "as the reference, its output is the answer")
    return with_ruling(result, accepted)._replace(output=answer)


class Outputs(NamedTuple):
    """What solutions printed for a case that has no answer, by name."""

    case: Case
    trusted: dict[str, Blob]
    others: dict[str, Blob]

    @classmethod
    def of(
        cls,
        case: Case,
        runs: Iterable[tuple[Solution, Result]],
        policy: AnswerPolicy,
        silent: Container[str] = (),
    ) -> Outputs:
        printed = [(s, r.output) for s, r in runs if r.verdict is Verdict.UNCHECKED and r.output]
        trusted = {
            solution.name: output
            for solution, output in printed
            if may_vouch(solution) and solution.name not in silent
        }
        if len(trusted) == 1:  # Those who disagreed when the case was saved speak from its record.
            present = {os.path.basename(solution.name) for solution, _ in printed}
            absent = (side for side in case.disputed if os.path.basename(side[0]) not in present)
            trusted |= {f"{name} (as saved)": output for name, output in absent}
        if len(trusted) < _VOICES_NEEDED and policy.any_difference_counts:
            trusted = {each.name: output for each, output in printed if not each.is_blank}
        return cls(case, trusted, {s.name: out for s, out in printed if s.name not in trusted})


def cross_check(worker: Worker, outputs: Outputs, limits: Limits) -> Agreement:
    """Compare the trusted outputs. If they all agree, judge the others by them."""
    case, trusted, others = outputs
    rules = case.rules

    def check(answer: Blob, output: Blob) -> Ruling:
        return worker.check(case._replace(answer=answer), output, rules, limits)

    if len(trusted) < _VOICES_NEEDED:
        return Agreement(None, {})
    # What a checker rejects even as its own answer is wrong, whoever agrees with it.
    own = {name: check(output, output) for name, output in trusted.items() if rules.checker}
    # A checker's failed `assert` is a verdict only beside an answer that it accepts.
    for sound in [trusted[name] for name in own if own[name].verdict is Verdict.AC][:1]:
        own |= {
            name: check(sound, trusted[name]) for name in own if own[name].verdict is Verdict.JE
        }
    if invalid := {name: ruling for name, ruling in own.items() if ruling.verdict is Verdict.WA}:
        rest = {name: output for name, output in trusted.items() if name not in invalid}
        agreement = cross_check(worker, Outputs(case, rest, others), limits)
        return agreement._replace(rulings=agreement.rulings | invalid)
    groups: list[OutputGroup] = []
    for name, output in trusted.items():
        for index, group in enumerate(groups):
            # A checker may accept a better output than the answer, so it is asked both ways.
            both = [check(group.output, output)]
            both += [check(output, group.output)] if rules.checker else []
            by_verdict = {ruling.verdict: ruling for ruling in both}
            if by_verdict.keys() == {Verdict.AC}:
                groups[index] = group._replace(names=(*group.names, name))
                break
            if Verdict.WA not in by_verdict:
                return Agreement(None, dict.fromkeys([*trusted, *others], by_verdict[Verdict.JE]))
        else:
            groups.append(OutputGroup((name,), output))
    if len(groups) > 1:
        message = f"no answer is known, and the outputs differ: {sides_of(groups)}"
        disputed = dict.fromkeys(trusted, Ruling(Verdict.DISPUTED, message))
        return Agreement(None, disputed, _with_differences(groups, case))
    answer = groups[0].output
    agreed = Ruling(Verdict.AC, f"cross-checked: {len(trusted)} solutions agree")
    rulings = {name: check(answer, output) for name, output in others.items()}
    answerer = Answerer(groups[0].names[0], is_reference=False)
    return Agreement(answer, rulings | dict.fromkeys(trusted, agreed), answerer=answerer)


def cross_check_cases(
    context: Context, solutions: Sequence[Solution], cases: Sequence[Case], results: Results
) -> dict[str, Agreement]:
    """Settle each case from the results that it has, and update those. By case.

    A solution whose results show that it fails a written case has no say.
    """
    written = {case.name for case in context.problem.cases if case.has_written_answer}
    silent = {
        name
        for name, own in results.items()
        if any(r.verdict in (Verdict.WA, Verdict.RE) and r.case in written for r in own.values())
    }
    outputs = []
    for case in cases:
        runs = ((s, results[s.name][case.name]) for s in solutions if case.name in results[s.name])
        outputs.append(Outputs.of(case, runs, AnswerPolicy(), silent))
    agreements = context.quiet().map("", cross_check, outputs, context.problem.limits)
    for case, agreement in zip(cases, agreements, strict=True):
        for name in agreement.rulings.keys() & results.keys():
            result = with_ruling(results[name][case.name], agreement.rulings[name])
            results[name][case.name] = result._replace(cross_checked=agreement.answer is not None)
    return {case.name: agreement for case, agreement in zip(cases, agreements, strict=True)}


def sides_of(dispute: Iterable[OutputGroup]) -> str:
    return " against ".join(", ".join(group.names) for group in dispute)


def with_ruling(result: Result, ruling: Ruling) -> Result:
    fields = ruling._asdict()
    del fields["next_pass"]
    return result._replace(**fields)


def _with_differences(groups: Sequence[OutputGroup], case: Case) -> Dispute:
    marked = []
    for group in groups:
        rival = groups[1] if group is groups[0] else groups[0]
        difference = compare(rival.output, group.output, case.rules.comparison)
        marked.append(group._replace(differs_at=difference and difference.output_offset))
    return tuple(marked)
