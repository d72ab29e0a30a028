"""`judge watch`: run again at every save.

Each run is a process of its own, so that a save can cut it short and nothing in it can end the
watch. The result cache is what limits a run to the things that changed.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from cpjudge.cli import run
from cpjudge.cli.loose import find_format, other_named_paths
from cpjudge.cli.options import Arguments, Parser
from cpjudge.cli.output import text_stream
from cpjudge.cli.report_files import check_report_files
from cpjudge.cli.terminal import is_lively, style_for
from cpjudge.errors import JudgeError, shown_path
from cpjudge.problems.personal import config_file
from cpjudge.problems.problem import Format
from cpjudge.problems.watchlist import watchlist
from cpjudge.report.text import safe

EXAMPLES = """\
  judge watch                      every solution, at every save
  judge watch a.cpp --debug        one file, with any option of `judge run`
  judge watch a --input my.txt     what it prints for one input"""

# The program of one run. Its arguments are our `sys.path`, which may hold installed dependencies.
_CHILD = (
    "import sys; sys.path[:] = sys.argv[1:]; from cpjudge.cli.main import main; "
    "sys.exit(main(['watch', '--child']))"
)
_QUIET_MS = 50  # An editor's save is several events; they end when this passes with none.
_PATIENCE_S = 5
_CLEAR_SCREEN = "\x1b[H\x1b[2J"


def add_arguments(parser: Parser) -> None:
    run.add_arguments(parser)
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    parser.set_defaults(is_watched=True)


def execute(args: Arguments) -> int:
    if args.child:
        return _run_for_parent()
    if args.input == "-":
        raise JudgeError("standard input can be read only once. Give --input a file to watch.")
    check_report_files(args)
    if args.folder and not args.folder.exists():
        raise JudgeError(f"there is no folder {args.folder}. Give -C a problem's folder.")
    format = find_format(args)
    # The first look raises if there is no problem. Later ones follow changes to its layout.
    while True:
        with contextlib.suppress(JudgeError):  # The run itself says what is wrong.
            format = find_format(args)
        if changed := _run_until_changed(args, format):
            # An old verdict on the screen could be taken for the new one.
            stream = text_stream(args)
            print(_CLEAR_SCREEN if is_lively(stream) else "\n", end="", file=stream)
            _say(args, f"{time.strftime('%H:%M:%S')} {shown_path(changed)} changed", "bold")


def _run_until_changed(args: Arguments, format: Format) -> Path | None:
    """Start a run, and return the first file that changes. None if watching must start again."""
    import watchfiles

    others = other_named_paths(args) + ([Path(args.input)] if args.input else [])
    others += map(args.path_of, filter(None, [args.checker, args.interactor]))
    others += filter(Path.exists, [config_file()])
    watched = watchlist(format, args.solutions, others)
    reports = {os.path.realpath(name) for name in args.report_files.values()}
    batches = watchfiles.watch(
        *watched.folders(),
        watch_filter=None,
        recursive=False,
        step=_QUIET_MS,
        debounce=10 * _QUIET_MS,
        rust_timeout=_QUIET_MS,
        yield_on_timeout=True,  # The empty batches let us notice that the run has ended.
        ignore_permission_denied=True,
    )
    with contextlib.closing(batches):
        try:
            next(batches)  # Watching starts before the run reads anything, so no save is missed.
        except FileNotFoundError:  # A folder went away just now.
            return None
        with _started(args) as child:
            for batch in batches:
                for change, name in sorted(batch):
                    # A folder counts as modified whenever an entry in it is added or removed.
                    is_noise = change is watchfiles.Change.modified and os.path.isdir(name)
                    if not is_noise and name not in reports and watched.covers(Path(name)):
                        return Path(name)
                # `poll` sets `returncode`, so this is said only once.
                if child.returncode is None and child.poll() is not None:
                    _say(args, "Watching for changes. Ctrl-C stops.", "dim")
    return None


@contextlib.contextmanager
def _started(args: Arguments) -> Iterator[subprocess.Popen[bytes]]:
    """A run that stops when its stdin closes: on leaving this block, or however we die."""
    child = subprocess.Popen(
        [sys.executable, "-c", _CHILD, *sys.path],
        stdin=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,  # Ctrl-C is ours to report.
    )
    assert child.stdin is not None
    try:
        child.stdin.write(pickle.dumps(args))
        yield child
    finally:
        child.stdin.close()
        try:
            child.wait(_PATIENCE_S)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()


def _run_for_parent() -> int:
    """The child's side of `_started`: read the arguments from stdin, and judge."""

    def stop_with_parent() -> None:
        os.read(0, 1)  # The parent sends no more, so this returns when it closes the pipe.
        signal.pthread_kill(main_thread, signal.SIGTERM)

    args = pickle.load(sys.stdin.buffer)
    main_thread = threading.get_ident()
    threading.Thread(target=stop_with_parent, daemon=True).start()
    try:
        return run.execute(args)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Only tidying up is left.


def _say(args: Arguments, text: str, colour: str) -> None:
    stream = text_stream(args)
    print(style_for(stream).paint(safe(text, keep_newlines=True), colour), file=stream, flush=True)
