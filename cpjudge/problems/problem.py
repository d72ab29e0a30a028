"""A problem as it is loaded, whatever its layout, and the interface of a layout."""

from __future__ import annotations

import functools
import io
import math
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import Warnings
from cpjudge.model import (
    Answerer,
    Case,
    Language,
    Limits,
    Origin,
    Program,
    Referee,
    Rules,
    Verdict,
    digest_of,
)

if TYPE_CHECKING:
    from cpjudge.groups import Group
    from cpjudge.input_spec import Spec
    from cpjudge.input_spec.shapes import Shape

SETTINGS_FILES = ("judge.yaml", "judge.yml")
# In a generator's arguments. Doubled braces keep a name as text.
PLACEHOLDER = r"\{(?P<text>\{[A-Za-z_]\w*\})\}|\{(?P<name>[A-Za-z_]\w*)\}"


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
        block_comment_marks = {"/*", "*", "(*", "{-"}  # Code may follow these on the same line.
        starts = {*self.program.language.comments} - block_comment_marks
        comments = tuple(start.encode() for start in starts)
        lines = map(bytes.strip, io.BytesIO(self.program.text))
        return all(line.startswith(comments) for line in lines if line)

    def as_answerer(self, is_reference: bool = True) -> Answerer:
        """How a case records that this solution gave its answer, with a short source digest."""
        return Answerer(self.name, is_reference, digest_of(self.program.files)[:8], self.path)

    def without_comment_reference(self) -> Solution:
        """The solution, no longer a reference if only its own comment made it one."""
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


class Included(NamedTuple):
    """Files that are laid over every solution in one language."""

    language: str  # Its name; empty for all the languages that have no files of their own.
    files: tuple[tuple[str, bytes], ...]
    grader: str = ""  # The file that holds `main`. Without it, a file called main does.
    module: str = ""  # What a Python grader imports the solution as.
    working_files: tuple[tuple[str, bytes], ...] = ()  # Data that a solution opens as it runs.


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
        names = (
            found["name"] for word in self.arguments for found in re.finditer(PLACEHOLDER, word)
        )
        return self.is_bare or (placeholder in names and not self.is_exact)

    def filled(self, seed: int, size: int) -> list[str]:
        """Its arguments, with these values in place of `{seed}` and `{size}`."""
        if self.is_exact:
            return list(self.arguments)
        values = {"seed": str(seed), "size": str(size)}
        return [
            re.sub(PLACEHOLDER, lambda found: found["text"] or values[found["name"]], word)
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


@dataclass(frozen=True, eq=False, repr=False)
class Format(ABC):
    """The files at `root`, read in one layout. A loaded problem has this as `problem.format`."""

    root: Path
    # Header folders that the command adds. Reading a program finds its headers, so they come first.
    include: tuple[str, ...] = field(default=(), kw_only=True)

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
    def settings_path(self) -> Path | None:
        """The file that a new setting belongs in, which need not exist; None in an archive."""
        if os.path.isfile(self.root):
            return None
        paths = [self.root / name for name in SETTINGS_FILES]
        return next(filter(os.path.lexists, paths), paths[0])

    @property
    def source(self) -> Path | None:
        """The named file that has samples or settings of its own. A command must name it too."""
        return None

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
    """All that was read from a problem's folder or package."""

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
    may_infer_files: bool = False  # Neither `files:` nor a package says what solutions open.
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
    statement_file: Path | None = None  # The statement, if the user has named it.
    named_sources: tuple[Path, ...] = ()  # A statement may lie beside these, and share their stem.
    narrowed_from: Problem | None = None  # The whole problem, if this is only its first group.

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
        """The problem with the limits and the sandbox that a caller sets in place of its own."""
        own = self.limits
        limits = Limits(
            time_s or own.time_s, memory_mib or own.memory_mib, output_mib or own.output_mib
        )
        time_rule = None if time_s else self.time_rule
        problem = replace(self, limits=limits, time_rule=time_rule, sandbox=self.sandbox or sandbox)
        if not problem.sandbox:
            return problem
        # The sandbox is for other people's code, which may not make itself a reference.
        solutions = tuple(each.without_comment_reference() for each in self.solutions)
        return replace(problem, solutions=solutions)

    def with_rules(self, change: Callable[[Rules], Rules]) -> Problem:
        """The problem with a change to its rules, and to each case's own."""
        new = functools.cache(change)  # Cases that shared their rules still do.

        def changed(case: Case | Recipe) -> Case | Recipe:
            if isinstance(case, Case):
                return case._replace(rules=new(case.rules))
            own = case.template
            return case._replace(template=own._replace(rules=new(own.rules))) if own else case

        return replace(self, rules=new(self.rules), cases=tuple(map(changed, self.cases)))

    @property
    def has_kept_finds(self) -> bool:
        """Whether a case holds what programs printed, as one that a search has saved does."""
        return any(isinstance(c, Case) and (c.answered_by or c.disputed) for c in self.cases)

    def new_case(
        self, name: str, given: Blob, answer: Blob | None = None, origin: Origin | None = None
    ) -> Case:
        """A case under the problem's own rules and validators."""
        return Case(name, given, answer, origin, rules=self.rules, validators=self.validators)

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
