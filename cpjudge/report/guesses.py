"""What a search says about a spec that it inferred: its bounds, their source, and what it lacks."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cpjudge.errors import shown_path
from cpjudge.input_spec.nodes import fields_in
from cpjudge.problems.problem import Problem
from cpjudge.report import document as doc
from cpjudge.report.text import shorten

if TYPE_CHECKING:
    from cpjudge.input_spec import Guess, Spec

_MOST_BOUNDS = 8  # From each source.
_MOST_QUOTES = 5
_LONGEST_QUOTE = 300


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
        sources = [shown_path(self.statement)] if self.statement else []
        sources += ["the validator"] if self.problem.validators else []
        fields = list(fields_in(self.guess.spec.body))
        # A string and its length share one declaration, which is guessed if either of them is.
        is_guessed = dict.fromkeys((field.declared for field in fields), not sources)
        is_guessed |= {field.declared: True for field in fields if field.name in self.guess.guessed}
        guessed = [each for each in is_guessed if is_guessed[each]]
        if read := [each for each in is_guessed if not is_guessed[each]]:
            yield f"Read from {' and '.join(sources)}: {_some(read)}."
        if guessed:
            yield f"Guessed from the cases: {_some(guessed)}."
        highs = {field.name: field.high for field in fields}
        used = (each for each in fields_in(self.used.body) if each.high != highs.get(each.name))
        if raised := [f"{each.name} to {each.high}" for each in used if isinstance(each.high, int)]:
            yield f"Raised for this search: {_some(raised)}."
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
        sources = [each for each in self.problem.named_sources if each.parent.name != "solutions"]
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


def _some(bounds: list[str]) -> str:
    """The first few, as in `n: 1..100; a: int[n] 0..9`."""
    more = len(bounds[_MOST_BOUNDS:])
    text = "; ".join(bounds[:_MOST_BOUNDS]).replace(": int ", ": ")
    return f"{text}; and {more} more" if more else text
