import operator
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.input_spec import InvalidInput, validate
from cpjudge.search.spec_process import call, call_for
from tests.input_spec.samples import lines
from tests.support import ROOT, wait_until

SPEC = lines("n: int 1..10^6", "a: int[n] 1..9")


def never():
    return False


def is_running(pid):
    done = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return done.stdout.strip()[:1] not in ("", "Z")


def test_only_a_large_input_goes_to_the_process_which_is_kept():
    large = Blob(b"1" * 200_000)
    assert call_for(Blob(b"1"), never, os.getpid) == os.getpid()
    assert os.getpid() != call_for(large, never, os.getpid) == call(never, os.getpid)


def test_results_and_errors_come_back():
    data = Blob.of_chunks([b"200000\n", b"1 " * 199_999, b"9\n"])
    assert call(never, validate, SPEC, data) == 200_000
    with pytest.raises(InvalidInput) as caught:
        call(never, validate, SPEC, Blob(b"1\n0\n"))
    assert caught.value.line == 2


def test_the_function_can_ask_questions():
    assert call(never, operator.call, 20, answer=lambda n: n + 22) == 42


def test_work_is_killed_when_it_must_stop_and_the_next_gets_a_new_process():
    pid = call(never, os.getpid)
    with pytest.raises(OutOfTimeError):
        call(lambda: True, time.sleep, 600)
    assert not is_running(pid)
    assert call(never, os.getpid) != pid


def test_a_process_that_dies_gets_a_message():
    with pytest.raises(JudgeError, match="lack of memory"):
        call(never, signal.raise_signal, signal.SIGKILL)


def test_the_process_ends_with_its_thread():
    pids = []
    thread = threading.Thread(target=lambda: pids.append(call(never, os.getpid)))
    thread.start()
    thread.join()
    wait_until(lambda: not is_running(pids[0]))


def test_a_busy_process_ends_with_a_judge_that_is_killed():
    script = (
        "import os, time; from cpjudge.search.spec_process import call\n"
        "print(call(bool, os.getpid), flush=True)\n"
        "call(lambda: os.kill(os.getpid(), 9), time.sleep, 600)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, stdout=subprocess.PIPE)
    wait_until(lambda: not is_running(int(done.stdout)))
