"""Which of a run's results are shown in full, and the card for each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from cpjudge.commands.run import RunOutcome
from cpjudge.errors import listed
from cpjudge.model import Result, Verdict
from cpjudge.problems.problem import Problem
from cpjudge.problems.units import MAX_SECONDS
from cpjudge.report import document as doc
from cpjudge.report import failures
from cpjudge.report.text import mebibytes, plural, seconds
from cpjudge.search.expectations import SolutionOutcome

_USUAL_CASES = 2  # Shown for each solution, and of the disputes.
_MOST_UNCHECKED = 10
_SMALL_INPUT_BYTES = 200  # Any input up to this size is easy to read.


class RunCards:
    def __init__(self, outcome: RunOutcome, replay: failures.Replay) -> None:
        self._outcome, self._replay = outcome, replay
        self._cases = {case.name: case for case in outcome.cases}

    def unexpected(
        self, most_cases: int = _USUAL_CASES, every_case: bool = False
    ) -> list[doc.Block]:
        """The disputes, and some of each solution's unexpected failures."""
        disputed = list(self._outcome.disputes)
        blocks: list[doc.Block] = [self._dispute(name) for name in disputed[:most_cases]]
        if more := len(disputed) - len(blocks):
            note = f"{plural(more, 'more case')} in dispute; --grid lists them."
            blocks.append(doc.Notes([note]))
        failing = sum(not judged.as_expected for judged in self._outcome.solutions)
        for judged, surprises in self._surprises():
            if judged.complaint:
                blocks.append(doc.Notes([f"{judged.name}: {judged.complaint}."]))
            shown = self._shown(judged, surprises, most_cases, every_case)
            rest = Counter(r.verdict for r in surprises) - Counter(r.verdict for r in shown)
            tally = ", ".join(f"{count} {verdict}" for verdict, count in rest.items())
            if tally and most_cases == 1 and failing > 1:  # Each row counts here.
                blocks.append(self.card(judged, shown[0], f" (also {tally})"))
                continue
            blocks += [self.card(judged, result) for result in shown]
            if tally:
                note = f"{judged.name} also has {tally}; -v shows them."
                # The note is joined to the last card, with no blank line between them.
                blocks.append(doc.Together([blocks.pop(), doc.Notes([note])]))
        return blocks

    def recaps(self) -> Iterator[doc.Notes]:
        """Ever shorter lists with the first dispute, and one failure of each solution."""
        from cpjudge.report.recap import Recap, recap_forms

        recaps = []
        for name, sides in list(self._outcome.disputes.items())[:1]:
            result = Result(name, Verdict.DISPUTED, "no answer is known, and the outputs differ")
            who = listed([each for side in sides for each in side.names])
            replay = doc.labelled("replay", self._replay(None, name))
            recaps.append(Recap(who, result, self._cases[name], f" on {name}", [replay]))
        for judged, surprises in self._surprises():
            if surprises and judged.verdict is not Verdict.CE:
                (result,) = self._most_telling(surprises, 1)
                if judged.complaint:
                    result = result._replace(message=judged.complaint, stderr=b"")
                case, where = self._cases[result.case], f" on {result.case}"
                replay = doc.labelled("replay", self._replay(judged.solution, case.name))
                recaps.append(Recap(judged.name, result, case, where, [replay]))
            elif judged.complaint:
                recaps.append(Recap(judged.name, Result("", judged.verdict, judged.complaint)))
            elif surprises:
                recaps.append(Recap(judged.name, surprises[0]))
        return recap_forms(recaps)

    def unchecked(self) -> list[doc.Block]:
        """The outputs that nothing could check, so that a person can."""
        results = [
            (judged, result._replace(stderr=b""))  # A cached result would have none to show.
            for judged in self._outcome.solutions
            for result in judged.results
            if result.verdict is Verdict.UNCHECKED
        ]
        blocks: list[doc.Block] = [self.card(*pair) for pair in results[:_MOST_UNCHECKED]]
        if more := len(results) - len(blocks):
            note = f"{plural(more, 'more output')} had no answer; -v shows them."
            blocks.append(doc.Notes([note]))
        return blocks

    def others(self, every_case: bool = False) -> list[doc.Card]:
        """A closed card for each kind of failure that `unexpected` leaves out."""
        from cpjudge.search.findings import failure_kind

        cards = []
        for judged, surprises in self._surprises():
            shown = {r.case for r in self._shown(judged, surprises, _USUAL_CASES, every_case)}
            if shown and judged.verdict is Verdict.CE:  # Every case has that same failure.
                continue
            # The smallest input of each kind comes first, and gets the card.
            kinds: dict[object, list[Result]] = {}
            for result in sorted(judged.results, key=self._input_bytes):
                is_own_failure = result.verdict.failed and result.verdict is not Verdict.DISPUTED
                if is_own_failure and result.case not in shown:
                    kind = judged.permits(result), failure_kind(result)
                    kinds.setdefault(kind, []).append(result)
            for first, *alike in kinds.values():
                more = f" and {plural(len(alike), 'more case')}" if alike else ""
                expected = ", as expected" if judged.permits(first) else ""
                card = self.card(judged, first, more + expected)
                places = [(judged.name, result.case) for result in (first, *alike)]
                cards.append(card._replace(is_open=False, places=places))
        return cards

    def card(self, judged: SolutionOutcome, result: Result, remark: str = "") -> doc.Card:
        """One result in full, with `remark` at the end of its title."""
        case = self._cases[result.case]
        verdict = doc.verdict_span(result.verdict, judged.permits(result))
        title: list[doc.Cell] = [doc.Span(judged.name, "bold"), ": ", verdict]
        parts = failures.evidence(case, result)
        if not result.verdict.failed:
            title.append(f" on {case.name}, {seconds(result.cpu_s or 0)}")
        elif result.verdict is not Verdict.CE:
            title.append(f" on {case.name}")
            parts += self._doubts_about_the_answer(result)
            parts.append(doc.labelled("replay", self._replay(judged.solution, case.name)))
            parts += _real_time_hint(result, self._outcome.problem)
        return doc.Card([*title, remark], parts, places=[(judged.name, case.name)])

    def _dispute(self, name: str) -> doc.Card:
        parts = [
            "No answer is known, and the outputs differ. Add the answer, or a reference.",
            *failures.dispute_evidence(self._cases[name], self._outcome.disputes[name]),
            doc.labelled("replay", self._replay(None, name)),
        ]
        return doc.Card([doc.verdict_span(Verdict.DISPUTED), f" on {name}"], parts)

    def _surprises(self) -> Iterator[tuple[SolutionOutcome, list[Result]]]:
        """Each solution's unexpected results. A CE, or a JE that many share, counts once."""
        judge_errors: set[str] = set()
        for judged in self._outcome.solutions:
            surprises = []
            for result in judged.surprises:
                # A dispute is no one solution's failure, and has a card of its own.
                if result.verdict is not Verdict.DISPUTED and result.message not in judge_errors:
                    surprises.append(result)
                if result.verdict is Verdict.JE:
                    judge_errors.add(result.message)
            yield judged, surprises[:1] if judged.verdict is Verdict.CE else surprises

    def _shown(
        self, judged: SolutionOutcome, surprises: list[Result], most_cases: int, every_case: bool
    ) -> list[Result]:
        """The solution's results that `unexpected` gives a card."""
        if every_case:
            return [r for r in judged.results if r.cpu_s is not None or r in surprises]
        return self._most_telling(surprises, most_cases)

    def _most_telling(self, results: Sequence[Result], most: int) -> list[Result]:
        """The first of each verdict, and then the smallest inputs up to `most`; in case order."""
        if most == 1 and results:
            # A single one has the first result's verdict. Small inputs tie, so the earliest wins.
            alike = [result for result in results if result.verdict is results[0].verdict]
            return [min(alike, key=lambda r: max(self._input_bytes(r), _SMALL_INPUT_BYTES))]
        # In reverse, the first case of each verdict is written last, and so is the one kept.
        chosen = set({result.verdict: result.case for result in reversed(results)}.values())
        for result in sorted(results, key=self._input_bytes):
            # A JE says nothing about the solution, so one is enough.
            if len(chosen) < most and result.verdict is not Verdict.JE:
                chosen.add(result.case)
        return [result for result in results if result.case in chosen]

    def _input_bytes(self, result: Result) -> int:
        return self._cases[result.case].input.size

    def _doubts_about_the_answer(self, result: Result) -> Iterator[str]:
        """For a WA, the reasons why the expected answer may itself be wrong."""
        if result.verdict is not Verdict.WA:
            return
        case, outcome = self._cases[result.case], self._outcome
        references = [s.name for s in outcome.problem.solutions if s.reference_up_to is not None]
        answerer = case.answered_by
        if answerer and answerer.name not in references and not result.cross_checked:
            yield f"The answer is what {answerer.name} printed."
        is_alone = len(outcome.solutions) == 1
        if is_alone and case.input_from == "generator" and case.has_written_answer:
            yield "If the spec or the generator has changed, the written answer may not fit."


def output_card(judged: SolutionOutcome, problem: Problem) -> doc.Card:
    """What a solution printed for the one input of `--input`."""
    (result,) = judged.results
    facts: list[doc.Cell] = []
    parts: list[doc.Part] = []
    if result.verdict is not Verdict.UNCHECKED:
        facts.append(doc.verdict_span(result.verdict))
        parts += failures.message_lines(result)
    if result.cpu_s is not None and result.memory_mib is not None:
        memory = mebibytes(result.memory_mib, result.memory_is_upper_bound)
        facts.append(f"{', ' if facts else ''}{seconds(result.cpu_s)}, {memory}")
    if result.output is not None and not result.transcript:
        parts.append(doc.Texts([doc.Text("output", result.output)]))
    parts += [*failures.logs(result), *_real_time_hint(result, problem)]
    return doc.Card([doc.Span(judged.name, "bold"), ": ", *facts], parts)


def _real_time_hint(result: Result, problem: Problem) -> list[str]:
    """How to learn the true time of a TLE that was cut short, unless it would never end."""
    is_stuck = result.stopped == "idle" and problem.rules.interactor
    if result.verdict is not Verdict.TLE or not result.stopped or is_stuck:
        return []
    longer_s = min(max(10, 10 * problem.limits.time_s), MAX_SECONDS)
    return [f"To learn how long it really takes, add --time-limit {longer_s:g}"]
