"""An export replaces this with the problem's input spec, and those of its groups."""

from cpjudge.input_spec.nodes import Spec

SPECS: dict[str, Spec] = {}
