"""The coins problem at the root of the repository."""

import functools
import itertools
import random
import runpy
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support import ROOT, judge_json, require, results_of, verdicts, write

WRONG = {"recursive.py": "TLE", "greedy.py": "WA", "parity.py": "WA"}
PYTHON = ["memoised.py", "tabulated.py", "one_row.py", "linear.py"]
OTHERS = {"rolling.cpp": "g++", "Main.java": "javac", "peaks.js": "node", "Minimax.cs": "mcs"}
CORRECT = [*PYTHON, *OTHERS]
GENERATORS = ["uniform", "few_values", "monotone", "valley", "mountain", "alternating", "extremes"]
BILLION = 10**9


@functools.cache
def brute_force(row):
    """Both players' totals, the mover's first, from playing every game."""
    if not row:
        return 0, 0
    moves = [(row[0], brute_force(row[1:])), (row[-1], brute_force(row[:-1]))]
    return max((coin + mine, theirs) for coin, (theirs, mine) in moves)


def random_rows(count, longest):
    rng = random.Random(1)
    bounds = itertools.cycle([(-BILLION, BILLION), (0, 2), (-3, 3), (BILLION - 5, BILLION)])
    for low, high in itertools.islice(bounds, count):
        yield tuple(rng.randint(low, high) for _ in range(rng.randint(1, longest)))


def solver(name):
    return runpy.run_path(str(ROOT / "solutions" / name))["first_player_total"]


@pytest.mark.parametrize("name", ["recursive.py", *PYTHON])
def test_python_solutions_agree_with_brute_force(name):
    solve = solver(name)
    short = (row for n in range(1, 6) for row in itertools.product(range(-2, 3), repeat=n))
    for row in itertools.chain(short, random_rows(200, 12)):
        assert solve(list(row)) == brute_force(row)[0], row


@pytest.mark.parametrize(
    ("name", "row", "claimed"), [("greedy.py", (1, 1, 3, 2), 3), ("parity.py", (2, 1, 2, 3), 4)]
)
def test_wrong_ideas_fail_as_their_comments_say(name, row, claimed):
    assert solver(name)(list(row)) == claimed == brute_force(row)[0] - 1


def test_written_answers_agree_with_brute_force():
    for name in ["examples", "edges"]:
        for case in yaml.safe_load((ROOT / f"cases/{name}.yaml").read_text()):
            n, *row = map(int, case["input"].split())
            assert (len(row), brute_force(tuple(row))[0]) == (n, case["output"]), case["name"]


@pytest.mark.parametrize("generator", GENERATORS)
def test_generators_repeat_themselves_and_follow_their_seed(generator):
    def generate(seed, size):
        command = [sys.executable, "-S", ROOT / f"generators/{generator}.py", str(seed), str(size)]
        return list(map(int, subprocess.check_output(command).split()))

    assert generate(3, 500) == generate(3, 500) != generate(13, 500)
    for size in (1, 500):
        n, *row = generate(4, size)
        assert n == len(row) == size and 1 <= min(row) <= max(row) <= 100_000


def with_solutions(folder, names):
    """Only those that come with the repository, since a user's own may well be wrong."""
    require(*OTHERS.values())
    paths = [f"solutions/{name}" for name in names]
    return write(folder, {path: (ROOT / path).read_bytes() for path in paths})


def test_the_judge_gives_every_expected_verdict(tmp_path):
    for folder in ["cases", "generators"]:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "judge.yaml", tmp_path)
    status, document = judge_json(with_solutions(tmp_path, [*CORRECT, *WRONG]))
    assert verdicts(document) == dict.fromkeys(CORRECT, "AC") | WRONG
    assert status == 0 and document["ok"]
    for name in CORRECT:
        assert {result["verdict"] for result in results_of(document, name)} == {"AC"}
    assert [result["verdict"] for result in results_of(document, "recursive.py")].count("TLE") == 1


@pytest.mark.long
def test_the_correct_solutions_hold_beyond_the_bounds(tmp_path):
    rows = [(0,), (-5,), (-1, -2), (0, 0, 0), *random_rows(12, 40)]
    answers = {row: brute_force(row)[0] for row in rows}
    answers |= {(BILLION,) * 500: 250 * BILLION, (-BILLION,) * 499: -250 * BILLION}
    for index, (row, answer) in enumerate(answers.items()):
        text = f"{len(row)}\n{' '.join(map(str, row))}\n"
        write(tmp_path, {f"cases/{index}.in": text, f"cases/{index}.out": f"{answer}\n"})
    status, document = judge_json(with_solutions(tmp_path, CORRECT))
    assert (status, verdicts(document)) == (0, dict.fromkeys(CORRECT, "AC"))
