"""Running the `judge` command as a fork of a Python that has imported the package already.

Imports are over half of a short command's time, and the suite runs thousands of commands. Each
one is still a process of its own, with real launchers and compilers below it.
"""

import atexit
import collections
import contextlib
import gc
import importlib
import os
import pickle
import pkgutil
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STREAMS = ("stdin", "stdout", "stderr")
LIBRARIES = ("ctypes", "difflib", "tabulate", "yaml")
# These need Dask, or are scripts for other processes.
NOT_IMPORTED = ("cluster", "shipped", "start", "strategy_child")
# The variables that Python or the package may read before a command begins.
READ_AT_START = ("PYTHON", "LC_", "LANG", "LD_", "TZ", "CPJUDGE_PORTABLE")


class ForkServer:
    """Runs one command at a time. Its process starts at the first."""

    def __init__(self):
        self._process = None

    def run(self, command, folder, environment, stdin):
        """As `subprocess.run` with text. The command is `python SCRIPT` or `python -c CODE`."""
        if self._process is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            server = [sys.executable, "-P", __file__]
            self._process = subprocess.Popen(server, env=_USUAL, process_group=0, **pipes)
        with tempfile.TemporaryDirectory() as streams:
            Path(streams, "stdin").write_text(stdin)
            request = command, os.path.abspath(folder), environment, streams
            try:
                pickle.dump(request, self._process.stdin)
                self._process.stdin.flush()
                status = pickle.load(self._process.stdout)
            except BaseException:  # A test's timeout, or Ctrl-C.
                self.close()
                raise
            printed = (Path(streams, name).read_text() for name in STREAMS[1:])
            return subprocess.CompletedProcess(command, status, *printed)

    def close(self):
        if self._process is not None:
            with self._process, contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process = None


_USUAL = dict(os.environ)
# Forks share their server's hash seed. Two take turns, so that a test that repeats a command
# still notices an outcome, or a cache key, that depends on the order of a set.
_servers = collections.deque([ForkServer(), ForkServer()])


def can_run_with(environment):
    changed = environment.items() ^ _USUAL.items()
    is_usual = not any(name.startswith(READ_AT_START) for name, _ in changed)
    return is_usual and threading.current_thread() is threading.main_thread()


def run(command, folder, environment, stdin):
    _servers.rotate()
    return _servers[0].run(command, folder, environment, stdin)


def close():
    for server in _servers:
        server.close()


def import_all(package):
    for found in pkgutil.iter_modules(importlib.import_module(package).__path__):
        if found.name not in NOT_IMPORTED:
            load = import_all if found.ispkg else importlib.import_module
            load(f"{package}.{found.name}")


def serve():
    """Fork for each request, and reply with the exit status. Only a fork returns the request."""
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb", buffering=0) as replies:
        while requests.peek(1):
            request = pickle.load(requests)
            if os.fork() == 0:
                return request
            pickle.dump(os.waitstatus_to_exitcode(os.wait()[1]), replies)
    sys.exit()


def become(command, folder, environment, streams):
    """In a fork: run the command, as if it had been started in `folder`."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, name in enumerate(STREAMS):
        with open(Path(streams, name), "r" if name == "stdin" else "a") as file:
            os.dup2(file.fileno(), number)
    if command[1] == "-c":
        code, sys.argv = command[2], ["-c", *command[3:]]
    else:
        code, sys.argv = Path(command[1]).read_text(), command[1:]
    try:
        exec(code, {"__name__": "__main__", "__file__": sys.argv[0]})
    except SystemExit as request:
        if isinstance(request.code, int):
            exit_quickly(request.code)
        raise


def exit_quickly(status):
    """What Python does at exit, except for freeing every module, which would copy every page."""
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT))
    sys.dont_write_bytecode = False
    import_all("cpjudge")
    for library in LIBRARIES:
        importlib.import_module(library)
    gc.freeze()  # A collection in a fork would copy every page.
    become(*serve())
