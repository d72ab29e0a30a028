"""Guessing the spec that some inputs follow.

1. Search for the simplest layout of a few small inputs (`search.py`).
2. Read every input with it (`layout.py`). One that does not fit joins the few, and the search
   starts again.
3. Gather each variable's values from all the inputs (`columns.py`).
4. Find what each count counts (`roles.py`), and the types, bounds and rules that the values follow
   (`numbers.py`, `strings.py`, `rules.py`).
5. Put in their place what a statement says (`stated/`), as far as the inputs bear it out.
6. Write them down (`writer.py`).
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import yaml

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, ProblemError
from cpjudge.input_spec.check.reader import validate
from cpjudge.input_spec.check.tokens import InvalidInput
from cpjudge.input_spec.infer.columns import to_columns
from cpjudge.input_spec.infer.layout import Mismatch, Reader, Source, Table
from cpjudge.input_spec.infer.moves import State
from cpjudge.input_spec.infer.naming import Naming
from cpjudge.input_spec.infer.search import simplest_layout
from cpjudge.input_spec.infer.stated.choice import can_draw, usable
from cpjudge.input_spec.infer.stated.notes import Claim
from cpjudge.input_spec.infer.writer import Writer
from cpjudge.input_spec.infer.yaml_lines import quotations
from cpjudge.input_spec.nodes import Spec
from cpjudge.input_spec.parse.layout import parse_spec
from cpjudge.input_spec.statement.reading import Statement

# The work is limited by counts, and not by time, so the same inputs always give the same answer.
MOST_SEARCHES = 10
MOST_BYTES = 24 << 20
MOST_TOKENS = 3_000_000
QUICK_BYTES = 1 << 21
QUICK_INPUTS = 1000  # At most half of them are chosen for being small.
SMALL_BYTES = 4000
_TOO_LARGE = "the inputs are too large or too many to study"
_PLAIN_BYTES = bytes(range(32, 127)) + b"\t\n\r"


class Guess(NamedTuple):
    text: str  # YAML for judge.yaml.
    spec: Spec
    guessed: frozenset[str] = frozenset()  # The spec's fields whose bounds only the inputs show.
    unread: tuple[str, ...] = ()  # The statement's constraints that the spec lacks, as quotations.

    @property
    def is_partial(self) -> bool:
        """Whether a bound was guessed, or a constraint was not understood."""
        return bool(self.guessed or self.unread)


class NoGuess(JudgeError):
    """No spec was found. `name` and `line` tell which input is not explained, if one is."""

    def __init__(self, reason: str, name: str | None = None, line: int | None = None) -> None:
        place = f"line {line} of {name} " if name else ""
        super().__init__(f"cannot guess an input spec: {place}{reason}.")
        self.reason = reason
        self.name = name
        self.line = line

    def __reduce__(self) -> tuple[object, ...]:
        """Let pickle rebuild it from these arguments. By default it would pass only the message."""
        return NoGuess, (self.reason, self.name, self.line)


def guess_spec(
    inputs: Mapping[str, Blob],
    statement: Statement | None = None,
    *,
    down_to_one: bool = False,
    checked: Mapping[str, tuple[int, int]] | None = None,
) -> Guess:
    """A spec that accepts all the inputs, which are given by name. Raises NoGuess.

    With `down_to_one`, counts and values may go down to 1, however large those seen were.
    `checked` has the bounds that a validator has shown, by the name of the spec's field.
    """
    sources = _sources(inputs)
    try:
        layout, table = _read(sources, Naming(statement))
    except NoGuess:
        if not statement:
            raise
        layout, table = _read(sources, Naming())  # The statement may have misled the search.
    items = to_columns(layout.nodes, layout.naming, table, len(sources))
    writer = Writer(items, statement, down_to_one, checked or {})
    constraints = statement.constraints if statement else ()
    claims = {Claim(f, c.sentence, c.is_hint): c for c in constraints for f in c.facts}
    kept = usable(list(claims), lambda some: _checked(writer.write(some, True).text, sources))
    unused = {*claims}.difference(kept).union(writer.write(kept, True).unused)
    failed = [c for claim, c in claims.items() if claim in unused and c.insists_on(claim.fact)]
    unread = tuple(dict.fromkeys(c.quote for c in constraints if c in failed or not c.is_whole))
    # What is guessed is built to accept them all, so without claims checking is only a safeguard.
    sources = sources if kept else [s for s in sources[:20] if len(s.data) <= SMALL_BYTES]
    written = writer.write(kept, is_complete=not unread)
    try:
        spec = _checked(written.text, sources)
        is_usable = not (kept and unread) or can_draw(spec)
    except (NoGuess, ProblemError):
        is_usable = False
    if not is_usable:  # A guessed rule is at odds with the statement.
        written = writer.write(kept, is_complete=True)
        spec = _checked(written.text, sources)
    return Guess(written.text + quotations(unread), spec, written.guessed, unread)


def _checked(text: str, sources: list[Source]) -> Spec:
    """The spec that the YAML gives. Raises NoGuess if it refuses one of these inputs."""
    root = yaml.compose(text)
    assert root is not None  # Only an empty text has no root.
    nodes_by_key = {key.value: value for key, value in root.value}
    parts = (nodes_by_key.get(key) for key in ("require", "size"))
    spec = parse_spec(Path("guessed spec"), nodes_by_key["input"], *parts)
    for source in sources:
        try:
            validate(spec, Blob(source.data))
        except InvalidInput as error:
            raise NoGuess(f"is not explained: {error.message}", source.name, error.line) from None
    return spec


def quick_to_study(inputs: Mapping[str, Blob]) -> dict[str, Blob]:
    """Inputs that `guess_spec` is quick with: the small ones, then the largest that fit."""
    names = sorted(inputs, key=lambda name: inputs[name].size)
    small = [name for name in names[: QUICK_INPUTS // 2] if inputs[name].size <= SMALL_BYTES]
    chosen: dict[str, Blob] = {}
    room = QUICK_BYTES
    for name in [*(small or names[:1]), *reversed(names)]:
        fits = inputs[name].size <= room or not chosen
        if fits and name not in chosen and len(chosen) < QUICK_INPUTS:
            chosen[name] = inputs[name]
            room -= inputs[name].size
    return chosen


def _sources(inputs: Mapping[str, Blob]) -> list[Source]:
    """The different inputs, smallest first."""
    if sum(blob.size for blob in inputs.values()) > MOST_BYTES:
        raise NoGuess(_TOO_LARGE)
    sources: dict[bytes, Source] = {}
    tokens = 0
    for name, blob in inputs.items():
        data = blob.read()
        tokens += data.count(b" ") + data.count(b"\n")  # This estimate saves splitting the data.
        if tokens > MOST_TOKENS:
            raise NoGuess(_TOO_LARGE)
        if odd := data.translate(None, _PLAIN_BYTES):
            line = data.count(b"\n", 0, data.index(odd[:1])) + 1
            raise NoGuess("has a character that is not printable ASCII", name, line)
        if not re.search(rb"\S", data):
            raise NoGuess("is missing: the input is empty", name, 1)
        if data not in sources:
            sources[data] = Source(name, data)
    if not sources:
        raise NoGuess("there are no inputs to learn from")
    return sorted(sources.values(), key=lambda source: len(source.data))


def _read(sources: list[Source], naming: Naming) -> tuple[State, Table]:
    """A layout that all the inputs follow, and what it read."""
    small = [source for source in sources if len(source.data) <= SMALL_BYTES] or sources[:1]
    # The search starts with the largest, the middle and the smallest of the small inputs.
    studied = list(dict.fromkeys([small[-1], small[len(small) // 2], small[0]]))
    misfit: Mismatch | None = None
    for _ in range(MOST_SEARCHES):
        try:
            layout = simplest_layout(studied, naming)
        except Mismatch as stuck:
            misfit = misfit or stuck  # An input that broke an earlier layout is the odd one.
            break
        table = Table()
        try:
            for source in sources:
                Reader(source, table, {}).read_all(layout.nodes)
            return layout, table
        except Mismatch as mismatch:
            misfit = mismatch
        if misfit.source in studied:  # Another search would find the same layout.
            break
        studied.append(misfit.source)
    assert misfit is not None
    raise NoGuess("does not fit the layout of the rest", misfit.source.name, misfit.at + 1)
