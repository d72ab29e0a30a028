"""judge.yaml."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Final

from cpjudge.errors import ProblemError, Warnings, did_you_mean, shown_path
from cpjudge.model import Comparison, Language, Limits, NamedFiles, Protocol, Referee, Rules
from cpjudge.problems.graders import read_graders
from cpjudge.problems.listing import entries_of
from cpjudge.problems.personal import personal_environment, variable_names, with_languages_setting
from cpjudge.problems.problem import SETTINGS_FILES, Format, Problem
from cpjudge.problems.programs import no_program, read_program
from cpjudge.problems.units import parse_integer, parse_mib, parse_number, parse_seconds
from cpjudge.problems.yaml_file import Field, Fields, read_fields
from cpjudge.text import read_raw_blob

if TYPE_CHECKING:
    from cpjudge.groups import Group
    from cpjudge.input_spec import Spec

COMPARE_MODES: Final = ("tokens", "lines", "exact", "unordered-tokens", "unordered-lines")
PROTOCOLS: tuple[Protocol, ...] = ("testlib", "kattis", "cms")
REFEREE_KEYS = ("protocol", "args", "out_of")
MOST_PASSES = 1000

_COMPARISON_KEYS = ("compare", "tolerance", "ignore_case")
_SPEC_KEYS = ("input", "size", "require")
_KEYS = (
    *("name", "limits", *_COMPARISON_KEYS, "checker", "interactor", "validator", *_SPEC_KEYS),
    *("sandbox", "languages", "generators", "files", "groups", "grader", "passes"),
    *("environment", "reference"),
)
# A package has the rest in its own files.
PACKAGE_KEYS = ("limits", "languages", "sandbox", "environment", "reference", *_SPEC_KEYS)
_LIMITS = ("time", "memory", "output")
_SUSPICIOUS_SECONDS = 250  # From here on, a limit with no unit was probably meant as milliseconds.
_LONGEST_FILE_NAME = 255


def read_settings_file(root: Path, warnings: Warnings, keys: tuple[str, ...] = _KEYS) -> Fields:
    """The fields of the folder's judge.yaml; none if there is no such file."""
    paths = [root / name for name in SETTINGS_FILES if os.path.lexists(root / name)]
    if len(paths) > 1:
        raise ProblemError("there is a judge.yaml too. Keep one of the two.", paths[1])
    if not paths:
        for entry in entries_of(root):
            if entry.name.lower().removesuffix(".txt") in SETTINGS_FILES:
                warnings.add(f"{shown_path(Path(entry))} is not read. Rename it to judge.yaml.")
        return Fields()
    return read_settings(paths[0], keys)


def read_settings(path: Path, keys: tuple[str, ...] = _KEYS) -> Fields:
    try:
        return read_fields(path, keys)
    except ProblemError:
        # A top-level key such as `time_limit` gets a better remedy than other unknown keys do.
        for name, field in read_fields(path).items():
            if (limit := name.lower().removesuffix("limit").rstrip("_- ")) in _LIMITS:
                message = f"unknown key '{name}'. Write '{limit}:', indented below 'limits:'."
                raise field.error(message) from None
        raise


def settings_places(source: Path) -> list[Path]:
    """Where a source's own settings may lie: `a.yaml` and `a.yml` for `a.cpp`."""
    places = (source.parent / f"{source.stem}{Path(name).suffix}" for name in SETTINGS_FILES)
    return [place for place in places if place.name not in SETTINGS_FILES]


def own_settings(source: Path, warnings: Warnings) -> Path | None:
    """The source's own settings file, if it has one."""
    paths = filter(os.path.isfile, settings_places(source))
    found = [path for path in paths if holds_settings(path, warnings)]
    if len(found) > 1:
        raise ProblemError(f"{source.name} has {found[0].name} too. Keep one of the two.", found[1])
    return next(iter(found), None)


def holds_settings(path: Path, warnings: Warnings) -> bool:
    """Whether the file has an input spec, or only our keys. It may be cases, or another tool's."""
    try:
        fields = read_fields(path)
    except ProblemError:  # If the keys are ours, reading it as settings will report the mistake.
        text = read_raw_blob(path).text() if os.access(path, os.R_OK) else ""
        keys = set(re.findall(r"(?m)^(\w+):", text))
        return bool(keys) and keys.issubset(_KEYS)
    lines = fields.get("input")
    if "output" in fields or (lines and not (lines.is_list or lines.is_mapping)):
        return False
    unknown = [key for key in fields if key not in _KEYS]
    if not unknown or (lines and lines.is_list and any(e.is_mapping for e in lines.entries())):
        return True
    hint = did_you_mean(unknown[0], _KEYS)
    message = f"'{unknown[0]}' is no setting, so this file is not read.{hint}"
    warnings.add(fields[unknown[0]].warning(message))
    return False


def laid_over(own: Fields, shared: Fields) -> Fields:
    """A source's own settings, with those of the folder that they do not replace."""
    # The keys of one set refer to each other, so they are replaced together.
    sets = {"input": (*_SPEC_KEYS, "groups"), "compare": _COMPARISON_KEYS}
    replaced = {key for first, keys in sets.items() if first in own for key in keys}
    fields = Fields({key: field for key, field in shared.items() if key not in replaced} | own)
    if shared.flag("sandbox"):  # A file that came with a source must not lift it.
        fields["sandbox"] = shared["sandbox"]
    return fields


def new_problem(
    format: Format, name: str, languages: tuple[Language, ...], fields: Fields, warnings: Warnings
) -> Problem:
    """The problem that a judge.yaml describes, as yet with no solutions, cases or limits."""
    languages = tuple(
        each._replace(include=(*format.include, *each.include))
        if "{include}" in each.build
        else each
        for each in with_languages_setting(languages, fields)
    )
    if "name" in fields and not fields["name"].is_empty:
        name = " ".join(fields["name"].text().split())
    graders = [_path_in(entry, "grader") for entry in fields.entries("grader")]
    if folder := next(filter(Path.is_dir, graders), None):
        raise fields["grader"].error(f"'{folder.name}' is a folder. List the grader's files.")
    return Problem(
        name,
        format.root,
        limits=Limits(),
        rules=_rules(fields, languages, warnings),
        languages=languages,
        format=format,
        spec=_spec(fields),
        groups=_groups(fields),
        included=read_graders(graders, languages),
        validators=tuple(_referee(entry, languages) for entry in fields.entries("validator")),
        sandbox=fields.flag("sandbox"),  # False does not overrule `--sandbox`.
        environment=(*personal_environment(), *variable_names(fields)),
    )


def with_limits(problem: Problem, fields: Fields, warnings: Warnings) -> Problem:
    """The problem with the limits that judge.yaml gives, in place of those of its format."""
    given, usual = fields.fields("limits", _LIMITS), problem.limits
    limits = Limits(
        given.parsed("time", parse_seconds, usual.time_s),
        given.parsed("memory", parse_mib, usual.memory_mib),
        given.parsed("output", parse_mib, usual.output_mib),
    )
    if "time" not in given:
        return replace(problem, limits=limits)
    if (typed := given["time"].text()).isdigit() and limits.time_s >= _SUSPICIOUS_SECONDS:
        message = f"the time limit is {typed} seconds. Write {typed}ms or {typed}s to be clear."
        warnings.add(given["time"].warning(message))
    # A time that is given replaces any rule that derives the limit from the solutions.
    return replace(problem, limits=limits, time_rule=None)


def file_name(text: str) -> str:
    """The text, if it can name a file in a solution's own folder. Raises ValueError if not."""
    is_plain = text.isprintable() and "/" not in text and text not in ("", ".", "..")
    if not is_plain or len(text.encode()) > _LONGEST_FILE_NAME:
        raise ValueError("expected a file's name with no folder, such as input.txt.")
    return text


def _rules(fields: Fields, languages: tuple[Language, ...], warnings: Warnings) -> Rules:
    checker = _referee(fields["checker"], languages) if "checker" in fields else None
    interactor = _referee(fields["interactor"], languages) if "interactor" in fields else None
    if not 1 <= (passes := fields.parsed("passes", parse_integer, 1)) <= MOST_PASSES:
        raise fields["passes"].error(f"'passes' must be from 1 to {MOST_PASSES}.")
    if passes > 1 and not (checker or interactor):
        message = "each further pass gets its input from a checker or interactor. Add one."
        raise fields["passes"].error(message)
    rules = Rules(_comparison(fields), checker, interactor, _named_files(fields), passes)
    for key, field in fields.items():
        if key in _COMPARISON_KEYS and rules.decider:
            warnings.add(field.warning(f"'{key}' is not used: the {rules.decider} decides."))
    is_strict = "compare" in fields or ("ignore_case" in fields and not fields.flag("ignore_case"))
    return rules._replace(may_follow_statement=not is_strict)


def _comparison(fields: Fields) -> Comparison:
    # The one setting serves as both the absolute and the relative tolerance.
    tolerance = fields.parsed("tolerance", parse_number, default=None)
    ignore_case = fields.flag("ignore_case")
    found = Comparison(fields.choice("compare", COMPARE_MODES), tolerance, tolerance, ignore_case)
    if found.mode == "exact" and found.is_tolerant:
        raise fields["tolerance"].error(
            "'compare: exact' allows no tolerance. Remove one, or compare by tokens or lines."
        )
    return found


def _named_files(fields: Fields) -> NamedFiles:
    if (field := fields.get("files")) is None:
        return NamedFiles()
    names = {key: name.parsed(file_name) for key, name in field.fields(NamedFiles._fields).items()}
    if len(set(names.values())) < len(names):
        raise field.error("the input and the output have the same name. Give each its own.")
    if "interactor" in fields:
        raise field.error("an interactive solution uses stdin and stdout. Remove 'files'.")
    return NamedFiles(**names)


def _path_in(field: Field, role: str) -> Path:
    """The existing file or folder that the field names."""
    name = field.text()
    path = Path(os.path.abspath(field.path.parent / name))
    if not os.path.exists(path):
        hint = did_you_mean(path.name, [entry.name for entry in entries_of(path.parent)])
        hint = hint or " Give its path from the problem's folder."
        raise field.error(f"there is no {role} '{name}'.{hint}")
    return path


def _referee(field: Field, languages: tuple[Language, ...]) -> Referee:
    """The referee in `check.py`, or in `{program: check.py, protocol: kattis}` and the like."""
    # A validator gives no score, so it takes neither `out_of` nor the protocol `cms`.
    is_validator = field.name == "validator"
    options = field.options("protocol", "args") if is_validator else field.options(*REFEREE_KEYS)
    path = _path_in(options["program"], field.name)
    protocols = [each for each in PROTOCOLS if not (is_validator and each == "cms")]
    if not (out_of := options.parsed("out_of", parse_number, 1.0)):
        raise options["out_of"].error("'out_of' is the full score, so it must be above zero.")
    args = options["args"].words() if "args" in options else ()
    if not (found := read_program(path, languages)):
        raise no_program(path)
    return Referee(found[0], options.choice("protocol", protocols), args, out_of=out_of)


def _groups(fields: Fields) -> tuple[Group, ...]:
    if (section := fields.get("groups")) is None or section.is_empty:
        return ()
    from cpjudge.problems.groups import read_groups

    return read_groups(section, lambda conditions: _spec(fields, conditions))


def _spec(fields: Fields, conditions: Field | None = None) -> Spec | None:
    """The input spec, with a group's further conditions if there are any."""
    size, require = fields.get("size"), fields.get("require")
    if (lines := fields.get("input")) is None:
        if field := size or require or conditions:
            raise field.error(f"'{field.name}' refers to the input spec. Add 'input:' too.")
        return None
    from cpjudge.input_spec import parse_spec

    nodes = (field.node if field else None for field in (require, size, conditions))
    return parse_spec(lines.path, lines.node, *nodes)
