"""Putting words and numbers from the programs' own source into an input.

A program that looks for "pea soup", or treats 1024 apart, hardly ever meets that by chance.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.input_spec.check.reader import validate
from cpjudge.input_spec.check.tokens import InvalidInput
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.nodes import Spec, fields_in

_MOST = 40  # Of each kind.
_SOURCE_BYTES = 100_000
_ATTEMPTS = 6
_QUOTED = re.compile(rb""""((?:[^"\\\n]|\\.){0,200})"|'((?:[^'\\\n]|\\.){0,200})'""")
_NUMBER = re.compile(rb"(?<![\w.])\d{2,18}(?![\d.])")
_INTEGER = re.compile(rb"(?<!\S)-?\d+(?!\S)")


class Literals(NamedTuple):
    words: tuple[bytes, ...] = ()
    numbers: tuple[int, ...] = ()


def literals_in(spec: Spec, sources: Iterable[bytes]) -> Literals:
    """The words are those that some string of the spec has the letters for."""
    text = b"\n".join(source[:_SOURCE_BYTES] for source in sources)
    alphabets = [set(b"".join(f.symbols)) for f in fields_in(spec.body) if f.kind == "text"]
    quoted = dict.fromkeys(first or second for first, second in _QUOTED.findall(text))
    words = [w for w in quoted if 2 <= len(w) <= 40 and any(set(w) <= each for each in alphabets)]
    numbers = dict.fromkeys(map(int, _NUMBER.findall(text)))
    return Literals(tuple(words[:_MOST]), tuple(numbers)[:_MOST])


def with_literals(spec: Spec, data: bytes, literals: Literals, seed: int) -> bytes:
    """The valid input `data` with a few of them put in, wherever it then stays valid."""
    rng = Rng(seed)
    has_words = bool(literals.words) and rng.random() < 0.9
    if not has_words and not (literals.numbers and rng.random() < 0.4):
        return data
    for _ in range(rng.choice((1, 2, 4, 8)) if has_words else 1):
        for _ in range(_ATTEMPTS):
            changed = (_with_word if has_words else _with_number)(rng, data, literals)
            with contextlib.suppress(InvalidInput):
                validate(spec, Blob(changed))
                data = changed
                break
    return data


def _with_number(rng: Rng, data: bytes, literals: Literals) -> bytes:
    if not (places := [found.span() for found in _INTEGER.finditer(data)]):
        return data
    start, end = rng.choice(places)
    return data[:start] + b"%d" % (rng.choice(literals.numbers) + rng.randint(-1, 1)) + data[end:]


def _with_word(rng: Rng, data: bytes, literals: Literals) -> bytes:
    """It takes the place of a line or of a token, or goes over or between a token's letters."""
    word = rng.choice(literals.words)
    kind = rng.choice(("line", "line", "token", "over", "between"))
    if kind in ("over", "between") or rng.random() < 0.15:
        word = _misspelt(rng, word)
    found = list(re.finditer(rb"[^\n]+" if kind == "line" else rb"\S+", data))
    texts = [each for each in found if not each[0].isdigit()]
    if not found:
        return data
    start, end = rng.choice(texts or found).span()
    if kind == "over":
        start = rng.randint(start, max(start, end - len(word)))
        end = min(end, start + len(word))
    elif kind == "between":
        start = end = rng.randint(start, end)
    return data[:start] + word + data[end:]


def _misspelt(rng: Rng, word: bytes) -> bytes:
    """Often as it is, and otherwise with a letter dropped, added, changed or swapped."""
    at, letter = rng.randrange(len(word) - 1), bytes([rng.choice(word) + rng.randint(0, 1) & 127])
    head, first, second, tail = word[:at], word[at : at + 1], word[at + 1 : at + 2], word[at + 2 :]
    middles = (second, first, first + letter + second, first + letter, second + first)
    return head + rng.choice((*middles, *[first + second] * 3)) + tail
