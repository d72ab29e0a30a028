"""Mistakes in C and C++. A guess about a token's role may be wrong; that mutant does not build."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cpjudge.commands.audit.mutators.c_narrowing import narrowings
from cpjudge.commands.audit.mutators.c_tokens import END_OF_MACRO, Code
from cpjudge.commands.audit.mutators.edits import (
    COMPARISONS,
    OPERATORS,
    Edit,
    Kind,
    MutationSite,
    near_misses,
)

_OPPOSITES = [
    ("min", "max"),
    ("fmin", "fmax"),
    ("min_element", "max_element"),
    ("lower_bound", "upper_bound"),
    ("floor", "ceil"),
    ("front", "back"),
]
_CALLS = {one: other for pair in _OPPOSITES for one, other in (pair, pair[::-1])}
_SWAPS: dict[str, tuple[Kind, str]] = {
    "true": ("constant", "false"),
    "false": ("constant", "true"),
    "++": ("operator", "--"),
    "--": ("operator", "++"),
    "first": ("call", "second"),
    "second": ("call", "first"),
    "break": ("statement", "continue"),
    "continue": ("statement", "break"),
}
_LOGIC = {"&&": "||", "||": "&&", "and": "or", "or": "and"}
# Calls that say nothing about the answer, and checks that reading worked.
_PLUMBING = frozenset(
    {"assert", "static_assert", "sync_with_stdio", "tie", "reserve", "freopen", "cerr", "fprintf"}
)
_READERS = frozenset({"scanf", "cin", "getline", "fgets"})
_DECLARES = frozenset({"using", "typedef", "struct", "class", "template", "static", "constexpr"})
_INTEGER = re.compile(r"(0|[1-9][\d']*)([uUlL]*)")
_START = re.compile(r"\w+\[0\]|-.+|\w+_MIN")
_POWER_OF_TEN = re.compile(r"(\d+)[eE]\+?(\d{1,2})")


def sites_in(text: str) -> Iterator[MutationSite]:
    code = Code(text)
    ignored = set(_plumbing(code))
    yield from narrowings(code)
    for index in range(len(code.tokens)):
        if index not in ignored and code.at(index - 1) != "operator":
            yield from _at_token(code, index)
            yield from _starts_from_zero(code, index)
    for first, last in _statements(code):
        words = {code.at(index) for index in range(first, last)}
        if first not in ignored and not words & _READERS:
            edit = Edit(code.tokens[first].start, code.tokens[last].end, "{}")
            yield MutationSite("statement", edit, "drop the statement")


def _at_token(code: Code, index: int) -> Iterator[MutationSite]:
    kind, text, start, end = code.tokens[index]

    def becomes(role: Kind, new: str) -> MutationSite:
        return MutationSite(role, Edit(start, end, new))

    is_binary = kind == "sign" and code.ends_operand(index - 1)
    if kind == "number":
        yield from (becomes("constant", new) for new in _other_numbers(code, index))
    elif text in _LOGIC and code.ends_operand(index - 1):
        yield becomes("logic", _LOGIC[text])
    elif text in COMPARISONS and is_binary:
        in_loop = _is_loop_condition(code, index)
        yield from (becomes("comparison", new) for new in COMPARISONS[text][: 1 if in_loop else 2])
        if in_loop and text == "<" and code.at(index + 2) == ";":
            bound = code.tokens[index + 1]
            yield MutationSite("bound", Edit(bound.start, bound.end, f"{bound.text} - 1"))
    elif text.removesuffix("=") in OPERATORS and is_binary:
        yield becomes("operator", OPERATORS[text[0]] + text[1:])
        if text == "%" and code.at(index + 2) in (";", ")", ","):
            yield MutationSite(
                "operator", Edit(start, code.tokens[index + 1].end, ""), "drop the remainder"
            )
    elif text in ("-", "!"):
        yield becomes("operator" if text == "-" else "logic", "")
    elif text in _CALLS and code.at(index + 1) in ("(", "<"):
        yield becomes("call", _CALLS[text])
        yield from _one_sided(code, index) if text in ("min", "max") else ()
    elif text in ("abs", "llabs", "fabs") and code.at(index + 1) == "(":
        first = code.tokens[index - 2].start if code.at(index - 1) == "::" else start
        yield MutationSite("call", Edit(first, end, ""))
    elif text == "while" and code.at(code.partner.get(index + 1, index) + 1) != ";":
        yield becomes("statement", "if")
    elif text in _SWAPS and not _is_loop_step(code, index):
        yield becomes(*_SWAPS[text])


def _one_sided(code: Code, index: int) -> Iterator[MutationSite]:
    """`max(a, b)` as `(a)`, and as `(b)`."""
    comma, closer = code.find(index + 2, (",",)), code.partner.get(index + 1)
    if code.at(index + 1) == "(" and code.at(comma) == "," and closer:
        start = code.tokens[index - 2 if code.at(index - 1) == "::" else index].start
        for first, last in ((index + 2, comma - 1), (comma + 1, closer - 1)):
            kept = code.text[code.tokens[first].start : code.tokens[last].end]
            edit = Edit(start, code.tokens[closer].end, f"({kept})")
            yield MutationSite("call", edit, f"forget one side of '{code.at(index)}'")


def _starts_from_zero(code: Code, index: int) -> Iterator[MutationSite]:
    """A running best that is declared with 0, and not with the first value or a very low one."""
    if code.at(index) == "=" and (code.is_type(index - 2) or code.at(index - 2) == ","):
        end = code.find(index, (",", ";"))
        if _START.fullmatch("".join(map(code.at, range(index + 1, end)))):
            edit = Edit(code.tokens[index + 1].start, code.tokens[end - 1].end, "0")
            yield MutationSite("constant", edit)


def _other_numbers(code: Code, index: int) -> Iterator[str]:
    text = code.at(index)
    if power := _POWER_OF_TEN.fullmatch(text):
        exponent = int(power[2])
        yield f"{power[1]}e{9 if exponent > 10 else exponent - 1}"
    elif (whole := _INTEGER.fullmatch(text)) and len(text) < 40:
        value = int(whole[1].replace("'", ""))
        if code.at(index - 1) == "[" and code.at(index + 1) == "]" and value > 10:
            # An array that is one short may work by luck; one that is half as long will not.
            yield f"{value // 2}{whole[2]}"
            return
        is_threshold = code.at(index - 1) in COMPARISONS or code.at(index + 1) in COMPARISONS
        for other in near_misses(value, is_threshold):
            if other >= 0 or code.at(index - 1) in ("=", "return", *COMPARISONS):
                yield f"{other}{whole[2]}"


def _is_loop_condition(code: Code, index: int) -> bool:
    """Turning a `for` loop's condition round only stops the loop from running."""
    end = code.find(index, (";",))
    return code.at(end) == ";" and _is_loop_step(code, end + 1)


def _is_loop_step(code: Code, index: int) -> bool:
    end = code.find(index, (";",))
    return code.at(end) == ")" and code.at(code.partner.get(end, 0) - 1) == "for"


def _plumbing(code: Code) -> Iterator[int]:
    """The tokens of statements that no case can test."""
    main_end = 0
    for index, token in enumerate(code.tokens):
        after = code.partner.get(index + 1, index) + 1
        if token.text == "main" and code.at(after) == "{":
            main_end = code.partner.get(after, 0)
        elif token.text in _PLUMBING and (token.text != "tie" or code.at(index - 1) in (".", "->")):
            first = index
            while code.at(first - 1) in ("::", ".", "->"):
                first -= 2
            yield from range(first, code.find(index, (";",)))
        elif token.text == "scanf" and code.at(after) in COMPARISONS:
            yield from (after, after + 1)
        elif token.text == "return" and index < main_end and code.at(index + 2) == ";":
            is_last = index + 3 == main_end
            if code.tokens[index + 1].kind == "number":
                yield index + 1
                yield from [index] if is_last or code.at(index + 1) != "0" else []


def _statements(code: Code) -> Iterator[tuple[int, int]]:
    """The first token and the semicolon of each simple statement that declares nothing."""
    in_function: list[bool] = []
    for index, token in enumerate(code.tokens):
        before = code.at(index - 1)
        if token.text == "{":
            is_body = before in (")", "const") or code.is_type(index - 1)
            is_class = code.at(index - 2) in ("struct", "class")
            in_function.append(not is_class and (is_body or in_function[-1:] == [True]))
        elif token.text == "}" and in_function:
            in_function.pop()
        follows_header = before == ")" and code.at(code.partner.get(index - 1, 0) - 1) in (
            ("if", "for", "while")
        )
        starts = follows_header or before in (";", "{", "}", "else", END_OF_MACRO)
        if starts and in_function[-1:] == [True] and _is_simple(code, index):
            last = code.find(index, (";",))
            if code.at(last) == ";" and not _is_loop_step(code, last + 1):
                yield index, last


def _is_simple(code: Code, first: int) -> bool:
    kind, text = code.tokens[first][:2]
    if text in ("break", "continue", "++", "--"):
        return True
    if text == "return":  # A function's last return must stay, or its value is undefined.
        opener = code.partner.get(code.find(first, ()), 0)
        is_in_if = code.at(code.partner.get(opener - 1, 0) - 1) == "if"
        return is_in_if or code.at(first - 1) == ")" or code.at(first + 1) == ";"
    blocks = ("if", "else", "for", "while", "do", "switch", "case", "default", "try", "define")
    if kind != "word" or text in blocks or text in _DECLARES or code.is_type(first):
        return False
    while code.at(first + 1) == "::":
        first += 2
    if first + 1 >= len(code.tokens) or code.tokens[first + 1].kind in ("word", "angle"):
        return False
    # A macro that stands for a loop is followed by its body.
    after = code.partner.get(first + 1, first) + 1
    return code.at(after) != "{" and code.at(first + 1) not in ("*", "&", ":")
