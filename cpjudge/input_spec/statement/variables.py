"""The variables that a statement names, in the order of the input.

They come from a picture of the input if there is one, and otherwise from the prose. The list may
have too many or too few: the samples decide which are real.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from cpjudge.input_spec.statement.formulas import (
    COMPARISON,
    DOTS,
    FORMULA,
    FUNCTIONS,
    NAME,
    is_name_list,
    split_list,
)

NUMBER_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]

_KIND_OF = {
    "int": r"integers?|numbers?|values|elements|digits?",
    "float": r"reals?(?: numbers?)?|(?:floating.point|decimal) numbers?",
    "text": r"strings?|words?|characters?|letters?|symbols?|names?",
}
_NOUN = "|".join(f"(?P<{kind}>{words})" for kind, words in reversed(_KIND_OF.items()))
_DESCRIBES_LINE = re.compile(
    r"\b(?:lines?|contains?|follows?|consists?|given|input|rows?|described)\b", re.I
)
_NEW_LINE = re.compile(
    r"\b(?:first|second|third|fourth|fifth|last|final|next|following|only|single) (?:\w+ )?line\b"
)
_ROWS = re.compile(
    rf"(?:{FORMULA}|(?:(?<=[Nn]ext )|(?<=following )|(?<=Then )|(?<=follow ))({'|'.join(NUMBER_WORDS[2:])}))"
    r" (?:[a-z-]+ )?(?:lines|rows)\b"
)
# These end the text before a noun: its count, and a verb that says that it is in the input.
_COUNT = re.compile(
    rf"(?:{FORMULA}|\b({'|'.join(NUMBER_WORDS)})) (?:(?!lines|and|is|of|the|an? )[A-Za-z-]+,? ){{0,4}}$"
)
_VERB = re.compile(r"\b(?:contain\w*|of|with|by|is|are|has|given|go|follows?) (?:\S+ ){0,6}$")
# What follows an `explanation` is about the variables before it.
_PIECE = re.compile(
    rf"{FORMULA}|\b(?:{_NOUN})\b|(?P<line>\bline\b)|(?P<explanation>—| - |\):"
    r"|\b(?:where|denot|represent|describing|meaning|indicat|which|if\b|such that|is the))"
)
# A line such as `2 l r`, whose first word tells what kind of query it is.
_FORM = re.compile(r"(\d|[-+?!*]|[A-Za-z]{2,}|[A-Z])((?: [A-Za-z]+(?:\[\w\]|\d)?)*)")


@dataclass(eq=False)
class Variable:
    name: str  # As a spec may write it: `a` for a[i], `x1` for x[1], and "" if it has none.
    family: str  # The name without any subscript.
    sentence: int
    counts: list[str] = field(default_factory=list)  # Its rows, elements and characters.
    kind: str = ""  # "int", "float" or "text", if that is said.
    is_listed: bool = False  # Whether it has a subscript that runs.
    first: int = 1  # Where that subscript starts.
    is_sure: bool = True  # Whether it is said to be in the input, and not only mentioned.
    counts_tests: bool = False
    least: int | None = None
    most: int | None = None


def variables_in(sentences: Sequence[tuple[int, str]]) -> list[Variable]:
    """Those of an input's description, whose sentences come with their numbers."""
    picture = [(at, line[1:-1]) for at, line in sentences if _is_picture(line)]
    picture = [(at, line) for at, line in picture if not re.match(r"\d", line)]
    is_described = any(_NEW_LINE.search(line) for _, line in sentences)
    variables = _pictured(picture) if len(picture) > is_described else _Prose(sentences).variables
    # A picture has `case[i]` or `query[i]` in place of what it shows further down.
    parts = [
        v for v in variables if re.fullmatch(r"(?i)(?:test)?(?:case)?|query|event", v.name or "-")
    ]
    variables = [variable for variable in variables if variable not in parts]
    text = " ".join(line for _, line in sentences)
    if len(variables) > 1 and variables[0].sentence < variables[1].sentence:
        first, own = variables[0], dict(sentences)[variables[0].sentence]
        first.counts_tests = bool(
            any(part.counts == [first.name] for part in parts)
            or re.search(r"number of (?:\w+ )?(?:test|cases|sets of input|data ?sets)", own)
            or (first.name in ("t", "T", "q") and re.search(r"test ?case", text))
            or (first.name in ("t", "T", "q") and len(re.findall("(?:first|only) line", text)) > 1)
        )
        for variable in variables[1:] if first.counts_tests else ():
            variable.counts.append(first.name)
    return variables


def forms_in(
    sentences: Sequence[tuple[int, str]], names: Collection[str]
) -> dict[str, list[Variable]]:
    """The variables of each kind of query, by the word that starts its line."""
    forms: dict[str, list[Variable]] = {}
    for at, sentence in sentences:
        sentence = re.sub(r"[›»] [«‹]", " ", sentence)
        for text in re.findall(r"[«‹]([^«»‹›]*)[»›]", sentence):
            if (form := _FORM.fullmatch(text)) and form[2] and form[1] not in {*forms, *names}:
                forms[form[1]] = _pictured([(at, re.sub(r"(\w)(\d)", r"\1[\2]", form[2]))])
    return forms


def _is_picture(line: str) -> bool:
    match = re.fullmatch(FORMULA, line)
    return bool(match and (is_name_list(match[1]) or match[1] == DOTS))


def _pictured(lines: Sequence[tuple[int, str]]) -> list[Variable]:
    """The variables of lines such as `a[1] a[2] ... a[n]`."""
    places = [
        (at, match[1], split_list(match[2] or ""))
        for at, line in lines
        for match in NAME.finditer(line)
    ]
    variables: dict[str, Variable] = {}
    for at, family, _ in places:
        if any(variable.family == family for variable in variables.values()):
            continue
        rows = [subscripts for _, name, subscripts in places if name == family]
        if (
            rows[0] in (["11"], ["00"]) or len(rows[0]) == 2
        ):  # Two subscripts have no comma between them.
            rows = [[row[0][0], row[0][1:]] if len(row) == 1 else row for row in rows]
        runs = [_run([row[p] for row in rows if len(row) > p]) for p in range(len(rows[0]))]
        counts = [count for count in runs if count]
        for at, name, row in places:
            if name == family:
                own = rows.pop(0)
                name += "".join(s for s, run in zip(own, runs, strict=False) if run is None)
                variable = Variable(re.sub(r"\W", "", name), family, at, list(counts))
                variable.is_listed = any(run is not None for run in runs)
                if variable.is_listed and row and row[-1] in ("0", "2"):
                    variable.first = int(row[-1])
                variables.setdefault(variable.name, variable)
    order = [(at, name) for at, name, _ in places]
    seen: dict[tuple[int, str], int] = {}

    def place(variable: Variable) -> int:
        """Where it first stands. Those of a family come in their order."""
        key = variable.sentence, variable.family
        later = order[seen.get(key, -1) + 1 :]
        seen[key] = len(order) - len(later) + (later.index(key) if key in later else 0)
        return seen[key]

    return sorted(variables.values(), key=place)


def _run(subscripts: list[str]) -> str | None:
    """How many values a subscript runs through; "" if that is not shown; None if it stays."""
    first, last = subscripts[0], subscripts[-1]
    if not first.isdigit():
        return "" if set(subscripts) == {first} and re.fullmatch("[a-w]", first) else None
    numbers = {int(subscript) for subscript in subscripts if subscript.isdigit()}
    if last.isdigit():
        count = int(last) - int(first) + 1
        return str(count) if len(numbers) < count else None
    if first == "0":
        return last.removesuffix("-1") if last.endswith("-1") else f"{last}+1"
    return last if first == "1" else f"{last}-{int(first) - 1}"


class _Prose:
    """Finds the variables of sentences such as "The next m lines contain two integers u, v".

    A noun such as "integers" stands for an unnamed variable, until a name takes its place.
    """

    def __init__(self, sentences: Sequence[tuple[int, str]]) -> None:
        self.variables: list[Variable] = []
        self.rows: list[str] = []  # The count of the lines that are being described, if any.
        self.unnamed: list[Variable] = []
        for at, sentence in sentences:
            if _NEW_LINE.search(sentence) or not re.search("(?i)guarantee|may assume", sentence):
                self.read(at, sentence)

    def read(self, at: int, sentence: str) -> None:
        """Add what a sentence declares."""
        self.at, self.own, self.kind = at, list[Variable](), ""
        if rows := _ROWS.search(sentence):
            self.rows, self.unnamed = [_number(rows[1] or rows[2])], []
        elif _NEW_LINE.search(sentence):
            self.rows, self.unnamed = [], []
        describes = is_sure = bool(_DESCRIBES_LINE.search(sentence))
        for match in _PIECE.finditer(sentence):
            before, after = sentence[: match.start()], sentence[match.end() :]
            if match.lastgroup == "line":
                is_sure = describes
            elif match.lastgroup == "explanation":
                is_sure = is_sure and not self.own
            elif match.lastgroup:
                self.noun(match, before, after, is_sure)
            elif re.search(r"(?:length|size)(?: of| exactly| is)? $", before) and self.is_at_text():
                self.own[-1].counts += [match[1]] * self.is_known(match[1])
            elif not re.match(r"-?(?:th|st|nd)\b", after):
                is_count = re.match(r" (?:[a-z-]+ ){0,3}?(?:lines|integers|numbers|char)", after)
                is_named = bool(re.search(r"(?:integers?|numbers|string):? $", before))
                is_aside = re.search(r"\b(?:number|sizes?|lengths?) of (?:\w+ ){0,2}$", before)
                is_said = is_sure and not (is_aside and self.own)
                self.names(match[1], is_said, is_said and is_named and not is_count)
        if rows and not self.own:  # A later sentence may tell what the lines hold.
            self.unnamed = [Variable("", "", at, [*self.rows], is_listed=True, is_sure=False)]
            self.variables += self.unnamed
        if any(variable.name for variable in self.own):
            for variable in self.unnamed:
                variable.is_sure = False

    def is_at_text(self) -> bool:
        return bool(self.own) and self.own[-1].kind == "text"

    def is_known(self, formula: str) -> bool:
        """Whether it is arithmetic over variables that have been declared."""
        names = {variable.family for variable in self.variables if variable.is_sure}
        words = {match[1] for match in NAME.finditer(formula)}.difference(FUNCTIONS)
        is_plain = not COMPARISON.search(formula) and len(split_list(formula)) == 1
        return is_plain and all(word in names or set(word) <= names for word in words)

    def noun(self, match: re.Match[str], before: str, after: str, is_sure: bool) -> None:
        """Note a word such as "integers", with any count before it."""
        counted = _COUNT.search(before)
        count = _number(counted[1] or counted[2]) if counted else ""
        count *= self.is_known(count)
        is_letters = re.match(r"char|letter|symbol|digit", match[0])
        if is_letters and self.own and (self.is_at_text() or self.own[-1] in self.unnamed):
            self.own[-1].counts += [count] * bool(count)
            return
        if not (count or (is_sure and (match.lastgroup == "text" or not after.startswith(" of ")))):
            return
        self.kind, is_plural = match.lastgroup or "", match[0].endswith("s")
        is_new = is_sure and _VERB.search(before) and (count or not (self.own and is_plural))
        if is_new and not any(variable.kind for variable in self.unnamed):
            self.variables = [v for v in self.variables if v not in self.unnamed]
            is_few = count.isdigit() and int(count) <= 10 and not is_letters
            counts = self.rows + [count] * bool(count and not is_few)
            is_sure = not self.own and bool(count or "line" in match.string)
            self.unnamed = [
                Variable(
                    "", "", self.at, [*counts], self.kind, is_plural and not is_few, 1, is_sure
                )
                for _ in range(int(count) if is_few else 1)
            ]
            self.variables += self.unnamed
            self.own += self.unnamed

    def names(self, formula: str, is_sure: bool, is_again: bool) -> None:
        """Add a formula's variables that are new, or all if they are said to be there again."""
        if COMPARISON.search(formula):
            # Only a variable that has no name yet takes one from its bounds.
            terms = [t.strip("|") for part in COMPARISON.split(formula) for t in split_list(part)]
            lists = [term for term in terms if NAME.fullmatch(term) and self.unnamed]
        else:
            lists = [text for text in [formula.strip("()")] if is_name_list(text)]
        found = [variable for text in lists for variable in _pictured([(self.at, text)])]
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
        self.own.append(variable)
        if not self.unnamed:
            variable.counts += self.rows
            self.variables.append(variable)
            return
        # "Three integers a[i]" are three of one variable, and a[1], ..., a[3] is one list.
        takes_all = is_alone and variable.is_listed and (variable.counts or not self.rows)
        old = self.unnamed[: None if takes_all else 1]
        self.unnamed = self.unnamed[len(old) :]
        start = self.variables.index(old[0])
        self.variables[start : start + len(old)] = [variable] * (1 if variable.counts else len(old))
        variable.kind, variable.is_sure = old[0].kind or self.kind, is_sure or old[0].is_sure
        variable.is_listed |= old[0].is_listed
        variable.counts = old[0].counts + [c for c in variable.counts if c not in old[0].counts]


def _number(count: str) -> str:
    return str(NUMBER_WORDS.index(count)) if count in NUMBER_WORDS else count
