"""Failures that end a command with one message. A solution's failure is a value instead."""

from __future__ import annotations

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
        if self.path is None:
            return self.message
        place = shown_path(self.path) + (f":{self.line}" if self.line else "")
        return f"{place}: {self.message}"


def shown_path(path: Path) -> str:
    """The path as the user would type it: relative when it lies below the current folder."""
    try:
        return str(path.relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)


def did_you_mean(word: str, choices: list[str]) -> str:
    """A suggestion to append to a message, or nothing when no choice is close."""
    import difflib

    close = difflib.get_close_matches(word, choices, n=1)
    return f" Did you mean '{close[0]}'?" if close else ""
