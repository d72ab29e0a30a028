"""A document's sheet as CSV, with no cell that could be a formula."""

from __future__ import annotations

import csv
import io
import re

from cpjudge.report.document import Document
from cpjudge.report.text import safe

# Where the decimal mark is a comma, a spreadsheet starts a new cell at each semicolon, quoted or
# not. The last four signs are the full-width forms, which some locales accept.
_BEFORE_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])')


def render(document: Document) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([inert(cell) for cell in row] for row in document.sheet())
    return text.getvalue()


def inert(text: str) -> str:
    """One line of text, with an apostrophe wherever a formula could start."""
    return _BEFORE_FORMULA.sub("'", safe(text))
