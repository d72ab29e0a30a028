"""Tasks that tests submit. Workers import this, so it needs nothing else of the tests."""

import os
import sys
import time

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError
from cpjudge.execution.machine import CancelledError
from cpjudge.model import Language, Program

_ballast = []


def echo(worker, value):
    return value


def digest_of(worker, blob):
    return blob.digest


def fail(worker, path):
    raise ProblemError("it is wrong", path, 3)


def hold(worker, folder, name):
    """Say who runs this in the file `name`, and wait for the file `go`."""
    with open(folder / name, "a") as file:
        print(os.getpid(), file=file)
    deadline = time.monotonic() + 60
    while not (folder / "go").exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    return name


def meet(worker, folder, count, task, *arguments):
    """Run the task once `count` of these are running, so that each has a thread of its own."""
    (folder / os.urandom(8).hex()).touch()
    deadline = time.monotonic() + 60
    while len(os.listdir(folder)) < count:
        assert time.monotonic() < deadline, "the others never came"
        time.sleep(0.01)
    return task(worker, *arguments)


def whereabouts(worker):
    return os.getpid(), id(worker.executor.machine), id(worker)


def gate_of(worker):
    return os.getpid(), id(worker._gate)


def can_see(worker, path):
    return path.exists()


def judge_when_heavy(worker, job):
    _ballast.append(b"x" * (200 << 20))
    try:
        worker.executor.close()  # So that the launcher starts now.
        return worker.judge(job)
    finally:
        _ballast.clear()


def produce(worker, mib):
    return Blob.of_chunks(bytes([number]) * (1 << 20) for number in range(mib))


def program_holding(data):
    return Program("data", Language("none", (), ()), (("data", data),), ("data",))


def program_on_own_python(worker):
    return Program("a", Language("python", (), (), interpreter=sys.executable), (), ())


def end_the_session(worker):
    worker.executor.machine.cancel()
    raise CancelledError
