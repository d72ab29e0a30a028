import pytest

from tests.support import judge, judge_json, results_of, write

FILES = {
    "judge.yaml": "input:\n  - n: int 1..60\n  - a: int[n] 1..1000\n",
    "solutions/ref.py": "# judge: reference\nprint(input())\n",
    "generators/echo.py": "from sys import argv\nprint(argv[2])\nprint(*[argv[1]] * int(argv[2]))",
}


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path, FILES)


def test_a_generator_gets_each_seed_in_turn(folder):
    done = judge(folder, "gen", "echo", "--size", 2, "--seed", 7, "--count", 2)
    assert (done.returncode, done.stdout, done.stderr) == (0, "2\n7 7\n2\n8 8\n", "")


def test_a_new_seed_is_named_so_that_the_input_can_be_had_again(folder):
    done = judge(folder, "gen")
    assert len(done.stdout.split()) == 11
    assert judge(folder, "gen", "spec", "--seed", done.stderr.split()[1]).stdout == done.stdout


def test_saved_inputs_keep_their_bytes_and_run_beside_spec_recipes(folder):
    arguments = ["gen", "--size", 60, "--seed", 3]
    assert judge(folder, *arguments, "--save").stdout.startswith("saved as: cases/saved/spec-60-")
    assert judge(folder, *arguments, "--save").stdout.startswith("already in: ")
    [saved] = folder.glob("cases/saved/*")
    assert judge(folder, *arguments).stdout.splitlines()[1] in saved.read_text()
    write(folder, {"cases/drawn.yaml": "- {generator: spec, size: 9, count: 2}\n"})
    code, document = judge_json(folder)
    assert (code, len(results_of(document, "ref.py"))) == (0, 3)


@pytest.mark.parametrize(
    ("arguments", "strategy", "words"),
    [
        (["--size", 61], "", "sizes from 1 to 60"),
        (["echo", "--seed", 1001], "", "a[1] is 1001, but must be at most 1000"),
        (["odd"], "strategy = 5\n", "must define `strategy`"),
        (["odd"], "import nope\n", 'code 1\n    File "odd.strategy.py", line 1'),
        (["odd"], "from hypothesis import strategies as st\nall = st.integers()\n", "not int"),
    ],
)
def test_bad_requests_get_a_message(folder, arguments, strategy, words):
    done = judge(write(folder, {"generators/odd.strategy.py": strategy}), "gen", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_a_strategy_that_falls_short_is_named_and_its_case_gives_the_command(folder):
    strategy = "from hypothesis import strategies as st\nstrategy = st.just('1\\n5')\n"
    write(folder, {"generators/one.strategy.py": strategy})
    done = judge(folder, "gen", "one", "--size", 3, "--seed", 1, "--count", 2, "--save")
    assert "gave only 1 distinct input" in done.stderr
    assert "did not keep to size 3" in done.stderr
    [saved] = folder.glob("cases/saved/*")
    assert "`judge gen one --size 3 --seed 1 --count 2`" in saved.read_text()


def test_a_failed_assertion_in_a_validator_is_one_line(folder):
    settings = FILES["judge.yaml"] + "validator: v.py\n"
    write(folder, {"judge.yaml": settings, "v.py": "n = int(input())\nassert n % 2 == 0\n"})
    [line] = judge(folder, "gen", "echo", "--size", 3, "--seed", 1).stderr.splitlines()
    assert "`assert n % 2 == 0` failed (its line 2)" in line
