"""The tokens of C and C++, with enough of their roles to tell an operator from punctuation."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<skip>//(?:\\\r?\n|[^\n])*|/\*.*?(?:\*/|\Z)|\\\r?\n|[^\S\n]+|\ufeff)
    |(?P<newline>\n)
    |(?P<text>(?:u8|[uUL])?R"(?P<tag>[^\s(]*)\(.*?\)(?P=tag)"
        |(?:u8|[uUL])?(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'))
    |(?P<number>\.?\d(?:[eEpP][-+]|'?\w|\.)*)
    |(?P<word>[\w$]+)
    |(?P<sign><=>|<<=|>>=|->\*?|\+\+|--|<<|>>|&&|\|\||::|\.\.\.|[-+*/%&|^<>=!]=|.)""",
    re.VERBOSE | re.DOTALL,
)
_NOT_ON_A_JUDGE = re.compile(
    r"ifndef ONLINE_JUDGE|if 0|if ! ?defined[ (]+ONLINE_JUDGE.*"
    r"|if(?:def| defined)?[ (]+\w*(?:LOCAL|DEBUG)\w*[ )]*"
)
_TYPES = frozenset(
    {"auto", "bool", "char", "const", "double", "float", "int", "long", "short", "signed"}
    | {"unsigned", "void", "size_t", "string", "FILE", "__int128", "istream", "ostream"}
)
_KEYWORDS = frozenset(
    {"return", "case", "else", "do", "operator", "new", "delete", "throw", "and", "or", "not"}
)
_IN_TEMPLATES = frozenset({"::", ",", "*", "&", "(", ")", "[", "]", "...", "+", "-"})
_CLOSERS = {")": "(", "]": "[", "}": "{"}
END_OF_MACRO = "\n"


class Token(NamedTuple):
    kind: str  # word, number, text or sign; or angle, for a template's bracket.
    text: str
    start: int
    end: int


class Code:
    """The tokens that a judge compiles. A `#define` is kept, and ends with `END_OF_MACRO`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = list(_without_directives(text))
        self.partner = self._pair_brackets()
        self._mark_templates()
        self.types = _TYPES | set(self._declared_types())

    def at(self, index: int) -> str:
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def ends_operand(self, index: int) -> bool:
        """Whether the token can end a value, so that a sign after it is a binary operator."""
        if index < 0:
            return False
        kind, text = self.tokens[index][:2]
        if kind == "word":
            return not (self.is_type(index) or text in _KEYWORDS)
        return kind in ("number", "text") or text in (")", "]", "++", "--")

    def is_type(self, index: int) -> bool:
        return self.at(index) in self.types or self.at(index).endswith("_t")

    def find(self, index: int, wanted: tuple[str, ...]) -> int:
        """The first of `wanted` from `index` outside brackets, or else where the group ends."""
        while self.at(index) not in (*wanted, *_CLOSERS, END_OF_MACRO, ""):
            index = self.partner.get(index, index) + 1
        return index

    def _pair_brackets(self) -> dict[int, int]:
        partner: dict[int, int] = {}
        opened: list[int] = []
        for index, token in enumerate(self.tokens):
            if token.text in ("(", "[", "{"):
                opened.append(index)
            elif opened and _CLOSERS.get(token.text) == self.at(opened[-1]):
                partner[index] = opened.pop()
                partner[partner[index]] = index
        return partner

    def _mark_templates(self) -> None:
        for index, token in enumerate(self.tokens):
            if token[:2] == ("sign", "<") and self.tokens[index - 1].kind == "word":
                for angle in self._angles_from(index):
                    self.tokens[angle] = self.tokens[angle]._replace(kind="angle")

    def _angles_from(self, first: int) -> list[int]:
        """The brackets of the template arguments that start here; none if this is a comparison."""
        angles, depth, inner = [], 0, 0
        for index in range(first, len(self.tokens)):
            kind, text = self.tokens[index][:2]
            inner += (text in ("(", "[")) - (text in (")", "]"))
            fits = kind in ("word", "number") or text in _IN_TEMPLATES
            if text in ("<", ">", ">>"):
                angles.append(index)
                depth += 1 if text == "<" else -len(text)
                if depth <= 0:
                    return angles if depth == inner == 0 else []
            elif inner < 0 or text in _KEYWORDS or not fits:
                break
        return []

    def _declared_types(self) -> Iterator[str]:
        for index, token in enumerate(self.tokens):
            if token.text in ("struct", "class", "typename", "enum", "using"):
                yield self.at(index + 1)
            elif token.text == "typedef":
                yield self.at(self.find(index, (";",)) - 1)
            elif token.text == "define" and self.at(index + 2) in _TYPES:
                yield self.at(index + 1)


def _without_directives(text: str) -> Iterator[Token]:
    skipping: list[bool] = []  # For each `#if` that is open.
    for line in _lines(text):
        words = [token.text for token in line[1:]]
        if line[0].text != "#":
            yield from () if any(skipping) else line
        elif words[:1] in (["if"], ["ifdef"], ["ifndef"]):
            skipping.append(bool(_NOT_ON_A_JUDGE.fullmatch(" ".join(words))))
        elif words[:1] in (["else"], ["elif"]) and skipping:
            skipping[-1] = False
        elif words[:1] == ["endif"] and skipping:
            skipping.pop()
        elif words[:1] == ["define"] and not any(skipping):
            yield from line[1:]
            yield Token("sign", END_OF_MACRO, line[-1].end, line[-1].end)


def _lines(text: str) -> Iterator[list[Token]]:
    line: list[Token] = []
    for found in _TOKEN.finditer(text + "\n"):
        if found.lastgroup not in ("skip", "newline"):
            line.append(Token(found.lastgroup or "", found[0], *found.span()))
        elif found.lastgroup == "newline" and line:
            yield line
            line = []
