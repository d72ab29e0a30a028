"""The frozen values that every part of the judge shares."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from cpjudge.blob import Blob

if TYPE_CHECKING:
    from cpjudge.spec import Spec

MIB = 1 << 20


class Verdict(StrEnum):
    AC = "AC"
    WA = "WA"
    TLE = "TLE"
    MLE = "MLE"
    OLE = "OLE"
    RE = "RE"
    CE = "CE"
    JE = "JE"
    SKIPPED = "SKIPPED"
    DISPUTED = "DISPUTED"
    UNCHECKED = "UNCHECKED"

    @property
    def failed(self) -> bool:
        return self not in (Verdict.AC, Verdict.SKIPPED, Verdict.UNCHECKED)


class Limits(NamedTuple):
    time_s: float = 2.0
    memory_mib: float = 256.0
    output_mib: float = 64.0


class Language(NamedTuple):
    """How to build and run one language. `execution/languages.yaml` explains the templates."""

    name: str
    extensions: tuple[str, ...]
    run: tuple[str, ...]
    build: tuple[str, ...] = ()
    title: str = ""
    compiler: str = ""
    interpreter: str = ""
    flags: tuple[str, ...] = ()
    debug_flags: tuple[str, ...] = ()
    include: tuple[str, ...] = ()  # Header folders: absolute, or from the program's root.
    comments: tuple[str, ...] = ("#", "//")  # What starts a comment, for directives.
    family: str = ""  # Selects how local dependencies and the entry point are found.
    env: tuple[tuple[str, str], ...] = ()
    time_factor: float = 1.0
    extra_time_s: float = 0.0
    out_of_memory: tuple[str, ...] = ()  # Patterns in stderr that make a crash an MLE.
    uncaught: tuple[str, ...] = ()  # Patterns in stderr that tell a crash from a chosen exit code.
    version: tuple[str, ...] = ()
    install: str = ""
    self_test: str = ""  # A program that reads two integers and prints their sum.
    empty_program: str = ""  # One that does nothing, whose time is the language's start-up.


@dataclass(frozen=True)
class Program:
    """A solution, generator, checker, validator or interactor, with all of its source."""

    name: str
    language: Language
    files: tuple[tuple[str, bytes], ...]  # By path below `root`; local dependencies too.
    sources: tuple[str, ...]  # The files given to the compiler. The first is the entry point.
    root: Path | None = None  # Where `files` are on this machine, if they are on disk as given.
    sealed: bool = True  # False if it may load code beyond `files`, so results cannot be cached.
    needs_copy: bool = False  # It would not work as meant where it lies.
    disposable: bool = False  # Its build is not worth keeping.
    borrowed: frozenset[str] = frozenset()  # Files it names but does not own: a sandbox omits them.

    @property
    def entry(self) -> str:
        return self.sources[0]

    @property
    def text(self) -> bytes:
        return dict(self.files)[self.entry]

    @cached_property
    def digest(self) -> str:
        return digest_of(self.language, self.files, self.sources)


@dataclass(frozen=True)
class Unusable(Program):
    """Stands in for a solution that could not be read, so that the others can still be judged."""

    is_at_fault: bool = True  # False if its code may be sound: that makes it JE, and not CE.

    @property
    def reason(self) -> str:
        return self.text.decode(errors="surrogateescape")


class Expectation(NamedTuple):
    """What a solution should get, on the cases that match any of `cases` (or on all)."""

    permitted: frozenset[Verdict] = frozenset({Verdict.AC})
    required: frozenset[Verdict] = frozenset()  # Some case must get one of these, if any is given.
    cases: tuple[str, ...] = ()  # Regular expressions that match a whole case name.
    message: str = ""  # Some result's message must contain this.


class Solution(NamedTuple):
    program: Program
    expectations: tuple[Expectation, ...] = (Expectation(),)
    reference_up_to: float | None = None  # A size; infinite for an unbounded reference.

    @property
    def name(self) -> str:
        return self.program.name

    @property
    def is_blank(self) -> bool:
        return not self.program.text.strip()

    @property
    def should_pass(self) -> bool:
        return any(not rule.cases and rule.permitted == {Verdict.AC} for rule in self.expectations)


class Comparison(NamedTuple):
    """How output is compared. `spacing` is `tokens` with every run of whitespace matching too."""

    mode: Literal["tokens", "lines", "exact", "spacing"] = "tokens"
    absolute_tolerance: float | None = None
    relative_tolerance: float | None = None
    ignore_case: bool = False


class Referee(NamedTuple):
    """A checker, interactor or input validator."""

    program: Program
    protocol: Literal["testlib", "kattis"] = "testlib"
    args: tuple[str, ...] = ()


class Rules(NamedTuple):
    """What decides whether an output is right. A checker replaces the comparison."""

    comparison: Comparison = Comparison()
    checker: Referee | None = None
    interactor: Referee | None = None

    @property
    def use_answers(self) -> bool:
        """An interactor decides without an answer, though a checker that follows it may not."""
        return bool(self.checker or not self.interactor)


class Origin(NamedTuple):
    """Where a case is written. For a YAML case, `line` is where its input's text begins."""

    path: Path
    line: int | None = None


class Case(NamedTuple):
    name: str
    input: Blob
    answer: Blob | None = None
    origin: Origin | None = None
    size: int | None = None  # Set when the case is prepared for a run.
    rules: Rules | None = None  # Replaces the problem's.
    validators: tuple[Referee, ...] | None = None  # Replace the problem's.
    args: tuple[str, ...] = ()  # The solution's command-line arguments.


class Recipe(NamedTuple):
    """A case whose input is yet to be generated."""

    name: str
    generator: str  # A key of `Problem.generators`, or `spec`.
    seed: int
    size: int
    origin: Origin | None = None
    answer: Blob | None = None


@dataclass(frozen=True)
class Problem:
    name: str
    root: Path
    limits: Limits
    rules: Rules
    languages: tuple[Language, ...]
    solutions: tuple[Solution, ...]
    cases: tuple[Case | Recipe, ...]
    generators: dict[str, Program]  # By name without the extension.
    strategies: dict[str, Path]  # `NAME.strategy.py` by NAME.
    spec: Spec | None = None
    validators: tuple[Referee, ...] = ()
    sandbox: bool = False
    cases_folder: Path | None = None  # Where new cases are saved; None if they cannot be.
    time_rule: TimeRule | None = None  # Set when the time limit follows from the solutions.
    warnings: tuple[str, ...] = ()
    left_out: tuple[tuple[str, str], ...] = ()  # What else `solutions/` holds: a name, and why.
    # Files that a package lays over every solution, by the language's name; "" is for the others.
    included: tuple[tuple[str, tuple[tuple[str, bytes], ...]], ...] = ()


class TimeRule(NamedTuple):
    """The limit is the slowest of `solutions` times `factor`, rounded up to `resolution_s`."""

    solutions: tuple[str, ...]
    factor: float
    resolution_s: float = 1.0


class Job(NamedTuple):
    """One solution on one input. With no answer, a clean run is UNCHECKED and keeps its output."""

    program: Program
    case: Case
    limits: Limits
    rules: Rules
    keep_output: bool = False  # Even when it is accepted.
    second_chance: bool = True  # Rerun it alone if a busy machine may have caused its TLE.


class Execution(NamedTuple):
    """What a process tree did."""

    status: int  # The exit code, or minus the signal that ended it.
    stopped: Literal["", "cpu", "idle", "wall", "memory", "output", "asked"]  # Why it was killed.
    cpu_s: float
    wall_s: float
    memory_mib: float
    memory_is_floor: bool  # The true figure is at most `memory_mib`.
    stdout: Blob
    stdout_bytes: int  # All that was written; `stdout` may be cut after an overflow.
    stderr: bytes  # Its start and its end.


class Result(NamedTuple):
    case: str
    verdict: Verdict
    message: str = ""
    cpu_s: float | None = None  # The three figures are None for a case that did not run.
    wall_s: float | None = None
    memory_mib: float | None = None
    memory_is_floor: bool = False
    cached: bool = False
    output: Blob | None = None  # Dropped for an AC, unless the job asks for it.
    stderr: bytes = b""
    difference_at: tuple[int, int] | None = None  # Byte offsets in the answer and in the output.
    transcript: tuple[tuple[Literal["solution", "interactor"], bytes], ...] = ()


def digest_of(*parts: object) -> str:
    """A content key for values whose `repr` holds all of their content."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
