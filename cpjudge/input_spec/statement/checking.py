"""What a statement says about checking an output."""

from __future__ import annotations

import re
from collections.abc import Sequence

_SEVERAL = re.compile(
    r"(?i)\bany (?:one )?(?:of (?:them|these|those|the (?:\w+ )?(?:answers|solutions|possible|valid|optimal))|order\b"
    r"|(?:such|valid|suitable|correct|possible|optimal|appropriate) \w+|(?:solution|answer)\b(?! (?:with|whose)))"
    r"|(?:print|output|find)(?: out)? any(?! (?:case|letter|leading|extra|spaces))\b|arbitrary order"
    r"|\b(?:several|multiple|many|more than one) (?:\w+ ){0,2}(?:answers?|solutions?)\b"
    r"|(?:print|output) one (?:such|of)|\bdo(?:es)? ?n[o']t (?:have|need) to (?:be )?m..imi[sz]e"
    r"|(?:will|would) (?:all )?be (?:accepted|considered correct|judged as correct)"
)
# These settle which of several answers is wanted, or are about a tolerance or capitals.
_ONE = re.compile(
    r"(?i)lexicographically|(?:print|output|choose|find|select)(?: the)? (?:one with |one that |answer with )?(?:the )?"
    r"(?:smallest|largest|least|minim|maxim|greatest|earliest|first|last|lowest|highest)|error|differ|\bcase\b|zero"
)
_ANY_CASE = re.compile(
    r"(?i)in any (?:letter )?(?:case|register)|case[- ]insensitive|either (?:upper|lower) ?(?:case)? or"
    r"|in (?:arbitrary|either) case|any capitali[sz]ation"
)


def several_answers(sentences: Sequence[str]) -> str:
    """The sentence about the output that allows more than one, if there is any."""
    for sentence in sentences:
        if match := _SEVERAL.search(sentence):
            says_any = re.search(r"(?i)\bany\b|arbitrary", match[0])
            is_settled = _ONE.search(sentence[match.end() :] if "be " not in match[0] else sentence)
            if (says_any or not is_settled) and not _ANY_CASE.search(sentence):
                return sentence
    return ""


def tolerance(sentences: Sequence[str]) -> float | None:
    """The error that an answer may have."""
    for sentence in sentences:
        if not re.search(
            r"(?i)error|precision|accura|differ|decimal|digits after|within|correct", sentence
        ):
            continue
        if power := re.search(r"\b(?:10\^?\(? ?|1[eE])- ?(\d\d?)\b", sentence):
            return 10.0 ** -int(power[1])
        if decimal := re.search(r"\b0\.0*1\b", sentence):
            return float(decimal[0])
        if digits := re.search(
            r"(?:at least|less than|precision of) «(\d\d?)» (?:\w+ )?(?:digits|decimal)", sentence
        ):
            return 10.0 ** -int(digits[1])
    return None


def ignores_case(sentences: Sequence[str]) -> bool:
    return any(map(_ANY_CASE.search, sentences))
