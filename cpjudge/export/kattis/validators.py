"""The package's validators, and the flags that each folder gives them.

A program that follows the format's protocol goes in as it is. Any other runs behind
`shipped/adapter.py`. Where folders are checked differently, a flag names the folder's variant.
"""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from cpjudge.errors import Warnings
from cpjudge.export import standalone
from cpjudge.export.kattis.data import Checks, Data, distinct_names
from cpjudge.export.kattis.programs import built_together, python_script, validator_files
from cpjudge.model import Comparison, Program, Referee, Rules
from cpjudge.problems.problem import Problem

T = TypeVar("T", bound=Hashable)

_USUAL = "any"  # The variant for an input that is in no particular folder.
_PORTABLE = ("c", "cpp", "python", "pypy", "scripts")
_ACCEPTS_ALL = b"import sys\n\nsys.exit(42)  # The problem has no rules for its inputs.\n"


class Validators(NamedTuple):
    programs: dict[str, dict[str, bytes]]  # The files of each, by its name.
    flags: dict[str, str]  # By folder. The folder "" is for all of them.


def may_give_scores(rules: Rules) -> bool:
    """Whether the checker or interactor may give scores. DOMjudge refuses one declared to."""
    return any(each.may_give_scores for each in (rules.checker, rules.interactor) if each)


def input_validators(problem: Problem, data: Data, warnings: Warnings) -> Validators:
    """The input validators: one for the input spec, and one for each of the problem's own."""
    usual = problem.validators, ""  # A variant is some validators and the name of a group.
    variants, flags = _variants(data, usual, lambda checks: (checks.validators, checks.group))
    programs: list[tuple[str, dict[str, bytes]]] = []
    if problem.spec:
        by_group = {group.name: group.spec for group in problem.groups}
        specs = {name: by_group.get(group) or problem.spec for name, (_, group) in variants.items()}
        programs.append(("input_spec", validator_files(standalone.spec_validator(specs))))
    for program in dict.fromkeys(each.program for own, _ in variants.values() for each in own):
        # How each variant calls this program, or None if it does not.
        uses = {
            name: next((each for each in own if each.program == program), None)
            for name, (own, _) in variants.items()
        }
        # With no flags, there is one variant for all folders.
        if not flags and (only := uses[_USUAL]) and _fits_as_it_is(only) and not only.args:
            files = validator_files(program)
        else:
            files = _adapted("input", uses, [program])
        programs.append((_stem(program), files))
    if not programs:
        warnings.add("the format needs an input validator, so this one accepts every input.")
        programs.append(("accept_all", {"accept_all.py": _ACCEPTS_ALL}))
    names = distinct_names(name for name, _ in programs)
    if flags:
        flags.setdefault("secret", _USUAL)
    return Validators(dict(zip(names, (files for _, files in programs), strict=True)), flags)


def output_validator(
    problem: Problem, data: Data, has_scores: bool, interactor_writes: bool, warnings: Warnings
) -> Validators:
    """One output validator for all of the rules; or none, with flags for the default one."""

    def for_output(checks: Checks) -> Checks:
        """The checks without what cannot change the decision on an output."""
        if has_scores:
            return Checks(
                checks.rules,
                validators=(),
                group="",
                worth=checks.worth,
                needs_full_score=checks.needs_full_score,
            )
        return Checks(_without_unused_scoring(checks.rules), validators=())

    variants, flags = _variants(data, for_output(Checks(problem.rules, validators=())), for_output)
    rules = {name: checks.rules for name, checks in variants.items()}
    # With no checker or interactor, the default validator will do if it can compare in each way.
    if not any(each.programs for each in rules.values()):
        words = {name: _default_flags(each.comparison) for name, each in rules.items()}
        if None not in words.values():
            named = flags or {"": _USUAL}
            return Validators({}, {folder: words[name] or "" for folder, name in named.items()})
    settings = {}  # What the adapter reads for each variant.
    for name, checks in variants.items():
        own = checks.rules
        if not own.decider:
            warnings.add(
                "the format's own comparison will not do, so the package has the judge's. That "
                f"compares by {own.comparison.mode}, and needs Python 3.11 where it runs."
            )
            rules[name] = own._replace(checker=standalone.comparison_checker(own.comparison))
        settings[name] = {
            "checker": rules[name].checker,
            "interactor": own.interactor,
            "compares": not own.decider,
            "interactor_writes": interactor_writes,
            "fixed_passes": own.passes if own.has_fixed_passes else 1,
            "plain_passes": own.plain_passes,
            "worth": checks.worth if has_scores else None,
            "needs_full_score": checks.needs_full_score,
        }
    usual = rules[_USUAL]
    first, *others = filter(None, (usual.checker, usual.interactor))
    # One referee that is the same for all folders may need no adapter.
    if not (flags or others) and _can_judge_alone(first, usual):
        files = validator_files(first.program)
        return Validators({_stem(first.program): files}, {"": " ".join(first.args)})
    programs = [program for each in rules.values() for program in each.programs]
    return Validators({_stem(first.program): _adapted("output", settings, programs)}, flags)


def _can_judge_alone(referee: Referee, rules: Rules) -> bool:
    """Whether the only checker or interactor decides the same without the adapter."""
    # The judge takes a checker's failed `assert` for a rejection, and the format for an error.
    sources = (text for name, text in referee.program.files if name.endswith(".py"))
    may_assert = any(re.search(rb"\bassert\b|AssertionError", text) for text in sources)
    if may_assert and referee is rules.checker and not standalone.is_ours(referee.program):
        return False
    if referee.args and rules.passes > 1:  # The draft has no place for them that DOMjudge reads.
        return False
    return _fits_as_it_is(referee) and not may_give_scores(rules)


def rules_differ(data: Data) -> bool:
    """Whether some folders' outputs are checked in another way than others'."""
    return len({_without_unused_scoring(placed.checks.rules) for placed in data.cases}) > 1


def _variants(
    data: Data, usual: T, key: Callable[[Checks], T]
) -> tuple[dict[str, T], dict[str, str]]:
    """Name each different `key` among the folders' checks. The one equal to `usual` is `any`.

    Returns the keys by name, and the names by folder. With a single key, the latter is empty.
    """
    keys = {placed.folder: key(placed.checks) for placed in data.cases}
    if len(set(keys.values())) == 1:
        return {_USUAL: next(iter(keys.values()))}, {}
    folders = {usual: _USUAL}  # Any other key is named after the first folder that has it.
    for folder, each in keys.items():
        folders.setdefault(each, folder.removeprefix("secret/"))
    names = dict(zip(folders, distinct_names(folders.values()), strict=True))
    name_by_folder = {folder: names[each] for folder, each in keys.items()}
    return {name: each for each, name in names.items()}, name_by_folder


def _adapted(
    validates: str, variants: Mapping[str, Any], programs: Iterable[Program]
) -> dict[str, bytes]:
    """The programs behind the adapter. `variants` become its settings."""
    adapter = standalone.shipped_files("adapter", "adapter.py")
    adapter["run"] = python_script("adapter.py")
    files, commands = built_together(list(programs), [*adapter, "adapter.json"])

    def as_json(value: Any) -> Any:
        """The nested settings, with each referee as what the adapter needs to run it."""
        if isinstance(value, dict):
            return {key: as_json(each) for key, each in value.items()}
        if not isinstance(value, Referee):
            return value
        program = value.program
        own = {key: getattr(value, key) for key in ("protocol", "args", "scores", "out_of")}
        return own | {
            "name": program.name,
            "command": commands[program],
            # These patterns in stderr tell a crash from a rejection, which exits the same way.
            "uncaught": program.language.uncaught,
            # If true, the adapter runs it in the validator's own folder.
            "opens_files": validates == "input" or bool(program.working_files),
        }

    settings = {"validates": validates, "variants": as_json(dict(variants))}
    return files | adapter | {"adapter.json": (json.dumps(settings, indent=1) + "\n").encode()}


def _default_flags(comparison: Comparison) -> str | None:
    """The flags that make the default validator compare so; None if it cannot."""
    if comparison.mode not in ("tokens", "spacing"):
        return None
    words = [] if comparison.ignore_case else ["case_sensitive"]
    if comparison.mode == "spacing":
        words.append("space_change_sensitive")
    tolerances = {
        "float_absolute_tolerance": comparison.absolute_tolerance,
        "float_relative_tolerance": comparison.relative_tolerance,
    }
    if len(set(tolerances.values())) == 1:  # One flag sets both.
        tolerances = {"float_tolerance": comparison.absolute_tolerance}
    words += [f"{name} {value!r}" for name, value in tolerances.items() if value is not None]
    return " ".join(words)


def _without_unused_scoring(rules: Rules) -> Rules:
    """The rules without the settings for a score that is never given, so that they are equal."""
    if may_give_scores(rules):
        return rules
    checker, interactor = (
        referee._replace(scores="share", out_of=1.0, least_score=0.0)
        if referee and referee.protocol == "kattis"
        else referee
        for referee in (rules.checker, rules.interactor)
    )
    return rules._replace(checker=checker, interactor=interactor)


def _fits_as_it_is(referee: Referee) -> bool:
    """Whether every judge can build it, call it, and give it its arguments as flags."""
    is_portable = referee.protocol == "kattis" and referee.program.language.name in _PORTABLE
    # Flags are one string that is split at spaces, so no argument may be empty or hold any.
    return is_portable and all([word] == word.split() for word in referee.args)


def _stem(program: Program) -> str:
    return next(distinct_names([posixpath.splitext(program.name)[0]]))
