"""A document's suites as JUnit XML."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element, indent, tostring

from cpjudge.report.checks import Check, Suite
from cpjudge.report.document import Document
from cpjudge.report.formats.cards import Layout, card_text
from cpjudge.report.formats.elements import element
from cpjudge.report.text import safe, shorten

_LONGEST_MESSAGE = 500
_LAYOUT = Layout(most_lines=20, longest_line=200)


def render(document: Document) -> str:
    suites = document.suites()
    name = document.problem.name if document.problem else document.command
    everything = [check for suite in suites for check in suite.checks]
    root = element("testsuites", *map(_suite, suites), **_totals(name, everything))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _suite(suite: Suite) -> Element:
    node = element("testsuite", **_totals(suite.name, suite.checks))
    if properties := [element("property", name=name, value=v) for name, v in suite.properties]:
        node.append(element("properties", *properties))
    node.extend([_test(suite, check) for check in suite.checks])
    return node


def _test(suite: Suite, check: Check) -> Element:
    test = element("testcase", classname=suite.name, name=check.name, time=f"{check.time_s:.3f}")
    message = shorten(safe(check.message), _LONGEST_MESSAGE)
    if check.state == "skipped":
        test.append(element("skipped", message=message))
    elif check.state != "passed":
        body = card_text(check.card, _LAYOUT) if check.card else check.message
        test.append(element(check.state, body, message=message, type=check.verdict))
    elif message:
        test.append(element("system-out", message))
    return test


def _totals(name: str, checks: Sequence[Check]) -> dict[str, object]:
    states = [check.state for check in checks]
    return {
        "name": name,
        "tests": len(checks),
        "failures": states.count("failure"),
        "errors": states.count("error"),
        "skipped": states.count("skipped"),
        "time": f"{sum(check.time_s for check in checks):.3f}",
    }
