"""What a statement says about checking an output."""

from __future__ import annotations

import re
from collections.abc import Sequence

_ANY_ANSWER = re.compile(
    r"(?i)\bany (?:one )?(?:of (?:them|these|those|the (?:\w+ )?(?:answers|solutions|possible))"
    r"|order\b|(?:such|valid|suitable|correct|possible|optimal|appropriate) \w+"
    r"|(?:solution|answer)\b(?! (?:with|whose)))"
    r"|arbitrary (?:order|one)|(?:broken|chosen) arbitrarily"
    r"|(?:may|might|need) not be unique|not necessarily unique|n[o']t matter which|one example"
    r"|(?:print|output|find)(?: out)? any(?! (?:case|letter|leading|extra|spaces))\b"
)
_SEVERAL_ANSWERS = re.compile(
    r"(?i)\b(?:several|multiple|many|more than one) (?:\w+ ){0,2}(?:answer|solution)s?\b"
    r"|(?:print|output) one (?:such|of)|\bdo(?:es)? ?n[o']t (?:have|need) to (?:be )?m..imi[sz]e"
    r"|— any\b"
    r"|(?:will|would) (?:all )?be (?:accepted|considered correct|judged as correct)(?! if)"
)
# These settle which of several answers is wanted, or are about a tolerance or a spelling.
_ONE_ANSWER = re.compile(
    r"(?i)lexicographically|error|differ|zero"
    r"|(?:answer|solution)s?\b.*(?:print|output|choose|find|select) (?!any).{0,50}"
    r"(?:smallest|largest|biggest|least|minim|maxim|greatest|earliest|first|last|lowest|highest)"
)
# A story has many choices, but only these are about the output.
_ASKS_FOR_ANY = re.compile(
    r"(?i)\b(?:print|output|find) (?:them in )?any\b|n[o']t (?:have|need) to m..imi[sz]e"
)
_ANY_CASE = re.compile(
    r"(?i)in (?:any|arbitrary|either) (?:letter )?(?:case|register)|case[- ]insensitive"
    r"|either (?:upper|lower) ?(?:case)? or|any capitali[sz]ation|(?-i:\byEs\b)"
)
_OF_ERRORS = re.compile("(?i)error|precision|accura|differ|decimal|digits after|within|correct")


def several_answers(output: Sequence[str], story: Sequence[str]) -> str:
    """The sentence that allows more than one output, if there is any."""
    for sentence in [*output, *filter(_ASKS_FOR_ANY.search, story)]:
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
