"""A scoring package's folders as groups, by the rules of the legacy or the 2025-09 format."""

from __future__ import annotations

import math
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Final, Literal, NamedTuple

from cpjudge.errors import ProblemError, did_you_mean
from cpjudge.groups import Grading, Group, Scoring
from cpjudge.model import Origin, Program
from cpjudge.problems.kattis.programs import KattisPackage
from cpjudge.problems.units import parse_number
from cpjudge.problems.yaml_file import Field, Fields
from cpjudge.scoring import COMBINE, shown_points

ROOT = "data"
LEGACY_KEYS = {"grading", "grader_flags", "accept_score", "reject_score", "range"}
CURRENT_KEYS = {"max_score", "score_aggregation", "require_pass", "static_validation_score"}
GRADER_FLAGS: dict[str, Scoring] = {"sum": "sum", "avg": "each", "min": "all", "max": "best"}
_AGGREGATIONS: dict[str, Scoring] = {"pass-fail": "pass-fail", "sum": "sum", "min": "all"}
_VERDICT_FLAGS: Final = ("worst_error", "first_error", "always_accept")

# What each folder's own file says, by the folder's path in `data/`, which itself has the path "".
Settings = Mapping[str, Fields]


class ScoreFiles(NamedTuple):
    """What the output validator may write for one case. These are fields of a `Referee`."""

    scores: Literal["optional", "required", "refused", "ignored"] = "ignored"
    out_of: float = math.inf
    least_score: float = 0.0


def read_groups(
    package: KattisPackage, cases: Sequence[str], settings: Settings
) -> tuple[list[Group], dict[str, ScoreFiles]]:
    """The groups, and what the validator may write for each case."""
    metadata, keys = package.metadata, {key for own in settings.values() for key in own}
    if "scoring" in keys:
        package.warnings.add("the groups' 'scoring' key is from a draft, and is ignored.")
    # Drafts of the newer format had the legacy keys, and problemtools still reads them so.
    if not metadata.legacy and (keys & CURRENT_KEYS or not keys & LEGACY_KEYS):
        groups = _current_groups(package, cases, settings)
        return groups, {name: _score_files(group) for group in groups for name in group.cases}
    # The groups are legacy ones. A draft's validator may give scores; a legacy one must or cannot.
    files = ScoreFiles("optional", least_score=-math.inf)
    if metadata.legacy:
        files = files._replace(scores="required" if metadata.has_score_files else "refused")
    groups = _legacy_groups(package, "", cases, settings, files)
    root_grading = groups[0].grading
    if root_grading and root_grading.ignores_sample:
        groups = [replace(g, is_shown=False) if g.name == "sample" else g for g in groups]
    return groups, dict.fromkeys(cases, files)


def inherited(settings: Settings, folder: str) -> Fields:
    """A folder's own settings, with those of the folders above it."""
    above = inherited(settings, posixpath.dirname(folder)) if folder else Fields()
    return Fields(above | settings.get(folder, {}))


def signed_number(text: str) -> float:
    """A number that may be negative or infinite. Raises ValueError."""
    size = text.removeprefix("-").removeprefix("+")
    number = math.inf if size.lower() in ("inf", ".inf") else parse_number(size)
    return -number if text.startswith("-") else number


def _legacy_groups(
    package: KattisPackage, folder: str, cases: Sequence[str], settings: Settings, files: ScoreFiles
) -> list[Group]:
    """The folder's group, and then all those inside it. `cases` are all that lie below it."""
    own, below = [], dict[str, list[str]]()
    for name in cases:
        first, slash, _ = name.removeprefix(folder).lstrip("/").partition("/")
        if slash:
            below.setdefault(posixpath.join(folder, first), []).append(name)
        else:
            own.append(name)
    inner = [_legacy_groups(package, path, names, settings, files) for path, names in below.items()]
    fields = Fields(inherited(settings, folder) | package.metadata.grading)
    grading, scoring = _grading(package, fields, is_root=not folder)
    worth = fields.parsed("accept_score", _finite, 1.0)
    # `best` has the most that each part can earn. A validator's own scores have no bound.
    best = [math.inf if files.scores == "required" else worth for _ in own]
    counted = inner[-1:] if grading.ignores_sample else inner  # `secret` comes after `sample`.
    best += [groups[0].points for groups in counted]  # Each list starts with its outermost group.
    # With a custom grader, or a validator that may give any score in `range`, only that range
    # bounds the points. Otherwise COMBINE joins the parts by sum, mean, least or greatest.
    fills_range = files.scores == "optional" and "range" in fields and "accept_score" not in fields
    most = math.inf if grading.program or fills_range else COMBINE[scoring](best)
    _, top_of_range = grading.allowed
    points = min(most, top_of_range)
    # An export gives each case a folder of its own name, which is not worth a column.
    wrappers = {
        path for path, names in below.items() if names == [f"{path}/{posixpath.basename(path)}"]
    }
    group = Group(
        folder or ROOT,
        points,
        tuple(own),
        scoring,
        case_points=worth,
        parent=(posixpath.dirname(folder) or ROOT) if folder else "",
        grading=grading,
        # A group gets a column if it has cases itself, unless they are samples worth nothing.
        is_shown=bool(own or wrappers) and (folder != "sample" or points != 0),
    )
    others = (each for groups in inner for each in groups)
    return [group, *(replace(g, is_shown=False) if g.name in wrappers else g for g in others)]


def _grading(package: KattisPackage, fields: Fields, is_root: bool) -> tuple[Grading, Scoring]:
    """A legacy group's rules. Of several flags of one kind, the last counts."""
    flags = fields["grader_flags"].text_or_empty().split() if "grader_flags" in fields else []
    scorings = [GRADER_FLAGS[flag] for flag in flags if flag in GRADER_FLAGS]
    verdicts = [known for flag in flags for known in _VERDICT_FLAGS if flag == known]
    is_custom = fields.choice("grading", ("default", "custom")) == "custom"
    on_reject = fields.choice("on_reject", ("break", "continue", "first_error", "grade"))
    grading = Grading(
        stops_at_failure=on_reject in ("break", "first_error"),
        failed_points=fields.parsed("reject_score", _finite, 0.0),
        verdict=verdicts[-1] if verdicts else "worst_error",
        accepts_if_any="accept_if_any_accepted" in flags,
        ignores_sample=is_root and "ignore_sample" in flags,
        allowed=fields.parsed("range", _range, Grading().allowed),
        program=_grader(package, fields["grading"]) if is_custom else None,
        flags=tuple(flags),
    )
    return grading, scorings[-1] if scorings else "sum"


def _range(text: str) -> tuple[float, float]:
    ends = [signed_number(word) for word in text.split()]
    if len(ends) != 2 or ends[0] > ends[1]:
        raise ValueError("expected the least and the greatest score, as in '0 100'.")
    return ends[0], ends[1]


def _finite(text: str) -> float:
    if not math.isfinite(number := signed_number(text)):
        raise ValueError("this must be finite.")
    return number


def _grader(package: KattisPackage, asked: Field) -> Program:
    found = list(filter(None, map(package.validator, package.members(package.folder / "graders"))))
    if len(found) != 1:
        raise asked.error(f"'grading: custom' needs one program in graders/, not {len(found)}.")
    return found[0]


def _current_groups(
    package: KattisPackage, cases: Sequence[str], settings: Settings
) -> list[Group]:
    """`sample` and `secret`, if they have cases, and then the groups in `secret`."""
    by_folder: dict[str, list[str]] = {}
    for name in cases:
        top, second, *_ = name.split("/")
        # A folder in `secret` is a group only if it has a settings file.
        is_in_group = top == "secret" and f"{top}/{second}" in settings
        by_folder.setdefault(f"{top}/{second}" if is_in_group else top, []).append(name)
    names = [name for name in by_folder if "/" in name]
    if names and "secret" in by_folder:
        raise ProblemError(
            f"'{by_folder['secret'][0]}' is in no group, but '{names[0]}' is one. Put every "
            "case in a folder that has a test_group.yaml, or none.",
            package.folder / "data/secret",
        )
    for folder, fields in settings.items():
        if "secret" not in (folder, posixpath.dirname(folder)):
            for key in ("max_score", "score_aggregation", "require_pass"):
                if key in fields:
                    raise fields[key].error(f"'{key}' belongs in secret, or in one of its groups.")
    groups: list[Group] = []
    for name in ("secret", *names):
        fields = settings.get(name, Fields())
        group = _current_group(package, name, by_folder.get(name, []), fields)
        needs = _needs(fields, earlier=[each.name for each in groups[1:]])  # `secret` is first.
        if name != "secret":  # A group needs what secret does.
            needs = [*groups[0].needs, *needs]
        # A need of a folder that has no cases is dropped.
        groups.append(replace(group, needs=tuple(need for need in needs if need in by_folder)))
    secret, *inner = groups
    if inner and secret.scoring != "pass-fail":
        most = COMBINE[secret.scoring]([each.points for each in inner])
        if most > secret.points + 1e-6:  # The margin allows for rounding.
            raise ProblemError(
                f"the groups come to {shown_points(most)} points, but secret's 'max_score' is "
                f"{shown_points(secret.points)}. Make them agree.",
                *(secret.origin or ()),
            )
    is_needed = any("sample" in each.needs for each in groups)
    sample = Group("sample", 0, tuple(by_folder.get("sample", ())), "pass-fail", is_shown=is_needed)
    return [each for each in (sample, *groups) if each.cases or (each is secret and inner)]


def _current_group(package: KattisPackage, name: str, cases: list[str], fields: Fields) -> Group:
    """`secret` or a group in it, without what it needs."""
    is_top = name == "secret"
    points = 100.0 if is_top else math.inf
    origin = Origin(package.folder / "data" / name / "test_group.yaml")
    if field := fields.get("max_score"):
        points = math.inf if field.text() == "unbounded" else field.parsed(parse_number)
        origin = field.origin
    scoring: Scoring = "sum" if is_top else "pass-fail"
    if field := fields.get("score_aggregation"):
        scoring = _AGGREGATIONS[field.choice(_AGGREGATIONS)]
    has_validator = package.metadata.custom or (package.folder / "output_validator").is_dir()
    # Unbounded points can only come from the scores that a validator gives.
    if points == math.inf and (scoring == "pass-fail" or (cases and not has_validator)):
        raise ProblemError(f"'{name}' needs a number as its 'max_score'.", *origin)
    worth = points  # What one case earns. Cases that are summed share the points evenly.
    if cases and scoring == "sum":
        worth = (points - fields.parsed("static_validation_score", parse_number, 0)) / len(cases)
    group = Group(name, points, tuple(cases), scoring, case_points=worth, origin=origin)
    return replace(group, parent="" if is_top else "secret", is_shown=bool(cases))


def _needs(fields: Fields, earlier: list[str]) -> list[str]:
    """The groups under `require_pass`. Each must be `sample`, or one of `earlier`."""
    needs = []
    for entry in fields.entries("require_pass"):
        if (name := entry.text().rstrip("/")) not in ("sample", *earlier):
            hint = did_you_mean(name, ["sample", *earlier])
            raise entry.error(f"'{name}' is neither sample nor an earlier group.{hint}")
        needs.append(name)
    return needs


def _score_files(group: Group) -> ScoreFiles:
    """What the validator may write for the cases of a group in the 2025-09 format."""
    if (worth := group.case_points) is None:  # Samples give no points.
        return ScoreFiles()
    if group.scoring == "pass-fail":
        return ScoreFiles("refused", worth)
    return ScoreFiles("required" if worth == math.inf else "optional", worth)
