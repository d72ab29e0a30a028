"""Stress with no spec, and how the search learns where to look."""

import functools
import json

import pytest

from cpjudge import load_problem
from cpjudge.blob import Blob
from cpjudge.input_spec import unreached
from tests.commands.stressing import (
    FEW_VALUES,
    GENERATOR,
    LEAST,
    READ,
    REFERENCE,
    RIGHT,
    SKIPS_LAST,
    SPEC,
    only_failure,
    problem_in,
    stress,
)
from tests.support import NO_SHRINKING, judge, long, write

SAMPLES = {
    "cases/1.in": "4\n9 3 7 2\n",
    "cases/1.out": "9\n",
    "cases/2.in": "2\n1 5\n",
    "cases/2.out": "5\n",
}
MANY_TESTS = (
    "import random, sys\nrandom.seed(int(sys.argv[1]))\nprint(100)\nfor _ in range(100):\n"
    "    n = random.randint(2, 9)\n"
    "    print(n)\n    print(*(random.randint(1, 50) for _ in range(n)))\n"
)


@pytest.fixture
def problem(tmp_path):
    return functools.partial(problem_in, tmp_path)


def for_each_test(body):
    return "for _ in range(int(input())):\n" + "".join(f"    {s}\n" for s in body.splitlines())


def test_samples_and_a_second_solution_are_enough(problem):
    folder = write(problem(SKIPS_LAST, ""), SAMPLES)
    done = judge(folder, "stress", "--seed", 1, "--json", "-")
    document = json.loads(done.stdout)
    [failure] = document["failures"]
    assert (done.returncode, document["guessed"], failure["input"]) == (1, True, LEAST)
    assert failure["may_be_invalid"]
    assert "judge.py spec a.py\n" in done.stderr
    assert (failure["saved"], list(folder.glob("cases/saved/*"))) == (None, [])
    assert stress(write(folder, {"judge.yaml": SPEC}), "--rounds", 1)[1]["guessed"] is False


def test_a_guess_that_crashes_the_reference_blames_nobody(problem):
    strict = REFERENCE + "assert n % 2 == 0\n"
    folder = write(problem(READ + "print(max(a) + n % 2)\n", "", strict), SAMPLES)
    write(folder, {"cases/1.in": "6\n9 3 7 2 1 1\n"})
    code, document = stress(folder, "--rounds", 20)
    assert (code, document["failures"]) == (0, [])
    assert "guessed bounds" in document["headline"]


def test_a_sample_that_fails_is_kept_beside_its_shrunk_guess(problem):
    failure = only_failure(write(problem(READ + "print(a[-1])\n", ""), SAMPLES))
    assert (failure["input"], failure["original"]["input"]) == ("2\n2 1\n", "4\n9 3 7 2\n")


@pytest.mark.parametrize(
    "validator",
    [
        {"input_validators/v.py": READ + "raise SystemExit(42 if min(a) > 1 else 43)\n"},
        long(
            {"input_validators/v.ctd": "INT(1,9,n) NEWLINE REP(n,SPACE) INT(2,99) END NEWLINE EOF"}
        ),
    ],
)
def test_a_package_is_stressed_by_its_own_validators_and_left_as_it_was(tmp_path, validator):
    files = validator | {
        "problem.yaml": "name: Max\n",
        "data/sample/1.in": "4\n9 3 7 2\n",
        "data/sample/1.ans": "9\n",
        "data/secret/1.in": "2\n2 5\n",
        "data/secret/1.ans": "5\n",
        "submissions/accepted/jury.py": RIGHT,
    }
    package = write(tmp_path / "max", files)
    before = sorted(package.rglob("*"))
    failure = only_failure(write(tmp_path, {"mine.py": SKIPS_LAST}), "-C", "max", "mine.py")
    assert (failure["verdict"], failure["input"]) == ("WA", "3\n2 2 3\n")
    assert not failure["may_be_invalid"]
    assert sorted(package.rglob("*")) == before


LARGER_SAMPLE = {"cases/1.in": "4\n9 3 7 2\n", "cases/1.out": "9\n"}


def test_a_failure_at_the_samples_sizes_is_preferred_and_stays_at_them(problem):
    source = READ + "print(0 if n == 1 else max(a[:-1]))\n"
    failure = only_failure(write(problem(source, ""), LARGER_SAMPLE), "a")
    assert (failure["input"], failure["below_cases"]) == ("4\n1 1 1 2\n", False)


def test_a_failure_below_every_sample_is_marked_as_doubtful(problem):
    folder = write(problem(READ + "print(max(a) if n > 2 else 0)\n", ""), LARGER_SAMPLE)
    done = judge(folder, "stress", "a", "--seed", 1, "--rounds", 30, "--json", "-")
    document = json.loads(done.stdout)
    [failure] = document["failures"]
    assert (failure["input"], failure["below_cases"], document["rounds"]) == ("1\n1\n", True, 30)
    assert "doubtful: it is smaller than every sample" in " ".join(done.stderr.split())


@pytest.mark.parametrize(("statement", "most"), [("", 300), ("1 \\le n \\le 20", 20)])
def test_max_size_raises_only_a_bound_that_was_guessed(problem, statement, most):
    folder = write(problem(RIGHT, ""), SAMPLES)
    if statement:
        text = f"## Input\n\nThe first line has an integer $n$ (${statement}$).\n"
        write(folder, {"statement.md": text + "The second line has $n$ integers $a_i$.\n"})
    _, document = stress(folder, "a", "--rounds", 25, "--max-size", 300)
    assert document["sizes"][1] == most


def test_a_validator_shows_the_bounds(problem):
    rule = READ + "assert 3 <= n <= 400 and -50 <= min(a) and max(a) <= 10**9\n"
    source = READ + "print(max(a) + (n == 400))\n"
    folder = write(problem(source, "validator: v.py\n", v=rule), LARGER_SAMPLE)
    printed = judge(folder, "spec").stdout
    assert "n: int 3..400" in printed and "int[n] -50..10^9" in printed
    failure = only_failure(folder, "a", *NO_SHRINKING)
    assert (failure["size"], failure["may_be_invalid"]) == (400, False)


def test_the_failing_test_of_a_hundred_is_cut_out(problem):
    reference = "# judge: reference\n" + for_each_test(RIGHT)
    folder = problem(for_each_test(SKIPS_LAST), "", reference, generators__many=MANY_TESTS)
    failure = only_failure(folder, "--shrink-seconds", 6)
    assert (failure["input"], failure["may_be_invalid"]) == ("1\n" + LEAST, True)
    assert failure["original"]["input"].startswith("100\n")
    assert not failure["original"]["may_be_invalid"]
    (saved,) = folder.glob("cases/saved/*")
    assert (failure["saved"], failure["original"]["saved"]) == (None, str(saved))


def test_a_wrong_answer_is_found_behind_a_time_limit(problem):
    source = READ + "while n == 1: pass\nprint(max(a[:2]))\n"
    failure = only_failure(problem(source, FEW_VALUES + "limits: {time: 0.1}\n"), "--rounds", 30)
    assert (failure["verdict"], failure["input"]) == ("WA", LEAST)
    assert (failure["too_slow_on"]["verdict"], failure["too_slow_on"]["size"]) == ("TLE", 1)


@pytest.mark.parametrize("settings", [SPEC, long("")])
def test_a_slow_reference_lowers_the_sizes(problem, settings):
    brute = REFERENCE + "while n > 30: pass\n"
    more = {} if settings else {"generators__any": GENERATOR}
    folder = problem(RIGHT, settings + "limits: {time: 0.1}\n", brute, **more)
    code, document = stress(folder, "a", "--rounds", 70)
    assert (code, document["rounds"], document["complete"]) == (0, 70, False)
    assert "the sizes were lowered" in document["warnings"][0]
    assert 0 < document["unchecked_rounds"] < 15


def test_a_reference_that_is_slow_on_large_values_gets_small_ones(problem):
    settings = SPEC.replace("1000", "10^9") + "limits: {time: 0.1}\n"
    brute = REFERENCE + "while max(a) > 100: pass\n"
    folder = problem(READ + "print(max(a) + (n == 9))\n", settings, brute)
    assert only_failure(folder, "a", "--rounds", 60, *NO_SHRINKING)["verdict"] == "WA"


def test_a_reference_that_never_answers_is_a_judge_error(problem):
    folder = problem(RIGHT, SPEC + "limits: {time: 0.1}\n", REFERENCE + "while True: pass\n")
    failure = only_failure(folder, "a", "--rounds", 50, status=2)
    assert (failure["solution"], failure["verdict"]) == ("ref.py", "JE")


def test_inputs_grow_from_a_case_where_no_draw_is_valid(problem):
    # The spec cannot say this rule, and hardly a draw of more than one value meets it.
    rule = READ + "assert {613, 377} <= set(a)\n"
    folder = problem(READ + "print(max(a) + (n > 3))\n", SPEC + "validator: v.py\n", v=rule)
    write(folder, {"cases/1.in": "2\n613 377\n", "cases/1.out": "613\n"})
    options = "--rounds", 200, *NO_SHRINKING, "--no-save"
    first, second = (only_failure(folder, *options, "-j", jobs) for jobs in (1, 4))
    assert first["verdict"] == "WA"
    assert first["round"] == second["round"]


def test_a_coordinate_that_comes_first_does_not_decide_the_length(problem, tmp_path):
    settings = "input:\n  - x: int 1..10^9\n  - k: int 1..3000\n  - a: int[k] 1..9\n"
    logging = f"input()\nprint(input(), file=open({str(tmp_path / 'log')!r}, 'a'))\n"
    assert stress(problem(logging, settings, "# judge: reference\npass\n"), "--rounds", 60)[0] == 0
    lengths = sorted(map(int, (tmp_path / "log").read_text().split()))
    assert (lengths[40] <= 12, lengths[-1]) == (True, 3000)


def test_every_variable_reaches_both_bounds_early(problem, tmp_path):
    settings = (
        "input:\n  - {n: int 1..300, k: int 1..n, x: int -10^18..10^18, q: int 1..900}\n"
        "  - {repeat: q, lines: [{l: int 1..n, r: int l..n, w: int 7..10^9}]}\n"
    )
    logging = (
        f"import sys\nprint(sys.stdin.read(), end=';', file=open({str(tmp_path / 'log')!r}, 'a'))\n"
    )
    folder = problem(logging, settings, "# judge: reference\npass\n")
    assert stress(folder, "--rounds", 50, "-j", 1)[0] == 0
    inputs = (tmp_path / "log").read_bytes().split(b";")[:-1]
    assert unreached(load_problem(folder).spec, map(Blob, inputs)) == []


@pytest.mark.parametrize(
    "is_wrong", ["sorted(a) == list(range(500))", "k == 1 and n > 3 and m > 3 and len(set(a)) > 3"]
)
def test_a_bug_at_one_bound_is_found(problem, is_wrong):
    settings = "input:\n  - {n: int 1..500, m: int 1..10^9, k: int 1..10^9}\n  - a: int[n] 0..500\n"
    source = f"n, m, k, *a = map(int, open(0).read().split())\nprint({is_wrong})\n"
    folder = problem(source, settings, "# judge: reference\nprint(False)\n")
    assert only_failure(folder, "--rounds", 100, *NO_SHRINKING)["verdict"] == "WA"


def test_a_reference_that_is_slow_on_a_number_other_than_the_size_gets_small_ones(problem):
    settings = "input:\n  - {a: int 1..10^9, b: int 1..10^9}\nlimits: {time: 0.1}\n"
    read = "a, b = map(int, input().split())\n"
    brute = "# judge: reference\n" + read + "while b > 100: pass\nprint(False)\n"
    folder = problem(read + "print(a > 20 and b > 3)\n", settings, brute)
    assert only_failure(folder, "a", "--rounds", 60, *NO_SHRINKING)["verdict"] == "WA"


def test_a_word_that_only_the_source_knows_is_tried(problem):
    settings = "input:\n  - s: string[1..30] a-z\n"
    reference = "# judge: reference\nprint('pancakes' in input())\n"
    failure = only_failure(problem("print(False)\n", settings, reference), "--rounds", 60)
    assert failure["input"] == "pancakes\n"


def test_a_rare_judge_error_does_not_hide_a_wrong_answer_and_is_never_hidden(problem):
    reference = REFERENCE + "assert n != 1\n"
    code, document = stress(problem(SKIPS_LAST, FEW_VALUES, reference), "a", "--rounds", 30)
    assert (code, [failure["verdict"] for failure in document["failures"]]) == (1, ["WA"])
    assert "got JE" in document["warnings"][0]
    failure = only_failure(problem(RIGHT, reference=reference), "a", "--rounds", 30, status=2)
    assert (failure["verdict"], failure["input"]) == ("JE", "1\n1\n")
