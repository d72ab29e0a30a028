"""What a compiler said about a program that it did build."""

from __future__ import annotations

import re

from cpjudge.report.text import WIDTH, Style, plural, safe, shorten

_MOST_WARNINGS = 3
_MOST_LOG_LINES = 200
# With a place: as in `a.cpp:3:5: warning: ` and `a.cs(3,5): warning`, or rustc's two lines.
_WARNING = re.compile(
    rb"^\S.*?[:(]\d+[\d:,)]* \w*[Ww]arning\b.*|^(?P<text>warning: .*)\n *--> (?P<place>.*)",
    re.MULTILINE,
)


def warnings_text(log: bytes, style: Style, in_full: bool) -> str:
    """A line for each of the first few warnings, or else the log as it is."""
    if in_full:
        rows = log.expandtabs(4).splitlines()
        lines = [safe(row) for row in rows[:_MOST_LOG_LINES]]
        more = plural(len(rows) - len(lines), "more line")
    else:
        found = _WARNING.finditer(log)
        # rustc's two lines become one, with the place first as other compilers have it.
        texts = (
            each["place"] + b": " + each["text"] if each["text"] else each[0] for each in found
        )
        rows = list(dict.fromkeys(texts))  # A warning that is repeated counts once.
        lines = [shorten(safe(row), 2 * WIDTH) for row in rows[:_MOST_WARNINGS]]
        more = f"{plural(len(rows) - len(lines), 'more warning')}; -v shows them"
    if len(rows) > len(lines):
        lines.append(f"and {more}")
    return "\n".join(line.replace("warning", style.paint("warning", "yellow"), 1) for line in lines)
