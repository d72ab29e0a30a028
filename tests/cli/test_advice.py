"""A contestant's way from the samples to a fixed solution, by the commands that screens advise."""

import json
import re
import shlex

import pytest

from tests.support import INSTALLED, JUDGE, SUM, installed, judge, long, write

RIGHT = "input()\nprint(max(map(int, input().split())))\n"
WRONG = "input()\nprint(max(map(int, input().split()[1:] or [0])))\n"
GIVEN, ANSWER = "4\n3 1 5 2\n", "5\n"
LOOSE = {"a.py": WRONG, "brute.py": RIGHT}
OTHER = {"b.py": SUM, "b1.in": "1 2\n", "b1.out": "3\n"}
CPH = json.dumps({"name": "A", "tests": [{"input": GIVEN, "output": ANSWER}]})
SETTINGS = {"judge.yaml": "limits:\n  time: 2s\n"}


def sample(stem):
    return {f"{stem}.in": GIVEN, f"{stem}.out": ANSWER}


def paste(folder, done, label):
    """Run the command that the screen gives after this label."""
    words = shlex.split(re.search(f"{label}: (.*)", done.stdout)[1])
    if words[0] == "judge":
        return lambda *more: installed(folder, *words[1:], *more)
    assert words[1] == JUDGE[1]
    return lambda *more: judge(folder, *words[2:], *more)


CONTEST = LOOSE | OTHER | sample("a1")
RECEIVED = SETTINGS | sample("cases/sample-1") | {"solutions/a.py": WRONG}


@pytest.mark.parametrize(
    ("files", "words", "place", "command"),
    [
        (CONTEST, "a.py brute.py", "a.yaml", INSTALLED),
        (RECEIVED | {"solutions/brute.py": RIGHT}, "", "judge.yaml", INSTALLED),
        long(RECEIVED | {"brute.py": RIGHT}, "a brute", "judge.yaml", INSTALLED),
        long(LOOSE | sample("1"), "a.py brute.py", "judge.yaml", INSTALLED),
        long(LOOSE | sample("test/sample-1"), "a.py brute.py", "judge.yaml", INSTALLED),
        long(LOOSE | OTHER | {".cph/.a.py_0.prob": CPH}, "a brute", "a.yaml", INSTALLED),
        long(CONTEST | SETTINGS, "a.py brute.py -C .", "a.yaml", INSTALLED),
        long(LOOSE | OTHER | sample("t/1"), "a.py brute.py --tests t", "a.yaml", INSTALLED),
        long(CONTEST | {"c.py": WRONG, "a.py": RIGHT}, "c.py a.py brute.py", "a.yaml", INSTALLED),
        long(
            {f"r 1/{n}": t for n, t in CONTEST.items()}, "'r 1/a' 'r 1/brute'", "r 1/a.yaml", JUDGE
        ),
        long(CONTEST | {"brute.py": f"# judge: reference\n{RIGHT}"}, "a brute", "a.yaml", JUDGE),
    ],
)
def test_every_advised_command_works_as_printed(tmp_path, files, words, place, command):
    def stress(*more):
        arguments = *shlex.split(words), "--seed", 1, "--rounds", 40, *more
        return judge(tmp_path, "stress", *arguments, command=command)

    write(tmp_path, files)
    guessed = stress()
    assert (guessed.returncode, "as the reference" in guessed.stderr) == (1, True)
    assert ": WA" in paste(tmp_path, guessed, "replay")().stdout
    assert "saved as" in paste(tmp_path, guessed, "keep it")().stdout
    assert f"Saved in {place}." in paste(tmp_path, guessed, "the whole spec")("--save").stderr

    found = stress()
    assert ("as the reference" in found.stderr, "guessed" in found.stdout) == (True, False)
    replay = paste(tmp_path, found, "replay")
    assert ": WA" in replay().stdout
    write(tmp_path, {name: RIGHT for name, text in files.items() if text == WRONG})
    assert replay().returncode == 0
    if "b.py" in files:
        assert installed(tmp_path, "b.py").returncode == 0


def test_gen_and_worst_need_no_set_up(tmp_path):
    write(tmp_path, LOOSE | sample("a1"))
    assert installed(tmp_path, "worst", "--seconds", 0.2).returncode == 0
    write(tmp_path, OTHER | {"gen.py": "print(3)\nprint(1, 2, 4)"})
    assert "a.py and b.py. Name the one" in installed(tmp_path, "gen").stderr
    assert installed(tmp_path, "gen", "a.py", "--size", 30).stdout.startswith("30\n")
    write(tmp_path, {"make.py": "import sys\nprint(1)\nprint(sys.argv[1])"})
    assert installed(tmp_path, "gen", "make.py", "--seed", 7).stdout == "1\n7\n"
    refused = installed(tmp_path, "gen", "a.py", "--save")
    assert installed(tmp_path, *refused.stderr.partition(": judge ")[2].split()).returncode == 0
    assert installed(tmp_path, "gen", "a.py", "gen.py", "--save").stdout == "saved as: a2.in\n"
    done = installed(tmp_path, "stress", "brute.py", "gen.py", "a.py", "--rounds", 1)
    assert "Taking gen.py as the generator and brute.py as the reference." in done.stderr
