"""The input spec: parse it, check inputs against it, draw inputs from it and shrink them.

Nothing here runs a process. Drawing and shrinking are loaded on first use.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from cpjudge.spec.nodes import Spec
from cpjudge.spec.parsing import parse_spec
from cpjudge.spec.tokens import InvalidInput
from cpjudge.spec.validation import validate

__all__ = [
    "REDRAWS",
    "Extreme",
    "InvalidInput",
    "Spec",
    "corner",
    "draw",
    "nearest_size",
    "parse_spec",
    "shrink",
    "size_is_length",
    "size_range",
    "unreached",
    "validate",
    "widened",
]

_ON_USE = {
    "draw": "drawing",
    "nearest_size": "drawing",
    "size_range": "drawing",
    "size_is_length": "ranges",
    "widened": "ranges",
    "Extreme": "extremes",
    "corner": "extremes",
    "unreached": "extremes",
    "REDRAWS": "shrinking",
    "shrink": "shrinking",
}

if TYPE_CHECKING:
    from cpjudge.spec.drawing import draw, nearest_size, size_range
    from cpjudge.spec.extremes import Extreme, corner, unreached
    from cpjudge.spec.ranges import size_is_length, widened
    from cpjudge.spec.shrinking import REDRAWS, shrink
else:

    def __getattr__(name):
        if name not in _ON_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_ON_USE[name]}"), name)
