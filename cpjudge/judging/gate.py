"""Keeping other programs off the machine while one is timed."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator


class Gate:
    """`with gate:` lets many programs run at once, and `with gate.alone():` only one."""

    def __init__(self) -> None:
        self._changed = threading.Condition(threading.Lock())
        self._running = 0
        self._waiting_to_run_alone = 0
        self._alone = threading.Lock()

    def __enter__(self) -> None:
        with self._changed:
            while self._waiting_to_run_alone:
                self._changed.wait()
            self._running += 1

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._running -= 1
            if self._waiting_to_run_alone:
                self._changed.notify_all()

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        with self._changed:
            self._waiting_to_run_alone += 1
            self._changed.wait_for(lambda: not self._running)
        try:
            with self._alone:
                yield
        finally:
            with self._changed:
                self._waiting_to_run_alone -= 1
                self._changed.notify_all()
