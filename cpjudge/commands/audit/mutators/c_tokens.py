"""The tokens of C and C++, with enough of their roles to tell an operator from punctuation.

A real parser does worse on contest code, where macros such as `rep(i, n)` stand for loops.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from cpjudge.commands.audit.mutators.edits import Edit

# `skip` is a comment, a continued line or a space. `text` is a string, raw or not, or a character.
_TOKEN = re.compile(
    r"""(?P<skip>//(?:\\\r?\n|[^\n])*|/\*.*?(?:\*/|\Z)|\\\r?\n|[^\S\n]+)
    |(?P<newline>\n)
    |(?P<text>(?:u8|[uUL])?R"(?P<tag>[^\s(]*)\(.*?\)(?P=tag)"
        |(?:u8|[uUL])?(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'))
    |(?P<number>\.?\d(?:[eEpP][-+]|'?\w|\.)*)
    |(?P<word>[\w$]+)
    |(?P<sign><=>|<<=|>>=|->\*?|\+\+|--|<<|>>|&&|\|\||::|\.\.\.|[-+*/%&|^<>=!]=|.)""",
    re.VERBOSE | re.DOTALL,
)
# The conditions of an `#if` that are false on a judge, with one space between their tokens.
_NOT_ON_A_JUDGE = re.compile(
    r"ifndef ONLINE_JUDGE|if 0|if ! ?defined[ (]+ONLINE_JUDGE.*"
    r"|if(?:def| defined)?[ (]+\w*(?:LOCAL|DEBUG)\w*[ )]*"
)
_TYPE = re.compile(
    r"auto|bool|char|const|double|float|int|long|short|(un)?signed|void"
    r"|string|FILE|__int128|[io]stream|\w+_t"
)
# Words that can neither end a value nor stand among a template's arguments.
_KEYWORD = re.compile(r"return|case|else|do|operator|new|delete|throw|and|or|not")
_IN_TEMPLATES = ("::", ",", "*", "&", "(", "[", "...", "+", "-")  # Signs allowed between < and >.
_OPENERS = {")": "(", "]": "[", "}": "{"}  # By closing bracket.


class Token(NamedTuple):
    kind: str  # word, number, text or sign; or angle, for a template's bracket.
    text: str
    start: int
    end: int


class Code:
    """The tokens that a judge compiles, by index. A `#define` is kept, and ends with a newline."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = list(_compiled_tokens(text))
        self.partner: dict[int, int] = {}  # The other bracket of each pair.
        self.enclosing: list[int] = []  # The innermost open bracket at each token, or -1.
        self._pair_brackets()
        self._mark_templates()
        self.aliases = dict(self._aliases())
        introducers = ("struct", "class", "typename", "enum")
        self._types = {*self.aliases, *(self.at(i + 1) for i in self.places_of(*introducers))}

    def at(self, index: int) -> str:
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def kind_at(self, index: int) -> str:
        return self.tokens[index].kind if self.at(index) else ""

    def places_of(self, *texts: str) -> list[int]:
        return [index for index, token in enumerate(self.tokens) if token.text in texts]

    def after(self, index: int) -> int:
        """The next token, or the one after the whole group if a bracket opens here."""
        # A closing bracket's partner lies before it, and `max` ignores that one.
        return max(index, self.partner.get(index, index)) + 1

    def find(self, index: int, *wanted: str) -> int:
        """The first of `wanted` from `index` outside brackets, or else where the group ends."""
        while self.at(index) not in (*wanted, *_OPENERS, "\n", ""):
            index = self.after(index)
        return index

    def owner(self, index: int) -> str:
        """The word before the brackets that hold this token, such as `for` or a function's name."""
        return self.at(self.enclosing[index] - 1) if index >= 0 else ""

    def is_type(self, index: int) -> bool:
        return self.at(index) in self._types or bool(_TYPE.fullmatch(self.at(index)))

    def ends_operand(self, index: int) -> bool:
        """Whether the token can end a value, so that a sign after it is a binary operator."""
        if self.kind_at(index) == "word":
            return not (self.is_type(index) or _KEYWORD.fullmatch(self.at(index)))
        return self.kind_at(index) in ("number", "text") or self.at(index) in (")", "]", "++", "--")

    def edit(self, first: int, last: int, new: str) -> Edit:
        """Replace the tokens from `first` to `last`, both included."""
        return Edit(self.tokens[first].start, self.tokens[last].end, new)

    def _pair_brackets(self) -> None:
        """Fill in `partner` and `enclosing`. A closing bracket that does not match is ignored."""
        opened = [-1]
        for index, token in enumerate(self.tokens):
            self.enclosing.append(opened[-1])
            if token.text in _OPENERS.values():
                opened.append(index)
            elif _OPENERS.get(token.text) == self.at(opened[-1]):
                opener = opened.pop()
                self.partner |= {opener: index, index: opener}

    def _mark_templates(self) -> None:
        """Give the kind "angle" to each `<` and `>` that seems to be a template's bracket."""
        for first in self.places_of("<"):
            if self.kind_at(first - 1) == "word":
                for index in self._angles_from(first):
                    self.tokens[index] = self.tokens[index]._replace(kind="angle")

    def _angles_from(self, index: int) -> list[int]:
        """The brackets of the template arguments that start here; none if this is a comparison."""
        angles, depth = [], 0
        while not _KEYWORD.fullmatch(text := self.at(index)):
            if text in ("<", ">", ">>"):
                angles.append(index)
                depth += text.count("<") - text.count(">")
                if depth <= 0:
                    return angles if depth == 0 else []
            elif self.kind_at(index) not in ("word", "number") and text not in _IN_TEMPLATES:
                break
            index = self.after(index)
        return []

    def _aliases(self) -> Iterator[tuple[str, range]]:
        """Each name that `typedef`, `using` or `#define` gives to a type, with its definition."""
        for index in self.places_of("typedef", "using", "define"):
            end = self.find(index, ";")
            if self.at(index) == "typedef":
                yield self.at(end - 1), range(index, end)  # A typedef has its new name last.
            # A `#define` counts only if a type follows the name, as in `#define ll long long`.
            elif self.at(index) == "using" or _TYPE.fullmatch(self.at(index + 2)):
                yield self.at(index + 1), range(index, end)


def _compiled_tokens(text: str) -> Iterator[Token]:
    """The tokens, without those only for debugging, and without any directive but `#define`."""
    skipping: list[bool] = []  # For each `#if` that is open.
    for line in _lines(text):
        match [token.text for token in line]:
            case ["#", "if" | "ifdef" | "ifndef" as word, *condition]:
                skipping.append(bool(_NOT_ON_A_JUDGE.fullmatch(" ".join([word, *condition]))))
            case ["#", "else" | "elif", *_] if skipping:
                skipping[-1] = False
            case ["#", "endif", *_] if skipping:
                skipping.pop()
            case ["#", "define", *_] if not any(skipping):
                # The `#` is dropped, and a newline token marks where the definition ends.
                yield from (*line[1:], Token("sign", "\n", line[-1].end, line[-1].end))
            case [first, *_] if first != "#" and not any(skipping):
                yield from line


def _lines(text: str) -> Iterator[list[Token]]:
    """The tokens of each line. A break after a backslash or inside a comment ends no line."""
    line: list[Token] = []
    for found in _TOKEN.finditer(text + "\n"):
        if found.lastgroup == "newline":
            yield line
            line = []
        elif found.lastgroup != "skip":
            line.append(Token(found.lastgroup or "", found[0], *found.span()))
