"""Where a command's text and report files go."""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import shlex
import stat
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TextIO

from cpjudge.blob import Blob
from cpjudge.cli.options import report_files
from cpjudge.cli.terminal import style_for
from cpjudge.errors import JudgeError, shown_path
from cpjudge.execution.store import cache_folder, forget_unused, make_section
from cpjudge.files import write_atomically
from cpjudge.model import Problem, Solution
from cpjudge.report.failures import Detail

# A report replaces an earlier one, but `judge --json a.cpp` must not replace the user's work.
_PRECIOUS = (".yaml", ".yml", ".in", ".ans", ".h", ".hpp", ".md", ".toml")


def text_stream(args: argparse.Namespace) -> TextIO:
    """Where the text for people goes: stdout, unless a report has taken it."""
    return sys.stderr if "-" in report_files(args).values() else sys.stdout


def check_report_files(args: argparse.Namespace) -> None:
    """Refuse a report that cannot or must not be written, before the work is done."""
    from cpjudge.execution.languages import built_in_languages, language_of

    names = report_files(args)
    if len({os.path.abspath(name) for name in names.values()}) < len(names):
        raise JudgeError("two reports would go to the same place. Give each its own file.")
    for kind, name in names.items():
        path = Path(name)
        if name != "-" and path.is_dir():
            raise JudgeError(f"--{kind} needs a file's name, and '{name}' is a folder.")
        if path.is_file() and (path.suffix in _PRECIOUS or language_of(path, built_in_languages())):
            raise JudgeError(f"--{kind} would overwrite {name}. Give the report its own file.")


def write_reports(args: argparse.Namespace, **makers: Callable[[], str | dict[str, Any]]) -> None:
    """Make and write each report that was asked for. JSON's maker returns the document."""
    for kind, name in report_files(args).items():
        made = makers[kind]()
        text = made if isinstance(made, str) else json.dumps(made) + "\n"
        data = text.encode(errors="backslashreplace")
        try:
            _write(name, data)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise JudgeError(
                f"cannot write {name}: {error.strerror}. Choose another file."
            ) from None


def write_error_document(args: argparse.Namespace, message: str) -> None:
    """So that a script never takes an earlier run's JSON for this one's."""
    with contextlib.suppress(JudgeError, OSError):
        check_report_files(args)
        _write(args.json, json.dumps({"format": 1, "ok": False, "error": message}).encode() + b"\n")


def command_line(args: argparse.Namespace, *words: str) -> str:
    """A command that runs `words` on the same problem, under the same conditions."""
    start = ["judge"]
    if args.home:
        start = [_python_as_typed(), shown_path(args.home / "judge.py")]
    options = ["-C", str(args.folder)] if args.folder else []
    for flag, value in (("--time-limit", args.time_limit), ("--memory-limit", args.memory_limit)):
        options += [flag, f"{value:g}"] if value else []
    options += ["--cluster", args.cluster] if args.cluster else []
    options += [f"--{flag}" for flag in ("cold", "debug", "sandbox") if getattr(args, flag)]
    return " ".join(map(_quoted, [*start, *words, *options]))


def solution_argument(problem: Problem, solution: Solution, typed: Sequence[str]) -> str:
    """How to name the solution on a command line. `typed` is what the user named."""
    from cpjudge.cli.main import COMMANDS

    name = solution.name
    if solution not in problem.solutions:
        ends = os.path.basename(name)
        paths = [one for one in typed if os.path.basename(os.path.abspath(one)) == ends]
        return name if os.sep in name or not paths else paths[0]
    if name.startswith("-") or name in COMMANDS or os.path.lexists(name):
        path = problem.root / "solutions" / name
        return os.path.join(os.curdir, shown_path(path)) if path.exists() else name
    return name


def detail_for(args: argparse.Namespace, problem: Problem) -> Detail:
    """How failures are shown for this command line."""
    typed = getattr(args, "solutions", [])

    def keep(blob: Blob, label: str) -> str:
        cache = cache_folder(problem.root, trusted=not problem.sandbox)
        if cache is None:
            return ""
        path = cache / "texts" / f"{label}-{blob.digest[:8]}.txt"
        try:
            forget_unused(make_section(path.parent))
            write_atomically(path, blob.chunks())
        except OSError:
            return ""
        return shown_path(path)

    def replay(solution: Solution | None, case: str) -> str:
        names = [solution_argument(problem, solution, typed)] if solution else typed
        selector = [f"--case={case}"] if case.startswith("-") else ["--case", case]
        return command_line(args, *names, *selector)

    return Detail(style_for(text_stream(args), getattr(args, "format", None)), keep, replay)


def _write(name: str, data: bytes) -> None:
    if name in ("-", "/dev/stdout"):
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    elif os.path.exists(name) and not stat.S_ISREG(os.stat(name).st_mode):
        Path(name).write_bytes(data)  # A device or a pipe must not be replaced.
    else:
        write_atomically(Path(os.path.realpath(name)), data)


def _python_as_typed() -> str:
    import shutil

    for name in ("python", "python3"):
        found = shutil.which(name) or ""
        is_shim = os.path.basename(os.path.dirname(found)) == "shims"
        if found == sys.executable or (is_shim and sys.prefix == sys.base_prefix):
            return name
        is_beside = os.path.dirname(found) == os.path.dirname(sys.executable)
        if is_beside and os.path.samefile(found, sys.executable):
            return name
    return shown_path(Path(sys.executable))


def _quoted(word: str) -> str:
    """Quoted for a shell. Bytes that must not reach a terminal are written in $'...' form."""
    if word.isprintable():
        return shlex.quote(word)
    plain = (chr(b) if chr(b).isalnum() and b < 128 else f"\\x{b:02x}" for b in os.fsencode(word))
    return f"$'{''.join(plain)}'"
