"""Each command works in a new interpreter, where nothing was imported for it beforehand.

Other tests run commands as forks, which would hide a fault in the order of imports.
"""

import sys

import pytest

from tests.support import INSTALLED, SUM, SUM_CASES, judge, write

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


def test_a_run_on_loose_files_imports_nothing_that_it_does_not_need(tmp_path):
    write(tmp_path, {"a.py": SUM, "1.in": "1 2\n", "1.out": "3\n"})
    command = [sys.executable, "-X", "importtime", *INSTALLED[1:]]
    for _ in range(2):  # The first fills the cache.
        done = judge(tmp_path, "a.py", "--no-cache", command=command)
    assert done.returncode == 0, done.stdout
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "cpjudge.judging.worker" in imported
    ours = ("input_spec", "groups", "search.generators", "judging.referees", "execution.sandbox")
    assert imported.isdisjoint(["yaml", "pickle", *(f"cpjudge.{name}" for name in ours)])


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
