"""What a search says about a spec that it inferred: its bounds, their source, and what it lacks."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cpjudge.errors import shown_path
from cpjudge.input_spec import Guess, Spec
from cpjudge.input_spec.nodes import InputField, fields_in
from cpjudge.problems.problem import Problem
from cpjudge.report import document as doc
from cpjudge.report.text import shorten

_MOST_BOUNDS = 6  # From each source.
_MOST_QUOTES = 5
_LONGEST_QUOTE = 150


class ShownGuess(NamedTuple):
    problem: Problem
    guess: Guess
    used: Spec  # The guess's spec, with any bounds that the search raised.
    statement: Path | None  # The file that was read.
    command: str  # It prints the whole spec.

    @property
    def whose_bounds(self) -> str:
        is_read = self.statement and not self.guess.guessed
        return "the statement's bounds" if is_read else "the guessed bounds"

    def bounds(self) -> Iterator[doc.Line]:
        """The bounds by their source, and the ways to improve them."""
        known, guessed = dict[str, None](), dict[str, None]()
        for field, used in zip(
            *map(fields_in, (self.guess.spec.body, self.used.body)), strict=True
        ):
            if field.kind != "length" or used.high != field.high:  # Its string declares a length.
                is_guessed = field.name in self.guess.guessed or used.high != field.high
                (guessed if is_guessed else known)[_bound(field, used)] = None
        if known:
            sources = [shown_path(self.statement)] if self.statement else []
            sources += ["the validator"] if self.problem.validators else []
            yield f"Read from {' and '.join(sources)}: {_some(list(known))}."
        if guessed:
            yield f"Guessed from the cases: {_some(list(guessed))}."
        if guessed and not (self.statement or self.problem.statement_file):
            yield self._how_to_give_a_statement()
        yield doc.labelled("the whole spec", self.command)

    def unread(self) -> Iterator[doc.Line]:
        """The statement's constraints that an input may break."""
        if quotes := self.guess.unread:
            yield doc.Span("Not understood, so an input may break it:", "yellow")
            yield from (f'  "{shorten(each, _LONGEST_QUOTE)}"' for each in quotes[:_MOST_QUOTES])
            if more := len(quotes[_MOST_QUOTES:]):
                yield f"  and {more} more, which the whole spec quotes"

    def _how_to_give_a_statement(self) -> str:
        sources = self.problem.named_sources
        path = sources[0].with_suffix(".md") if sources else self.problem.root / "statement.md"
        way = f"save it as {shown_path(path)}"
        if self.problem.format.advice.read_only:
            way = "name it with --statement FILE"
        return f"To use the statement, {way}, or paste it with --statement -"


def guess_data(shown: ShownGuess | None) -> dict[str, object]:
    """The keys for JSON."""
    return {
        "guessed": shown is not None,
        "statement": str(shown.statement) if shown and shown.statement else None,
        "guessed_bounds": sorted(shown.guess.guessed) if shown else [],
        "not_understood": shown.guess.unread if shown else [],
    }


def _bound(field: InputField, used: InputField) -> str:
    """Such as `n: int 1..100`."""
    if used.high != field.high:
        return f"{field.name}: up to {used.high}"
    return field.declared


def _some(bounds: list[str]) -> str:
    more = len(bounds[_MOST_BOUNDS:])
    return "; ".join(bounds[:_MOST_BOUNDS]) + (f"; and {more} more" if more else "")
