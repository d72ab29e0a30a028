"""One variable's declaration, such as `int[n] 1..10^5 distinct`, to its fields."""

from __future__ import annotations

import keyword
import re

from cpjudge.errors import did_you_mean
from cpjudge.spec.expressions import BadSyntax, Expression, Total, call, parse_expression
from cpjudge.spec.nodes import Field

DEFAULT_DECIMALS = 6
MOST_DECIMALS = 30

_ORDERS = ("distinct", "sorted")
_GRAPH_FLAGS = ("simple", "connected", "acyclic", "directed")
# For each type: how many lengths may stand in its brackets, and an example.
_TYPES = {
    "int": ((0, 1, 2), "int 1..100, int[n] 1..100 or int[n, m] 1..100"),
    "float": ((0, 1, 2), "float 0..1, float[n] 0..1 or float 0..1 decimals 3"),
    "string": ((1,), "string[n] a-z or string[1..100] a-z"),
    "char": ((0,), "char a-z"),
    "grid": ((2,), "grid[n, m] .#"),
    "word": ((0, 1), "word add remove"),
    "permutation": ((1,), "permutation[n]"),
    "parents": ((1,), "parents[n]"),
    "tree": ((1,), "tree[n] or tree[n] weights 1..100"),
    "graph": ((2,), "graph[n, m] simple connected weights 1..100"),
}
_OTHER_NAMES = {
    "long": "int",
    "integer": "int",
    "array": "int",
    "list": "int",
    "matrix": "int",
    "double": "float",
    "real": "float",
    "str": "string",
    "dag": "graph",
}


def parse_fields(name: str, text: str, line: int, totals: dict[str, Total]) -> list[Field]:
    """One field, or two for a string of free length. Raises BadSyntax."""
    if not (name.isidentifier() and name.isascii()) or keyword.iskeyword(name):
        raise BadSyntax(f"{name!r} cannot name a variable. Use a name such as n or coins.")
    text = " ".join(text.split())
    kind, lengths, rest = _split(text)
    field = Field(name, "int", f"{name}: {text}", line, 0, 0)
    if kind == "string" and ".." in lengths[0]:
        low, high = _range(lengths[0], totals)
        length = field._replace(name=f"len({name})", kind="length", low=low, high=high)
        return [length, _text(field._replace(shape=(length.name,)), rest)]
    if any(".." in length for length in lengths):
        raise BadSyntax("only a string's length may be a range. Give this length a name first.")
    field = field._replace(shape=tuple(parse_expression(length, totals) for length in lengths))
    if kind in ("int", "float"):
        return [_numbers(field, kind, rest, totals)]
    if kind in ("string", "grid", "char"):
        return [_text(field._replace(shape=field.shape or (1,)), rest)]
    if kind == "word":
        words = tuple(dict.fromkeys(word.encode() for word in rest.split()))
        if not words:
            raise BadSyntax(f"list the words that are allowed, as in {_TYPES[kind][1]}.")
        return [field._replace(kind="word", symbols=words, high=len(words) - 1)]
    if kind in ("tree", "graph"):
        return [_graph(field, kind, rest, totals)]
    if rest:
        raise BadSyntax(f"{rest!r} has no meaning after {kind}[...]. Remove it.")
    if kind == "parents":
        others = call("-", field.shape[0], 1)
        return [field._replace(shape=(others,), low=1, high=others, flags=frozenset({kind}))]
    return [field._replace(low=1, high=field.shape[0], flags=frozenset({kind, "distinct"}))]


def _split(text: str) -> tuple[str, list[str], str]:
    """The type's name, the lengths in its brackets, and what follows."""
    match = re.match(r"(\w*)((?:\[[^][]*\])*) ?(.*)", text)
    assert match is not None  # Every part is optional.
    kind, brackets, rest = match.groups()
    if kind not in _TYPES:
        if kind in _OTHER_NAMES:
            hint = f" Write {_TYPES[_OTHER_NAMES[kind]][1]}."
        else:
            hint = did_you_mean(kind, list(_TYPES)) or " For example: int 1..100."
        raise BadSyntax(f"{text!r} does not start with a type ({', '.join(_TYPES)}).{hint}")
    lengths, depth = [""], 0
    for character in brackets[1:-1].replace("][", ","):
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            lengths.append("")
        else:
            lengths[-1] += character
    lengths = lengths if brackets else []
    if len(lengths) not in _TYPES[kind][0] or (not brackets and rest.startswith("[")):
        raise BadSyntax(f"cannot read {text!r}. Write {_TYPES[kind][1]}.")
    return kind, lengths, rest


def _take_flags(text: str, allowed: tuple[str, ...]) -> tuple[str, frozenset[str]]:
    words = text.split()
    rest = [word for word in words if word not in allowed]
    return " ".join(rest), frozenset(words).intersection(allowed)


def _range(text: str, totals: dict[str, Total]) -> tuple[Expression, Expression]:
    low, dots, high = text.partition("..")
    if not (dots and low.strip() and high.strip()) or high.startswith(".") or ".." in high:
        found = f"{text!r} is not a range" if text else "the range is missing"
        raise BadSyntax(f"{found}. Write LOW..HIGH, as in 1..10^5.")
    if stray := re.search(r"[\w)] ([a-z_-]{3,})$", high):
        raise BadSyntax(
            f"'{stray[1]}' has no meaning after this range."
            + did_you_mean(stray[1], [*_ORDERS, *_GRAPH_FLAGS])
        )
    return parse_expression(low, totals), parse_expression(high, totals)


def _numbers(field: Field, kind: str, text: str, totals: dict[str, Total]) -> Field:
    text, flags = _take_flags(text, _ORDERS)
    if flags and not field.shape:
        raise BadSyntax(f"'{min(flags)}' is for arrays, such as {kind}[n].")
    stated = re.search(r" decimals ([0-9]{1,4})$", text) if kind == "float" else None
    low, high = _range(text[: stated.start()] if stated else text, totals)
    field = field._replace(low=low, high=high, flags=flags)
    if kind == "int":
        return field
    if stated:
        if not 1 <= int(stated[1]) <= MOST_DECIMALS:
            raise BadSyntax(f"decimals must be from 1 to {MOST_DECIMALS}. For none, use int.")
        return field._replace(kind="float", decimals=int(stated[1]))
    # Enough decimals to write the bounds themselves, where some number of them is enough.
    bottoms = [getattr(bound, "denominator", 1) for bound in (low, high)]
    enough = range(DEFAULT_DECIMALS, MOST_DECIMALS + 1)
    decimals = next((d for d in enough if not any(10**d % b for b in bottoms)), DEFAULT_DECIMALS)
    return field._replace(kind="float", decimals=decimals, flags=flags | {"any decimals"})


def _text(field: Field, text: str) -> Field:
    text, flags = _take_flags(text, _ORDERS)
    if len(text) > 2 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1]
    if not text:
        raise BadSyntax(
            "list the characters that are allowed, as in a-z, 01 or .# "
            '(YAML drops a # that follows a space, so put those in quotes: "#.").'
        )
    if not (text.isascii() and text.isprintable()):
        raise BadSyntax("the characters of a string must be printable ASCII.")
    codes: list[int] = []
    for piece in re.findall(r"[a-z]-[a-z]|[A-Z]-[A-Z]|[0-9]-[0-9]|!-~|\S", text):
        if piece[0] > piece[-1]:
            raise BadSyntax(f"the range {piece} runs backwards. Write {piece[::-1]}.")
        codes += range(ord(piece[0]), ord(piece[-1]) + 1)
    if not codes:
        raise BadSyntax("a string cannot hold spaces. Give each word a variable of its own.")
    in_order = sorted(set(codes)) if "sorted" in flags else dict.fromkeys(codes)
    symbols = tuple(bytes([code]) for code in in_order)
    return field._replace(kind="text", symbols=symbols, high=len(symbols) - 1, flags=flags)


def _graph(field: Field, kind: str, text: str, totals: dict[str, Total]) -> Field:
    allowed = _GRAPH_FLAGS if kind == "graph" else ()
    text, flags = _take_flags(text, allowed)
    vertices = field.shape[0]
    if kind == "tree":
        flags = frozenset({"tree", "connected", "acyclic"})
        field = field._replace(shape=(vertices, call("-", vertices, 1)))
    weights = None
    if text:
        word, _, bounds = text.partition(" ")
        if word != "weights":
            raise BadSyntax(
                f"'{word}' has no meaning for a {kind}. Write {_TYPES[kind][1]}."
                + did_you_mean(word, [*allowed, "weights"])
            )
        weights = field._replace(name=f"{field.name}.weight", shape=field.shape[1:])
        weights = _numbers(weights, "int", bounds, totals)
        if "sorted" in weights.flags:
            raise BadSyntax("weights may be distinct, but not sorted.")
    return field._replace(kind="graph", low=1, high=vertices, flags=flags, weights=weights)
