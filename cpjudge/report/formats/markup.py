"""Keeping text as text in the table formats that are markup, such as Markdown, HTML and LaTeX.

Every function takes text that is safe for a terminal already.
"""

from __future__ import annotations

import re

_MARKDOWN = ("github", "pipe", "youtrack")
_HTML = ("html", "unsafehtml", "mediawiki", "textile")
# For the other markups, what stands before a block of plain text, before each line, and after it.
_BLOCKS = {
    "asciidoc": ("....\n", " ", "\n...."),
    "jira": ("{noformat}\n", "", "\n{noformat}"),
    "moinmoin": ("{{{\n", " ", "\n}}}"),
    "orgtbl": ("", ": ", ""),
    "rst": ("::\n\n", "  ", ""),
}


def inline(text: str, table_format: str) -> str:
    """Escape a heading, or any other single line."""
    if table_format in _MARKDOWN:
        # An underscore between two letters or digits starts no emphasis, so it needs no escape.
        return re.sub(r"[\\`*\[\]<>|&~$@!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    if table_format in _HTML:
        # MediaWiki and Textile take HTML's entities, and have marks of their own to escape too.
        wiki_marks = "" if table_format.endswith("html") else "[]{}|*!'~"
        return _as_entities(text, wiki_marks)
    if table_format.startswith("latex"):
        from tabulate import LATEX_ESCAPE_RULES

        return "".join(LATEX_ESCAPE_RULES.get(character, character) for character in text)
    return _spelled_out(text, "<{}[]|`@!") if table_format in _BLOCKS else text


def block(text: str, table_format: str) -> str:
    """Wrap lines in the markup's block for text that must stay as it is laid out."""
    if table_format in _MARKDOWN:
        fence = "```"
        while fence in text:  # Only a run of backticks as long as the fence can close the block.
            fence += "`"
        return f"{fence}text\n{text}\n{fence}"
    if table_format in _HTML:
        return f"<pre>{_as_entities(text)}</pre>"
    if table_format.startswith("latex"):
        # `~` is a space that LaTeX keeps. One more at the end keeps an empty line too.
        lines = (inline(line, table_format).replace(" ", "~") for line in text.split("\n"))
        return "\n".join(f"\\noindent\\texttt{{{line}~}}\\par" for line in lines)
    if table_format not in _BLOCKS:
        return text
    before, margin, after = _BLOCKS[table_format]
    lines = (margin + line for line in _spelled_out(text, "<{}").split("\n"))
    return before + "\n".join(lines) + after


def cell(text: str, table_format: str) -> str:
    """Escape a table's cell, unless tabulate does that itself in this format."""
    is_escaped = table_format in ("html", "latex", "latex_booktabs", "latex_longtable")
    return text if is_escaped else inline(text, table_format)


def _as_entities(text: str, others: str = "") -> str:
    names = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {each: f"&#{ord(each)};" for each in others}
    return text.translate(str.maketrans(names))


def _spelled_out(text: str, marks: str) -> str:
    """Write each of `marks` in hex, since these markups have no escape that always works."""
    return text.translate({ord(mark): f"\\x{ord(mark):02x}" for mark in marks})
