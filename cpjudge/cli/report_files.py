"""Writing reports, and never over a file that is not one."""

from __future__ import annotations

import contextlib
import importlib
import os
import re
import stat
import sys
from pathlib import Path

from cpjudge.cli.options import Arguments
from cpjudge.errors import JudgeError
from cpjudge.execution.languages import built_in_languages, language_of
from cpjudge.files import write_atomically
from cpjudge.problems.problem import Format
from cpjudge.report.document import Document
from cpjudge.report.formats import FILE_FORMATS

_STREAMS = ("-", "/dev/stdout", "/dev/stderr")
_START_BYTES = 1 << 16


def check_report_files(args: Arguments, format: Format | None = None) -> None:
    """Refuse a report that cannot or must not be written, before the work is done."""
    names = args.report_files
    places = {name if name == "-" else os.path.realpath(name) for name in names.values()}
    if len(places) < len(names):
        raise JudgeError("two reports would go to the same place. Give each its own file.")
    for kind, name in names.items():
        if name in _STREAMS:
            continue
        path = Path(os.path.realpath(name))
        if path.is_dir():
            raise JudgeError(f"--{kind} needs a file's name, and '{name}' is a folder.")
        is_read = format and (format.would_read(path) or path in _given_files(args))
        if path.is_file() and (is_read or not _is_a_report(path)):
            raise JudgeError(f"--{kind} would overwrite {name}. Give the report its own file.")
        if is_read:
            raise JudgeError(
                f"--{kind} would make {name} a part of the problem. Give the report another place."
            )


def write_reports(args: Arguments, document: Document) -> None:
    check_report_files(args)  # The command itself may have saved a case under such a name.
    for kind, name in args.report_files.items():
        text = importlib.import_module(f"cpjudge.report.formats.{kind}").render(document)
        try:
            _write(name, text.encode(errors="backslashreplace"))
        except BrokenPipeError:
            raise
        except OSError as error:
            message = f"cannot write {name}: {error.strerror}. Choose another file."
            raise JudgeError(message) from None


def error_document(message: str) -> Document:
    """A document with exit status 2, whose JSON holds the message."""
    return Document(command="", status=2, sections=[], data=lambda: {"error": message})


def write_error_document(args: Arguments, message: str) -> None:
    """Write the error to `--json`, so that no script takes an earlier run's file for this one's."""
    from cpjudge.cli.loose import find_format

    format = None
    with contextlib.suppress(JudgeError):
        format = find_format(args)
    with contextlib.suppress(JudgeError, OSError):
        check_report_files(args, format)  # If it raises, nothing is written.
        write_reports(Arguments(json=args.json), error_document(message))


def _given_files(args: Arguments) -> list[Path]:
    """The solutions and the input on the command line. Even an empty one is no report."""
    names = [*args.solutions, args.input]
    return [Path(os.path.realpath(name)) for name in names if name]


def _is_a_report(path: Path) -> bool:
    """Whether the file starts as one of our reports does.

    An empty file, such as `mktemp` makes, counts too, unless a program could import it.
    """
    with path.open("rb") as file:
        start = file.read(_START_BYTES)
    if not start:
        return not language_of(path, built_in_languages())
    return any(re.match(format.start, start, re.DOTALL) for format in FILE_FORMATS.values())


def _write(name: str, data: bytes) -> None:
    if name in _STREAMS:
        stream = sys.stderr if name == "/dev/stderr" else sys.stdout
        stream.flush()
        stream.buffer.write(data)
        stream.buffer.flush()
    elif os.path.exists(name) and not stat.S_ISREG(os.stat(name).st_mode):
        Path(name).write_bytes(data)  # A device or a pipe must not be replaced.
    else:
        write_atomically(Path(os.path.realpath(name)), data)
