"""Mistakes in C and C++. A guess about a token's role may be wrong; that mutant does not build."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cpjudge.commands.audit.mutators.c_narrowing import narrowings
from cpjudge.commands.audit.mutators.c_tokens import Code
from cpjudge.commands.audit.mutators.edits import (
    COMPARISONS,
    OPERATORS,
    Kind,
    Mistake,
    both_ways,
    near_misses,
)

_CALLS = both_ways(min="max", fmin="fmax", min_element="max_element", lower_bound="upper_bound")
_CALLS |= both_ways(floor="ceil", front="back")
_LOGIC = {"&&": "||", "||": "&&", "and": "or", "or": "and"}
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
_NO_PART_OF_THE_ANSWER = re.compile(
    r"(static_)?assert|sync_with_stdio|reserve|freopen|cerr|fprintf"
)
_READERS = frozenset({"scanf", "cin", "getline", "fgets"})
_STARTS_BLOCK = re.compile(r"if|else|for|while|do|switch|case|default|try|template|define")
_INTEGER = re.compile(r"(0|[1-9][\d']{0,38})([uUlL]*)")  # Decimal digits, and a suffix.
_POWER_OF_TEN = re.compile(r"(\d+)[eE]\+?(\d{1,2})")  # Such as 1e18.
_FIRST_OR_VERY_LOW = re.compile(r"\w+\[0\]|-.+|\w+_MIN")  # Such as a[0], -INF or INT_MIN.


def mistakes_in(text: str) -> Iterator[Mistake]:
    code = Code(text)
    yield from narrowings(code)
    left_alone = set(_beside_the_point(code))
    for index in range(len(code.tokens)):
        if index not in left_alone:
            yield from _at_token(code, index)
            if _starts_statement(code, index) and _can_be_forgotten(code, index):
                edit = code.edit(index, code.find(index, ";"), "{}")
                yield Mistake("statement", edit, "drop the statement")


def _beside_the_point(code: Code) -> Iterator[int]:
    """The tokens that say nothing about the answer."""
    for index, token in enumerate(code.tokens):
        is_method = code.at(index - 1) in (".", "->")
        after_call = code.after(index + 1)  # Past the arguments, if this token names a function.
        if _NO_PART_OF_THE_ANSWER.fullmatch(token.text) or (token.text == "tie" and is_method):
            yield from range(_start_of_name(code, index), code.find(index, ";"))
        elif token.text == "operator":
            yield index + 1  # The sign in `operator<` is part of a name.
        elif token.text == "scanf" and code.at(after_call) in COMPARISONS:
            yield from (after_call, after_call + 1)  # As the `== 2` in `scanf(...) == 2`.
        elif token.text == "main" and code.at(after_call) == "{":
            for at in range(after_call, code.after(after_call)):
                if code.at(at) == "return" and code.kind_at(at + 1) == "number":
                    # This is an exit status, but an early `return 0` can still be forgotten.
                    yield from (at + 1,) if code.at(at + 1) == "0" else (at, at + 1)


def _at_token(code: Code, index: int) -> Iterator[Mistake]:
    """The mistakes that can be made at this token."""
    text = code.at(index)

    def becomes(kind: Kind, new: str) -> Mistake:
        return Mistake(kind, code.edit(index, index, new))

    # An "angle" is a template's bracket. `in_for` holds only within the header of a `for`.
    is_binary = code.kind_at(index) != "angle" and code.ends_operand(index - 1)
    in_for = code.owner(index) == "for"
    if code.kind_at(index) == "number":
        yield from (becomes("constant", new) for new in _other_numbers(code, index))
    elif text in _LOGIC and is_binary:
        yield becomes("logic", _LOGIC[text])
    elif text in COMPARISONS and is_binary and in_for:  # The opposite would only skip the loop.
        yield becomes("comparison", COMPARISONS[text][0])
        if text == "<" and code.at(index + 2) == ";":  # The bound is one token, as in `i < n;`.
            yield Mistake("bound", code.edit(index + 1, index + 1, f"{code.at(index + 1)} - 1"))
    elif text in COMPARISONS and is_binary:
        yield from (becomes("comparison", new) for new in COMPARISONS[text])
    elif text.removesuffix("=") in OPERATORS and is_binary:
        yield becomes("operator", OPERATORS[text[0]] + text[1:])  # `+=` keeps its `=`.
        if text == "%" and code.at(index + 2) in (";", ")", ","):  # The modulus is one token.
            yield Mistake("operator", code.edit(index, index + 1, ""), "drop the remainder")
    elif text in ("-", "!"):
        yield becomes("operator" if text == "-" else "logic", "")
    elif text == "=" and (code.is_type(index - 2) or code.at(index - 2) == ","):
        # A running best is often declared with 0 by mistake.
        end = code.find(index, ",", ";")
        if _FIRST_OR_VERY_LOW.fullmatch("".join(map(code.at, range(index + 1, end)))):
            yield Mistake("constant", code.edit(index + 1, end - 1, "0"))
    # The `while` that ends a `do` loop has a semicolon next, and cannot become an `if`.
    elif text == "while" and code.at(code.after(index + 1)) != ";":
        yield becomes("statement", "if")
    elif text in _SWAPS and not (in_for and text in ("++", "--")):
        yield becomes(*_SWAPS[text])
    elif code.at(index + 1) in ("(", "<"):  # A call, perhaps with template arguments.
        yield from _in_call(code, index)


def _in_call(code: Code, index: int) -> Iterator[Mistake]:
    """The mistakes in a call whose function is named at `index`."""
    name, start = code.at(index), _start_of_name(code, index)
    if name in _CALLS:
        yield Mistake("call", code.edit(index, index, _CALLS[name]))
    if name in ("abs", "llabs", "fabs"):
        yield Mistake("call", code.edit(start, index, ""))
    if name in ("min", "max") and index + 1 in code.partner:  # A bracket follows, and is closed.
        comma, closer = code.find(index + 2, ","), code.partner[index + 1]
        if comma < closer:
            for left, right in ((index + 1, comma), (comma, closer)):
                kept = code.text[code.tokens[left + 1].start : code.tokens[right - 1].end]
                edit = code.edit(start, closer, f"({kept})")
                yield Mistake("call", edit, f"forget one side of '{name}'")


def _other_numbers(code: Code, index: int) -> Iterator[str]:
    """What someone might write in place of the number at `index`."""
    before, after = code.at(index - 1), code.at(index + 1)
    if power := _POWER_OF_TEN.fullmatch(code.at(index)):
        exponent = int(power[2])
        # A 64-bit value such as 1e18 drops to 1e9, which fits 32 bits. Any other loses a zero.
        yield f"{power[1]}e{9 if exponent > 10 else exponent - 1}"
    elif whole := _INTEGER.fullmatch(code.at(index)):
        value, suffix = int(whole[1].replace("'", "")), whole[2]
        if (before, after) == ("[", "]") and value > 10:
            # An array that is one short may work by luck; one that is half as long will not.
            yield f"{value // 2}{suffix}"
            return
        for other in near_misses(value, before in COMPARISONS or after in COMPARISONS):
            # A negative number is plausible only as a value to assign, return or compare with.
            if other >= 0 or before in ("=", "return", *COMPARISONS):
                yield f"{other}{suffix}"


def _start_of_name(code: Code, index: int) -> int:
    """Where a name such as `std::cin.tie` starts, given its last word."""
    while index >= 2 and code.at(index - 1) in ("::", ".", "->"):
        index -= 2
    return index


def _starts_statement(code: Code, index: int) -> bool:
    """Whether a statement starts here, inside braces, and ends at a semicolon."""
    before = code.at(index - 1)
    follows_header = before == ")" and code.owner(index - 1) in ("if", "for", "while")
    return (
        (follows_header or before in (";", "{", "}", "else", "\n"))
        and code.at(code.enclosing[index]) == "{"
        and code.at(code.find(index, ";")) == ";"
    )


def _can_be_forgotten(code: Code, first: int) -> bool:
    """Whether the statement is a simple one that neither declares nor reads anything."""
    text = code.at(first)
    if text == "return":  # A function's last return must stay, or its value is undefined.
        # It may go if an `if` or another header guards it, or if it returns no value.
        is_in_if = code.owner(code.enclosing[first] - 1) == "if"
        return is_in_if or code.at(first - 1) == ")" or code.at(first + 1) == ";"
    if text in ("++", "--"):
        return True
    if code.kind_at(first) != "word" or _STARTS_BLOCK.fullmatch(text) or code.is_type(first):
        return False
    if _READERS.intersection(map(code.at, range(first, code.find(first, ";")))):
        return False
    second = first + 1
    while code.at(second) == "::":
        second += 2
    # What follows the first name tells: `T x`, `T<...>`, `T *x`, `T &x`, or a label's colon.
    declares = code.kind_at(second) in ("word", "angle") or code.at(second) in ("*", "&", ":")
    is_loop_macro = code.at(code.after(second)) == "{"  # As in `rep(i, n) {`.
    return not (declares or is_loop_macro)
