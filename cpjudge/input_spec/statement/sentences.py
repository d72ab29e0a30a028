"""Cutting a statement's marked text into sentences, with the formulas in one spelling."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from cpjudge.input_spec.statement import paste
from cpjudge.input_spec.statement.formulas import (
    COMPARISON,
    LITERAL,
    from_tex,
    plain_signs,
    with_macros_read,
)

LONGEST_SENTENCE = 1000  # The rest of one is not read.
_HEADINGS = {
    "input": r"inputs?(?: (?:format|specification|description|data))?|input and output",
    "constraints": r"(?:input )?constraints?|limits|limitations",
    "output": r"outputs?(?: (?:format|specification|description|data))?",
    "story": r"problem(?: statement)?|statement|description|task",
    "other": r"(?:sample|example)s?(?: (?:input|output|test)s?)?(?: ?#?«?\d+»?)?\s*(?:copy)?"
    r"|notes?|scoring|subtasks?(?: ?\d+.{0,20})?|partial scores?|hints?|explanation|interaction",
}
_HEADING = re.compile(
    rf"(?im)^[ \t#]*(?:{'|'.join(f'(?P<{key}>{words})' for key, words in _HEADINGS.items())})"
    r"[ \t]*(?::|$)"
)
# The top of a problem may name its files, with words that look like headings.
_FILES = re.compile(r"(?im)^(?:in|out)put(?: file)?:?\s*(?:standard \w+put|std\w+|\w+\.\w+) *$")
_QUOTED = r"""(?<!\w)(?:"([^"\n]{1,20})"|'([^'\n]{1,20})'|[“‘`]([^”’'\n]{1,20})[”’'])(?!\w)"""

# In plain text, a formula is a run of signs, numbers and single letters with their scripts.
_SCRIPTS = r"(?:[_^](?:\{(?:[^{}]|\{[^{}]*\})*\}|-?\w+)|\[[^][]{1,12}\])*"
_NUMBER = r"(?<![\w'’.])\d+(?:\.\d+|e\d+|[A-Za-z](?![A-Za-z]))?(?![A-Za-z\d])"
_LETTER = (
    r"(?<![A-Za-z\d'’])(?:[A-Za-z](?:\d+|[ij][ij\d]?)?|m(?:in|ax)(?=\())(?![A-Za-z\d'’]|\.[a-z])"
)
# The end of a list, as in `a1,...,an`.
_LAST = r"(?:(?<=\.\.\.)|(?<=\.\.\.[, <=+])|(?<=\.\.\.(?:, |<=)))"
_LAST += r"(?!or|is|in|to|of)[A-Za-z]\d?[a-zNMKQ]\b"
_WORD = r"(?:(?<=[<=*])[A-Za-z]{2,3}\b|\b[A-Za-z]{2}(?=<)|\b[A-Za-z]+(?=_[{\w]\b|_\{))"
_AMONG = r"(?<=\b\w) +in +(?:\[[^][]{3,30}\]|\{[^{}]{3,30}\})"
_RUN = re.compile(
    rf"(?:(?:{_NUMBER}|{_LAST}|{_LETTER}|{_WORD}){_SCRIPTS}|{_AMONG}|\.\.\.|!=|[-+*/<>=|(), ])+"
)
_ARTICLE = r"(?<![<>=(+*] )\b[aAI](?= (?!(?:and|or|is|of|to|are)\b|consist|contain)(?:\w\w|[\d«‹]))"
_IN_BRACKETS = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"


class Sentence(NamedTuple):
    number: int
    part: str  # A key of `_HEADINGS`.
    text: str


def sentences_of(text: str) -> list[Sentence]:
    """The sentences, items of lists and lines of pictures, each with the part that it is in."""
    is_flat = paste.is_flat(text)
    found = [
        (part, sentence)
        for part, lines in _parts(_FILES.sub("", text))
        for sentence in _split(_with_formulas_read(lines, is_flat))
    ]
    # A page may show a part twice, once with no heading.
    headed = {sentence for part, sentence in found if part != "story"}
    found = [(part, text) for part, text in found if part != "story" or text not in headed]
    return [Sentence(number, *each) for number, each in enumerate(found)]


def _parts(text: str) -> Iterator[tuple[str, str]]:
    """The text under each heading, with its kind. If none says "Input", the story is that."""
    headings = list(_HEADING.finditer(text))
    story = "story" if any(heading.lastgroup == "input" for heading in headings) else "input"
    part, start, seen = story, 0, set[str]()
    for heading in headings:
        yield part, text[start : heading.start()]
        start, part = heading.end(), heading.lastgroup or ""
        # A sample has an "Input" and an "Output" of its own.
        if part in ("input", "output") and {part, "other"} <= seen:
            part = "other"
        seen.add(part)
        part = story if part == "story" else part
    yield part, text[start:]


def _split(text: str) -> Iterator[str]:
    # A line goes on if the next starts as no sentence does, or if it is long and has no end.
    text = re.sub(r"(?<!\n)\n ?(?=[a-z(),.;—]|-th)|(?<=[^\n]{55}[^\n.:»)])\n(?!\n)", " ", text)
    for line in text.splitlines():
        for sentence in re.split(r"(?<=[.!])(?<!\.\.)(?: +(?=[A-Z«])|(?=[A-Z][a-z]))", line):
            if sentence := " ".join(sentence.split()).lstrip("•·-: "):
                yield re.sub(r"(?<=[»)]) (?=[),.;]|-th)", "", sentence)[:LONGEST_SENTENCE]


def _with_formulas_read(text: str, is_flat: bool) -> str:
    """The text with its formulas in one spelling, and with those in its plain parts marked too."""
    # A literal that holds formulas, such as the form of a query, is those formulas.
    text = re.sub(r"‹([^‹›]*«[^‹›]*)›", r"\1", text)
    text = re.sub(r"""["'“‘`]\s*((?:‹[^‹›]*›|«[^«»]*»| )+)["'”’]""", r"\1", text)
    text = re.sub(r"""‹(['"])([^›]+)\1›""", r"‹\2›", text)
    text = re.sub(r"\bi\.\s?e\.|\be\.\s?g\.", "that is", re.sub(r"(?<=[›»])['’]?s\b", "", text))
    parts = re.split(r"(«[^«»]*»|‹[^‹›]*›)", text)
    for at, part in enumerate(parts):
        if at % 2 == 0:
            pieces = re.split(r"(‹[^‹›]*›)", re.sub(_QUOTED, r"‹\1\2\3›", part))
            pieces[::2] = [
                _plain_marked(with_macros_read(plain_signs(piece)), is_flat)
                for piece in pieces[::2]
            ]
            parts[at] = "".join(pieces)
        elif part.startswith("«"):
            parts[at] = _marked(from_tex(part[1:-1]))
    return _with_neighbours_joined(re.sub("[ \t]+", " ", "".join(parts)))


def _with_neighbours_joined(text: str) -> str:
    """The text, in which a formula that was written in several pieces is one."""
    text = re.sub(r"(?<=\d)» «(?=\d{3}\b)", "", text)
    text = re.sub(r"(?<=[-+*/<>=])» ?«|» ?«(?=[+*/<>=]|!=)", " ", text)
    text = re.sub(r"\bsum «(?=[^«»]*<)", "«sum ", text)
    text = re.sub(r"(?<==)» ?(‹.›)", r" \1»", text)
    # As in «1 <= h», «w <= 9».
    text = re.sub(
        r"(«-?\d[\d^* ]*<=?[^«»<>=]+)», «(?=[A-Za-z][^«»<>=]*<=?[^«»<>=]*»)", r"\1, ", text
    )
    listed = r"«[^«»<>=]*»"
    return re.sub(rf"{listed}(?:,? ?{listed})+", lambda m: f"«{re.sub('[«»]', '', m[0])}»", text)


def _marked(formula: str) -> str:
    """The formula with its marks. What is in brackets is one of its own if it compares."""
    for match in re.finditer(rf"\(({_IN_BRACKETS})\)", formula):
        if COMPARISON.search(match[1]):
            before, after = _marked(formula[: match.start()]), _marked(formula[match.end() :])
            return f"{before} ({_marked(match[1].strip())}) {after}".strip()
    inner = re.sub(r"(?<!\.)\.$", "", formula.lstrip(" ,;)").rstrip(" ,;("))
    before, _, after = formula.partition(inner) if inner else (formula, "", "")
    if re.fullmatch(rf"[^()]*\b(?:min|max)\([^(),]*,{_IN_BRACKETS}\d", inner):
        inner += ")"  # One bracket may be meant to close both a function and an aside.
    if surplus := inner.count("(") - inner.count(")"):
        start, bracket, rest = inner.partition("(") if surplus > 0 else inner.rpartition(")")
        return f"{before}{_marked(start)}{bracket}{_marked(rest)}{after}"
    return before + (f"«{inner}»" if re.sub(LITERAL, "", inner).strip(" ,") else inner) + after


def _plain_marked(text: str, is_flat: bool) -> str:
    """Plain text, with its formulas marked."""

    def formula(match: re.Match[str]) -> str:
        run = re.sub(r"^[ ,]*(?:- )?|[ ,/-]*$", "", match[0])
        if COMPARISON.search(run) and re.match(" (?:is|are) ", text[match.end() - 1 :]):
            run = re.sub(r", ?\w$", "", run)  # As in "(1 <= n <= 9, n is even)".
        if len(run) > LONGEST_SENTENCE or not re.search(r"[\w<>=]|\.\.\.", run):
            return match[0]
        before, _, after = match[0].partition(run)
        run = paste.unflattened(run) if is_flat else run
        # A subscript may have lost its sign, as in `a1, ..., an` and `ai`.
        run = re.sub(r"(?<![\w{])([A-Za-z])(\d+|[ij][ij\d]?)\b", r"\1_{\2}", run)
        run = re.sub(r"(\.\.\.[, <=+]*[A-Za-z])(\d?[a-zNMKQ](?:-1)?)\b", r"\1_{\2}", run)
        run = re.sub(r"_(\w\w+)", r"_{\1}", run)
        return f"{before}{_marked(from_tex(run))}{after}"

    # The article is made a longer word while the formulas are found.
    text = re.sub(_ARTICLE, "\\g<0>qq\ue000", text)
    return _RUN.sub(formula, text).replace("qq\ue000", "")
