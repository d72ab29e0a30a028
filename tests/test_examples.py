"""The problems in examples/, judged as a user would."""

import shutil

import pytest

from tests.support import ROOT, judge_json, long, require, results_of, verdicts

EXPECTED = {
    "coins-strategy": {"prefer_left.py": "AC", "prefer_right.c": "AC", "greedy_moves.py": "WA"},
    "coins-interactive": {
        "table.py": "AC",
        "flushes.c": "AC",
        "fixed_plan.py": "WA",
        "greedy.py": "WA",
        "forgets_to_flush.c": "TLE",
    },
    "coins-subtasks": {
        "linear.py": "AC",
        "quadratic.py": "TLE",
        "recursive.py": "TLE",
        "greedy.py": "WA",
    },
    "fence": {
        "monotone_chain.py": "AC",
        "gift_wrapping.js": "AC",
        "too_few_digits.py": "WA",
        "rectangle.py": "WA",
    },
    "tree-diameter": {
        "two_sweeps.py": "AC",
        "heights.cpp": "AC",
        "every_start.py": "TLE",
        "deep_recursion.py": "RE",
        "forgets_to_reset.cpp": "WA",
    },
}
# What the first failure of one solution must tell its author.
MESSAGES = {
    "coins-strategy": ("greedy_moves.py", "move 1 (L) costs its player 7"),
    "coins-interactive": ("forgets_to_flush.c", "flush"),
    "coins-subtasks": ("greedy.py", "expected '4', got '3'"),
    "fence": ("too_few_digits.py", "expected '3.414213562', got '3.41'"),
    "tree-diameter": ("forgets_to_reset.cpp", "expected '1', got '3'"),
}


def copy_of(name, folder):
    require("gcc", "g++", "node")
    ignored = shutil.ignore_patterns(".*")
    return shutil.copytree(ROOT / "examples" / name, folder / name, ignore=ignored)


NAMES = sorted(path.parent.name for path in ROOT.glob("examples/*/judge.yaml"))
WITH_TLE = [name for name in NAMES if "TLE" in EXPECTED[name].values()]


@pytest.mark.parametrize("name", [long(name) if name in WITH_TLE else name for name in NAMES])
def test_every_solution_gets_its_verdict(name, tmp_path):
    status, document = judge_json(copy_of(name, tmp_path))
    assert verdicts(document) == EXPECTED[name]
    assert status == 0 and document["ok"]
    solution, message = MESSAGES[name]
    failure = next(r for r in results_of(document, solution) if r["verdict"] != "AC")
    assert message in failure["message"]


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "solution"),
    [("coins-strategy", "greedy_moves.py"), ("coins-interactive", "greedy.py")],
)
def test_stress_asks_the_checker_or_interactor(name, solution, tmp_path):
    folder = copy_of(name, tmp_path)
    shutil.rmtree(folder / "cases")
    status, document = judge_json(folder, "stress", solution, "--seed", 1, "--rounds", 300)
    [failure] = document["failures"]
    assert (status, failure["solution"], failure["verdict"]) == (1, solution, "WA")
    assert int(failure["input"].split()[0]) <= 5
