"""Filling in a template, so that every value stays text."""

from __future__ import annotations

import functools
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from cpjudge.model import Problem
from cpjudge.report.text import Conclusion, mebibytes, plural, safe, seconds
from cpjudge.version import VERSION


def render(template: str, problem: Problem, conclusion: Conclusion, **values: object) -> str:
    """A whole page. The template fills the blocks `command`, `facts` and `content`."""
    page = _environment().get_template(template)
    return page.render(problem=problem, conclusion=conclusion, version=VERSION, **values)


@functools.cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"seconds": seconds, "mebibytes": mebibytes, "plural": plural}
    return environment


def _visible(value: object) -> object:
    """Control characters and invalid bytes are spelled out, as they are in the terminal."""
    if isinstance(value, str | bytes) and not isinstance(value, Markup):
        return safe(value, keep_newlines=True)
    return value
