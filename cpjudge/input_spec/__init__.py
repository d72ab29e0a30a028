"""The input spec: parse it, check inputs against it, draw inputs from it and shrink them.

Nothing here runs a process. Drawing, shrinking and guessing are loaded on first use.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from cpjudge.input_spec.check.reader import validate
from cpjudge.input_spec.check.tokens import InvalidInput
from cpjudge.input_spec.nodes import Spec
from cpjudge.input_spec.parse.layout import parse_spec

__all__ = [
    "REDRAWS",
    "Extreme",
    "Guess",
    "InvalidInput",
    "Literals",
    "NoGuess",
    "Spec",
    "draw_input",
    "draw_shaped",
    "guess_spec",
    "literals_in",
    "mutate",
    "narrowed",
    "nearest_size",
    "parse_spec",
    "quick_to_study",
    "shrink_input",
    "size_is_length",
    "size_range",
    "sized_by_length",
    "unreached",
    "validate",
    "widened",
    "with_literals",
]

_ON_USE = {
    "draw.bounds": ("Extreme", "unreached"),
    "draw.inputs": ("draw_input", "draw_shaped", "nearest_size", "size_range"),
    "draw.sizes": ("narrowed", "size_is_length", "sized_by_length", "widened"),
    "infer.guess": ("Guess", "NoGuess", "guess_spec", "quick_to_study"),
    "literals": ("Literals", "literals_in", "with_literals"),
    "neighbours": ("mutate",),
    "shrink.inputs": ("REDRAWS", "shrink_input"),
}

if TYPE_CHECKING:
    from cpjudge.input_spec.draw.bounds import Extreme, unreached
    from cpjudge.input_spec.draw.inputs import draw_input, draw_shaped, nearest_size, size_range
    from cpjudge.input_spec.draw.sizes import narrowed, size_is_length, sized_by_length, widened
    from cpjudge.input_spec.infer.guess import Guess, NoGuess, guess_spec, quick_to_study
    from cpjudge.input_spec.literals import Literals, literals_in, with_literals
    from cpjudge.input_spec.neighbours import mutate
    from cpjudge.input_spec.shrink.inputs import REDRAWS, shrink_input
else:

    def __getattr__(name):
        for module, names in _ON_USE.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
