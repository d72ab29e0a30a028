"""A sentence as it is being read, and what is left of it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from cpjudge.input_spec.statement.facts import SUBJECT, Fact
from cpjudge.input_spec.statement.formulas import DOTS, FORMULA, NAME, arithmetic, is_name_list
from cpjudge.input_spec.statement.prose import NUMBER_WORD, in_digits

VALUE = rf"(?:«[^«»<>=]*»|{NUMBER_WORD})"
# These follow a count.
COUNTED = r"-th| +(?:(?!are|is|and)[a-z-]+ ){0,2}(?:lines|integers|numbers|characters)\b"


class Reader:
    """What has been understood is blanked out of `rest`, so places in it are those of `text`."""

    def __init__(self, text: str, names: Collection[str], is_rule: bool, is_hint: bool) -> None:
        self.text = self.rest = text
        self.names = names  # Those of the input's variables.
        self.is_rule = is_rule  # Whether it is a promise, or stands in a list of constraints.
        self.is_hint = is_hint  # Whether it is of the story, and so may not be about the input.
        self.is_of_input = not is_hint  # Whether it describes the input all the same.

    def find(self, pattern: str) -> list[re.Match[str]]:
        return list(re.finditer(pattern, self.rest))

    def take(self, pattern: str) -> Iterator[re.Match[str]]:
        """Each match in what is left, which counts as understood."""
        for match in self.find(pattern):
            self.blank(*match.span())
            yield match

    def skip(self, pattern: str) -> bool:
        """Count the matches as understood, and tell whether there are any."""
        return bool(list(self.take(pattern)))

    def blank(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + " " * (end - start) + self.rest[end:]

    def follows(self, match: re.Match[str], pattern: str) -> bool:
        """Whether the pattern ends the text before the match."""
        return bool(re.search(f"(?:{pattern})$", self.text[: match.start()]))

    def value(self, text: str) -> str:
        """A VALUE as arithmetic."""
        return arithmetic(in_digits(text).strip("«»"), self.names)

    def subjects(self, end: int | None = None) -> tuple[str, ...]:
        """The variables that are named before this place."""
        return names_listed(self.rest[:end])

    def about(self, kind: str, left: str = SUBJECT, right: str = "") -> Fact:
        """A fact about whichever of the sentence's variables it suits."""
        return Fact(kind, left, right, self.subjects())


def names_listed(text: str) -> tuple[str, ...]:
    """The variables that some text names, but not as counts."""
    names = (
        match[1] if DOTS in formula else match[0]
        for formula in filter(is_name_list, re.findall(rf"{FORMULA}(?!{COUNTED})", text))
        for match in NAME.finditer(formula)
    )
    return tuple(dict.fromkeys(names))
