"""A judge command that keeps running, with its output in a file."""

import contextlib
import os
import subprocess

from tests.support import JUDGE


@contextlib.contextmanager
def in_background(folder, *args):
    """Yields the process, and a function that gives all that it has printed."""
    log = folder / "log.txt"
    env = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with open(log, "wb") as file:
        process = subprocess.Popen([*JUDGE, *args], cwd=folder, env=env, stdout=file, stderr=file)
    try:
        yield process, log.read_text
    finally:
        process.kill()
        process.wait()
    assert "cpjudge/cli" not in log.read_text(), "a traceback of the judge's own"
