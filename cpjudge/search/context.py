"""What every command is given."""

from __future__ import annotations

import dataclasses
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import wait
from pathlib import Path
from typing import Any, TypeVar

from cpjudge.blob import Blob
from cpjudge.errors import Warnings
from cpjudge.execution.builds import Build, Settings
from cpjudge.execution.environment import values_of
from cpjudge.execution.store import answer_sections, cache_folder
from cpjudge.files import with_link_targets
from cpjudge.judging.cache import Cache
from cpjudge.judging.runner import Runner, map_items
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Program
from cpjudge.problems.personal import personal_environment
from cpjudge.problems.problem import Problem

T = TypeVar("T")

_HEAD_START_S = 0.01


class Progress:
    """Is told how far a command has come. This one shows nothing; the terminal's draws a bar."""

    def begin(self, label: str, total: float) -> None:
        """Start a stage that has `total` steps, or seconds."""

    def advance(self, steps: float = 1, note: str = "") -> None:
        """`note` replaces the usual count, as in `1,200 rounds`."""


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Context:
    """A problem, and the means to run its programs."""

    problem: Problem
    runner: Runner
    cache: Cache
    progress: Progress
    warnings: Warnings = dataclasses.field(default_factory=Warnings)
    # Gives the line that runs `judge WORDS` on this problem and the solutions that were named.
    command: Callable[..., str] = lambda *words: shlex.join(["judge", *words])

    def quiet(self) -> Context:
        """The context without its progress bar, for a step inside another."""
        return dataclasses.replace(self, progress=Progress())

    def map(
        self, label: str, task: Callable[..., T], items: Sequence[Any], *shared: Any
    ) -> list[T]:
        """`task(worker, item, *shared)` for each item, as one stage of the progress bar."""
        self.progress.begin(label, len(items))
        return map_items(self.runner, task, items, *shared, advance=self.progress.advance)

    def start_early(self, programs: Sequence[Program], runs: int) -> None:
        """Have the first solution's build and launchers start, while this thread does other work.

        It waits a moment, since a thread that is busy in Python would hold up the worker's.
        """
        if programs and self.runner.slots > 1:
            count = min(runs, self.runner.slots)
            ready = self.runner.submit(Worker.start_spares, programs[0], self.problem.limits, count)
            wait([ready], _HEAD_START_S)

    def build(self, programs: Iterable[Program]) -> dict[Program, Build]:
        """Build in parallel. Workers remember their builds, so asking again is cheap."""
        distinct = list(dict.fromkeys(programs))
        return dict(zip(distinct, self.map("building", Worker.build, distinct), strict=True))


def settings_for(problem: Problem, cached: bool = True) -> Settings:
    """Where the problem's builds are kept, and what its programs may see."""
    cache = cache_folder(problem.root, trusted=problem.may_hold_cache) if cached else None
    private = (problem.root, Path.cwd(), cache)
    # Only the file system's root is its own parent, and that cannot be hidden.
    hidden = tuple(path for path in private if path and path != path.parent)
    # An archive that is not trusted must not choose which of the user's variables it sees.
    is_untrusted = problem.sandbox and problem.root.is_file()
    return Settings(
        cache,
        sandbox=problem.sandbox,
        hidden=hidden,
        answers=with_link_targets([*problem.format.case_paths(), *answer_sections(problem.root)]),
        own_programs=frozenset(program.digest for program in _own_programs(problem)),
        environment=values_of(personal_environment() if is_untrusted else problem.environment),
    )


def _own_programs(problem: Problem) -> Iterator[Program]:
    """The problem's generators, checkers, interactors and validators, some more than once."""
    yield from problem.generators.values()
    yield from filter(None, (call.program for call in problem.generator_calls))
    # The empty case stands for the problem's own rules and validators.
    for case in (problem.new_case(name="", given=Blob()), *problem.cases):
        if not isinstance(case, Case) and case.call.program:
            yield case.call.program
        template = case if isinstance(case, Case) else case.template
        if template:
            yield from template.rules.programs
            yield from (validator.program for validator in template.validators)
