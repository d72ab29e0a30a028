"""Scoring in Kattis packages of both formats."""

import pytest

import cpjudge
from tests.problems.kattis.packages import VERSION
from tests.support import write

# Each case's input is its answer, and the solution fails on the inputs that it lists.
ECHO = "x = input()\nassert x not in {crashes!r}\nprint('no' if x in {wrong!r} else x)\n"
DATA = {
    f"data/{name}.{ending}": f"{number}\n"
    for number, name in enumerate(
        ["sample/1", "secret/a/1", "secret/a/2", "secret/b/1", "secret/b/2"]
    )
    for ending in ("in", "ans")
}
LEGACY = DATA | {
    ".timelimit": "5",
    "problem.yaml": "type: scoring",
    "data/testdata.yaml": "on_reject: continue\ngrader_flags: ignore_sample\nrange: 0 100",
    "data/sample/testdata.yaml": "grader_flags: first_error",
    "data/secret/testdata.yaml": "grader_flags: first_error accept_if_any_accepted",
    "data/secret/a/testdata.yaml": "on_reject: break\naccept_score: 30\ngrader_flags: min",
    "data/secret/b/testdata.yaml": "on_reject: break\naccept_score: 70\ngrader_flags: min",
}
CURRENT = DATA | {
    ".timelimit": "5",
    "problem.yaml": VERSION + "type: scoring",
    "data/secret/a/test_group.yaml": "max_score: 30",
    "data/secret/b/test_group.yaml": "max_score: 70\nscore_aggregation: sum",
}
A, B = "data/secret/a/testdata.yaml", "data/secret/b/testdata.yaml"
NEW_B = "data/secret/b/test_group.yaml"
SCORER = "import sys\nx = input()\nopen(sys.argv[3] + 'score.txt', 'w').write(x)\nsys.exit(42)"


def outcome_of(folder, files, wrong="", crashes="", place="other"):
    files = files | {f"submissions/{place}/s.py": ECHO.format(wrong=wrong, crashes=crashes)}
    return cpjudge.judge(cpjudge.load_problem(write(folder, files)), jobs=1)


@pytest.mark.parametrize(
    ("files", "wrong", "score"),
    [
        (LEGACY, "", (100, 100)),
        (LEGACY, "04", (30, 100)),
        (
            LEGACY | {"problem.yaml": "problem_format_version: 2023-07\ntype: scoring"},
            "1",
            (70, 100),
        ),
        (LEGACY | {B: "accept_score: 9\ngrader_flags: avg always_accept"}, "3", (34.5, 39)),
        (LEGACY | {B: "on_reject: break\nreject_score: -2\nrange: -9 inf"}, "3", (28, 32)),
        (LEGACY | {B: "accept_score: 8\ngrader_flags: min max"}, "3", (38, 38)),
        (DATA | {"problem.yaml": "type: scoring", ".timelimit": "5"}, "", (5, 5)),
        (DATA | {"problem.yaml": "type: scoring", ".timelimit": "5"}, "4", (0, 5)),
        (
            LEGACY
            | {"problem.yaml": "type: scoring\nvalidation: custom score"}
            | {"output_validators/v.py": SCORER},
            "",
            (4, 100),
        ),
        (CURRENT, "0", (100, 100)),
        (CURRENT, "23", (35, 100)),
        (CURRENT | {NEW_B: "max_score: 70\nrequire_pass: secret/a"}, "1", (0, 100)),
        (CURRENT | {"data/secret/test_group.yaml": "require_pass: [sample]"}, "0", (0, 100)),
        (CURRENT | {"data/secret/test_group.yaml": "score_aggregation: pass-fail"}, "1", (0, 100)),
        (DATA | {"problem.yaml": VERSION + "type: scoring", ".timelimit": "5"}, "1", (75, 100)),
        (
            CURRENT
            | {"data/secret/a/test_group.yaml": "max_score: 30\nscore_aggregation: min"}
            | {"output_validator/v.py": SCORER},
            "",
            (8, 100),
        ),
    ],
)
def test_totals(tmp_path, files, wrong, score):
    (judged,) = outcome_of(tmp_path, files, wrong).solutions
    assert (judged.score.points, judged.score.max_points) == score


@pytest.mark.parametrize(
    ("place", "wrong", "crashes", "complaint"),
    [
        ("partially_accepted", "3", "", ""),
        ("partially_accepted", "0", "", "but it scores the full 100"),
        ("partially_accepted", "13", "", "expected AC, but the package grades it WA"),
        ("wrong_answer", "1", "3", ""),
        ("wrong_answer", "1", "", "the package grades it AC with 70 points"),
    ],
)
def test_a_legacy_folder_speaks_of_the_graded_verdict(tmp_path, place, wrong, crashes, complaint):
    (judged,) = outcome_of(tmp_path, LEGACY, wrong, crashes, place).solutions
    assert judged.as_expected == (not complaint) and complaint in judged.complaint


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        ("{score: 65, secret/b: {score: [30, 40]}}", ""),
        ("{score: [70, 100]}", "expected 70..100 points, but it scores 65"),
        ("{secret/a: {score: 0}}", "expected 0 points in secret/a, but it scores 30"),
    ],
)
def test_scores_in_submissions_yaml(tmp_path, rule, complaint):
    files = CURRENT | {"submissions/submissions.yaml": f"other/s.py: {rule}"}
    outcome = outcome_of(tmp_path, files, "3")
    assert (outcome.ok, outcome.solutions[0].complaint) == (not complaint, complaint)
    assert not outcome.warnings


GRADER = "import sys\nrows = [row.split() for row in sys.stdin]\n"


@pytest.mark.parametrize(
    ("program", "points", "error"),
    [
        (GRADER + "print('AC', len(sys.argv[1]) + sum(v == 'RTE' for v, _ in rows))", 34, ""),
        (GRADER + "print('AC', 101)", None, "outside its range of 0 to 100"),
        (GRADER + "print('fine')", None, "printed 'fine', not a verdict and a score"),
        (GRADER + "sys.exit(1)", None, "failed: exit code 1"),
    ],
)
def test_a_custom_grader(tmp_path, program, points, error):
    files = LEGACY | {B: "grading: custom\ngrader_flags: abc", "graders/g.py": program}
    outcome = outcome_of(tmp_path, files, crashes="3")
    score = outcome.solutions[0].score
    assert (score.points, outcome.judge_failed) == (points, bool(error)) and error in score.error


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (LEGACY | {A: "range: 5"}, "testdata.yaml:1: range: expected the least"),
        (LEGACY | {A: "grading: custom"}, "needs one program in graders/"),
        (LEGACY | {A: "acept_score: 3"}, "Did you mean 'accept_score'?"),
        (CURRENT | {NEW_B: "args: [x]"}, "'secret/b' needs a number as its 'max_score'"),
        (CURRENT | {NEW_B: "max_score: 71"}, "the groups come to 101 points"),
        (CURRENT | {NEW_B: "max_score: 1\nrequire_pass: secret/b"}, ":2: 'secret/b' is neither"),
        (CURRENT | {"data/secret/1.in": "", "data/secret/1.ans": ""}, "'secret/1' is in no group"),
        (CURRENT | {"data/sample/test_group.yaml": "max_score: 1"}, "belongs in secret"),
    ],
)
def test_bad_settings(tmp_path, files, message):
    with pytest.raises(cpjudge.ProblemError) as error:
        cpjudge.load_problem(write(tmp_path, files))
    assert message in str(error.value)
