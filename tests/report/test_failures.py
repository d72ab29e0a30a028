"""The one line that stands for a crash."""

import pytest

from cpjudge.model import Result, Verdict
from cpjudge.report.failures import line_with_cause


@pytest.mark.parametrize(
    ("stderr", "cause"),
    [
        (b"thread 'main' panicked at a.rs:1:5:\nout of bounds\nnote: ...", "out of bounds"),
        (b"Unhandled Exception:\nSystem.Exception: odd\n  at M.Main", "System.Exception: odd"),
        (b"Unhandled Exception:", "Unhandled Exception:"),
    ],
)
def test_a_line_that_only_announces_the_cause_gives_way_to_it(stderr, cause):
    assert line_with_cause(Result("1", Verdict.RE, stderr=stderr)) == cause
