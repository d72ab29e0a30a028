"""Naming the statement outright or pasting it, and showing what a search took from it."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from cpjudge.blob import Blob
from cpjudge.cli.options import Arguments
from cpjudge.cli.output import keep
from cpjudge.cli.terminal import warn
from cpjudge.errors import JudgeError, Warnings, shown_path
from cpjudge.files import temporary_folder, write_new
from cpjudge.problems.problem import SETTINGS_FILES, Problem, Solution
from cpjudge.problems.statements import MOST_BYTES, NAME, statement_file_of, statement_of
from cpjudge.report.guesses import ShownGuess
from cpjudge.report.text import safe
from cpjudge.text import reading

if TYPE_CHECKING:
    from cpjudge.cli.replay import Commands
    from cpjudge.search.generators import SpecGenerator

_MARKUP = (".md", ".tex", ".html")


def take_statement_from_solutions(args: Arguments) -> None:
    """Move a file such as `a.md` from `args.solutions` to `--statement`."""
    for name in args.solutions:
        is_named_so = name.endswith(_MARKUP) or NAME.fullmatch(Path(name).name)
        if is_named_so and args.statement is None:
            args.statement, args.solutions = name, [n for n in args.solutions if n != name]


def with_named_statement(problem: Problem, args: Arguments, name: str) -> Problem:
    """The problem with this statement. Like a solution, it is looked for here and in `-C DIR`."""
    places = [folder / name for folder in filter(None, [Path(), args.folder])]
    path = next(filter(os.path.exists, places), None)
    if name == "-":
        if args.input == "-":
            raise JudgeError("--statement and --input cannot both read stdin. Put one in a file.")
        if os.isatty(0):
            print("Paste the statement, then press Ctrl-D on a line of its own.", file=sys.stderr)
        path = _kept(problem, args, 0)
    elif path is None or path.is_dir():
        raise JudgeError(f"there is no file '{name}'. Give --statement a file, or - to paste it.")
    elif not path.is_file():  # A pipe can be read only once.
        path = _kept(problem, args, path)
    return dataclasses.replace(problem, statement_file=Path(os.path.abspath(path)))


def keep_several_answers(problem: Problem, settings: Path) -> None:
    """Copy a named statement beside the settings if it allows several answers, as no key can."""
    unnamed = dataclasses.replace(problem, statement_file=None)

    def is_kept() -> bool:
        return bool((found := statement_of(unnamed, Warnings())) and found.several_answers)

    if not (problem.rules.several_answers and (named := problem.statement_file)) or is_kept():
        return
    stem = "statement" if settings.name in SETTINGS_FILES else settings.stem
    copy = settings.with_name(stem + (named.suffix if named.suffix in _MARKUP else ".txt"))
    with contextlib.suppress(OSError):
        if write_new(copy, named.read_bytes()):
            print(safe(f"The statement is kept in {shown_path(copy)}."), file=sys.stderr)
    if not is_kept():
        warn("several answers are right, which stress knows only if you give --statement again.")


def shown_guess(
    commands: Commands, generator: SpecGenerator | None, solution: Solution
) -> ShownGuess | None:
    """What to say about the generator's spec, if that was inferred."""
    if not (generator and generator.guess):
        return None
    problem, command = commands.problem, commands.spec(solution)
    return ShownGuess(problem, generator.guess, generator.spec, statement_file_of(problem), command)


def _kept(problem: Problem, args: Arguments, stream: Path | int) -> Path:
    """Copy a stream to a file, which the commands that a report advises then name."""
    with reading(Path(str(args.statement))), open(stream, "rb", closefd=stream != 0) as file:
        data = file.read(MOST_BYTES + 1)
    if kept := keep(problem, Blob(data), "statement"):
        args.statement = os.path.expanduser(kept)
        return Path(args.statement)
    path = Path(temporary_folder(), "statement.txt")
    path.write_bytes(data)
    return path
