"""Scores from checkers and interactors, by each protocol."""

import pytest

from cpjudge.blob import Blob
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Limits, Rules
from tests.judging.refereeing import SharedWorker
from tests.support import SUM

CASE = Case("case", Blob(b"1 2\n"), Blob(b"3\n"))
# Its last three arguments are its stdout, its stderr and its exit code.
PRINTS = "import sys\n*_, out, err, code = sys.argv\nprint(out)\nprint(err, file=sys.stderr)\n"
PRINTS += "sys.exit(int(code))\n"
WRITES = """\
import sys
folder, code, *files = sys.argv[3:]
for name, text in zip(files[::2], files[1::2]):
    open(folder + name, "w").write(text)
sys.exit(int(code))
"""
POINTS, SHARE = "score.txt", "score_multiplier.txt"


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    with SharedWorker(tmp_path_factory.mktemp("scores")) as worker:
        yield worker


def judged(worker, solution=SUM, **referees):
    return worker.call(
        Worker.judge, Job(worker.program(solution), CASE, Limits(), Rules(**referees))
    )


@pytest.mark.parametrize(
    ("protocol", "args", "verdict", "share"),
    [
        ("testlib", ("", "points 0.25 close", "7"), "WA", 0.25),
        ("testlib", ("", "debug\npoints 1", "7"), "AC", None),
        ("testlib", ("", "points 0", "7"), "WA", 0),
        ("testlib", ("", "partially correct (7) x", "7"), "WA", 0.07),
        ("testlib", ("", "partially correct (40)", "90"), "WA", 0.4),
        ("testlib", ("", "partially correct (100)", "100"), "AC", None),
        ("testlib", ("", "wrong answer got\npartially correct (1)", "1"), "WA", None),
        ("testlib", ("", "partially correct (101)", "101"), "JE", None),
        ("testlib", ("", "partially correct (100)", "1"), "JE", None),
        ("testlib", ("", "points 1.5", "7"), "JE", None),
        ("testlib", ("", "points -1", "7"), "JE", None),
        ("testlib", ("", "points points_info=x", "7"), "JE", None),
        ("testlib", ("", "points 0 got\npoints 1", "7"), "JE", None),
        ("cms", ("1.0", "translate:success", "0"), "AC", None),
        ("cms", ("0.5", "translate:partial", "0"), "WA", 0.5),
        ("cms", ("0", "no", "0"), "WA", 0),
        ("cms", ("1", "", "1"), "JE", None),
        *(("cms", (text, "", "0"), "JE", None) for text in ("", "nan", "inf", "2", "1 x", "0_1")),
    ],
)
def test_a_printed_score(worker, protocol, args, verdict, share):
    result = judged(worker, checker=worker.referee(PRINTS, protocol, args=args))
    assert (result.verdict, result.share) == (verdict, share), result.message


@pytest.mark.parametrize(
    ("scores", "args", "outcome"),
    [
        ("share", ("42", POINTS, "5\n"), ("WA", 0.5, None)),
        ("share", ("42", SHARE, "1"), ("AC", None, None)),
        ("optional", ("42", POINTS, "5"), ("AC", None, 5)),
        ("optional", ("42", SHARE, ".5"), ("AC", 0.5, None)),
        ("optional", ("42",), ("AC", None, None)),
        ("required", ("43",), ("WA", None, None)),
        ("ignored", ("42", POINTS, "junk"), ("AC", None, None)),
        ("required", ("42",), "wrote no score.txt"),
        ("required", ("42", SHARE, "1"), "wrote no score.txt"),
        ("refused", ("42", POINTS, "1"), "takes no score"),
        ("optional", ("42", POINTS, ""), "gave no score"),
        ("optional", ("42", POINTS, "11"), "not from 0 to 10"),
        ("optional", ("42", SHARE, "2"), "not from 0 to 1"),
        ("optional", ("43", POINTS, "0"), "rejected the output, but"),
        ("optional", ("42", POINTS, "1", SHARE, "1"), "wrote both"),
    ],
)
def test_score_files(worker, scores, args, outcome):
    checker = worker.referee(WRITES, "kattis", args=args)._replace(scores=scores, out_of=10)
    result = judged(worker, checker=checker)
    if isinstance(outcome, str):
        assert result.verdict == "JE" and outcome in result.message
    else:
        assert (result.verdict, result.share, result.points) == outcome


def test_a_cms_checker_gets_the_answer_before_the_output(worker):
    text = "import sys; print(0); print([open(p).read() for p in sys.argv[1:]], file=sys.stderr)"
    result = judged(worker, "print(7)", checker=worker.referee(text, "cms"))
    assert result.message == r"scored 0 of 1: ['1 2\n', '3\n', '7\n']"


def test_a_cms_manager_reads_the_input_and_talks_through_two_files(worker):
    text = """\
import sys
with open(sys.argv[2], "w") as to_solution:
    print(input(), file=to_solution)
print(int(open(sys.argv[1]).readline()) / 4)
"""
    result = judged(worker, interactor=worker.referee(text, "cms"))
    assert (result.verdict, result.share) == ("WA", 0.75), result.message


@pytest.mark.parametrize(
    ("solution", "checker_says", "verdict", "share"),
    [
        (SUM, "points 1", "WA", 0.5),
        (SUM, "points 0.25", "WA", 0.25),
        (
            SUM + "import sys, time; sys.stdout.flush(); time.sleep(0.1); 1 / 0",
            "points 1",
            "RE",
            None,
        ),
    ],
)
def test_an_interactors_score_yields_to_a_fault(worker, solution, checker_says, verdict, share):
    interactor = worker.referee("print('1 2', flush=True); input()\n" + PRINTS)
    checker = worker.referee(PRINTS, args=("", checker_says, "7"))
    result = judged(
        worker,
        solution,
        interactor=interactor._replace(args=("", "points 0.5", "7")),
        checker=checker,
    )
    assert (result.verdict, result.share) == (verdict, share)
