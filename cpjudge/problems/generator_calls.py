"""A generator's name with its arguments, as a case, `generators:` or `--generator` gives it."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

from cpjudge.errors import ProblemError, Warnings, did_you_mean
from cpjudge.model import Origin
from cpjudge.problems.problem import PLACEHOLDER, GeneratorCall, Problem
from cpjudge.problems.yaml_file import Field

STRATEGY = ".strategy.py"
_PLACEHOLDERS = ["{seed}", "{size}"]


def call_in(field: Field, problem: Problem, warnings: Warnings) -> GeneratorCall:
    """The call on a line of a YAML file."""
    if field.is_mapping:
        raise field.error("YAML reads this generator's line as keys and values. Put it in quotes.")
    origin = Origin(field.path, field.node.start_mark.line + 1)
    call = read_call(field.text(), problem, origin)
    if call.arguments[-2:-1] == (">",):  # A line pasted from a Polygon script ends so.
        message = "no shell runs this line, so the generator gets '>' as an argument."
        warnings.add(str(ProblemError(message, *origin)))
    return call


def read_call(text: str, problem: Problem, origin: Origin | None = None) -> GeneratorCall:
    """The call that text such as `tree -n {size}` means, among the problem's generators."""
    place = origin or ()  # The path and the line for an error, if there are any.
    try:
        # A name may have a space in it, so the whole text is tried first.
        is_one_name = _known_name(text, problem)
        typed, *arguments = [text] if is_one_name or not text.strip() else shlex.split(text)
    except ValueError as error:
        reason = str(error).lower()
        raise ProblemError(f"cannot split `{text}` ({reason}). Check its quotes.", *place) from None
    # PLACEHOLDER matches `{name}`, and also the escaped `{{name}}`, which has no "name" group.
    for found in (found for word in arguments for found in re.finditer(PLACEHOLDER, word)):
        if found["name"] and found[0] not in _PLACEHOLDERS:
            hint = did_you_mean(found[0].lower(), _PLACEHOLDERS) or " There are {seed} and {size}."
            raise ProblemError(
                f"a generator's line has no placeholder {found[0]}.{hint} For the text itself, "
                f"write {{{found[0]}}}.",
                *place,
            )
    name = _known_name(typed, problem)
    program = problem.generators.get(name)  # None for a strategy, or for the input spec.
    if not name:
        raise ProblemError(_unknown_generator_message(typed, problem), *place)
    if arguments and program is None:
        kind = "a Hypothesis strategy" if name in problem.strategies else "the input spec"
        raise ProblemError(f"'{name}' is {kind}, which takes no arguments. Remove them.", *place)
    line = text.strip() if arguments else name
    return GeneratorCall(name, line, program, tuple(arguments), origin)


def _known_name(typed: str, problem: Problem) -> str:
    """The generator that a name or a file's name means; empty if there is none."""
    names = _names(problem)
    if typed in names:
        return typed
    file = os.path.basename(typed)
    if file != typed and " " in typed and not os.path.exists(typed):
        return ""  # The slash is in an argument.
    stems = file, file.removesuffix(STRATEGY), file.removesuffix(".strategy"), Path(file).stem
    if " " in Path(file).suffix:
        return ""  # Arguments follow the file's name.
    return next((stem for stem in stems if stem in names), "")


def _names(problem: Problem) -> list[str]:
    names = [*problem.generators, *problem.strategies]
    return ["spec", *names] if problem.spec else names


def _unknown_generator_message(typed: str, problem: Problem) -> str:
    if typed == "spec":
        return "the generator 'spec' needs an input spec. Add 'input:' to judge.yaml."
    names = _names(problem)
    listing = f" The generators are {', '.join(names)}." if names else ""
    hint = did_you_mean(typed, names) or listing or " Name a file, or put one in generators/."
    return f"there is no generator called '{typed}'.{hint}"
