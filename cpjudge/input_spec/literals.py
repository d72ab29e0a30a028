"""Putting words and numbers from the programs' own source into an input.

A program that looks for "pea soup", or treats 1024 apart, hardly ever meets that by chance.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from cpjudge.input_spec.check.reader import is_valid
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.nodes import Spec, fields_in

_MOST = 40  # Of each kind.
_WORD_LENGTHS = range(2, 41)
_SOURCE_BYTES = 100_000
# The text between double quotes is the first group, and that between single quotes the second.
_QUOTED = re.compile(rb""""((?:[^"\\\n]|\\.){0,200})"|'((?:[^'\\\n]|\\.){0,200})'""")
# 2 to 18 digits that are not in a name or next to a decimal point.
_NUMBER = re.compile(rb"(?<![\w.])\d{2,18}(?![\d.])")
_TOKEN = rb"(\S+)"


class Literals(NamedTuple):
    words: tuple[bytes, ...] = ()
    numbers: tuple[int, ...] = ()


def literals_in(spec: Spec, sources: Iterable[bytes]) -> Literals:
    """The numbers in the sources, and the quoted words that a string of the spec could hold."""
    text = b"\n".join(source[:_SOURCE_BYTES] for source in sources)
    alphabets = [set(b"".join(f.symbols)) for f in fields_in(spec.body) if f.kind == "text"]
    quoted = dict.fromkeys(first or second for first, second in _QUOTED.findall(text))
    words = [word for word in quoted if any(set(word) <= letters for letters in alphabets)]
    words = [word for word in words if len(word) in _WORD_LENGTHS]
    numbers = dict.fromkeys(map(int, _NUMBER.findall(text)))
    return Literals(tuple(words[:_MOST]), tuple(numbers)[:_MOST])


def with_literals(spec: Spec, data: bytes, literals: Literals, seed: int) -> bytes:
    """The valid input `data` with a few literals put in, wherever it then stays valid."""
    rng = Rng(seed)
    # Choose several words, or one number that may be off by one, or nothing.
    if literals.words and rng.random() < 0.9:
        texts = rng.choices(literals.words, k=rng.choice((2, 6, 20)))
    elif literals.numbers and rng.random() < 0.4:
        texts = [b"%d" % (number + rng.randint(-1, 1)) for number in rng.choices(literals.numbers)]
    else:
        return data
    for text in texts:
        # It takes the place of a line, of a token, or of as many letters as it has.
        places = (rb"([^\n]+)", _TOKEN, rb"(?=(\S{%d}))" % len(text))
        place = _TOKEN if text.isdigit() else rng.choice(places)
        spans = [found.span(1) for found in re.finditer(place, data)]
        start, end = rng.choice(spans or [(0, 0)])
        if is_valid(spec, changed := data[:start] + text + data[end:]):
            data = changed
    return data
