"""Errors, which end a command with one message, and warnings. A solution's failure is a value."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path


class JudgeError(Exception):
    """The judge cannot go on. The text says why, and what to do about it."""


class ProblemError(JudgeError):
    """One of the problem's files is at fault."""

    def __init__(self, message: str, path: Path | None = None, line: int | None = None) -> None:
        super().__init__(message, path, line)
        self.message = message
        self.path = path
        self.line = line

    def __str__(self) -> str:
        return f"{shown_path(self.path, self.line)}: {self.message}" if self.path else self.message


class RefereeError(ProblemError):
    """A generator, checker, validator or interactor failed. Never the solution's fault."""

    def __init__(self, message: str, stderr: bytes = b"") -> None:
        super().__init__(message)
        self.args, self.stderr = (message, stderr), stderr

    def __str__(self) -> str:
        rows = self.stderr.decode(errors="backslashreplace").strip().splitlines()[-6:]
        return "\n".join([self.message, *(f"    {row[:200]}" for row in rows)])


def shown_path(path: Path, line: int | None = None) -> str:
    """The path as the user would type it: relative when it lies below the current folder."""
    with contextlib.suppress(ValueError, OSError):
        path = path.relative_to(Path.cwd())
    return f"{path}:{line}" if line else str(path)


def listed(names: Sequence[str], most: int = 6) -> str:
    """The names as a phrase of at most `most` items, such as `a, b and 3 more`."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A suggestion to append to a message, or nothing when no choice is close."""
    import difflib

    spelt = {choice.lower(): choice for choice in choices}
    # This is only a loose shortlist. `_is_a_typo` decides.
    similar = difflib.get_close_matches(word.lower(), spelt, n=8, cutoff=0.3)
    close = next((spelt[choice] for choice in similar if _is_a_typo(word.lower(), choice)), None)
    return f" Did you mean '{close}'?" if close else ""


def _is_a_typo(typed: str, meant: str) -> bool:
    """Whether `typed` looks like a typing mistake for `meant`.

    A shared folder, extension or `--` is no likeness, and another number is another thing.
    """
    import difflib

    if os.path.dirname(typed) == os.path.dirname(meant):
        typed, meant = os.path.basename(typed), os.path.basename(meant)
    stem, extension = os.path.splitext(meant)
    if os.path.splitext(typed)[1] in ("", extension):
        typed, meant = typed.removesuffix(extension), stem
    typed, meant = typed.lstrip("-"), meant.lstrip("-")
    if typed != meant and re.sub(r"\d+", "0", typed) == re.sub(r"\d+", "0", meant):
        return False
    is_jumbled = set(typed) == set(meant) and abs(len(typed) - len(meant)) < 2
    is_cut_short = len(typed) > 2 and meant.startswith(typed)
    return is_jumbled or is_cut_short or difflib.SequenceMatcher(None, typed, meant).ratio() >= 0.75


class Warnings:
    """Collects what the user should hear about, without ending the command. Each is kept once."""

    def __init__(self, messages: Iterable[str] = ()) -> None:
        self._messages = dict.fromkeys(messages)

    def add(self, *messages: str) -> None:
        self._messages |= dict.fromkeys(messages)

    def __iter__(self) -> Iterator[str]:
        return iter(self._messages)
