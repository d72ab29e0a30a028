"""What a sentence says about the input, and whether that is all that it says."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from cpjudge.input_spec.statement.facts import LENGTH, SUBJECT, Fact
from cpjudge.input_spec.statement.formulas import FORMULA, LITERAL, as_quote, is_name_list
from cpjudge.input_spec.statement.phrases import comparisons, lists, numbers, strings
from cpjudge.input_spec.statement.phrases.reader import Reader
from cpjudge.input_spec.statement.sentences import LONGEST_SENTENCE, Sentence

# Each reads what those before it have left.
_PHRASES = (
    *(comparisons.alternatives, comparisons.comparisons),
    *(numbers.decimals, strings.places, strings.lengths, strings.counts, numbers.choices),
    *(strings.alphabets, numbers.ranges, numbers.divisors, lists.graphs, lists.flags),
)
_PHRASES_OF_STORIES = (*_PHRASES[:2], lists.graphs, lists.flags, strings.alphabets)

_GUARANTEE = "(?<!not )(?<!are )(?<!whether it is )(?<![Ii]f it is )guaranteed"
_PROMISE = rf"(?i){_GUARANTEE}|guarantees? that the|additional constraint"
_PROMISE += "|(?:may|can) assume(?!.* numbered)"
# These make a constraint of a sentence that describes the input.
_RULE_WORDS = re.compile(
    r"(?i)\b(?:must (?:be|not|have)|never|always|no two|none of|at (?:least|most)|exceeds?|cannot"
    r"|exactly(?! \S+ (?:[\w-]+ )?(?:integer|number|line|char))|valid|correct|such that|divisible"
    r"|(?<!number of )(?:distinct|unique)|(?:is|are|be) (?:all |pairwise )?different"
    r"|clockwise|between «\d+"
    r"|there (?:is|are|will be) no|do(?:es)? ?n[o']t (?:contain|have|intersect|coincide|overlap))\b"
)
# These say something of an input wherever it is described.
_PROPERTIES = re.compile(
    r"(?i)\b(?:palindrom(?:e|ic)|(?:regular|balanced|correct|valid) (?:bracket|parenthes\w+)"
    r"|bipartite|symmetric|coprime|collinear|convex|non-?degenerate|power of (?:two|«\d+)"
    r"|is a sub(?:sequence|string)|other than|(?:is|are) (?:even|odd))\b|» \? «|\ufffd"
)
# A sentence about the input is a constraint unless it describes, as these do.
_DESCRIBES = re.compile(
    r"(?i)\b(?:lines?|rows?|follow|descri|denot|mean|represent|stand|correspond|indicat|defin|format"
    r"|numbered|indexed|numerated|separated|contain|consist|given|test|quer|operation|type|where"
    r"|if\b|otherwise|can\b|may\b|might|could|possible|allowed|note|see\b|they are|it is"
    r"|you|output|print|please)"
    r"|-th\b|—| - |:$"
)
# An unknown sign, as in «a mid b», looks like a name between two others.
_OPERATOR_IN_WORDS = re.compile(r"«[^«»,]*[\w\]] [a-z]{2,} \w[^«»,]*»")
_GIVEN = re.compile(r"(?:(?:You|We) are|You're|You've been) given.*|Given [^,]*")
_OF_SOME_TESTS = re.compile(
    r"(?i)\bsubtask|% of (?:the |all )?(?:test|point)|(?:\(|getting |worth )«\d+» points\b"
)
# These add nothing to a constraint, in the plural as well.
_FILLERS = re.compile(
    r"(?:a|above|across|additional|additionally|all|alphabet|also|always|among|an|and|any|are|array"
    r"|assume|at|be|both|can|case|cell|character|condition|consist|consisting|constraint|contain"
    r"|containing|coordinate|data|decimal|described|description|digit|each|edge|either|element"
    r"|english|every|exactly|except|file|first|follow|following|for|form|format|fourth|further"
    r"|given|graph|guarantee|guaranteed|has|have|here|hold|if|in|inclusive|inclusively|input"
    r"|integer|is|it|kind|latin|length|letter|line|list|may|means|moreover|name|non-empty|note"
    r"|number|of|on|one|only|or|order|other|over|pair|pairwise|point|positive|problem|provided"
    r"|queries|query|real|respectively|rooted|s|satisfies|satisfy|satisfying|second|sequence|set"
    r"|similarly|single|string|such|symbol|test|testcase|th|that|the|them|then|there|these|they"
    r"|third|this|to|type|undirected|value|version|vertices|weighted|where|whole|will|with|word"
    r"|you|triple|tuple|position|numerical)s?"
)


class Constraint(NamedTuple):
    """A sentence that says something about the input."""

    quote: str
    sentence: int
    facts: list[Fact]
    is_whole: bool  # Whether the facts are all that it says.
    is_rule: bool  # As in Reader.
    is_hint: bool

    def insists_on(self, fact: Fact) -> bool:
        """Whether a spec that lacks this fact misses a constraint, and not only a description."""
        is_description = (
            fact.kind in ("letters", "words", "at least", "graph")
            or fact.right in ("permutation", LENGTH)
            or (fact.kind, fact.left) == ("==", LENGTH)
        )
        return fact.kind != "sometimes" and (self.is_rule or not (self.is_hint or is_description))


def constraint_in(sentence: Sentence, names: Collection[str]) -> Constraint | None:
    """What a sentence says, if anything. `names` are those of the input's variables."""
    number, part, text = sentence
    if re.search("can be (?:shown|prove[dn])|irreducible|-bit integer type", text):
        return None  # It only follows from the constraints, or gives advice.
    is_story = part not in ("input", "constraints") or bool(_OF_SOME_TESTS.search(text))
    promise = re.search(_GUARANTEE if is_story else _PROMISE, text)
    # The story may say what the input is, and go on to the task.
    given = _GIVEN.match(text) if part == "story" and not promise else None
    is_listed = part == "constraints" or re.fullmatch(r"«[^«»]*[<>=][^«»]*»\W*", text)
    is_rule = bool(promise or (is_listed and not is_story))
    reader = Reader(given[0] if given else text, names, is_rule, is_story and not is_rule)
    reader.is_of_input = bool(given) or not reader.is_hint
    reader.skip(r"(?i)not (?:necessarily|guaranteed)[^.;)]*")
    phrases = _PHRASES if not reader.is_hint else _PHRASES_OF_STORIES
    facts = [fact for phrase in phrases for fact in phrase(reader)]
    if reader.is_hint:
        facts = list(filter(_may_be_hint, facts))
        facts += numbers.divisors(reader) if given else ()
    if is_rule:
        rest = reader.rest[promise.start() if promise else 0 :]
        is_whole = _says_nothing(rest) and not _OPERATOR_IN_WORDS.search(rest)
    elif facts or is_story or _DESCRIBES.search(text):
        is_whole = reader.is_hint or not _RULE_WORDS.search(reader.rest)
    else:
        is_whole = _says_nothing(re.sub(r"^«[\w.:][\w.: [\]]*»$", "", reader.rest))  # A picture.
    if reader.is_of_input and (_PROPERTIES.search(reader.rest) or len(text) >= LONGEST_SENTENCE):
        is_whole = False
    if is_whole and not facts:
        return None
    return Constraint(as_quote(text), number, facts, is_whole, is_rule, reader.is_hint)


def _may_be_hint(fact: Fact) -> bool:
    """Whether it can fill a gap. A story's other facts are mostly about what is to be found."""
    is_word = fact.kind == "flag" and fact.left == SUBJECT
    return is_word or fact.kind in ("<", "<=", "graph", "letters", "words")


def _says_nothing(rest: str) -> bool:
    """Whether what is left of a constraint has only names, and words that add nothing."""
    words = re.findall(r"[^\W\d]+(?:-[a-z]+)*", re.sub(FORMULA, " ", rest).lower())
    has_only_names = all(map(is_name_list, re.findall(FORMULA, rest.replace("|", ""))))
    return has_only_names and all(map(_FILLERS.fullmatch, words)) and not re.search(LITERAL, rest)
