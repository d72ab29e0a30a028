"""The input spec: parse it, check inputs against it, draw inputs from it and shrink them.

Nothing here runs a process. Drawing, shrinking and guessing are loaded on first use.
"""

# Every name that is imported here is for other parts to use.
# ruff: noqa: F401
# mypy: implicit-reexport
from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from cpjudge.input_spec.check.reader import validate
from cpjudge.input_spec.check.tokens import InvalidInput
from cpjudge.input_spec.nodes import Spec
from cpjudge.input_spec.parse.layout import parse_spec

_ON_USE = {
    "draw.bounds": ("Extreme", "seen_ranges", "unreached"),
    "draw.probes": ("probed_bounds",),
    "draw.inputs": ("draw_input", "draw_shaped", "likely_size", "nearest_size", "size_range"),
    "draw.sizes": ("narrowed", "size_is_length", "sized_by_length", "widened"),
    "infer.guess": ("Guess", "NoGuess", "guess_spec", "quick_to_study"),
    "literals": ("Literals", "literals_in", "with_literals"),
    "neighbours": ("mutate",),
    "shrink.inputs": ("REDRAWS", "shrink_input"),
    "statement.reading": ("Statement", "Unreadable", "read_statement"),
}

if TYPE_CHECKING:
    from cpjudge.input_spec.draw.bounds import Extreme, seen_ranges, unreached
    from cpjudge.input_spec.draw.inputs import (
        draw_input,
        draw_shaped,
        likely_size,
        nearest_size,
        size_range,
    )
    from cpjudge.input_spec.draw.probes import probed_bounds
    from cpjudge.input_spec.draw.sizes import narrowed, size_is_length, sized_by_length, widened
    from cpjudge.input_spec.infer.guess import Guess, NoGuess, guess_spec, quick_to_study
    from cpjudge.input_spec.literals import Literals, literals_in, with_literals
    from cpjudge.input_spec.neighbours import mutate
    from cpjudge.input_spec.shrink.inputs import REDRAWS, shrink_input
    from cpjudge.input_spec.statement.reading import Statement, Unreadable, read_statement
else:

    def __getattr__(name):
        """Import the module that has this name, when the name is first used."""
        for module, names in _ON_USE.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
