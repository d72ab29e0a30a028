import re

import pytest

from cpjudge.problems.kattis.expectations import glob_pattern
from cpjudge.problems.solutions import choose_solutions
from tests.problems.kattis.packages import CURRENT, LEGACY, VERSION, cases

RULES = "submissions/submissions.yaml"


def rules(problem, name):
    (solution,) = choose_solutions(problem, [name])
    return [
        tuple(" ".join(sorted(verdicts)) for verdicts in (rule.permitted, rule.required))
        for rule in solution.expectations
    ]


@pytest.mark.parametrize(
    ("package", "folder", "permitted", "required"),
    [
        (LEGACY, "accepted", "AC", ""),
        (LEGACY, "wrong_answer", "AC OLE WA", "OLE WA"),
        (LEGACY, "time_limit_exceeded", "AC OLE TLE WA", "TLE"),
        (LEGACY, "run_time_error", "AC MLE OLE RE TLE WA", "MLE OLE RE"),
        (CURRENT, "time_limit_exceeded", "AC TLE", "TLE"),
        (CURRENT, "run_time_error", "AC MLE OLE RE", "MLE OLE RE"),
        (CURRENT, "brute_force", "AC MLE OLE RE TLE", "MLE OLE RE TLE"),
        (CURRENT, "rejected", "AC MLE OLE RE TLE WA", "MLE OLE RE TLE WA"),
    ],
)
def test_what_each_folder_expects(load, package, folder, permitted, required):
    problem = load(package | {f"submissions/{folder}/a.py": ""})
    assert rules(problem, f"{folder}/a.py") == [(permitted, required)]


def test_a_folders_name_changes_its_rule_and_a_pattern_adds_one(load):
    text = """\
time_limit_exceeded: {permitted: [TLE]}
time_limit_exceeded/{a,b}.py:
  permitted: [AC, TLE]
  message: too slow
  secret/*-easy: {permitted: [AC]}
"""
    files = {"submissions/time_limit_exceeded/a.py": "", RULES: text}
    problem = load(CURRENT | cases("secret/1-easy/x") | files)
    assert rules(problem, "a") == [("TLE", "TLE"), ("AC TLE", ""), ("AC", "")]
    _, added, scoped = problem.solutions[1].expectations
    assert added.message == "too slow"
    assert [c.name for c in problem.cases if re.fullmatch(scoped.cases[0], c.name)] == [
        "secret/1-easy/x"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("accepted: {permited: [AC]}", "Did you mean 'permitted'?"),
        ("accepted: {permitted: [MLE]}", "not 'MLE'"),
        ("accepted: {secret/9: {permitted: [AC]}}", "matches no case"),
        ("accepted/**: {}", "has no '**'"),
        ("accepted/{a: {}", "do not pair up"),
        ("a" + "*a" * 30 + ": {}", "at most"),
    ],
)
def test_bad_rules(refusal, text, message):
    assert message in refusal(CURRENT | {RULES: text})


def test_globs():
    names = ["a/x.py", "a/y.cc", "ab/x.py", "a/x+py", "b/c/x.py"]
    expected = {
        "a": [0, 1, 3],
        "*/x.py": [0, 2],
        "a/{x.py,{y,z}.*}": [0, 1],
        "b/*": [4],
        "{ ab , b }/{x.py, c}": [2, 4],
        "x.py": [],
    }
    for glob, indexes in expected.items():
        assert [
            i for i, name in enumerate(names) if re.fullmatch(glob_pattern(glob), name)
        ] == indexes


def test_a_domjudge_comment_counts_outside_the_standard_folders_only(load):
    text = "// @EXPECTED_RESULTS@: WRONG-ANSWER, timelimit"
    names = ["mixed/a.c", "accepted/b.c", "wrong_answer/c.c", "mixed/d/results.txt"]
    files = {f"submissions/{name}": text for name in names} | {"submissions/mixed/d/d.c": ""}
    problem = load(LEGACY | files)
    assert rules(problem, "a") == rules(problem, "d") == [("AC TLE WA", "TLE WA")]
    assert rules(problem, "b") == [("AC", "")]
    assert rules(problem, "c") == [("AC OLE WA", "OLE WA")]


def test_a_submission_that_cannot_be_read_costs_only_its_own_row(load):
    files = {"submissions/accepted/two/a.py": "", "submissions/accepted/two/b.py": ""}
    sound, broken = (solution.program for solution in load(LEGACY | files).solutions)
    assert (sound.name, broken.name) == ("accepted/sum.py", "accepted/two")
    assert broken.is_at_fault
    assert "cannot tell which file starts" in broken.reason


def test_every_submission_that_is_not_judged_is_listed(load):
    names = ["accepted/a b.py", "accepted/b.hs", "accepted/c.c.disabled", "accepted/d.zip", "e.py"]
    problem = load(LEGACY | {f"submissions/{name}": "x" for name in names} | {RULES: ""})
    assert [name for name, _ in problem.left_out] == names


def test_languages_and_entry_points(load):
    files = {
        "a.py": "#!/usr/bin/env python2",
        "b.C": "",
        "c.py": "",
        "d/one.py": "",
        "d/two.py": "",
        "e/First.java": "",
        "e/Second.java": "",
    }
    text = (
        "'*/c.py': {language: python2}\n'*/d': {entrypoint: two.py}\n'*/e': {entrypoint: p.Second}"
    )
    problem = load(
        CURRENT | {f"submissions/accepted/{n}": t for n, t in files.items()} | {RULES: text}
    )
    assert [(one.program.language.name, one.program.entry) for one in problem.solutions[:5]] == [
        ("python2", "a.py"),
        ("cpp", "b.C"),
        ("python2", "c.py"),
        ("python", "two.py"),
        ("java", "Second.java"),
    ]


def test_included_files_reach_the_users_own_solution_too(load, tmp_path):
    files = {
        "problem.yaml": VERSION + "constants: {k: 7}",
        "include/python3/main.py": "K = {{k}}",
        "include/default/data.txt": "x",
        "submissions/accepted/a.c": "",
        "mine.py": "",
    }
    problem = load(CURRENT | files)
    names = ["a.c", tmp_path / "submissions/accepted/sum.py", tmp_path / "mine.py"]
    c, theirs, mine = choose_solutions(problem, list(map(str, names)))
    assert (c.program.sources, dict(c.program.files)["data.txt"]) == (("a.c",), b"x")
    assert (theirs.name, mine.name) == ("accepted/sum.py", "mine.py")
    assert theirs.program.text == mine.program.text == b"K = 7"
    assert "data.txt" not in dict(mine.program.files)
