"""Reading a statement.

1. Take the text out of its markup (`markup.py`), and give its formulas one spelling (`formulas.py`).
2. Cut it into parts by its headings, and those into sentences.
3. Find the input's variables (`variables.py`), what is said of them (`constraints.py`, `facts.py`),
   and what is said of the output (`checking.py`).
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cpjudge.errors import JudgeError
from cpjudge.input_spec.expressions import BadSyntax, parse_expression
from cpjudge.input_spec.statement import checking
from cpjudge.input_spec.statement.constraints import Constraint, Part, constraint_in
from cpjudge.input_spec.statement.formulas import NAME
from cpjudge.input_spec.statement.markup import marked_text, with_formulas_read
from cpjudge.input_spec.statement.variables import Variable, forms_in, variables_in

MOST_CHARACTERS = 50_000  # Of text. A web page's tags and scripts do not count.
MOST_DIGITS = 36  # A longer number is a string of digits.
_LONGEST_SENTENCE = 1000

_HEADINGS = {
    "input": r"inputs?(?: (?:format|specification|description|data))?|input and output",
    "constraints": r"(?:input )?constraints?|limits|limitations",
    "output": r"outputs?(?: (?:format|specification|description|data))?",
    "story": r"problem(?: statement)?|statement|description|task",
    "other": r"(?:samples?|examples?)(?: (?:inputs?|outputs?|tests?))?(?: ?#?«?\d+»?)?(?: ?copy)?|notes?|scoring"
    r"|subtasks?|partial scores?|hints?|explanation|interaction",
}
_HEADING = re.compile(
    rf"(?im)^[ \t#]*(?:{'|'.join(f'(?P<{key}>{words})' for key, words in _HEADINGS.items())})[ \t]*(?::|$)"
)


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
    if suffix not in (".html", ".htm"):
        _check_length(text)
    text = _check_length(marked_text(text, suffix))
    has_powers = bool(re.search(r"[«^²³⁴-⁹]", text))
    parts = list(_parts(text))
    sentences = [
        (part, s) for part, text in parts for s in _sentences(with_formulas_read(text, has_powers))
    ]
    # A page may show a part twice, once with no heading.
    headed = {sentence for part, sentence in sentences if part != "story"}
    sentences = [(part, s) for part, s in sentences if part != "story" or s not in headed]

    def of(*wanted: str) -> list[tuple[int, str]]:
        return [(at, sentence) for at, (part, sentence) in enumerate(sentences) if part in wanted]

    variables = variables_in(of("input") or of("constraints"))
    if not variables and not any(re.search(r"\b(?:line|input)\b", s) for _, s in of("input")):
        raise Unreadable("it has no description of the input in English")
    forms = forms_in(
        of("input") + of("story", "constraints"), {variable.name for variable in variables}
    )
    everything = [*variables, *(variable for form in forms.values() for variable in form)]
    names = {name for variable in everything for name in (variable.name, variable.family)}
    kinds: dict[str, Part] = {"input": "input", "constraints": "constraints"}
    found = (
        constraint_in(at, s, kinds.get(part, "story"), names)
        for at, (part, s) in enumerate(sentences)
    )
    constraints = list(filter(None, found))
    _note_bounds(everything, constraints)
    output = [sentence for _, sentence in of("output")]
    story = [sentence for _, sentence in of("story")]
    several = checking.several_answers(output or story)
    return Statement(
        variables,
        forms,
        constraints,
        checking.tolerance(output + story),
        re.sub("[«»]", "", re.sub("[‹›]", "'", several)),
        checking.ignores_case(output + story),
    )


def _check_length(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise Unreadable(f"its text is longer than {MOST_CHARACTERS:,} characters")
    return text


def _parts(text: str) -> Iterator[tuple[str, str]]:
    """The text under each heading, with its kind. With no heading for it, all is about the input."""
    headings = list(_HEADING.finditer(text))
    has_input = any(heading.lastgroup == "input" for heading in headings)
    part, start, seen = "story" if has_input else "input", 0, set[str]()
    for heading in headings:
        yield part, text[start : heading.start()]
        start, part = heading.end(), heading.lastgroup or ""
        # A sample has an "Input" and an "Output" of its own.
        if part in ("input", "output") and {part, "other"} <= seen:
            part = "other"
        elif part == "story" and not has_input:
            part = "input"
        seen.add(part)
    yield part, text[start:]


def _sentences(text: str) -> Iterator[str]:
    """The sentences, items of lists, and lines of a picture."""
    # A line goes on if the next starts as no sentence does, or if it is long and has no end.
    text = re.sub(r"(?<!\n)\n ?(?=[a-z(),.—])|(?<=[^\n]{55}[^\n.:»)])\n(?!\n)", " ", text)
    for line in text.splitlines():
        for sentence in re.split(r"(?<=[.!])(?<!\.\.) +(?=[A-Z«])", line):
            if sentence := " ".join(sentence.split()).lstrip("•·- "):
                yield sentence[:_LONGEST_SENTENCE]


def _note_bounds(variables: Sequence[Variable], constraints: Sequence[Constraint]) -> None:
    """Give each variable the kind and the constant bounds that help to find it in a sample."""
    long = []
    for constraint in constraints:
        for fact in constraint.facts if not constraint.is_hint else ():
            for variable in variables:
                if fact.kind not in ("<", "<="):
                    continue
                is_bound = any(
                    _is_called(variable, a) and re.fullmatch(r"[-\d^*]+", b)
                    for a, b in (fact[1:3], fact[2:0:-1])
                )
                if is_bound and variable.kind != "float":
                    variable.kind = "int" if variable.kind == "text" else variable.kind or "number"
                if sum(v.name == variable.name for v in set(variables)) > 1:
                    continue
                with contextlib.suppress(BadSyntax):
                    if _is_called(variable, fact.left):
                        if re.fullmatch(
                            r"10\^(?:\d{3,}|\(.*\^.*\))|10\^(?:3[7-9]|[4-9]\d)", fact.right
                        ):
                            long.append(variable)
                        elif isinstance(most := parse_expression(fact.right, {}), int):
                            variable.most = most
                    elif _is_called(variable, fact.right):
                        if isinstance(least := parse_expression(fact.left, {}), int):
                            variable.least = least
    for variable in long:
        variable.kind = "text"
    for constraint in constraints:
        before = [variable for variable in variables if variable.sentence <= constraint.sentence]
        for fact in constraint.facts if not constraint.is_hint else ():
            if fact.kind == "letters" or fact.left.startswith("len("):
                named = [v for v in variables if any(_is_called(v, name) for name in fact.names)]
                # A number may be so long that the statement counts its digits.
                is_long = fact.kind in ("<=", "==") and "digits" in constraint.quote
                for variable in named or before[-1:] * is_long:
                    if variable.most is None and (
                        (is_long and not variable.is_listed) or not variable.kind
                    ):
                        variable.kind = "text"


def _is_called(variable: Variable, term: str) -> bool:
    match = NAME.fullmatch(term)
    return bool(match and match[1] == variable.name and not re.search(r"\d", match[2] or ""))
