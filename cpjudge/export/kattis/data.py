"""Where each case goes in `data/`, and how the legacy format is to score those folders.

That format has no group that needs another, and no case that is in two groups. So a case is copied
to each group that holds it, and a group begins with the cases of those that it needs.
"""

from __future__ import annotations

import math
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from cpjudge.errors import Warnings
from cpjudge.groups import Grading, Group, Scoring
from cpjudge.model import Case, Referee, Rules
from cpjudge.problems.kattis.groups import GRADER_FLAGS, ROOT
from cpjudge.problems.problem import Problem
from cpjudge.problems.saving import safe_name
from cpjudge.scoring import COMBINE, rounded

_SAMPLE = re.compile(r"(?i)(sample|example)s?(?![a-z])")
_FLAG_OF = {scoring: flag for flag, scoring in GRADER_FLAGS.items()}


class Checks(NamedTuple):
    """What the validators must know of a case. It is the same for all the cases in a folder."""

    rules: Rules
    validators: tuple[Referee, ...]
    group: str = ""  # The one whose conditions the input must meet.
    worth: float = 0.0
    needs_full_score: bool = True


class Placed(NamedTuple):
    path: str  # In `data/`, with no extension.
    case: Case
    checks: Checks

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)


class Data(NamedTuple):
    cases: list[Placed]  # In the order in which they are judged.
    groups: list[Group]  # One for each folder, as our reader would make them. None if not scored.


def samples_of(problem: Problem, cases: Sequence[Case]) -> list[Case]:
    if problem.samples is None:
        return [case for case in cases if _SAMPLE.match(case.name)]
    return [case for case in cases if case.name in problem.samples]


def lay_out(problem: Problem, cases: Sequence[Case], has_scores: bool, warnings: Warnings) -> Data:
    """Give each case its places. `has_scores` says that a case may earn a part of its points."""
    if any(group.grading for group in problem.groups):
        return _as_they_are(problem, cases, has_scores)
    layout, samples = _Layout(problem, cases, has_scores), samples_of(problem, cases)
    if samples:
        layout.fill("sample", [(case, _plain(case)) for case in samples], "sum")
    else:
        warnings.add("the package has no samples. Put some in cases/samples.yaml.")
    if problem.groups:
        layout.score_secret({case.name for case in samples})
        if any(group.needs for group in problem.groups):
            warnings.add("the format has no 'needs', so a group also holds the cases it needs.")
    else:
        names = {case.name for case in samples}
        secret = [case for case in cases if case.name not in names] or cases
        layout.fill("secret", [(case, _plain(case)) for case in secret], "all")
    placed = sorted(layout.placed, key=lambda each: each.path.split("/"))
    return Data(placed, layout.groups[::-1] if problem.groups else [])


def grading_keys(groups: Sequence[Group]) -> dict[str, dict[str, Any]]:
    """The keys of each group's testdata.yaml. None is left out, as it would be inherited."""
    keys: dict[str, dict[str, Any]] = {}
    without_range = set()
    for group in reversed(groups):  # Inner groups come first.
        grading = group.grading
        assert grading
        keys[group.name] = {
            "on_reject": "break" if grading.stops_at_failure else "continue",
            "grading": "custom" if grading.program else "default",
            "grader_flags": " ".join(grading.flags) or ("" if grading.program else "sum"),
            "accept_score": group.case_points,
            "reject_score": grading.failed_points,
        }
        # DOMjudge refuses a range that is infinite or negative. The group must then inherit none.
        least, most = grading.allowed
        if least < 0 or most == math.inf or group.name in without_range:
            without_range.add(group.parent)
        else:
            keys[group.name]["range"] = " ".join(repr(n).removesuffix(".0") for n in (least, most))
    return keys


def distinct_names(names: Iterable[str]) -> Iterator[str]:
    """Names that a package may have, and that differ even where letter case does not count."""
    taken: set[str] = set()
    for name in names:
        stem, extension = posixpath.splitext(re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII))
        stem = stem.lstrip("-.")[:100] or "unnamed"
        others = (f"{stem}_{number}" for number in range(2, len(taken) + 3))
        if (stem + extension).lower() in taken:
            stem = next(each for each in others if (each + extension).lower() not in taken)
        taken.add((stem + extension).lower())
        yield stem + extension


def _plain(case: Case) -> Checks:
    return Checks(case.rules, case.validators)


def _as_they_are(problem: Problem, cases: Sequence[Case], has_scores: bool) -> Data:
    """A legacy package's own folders, with one more for each case that DOMjudge needs apart."""
    groups = {group.name: group for group in problem.groups}
    parents = {group.parent for group in problem.groups}
    placed = []
    for case in cases:
        group = groups[case.groups[0]]
        checks = _plain(case)._replace(worth=group.case_points or 0.0, needs_full_score=False)
        path = case.name
        is_apart = _needs_a_folder_each(len(group.cases), group.scoring, checks.worth, has_scores)
        is_apart |= group.name in parents  # DOMjudge overlooks the cases beside a folder.
        if is_apart and path not in groups and not path.startswith("sample/") and group.grading:
            failed, (least, most) = group.grading.failed_points, group.grading.allowed
            ends = (min(0, least), most) if has_scores else (checks.worth, failed)
            grading = Grading(failed_points=failed, allowed=(min(ends), max(ends)), flags=("min",))
            own = Group(path, checks.worth, (), case_points=checks.worth, parent=group.name)
            groups[path] = replace(own, grading=grading)
            path += f"/{posixpath.basename(path)}"
        placed.append(Placed(path, case, checks))
    return Data(placed, list(groups.values()))


def _needs_a_folder_each(cases: int, scoring: Scoring, worth: float, has_scores: bool) -> bool:
    """Whether DOMjudge scores these cases rightly only if each is alone in a folder."""
    # It gives `accept_score` once a folder, and ignores a case with no score file.
    return cases > 1 and (has_scores or bool(worth and scoring != "all"))


class _Layout:
    """Makes the folders. Each method returns the points of the one that it makes."""

    def __init__(self, problem: Problem, cases: Sequence[Case], has_scores: bool) -> None:
        self._cases, self._has_scores = cases, has_scores
        self._own = {group.name: group for group in problem.groups}
        self._rounded: dict[str, list[float]] = {}  # The scores of each folder's inner ones.
        self.placed: list[Placed] = []
        self.groups: list[Group] = []  # One for each folder, the inner ones first.

    def score_secret(self, samples: set[str]) -> None:
        """Make `secret`, with a folder for each group that is worth one."""
        outermost = []
        for group in self._inside(""):
            is_a_mere_sum = group.scoring == "sum" and self._inside(group.name)
            outermost += self._inside(group.name) if is_a_mere_sum else [group]
        is_idle = {g.name for g in outermost if not g.points and {*self._held(g)} <= samples}
        if len(is_idle) < len(outermost):
            outermost = [group for group in outermost if group.name not in is_idle]
        strays = [c for c in self._cases if not c.groups and c.name not in samples]
        names = [posixpath.basename(group.name) for group in outermost]
        folders = _folders("secret", [*names, "ungrouped"] if strays else names)
        points = [self._convert(*pair) for pair in zip(outermost, folders, strict=False)]
        if strays:
            self.fill(folders[-1], [(case, _plain(case)) for case in strays], "all")
        self._add(ROOT, "sum", [self._add("secret", "sum", points)])

    def fill(self, folder: str, cases: Sequence[tuple[Case, Checks]], scoring: Scoring) -> float:
        """Put cases in a folder. Those with different checks go to different folders inside."""
        if scoring == "each" and len({checks for _, checks in cases}) > 1:
            shares = [(case, c._replace(worth=c.worth / len(cases))) for case, c in cases]
            return self.fill(folder, shares, "sum")
        alike: dict[Checks, list[Case]] = {}
        for case, checks in cases:
            alike.setdefault(checks, []).append(case)
        if len(alike) > 1:
            folders = _folders(folder, [f"part{at}" for at in range(1, len(alike) + 1)])
            parts = ([(case, checks) for case in own] for checks, own in alike.items())
            points = [self.fill(*pair, scoring) for pair in zip(folders, parts, strict=True)]
            return self._add(folder, scoring, points)
        ((checks, own),) = alike.items()
        is_apart = _needs_a_folder_each(len(own), scoring, checks.worth, self._has_scores)
        for number, case in enumerate(own, 1):
            label = safe_name(re.sub(r"^(sample|secret|tests)/", "", case.name))
            name = f"{str(number).zfill(len(str(len(own))))}-{label}"
            path = f"{folder}/{name}"
            if is_apart and not folder.startswith("sample"):
                self._add(path, "all", [checks.worth], checks.worth)
                path += f"/{name}"
            self.placed.append(Placed(path, case, checks))
        return self._add(folder, scoring, [checks.worth] * len(own), checks.worth)

    def _convert(self, group: Group, folder: str) -> float:
        """Make the folder for one of the problem's groups, with the cases that it needs first."""
        is_whole = group.scoring == "pass-fail" or (group.scoring == "all" and not self._has_scores)
        inner = [] if is_whole else self._inside(group.name)
        held, needed = self._held(group), self._needed(group)
        own = [(case, self._checks(case, group, is_whole)) for case in held.values()]
        if is_whole:
            needed = {name: case for name, case in needed.items() if name not in held}
            # Where one failure loses all, needed cases that are checked alike can simply join.
            checks = own[0][1] if own else None
            if checks and all(_plain(c) == checks._replace(worth=0) for c in needed.values()):
                own, needed = [(case, checks) for case in needed.values()] + own, {}
        body = f"{folder}/2-own" if needed else folder
        if inner:
            folders = _folders(body, [posixpath.basename(each.name) for each in inner])
            parts = [self._convert(*pair) for pair in zip(inner, folders, strict=True)]
            points = self._add(body, group.scoring, parts)
        else:
            points = self.fill(body, own, "all" if is_whole else group.scoring)
            if group.points == math.inf:
                points = self._make_unbounded(body)
        if not needed:
            return points
        # DOMjudge counts what follows a failure, so the needs are worth all and the lesser counts.
        worth = points if points < math.inf else 0
        needs = [(case, _plain(case)._replace(worth=worth)) for case in needed.values()]
        self.fill(f"{folder}/1-needs", needs, "all")
        return self._add(folder, "all" if worth == points else "sum", [points], stops=True)

    def _checks(self, case: Case, group: Group, is_whole: bool) -> Checks:
        usual = group.points if group.case_points is None else group.case_points
        worth = group.points_by_case.get(case.name, usual)
        worth = group.points if group.scoring == "pass-fail" else worth
        name = group.name if group.spec else ""
        return Checks(case.rules, case.validators, name, worth if worth < math.inf else 0, is_whole)

    def _inside(self, name: str) -> list[Group]:
        return [group for group in self._own.values() if group.parent == name]

    def _held(self, group: Group) -> dict[str, Case]:
        """Its cases by name, with those of the groups inside it."""
        held = {case.name: case for case in self._cases if group.name in case.groups}
        for inner in self._inside(group.name):
            held |= self._held(inner)
        return held

    def _needed(self, group: Group) -> dict[str, Case]:
        """The cases of the groups that it needs, directly or through others."""
        names = list(group.needs)
        for name in names:
            names += [further for further in self._own[name].needs if further not in names]
        held = {case for name in names for case in self._held(self._own[name])}
        return {case.name: case for case in self._cases if case.name in held}

    def _add(
        self,
        folder: str,
        scoring: Scoring,
        parts: Sequence[float],
        worth: float = 0.0,
        stops: bool = False,
    ) -> float:
        """Record how a folder is graded. `parts` are the points of what it holds."""
        points, stops = COMBINE[scoring](parts), stops or scoring == "all"
        is_root = folder == ROOT
        parent = "" if is_root else posixpath.dirname(folder) or ROOT
        # problemtools rounds each folder's score, and the range must allow for that.
        as_rounded = rounded(COMBINE[scoring](self._rounded.get(folder, parts)))
        self._rounded.setdefault(parent, []).append(as_rounded)
        # A folder that earns anything must be accepted, or a judge may disregard its score.
        accepts_if_any = not (stops or is_root)
        flags = [_FLAG_OF[scoring], "first_error"]
        if is_root or accepts_if_any:
            flags.append("ignore_sample" if is_root else "accept_if_any_accepted")
        grading = Grading(
            stops_at_failure=stops,
            verdict="first_error",
            accepts_if_any=accepts_if_any,
            ignores_sample=is_root,
            allowed=(0, max(points, rounded(points), as_rounded)),
            flags=tuple(flags),
        )
        group = Group(folder, points, (), scoring, case_points=worth, parent=parent)
        self.groups.append(replace(group, grading=grading))
        return points

    def _make_unbounded(self, folder: str) -> float:
        """Lift the ranges in a folder where the checker says how many points there are."""
        for at, group in enumerate(self.groups):
            if f"{group.name}/".startswith(f"{folder}/") and group.grading:
                grading = group.grading._replace(allowed=(0, math.inf))
                self.groups[at] = replace(group, points=math.inf, grading=grading)
        return math.inf


def _folders(parent: str, names: Sequence[str]) -> list[str]:
    """Paths for these names, numbered if need be, since folders are judged in sorted order."""
    names = list(distinct_names(map(safe_name, names)))
    if names != sorted(names):
        width = len(str(len(names)))
        names = [f"{number:0{width}}-{name}" for number, name in enumerate(names, 1)]
    return [f"{parent}/{name}" for name in names]
