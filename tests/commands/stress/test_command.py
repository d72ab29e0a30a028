import functools
import json
import shlex
import shutil
import signal
import subprocess

import pytest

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
from tests.support import JUDGE, NO_SHRINKING, ROOT, judge, require, wait_until, write

STRATEGY = (
    "from hypothesis import strategies as st\nprint('noise')\n"
    "strategy = st.lists(st.integers(1, 1000), min_size=1).map(\n"
    "    lambda a: f'{len(a)}\\n' + ' '.join(map(str, a)))\n"
)


@pytest.fixture
def problem(tmp_path):
    return functools.partial(problem_in, tmp_path)


def test_a_find_is_shrunk_and_saved_once_and_then_fails_the_run(problem):
    folder = problem(SKIPS_LAST)
    mine = write(folder, {"cases/mine.yaml": "- input: |\n    1\n    5\n"}) / "cases/mine.yaml"
    before = mine.read_bytes()
    assert judge(folder).returncode == 0
    failure = only_failure(folder)
    facts = [failure[key] for key in ("solution", "verdict", "input", "expected", "output")]
    assert facts == ["a.py", "WA", LEAST, "2\n", "1\n"]

    again = judge(folder, "stress", "--seed", 2)
    assert "already in: cases/saved/stress-a-" in again.stdout
    assert sorted(map(str, folder.glob("cases/**/*.*"))) == [str(mine), failure["saved"]]
    assert mine.read_bytes() == before
    assert judge(folder, *replay_arguments(again.stdout)).returncode == 1
    assert judge(write(folder, {"solutions/a.py": RIGHT})).returncode == 0


def replay_arguments(text):
    words = shlex.split(text.partition("replay: ")[2].splitlines()[0])
    return words[2:]


def test_a_seed_gives_the_same_find_at_any_width_and_the_replay_finds_it(problem):
    folder = problem(READ + "print(max(a) + (sum(a) % 13 == 11 and n < 3))\n")
    first = judge(folder, "stress", "a", "--no-save", "-j", 1, "--json", "-")
    second = judge(folder, *replay_arguments(first.stderr), "-j", 3, "--json", "-")
    assert json.loads(first.stdout)["failures"] == json.loads(second.stdout)["failures"] != []
    assert not (folder / "cases").exists()


@pytest.mark.long
def test_greedy_on_coins_shrinks_to_four_small_coins(tmp_path):
    for name in ("solutions", "generators"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "judge.yaml", tmp_path)
    failure = only_failure(tmp_path, "greedy", "--generator", "rows")
    count, *coins = map(int, failure["input"].split())
    assert count == 4
    assert max(coins) <= 4


def test_a_clean_run_says_what_it_covered_and_runs_every_round(problem, tmp_path):
    counting = f"open({str(tmp_path / 'runs')!r}, 'a').write('.')\n" + RIGHT
    folder = problem(counting, generators__stuck="print(2)\nprint(7, 7)\n")
    done = judge(folder, "stress", "--rounds", 50, "--seed", 1, "--json", "-")
    document = json.loads(done.stdout)
    assert (done.returncode, document["ok"], document["failures"]) == (0, True, [])
    assert document["rounds"] == len((tmp_path / "runs").read_text()) == 50
    assert document["generators"] == {"spec": 25, "stuck": 25}
    assert document["sizes"] == [1, 60]
    assert f"{document['distinct_inputs']} distinct inputs, n = 1 to 60" in done.stderr
    assert "stuck gave only 1 distinct input in 25 rounds" in done.stderr


@pytest.mark.parametrize(
    ("fault", "verdict"),
    [("1 / 0", "RE"), ("while True: pass", "TLE"), ("b = b'x' * (90 << 20)", "MLE")],
)
def test_crashes_and_limits_are_found_and_shrunk(problem, fault, verdict):
    settings = FEW_VALUES + ("limits: {time: 0.1}\n" if verdict == "TLE" else "")
    folder = problem(RIGHT + f"if n > 1:\n    {fault}\n", settings)
    failure = only_failure(folder, "--memory-limit", 48, "--rounds", 8)
    assert (failure["verdict"], failure["input"]) == (verdict, "2\n1 1\n")


def test_a_large_input_of_many_different_values_comes_early(problem):
    settings = "input:\n  - n: int 1..3000\n  - a: int[n] 1..10^9\n"
    folder = problem(RIGHT + "assert len(set(a)) < 2990\n", settings)
    assert only_failure(folder, "--rounds", 25, *NO_SHRINKING)["verdict"] == "RE"


def test_shrinking_does_not_slip_to_another_crash(problem):
    folder = problem(RIGHT + "assert n != 1\n{}[n] if n > 4 else 0\n", FEW_VALUES)
    write(folder, {"big.txt": "9\n" + "3 " * 9})
    failure = only_failure(folder, "--input", "big.txt", "--no-save")
    assert failure["input"] == "5\n1 1 1 1 1\n"


def test_a_failure_that_only_a_case_shows_is_shrunk_from_that_case(problem):
    folder = problem(READ + "print(0 if a[-2:] == [613, 377] else max(a))\n")
    write(folder, {"cases/rare.in": "5\n9 8 7 613 377\n", "cases/rare.out": "613\n"})
    assert only_failure(folder, "--seconds", 0.3)["input"] == "2\n613 377\n"


def test_a_bounded_reference_never_runs_past_its_bound(problem):
    brute = "# judge: reference size <= 5\n" + RIGHT + "assert n <= 5\n"
    code, document = stress(problem(RIGHT, reference=brute), "--rounds", 50)
    assert (code, document["sizes"]) == (0, [1, 60])
    assert 0 < document["unchecked_rounds"] < 15


def test_a_reference_that_is_shown_wrong_gives_no_more_answers(problem):
    brute = "# judge: reference size <= 5\n" + RIGHT
    folder = problem(RIGHT, reference=REFERENCE + "print(*a[1:])\n", solutions__brute=brute)
    assert only_failure(folder, "--rounds", 45, *NO_SHRINKING)["solution"] == "ref.py"


def test_a_disagreement_is_saved_without_an_answer(problem):
    folder = problem(SKIPS_LAST, FEW_VALUES, reference=RIGHT)
    code, document = stress(folder, "a")
    sides = {(f["solution"], f["verdict"], f["output"], f["input"]) for f in document["failures"]}
    assert code == 1
    assert sides == {("a.py", "DISPUTED", "1\n", LEAST), ("ref.py", "DISPUTED", "2\n", LEAST)}
    [saved] = folder.glob("cases/saved/*")
    assert "output:" not in saved.read_text()
    assert judge(folder).returncode == 1


def test_a_failure_that_does_not_repeat_is_flaky(problem, tmp_path):
    once = f"import os\nos.rmdir({str(tmp_path / 'once')!r})\nprint(0)\n"
    (tmp_path / "once").mkdir()
    folder = problem(RIGHT + f"try:\n    exec({once!r})\nexcept OSError:\n    pass\n")
    failure = only_failure(folder)
    assert (failure["flaky"], failure["saved"]) == (True, None)


def test_without_a_spec_the_generator_is_asked_for_smaller_inputs(problem):
    folder = problem(READ + "print(max(a) + (n >= 3))\n", "", generators__any=GENERATOR)
    assert only_failure(folder)["size"] == 3


def test_hypothesis_draws_and_shrinks_with_no_spec(problem):
    folder = write(problem(SKIPS_LAST, ""), {"generators/lists.strategy.py": STRATEGY})
    assert only_failure(folder)["input"] == LEAST


def test_a_strategy_is_confined_by_the_sandbox(problem, tmp_path):
    require("bwrap")
    marker = tmp_path / "marker"
    tries = (
        f"import contextlib\nwith contextlib.suppress(OSError):\n    open({str(marker)!r}, 'w')\n"
    )
    folder = write(problem(SKIPS_LAST, ""), {"generators/lists.strategy.py": tries + STRATEGY})
    assert judge(folder, "gen", "--sandbox").returncode == 0
    assert not marker.exists()


def test_a_checker_decides(problem):
    checker = (
        "import sys\na, out = (open(p).read().split() for p in sys.argv[1:3])\n"
        "a = list(map(int, a[1:]))\nsys.exit(int(a[int(out[0])] != max(a)))\n"
    )
    first = "# judge: reference\n" + READ + "print(a.index(max(a)))\n"
    last = READ + "print(n - 1 - a[::-1].index(max(a)))\n"
    more = {"check": checker, "solutions__b": "print(0)\n"}
    folder = problem(last, FEW_VALUES + "checker: check.py\n", first, **more)
    failure = only_failure(folder, "--rounds", 30)
    assert (failure["solution"], failure["input"]) == ("b.py", "2\n1 2\n")


def test_an_interactor_decides(problem):
    interactor = (
        "import sys\nn = int(open(sys.argv[1]).read())\nprint(n, flush=True)\n"
        "sys.exit(int(int(input()) != 2 * n))\n"
    )
    settings = "input: [n: int 1..1000]\ninteractor: play.py\n"
    folder = problem("print(min(2 * int(input()), 14))\n", settings, "", play=interactor)
    assert only_failure(folder)["input"] == "8\n"


def test_every_input_obeys_the_validator(problem):
    validator = "import sys\nsys.exit('1' in sys.stdin.read().split()[1:])\n"
    wrong = READ + "print(a[0])\n"
    folder = problem(wrong, FEW_VALUES + "validator: valid.py\n", valid=validator)
    assert only_failure(folder)["input"] == "2\n2 3\n"


def test_a_reference_that_fails_is_not_the_solutions_fault(problem):
    folder = problem(RIGHT, FEW_VALUES, REFERENCE + "assert n < 2\n")
    failure = only_failure(folder, status=2)
    assert (failure["solution"], failure["verdict"], failure["saved"]) == ("ref.py", "JE", None)


def test_a_find_is_written_as_junit_and_html(problem):
    folder = problem(READ + "print('<b>')\n")
    assert judge(folder, "stress", "--junit", "r.xml", "--html", "r.html").returncode == 1
    for name in ("r.xml", "r.html"):
        assert "&lt;b&gt;" in (folder / name).read_text()


def test_a_solution_that_does_not_build_is_reported(problem):
    assert only_failure(problem("def (\n"), "a")["verdict"] == "CE"


@pytest.mark.parametrize(
    ("changes", "arguments", "words"),
    [
        ({"settings": ""}, [], "nothing to make inputs from"),
        ({}, ["--generator", "spek"], "Did you mean 'spec'"),
        ({}, ["--max-size", 0], "below the least size"),
        ({"reference": ""}, [], "nothing was checked"),
        ({"generators__bad": "print(1)\nprint(0)\n"}, [], "line 2: a[1] is 0, but must be"),
        ({"generators__bad": "1 / 0\n"}, [], "ZeroDivisionError"),
    ],
)
def test_a_problem_that_cannot_be_stressed_gets_a_message(problem, changes, arguments, words):
    done = judge(problem(RIGHT, **changes), "stress", "--rounds", 4, *arguments)
    assert done.returncode == 2
    assert words in done.stdout + done.stderr


def test_ctrl_c_keeps_the_best_so_far(problem, tmp_path):
    marker = tmp_path / "stuck"
    stall = f"import time\nif n == 1:\n    open({str(marker)!r}, 'w')\n    time.sleep(60)\n"
    folder = problem(READ + stall + "print(0)\n", SPEC + "limits: {time: 60}\n")
    write(folder, {"big.txt": "3\n7 8 9\n"})
    command = [*JUDGE, "stress", "--input", "big.txt", "--json", "-"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        wait_until(marker.exists)
        process.send_signal(signal.SIGINT)
        [failure] = json.loads(process.communicate(timeout=30)[0])["failures"]
    assert process.returncode == 130
    assert (failure["input"], failure["shrinking"]) == ("3\n1 1 1\n", "interrupted")
    assert failure["saved"]


def test_inputs_that_the_validator_refuses_are_not_rounds(problem):
    settings = SPEC + "validator: even.py\n"
    folder = problem(RIGHT, settings, even="assert int(input()) % 2 == 0\n")
    assert stress(folder, "--rounds", 12)[1]["rounds"] == 12
    code, document = stress(write(folder, {"solutions/a.py": SKIPS_LAST}), *NO_SHRINKING)
    assert (code, document["failures"][0]["round"]) == (1, document["rounds"])


def test_a_find_does_not_cut_short_the_rounds_that_were_asked_for(problem):
    slow = "import time\ntime.sleep(0.25)\n" + RIGHT
    folder = problem("print(-1)\n", solutions__slow=slow)
    assert stress(folder, "--rounds", 10, "-j", 1, *NO_SHRINKING)[1]["rounds"] == 10


def test_a_case_whose_answer_would_hide_the_find_is_pointed_out(problem):
    folder = write(
        problem(SKIPS_LAST, FEW_VALUES), {"cases/typo.in": LEAST, "cases/typo.out": "1\n"}
    )
    done = judge(folder, "stress", "--seed", 1)
    assert (done.returncode, "the reference ref.py fails case 'typo'" in done.stderr) == (2, True)
    assert "or the answer of that case (cases/typo.in)" in done.stderr
    (folder / "cases/typo.in").unlink()
    assert ": a.py against ref.py, seed 1" in judge(folder, "stress", "--seed", 1).stdout


def test_a_packages_case_is_judged_by_its_own_settings(tmp_path):
    files = {
        "problem.yaml": "problem_format_version: 2025-09\nname: K\nlimits: {time_limit: 5}\n",
        "data/secret/1.in": "1\n",
        "data/secret/1.ans": "0.5\n",
        "data/secret/1.yaml": "output_validator_args: [float_tolerance, '0.1']\nargs: ['0.51']\n",
        "submissions/accepted/a.py": "import sys\nprint(sys.argv[1])\n",
    }
    code, document = stress(write(tmp_path, files), "--case", "secret/*")
    assert (code, document["failures"]) == (0, [])
    assert "--input FILE" in judge(tmp_path, "stress").stderr


def test_an_input_past_the_greatest_size_is_no_pass(problem):
    folder = write(problem(RIGHT), {"in.txt": LEAST})
    code, document = stress(folder, "ref", "--input", "in.txt", "--max-size", 2)
    assert (code, document["message"]) == (2, "no input was tried. Allow a greater --max-size.")
