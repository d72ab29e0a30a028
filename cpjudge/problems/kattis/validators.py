"""What judges a package's outputs and inputs, given the arguments of a group or a case."""

from __future__ import annotations

from pathlib import Path

from cpjudge.errors import ProblemError, did_you_mean
from cpjudge.model import Comparison, Program, Referee, Rules
from cpjudge.problems.kattis.programs import Package, members, read_validator
from cpjudge.problems.programs import ADD_A_LANGUAGE, holds_unknown_source
from cpjudge.problems.units import parse_number
from cpjudge.problems.yaml_file import Field

_TOLERANCES = {
    "float_tolerance": ("absolute", "relative"),
    "float_absolute_tolerance": ("absolute",),
    "float_relative_tolerance": ("relative",),
}
_FLAGS = ["case_sensitive", "space_change_sensitive", *_TOLERANCES]


def output_validator(package: Package) -> Program | None:
    """The package's own validator; None if it uses the default one."""
    single = package.folder / "output_validator"
    paths = (
        [single]
        if members(package, single)
        else members(package, package.folder / "output_validators")
    )
    if package.metadata.legacy and not package.metadata.custom:
        if paths:
            package.warnings.append(
                "the output validator is not used, since problem.yaml lacks 'validation: custom'."
            )
        return None
    programs = {path: read_validator(package, path) for path in paths}
    for path, program in programs.items():
        if program is None and (path == single or holds_unknown_source(path)):
            raise ProblemError(f"this validator is in no known language. {ADD_A_LANGUAGE}", path)
    found = [program for program in programs.values() if program]
    if len(found) > 1:
        raise ProblemError(
            "several output validators are not supported. Keep one, or join them in one program.",
            paths[0].parent,
        )
    if not found and package.metadata.custom:
        home = "output_validators/" if package.metadata.legacy else "output_validator/"
        raise ProblemError(
            f"this problem needs its own output validator, but there is none in {home}.",
            package.folder / "problem.yaml",
        )
    return found[0] if found else None


def input_validators(package: Package) -> list[Program]:
    found: list[Program] = []
    for folder in ("input_validators", "input_format_validators"):
        for path in members(package, package.folder / folder):
            if program := read_validator(package, path):
                found.append(program)
            elif holds_unknown_source(path):
                kind = {".ctd": "Checktestdata", ".viva": "VIVA"}.get(path.suffix, "its language")
                package.warnings.append(
                    f"{folder}/{path.name} is not run: {kind} is not supported."
                )
    return found


def rules_of(package: Package, validator: Program | None, arguments: Field | None) -> Rules:
    given = [field for field in (package.metadata.validator_flags, arguments) if field]
    if validator is None:
        words = [(word, field) for field in given for word in _words_for(None, field)]
        return Rules(_comparison(words, package.metadata.legacy))
    args = tuple(word for field in given for word in _words_for(validator, field))
    referee = Referee(validator, "kattis", args)
    return Rules(interactor=referee) if package.metadata.interactive else Rules(checker=referee)


def validators_of(
    programs: list[Program], arguments: Field | None, case_args: tuple[str, ...]
) -> tuple[Referee, ...]:
    return tuple(
        Referee(
            program, "kattis", (_words_for(program, arguments) if arguments else ()) + case_args
        )
        for program in programs
    )


def arguments_in(field: Field) -> tuple[str, ...]:
    """A list as it is; a string split at whitespace, with no quoting."""
    if field.is_list:
        return tuple(item.text() if item.node.value else "" for item in field.items())
    return tuple(field.text().split()) if field.node.value else ()


def _words_for(program: Program | None, field: Field) -> tuple[str, ...]:
    """The arguments for one validator, where a mapping may address each by name."""
    if not field.is_mapping:
        return arguments_in(field)
    by_name = field.fields()
    if "name" in by_name and by_name.keys() <= {"name", "flags"}:
        by_name = {by_name["name"].text(): by_name["flags"]} if "flags" in by_name else {}
    names = [program.name, Path(program.name).stem] if program else list(by_name)
    return next((arguments_in(by_name[name]) for name in names if name in by_name), ())


def _comparison(words: list[tuple[str, Field]], legacy: bool) -> Comparison:
    switches: set[str] = set()
    tolerances: dict[str, float] = {}
    rest = iter(words)
    for word, field in rest:
        if word not in _FLAGS:
            hint = did_you_mean(word, _FLAGS) or f" It has {', '.join(_FLAGS)}."
            raise field.error(f"the default output validator has no flag '{word}'.{hint}")
        if word not in _TOLERANCES:
            switches.add(word)
            continue
        # In legacy packages a group's flags follow the problem's, and the last one counts.
        if not legacy and tolerances.keys() & _TOLERANCES[word]:
            raise field.error(f"'{word}' sets a tolerance that is set already. Keep one.")
        try:
            tolerances |= dict.fromkeys(_TOLERANCES[word], parse_number(next(rest, ("",))[0]))
        except ValueError as error:
            raise field.error(f"{word}: {error}") from None
    return Comparison(
        mode="spacing" if "space_change_sensitive" in switches else "tokens",
        absolute_tolerance=tolerances.get("absolute"),
        relative_tolerance=tolerances.get("relative"),
        ignore_case="case_sensitive" not in switches,
    )
