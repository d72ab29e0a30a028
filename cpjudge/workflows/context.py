"""What every workflow is given."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cpjudge.execution.builds import Build, Settings
from cpjudge.execution.store import cache_folder
from cpjudge.judging.cache import Cache
from cpjudge.judging.runner import Runner, map_items
from cpjudge.judging.worker import Worker
from cpjudge.model import Problem, Program


class Progress:
    """Hears how far a workflow has come. This one keeps quiet; the terminal's draws a bar."""

    def begin(self, label: str, total: float) -> None:
        """Start a stage that has `total` steps, or seconds."""

    def advance(self, steps: float = 1, note: str = "") -> None:
        """`note` replaces the usual count, as in `1,200 rounds`."""


class Context(NamedTuple):
    problem: Problem
    runner: Runner
    cache: Cache
    progress: Progress


def settings_for(problem: Problem, cached: bool = True) -> Settings:
    """Where the problem's builds are kept, and what its sandbox must hide."""
    cache = cache_folder(problem.root, trusted=not problem.sandbox) if cached else None
    private = (problem.root, Path.cwd(), cache)
    hidden = tuple(path for path in private if path and path != path.parent)
    return Settings(cache, sandbox=problem.sandbox, hidden=hidden)


def build_all(context: Context, programs: Iterable[Program]) -> dict[Program, Build]:
    """Build the programs in parallel. Workers remember their builds, so asking again is cheap."""
    distinct = list(dict.fromkeys(programs))
    context.progress.begin("building", len(distinct))
    builds = map_items(context.runner, Worker.build, distinct, advance=context.progress.advance)
    return dict(zip(distinct, builds, strict=True))
