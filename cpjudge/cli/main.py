"""The `judge` command: picks a subcommand, and turns any failure into one message."""

from __future__ import annotations

import contextlib
import errno
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from cpjudge.cli import COMMANDS
from cpjudge.cli.terminal import complain
from cpjudge.errors import JudgeError
from cpjudge.version import VERSION


class _Terminated(BaseException):
    """SIGTERM or SIGHUP arrived. Its argument is the signal's number."""


def main_and_exit(home: Path | None = None, python: str = "python3") -> NoReturn:
    """Run the command, and end the process without freeing its objects one by one."""
    import atexit

    status = main(None, home, python)
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            stream.flush()
    os._exit(status)


def main(
    arguments: Sequence[str] | None = None, home: Path | None = None, python: str = "python3"
) -> int:
    """Run a command and return its exit status.

    `home` is the problem to fall back on, and `python` runs Python solutions.
    """
    if sys.platform == "win32":
        print("judge: Windows is not supported. Run it in WSL (wsl --install).", file=sys.stderr)
        return 2
    try:
        _prepare_process()
        status = _dispatch(list(sys.argv[1:] if arguments is None else arguments), home, python)
        sys.stdout.flush()
    except KeyboardInterrupt:
        complain("interrupted")
        return 130
    except _Terminated as signal_received:
        return 128 + int(signal_received.args[0])
    except JudgeError as error:
        return complain(str(error))
    except OSError as error:
        return _report_system_error(error)
    return status


def _prepare_process() -> None:
    import signal

    gc.set_threshold(100_000)  # Imports and cases make many objects, and almost no garbage.

    def terminate(number: int, _: object) -> NoReturn:
        for repeated in (signal.SIGTERM, signal.SIGHUP):  # A second must not cut clean-up short.
            signal.signal(repeated, lambda *_: None)
        raise _Terminated(number)

    # A shell starts background jobs with SIGINT ignored, but one that is sent is meant.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, terminate)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Under `nohup` it stays ignored.
        signal.signal(signal.SIGHUP, terminate)
    # If our parent left SIGCHLD ignored, the kernel would discard our children's exit statuses.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # Closed by the shell. This takes its descriptor too.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    _wake_main_thread_at_signals()


def _wake_main_thread_at_signals() -> None:
    """Any thread may catch a signal, as after Ctrl-Z, but only the main one runs its handler."""
    import _thread
    import signal

    caught, sink = os.pipe()
    os.set_blocking(sink, False)
    signal.set_wakeup_fd(sink, warn_on_full_buffer=False)
    signal.signal(signal.SIGURG, lambda *_: None)  # Harmless, but it interrupts a wait.

    def relay(main_thread: int) -> None:
        """Python writes each caught signal's number to the pipe. Wake the main thread for it."""
        while number := os.read(caught, 1):
            if number[0] != signal.SIGURG:
                signal.pthread_kill(main_thread, signal.SIGURG)

    _thread.start_new_thread(relay, (_thread.get_ident(),))


def _dispatch(arguments: list[str], home: Path | None, python: str) -> int:
    if arguments[:1] == ["--version"]:
        print(f"cpjudge {VERSION}")
        return 0
    from cpjudge.cli.options import Arguments, Parser

    at = 0
    while arguments[at : at + 1] == ["-C"]:  # As with git, `-C DIR` may come first.
        at += 2
    is_named = len(arguments) > at and arguments[at] in COMMANDS
    name = arguments.pop(at) if is_named else "run"
    command = importlib.import_module(f"cpjudge.cli.{name}")
    listing = "".join(f"\n  {each:<11}{job}" for each, job in COMMANDS.items())
    overview = f"Judge competitive-programming solutions.\n\ncommands:{listing}"
    parser = Parser(
        prog=f"judge {name}" if is_named else "judge",
        description=f"{COMMANDS[name].capitalize()}." if is_named else overview,
        usage=None if {"-h", "--help"} & {*arguments} else "",  # It takes a while to lay out.
        epilog=f"examples:\n{command.EXAMPLES}",
    )
    parser.add_argument("--version", action="version", version=f"cpjudge {VERSION}")
    command.add_arguments(parser)
    args = Arguments(**vars(parser.parse_intermixed_args(arguments)), home=home, python=python)
    if args.folders:
        args.folder = args.folders[0]
    try:
        contest = None
        if name == "run" and len(args.folders) < 2 and not args.solutions:
            from cpjudge.cli.loose import find_contest, loose_members

            if not (contest := find_contest(args)) and (members := loose_members(args)):
                from cpjudge.cli.replay import as_path
                from cpjudge.problems.contest import Contest

                if len(members) > 1:
                    contest = Contest(members, [])
                else:
                    args.solutions = [as_path(source) for source in members[0].sources]
        if len(args.folders) < 2 and not contest:
            return int(command.execute(args))
        if name != "run":
            raise JudgeError(f"`judge {name}` takes one problem. Give -C once.")
        from cpjudge.cli.several import run_each

        return run_each(args, contest)
    except JudgeError as error:
        if "json" in args.report_files:
            from cpjudge.cli.report_files import write_error_document

            write_error_document(args, str(error))
        raise


def _report_system_error(error: OSError) -> int:
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    # Whatever stdout could not take would fail again at exit.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if error.errno == errno.EPIPE:
        return 141  # As a shell reports a death by SIGPIPE: 128 + 13.
    place = f"{error.filename}: " if error.filename else ""
    message = f"{place}{error.strerror or error}."
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        message += " Free some space, or point TMPDIR and CPJUDGE_CACHE at another disk."
    return complain(message)
