"""The `judge: ...` comments at the top of a program."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from cpjudge.errors import ProblemError, did_you_mean
from cpjudge.model import Language, Verdict
from cpjudge.problems.problem import Expectation, ExpectedScore
from cpjudge.problems.units import parse_integer, parse_number
from cpjudge.text import clean_text

DIRECTIVE_LINES = 20
_HEAD_BYTES = 1 << 16

_WORDS = ["expect", "reference", "language"]
_VERDICTS = ["AC", "WA", "TLE", "MLE", "OLE", "RE", "CE"]
_FORMS = "'expect WA', 'expect 20 points', 'reference', 'reference size <= 20' and 'language NAME'"
_BLOCKS = {"/*": "*/", "(*": "*)", "{-": "-}"}

# The prefix, its colon, the word and the rest, as in `judge: expect WA`.
_DIRECTIVE = r"(\w+)\s*(:?)\s*(\w*)(.*)"
# `20 points` or `20..50 pts`.
_POINTS = r"(?i)([-+]?[\d.]+?)(?:\s*\.\.\s*([-+]?[\d.]+))?\s*(?:points?|pts)"
# A remark after a directive, which starts with `#`, `(`, `//` or a dash.
_REMARK = r"\s(?:[#(]|//|--?\s|[\u2013\u2014]).*"
_TRIPLE = r'"""(?:\\.|.)*?(?:"""|\Z)'
_DOUBLE = r'"(?:\\.|[^"\\\n])*"'
_SINGLE = r"'(?:\\.|[^'\\\n])*'"
_CHARACTER = r"'(?:\\.|[^'\\\n])'"
_BACKTICK = r"`(?:\\.|[^`\\])*`?"
# The string literals of each family of languages, in which nothing is a comment.
_STRINGS = {
    "python": [_TRIPLE, _TRIPLE.replace('"', "'"), _DOUBLE, _SINGLE],
    "c": [r'R"(?P<edge>\w*)\(.*?(?:\)(?P=edge)"|\Z)', _DOUBLE, _CHARACTER],
    "javascript": [_BACKTICK, _DOUBLE, _SINGLE],
    "go": [r"`[^`]*`?", _DOUBLE, _CHARACTER],
    "rust": [r'\br(?P<edge>#*)".*?(?:"(?P=edge)|\Z)', r'"(?:\\.|[^"\\])*"?', _CHARACTER],
}
_OTHER_STRINGS = [_TRIPLE, r'@"(?:""|[^"])*"?', _DOUBLE, _SINGLE]


class DirectiveError(ProblemError):
    """A comment that was meant for the judge makes no sense."""


class Directives(NamedTuple):
    expectation: Expectation | None = None
    reference_up_to: float | None = None
    language: Language | None = None
    score: ExpectedScore | None = None
    score_line: int | None = None


def read_directives(
    source: bytes, path: Path, written_in: Language, languages: tuple[Language, ...]
) -> Directives:
    """What the first lines of `source` say. A directive that makes no sense is an error."""
    found = Directives()
    lines: dict[str, int] = {}  # The line of each kind of directive so far.
    for line, comment in _comments(_head(source), written_in):
        try:
            word, rest = _split(comment)
            if word == "expect" and re.match(r"[-+]?\d", rest):
                word = "expect N points"  # A kind of its own, so it may go with `expect WA`.
            if word in lines:
                fault = f"'judge: {word}' is given twice, on lines {lines[word]} and {line}."
                hint = " Write 'expect WA|TLE' for either verdict." if word == "expect" else ""
                raise ValueError(f"{fault} Keep one.{hint}")
            if word == "expect":
                found = found._replace(expectation=_expectation(rest))
            elif word == "expect N points":
                found = found._replace(score=_expected_score(rest), score_line=line)
            elif word == "reference":
                found = found._replace(reference_up_to=reference_size(rest))
            elif word == "language":
                found = found._replace(language=language_named(rest, languages))
            else:
                continue
            lines[word] = line
        except ValueError as error:
            raise DirectiveError(str(error), path, line) from None
    return found


def seems_a_reference(source: bytes) -> bool:
    """Whether a program that cannot be read has `judge: reference`, in any spelling."""
    return bool(re.search(r"(?i)\bj[udge]{3,5}\W+ref", _head(source)))


def language_named(name: str, languages: tuple[Language, ...]) -> Language:
    """The language with this name or title. Raises ValueError if there is none."""
    for spelling in ("name", "title"):
        for language in languages:
            if name and name.lower() == getattr(language, spelling).lower():
                return language
    names = [language.name for language in languages]
    hint = did_you_mean(name.lower(), names) or f" The languages are {', '.join(names)}."
    raise ValueError(f"there is no language '{name}'.{hint}")


def _head(source: bytes) -> str:
    """The first `DIRECTIVE_LINES` lines of a source, as text."""
    head = source[:_HEAD_BYTES]
    with contextlib.suppress(ProblemError):  # The compiler will say what is wrong with it.
        head = clean_text(head)
    return b"\n".join(head.split(b"\n", DIRECTIVE_LINES)[:DIRECTIVE_LINES]).decode(errors="replace")


def _comments(head: str, language: Language) -> Iterator[tuple[int, str]]:
    """Each line of each comment, with its number."""
    if not any(word in head.lower() for word in ("judge", *_WORDS)):  # Spare compiling the pattern.
        return
    # A lone `*` only continues a block comment.
    # The longest start comes first, so that a shorter one cannot match a part of it.
    starts = sorted(set(language.comments) - {"*"}, key=lambda start: (-len(start), start))
    comments = []
    for start in starts:
        rest = rf".*?(?:{re.escape(_BLOCKS[start])}|\Z)" if start in _BLOCKS else "[^\n]*"
        comments.append(re.escape(start) + rest)
    strings = _STRINGS.get(language.family, _OTHER_STRINGS)
    # Strings are matched only to be skipped. `(?!)` never matches, for a language with no comments.
    pattern = f"(?P<comment>{'|'.join(comments) or '(?!)'})|{'|'.join(strings)}"
    decoration = "".join(starts) + "*!/ \t\xa0"
    for token in re.finditer(pattern, head, re.DOTALL):
        if text := token["comment"]:
            first = head.count("\n", 0, token.start()) + 1
            text = text.removesuffix(_BLOCKS.get(text[:2], ""))
            for offset, line in enumerate(text.split("\n")):
                yield first + offset, line.lstrip(decoration).rstrip("* \t")


def _split(comment: str) -> tuple[str, str]:
    """A directive's word and the rest of it; two empty strings for an ordinary comment."""
    found = re.match(_DIRECTIVE, comment)
    if found is None:
        return "", ""
    prefix, colon, typed_word, typed_rest = found.groups()
    word, rest = typed_word.lower(), re.sub(_REMARK, "", typed_rest).strip(" \t\xa0:=.")
    if prefix.lower() == "judge" and colon:
        if word in _WORDS:
            return word, rest
        hint = did_you_mean(word, _WORDS)
        # `Judge: Codeforces` heads many a solution.
        if hint or prefix == "judge":
            shown = f"judge: {typed_word}{typed_rest}".strip()[:60]
            raise ValueError(f"'{shown}' is not a directive.{hint or f' They are {_FORMS}.'}")
    # Otherwise it is an error only if it is a whole directive with a typo in `judge:`.
    elif word in _WORDS and _is_complete(word, rest) and did_you_mean(prefix.lower(), ["judge"]):
        raise ValueError(f"write this directive as '{f'judge: {word} {rest}'.strip()}'.")
    return "", ""


def _is_complete(word: str, rest: str) -> bool:
    """Whether the words would make a directive, if `judge:` stood before them."""
    if word == "expect":
        return rest.partition("|")[0].strip() in _VERDICTS or bool(re.fullmatch(_POINTS, rest))
    return word == "reference" and (not rest or rest.startswith("size"))


def _expectation(text: str) -> Expectation:
    names = re.split(r"\s*[|,]\s*|\s+OR\s+", text.upper())
    for name in names:
        if name not in _VERDICTS:
            fault = f"'{name}' is not a verdict." if name else "a verdict is missing."
            raise ValueError(
                f"{fault}{did_you_mean(name, _VERDICTS)} 'expect' takes "
                f"{', '.join(_VERDICTS[1:])}, or several as in WA|TLE."
            )
    return ending_in(names)


def _expected_score(text: str) -> ExpectedScore:
    if (found := re.fullmatch(_POINTS, text)) is None:
        raise ValueError(
            f"'expect {text}' is not a directive. Write 'expect 20 points' or "
            "'expect 20..50 points'."
        )
    least, most = parse_number(found[1]), parse_number(found[2] or found[1])
    if least > most:
        raise ValueError(f"'{text}' allows no score. Put the lower one first.")
    return ExpectedScore(least, most)


def ending_in(names: Iterable[str]) -> Expectation:
    """The rule that a solution's verdict is one of these, though it may pass some cases."""
    verdicts = frozenset(map(Verdict, names))
    # These are the verdicts that a case may get, and those of which some case must get one.
    return Expectation(verdicts | {Verdict.AC}, frozenset() if Verdict.AC in verdicts else verdicts)


def reference_size(text: str) -> float:
    """The bound in `size <= 20`; infinite with no text. Raises ValueError."""
    if not text:
        return math.inf
    found = re.fullmatch(r"size\s*(<=|\u2264|<)\s*(.+)", text, re.IGNORECASE)
    if found is None:
        raise ValueError(f"'reference {text}' is not a directive. Write 'reference size <= 20'.")
    sign, bound = found.groups()
    return parse_integer(bound) - 1 if sign == "<" else parse_integer(bound)
