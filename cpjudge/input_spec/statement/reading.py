"""Reading a statement.

1. Take the text out of its markup (`markup.py`, `paste.py`).
2. Cut it into sentences (`sentences.py`), whose formulas have one spelling (`formulas.py`).
3. Find the input's variables (`variables.py`, `prose.py`), and what is said of them
   (`constraints.py`, `facts.py`) and of the output (`checking.py`).
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.errors import JudgeError
from cpjudge.input_spec.expressions import constant_of
from cpjudge.input_spec.statement import checking, paste
from cpjudge.input_spec.statement.constraints import Constraint, constraint_in
from cpjudge.input_spec.statement.facts import Fact
from cpjudge.input_spec.statement.formulas import FORMULA, as_quote
from cpjudge.input_spec.statement.markup import is_page, marked_text
from cpjudge.input_spec.statement.prose import variables_in
from cpjudge.input_spec.statement.sentences import Sentence, sentences_of
from cpjudge.input_spec.statement.variables import Variable, forms_in

MOST_CHARACTERS = 50_000  # Of text. A web page's tags and scripts do not count.
_ENGLISH = re.compile(r"(?i)\b(?:the|is|are|of|and|line|contains?|integers?)\b")
_LONG_NUMBER = re.compile(r"10\^(?:3[7-9]|[4-9]\d|\d{3,}|\(.*\^.*\))")  # It is read as a string.


class Statement(NamedTuple):
    variables: Sequence[Variable]
    forms: dict[str, list[Variable]]  # Of queries, by the first word of the line.
    constraints: Sequence[Constraint]
    tolerance: float | None
    several_answers: str  # The sentence that allows them, if one does.
    ignores_case: bool

    def speaks_of_graphs(self) -> bool:
        return any(fact.kind == "graph" for each in self.constraints for fact in each.facts)


class Unreadable(JudgeError):
    """The text says why, as a clause."""


def read_statement(text: str, suffix: str = "") -> Statement:
    """What the statement says. `suffix` is its file's, such as `.md`. Raises Unreadable."""
    try:
        text = marked_text(text if is_page(suffix) else paste.repaired(_limited(text)), suffix)
        sentences = sentences_of(_limited(re.sub(r"\n\s*\n", "\n\n", re.sub(" +", " ", text))))
    except RecursionError:
        raise Unreadable("its brackets are nested too deeply") from None

    def of(*parts: str) -> list[Sentence]:
        return [sentence for part in parts for sentence in sentences if sentence.part == part]

    variables = variables_in(of("input") or of("constraints"))
    prose = re.sub(FORMULA, "", " ".join(sentence.text for sentence in of("input", "constraints")))
    is_foreign = sum(map(str.isalpha, prose)) > 20 and not _ENGLISH.search(prose)
    if is_foreign or not (variables or re.search(r"\b(?:line|input)\b", prose)):
        raise Unreadable("it has no description of the input in English")
    forms = forms_in(of("input", "story", "constraints"), {v.name for v in variables})
    everything = [*variables, *(variable for form in forms.values() for variable in form)]
    names = {name for variable in everything for name in (variable.name, variable.family)}
    constraints = list(filter(None, (constraint_in(sentence, names) for sentence in sentences)))
    _note_kinds(everything, [each for each in constraints if not each.is_hint])
    output, story = ([sentence.text for sentence in of(part)] for part in ("output", "story"))
    # With no headings, all that is said of the output is among what is said of the input.
    story = story or [sentence.text for sentence in of("input")]
    several = checking.several_answers(output, story)
    tolerance, ignores_case = (
        checking.tolerance(output + story),
        checking.ignores_case(output + story),
    )
    return Statement(variables, forms, constraints, tolerance, as_quote(several), ignores_case)


def _limited(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise Unreadable(f"its text is longer than {MOST_CHARACTERS:,} characters")
    return text


def _note_kinds(variables: Sequence[Variable], constraints: Sequence[Constraint]) -> None:
    """Give each variable the kind and the constant bounds that help to find it in a sample."""
    bounds = [fact for each in constraints for fact in each.facts if fact.kind in ("<", "<=")]
    for variable in variables:
        is_unique = all(other is variable or other.name != variable.name for other in variables)
        _note_bounds(variable, bounds, is_unique)
    for constraint in constraints:
        before = [variable for variable in variables if variable.sentence <= constraint.sentence]
        for fact in constraint.facts:
            if fact.kind == "letters" or fact.left.startswith("len("):
                named = [v for v in variables if any(map(v.is_called, fact.names))]
                # A number may be so long that the statement counts its digits.
                is_long = fact.kind in ("<=", "==") and "digits" in constraint.quote
                for variable in named or before[-1:] * is_long:
                    may_be_text = (is_long and not variable.is_listed) or not variable.kind
                    if may_be_text and variable.most is None:
                        variable.kind = "text"


def _note_bounds(variable: Variable, bounds: Sequence[Fact], is_unique: bool) -> None:
    """A variable that is compared with a number is one too, unless that number is very long."""
    lows = [fact.left for fact in bounds if variable.is_called(fact.right)]
    highs = [fact.right for fact in bounds if variable.is_called(fact.left)]
    least, most = ([n for n in map(constant_of, ends) if n is not None] for ends in (lows, highs))
    if any(map(_LONG_NUMBER.match, highs)):
        variable.kind = "text"
    elif least or most:
        variable.kind = variable.kind if variable.kind in ("int", "float") else "number"
        if is_unique:
            variable.least, variable.most = min(least, default=None), max(most, default=None)
