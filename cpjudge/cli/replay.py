"""The commands that a report advises. Each works as printed, in the folder where it is shown."""

from __future__ import annotations

import functools
import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cpjudge.cli import COMMANDS
from cpjudge.cli.options import Arguments
from cpjudge.cli.output import keep
from cpjudge.errors import shown_path
from cpjudge.problems.problem import Problem, Solution
from cpjudge.problems.solutions import choose_solutions

if TYPE_CHECKING:
    from cpjudge.search.findings import Finding

# The options that another command needs, to run under the same conditions.
_CONDITIONS = (
    *("time_limit", "memory_limit", "tests", "reference", "group", "cluster", "cold", "debug"),
    *("sandbox", "no_sandbox", "compare", "tolerance", "checker", "checker_protocol"),
    *("interactor", "ignore_case", "statement"),
)


def command_line(args: Arguments, *words: str, **options: object) -> str:
    """`judge WORDS --OPTIONS`, on the same problem and under the same conditions."""
    start = [_python_as_typed(), shown_path(args.home / "judge.py")] if args.home else ["judge"]
    # A keyword replaces the condition of the same name, and None leaves it out.
    conditions = {name: options.pop(name, vars(args).get(name)) for name in _CONDITIONS}
    # Without one of these, `python judge.py` would go back to the checkout's own problem.
    is_implied = conditions["tests"] or conditions["reference"] or options.get("generator")
    root = args.folder or (None if is_implied else args.implied_folder)
    folder = ["-C", as_path(root if args.folder else shown_path(root))] if root else []
    line = [*start, *words, *_flags(options), *folder, *_flags(conditions)]
    line += [f"-I{folder}" for folder in args.include]
    for name, value, is_removal in vars(args).get("defines") or ():
        line.append(f"-{'U' if is_removal else 'D'}{name}{'' if value is None else f'={value}'}")
    return " ".join(map(_quoted, line))


def as_path(path: Path | str) -> str:
    """The path as a word that no command would take for an option."""
    return os.path.join(os.curdir, path) if str(path).startswith("-") else str(path)


class Commands(NamedTuple):
    """The commands that name one of the problem's solutions."""

    args: Arguments
    problem: Problem

    def replay(self, solution: Solution | None, case: str) -> str:
        """The command that runs the solution, or all that were named, on one case."""
        return command_line(self.args, *self.names(solution), case=case)

    def add(self, find: Finding) -> str:
        """The command that keeps a find as a case; nothing if there is none."""
        problem = self.problem
        if problem.format.advice.read_only or not (path := keep(problem, find.case.input, "input")):
            return ""
        # `judge add` is told to take its answer from the same reference as the find did.
        reference = self.args.reference
        if find.reference and not reference:
            everyone = (*problem.solutions, *choose_solutions(problem, self.args.solutions))
            reference = self.name(next(each for each in everyone if each.name == find.reference))
        source, path = self.names(find.solution)[0], os.path.expanduser(path)
        return command_line(self.args, "add", source, input=path, reference=reference, group=None)

    def spec(self, solution: Solution, save: bool = False) -> str:
        """The command that prints the spec inferred for the solution's problem, or saves it."""
        source, save = self.names(solution)[0], save and bool(self.problem.format.settings_path)
        return command_line(self.args, "spec", source, save=save, group=None)

    def names(self, solution: Solution | None) -> list[str]:
        """How to name the solution, after any other source that the problem goes by."""
        if solution is None:
            return list(self.args.solutions)
        source = self.problem.format.source
        if source is None or source == solution.path:
            return [self.name(solution)]
        return [shown_path(source), self.name(solution)]

    def name(self, solution: Solution) -> str:
        """How to name the solution on a command line."""
        name = solution.name
        if solution not in self.problem.solutions:
            typed = (w for w in self.args.solutions if os.path.basename(os.path.abspath(w)) == name)
            return next(typed, shown_path(solution.path) if solution.path else name)
        # A bare name would be read as an option, a command or a file here, so a path is given.
        if name.startswith("-") or name in COMMANDS or os.path.lexists(name):
            path = self.problem.format.solution_path(name)
            return os.path.join(os.curdir, shown_path(path)) if path.exists() else name
        return name


def _flags(options: Mapping[str, object]) -> Iterator[str]:
    """The words that give these options their values. A list repeats its option."""
    for name, given in options.items():
        flag = f"--{name.replace('_', '-')}"
        for value in given if isinstance(given, list) else [given]:
            text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
            if value is True:
                yield flag
            elif value is not None and value is not False:
                # As a word of its own, a value that starts with - could be read as an option.
                yield from [f"{flag}={text}"] if text.startswith("-") else [flag, text]


@functools.cache
def _python_as_typed() -> str:
    """`python` or `python3` if that starts this interpreter, and else its path."""
    import shutil

    for name in ("python", "python3"):
        found = shutil.which(name) or ""
        # A shim, such as pyenv's, is taken to start this Python unless we are in a venv.
        is_shim = os.path.basename(os.path.dirname(found)) == "shims"
        if found == sys.executable or (is_shim and sys.prefix == sys.base_prefix):
            return name
        # A link from another folder may be the same file, but another environment.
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
