"""The variables that an input's description names, in their order.

The list may have too many or too few: the samples decide which are real.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from cpjudge.input_spec.statement.formulas import (
    COMPARISON,
    DOTS,
    FORMULA,
    NAME,
    is_name_list,
    names_of,
    split_list,
)
from cpjudge.input_spec.statement.sentences import Sentence
from cpjudge.input_spec.statement.variables import Variable, pictured

_WORDS = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
NUMBER_WORD = rf"\b(?:{_WORDS})\b"
_FEW = 10  # So many numbers are each a variable, and more are a list.

_DESCRIBES = re.compile(
    r"(?i)\b(?:lines?|contains?|follows?|consists?|given|input|rows?|described)\b"
)
_NEW_LINE = re.compile(
    r"(?i)\b(?:first|second|third|fourth|fifth|last|final|next|following|only|single) "
    r"(?:(?:\w+ )?line|of (?:these|those) lines)\b|«[^«»ijk]*»-(?:th|nd|st) line"
)
_ROWS = re.compile(
    rf"(?:{FORMULA}|(?!one)({NUMBER_WORD}))"
    r" (?:[a-z-]+ )?(?:lines|rows)\b"
)
# These end the text before a noun: its count, and a verb which says that it is in the input.
_COUNT = re.compile(
    rf"(?:{FORMULA}|({NUMBER_WORD})) (?:(?!lines|and|is|of|the|an? )[A-Za-z-]+,? ){{0,4}}$"
)
_VERB = re.compile(r"\b(?:contain\w*|of|with|by|is|are|has|given|go|follows?) (?:\S+ ){0,6}$")
# A noun's group is named for its kind. What follows an explanation is about the variables before.
_PIECE = re.compile(
    rf"{FORMULA}|(?P<line>\bline\b)"
    r"|\b(?P<text>(?:string|word|character|letter|symbol|name)s?)\b"
    r"|\b(?P<float>reals?(?: numbers?)?|(?:floating.point|decimal) numbers?)\b"
    r"|\b(?P<int>(?:integer|number|digit)s?|values|elements)\b"
    r"|(?P<explanation>—| - |\):"
    r"|\b(?:where|denot|represent|describing|meaning|indicat|which|if\b|such that|is the))"
)


def in_digits(count: str) -> str:
    """A count, with 3 for "three"."""
    words = _WORDS.split("|")
    return str(words.index(count)) if count in words else count


def variables_in(sentences: Sequence[Sentence]) -> list[Variable]:
    """Those of a picture of the input if there is one, and otherwise those of the prose."""
    lines = [(s.number, m[1]) for s in sentences if (m := re.fullmatch(FORMULA, s.text))]
    picture = [(number, line) for number, line in lines if is_name_list(line) or line == DOTS]
    is_described = any(_NEW_LINE.search(sentence.text) for sentence in sentences)
    variables = pictured(picture) if len(picture) > is_described else _Prose(sentences).variables
    # A picture has `case[i]` or `query[i]` in place of what it shows further down.
    parts = [v for v in variables if re.fullmatch("(?i)test|(?:test)?case|query|event", v.name)]
    for part in parts:
        for variable in variables[variables.index(part) + 1 :]:
            variable.counts = part.counts + variable.counts
    variables = [variable for variable in variables if variable not in parts]
    if len(variables) > 1 and variables[0].sentence < variables[1].sentence:
        first, *rest = variables
        is_shown = any(part.counts == [first.name] for part in parts)
        first.counts_tests = is_shown or _counts_tests(first, sentences)
        for variable in dict.fromkeys(rest) if first.counts_tests else ():
            variable.counts = [first.name, *(c for c in variable.counts if c != first.name)]
    return variables


def _counts_tests(first: Variable, sentences: Sequence[Sentence]) -> bool:
    """Whether the input's first variable is the number of its test cases."""
    own = next(sentence.text for sentence in sentences if sentence.number == first.sentence)
    text = " ".join(sentence.text for sentence in sentences)
    has_tests = re.search("test ?case", text) or len(re.findall("(?:first|only) line", text)) > 1
    is_said = re.search(r"number of (?:\w+ )?(?:test|cases|sets of input|data ?sets)", own)
    return bool(is_said or (has_tests and first.name in ("t", "T", "q")))


class _Prose:
    """Finds the variables of sentences such as "The next m lines contain two integers u, v".

    A noun such as "integers" stands for an unnamed variable, until a name takes its place.
    """

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.variables: list[Variable] = []
        self.rows: list[str] = []  # The count of the lines that are being described, if any.
        self.are_rows_new = False  # Whether those lines have no named variable yet.
        self.unnamed: list[Variable] = []
        for number, _, text in sentences:
            self.number = number
            self.own: list[Variable] = []  # Those of this sentence.
            self.kind = ""  # That of its last noun.
            if _NEW_LINE.search(text) or not re.search("(?i)guarantee|may assume", text):
                self.read(text)

    def read(self, sentence: str) -> None:
        """Add what a sentence declares."""
        if rows := _ROWS.search(sentence):
            self.rows, self.unnamed = [in_digits(rows[1] or rows[2])], []
            self.are_rows_new = True
        elif _NEW_LINE.search(re.sub("(?i)(each .*)single", r"\1", sentence)):
            self.rows, self.unnamed, self.are_rows_new = [], [], False
        describes = is_sure = bool(_DESCRIBES.search(sentence))
        for match in _PIECE.finditer(sentence):
            before, after = sentence[: match.start()], sentence[match.end() :]
            if match.lastgroup == "line":
                is_sure = describes
            elif match.lastgroup == "explanation":
                is_sure = is_sure and not self.own
            elif match.lastgroup:
                self.noun(match, before, after, is_sure)
            else:
                self.formula(match[1], before, after, is_sure)
        if rows and not self.own:  # A later sentence may tell what the lines hold.
            self.unnamed = [Variable("", "", self.number, [*self.rows], "", True, is_sure=False)]
            self.variables += self.unnamed
        if any(variable.name for variable in self.own):
            for variable in self.unnamed:
                variable.is_sure = False

    def is_at_text(self) -> bool:
        return bool(self.own) and self.own[-1].kind == "text"

    def as_count(self, formula: str) -> list[str]:
        """The formula, if it is arithmetic over variables that have been declared."""
        names = {variable.family for variable in self.variables if variable.is_sure}
        is_plain = not COMPARISON.search(formula) and len(split_list(formula)) == 1
        is_known = all(word in names or set(word) <= names for word in names_of(formula))
        return [formula] if is_plain and is_known else []

    def noun(self, match: re.Match[str], before: str, after: str, is_sure: bool) -> None:
        """Note a word such as "integers", with any count before it."""
        counted = _COUNT.search(before)
        count = self.as_count(in_digits(counted[1] or counted[2] or "")) if counted else []
        is_letters = re.match("char|letter|symbol|digit", match[0])
        if is_letters and self.own and (self.is_at_text() or self.own[-1] in self.unnamed):
            self.own[-1].counts += count
            return
        # "The number of" declares nothing, but "a string of" does.
        if not (count or (is_sure and (match.lastgroup == "text" or not after.startswith(" of ")))):
            return
        self.kind, is_plural = match.lastgroup or "", match[0].endswith("s")
        is_new = is_sure and _VERB.search(before) and (count or not (self.own and is_plural))
        is_next = not self.own and "follow" in before
        if not is_new or (any(variable.kind for variable in self.unnamed) and not is_next):
            return
        is_few = count and count[0] in map(str, range(_FEW + 1)) and not is_letters
        counts, is_listed = (self.rows, False) if is_few else (self.rows + count, is_plural)
        is_sure = not self.own and bool(count or "line" in match.string)
        self.variables = [v for v in self.variables if v.kind or v not in self.unnamed]
        self.unnamed = [
            Variable("", "", self.number, [*counts], self.kind, is_listed, is_sure)
            for _ in range(int(count[0]) if is_few else 1)
        ]
        self.variables += self.unnamed
        self.own += self.unnamed

    def formula(self, formula: str, before: str, after: str, is_sure: bool) -> None:
        """Note a formula: as the length of a string, or for the names that it declares."""
        if re.search(r"(?:length|size)(?: of| exactly| is)? $", before) and self.is_at_text():
            self.own[-1].counts += self.as_count(formula)
        elif not re.match(r"-?(?:th|st|nd)\b", after):
            is_aside = re.search(r"\b(?:number|sizes?|lengths?) of (?:\w+ ){0,2}$", before)
            is_sure = is_sure and not (is_aside and self.own)
            is_count = re.match(r" (?:(?!and)[a-z-]+ ){0,3}?(?:lines|integers|numbers|char)", after)
            is_named = re.search(r"(?:integers?|numbers|string):? $", before)
            self.names(formula, is_sure, is_again=bool(is_sure and is_named and not is_count))

    def names(self, formula: str, is_sure: bool, is_again: bool) -> None:
        """Add a formula's variables that are new, or all if they are said to be there again."""
        if COMPARISON.search(formula):
            # Only a variable that has no name yet takes one from its bounds.
            terms = [t.strip("|") for part in COMPARISON.split(formula) for t in split_list(part)]
            lists = [term for term in terms if NAME.fullmatch(term) and self.unnamed]
            lists = [" ".join(lists)] if DOTS in formula else lists
        else:
            lists = list(filter(is_name_list, [formula.partition(" in ")[0]]))
        found = [variable for text in lists for variable in pictured([(self.number, text)])]
        for variable in found:
            same = [other for other in self.variables if self.is_same(variable, other)]
            is_new = not any(other.is_sure or other in self.own for other in same)
            is_index = variable.name in ("i", "j") and len(found) < 3
            if (is_new and not is_index) or (is_again and not set(same) & set(self.own)):
                self.add(variable, is_sure, is_alone=len(found) == 1)

    def is_same(self, new: Variable, old: Variable) -> bool:
        """Whether it speaks of the old one, as x[i] does of x[1], and a[1] of a[i]."""
        is_any_of_them = new.name == old.family and not self.unnamed
        return new.name == old.name or is_any_of_them or (new.family == old.name and old.is_listed)

    def add(self, variable: Variable, is_sure: bool, is_alone: bool) -> None:
        """Add a named variable, in place of an unnamed one if there is any."""
        variable.kind, variable.is_sure = self.kind, is_sure
        variable.starts_rows, self.are_rows_new = self.are_rows_new, False
        self.own.append(variable)
        if not self.unnamed:
            variable.counts += self.rows
            self.variables.append(variable)
            return
        # "Three integers a[i]" are three of one variable, and a[1], ..., a[3] is one list.
        takes_all = is_alone and variable.is_listed and (variable.counts or not self.rows)
        taken = len(self.unnamed) if takes_all else 1
        old, self.unnamed = self.unnamed[0], self.unnamed[taken:]
        start = self.variables.index(old)
        self.variables[start : start + taken] = [variable] * (1 if variable.counts else taken)
        variable.kind = old.kind or variable.kind
        variable.is_sure |= old.is_sure
        variable.is_listed |= old.is_listed
        variable.counts = old.counts + [c for c in variable.counts if c not in old.counts]
