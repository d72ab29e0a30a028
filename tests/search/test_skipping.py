"""Which cases a slow solution skips, and what must not change because of that."""

import pytest

import cpjudge
from cpjudge.blob import Blob
from cpjudge.groups import Group
from cpjudge.model import Case, Result, Verdict
from cpjudge.problems.directives import ending_in
from cpjudge.problems.problem import Expectation, Solution
from cpjudge.search.skipping import Skipping
from tests.support import judge, judge_json, results_of, write

ANY = frozenset(Verdict)
AC, WA, TLE, RE = (frozenset({Verdict(name)}) for name in ("AC", "WA", "TLE", "RE"))
SLOW = "n = int(input())\nwhile n > 9: pass\nprint(n)\n"
QUICK = ("--time-limit", 0.1)


def outcome(runs, *rules, groups=()):
    """The verdicts left of `runs`, as in `TLE:5 AC:?:30`: a verdict, a size and a length."""
    solution = Solution(None, rules or (Expectation(),))
    skipping, verdicts = Skipping(solution, groups, after_tle=True, fail_fast=False), []
    for at, run in enumerate(runs.split()):
        verdict, size, length = f"{run}:1".split(":")[:3]
        case = Case(str(at), Blob(b"x" * int(length)), size=None if size == "?" else int(size))
        case = case._replace(groups=tuple(g.name for g in groups if g.matches(case.name)))
        if skipping.reason_to_skip(case):
            verdict = "-"
        else:
            skipping.add(case, Result(case.name, Verdict(verdict)))
        verdicts.append(verdict)
    return " ".join(verdicts)


@pytest.mark.parametrize(
    ("runs", "left"),
    [
        ("TLE:5 AC:9 TLE:7 AC:7 AC:6 WA:8", "TLE AC TLE - AC -"),
        ("TLE:9 TLE:8 TLE:3 AC:4 AC:2", "TLE TLE TLE - AC"),
        ("WA:1 RE:1 MLE:1 AC:2", "WA RE MLE AC"),
        ("TLE:?:9 TLE:?:9 AC:?:8 AC:?:9 AC:1:9", "TLE TLE AC - -"),
        ("TLE:1:900 TLE:1:900 WA:5:20 AC:5:400", "TLE TLE WA -"),  # The size counts tests.
    ],
)
def test_the_second_tle_skips_cases_at_least_as_large(runs, left):
    assert outcome(runs) == left


@pytest.mark.parametrize(
    ("rules", "runs", "left"),
    [
        ([ending_in(["TLE"])], "TLE:1 TLE:1", "TLE -"),
        ([ending_in(["AC", "TLE"])], "TLE:1 TLE:1 TLE:1", "TLE TLE -"),
        ([ending_in(["WA"])], "TLE:1 TLE:1 WA:1", "TLE TLE -"),  # It is unexpected already.
        ([Expectation(ANY, RE)], "TLE:1 TLE:1 TLE:1 RE:1 TLE:1", "TLE TLE TLE RE -"),
        ([Expectation(ANY, AC)], "TLE:1 TLE:1 AC:1 TLE:1", "TLE TLE AC -"),
        ([Expectation(ANY, message="odd")], "TLE:1 TLE:1 WA:1", "TLE TLE WA"),
        ([Expectation(ANY), Expectation(cases=("3",))], "TLE:1 " * 5, "TLE TLE - TLE -"),
        ([Expectation(ANY, TLE, cases=("3",))], "TLE:1 " * 5, "TLE TLE - TLE -"),
        (
            [Expectation(AC | WA, WA, first_failure_decides=True), Expectation(cases=("4",))],
            "WA:1 TLE:1 TLE:1 TLE:1 AC:1",
            "WA TLE TLE - AC",
        ),
    ],
)
def test_a_case_runs_while_an_expectation_depends_on_it(rules, runs, left):
    assert outcome(runs, *rules) == left


def test_a_case_runs_while_points_depend_on_it():
    groups = [
        Group("a", 10, ("[0-2]",)),
        Group("b", 10, ("[34]",)),
        Group("c", 9, ("[56]",), "each"),
    ]
    assert outcome("TLE:1 " * 7, groups=groups) == "TLE TLE - TLE - TLE TLE"


def problem(folder, sizes, solutions, answers=True):
    cases = "".join(f"- {{input: {n}{f', output: {n}' if answers else ''}}}\n" for n in sizes)
    return write(
        folder, {"cases/a.yaml": cases} | {f"solutions/{k}": v for k, v in solutions.items()}
    )


def marks(document, name="slow.py"):
    return " ".join(result["verdict"] for result in results_of(document, name))


def test_neither_cores_nor_the_cache_change_what_is_skipped(tmp_path):
    problem(
        tmp_path, [1, 20, 20, 30, 5, 99, 10, 11], {"slow.py": SLOW.replace("n > 9", "9 < n < 99")}
    )
    status, document = judge_json(tmp_path, *QUICK, "--all")
    assert (status, marks(document)) == (1, "AC TLE TLE TLE AC AC TLE TLE")
    for options in (["-j", 1], ["-j", 5], ["-j", 2, "--no-cache"]):
        status, document = judge_json(tmp_path, *QUICK, *options)
        assert (status, marks(document)) == (1, "AC TLE TLE SKIPPED AC SKIPPED TLE SKIPPED")


def test_a_solution_that_hangs_on_everything_is_run_twice(tmp_path):
    log = tmp_path.parent / f"{tmp_path.name}.log"
    hangs = f"with open({str(log)!r}, 'a') as log: log.write('x')\nwhile True: pass\n"
    done = judge(problem(tmp_path, range(1, 201), {"slow.py": hangs}), *QUICK, "-j", 1)
    assert log.read_text() == "xx"
    assert "0/200, 198 skipped" in done.stdout and "--all runs every case" in done.stdout


def test_every_report_shows_the_skipped_case(tmp_path):
    problem(tmp_path, [20, 20, 30], {"slow.py": SLOW})
    judge(tmp_path, *QUICK, "--junit", "r.xml", "--csv", "r.csv", "--html", "r.html")
    assert (tmp_path / "r.xml").read_text().count("<skipped") == 1
    assert (tmp_path / "r.csv").read_text().splitlines()[1].endswith("TLE,TLE,SKIPPED")
    assert "--all runs" in (tmp_path / "r.html").read_text()


def test_a_reference_skips_nothing(tmp_path):
    reference = "# judge: reference\n" + SLOW.replace("n > 9", "n == 20")
    problem(tmp_path, [20, 20, 30], {"ref.py": reference, "a.py": "print(input())"}, answers=False)
    assert marks(judge_json(tmp_path, *QUICK)[1], "a.py") == "JE JE AC"


def test_a_skipped_case_agrees_with_nobody(tmp_path):
    problem(tmp_path, [1, 20, 20, 30], {"slow.py": SLOW, "a.py": "print(input())"}, answers=False)
    assert marks(judge_json(tmp_path, *QUICK)[1], "a.py") == "AC UNCHECKED UNCHECKED UNCHECKED"


@pytest.mark.parametrize(("all_cases", "last"), [(False, "SKIPPED"), (True, "TLE")])
def test_from_python(tmp_path, all_cases, last):
    loaded = cpjudge.load_problem(problem(tmp_path, [20, 20, 30], {"slow.py": SLOW}))
    (slow,) = cpjudge.judge(loaded, all_cases=all_cases, limits=cpjudge.Limits(0.1)).solutions
    assert [result.verdict for result in slow.results] == ["TLE", "TLE", last]


@pytest.mark.parametrize("cores", [1, 4])
def test_cases_in_falling_order_cost_three_tles(tmp_path, cores):
    problem(tmp_path, [90, 80, 70, 60, 50, 40, 5], {"slow.py": SLOW})
    _, document = judge_json(tmp_path, *QUICK, "-j", cores)
    assert marks(document) == "TLE TLE SKIPPED SKIPPED SKIPPED TLE AC"
