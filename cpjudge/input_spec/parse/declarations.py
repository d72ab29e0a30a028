"""One variable's declaration, such as `int[n] 1..10^5 distinct`, to its fields."""

from __future__ import annotations

import keyword
import math
import re
from typing import NamedTuple

from cpjudge.errors import did_you_mean
from cpjudge.input_spec.expressions import BadSyntax, Expression, Total, call, parse_expression
from cpjudge.input_spec.nodes import InputField

DEFAULT_DECIMALS = 6
MOST_DECIMALS = 30

_ORDERS = ("distinct", "sorted")
_NUMBER_FLAGS = (*_ORDERS, "increasing", "prime")
_TREE_FLAGS = ("from 0", "from 1", "u < v")
_GRAPH_FLAGS = ("simple", "connected", "acyclic", "directed", "no loops", "no repeats")
_IMPLIED = {
    "increasing": _ORDERS,
    "simple": ("no loops", "no repeats"),
    "acyclic": ("no loops",),
    "u < v": ("no loops",),
}


class _Type(NamedTuple):
    lengths: tuple[int, ...]  # How many may stand in its brackets.
    example: str


_TYPES = {
    "int": _Type((0, 1, 2), "int 1..100, int[n] 1..100 or int[n, m] 1..100"),
    "float": _Type((0, 1, 2), "float 0..1, float[n] 0..1 or float 0..1 decimals 3"),
    "string": _Type((1, 2), "string[n] a-z, string[1..100] a-z or string[n, 1..100] a-z"),
    "text": _Type((1,), "text[1..100] a-z"),
    "pattern": _Type((0, 1), "pattern [A-G]#?[0-9] or pattern[n] [A-G]#?[0-9]"),
    "char": _Type((0,), "char a-z"),
    "grid": _Type((2,), "grid[n, m] .#"),
    "word": _Type((0, 1), "word add remove"),
    "permutation": _Type((1,), "permutation[n]"),
    "parents": _Type((1,), "parents[n]"),
    "tree": _Type((1,), "tree[n] or tree[n] weights 1..100"),
    "graph": _Type((2,), "graph[n, m] simple connected weights 1..100"),
}
_OTHER_NAMES = dict.fromkeys(("long", "integer", "array", "list", "matrix"), "int")
_OTHER_NAMES |= {"double": "float", "real": "float", "str": "string", "dag": "graph"}
_OTHER_NAMES |= {"regex": "pattern", "token": "pattern", "line": "text", "prime": "int"}


def parse_fields(name: str, text: str, line: int, totals: dict[str, Total]) -> list[InputField]:
    """The variable's field, after one for each length that the input does not give.

    Several strings on a line give a text field of two lengths. Raises BadSyntax.
    """
    require_name(name)
    text = " ".join(text.split())
    kind, lengths, rest = _split(text)
    field = InputField(name, "int", f"{name}: {text}", line, 0, 0)
    hidden: list[InputField] = []  # The fields for the lengths that the input does not give.
    shape: list[Expression] = []
    is_several = kind == "string" and len(lengths) == 2
    for place, length in enumerate(lengths):
        is_of_characters = kind in ("string", "text") and place == len(lengths) - 1
        # Each of several strings gets a length field, even if that length is fixed.
        if ".." not in length and not (is_several and is_of_characters):
            shape.append(parse_expression(length, totals))
            continue
        if kind != "string" and (len(lengths) > 1 or kind in ("tree", "parents")):
            raise BadSyntax(f"this length of a {kind} cannot be a range. Give it a name first.")
        low, high = parse_range(length if ".." in length else f"{length}..{length}", totals)
        if is_of_characters:
            label, flags = f"len({name})", frozenset(["spaces"] if kind == "text" else [])
            low = call("max", low, 1) if is_several else low  # An empty string would be no token.
        else:
            label = f"count({name})" if is_several else f"len({name})"
            flags = frozenset({"tokens"})
        shape.append(label)
        hidden.append(InputField(label, "length", field.declared, line, low, high, flags=flags))
    return [*hidden, _typed(field._replace(shape=tuple(shape)), kind, rest, totals)]


def require_name(name: str) -> None:
    if not (name.isidentifier() and name.isascii()) or keyword.iskeyword(name):
        raise BadSyntax(f"{name!r} cannot name a variable. Use a name such as n or coins.")


def _typed(field: InputField, kind: str, rest: str, totals: dict[str, Total]) -> InputField:
    """The field with its kind, bounds and flags. `rest` is the text after the brackets."""
    if kind in ("int", "float"):
        return _numbers(field, kind, rest, totals)
    if kind in ("string", "grid", "char"):
        # A char has no brackets, and is a string of length 1.
        field = _text(field._replace(shape=field.shape or (1,)), rest)
        several = kind == "string" and len(field.shape) == 2
        return field._replace(flags=field.flags | {"several"}) if several else field
    if kind == "text":
        field = _text(field, rest or "!-~")  # By default, all of printable ASCII.
        if field.flags:
            raise BadSyntax(f"text cannot be {min(field.flags)}. Use 'require' to compare lines.")
        symbols = (*field.symbols, b" ")
        return field._replace(symbols=symbols, high=len(symbols) - 1, flags=frozenset({"spaces"}))
    if kind == "word":
        words = tuple(dict.fromkeys(word.encode() for word in rest.split()))
        if not words:
            raise BadSyntax(f"list the words that are allowed, as in {_TYPES[kind].example}.")
        return field._replace(kind="word", symbols=words, high=len(words) - 1)
    if kind == "pattern":
        return _pattern(field, rest)
    if kind in ("tree", "graph"):
        return _graph(field, kind, rest, totals)
    # Only permutation and parents are left.
    rest, flags = _take_flags(rest, ("from 0", "from 1"))
    if rest:
        raise BadSyntax(f"{rest!r} has no meaning after {kind}[...]. Only 'from 0' has.")
    low = 0 if "from 0" in flags else 1
    if kind == "parents":  # The root has no parent, so there is one value fewer.
        field = field._replace(shape=(call("-", field.shape[0], 1),))
    high = field.shape[0] if low else call("-", field.shape[0], 1)
    flags = frozenset({kind} if kind == "parents" else {kind, "distinct"})
    return field._replace(low=low, high=high, flags=flags)


def _split(text: str) -> tuple[str, list[str], str]:
    """The type's name, the lengths in its brackets, and what follows."""
    # The brackets may come several times, as in [n][m], and hold one level more, as in [a[1]].
    match = re.match(r"(\w*)((?:\[(?:[^][]|\[[^][]*\])*\])*) ?(.*)", text)
    assert match is not None  # Every part is optional.
    kind, brackets, rest = match.groups()
    if kind not in _TYPES:
        if kind in _OTHER_NAMES:
            hint = f" Write {_TYPES[_OTHER_NAMES[kind]].example}."
        else:
            hint = did_you_mean(kind, list(_TYPES)) or " For example: int 1..100."
        raise BadSyntax(f"{text!r} does not start with a type ({', '.join(_TYPES)}).{hint}")
    lengths = split_commas(brackets[1:-1]) if brackets else []
    # What follows `pattern` is a regular expression, which may itself start with a bracket.
    unclosed = not brackets and rest.startswith("[") and kind != "pattern"
    if len(lengths) not in _TYPES[kind].lengths or unclosed:
        raise BadSyntax(f"cannot read {text!r}. Write {_TYPES[kind].example}.")
    return kind, lengths, rest


def split_commas(text: str) -> list[str]:
    """The parts between commas that are in no brackets. `a][b` has the parts of `a,b`."""
    parts, depth = [""], 0
    for piece in re.findall(r"\]\[|.", text):
        depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(piece, 0)
        if piece in (",", "][") and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    return parts


def _take_flags(text: str, allowed: tuple[str, ...]) -> tuple[str, frozenset[str]]:
    """The text without these words, and those that it had, with all that they imply."""
    flags: set[str] = set()
    for flag in allowed:
        # A flag must stand between spaces or ends of the text. `u < v` may be written `u<v`.
        text, found = re.subn(rf"(?<!\S){flag.replace(' < ', ' ?< ?')}(?!\S)", "", text)
        if found:
            flags.update((flag, *_IMPLIED.get(flag, ())))
    # "increasing" is kept as the two flags that it implies, and "from 1" is the default.
    return " ".join(text.split()), frozenset(flags - {"increasing", "from 1"})


def parse_range(text: str, totals: dict[str, Total]) -> tuple[Expression, Expression]:
    """The two ends of `LOW..HIGH`. Raises BadSyntax."""
    low, dots, high = text.partition("..")
    if not (dots and low.strip() and high.strip()) or high.startswith(".") or ".." in high:
        found = f"{text!r} is not a range" if text else "the range is missing"
        raise BadSyntax(f"{found}. Write LOW..HIGH, as in 1..10^5.")
    # A word after a complete upper bound, as in `1..9 distnct`, is probably a misspelt flag.
    if stray := re.search(r"[\w)] ([a-z_-]{3,})$", high):
        raise BadSyntax(
            f"'{stray[1]}' has no meaning after this range."
            + did_you_mean(stray[1], [*_NUMBER_FLAGS, *_GRAPH_FLAGS])
        )
    return parse_expression(low, totals), parse_expression(high, totals)


def _numbers(field: InputField, kind: str, text: str, totals: dict[str, Total]) -> InputField:
    """The field as an int or a float, from text such as `0..1 decimals 3 sorted`."""
    text, flags = _take_flags(text, _NUMBER_FLAGS)
    if "prime" in flags and kind != "int":
        raise BadSyntax("only an int can be prime.")
    stated = re.search(r" decimals ([0-9]{1,4})$", text) if kind == "float" else None
    low, high = parse_range(text[: stated.start()] if stated else text, totals)
    field = field._replace(low=low, high=high, flags=flags)
    if kind == "int":
        return field
    if stated:
        if not 1 <= int(stated[1]) <= MOST_DECIMALS:
            raise BadSyntax(f"decimals must be from 1 to {MOST_DECIMALS}. For none, use int.")
        return field._replace(kind="float", decimals=int(stated[1]))
    # Enough decimals to write the bounds themselves, where some number of them is enough.
    denominators = [getattr(bound, "denominator", 1) for bound in (low, high)]
    choices = range(DEFAULT_DECIMALS, MOST_DECIMALS + 1)
    enough = (digits for digits in choices if 10**digits % math.lcm(*denominators) == 0)
    decimals = next(enough, DEFAULT_DECIMALS)
    return field._replace(kind="float", decimals=decimals, flags=flags | {"any decimals"})


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] and text[0] in "'\"" else text


def _pattern(field: InputField, text: str) -> InputField:
    """The field as a word that matches the regular expression in the text."""
    from cpjudge.input_spec.parse.patterns import Pattern

    text, flags = _take_flags(text, (*_ORDERS, "increasing"))
    if not text:
        raise BadSyntax(f"the pattern is missing. Write {_TYPES['pattern'].example}.")
    pattern = Pattern(_unquoted(text))
    return field._replace(kind="word", symbols=pattern, high=pattern.total - 1, flags=flags)


def _text(field: InputField, text: str) -> InputField:
    """The field as characters from an alphabet such as `a-z.#`."""
    text, flags = _take_flags(text, _ORDERS)
    text = _unquoted(text)
    if not text:
        raise BadSyntax(
            "list the characters that are allowed, as in a-z, 01 or .# "
            '(YAML drops a # that follows a space, so put those in quotes: "#.").'
        )
    if not (text.isascii() and text.isprintable()):
        raise BadSyntax("the characters of a string must be printable ASCII.")
    codes: list[int] = []
    # A piece is a range of letters, of digits or of all printable ASCII, or else one character.
    for piece in re.findall(r"[a-z]-[a-z]|[A-Z]-[A-Z]|[0-9]-[0-9]|!-~|\S", text):
        if piece[0] > piece[-1]:
            raise BadSyntax(f"the range {piece} runs backwards. Write {piece[::-1]}.")
        codes += range(ord(piece[0]), ord(piece[-1]) + 1)
    if not codes:
        raise BadSyntax("a string cannot hold spaces. For a line with spaces, write text[1..100].")
    # A cell is a place in `symbols`, so sorted cells give sorted text only if those are in order.
    in_order = sorted(set(codes)) if "sorted" in flags else dict.fromkeys(codes)
    symbols = tuple(bytes([code]) for code in in_order)
    return field._replace(kind="text", symbols=symbols, high=len(symbols) - 1, flags=flags)


def _graph(field: InputField, kind: str, text: str, totals: dict[str, Total]) -> InputField:
    """The field as a tree or a graph, from text such as `simple path 1 to n weights 1..9`."""
    allowed = _TREE_FLAGS + (_GRAPH_FLAGS if kind == "graph" else ())
    text, flags = _take_flags(text.replace("path from ", "path "), allowed)
    vertices = field.shape[0]
    if kind == "tree":
        flags |= {"tree", "connected", "acyclic", "no loops"}
        field = field._replace(shape=(vertices, call("-", vertices, 1)))
    if flags >= {"directed", "u < v"}:  # Every edge leads to a greater vertex.
        flags |= {"acyclic"}
    if "acyclic" in flags and "directed" not in flags:
        flags |= {"forest"}
    if kind == "graph" and (path := re.search(r"path (\S+) to (\S+)", text)):
        text = (text[: path.start()] + text[path.end() :]).strip()
        ends = tuple(None if e == "all" else parse_expression(e, totals) for e in path.groups())
        if ends == (None, None) and flags >= {"directed", "acyclic"}:
            raise BadSyntax("a graph with no cycles cannot have a path from all to all.")
        if None in ends:
            flags |= {"connected"}
        # In an undirected graph, a path to or from all says no more than "connected".
        field = field._replace(path=ends if "directed" in flags or None not in ends else ())
    weights = None
    if text:
        word, _, bounds = text.partition(" ")
        if word != "weights":
            raise BadSyntax(
                f"'{word}' has no meaning for a {kind}. Write {_TYPES[kind].example}."
                + did_you_mean(word, [*allowed, "weights"])
                + (" A path is written 'path 1 to n'." if word in ("path", "reachable") else "")
            )
        weights = field._replace(name=f"{field.name}.weight", shape=field.shape[1:], path=())
        weights = _numbers(weights, "int", bounds, totals)
        if "sorted" in weights.flags:
            raise BadSyntax("weights may be distinct, but not sorted.")
    return field._replace(kind="graph", low=1, high=vertices, flags=flags, weights=weights)
