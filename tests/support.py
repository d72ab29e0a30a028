"""What the tests share: writing a problem, running the real command, and needing a toolchain."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cpjudge.blob import Blob
from cpjudge.model import Case
from cpjudge.problems.saving import NewCase
from tests import forks

ROOT = Path(__file__).resolve().parent.parent
JUDGE = [sys.executable, str(ROOT / "judge.py")]
# As the installed command, which has no problem of its own to fall back on.
INSTALLED = [
    sys.executable,
    "-c",
    f"import sys; sys.path[0] = {str(ROOT)!r}; "
    "from cpjudge.cli.main import main_and_exit; main_and_exit()",
]
_FORKABLE = [JUDGE.copy(), INSTALLED]  # The tests of clusters point JUDGE at a copy of the code.

SUM = "print(sum(map(int, input().split())))\n"
SUM_CASES = "- {name: small, input: 1 2, output: 3}\n- {name: large, input: 40 2, output: 42}\n"
# For a search whose test does not look at the input that it finds.
NO_SHRINKING = ("--shrink-seconds", 0.01)


def long(*values):
    """A row of `parametrize` that only `make test-long` runs."""
    return pytest.param(*values, marks=pytest.mark.long)


def write(folder, files):
    """Write {relative path: text or bytes} below `folder`, and return it."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def new_case(label, given, answer=None, comment=""):
    case = Case(label, Blob(given), None if answer is None else Blob(answer))
    return NewCase(label, case, comment)


def judge(folder, *args, env=None, stdin="", command=JUDGE, fresh=False, **options):
    """Run `judge ARGS` in `folder`. No run may end in a traceback of the judge's own.

    It runs as a fork, which is quicker. A new interpreter runs it if `fresh` is set, or if it
    needs anything that a fork cannot take on, such as `options` for `subprocess.run`.
    """
    words = [*command, *map(str, args)]
    environment = {**os.environ, **(env or {})}
    if fresh or options or command not in _FORKABLE or not forks.can_run_with(environment):
        streams = {"input": stdin, "capture_output": True, "text": True}
        done = subprocess.run(words, cwd=folder, env=environment, **streams, **options)
    else:
        done = forks.run(words, folder, environment, stdin)
    assert "cpjudge/cli/main.py" not in done.stderr, done.stderr
    return done


def judge_json(folder, *args, **options):
    """The exit status and the JSON document of `judge ARGS --json -`."""
    done = judge(folder, *args, "--json", "-", **options)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def installed(folder, *args, **options):
    return judge(folder, *args, command=INSTALLED, **options)


def installed_json(folder, *args, **options):
    return judge_json(folder, *args, command=INSTALLED, **options)


def verdicts(document):
    return {solution["name"]: solution["verdict"] for solution in document["solutions"]}


def results_of(document, name):
    return next(s["results"] for s in document["solutions"] if s["name"] == name)


def absent(reason):
    """Skip for a user who lacks something; fail in CI, which must have everything."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def require(*tools):
    for tool in tools:
        if shutil.which(tool) is None:
            absent(f"{tool} is not installed")


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value
