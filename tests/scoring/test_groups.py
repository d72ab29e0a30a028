"""`groups:`, `expect N points` and `--group`, as a setter uses them."""

import csv
import json
import re
from xml.etree import ElementTree

import pytest

import cpjudge
from cpjudge.input_spec import draw_input, unreached
from tests.support import judge, judge_json, results_of, write

SPEC = "input:\n  - n: int 1..100\n  - a: int[n] 1..1000\n"
GROUPS = """\
groups:
  small: {points: 20, require: [n <= 3]}
  ones: {points: 30, require: ["max(a) <= 1"], scoring: each}
  large: {points: 50, needs: [small]}
"""
CASES = """\
- {name: one, input: "1\\n7", output: 7}
- {name: four, input: "4\\n1 2 3 4", output: 10}
- {name: three, input: "3\\n1 1 1", output: 3}
- {name: five, input: "5\\n1 1 1 1 1", output: 5}
- {name: drawn, generator: spec, size: 9, seed: 5}
"""
READ = "n = int(input())\na = list(map(int, input().split()))\n"
PROBLEM = {
    "judge.yaml": SPEC + GROUPS,
    "cases/c.yaml": CASES,
    "solutions/right.py": f"# judge: reference\n{READ}print(sum(a))\n",
    "solutions/three.py": f"# judge: expect 35 points\n{READ}print(sum(a[:3]))\n",
}


def points(document):
    return {
        solution["name"]: (solution["score"], [group["score"] for group in solution["groups"]])
        for solution in document["solutions"]
    }


def test_every_report_has_the_scores(tmp_path):
    write(tmp_path, PROBLEM | {"solutions/notes.pdf": ""})
    reports = [f"--{kind}={kind}.out" for kind in ("json", "csv", "junit", "html")]
    done = judge(tmp_path, *reports)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"solution +small \(20\) +ones \(30\) +large \(50\)", done.stdout)
    assert re.search(r"three.py +20 +15 WA +0 WA", done.stdout)
    assert re.search(r"three.py +35/100 +WA +yes", done.stdout)
    assert max(map(len, done.stdout.splitlines())) <= 80
    document = json.loads((tmp_path / "json.out").read_text())
    assert points(document) == {"right.py": (100, [20, 30, 50]), "three.py": (35, [20, 15, 0])}
    group = document["solutions"][1]["groups"][1]
    assert (group["name"], group["max_score"], group["verdict"]) == ("ones", 30, "WA")
    sheet = list(csv.DictReader((tmp_path / "csv.out").read_text().splitlines()))
    marks = [(row["score"], row["group:ones"], row["verdict"]) for row in sheet]
    assert marks == [("100", "30", "AC"), ("35", "15", "WA"), ("", "", "SKIPPED")]
    found = ElementTree.parse(tmp_path / "junit.out").findall(".//property[@name='score']")
    assert [each.get("value") for each in found] == ["100", "35"]
    page = (tmp_path / "html.out").read_text()
    assert "Points by group" in page and page.count("<details") == 1 and "2 more cases" in page


def test_new_points_rerun_nothing_and_a_missed_total_fails(tmp_path):
    judge(write(tmp_path, PROBLEM))
    write(tmp_path, {"judge.yaml": SPEC + GROUPS.replace("20", "25")})
    status, document = judge_json(tmp_path)
    assert status == 1 and points(document)["three.py"] == (40, [25, 15, 0])
    assert document["solutions"][1]["message"] == "expected 35 points, but it scores 40"
    assert all(result["cached"] for result in results_of(document, "three.py"))


def test_too_few_points_show_the_failure_and_are_not_cached(tmp_path):
    source = PROBLEM["solutions/three.py"].replace("35", "40..60")
    done = judge(write(tmp_path, PROBLEM | {"solutions/three.py": source}))
    assert done.returncode == 1 and "expected 40..60 points, but it scores 35" in done.stdout
    assert "replay:" in done.stdout
    failed = [r for r in results_of(judge_json(tmp_path)[1], "three.py") if r["verdict"] == "WA"]
    assert failed and not any(result["cached"] for result in failed)


@pytest.mark.parametrize("directive", ["expect TLE", "expect 50 points"])
def test_a_tle_skips_only_what_no_group_needs(tmp_path, directive):
    slow = f"# judge: {directive}\n{READ}while n > 3 and max(a) > 1: pass\nprint(sum(a))\n"
    write(tmp_path, PROBLEM | {"solutions/slow.py": slow})
    status, document = judge_json(tmp_path, "slow", "--time-limit", 0.2)
    verdicts = [result["verdict"] for result in results_of(document, "slow.py")]
    assert verdicts == ["AC", "TLE", "AC", "AC", "SKIPPED"]
    assert (status, points(document)) == (0, {"slow.py": (50, [20, 30, 0])})


def test_some_cases_give_no_score_that_they_cannot_prove(tmp_path):
    status, document = judge_json(write(tmp_path, PROBLEM), "--case", "four")
    assert status == 0
    assert points(document) == {
        "right.py": (None, [None, None, None]),
        "three.py": (None, [None, None, 0]),
    }


def test_group_confines_a_run_and_leaves_drawn_cases_as_they_are(tmp_path):
    groups = GROUPS + "  long: {points: 1, require: [n >= 5, n != 9]}\n"
    write(tmp_path, PROBLEM | {"judge.yaml": SPEC + groups})
    for group, cases, score in ("small", ["c/one", "c/three"], 20), ("long", ["c/five"], 0):
        status, document = judge_json(tmp_path, "three", "--group", group)
        assert [result["case"] for result in results_of(document, "three.py")] == cases
        assert (status, points(document)) == (0, {"three.py": (score, [score])})
    assert "Did you mean 'small'?" in judge(tmp_path, "--group", "smal").stderr


def test_group_confines_stress_and_gen(tmp_path):
    generator = "import random, sys\nrandom.seed(sys.argv[1])\nprint(4)\n"
    generator += "print(*random.choices([1, 2], k=4))\n"
    write(tmp_path, PROBLEM | {"generators/bits.py": generator})
    stress = "stress", "three", "--seed", 1, "--rounds", 30, "--no-save"
    assert judge_json(tmp_path, *stress, "--group", "small", "--generator", "spec")[0] == 0
    status, document = judge_json(tmp_path, *stress, "--group", "ones")
    assert (status, document["failures"][0]["input"]) == (1, "4\n1 1 1 1\n")
    assert judge(tmp_path, "gen", "bits", "--group", "ones").stdout == "4\n1 1 1 1\n"
    assert "sizes from 1 to 3" in judge(tmp_path, "gen", "--group", "small", "--size", 4).stderr


def test_a_group_that_is_still_empty_can_be_filled(tmp_path):
    groups = GROUPS + "  long: {points: 1, require: [n >= 50, n <= 60]}\n"
    write(tmp_path, PROBLEM | {"judge.yaml": SPEC + groups})
    assert "the group 'long' is empty" in judge(tmp_path).stderr
    assert judge(tmp_path, "add", stdin="1\n2\n").returncode == 0
    assert judge(tmp_path, "bench", "right", "--group", "long", "--seconds", 0.1).returncode == 0
    assert judge(tmp_path, "worst", "--group", "long", "--seconds", 1, "--save").returncode == 0
    status, document = judge_json(tmp_path, "right", "--group", "long")
    assert (status, points(document)) == (0, {"right.py": (1, [1])})


@pytest.mark.parametrize("condition", ["a[i] <= 9", "max(a) < 10", "9 >= a[j]"])
def test_a_condition_becomes_a_bound(tmp_path, condition):
    settings = SPEC + f"groups: {{g: {{points: 1, require: ['{condition}', n == 90]}}}}"
    spec = cpjudge.load_problem(write(tmp_path, {"judge.yaml": settings})).groups[0].spec
    n, *values = map(int, draw_input(spec, 1, style="uniform").split())
    assert (n, set(values)) == (90, set(range(1, 10)))
    assert "a never reaches 9" in [extreme.text for extreme in unreached(spec, [])]


def test_a_condition_on_one_element_bounds_no_other(tmp_path):
    settings = SPEC + "groups: {g: {points: 1, require: ['a[1] <= 9', 'min(a) <= 9']}}"
    spec = cpjudge.load_problem(write(tmp_path, {"judge.yaml": settings})).groups[0].spec
    assert max(map(int, draw_input(spec, 1, 50, "uniform").split()[1:])) > 9


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ("a: {points: 1, needs: b}\n  b: {points: 1, needs: a}", "5: the groups need each other"),
        ("a: {points: 1, needs: [a]}", "5: the groups need each other: a needs a"),
        ("all: {points: 1}\n  b: {points: 1, needs: [al]}", "6: there is no group 'al'. Did you"),
        ("a: {points: -5}", "5: points: '-5' is not a number of zero or more"),
        ("a: {cases: [c]}", "5: the group 'a' needs 'points: NUMBER'"),
        ("a: {points: 1, scoring: mean}", "5: 'scoring' is one of all, each"),
        ("a: {points: 1, require: [m < 2]}", "5: there is no variable 'm'"),
        ("a: {points: 1, require: [n > 50]}", "5: the group 'a' is empty: no case meets n > 50"),
        ("a: {points: 1, cases: [d/*]}", "5: the group 'a' is empty: no case matches 'd/*'"),
        ("a: {points: 1, cases: [c], require: [n < 4]}", "c.yaml:2: case 'c/four' is in the group"),
    ],
)
def test_a_bad_group_is_named_with_its_line(tmp_path, groups, message):
    files = PROBLEM | {"judge.yaml": f"{SPEC}groups:\n  {groups}\n"}
    with pytest.raises(cpjudge.ProblemError) as error:
        cpjudge.judge(cpjudge.load_problem(write(tmp_path, files)), "right")
    assert message in str(error.value)


def test_a_case_in_no_group_gets_a_warning(tmp_path):
    files = PROBLEM | {"judge.yaml": SPEC + "groups: {a: {points: 35, cases: [c/f*, c/one]}}"}
    outcome = cpjudge.judge(cpjudge.load_problem(write(tmp_path, files)), "right")
    assert outcome.warnings == ("in no group, and so worth no points: c/three and c/drawn.",)
    assert outcome.solutions[0].score.points == 35


@pytest.mark.parametrize(
    ("settings", "directive", "message"),
    [
        (SPEC, "expect 20 points", "but the problem has none"),
        (SPEC + GROUPS, "expect 101 points", "but the problem has only 100"),
        (SPEC + GROUPS, "expect 50..20 points", "Put the lower one first"),
        (SPEC + GROUPS, "expect 20", "Write 'expect 20 points'"),
    ],
)
def test_a_bad_expectation_is_named(tmp_path, settings, directive, message):
    files = {"judge.yaml": settings, "solutions/a.py": f"\n# judge: {directive}\n"}
    (solution,) = cpjudge.load_problem(write(tmp_path, files)).solutions
    assert "a.py:2: " in solution.program.reason and message in solution.program.reason


def test_a_solution_that_expects_every_point_is_expected_to_pass(tmp_path):
    files = PROBLEM | {"solutions/right.py": "# judge: expect 100 points\nprint()"}
    solutions = cpjudge.load_problem(write(tmp_path, files)).solutions
    assert [solution.should_pass for solution in solutions] == [True, False]
