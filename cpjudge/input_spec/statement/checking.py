"""What a statement says about checking an output."""

from __future__ import annotations

import re
from collections.abc import Sequence

_ANY_ANSWER = re.compile(
    r"(?i)\bany (?:one )?(?:of (?:them|these|those|the (?:\w+ )?(?:answers|solutions|possible))"
    r"|order\b|(?:such|valid|suitable|correct|possible|optimal|appropriate) \w+"
    r"|(?:solution|answer)\b(?! (?:with|whose)))|arbitrary order"
    r"|(?:print|output|find)(?: out)? any(?! (?:case|letter|leading|extra|spaces))\b"
)
_SEVERAL_ANSWERS = re.compile(
    r"(?i)\b(?:several|multiple|many|more than one) (?:\w+ ){0,2}(?:answer|solution)s?\b"
    r"|(?:print|output) one (?:such|of)|\bdo(?:es)? ?n[o']t (?:have|need) to (?:be )?m..imi[sz]e"
    r"|(?:will|would) (?:all )?be (?:accepted|considered correct|judged as correct)"
)
# These settle which of several answers is wanted, or are about a tolerance or a spelling.
_ONE_ANSWER = re.compile(
    r"(?i)lexicographically|error|differ|zero"
    r"|(?:print|output|choose|find|select)(?: the)? (?:(?:one|answer) (?:with|that) )?(?:the )?"
    r"(?:smallest|largest|least|minim|maxim|greatest|earliest|first|last|lowest|highest)"
)
_ANY_CASE = re.compile(
    r"(?i)in (?:any|arbitrary|either) (?:letter )?(?:case|register)|case[- ]insensitive"
    r"|either (?:upper|lower) ?(?:case)? or|any capitali[sz]ation|(?-i:\byEs\b)"
)
_OF_ERRORS = re.compile("(?i)error|precision|accura|differ|decimal|digits after|within|correct")


def several_answers(sentences: Sequence[str]) -> str:
    """The sentence about the output that allows more than one, if there is any."""
    for sentence in sentences:
        is_open = _SEVERAL_ANSWERS.search(sentence) and not _ONE_ANSWER.search(sentence)
        if (is_open or _ANY_ANSWER.search(sentence)) and not _ANY_CASE.search(sentence):
            return sentence
    return ""


def tolerance(sentences: Sequence[str]) -> float | None:
    """The error that an answer may have."""
    for sentence in filter(_OF_ERRORS.search, sentences):
        power = re.search(r"\b(?:10 ?\^?\(? ?|1[eE])- ?(\d\d?)\b", sentence)
        places = r"(?:at least|less than|precision of) «(\d\d?)» (?:\w+ )?(?:digits|decimal)"
        if found := power or re.search(places, sentence):
            return float(f"1e-{found[1]}")
        if decimal := re.search(r"\b0\.0*1\b", sentence):
            return float(decimal[0])
    return None


def ignores_case(sentences: Sequence[str]) -> bool:
    return any(map(_ANY_CASE.search, sentences))
