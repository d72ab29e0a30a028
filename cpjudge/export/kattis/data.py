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

# The start of a name such as `sample1` or `Examples/2`, but not `sampler`.
_SAMPLE = re.compile(r"(?i)(sample|example)s?(?![a-z])")
_LONGEST_STEM = 100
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
    groups: list[Group]  # One for each folder, as our reader would make them. Empty if not scored.


def samples_of(problem: Problem, cases: Sequence[Case]) -> list[Case]:
    """The cases that the problem marks as samples, or else those with a sample's name."""
    if problem.samples is None:
        return [case for case in cases if _SAMPLE.match(case.name)]
    return [case for case in cases if case.name in problem.samples]


def lay_out(problem: Problem, cases: Sequence[Case], has_scores: bool, warnings: Warnings) -> Data:
    """Give each case its places. `has_scores` says that a case may earn a part of its points."""
    if any(group.grading for group in problem.groups):
        return _legacy_layout(problem, cases, has_scores)  # Only a legacy package has `grading`.
    layout, samples = _Layout(problem, cases, has_scores), samples_of(problem, cases)
    sample_names = {case.name for case in samples}
    if samples:
        layout.fill("sample", [(case, _ungrouped_checks(case)) for case in samples], "sum")
    else:
        warnings.add("the package has no samples. Put some in cases/samples.yaml.")
    if problem.groups:
        layout.score_secret(sample_names)
        if any(group.needs for group in problem.groups):
            warnings.add("the format has no 'needs', so a group also holds the cases it needs.")
    else:
        # If every case is a sample, they serve as the secret cases too.
        secret = [case for case in cases if case.name not in sample_names] or cases
        layout.fill("secret", [(case, _ungrouped_checks(case)) for case in secret], "all")
    placed = sorted(layout.placed, key=lambda each: each.path.split("/"))
    outer_first = layout.groups[::-1]
    return Data(placed, outer_first if problem.groups else [])


def grading_keys(groups: Sequence[Group]) -> dict[str, dict[str, Any]]:
    """The keys of each group's testdata.yaml. Each has them all, so that it inherits none."""
    keys: dict[str, dict[str, Any]] = {}
    without_range = set()  # The groups around one that has no range.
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
        stem = stem.lstrip("-.")[:_LONGEST_STEM] or "unnamed"
        free, number = stem + extension, 1
        while free.lower() in taken:
            number += 1
            free = f"{stem}_{number}{extension}"
        taken.add(free.lower())
        yield free


def _ungrouped_checks(case: Case) -> Checks:
    return Checks(case.rules, case.validators)


def _legacy_layout(problem: Problem, cases: Sequence[Case], has_scores: bool) -> Data:
    """A legacy package's own folders, with one more for each case that DOMjudge needs apart."""
    groups = {group.name: group for group in problem.groups}
    parents = {group.parent for group in problem.groups}
    placed = []
    for case in cases:
        group = groups[case.groups[0]]
        checks = _ungrouped_checks(case)._replace(
            worth=group.case_points or 0.0, needs_full_score=False
        )
        path = case.name
        is_apart = _needs_a_folder_each(len(group.cases), group.scoring, checks.worth, has_scores)
        is_apart |= group.name in parents  # DOMjudge overlooks the cases beside a folder.
        if is_apart and path not in groups and not path.startswith("sample/") and group.grading:
            failed, (least, most) = group.grading.failed_points, group.grading.allowed
            # The case's own folder must allow the group's scores, or just a pass's and a fail's.
            ends = (min(0, least), most) if has_scores else (checks.worth, failed)
            grading = Grading(failed_points=failed, allowed=(min(ends), max(ends)), flags=("min",))
            own = Group(path, checks.worth, cases=(), case_points=checks.worth, parent=group.name)
            groups[path] = replace(own, grading=grading)
            path += f"/{posixpath.basename(path)}"
        placed.append(Placed(path, case, checks))
    return Data(placed, list(groups.values()))


def _needs_a_folder_each(cases: int, scoring: Scoring, worth: float, has_scores: bool) -> bool:
    """Whether DOMjudge scores these cases rightly only if each is alone in a folder."""
    # It gives `accept_score` once a folder, and ignores a case with no score file.
    return cases > 1 and (has_scores or bool(worth and scoring != "all"))


class _Layout:
    """Places cases in folders, and records how each folder is graded.

    A method that makes a folder returns the points that the folder is worth.
    """

    def __init__(self, problem: Problem, cases: Sequence[Case], has_scores: bool) -> None:
        self._cases, self._has_scores = cases, has_scores
        self._own = {group.name: group for group in problem.groups}
        self._rounded: dict[str, list[float]] = {}  # The scores of each folder's inner ones.
        self.placed: list[Placed] = []
        self.groups: list[Group] = []  # One for each folder, the inner ones first.

    def score_secret(self, samples: set[str]) -> None:
        """Make `secret`, with a folder for each group that is worth one."""
        outermost = []
        for group in self._inner_groups(""):
            # `secret` adds up its folders, so a group that only adds up others needs no folder.
            is_a_mere_sum = group.scoring == "sum" and self._inner_groups(group.name)
            outermost += self._inner_groups(group.name) if is_a_mere_sum else [group]
        # A group that has only samples and no points would repeat the folder `sample`.
        useful = [
            group for group in outermost if group.points or self._cases_of(group).keys() - samples
        ]
        outermost = useful or outermost
        ungrouped = [case for case in self._cases if not case.groups and case.name not in samples]
        names = [posixpath.basename(group.name) for group in outermost]
        folders = _folders("secret", [*names, "ungrouped"] if ungrouped else names)
        points = list(map(self._convert, outermost, folders))  # This stops before `ungrouped`.
        if ungrouped:
            self.fill(folders[-1], [(case, _ungrouped_checks(case)) for case in ungrouped], "all")
        self._add_group(ROOT, "sum", [self._add_group("secret", "sum", points)])

    def fill(self, folder: str, cases: Sequence[tuple[Case, Checks]], scoring: Scoring) -> float:
        """Put cases in a folder. Those with different checks go to different folders inside."""
        # A mean of the inner folders' means would weigh the cases unequally, so shares are summed.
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
            return self._add_group(folder, scoring, points)
        ((checks, own),) = alike.items()
        is_apart = _needs_a_folder_each(len(own), scoring, checks.worth, self._has_scores)
        for number, case in enumerate(own, 1):
            label = safe_name(re.sub(r"^(sample|secret|tests)/", "", case.name))
            name = f"{str(number).zfill(len(str(len(own))))}-{label}"
            path = f"{folder}/{name}"
            if is_apart and not folder.startswith("sample"):
                self._add_group(path, "all", [checks.worth], checks.worth)
                path += f"/{name}"
            self.placed.append(Placed(path, case, checks))
        return self._add_group(folder, scoring, [checks.worth] * len(own), checks.worth)

    def _convert(self, group: Group, folder: str) -> float:
        """Make the folder for one of the problem's groups, with the cases that it needs first."""
        # Where no case can earn a part of its points, taking the least is also all or nothing.
        is_pass_fail = group.scoring == "pass-fail" or (
            group.scoring == "all" and not self._has_scores
        )
        inner = [] if is_pass_fail else self._inner_groups(group.name)
        held, needed = self._cases_of(group), self._cases_needed_by(group)
        own = [(case, self._checks(case, group, is_pass_fail)) for case in held.values()]
        if is_pass_fail:
            needed = {name: case for name, case in needed.items() if name not in held}
            # Where one failure loses all, needed cases that are checked alike can simply join.
            checks = own[0][1] if own else None
            if checks and all(
                _ungrouped_checks(c) == checks._replace(worth=0) for c in needed.values()
            ):
                own, needed = [(case, checks) for case in needed.values()] + own, {}
        body = f"{folder}/2-own" if needed else folder
        if inner:
            folders = _folders(body, [posixpath.basename(each.name) for each in inner])
            parts = list(map(self._convert, inner, folders))
            points = self._add_group(body, group.scoring, parts)
        else:
            points = self.fill(body, own, "all" if is_pass_fail else group.scoring)
            if group.points == math.inf:
                points = self._make_unbounded(body)
        if not needed:
            return points
        # DOMjudge counts what follows a failure, so the needs are worth all and the lesser counts.
        worth = points if points < math.inf else 0
        needs = [(case, _ungrouped_checks(case)._replace(worth=worth)) for case in needed.values()]
        self.fill(f"{folder}/1-needs", needs, "all")
        # If the points are unbounded, the needs are worth 0, so the two folders are summed.
        return self._add_group(folder, "all" if worth == points else "sum", [points], stops=True)

    def _checks(self, case: Case, group: Group, is_pass_fail: bool) -> Checks:
        """The checks of a case as a member of this group, with what it is worth there."""
        usual = group.points if group.case_points is None else group.case_points
        worth = group.points_by_case.get(case.name, usual)
        worth = group.points if group.scoring == "pass-fail" else worth
        name = group.name if group.spec else ""
        # An infinite worth means that the checker gives the points.
        return Checks(
            case.rules, case.validators, name, worth if worth < math.inf else 0, is_pass_fail
        )

    def _inner_groups(self, name: str) -> list[Group]:
        return [group for group in self._own.values() if group.parent == name]

    def _cases_of(self, group: Group) -> dict[str, Case]:
        """Its cases by name, with those of the groups inside it."""
        held = {case.name: case for case in self._cases if group.name in case.groups}
        for inner in self._inner_groups(group.name):
            held |= self._cases_of(inner)
        return held

    def _cases_needed_by(self, group: Group) -> dict[str, Case]:
        """The cases of the groups that it needs, directly or through others."""
        names = list(group.needs)
        for name in names:  # The list grows as we go.
            names += [further for further in self._own[name].needs if further not in names]
        held = {case for name in names for case in self._cases_of(self._own[name])}
        return {case.name: case for case in self._cases if case.name in held}

    def _add_group(
        self,
        folder: str,
        scoring: Scoring,
        parts: Sequence[float],
        worth: float = 0.0,
        stops: bool = False,
    ) -> float:
        """Record how a folder is graded. `parts` are the points of what it holds.

        `worth` is what a case in it earns. With `stops`, judging it ends at the first failure.
        """
        points, stops = COMBINE[scoring](parts), stops or scoring == "all"
        is_root = folder == ROOT
        parent = "" if is_root else posixpath.dirname(folder) or ROOT
        # problemtools rounds each folder's score, and the range must allow for that.
        as_rounded = rounded(COMBINE[scoring](self._rounded.get(folder, parts)))
        self._rounded.setdefault(parent, []).append(as_rounded)
        # A folder that earns anything must be accepted, or a judge may disregard its score.
        accepts_if_any = not (stops or is_root)
        flags = [_FLAG_OF[scoring], "first_error"]
        if is_root:
            flags.append("ignore_sample")
        if accepts_if_any:
            flags.append("accept_if_any_accepted")
        grading = Grading(
            stops_at_failure=stops,
            verdict="first_error",
            accepts_if_any=accepts_if_any,
            ignores_sample=is_root,
            allowed=(0, max(points, rounded(points), as_rounded)),
            flags=tuple(flags),
        )
        group = Group(folder, points, cases=(), scoring=scoring, case_points=worth, parent=parent)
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
