"""JUnit XML, for CI systems. A test fails exactly where the command's exit status would."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple
from xml.etree import ElementTree

from cpjudge.model import Case, Result, Verdict
from cpjudge.report import failures
from cpjudge.report.failures import Detail
from cpjudge.report.scores import score_fields
from cpjudge.report.text import Style, safe, shorten

if TYPE_CHECKING:
    from cpjudge.commands.run import RunOutcome
    from cpjudge.commands.stress import StressOutcome
    from cpjudge.search.expectations import SolutionOutcome
    from cpjudge.search.findings import Finding

_MOST_IN_FULL = 20  # Failures with their evidence, for each solution.
_LONGEST_MESSAGE = 500


class Check(NamedTuple):
    """One `testcase` element. Its text may hold anything."""

    name: str
    state: Literal["passed", "failure", "error", "skipped"] = "passed"
    kind: str = ""  # The verdict.
    message: str = ""
    body: str = ""
    time_s: float = 0.0


def junit_xml(
    title: str,
    suites: Mapping[str, Sequence[Check]],
    properties: Mapping[str, Mapping[str, str]] | None = None,
) -> str:
    """A `testsuite` for each key of `suites`. Valid XML, whatever the text."""
    everything = [check for checks in suites.values() for check in checks]
    root = ElementTree.Element("testsuites", _totals(title, everything))
    for name, checks in suites.items():
        suite = ElementTree.SubElement(root, "testsuite", _totals(name, checks))
        if own := (properties or {}).get(name):
            listed = ElementTree.SubElement(suite, "properties")
            for key, value in own.items():
                ElementTree.SubElement(listed, "property", name=safe(key), value=value)
        for check in checks:
            facts = {"classname": safe(name), "name": safe(check.name)}
            test = ElementTree.SubElement(suite, "testcase", facts, time=f"{check.time_s:.3f}")
            message = shorten(safe(check.message), _LONGEST_MESSAGE)
            if check.state == "skipped":
                ElementTree.SubElement(test, "skipped", message=message)
            elif check.state != "passed":
                fault = ElementTree.SubElement(test, check.state, message=message, type=check.kind)
                fault.text = safe(check.body, keep_newlines=True)
            elif message:
                ElementTree.SubElement(test, "system-out").text = message
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def run_junit(outcome: RunOutcome, detail: Detail) -> str:
    """A suite for each solution and a test for each case."""
    suites = {
        judged.name: _checks(judged, outcome.cases, plain(detail)) for judged in outcome.solutions
    }
    suites |= {name: [Check("handed in", "skipped", message=why)] for name, why in outcome.left_out}
    scores = {each.name: score_fields(each.score) for each in outcome.solutions if each.score}
    return junit_xml(outcome.problem.name, suites, scores)


def stress_junit(outcome: StressOutcome, detail: Detail, again: Callable[[Finding], str]) -> str:
    """One suite, with a test for each solution. `again` gives the command that repeats a find."""
    from cpjudge.report.stress import coverage_text, history_text

    checks = []
    for find in outcome.counterexamples:
        lines = failures.evidence(find.case, find.result, plain(detail))
        if find.result.verdict is not Verdict.CE:
            lines += [f"  {history_text(find)}", f"  replay: {again(find)}"]
        checks += [failed_check(name, find.result, lines) for name in find.names]
    broken = {check.name for check in checks}
    doubt = outcome.shortfall or "interrupted" * outcome.interrupted
    for name in (judged.name for judged in outcome.solutions if judged.name not in broken):
        if doubt:
            checks.append(Check(name, "error", "no verdict", doubt, doubt))
        else:
            checks.append(Check(name, message=coverage_text(outcome)))
    return junit_xml(outcome.problem.name, {"stress": checks})


def plain(detail: Detail) -> Detail:
    """Without colour, and without paths of files that a CI machine will not keep."""
    return detail._replace(style=Style(), keep=lambda blob, label: "", most_lines=20, width=200)


def failed_check(name: str, result: Result, lines: Sequence[str]) -> Check:
    """An `error` if the judge was at fault, else a `failure`. `lines` are the evidence."""
    message = f"{result.verdict}: {result.message}"
    return Check(
        name,
        "error" if result.verdict is Verdict.JE else "failure",
        str(result.verdict),
        message,
        "\n".join([message, *lines]),
        result.cpu_s or 0,
    )


def _checks(judged: SolutionOutcome, cases: Sequence[Case], detail: Detail) -> list[Check]:
    checks = []
    in_full = 1 if judged.verdict is Verdict.CE else _MOST_IN_FULL
    for case, result in zip(cases, judged.results, strict=True):
        check = Check(case.name, time_s=result.cpu_s or 0)
        if result.verdict is Verdict.JE or not judged.permits(result):
            lines = failures.evidence(case, result, detail) if (in_full := in_full - 1) >= 0 else []
            replay = f"  replay: {detail.replay(judged.solution, case.name)}"
            check = failed_check(case.name, result, [*lines, replay])
        elif result.verdict in (Verdict.SKIPPED, Verdict.UNCHECKED):
            check = check._replace(state="skipped", message=f"{result.verdict}: {result.message}")
        elif result.verdict.failed:
            check = check._replace(message=f"{result.verdict}, as expected: {result.message}")
        checks.append(check)
    if judged.shortfall:
        lack = judged.shortfall
        check = Check("as expected", "failure", str(judged.verdict), message=lack, body=lack)
        is_error = judged.score and judged.score.error
        checks.append(check._replace(state="error", kind="JE") if is_error else check)
    return checks


def _totals(name: str, checks: Sequence[Check]) -> dict[str, str]:
    states = [check.state for check in checks]
    return {
        "name": safe(name),
        "tests": str(len(checks)),
        "failures": str(states.count("failure")),
        "errors": str(states.count("error")),
        "skipped": str(states.count("skipped")),
        "time": f"{sum(check.time_s for check in checks):.3f}",
    }
