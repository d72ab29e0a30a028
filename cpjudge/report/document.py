"""What a report can hold. Its text is raw: each format escapes it, and cuts it to its own room."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from cpjudge.blob import Blob
from cpjudge.problems.problem import Problem

if TYPE_CHECKING:
    from cpjudge.report.checks import Suite

Look = Literal["", "green", "yellow", "red", "magenta", "cyan", "dim", "bold", "code"]
Place = tuple[str, str]  # A solution and a case, by name.

_VERDICT_LOOKS: dict[str, Look] = {
    "AC": "green",
    "SKIPPED": "dim",
    "UNCHECKED": "yellow",
    "JE": "magenta",
}


class Span(NamedTuple):
    """Text with a look. Only an HTML page shows the fields after `look`."""

    text: str
    look: Look = ""
    share: float | None = None  # From 0 to 1, drawn as a bar.
    pen: int | None = None  # That of its line in the charts.
    link: Place | None = None  # Leads to the card about this place, if there is one.
    tooltip: str = ""


Cell = str | Span
Line = Cell | list[Cell]  # A terminal wraps a long sentence, but never a list of pieces.


class Text(NamedTuple):
    """An input or an output."""

    label: str
    blob: Blob
    offset: int | None = None  # Of its first difference from another.
    by: str = ""  # In a dispute, the solutions that printed it.


class Texts(NamedTuple):
    """Inputs and outputs that stand side by side, where they fit."""

    texts: Sequence[Text]


class Log(NamedTuple):
    """Lines that a program wrote. Their end is shown, unless that would hide the cause."""

    label: str
    text: bytes
    cause_at: int | None = None  # The index of the line that says what went wrong.
    starts_at_cause: bool = False  # Even if the end would show it.
    most_lines: int | None = None  # In plain text. By default it follows from the room there.


Part = Line | Texts | Log


class Card(NamedTuple):
    """One result or find, with its evidence."""

    title: Line
    parts: Sequence[Part]
    in_terminal: Sequence[Part] | None = None  # If a terminal is to show less than `parts`.
    is_open: bool = True  # On a page, a closed card shows only its title until it is clicked.
    places: Sequence[Place] = ()


class Notes(NamedTuple):
    lines: Sequence[Line]


class Table(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    align: str = ""  # An `l` or an `r` for each column. By default all are `l`.
    names_at: int = 0  # The column that says what each row is about.
    is_grid: bool = False  # It has any number of columns, and a verdict in each cell.


class Axis(NamedTuple):
    title: str
    label: Callable[[float], str]  # Words a tick.
    limit: float | None = None  # Drawn as a dashed line.


class Series(NamedTuple):
    name: str
    pen: int  # Chooses its colour and dashes.
    across: Sequence[float]
    up: Sequence[float] = ()


class Chart(NamedTuple):
    """Curves on logarithmic axes, which only a page shows.

    With no `up`, each series is a row, drawn from its low, middle and high values.
    """

    series: Sequence[Series]
    across: Axis
    up: Axis | None = None


class Together(NamedTuple):
    """Blocks with no blank line between them."""

    blocks: Sequence[Block]


class KeptInView(NamedTuple):
    """Blocks that must still be on a terminal's screen when the command ends."""

    blocks: Sequence[Block]
    fewer: Sequence[Block]  # Shown in their place, with shorter texts, if they do not fit.
    # Ever shorter lists of them, of which one ends the report if `fewer` are still too long.
    recaps: Callable[[], Iterable[Notes]]


Block = Card | Notes | Table | Chart | Together | KeptInView


class Section(NamedTuple):
    blocks: Sequence[Block]
    heading: str = ""  # Only a page shows it.


class Conclusion(NamedTuple):
    """What a command's evidence shows: its last line, its page's banner and its JSON's headline."""

    text: str
    look: Look
    complete: bool = True  # Everything that was handed in and asked for was checked.

    def despite(self, unchecked: Sequence[str]) -> Conclusion:
        """With what was not checked, each as a clause. It is then never green."""
        if not unchecked:
            return self
        look = "yellow" if self.look == "green" else self.look
        return Conclusion(f"{self.text} Incomplete: {'; '.join(unchecked)}.", look, False)


class Document(NamedTuple):
    """All that a command reports. What only some formats need is a function, called on demand."""

    command: str
    status: int  # The exit status.
    # The most important comes last, where a terminal ends. A page has them in reverse.
    sections: Sequence[Section]
    data: Callable[[], dict[str, Any]]  # For scripts.
    problem: Problem | None = None
    scope: str = ""  # Follows the problem's name, as in `3 solutions, 8 cases`.
    conclusion: Conclusion | None = None
    caveats: Sequence[Line] = ()  # They stand next to the conclusion.
    is_bare: bool = False  # A terminal shows only the sections.
    warnings: Sequence[str] = ()  # A terminal has shown these already.
    appendix: Callable[[], list[Section]] = list  # What only a page has room for.
    suites: Callable[[], list[Suite]] = list  # For CI systems.
    sheet: Callable[[], list[list[str]]] = list  # Rows for a spreadsheet.


def exit_status(ok: bool, judge_failed: bool = False, interrupted: bool = False) -> int:
    if interrupted:
        return 130  # A shell gives this for Ctrl-C: 128 plus the number of SIGINT.
    if judge_failed:
        return 2
    return 0 if ok else 1


def verdict_span(verdict: str, is_expected: bool = False, text: str = "") -> Span:
    """The verdict, or `text`, in the verdict's colour. A failure that was expected is no alarm."""
    return Span(text or verdict, _VERDICT_LOOKS.get(verdict, "cyan" if is_expected else "red"))


def labelled(label: str, code: str) -> Line:
    """A command or a path, after its label."""
    return [f"{label}: ", Span(code, "code")]


def as_span(cell: Cell) -> Span:
    return cell if isinstance(cell, Span) else Span(cell)
