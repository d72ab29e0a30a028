"""Drawing, checking or shrinking a large input in a process that can be killed.

Such work can take minutes, and a thread cannot be stopped. In a process it also has a core and
memory of its own. Each thread starts one when it first needs it, and keeps it for the next input.
"""

from __future__ import annotations

import io
import os
import pickle
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.execution.executor import OutOfTimeError

T = TypeVar("T")

LARGE_BYTES = 100_000  # Work on a shorter input ends in a moment, so it needs no process.
_POLL_S = 0.05
# The child's program. Its arguments are the socket's descriptor, and then the judge's `sys.path`.
_START = f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as it; it.serve(sys.argv[1])"

_thread = threading.local()


def call_for(
    data: Blob, should_stop: Callable[[], bool], function: Callable[..., T], *arguments: Any
) -> T:
    """`function(*arguments)`, in the process if `data` is large."""
    if data.size <= LARGE_BYTES:
        return function(*arguments)
    return call(should_stop, function, *arguments)


def call(
    should_stop: Callable[[], bool],
    function: Callable[..., T],
    *arguments: Any,
    answer: Callable[[Any], Any] | None = None,
) -> T:
    """`function(*arguments)` in the process. Raises OutOfTimeError once `should_stop()` is true.

    With `answer`, the function gets an extra first argument: a callable that runs `answer` here.
    """
    # The thread's process is put back only after a whole exchange, so a killed one is never reused.
    process = vars(_thread).pop("process", None) or _Process()
    try:
        process.send((function, arguments, answer is not None))
        kind, value = process.receive(should_stop)
        while answer and kind == "question":
            process.send(answer(value))
            kind, value = process.receive(should_stop)
    except BaseException:
        process.kill()
        raise
    _thread.process = process
    if kind == "error":
        raise value
    result: T = value
    return result


class _Process:
    def __init__(self) -> None:
        from multiprocessing.connection import Connection

        ours, its = socket.socketpair()
        with its:
            child = subprocess.Popen(
                [sys.executable, "-c", _START, str(its.fileno()), *sys.path],
                stdin=subprocess.PIPE,  # It closes when the judge ends, and `serve` then exits.
                stdout=subprocess.DEVNULL,
                pass_fds=[its.fileno()],
                start_new_session=True,  # Ctrl-C is for the judge, which then kills it.
            )
        self._connection = Connection(ours.detach())
        # This also runs by itself, when the object is collected or Python exits.
        self.kill = weakref.finalize(self, _kill, child)

    def send(self, message: object) -> None:
        pickled = io.BytesIO()
        _Pickler(pickled).dump(message)
        self._connection.send_bytes(pickled.getbuffer())

    def receive(self, should_stop: Callable[[], bool]) -> Any:
        while not self._connection.poll(_POLL_S):
            if should_stop():
                raise OutOfTimeError
        try:
            return self._connection.recv()
        except (EOFError, ConnectionError):
            raise JudgeError(
                "the process that works on a large input was killed, perhaps for lack of memory. "
                "Try a smaller size."
            ) from None


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        """Send a blob's path, if it has one, since the process is on this machine."""
        if not isinstance(value, Blob):
            return NotImplemented
        return (Blob.of_file, (value.path,)) if value.path else (Blob, (value.read(),))


def _kill(child: subprocess.Popen[bytes]) -> None:
    with child:  # Leaving the block closes its pipe and waits for it.
        child.kill()


def serve(descriptor: str) -> None:
    """The process itself: run each function that arrives, and send back its result or error."""
    from multiprocessing.connection import Connection

    def exit_with_the_judge() -> None:
        os.read(0, 1)  # Nothing is written to stdin, so this returns when the judge closes it.
        os._exit(0)

    def ask(question: object) -> object:
        connection.send(("question", question))
        return connection.recv()

    connection = Connection(int(descriptor))
    threading.Thread(target=exit_with_the_judge, daemon=True).start()
    try:
        while True:
            function, arguments, asks = connection.recv()
            try:
                reply = "result", function(ask, *arguments) if asks else function(*arguments)
            except Exception as error:
                reply = "error", error
            connection.send(reply)
    except (EOFError, ConnectionError):
        os._exit(0)
