"""The frozen values that every part of the judge shares."""

from __future__ import annotations

import hashlib
import io
import math
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fnmatch import translate
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import Warnings

if TYPE_CHECKING:
    from cpjudge.input_spec import Spec
    from cpjudge.input_spec.shapes import Shape

MIB = 1 << 20
# In a generator's arguments. Doubled braces keep a name as text.
PLACEHOLDER = re.compile(r"\{(?P<text>\{[A-Za-z_]\w*\})\}|\{(?P<name>[A-Za-z_]\w*)\}")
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


class Expectation(NamedTuple):
    """What a solution should get, on the cases that match any of `cases` (or on all)."""

    permitted: frozenset[Verdict] = frozenset({Verdict.AC})
    required: frozenset[Verdict] = frozenset()  # Some case must get one of these, if any is given.
    cases: tuple[str, ...] = ()  # Regular expressions that match a whole case name.
    message: str = ""  # Some result's message must contain this.
    first_failure_decides: bool = False  # If that one is required, later cases may fail in any way.


class ExpectedScore(NamedTuple):
    least: float = -math.inf
    most: float = math.inf
    group: str = ""  # By default, the total.
    is_full: bool = False  # Nothing less than every point will do.
    short_of: float | None = None  # The best score, which it must not have.
    verdicts: frozenset[Verdict] = frozenset()  # If any is given, the group's must be one of them.


class Answerer(NamedTuple):
    """The program whose output a case has as its answer."""

    name: str
    is_reference: bool  # If not, it is only a solution that should pass.
    version: str = ""  # Changes with its source.
    path: Path | None = None


class Solution(NamedTuple):
    program: Program
    expectations: tuple[Expectation, ...] = (Expectation(),)
    reference_up_to: float | None = None  # A size; infinite for an unbounded reference.
    expected_scores: tuple[ExpectedScore, ...] = ()
    path: Path | None = None  # Its file or folder, if it is not among the problem's own.
    is_reference_by_comment: bool = False

    @property
    def name(self) -> str:
        return self.program.name

    @property
    def is_blank(self) -> bool:
        """Whether the source holds nothing but whitespace and line comments."""
        starts = {*self.program.language.comments} - {"/*", "*", "(*", "{-"}
        comments = tuple(start.encode() for start in starts)
        lines = map(bytes.strip, io.BytesIO(self.program.text))
        return all(line.startswith(comments) for line in lines if line)

    def as_answerer(self, is_reference: bool = True) -> Answerer:
        return Answerer(self.name, is_reference, digest_of(self.program.files)[:8], self.path)

    def without_comment_reference(self) -> Solution:
        return self._replace(reference_up_to=None) if self.is_reference_by_comment else self

    def answers_for(self, size: int | None) -> bool:
        """Whether it is a reference whose bound covers `size`. No bound covers an unknown size."""
        bound = self.reference_up_to
        return bound is not None and (math.inf if size is None else size) <= bound

    @property
    def should_pass(self) -> bool:
        """Whether it is expected to be accepted on every case."""
        if any(expected.is_full for expected in self.expected_scores):
            return True
        return any(not rule.cases and rule.permitted == {Verdict.AC} for rule in self.expectations)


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


class Included(NamedTuple):
    """Files that are laid over every solution in one language."""

    language: str  # Its name; empty for all the languages that have no files of their own.
    files: tuple[tuple[str, bytes], ...]
    grader: str = ""  # The file that holds `main`. Without it, a file called main does.
    module: str = ""  # What a Python grader imports the solution as.
    working_files: tuple[tuple[str, bytes], ...] = ()  # Data that a solution opens as it runs.


class NamedFiles(NamedTuple):
    """The files that a solution may use in place of stdin and stdout. Either may be empty."""

    input: str = ""
    output: str = ""


class Rules(NamedTuple):
    """What decides whether an output is right. A checker replaces the comparison."""

    comparison: Comparison = Comparison()
    checker: Referee | None = None
    interactor: Referee | None = None
    files: NamedFiles = NamedFiles()
    passes: int = 1  # How often the solution may be run on a case. See `judging/passes.py`.
    plain_passes: tuple[int, ...] = ()  # Those, counted from 1, that have no interactor.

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


class GeneratorCall(NamedTuple):
    """A generator, and how it is asked for an input."""

    name: str  # Of a program or a strategy, or `spec`.
    line: str  # The name and the arguments, as typed.
    program: Program | None = None
    arguments: tuple[str, ...] = ()  # With none, a program is given the seed and the size.
    origin: Origin | None = None
    is_exact: bool = False  # It gets `arguments` as they are, even if there are none.
    file: tuple[str, ...] = ()  # If it writes its inputs as files, the names this one may have.

    @property
    def is_bare(self) -> bool:
        """Whether it is only a name, and so is given the seed and the size."""
        return not (self.arguments or self.is_exact)

    def takes(self, placeholder: Literal["seed", "size"]) -> bool:
        """Whether the generator is given this value."""
        names = (found["name"] for word in self.arguments for found in PLACEHOLDER.finditer(word))
        return self.is_bare or (placeholder in names and not self.is_exact)

    def filled(self, seed: int, size: int) -> list[str]:
        """Its arguments, with these values in place of `{seed}` and `{size}`."""
        if self.is_exact:
            return list(self.arguments)
        values = {"seed": str(seed), "size": str(size)}
        return [
            PLACEHOLDER.sub(lambda found: found["text"] or values[found["name"]], word)
            for word in self.arguments or ("{seed}", "{size}")
        ]


class Recipe(NamedTuple):
    """A case whose input is yet to be generated."""

    name: str
    call: GeneratorCall
    seed: int
    size: int | None  # None if the generator's line has no place for it.
    origin: Origin | None = None
    answer: Blob | None = None
    shape: Shape | None = None
    template: Case | None = None  # Has its rules and validators, if they are not the problem's.

    @property
    def generator(self) -> str:
        return self.call.name

    @property
    def has_written_answer(self) -> bool:
        return self.answer is not None


# How the points of a group's parts become its own: `all` takes the least, `each` the mean, and
# `best` the greatest. `pass-fail` ignores them, and gives the group's points if every part passed.
Scoring = Literal["all", "each", "sum", "best", "pass-fail"]


class Grading(NamedTuple):
    """What only the groups of a legacy Kattis package have."""

    stops_at_failure: bool = True  # The parts after a failed one do not count.
    failed_points: float = 0.0  # What a failed case earns.
    verdict: Literal["worst_error", "first_error", "always_accept"] = "worst_error"
    accepts_if_any: bool = False
    ignores_sample: bool = False
    allowed: tuple[float, float] = (-math.inf, math.inf)  # Any other score is JE.
    program: Program | None = None  # It takes the place of `scoring` and `verdict`.
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Group:
    """Its parts are its cases and its inner groups. The total is the sum of the outermost ones."""

    name: str
    points: float  # The most that it can give, which may be infinite.
    cases: tuple[str, ...] = ("*",)  # Globs.
    scoring: Scoring = "all"
    needs: tuple[str, ...] = ()  # It gives nothing unless these groups are passed in full.
    require: tuple[str, ...] = ()  # Its conditions, as typed.
    spec: Spec | None = None  # The problem's, with those conditions added.
    collects: bool = False  # A case that breaks a condition is left out, and is no error.
    case_points: float | None = None  # What a passed case earns. By default, `points`.
    points_by_case: Mapping[str, float] = field(default_factory=dict)  # Where cases differ.
    parent: str = ""
    grading: Grading | None = None
    is_shown: bool = True
    origin: Origin | None = None

    def matches(self, case_name: str) -> bool:
        """Whether a glob matches the name, or the file or folder that the case is in."""
        names, pattern = self._matchers
        while case_name and case_name not in names and not pattern.match(case_name):
            case_name = case_name.rpartition("/")[0]
        return bool(case_name)

    @property
    def is_lost_by_one_failure(self) -> bool:
        """Whether the cases after a failed one can change nothing."""
        if self.grading:
            return self.grading.stops_at_failure
        return self.scoring in ("all", "pass-fail")

    @cached_property
    def _matchers(self) -> tuple[frozenset[str], re.Pattern[str]]:
        # A package lists each case by name, and a set finds one among thousands at once.
        globs = [translate(glob) for glob in self.cases if re.search(r"[*?[]", glob)]
        return frozenset(self.cases), re.compile("|".join(globs) or "(?!)")


class Advice(NamedTuple):
    """The messages that depend on the format."""

    no_cases: str
    no_generators: str
    read_only: str = ""  # Why no case can be saved. It is empty if one can.


class CasePlace(NamedTuple):
    """Where a new case can go, as a pair of files."""

    name: str  # As a run would report it.
    input: Path
    answer: Path
    comment: Path | None = None
    source: str = ""  # The stem of the source file whose samples lie there.


@dataclass(frozen=True)
class Format(ABC):
    """The files at `root`, read in one layout. A loaded problem has this as `problem.format`."""

    root: Path

    @abstractmethod
    def detect(self) -> bool:
        """Whether the names at `root` show a problem in this format."""

    @abstractmethod
    def load(self, python: str, warnings: Warnings) -> Problem:
        """Read the problem. This runs nothing, and writes nothing in its folder."""

    @abstractmethod
    def watched_paths(self) -> list[Path]:
        """The files and folders that `load` may read. They need not exist."""

    @abstractmethod
    def case_paths(self) -> list[Path]:
        """The files and folders that hold its inputs and answers. They need not exist."""

    def may_read(self, path: Path) -> bool:
        """Whether a new file at this real path could be read, though it is not a watched path."""
        return False

    def would_read(self, path: Path) -> bool:
        """Whether a file at this real path is a part of the problem, or would become one."""
        return any(path.is_relative_to(os.path.realpath(each)) for each in self.watched_paths())

    @abstractmethod
    def solution_path(self, name: str) -> Path:
        """Where the problem's own solution of this name lies."""

    @property
    @abstractmethod
    def advice(self) -> Advice: ...

    @property
    def may_hold_cache(self) -> bool:
        """Whether the judge may keep its cache in the problem's folder."""
        return True

    @property
    def cases_folder(self) -> Path | None:
        """Where new cases go; None if they cannot be saved."""
        return None

    def sample_places(self) -> Iterator[CasePlace] | None:
        """Unused places for new cases, where these must be named as the samples are.

        With None, `problems/saving.py` names each case after its label.
        """
        return None


@dataclass(frozen=True)
class Problem:
    name: str
    root: Path
    limits: Limits
    rules: Rules
    languages: tuple[Language, ...]
    format: Format = field(kw_only=True)  # How its files are laid out.
    solutions: tuple[Solution, ...] = ()
    cases: tuple[Case | Recipe, ...] = ()
    generators: dict[str, Program] = field(default_factory=dict)  # By name, with no extension.
    strategies: dict[str, Path] = field(default_factory=dict)  # `NAME.strategy.py` by NAME.
    spec: Spec | None = None
    validators: tuple[Referee, ...] = ()
    sandbox: bool = False
    environment: tuple[str, ...] = ()  # The variables that programs get, beyond the usual few.
    outside_paths: tuple[str, ...] = ()  # The user's own files that an archive's settings name.
    has_named_reference: bool = False  # The user chose it, so no directive makes another.
    time_rule: TimeRule | None = None  # Set when the time limit follows from the solutions.
    warnings: tuple[str, ...] = ()
    left_out: tuple[tuple[str, str], ...] = ()  # What else `solutions/` holds: a name, and why.
    included: tuple[Included, ...] = ()  # Graders, or a package's `include/`.
    generator_calls: tuple[GeneratorCall, ...] = ()  # The list `generators:` in judge.yaml.
    groups: tuple[Group, ...] = ()  # With none, solutions get no score.
    tidies_inputs: bool = False  # What a generator prints loses its spare spaces and blank lines.
    lower_is_better: bool = False  # Of scores.
    samples: frozenset[str] | None = None  # Cases by name. By default their names show it.
    statement_folders: tuple[Path, ...] = ()  # Where a statement may lie. They need not exist.
    whole: Problem | None = None  # If this one is narrowed to its first group, what it was before.

    @property
    def cases_folder(self) -> Path | None:
        """Where new cases are saved; None if they cannot be."""
        return self.format.cases_folder

    def with_options(
        self,
        time_s: float | None = None,
        memory_mib: float | None = None,
        output_mib: float | None = None,
        sandbox: bool = False,
    ) -> Problem:
        """With the limits that a caller sets in place of its own, ready to be judged."""
        given = time_s, memory_mib, output_mib
        limits = Limits(*(new or old for new, old in zip(given, self.limits, strict=True)))
        time_rule = None if time_s else self.time_rule
        problem = replace(self, limits=limits, time_rule=time_rule, sandbox=self.sandbox or sandbox)
        if not problem.sandbox:
            return problem
        # The sandbox is for other people's code, whose comments appoint nobody.
        solutions = tuple(each.without_comment_reference() for each in self.solutions)
        return replace(problem, solutions=solutions)

    def new_case(
        self, name: str, given: Blob, answer: Blob | None = None, origin: Origin | None = None
    ) -> Case:
        """A case under the problem's own rules and validators."""
        return Case(name, given, answer, origin, None, self.rules, self.validators)

    @property
    def may_hold_cache(self) -> bool:
        """Whether the cache may lie in its folder. An untrusted one could bring a forged cache."""
        return not self.sandbox and self.format.may_hold_cache


class TimeRule(NamedTuple):
    """The limit is the slowest of `solutions` times `factor`, rounded up to `resolution_s`."""

    solutions: tuple[str, ...]
    factor: float
    resolution_s: float = 1.0
    # The solutions that count on some cases only, each with a regular expression for those.
    only_cases: tuple[tuple[str, str], ...] = ()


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
