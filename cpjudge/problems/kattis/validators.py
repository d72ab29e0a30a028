"""What judges a package's outputs and inputs, given the arguments of a group or a case."""

from __future__ import annotations

import sys
from pathlib import Path

from cpjudge.errors import ProblemError, did_you_mean
from cpjudge.model import Comparison, Program, Referee, Rules
from cpjudge.problems.kattis.groups import ScoreFiles
from cpjudge.problems.kattis.metadata import VALIDATION_TIME_S
from cpjudge.problems.kattis.programs import SWITCHED_OFF, KattisPackage
from cpjudge.problems.listing import files_below
from cpjudge.problems.programs import ADD_A_LANGUAGE, holds_unknown_source
from cpjudge.problems.units import parse_number
from cpjudge.problems.yaml_file import Field
from cpjudge.text import reading

# Those of the format's languages that are not built in.
_OTHER_EXTENSIONS = """
    .a68 .adb .apl .cl .cob .cr .d .dart .erl .ex .f90 .forth .frt .fs .fth .hs .jl .lisp .lua .m
    .ml .mod .nim .odin .pas .php .pl .rb .rkt .scala .sh .sim .sno .ss .st .swift .ts .vb .zig
"""
_TOLERANCES = {
    "float_tolerance": ("absolute", "relative"),
    "float_absolute_tolerance": ("absolute",),
    "float_relative_tolerance": ("relative",),
}
_FLAGS = ["case_sensitive", "space_change_sensitive", *_TOLERANCES]


class Validators:
    """The package's validators, which each case gets with its own arguments."""

    def __init__(self, package: KattisPackage) -> None:
        self._metadata = package.metadata
        self._output, self._inputs = _output_validator(package), _input_validators(package)

    def rules(self, arguments: Field | None, files: ScoreFiles) -> Rules:
        """The rules for an output, with these arguments after those of problem.yaml."""
        metadata = self._metadata
        given = [field for field in (metadata.validator_flags, arguments) if field]
        words = [(word, field) for field in given for word in _words_for(self._output, field)]
        if self._output is None:
            return Rules(_comparison(words, metadata.legacy))
        args = tuple(word for word, _ in words)
        limits = metadata.validation_time_s, metadata.validation_memory_mib
        referee = Referee(self._output, "kattis", args, *limits)._replace(**files._asdict())
        if metadata.interactive:
            return Rules(interactor=referee, passes=metadata.passes)
        return Rules(checker=referee, passes=metadata.passes)

    def for_input(self, arguments: Field | None, case_args: tuple[str, ...]) -> tuple[Referee, ...]:
        """The input validators, each with its share of `arguments` and then the case's own."""
        referees = []
        for program in self._inputs:
            args: tuple[str, ...] = ()
            # A Checktestdata script would take an argument for the name of its input.
            if not is_checktestdata(program):
                args = (_words_for(program, arguments) if arguments else ()) + case_args
            referees.append(Referee(program, "kattis", args, VALIDATION_TIME_S))
        return tuple(referees)


def _output_validator(package: KattisPackage) -> Program | None:
    """The package's own validator; None if it uses the default one."""
    single, several = package.folder / "output_validator", package.folder / "output_validators"
    paths = [single] if package.members(single) else package.members(several)
    if package.metadata.legacy and not package.metadata.custom:
        if paths:
            package.warnings.add(
                "the output validator is not used, since problem.yaml lacks 'validation: custom'."
            )
        return None
    found = []
    for path in paths:
        if not path.name.endswith(SWITCHED_OFF) and (program := package.validator(path)):
            found.append(program)
        elif path == single or _is_program(path):
            raise ProblemError(f"this validator is in no known language. {ADD_A_LANGUAGE}", path)
        elif holds_unknown_source(path):
            package.warnings.add(f"output_validators/{path.name} is not run: it is not a program.")
    if len(found) > 1:
        fault = "several output validators are not supported."
        raise ProblemError(f"{fault} Keep one, or join them in one program.", several)
    if not found and package.metadata.custom:
        home = "output_validators/" if package.metadata.legacy else "output_validator/"
        message = f"this problem needs its own output validator, but there is none in {home}."
        raise ProblemError(message, package.folder / "problem.yaml")
    return found[0] if found else None


def _is_program(path: Path) -> bool:
    """Whether other judges would run it, so that an output is not right until it agrees."""
    names = files_below(path) if path.is_dir() else [path.name]
    is_source = any(Path(name).suffix in _OTHER_EXTENSIONS.split() for name in names)
    return is_source and not path.name.endswith(SWITCHED_OFF)


def _input_validators(package: KattisPackage) -> list[Program]:
    """The package's input validators. One that cannot be run gets a warning."""
    found: list[Program] = []
    for folder in ("input_validators", "input_format_validators"):
        for path in package.members(package.folder / folder):
            if path.name.endswith(SWITCHED_OFF):
                continue
            inside = package.members(path) if path.is_dir() else [path]
            if len(inside) == 1 and inside[0].suffix == ".ctd" and inside[0].is_file():
                if script := _from_checktestdata(package, inside[0]):
                    found.append(script)
            elif program := package.validator(path):
                found.append(program)
            elif holds_unknown_source(path):
                kind = "VIVA" if path.suffix == ".viva" else "its language"
                package.warnings.add(f"{folder}/{path.name} is not run: {kind} is not supported.")
    return found


def _from_checktestdata(package: KattisPackage, path: Path) -> Program | None:
    """The script as a Python program that stands alone, and exits as the format asks."""
    most_digits = sys.get_int_max_str_digits()
    from checktestdata.parser import parse
    from checktestdata.tokenizer import tokenize

    sys.set_int_max_str_digits(most_digits)  # The import lifts this guard for the whole process.
    with reading(path):
        script = package.with_constants(path.read_bytes(), path)
    try:
        source = parse(tokenize(script)).python_code(standalone=True)
    except Exception as error:  # The library raises several kinds for a script that it cannot read.
        package.warnings.add(f"{path.parent.name}/{path.name} is not run: {error}")
        return None
    python = next(language for language in package.languages if language.name == "python")
    return Program(path.name, python, (("validate.py", source.encode()),), ("validate.py",))


def is_checktestdata(validator: Program) -> bool:
    return validator.name.endswith(".ctd")


def arguments_in(field: Field) -> tuple[str, ...]:
    """The field's arguments: a list as it is, or a string split at whitespace with no quoting."""
    if field.is_list:
        return tuple(entry.text_or_empty() for entry in field.entries())
    return tuple(field.text_or_empty().split())


def _words_for(program: Program | None, field: Field) -> tuple[str, ...]:
    """The arguments for one validator, where a mapping may address each by name."""
    if not field.is_mapping:
        return arguments_in(field)
    by_name: dict[str, Field] = field.fields()
    # `{name: NAME, flags: FLAGS}` is another way to write `{NAME: FLAGS}`.
    if "name" in by_name and by_name.keys() <= {"name", "flags"}:
        by_name = {by_name["name"].text(): by_name["flags"]} if "flags" in by_name else {}
    # The default validator has no program and no name, so it takes the first entry.
    names = [program.name, Path(program.name).stem] if program else list(by_name)
    return next((arguments_in(by_name[name]) for name in names if name in by_name), ())


def _comparison(words: list[tuple[str, Field]], legacy: bool) -> Comparison:
    """What the default validator does with these flags. Each comes with its place in a file."""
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
        number, _ = next(rest, ("", field))
        try:
            tolerances |= dict.fromkeys(_TOLERANCES[word], parse_number(number))
        except ValueError as error:
            raise field.error(f"{word}: {error}") from None
    return Comparison(
        mode="spacing" if "space_change_sensitive" in switches else "tokens",
        absolute_tolerance=tolerances.get("absolute"),
        relative_tolerance=tolerances.get("relative"),
        ignore_case="case_sensitive" not in switches,
    )
