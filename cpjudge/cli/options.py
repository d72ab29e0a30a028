"""The options that several commands share."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from cpjudge.errors import JudgeError, did_you_mean
from cpjudge.problems.units import parse_integer, parse_mib, parse_seconds
from cpjudge.report.formats import FILE_FORMATS

T = TypeVar("T")


class Arguments(argparse.Namespace):
    """A parsed command line. Shared code reads these, though not every command has them."""

    home: Path | None = None  # The checkout whose judge.py was started.
    folder: Path | None = None
    folders: Sequence[Path] = ()
    solutions: Sequence[str] = ()
    tests: Path | None = None
    include: Sequence[Path] = ()
    interactor: Path | None = None
    reference: str | None = None
    generator: Any = None  # A name, or a list of them.
    group: str | None = None
    input: str | None = None
    statement: str | None = None
    format: str | None = None
    verbose = False
    no_cache = False
    guesses_roles = False  # Among the solutions, `gen.py` is taken for a generator.
    is_about_source = False  # A named file's folder is the problem, even under `python judge.py`.
    implied_folder: Path | None = None  # The problem, if it took the place of judge.py's own.
    is_watched = False
    needs_problem = True  # If not, a folder of several problems will do as well as any other.
    is_search = False  # The command makes inputs, and holds one program's output against another's.

    def path_of(self, name: Path) -> Path:
        """What an option names. Like a solution, it is looked for here and then in `-C DIR`."""
        folders = filter(None, [Path(), self.folder])
        places = [Path(os.path.abspath(each / os.path.expanduser(name))) for each in folders]
        return next(filter(os.path.exists, places), places[0])

    @property
    def report_files(self) -> dict[str, str]:
        """The reports that were asked for, by format."""
        asked = {name: vars(self).get(name) for name in FILE_FORMATS}
        return {name: file for name, file in asked.items() if file is not None}


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        # An abbreviation that works today could become ambiguous in a later release.
        super().__init__(**settings, formatter_class=formatter, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        """Raise where argparse would exit, and suggest an option that is like an unknown one."""
        hint = ""
        if unknown := message.partition("unrecognized arguments: ")[2].split():
            hint = did_you_mean(unknown[0].partition("=")[0], list(self._option_string_actions))
        raise JudgeError(f"{message.rstrip('.')}.{hint or f' See: {self.prog} --help'}")


class Once(argparse.Action):
    """For an option that names something to judge or to write, which a second must not replace."""

    def __call__(self, parser: Any, args: Any, value: Any, flag: Any = None) -> None:
        if getattr(args, self.dest) not in (None, value):
            raise JudgeError(f"{flag} is given twice, and takes one value. Run a command for each.")
        setattr(args, self.dest, value)


def checked(parse: Callable[[str], T]) -> Callable[[str], T]:
    """An argument type that shows `parse`'s own reason for a refusal."""

    def convert(text: str) -> T:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


def _positive(text: str) -> int:
    if (number := parse_integer(text)) < 1:
        raise ValueError(f"'{text}' must be at least 1")
    return number


# Keywords for `add_argument`, by the kind of value.
SECONDS: dict[str, Any] = {"type": checked(parse_seconds), "metavar": "S"}
INTEGER: dict[str, Any] = {"type": checked(parse_integer), "metavar": "N"}
COUNT: dict[str, Any] = {"type": checked(_positive), "metavar": "N"}
FILE: dict[str, Any] = {"action": Once, "metavar": "FILE"}
FOLDER: dict[str, Any] = {"type": Path, "metavar": "DIR"}
NAME: dict[str, Any] = {"action": Once, "metavar": "NAME"}
NAMES: dict[str, Any] = {"action": "append", "default": [], "metavar": "NAME"}
GLOBS: dict[str, Any] = {"action": "append", "default": [], "metavar": "GLOB"}


def add_solutions(parser: Parser, default: str = "all") -> None:
    job = f"a name in solutions/, or the path of any file (default: {default})"
    parser.add_argument("solutions", nargs="*", metavar="SOLUTION", help=job)
    add_case_options(parser)
    add_group(parser)


def add_group(parser: Parser) -> None:
    parser.add_argument("--group", **NAME, help="keep to this group's cases and bounds")


def add_case_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--tests", **FOLDER, action=Once, help="take the cases from this folder or .zip file")
    add("--reference", **FILE, help="this program's output is the answer where none is given")


def add_statement(parser: Parser) -> None:
    job = "read bounds and checking from it; - reads a paste"
    parser.add_argument("--statement", **FILE, help=job)


def add_problem_options(parser: Parser) -> None:
    """`-C`, and all that `open_session` reads about limits and where programs run."""
    job = "the problem's folder or package"
    parser.add_argument("-C", **FOLDER, dest="folders", action="append", default=[], help=job)
    add = parser.add_argument_group("running").add_argument
    add("-j", "--jobs", **COUNT, help="programs to run at once")
    add("--time-limit", **SECONDS, help="CPU time, as 2 or 500ms")
    add("--memory-limit", type=checked(parse_mib), metavar="MIB", help="memory, as 256 or 1GB")
    add("--cold", action="store_true", help="start a real Python interpreter for every run")
    add("--debug", action="store_true", help="build C and C++ with sanitizers")
    add("--sandbox", action="store_true", help="confine every program with bubblewrap")
    add("--no-sandbox", action="store_true", help="trust an archive, and run it unconfined")
    add("--cluster", metavar="ADDRESS", help="run on the workers of this Dask scheduler")


def add_report_options(parser: Parser, *fields: str) -> None:
    """`--format`, and an option for each file format that these fields of a `Document` allow."""
    add = parser.add_argument_group("reports").add_argument
    job = "a tabulate format, such as github or grid"
    add("--format", type=checked(_table_format), metavar="NAME", help=job)
    for name, format in FILE_FORMATS.items():
        if format.needs in ("data", *fields):  # Every document has `data`.
            add(f"--{name}", **FILE, help=format.help)


def _table_format(name: str) -> str:
    from tabulate import tabulate_formats

    if name not in tabulate_formats:
        hint = did_you_mean(name, tabulate_formats) or " Try simple, github, grid or tsv."
        raise ValueError(f"'{name}' is not a tabulate format.{hint}")
    return name
