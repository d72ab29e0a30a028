"""The lines of a spec's YAML, with the comments that say where each came from."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

GUESSED, READ = "guessed", "read"
VALIDATOR = "the validator"


class YamlLine(NamedTuple):
    code: str
    comment: str = ""


def quotations(unread: Sequence[str]) -> str:
    """Comments that quote the constraints which a spec lacks."""
    lines = ["Not understood, so an input may break these:"] if unread else []
    for quote in unread:
        quote = "".join(letter if letter.isprintable() else "?" for letter in quote)
        lines += textwrap.wrap(quote, 96, initial_indent="- ", subsequent_indent="  ")
    return "".join(f"# {line}\n" for line in lines)


def indented(lines: Iterable[YamlLine], first: str = "  ") -> Iterator[YamlLine]:
    """The lines, indented by two. The first starts with `first`, such as a list's dash."""
    for at, (code, comment) in enumerate(lines):
        yield YamlLine(("  " if at else first) + code, comment)


def entry(name: str, declaration: str, comment: str = GUESSED) -> YamlLine:
    return YamlLine(f"{name}: {in_yaml(declaration)}", comment)


def in_yaml(text: str) -> str:
    """The text, in quotes if YAML would misread it."""
    # The pattern finds what starts a comment or ends a key, and a first character such as `-`.
    return json.dumps(text) if re.search(r" #|: |:$|^[^\w]", text) else text


def saw(least: object, most: object, what: str = "") -> str:
    """The comment that gives the range that the inputs showed."""
    return f"{GUESSED}: saw {what}{least}" + (f"..{most}" if least != most else "")


def read_or(guess: str, parts: Mapping[str, object]) -> str:
    """That a line is read, or which of its `parts` are not. If none is read, `guess`."""
    guessed = [part for part, is_read in parts.items() if not is_read]
    if len(guessed) == len(parts):
        return guess
    read = f"{READ} from {VALIDATOR}" if VALIDATOR in parts.values() else READ
    return f"{read}, but {GUESSED} {' and '.join(guessed)}" if guessed else read


def lined_up(lines: Sequence[YamlLine]) -> str:
    """The text of the lines, with their comments in one column."""
    # A long line does not push all the other comments to the right.
    width = max((len(code) for code, comment in lines if comment and len(code) < 50), default=0)
    return "".join(f"{code:{width}}  # {note}\n" if note else f"{code}\n" for code, note in lines)
