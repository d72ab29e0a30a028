"""The frozen values of a run: programs, the rules that judge them, cases and results."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from cpjudge.blob import Blob

MIB = 1 << 20
_GIVES_SCORES = rb"quitp|_pc\b|_points\b|[\"']points |partially correct|score(_multiplier)?\.txt"
_LIBRARIES = ("testlib.h", "validate.h", "validation.h")

# Why the judge killed a program; empty if the program ended by itself.
StopReason = Literal["", "cpu", "idle", "wall", "memory", "output", "asked"]
# Who said what: the solution and the interactor, or the input and the output of each pass.
Transcript = tuple[tuple[str, bytes], ...]
# How a checker, interactor or validator is called, and how it answers.
Protocol = Literal["testlib", "kattis", "cms"]
CompareMode = Literal["tokens", "lines", "exact", "spacing", "unordered-tokens", "unordered-lines"]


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
    has_all_files: bool = True  # False if it may load code beyond `files`.
    needs_copy: bool = False  # It would not work as meant where it lies.
    disposable: bool = False  # Its build is not worth keeping.
    borrowed: frozenset[str] = frozenset()  # Files it names but does not own: a sandbox omits them.
    real_paths: tuple[tuple[str, str], ...] = ()  # Where each borrowed file was read from.
    grader: Program | None = None  # Its grader alone. If that does not build, it is not to blame.
    working_files: tuple[tuple[str, bytes], ...] = ()  # Each run's working folder starts with them.

    @property
    def entry(self) -> str:
        return self.sources[0]

    @property
    def text(self) -> bytes:
        return dict(self.files)[self.entry]

    @cached_property
    def digest(self) -> str:
        return digest_of(self.language, self.files, self.sources, *self.working_files)


@dataclass(frozen=True)
class Unusable(Program):
    """A solution that could not be read. Its one file says why; others can still be judged."""

    is_at_fault: bool = True  # False if its code may be sound: that makes it JE, and not CE.

    @property
    def reason(self) -> str:
        return self.text.decode(errors="surrogateescape")


class Answerer(NamedTuple):
    """The program whose output a case has as its answer."""

    name: str
    is_reference: bool  # If not, it is only a solution that should pass.
    version: str = ""  # Changes with its source.
    path: Path | None = None


class Comparison(NamedTuple):
    """How output is compared. `spacing` is `tokens` with every run of whitespace matching too."""

    mode: CompareMode = "tokens"
    absolute_tolerance: float | None = None
    relative_tolerance: float | None = None
    ignore_case: bool = False

    @property
    def is_tolerant(self) -> bool:
        return (self.absolute_tolerance, self.relative_tolerance) != (None, None)

    @property
    def is_unordered(self) -> bool:
        return self.mode in ("unordered-tokens", "unordered-lines")


class Referee(NamedTuple):
    """A checker, interactor or input validator."""

    program: Program
    protocol: Protocol = "testlib"
    args: tuple[str, ...] = ()
    time_s: float | None = None  # Its own limits. By default they follow from the solution's.
    memory_mib: float | None = None
    # A `share` below the full score is WA. The others are for packages, where a score counts as
    # it is. A Kattis one leaves the case AC.
    scores: Literal["share", "optional", "required", "refused", "ignored"] = "share"
    out_of: float = 1.0  # The full score. It is 0 where a Polygon package does not say.
    least_score: float = 0.0

    @property
    def may_give_scores(self) -> bool:
        """Whether it is declared to, or its source has the words with which a score is given."""
        texts = (text for name, text in self.program.files if not name.endswith(_LIBRARIES))
        is_declared = self.protocol == "cms" or self.scores == "required"
        return is_declared or any(re.search(_GIVES_SCORES, text) for text in texts)


class NamedFiles(NamedTuple):
    """The files that a solution may use in place of stdin and stdout. Either may be empty."""

    input: str = ""
    output: str = ""


class SeveralAnswers(NamedTuple):
    """An output may differ from the answer and still be right, and no checker can tell."""

    sentence: str  # The statement's, which allows them.
    no_solution: tuple[bytes, ...] = ()  # Lines that say that there is none, in lower case.

    @property
    def message(self) -> str:
        return (
            f'the outputs differ, and only a checker can tell if both are right: "{self.sentence}"'
        )


class Rules(NamedTuple):
    """What decides whether an output is right. A checker replaces the comparison."""

    comparison: Comparison = Comparison()
    checker: Referee | None = None
    interactor: Referee | None = None
    files: NamedFiles = NamedFiles()
    passes: int = 1  # How often the solution may be run on a case. See `judging/passes.py`.
    plain_passes: tuple[int, ...] = ()  # Those, counted from 1, that have no interactor.
    may_follow_statement: bool = False  # Neither the user nor a package has chosen how to compare.
    several_answers: SeveralAnswers | None = None

    @property
    def has_fixed_passes(self) -> bool:
        """Whether there are always `passes` passes, since the protocol cannot ask for one."""
        return bool(self.interactor and self.interactor.protocol == "testlib")

    @property
    def use_answers(self) -> bool:
        """Whether a case needs an answer. An interactor needs none, but a checker after it may."""
        if self.passes > 1 and not self.has_fixed_passes:
            return False
        return bool(self.checker or not self.interactor or self.passes in self.plain_passes)

    @property
    def decider(self) -> Literal["checker", "interactor", ""]:
        """What takes the comparison's place. The file of a testlib interactor is compared."""
        if self.checker:
            return "checker"
        return "interactor" if self.interactor and self.interactor.protocol != "testlib" else ""

    @property
    def programs(self) -> list[Program]:
        return [referee.program for referee in (self.checker, self.interactor) if referee]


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
    rules: Rules = Rules()  # The problem's, unless a package gives this case its own.
    validators: tuple[Referee, ...] = ()
    args: tuple[str, ...] = ()  # The solution's command-line arguments.
    disputed: tuple[tuple[str, Blob], ...] = ()  # What solutions printed when they disagreed here.
    groups: tuple[str, ...] = ()  # Those that hold it. Set when the case is prepared for a run.
    # A `guess` is an input that only an inferred spec has accepted, so it may be invalid.
    input_from: Literal["user", "generator", "guess"] = "user"
    answered_by: Answerer | None = None  # None if the user wrote the answer, or there is none.
    # These two are set only while a case with several passes is being judged.
    referee_files: Blob | None = None  # What the checker or interactor left in its folder.
    checked_input: Blob | None = None  # What the checker reads in place of `input`.

    @property
    def needs_answer(self) -> bool:
        return self.answer is None and self.rules.use_answers

    @property
    def has_written_answer(self) -> bool:
        return self.answer is not None and self.answered_by is None

    def answered(self, answer: Blob | None, answerer: Answerer | None) -> Case:
        return self._replace(answer=answer, answered_by=answerer)

    def unanswered(self) -> Case:
        return self.answered(None, None)

    def job(self, program: Program, limits: Limits, second_chance: bool = True) -> Job:
        return Job(program, self, limits, self.rules, second_chance=second_chance)


class Job(NamedTuple):
    """One solution on one input. With no answer, a clean run is UNCHECKED and keeps its output."""

    program: Program
    case: Case
    limits: Limits
    rules: Rules
    keep_output: bool = False  # Even when it is accepted.
    second_chance: bool = True  # Rerun it alone if a busy machine may have caused its TLE.
    alone: bool = False  # Wait until no other program runs, and let none start.


class Execution(NamedTuple):
    """What a process tree did."""

    status: int  # The exit code, or minus the signal that ended it.
    stopped: StopReason
    cpu_s: float
    wall_s: float
    memory_mib: float
    memory_is_upper_bound: bool  # The true figure is at most `memory_mib`.
    stdout: Blob
    stdout_bytes: int  # All that was written; `stdout` may be cut after an overflow.
    stderr: bytes  # Its start and its end.
    starved_s: float = 0.0  # Roughly how long it waited for a core.


class Result(NamedTuple):
    case: str
    verdict: Verdict
    message: str = ""
    cpu_s: float | None = None  # The three figures are None for a case that did not run.
    wall_s: float | None = None
    memory_mib: float | None = None
    memory_is_upper_bound: bool = False
    cached: bool = False
    output: Blob | None = None  # Dropped for an AC, unless the job asks for it.
    stderr: bytes = b""
    difference_at: tuple[int, int] | None = None  # Byte offsets in the answer and in the output.
    transcript: Transcript = ()
    stopped: StopReason = ""  # Also "idle" if a solution and its interactor waited for each other.
    cross_checked: bool = False  # The answer is only what other solutions agreed on.
    long_message: str = ""  # All of a Kattis validator's feedback, if `message` is only its start.
    # A checker's or interactor's score: as a part of what the case is worth, or as points.
    share: float | None = None
    points: float | None = None


def digest_of(*parts: object) -> str:
    """A content key for values whose `repr` holds all of their content."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
