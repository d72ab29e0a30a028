"""Each command works in a new interpreter, where nothing was imported for it beforehand.

Other tests run commands as forks, which would hide a fault in the order of imports.
"""

import pytest

from tests.support import SUM, SUM_CASES, judge, write

FILES = {
    "judge.yaml": "input:\n  - a: int 1..50\n    b: int 1..50\n",
    "cases/a.yaml": SUM_CASES,
    "solutions/a.py": SUM,
    "solutions/ref.py": "# judge: reference\n" + SUM,
}


@pytest.mark.parametrize(
    "command",
    [
        "run --html run.html --junit run.xml --csv run.csv",
        "stress --rounds 3",
        "worst a --seconds 1",
        "bench --seconds 0.1",
        "export package",
        "gen",
        "spec",
        "add",
        "init new",
    ],
)
def test_the_command_succeeds(tmp_path, command):
    done = judge(write(tmp_path, FILES), *command.split(), stdin="5 6\n", fresh=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_an_audit_finds_holes(tmp_path):
    source = "a, b = map(int, input().split())\nprint(a + b if a < 50 else b + 50)\n"
    write(tmp_path, FILES | {"solutions/a.py": source})  # No case reaches its second branch.
    done = judge(tmp_path, "audit", "--rounds", 30, "--seed", 1, fresh=True)
    assert (done.returncode, "hole" in done.stdout) == (1, True), done.stdout + done.stderr


@pytest.mark.parametrize("command", ["gen --seed 1", "spec", "--no-such-flag", "add"])
def test_a_fork_says_what_a_new_interpreter_says(tmp_path, command):
    write(tmp_path, FILES)
    fork, new = (
        judge(tmp_path, *command.split(), stdin="0 0\n", fresh=fresh) for fresh in (False, True)
    )
    assert vars(fork) == vars(new)
