"""Groups of cases, and what they are worth. `scoring.py` turns results into points."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from cpjudge.model import Origin, Program

if TYPE_CHECKING:
    from cpjudge.input_spec import Spec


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
