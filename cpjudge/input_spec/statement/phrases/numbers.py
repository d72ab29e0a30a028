"""Words about numbers: bounds, totals, lists of values, and divisors."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cpjudge.input_spec.statement.facts import LENGTH, SUBJECT, Fact, is_about_indices
from cpjudge.input_spec.statement.formulas import DOTS, FORMULA, LITERAL, names_of, split_list
from cpjudge.input_spec.statement.phrases.reader import COUNTED, VALUE, Reader

_MORE_THAN = r"(?:greater|more|larger|longer|bigger) than"
_AT_MOST = (
    r"(?:(?:do(?:es)?|will|must|should|can|is|are|to) ?)?(?:n[o']t?|never|won't) "
    rf"(?:exceed(?:s|ing)?|(?:be )?{_MORE_THAN})|at most|up to|less than or equal to"
)
_RANGE = (
    r"(?:between|from|in (?:the )?range(?: from| of)?) "
    rf"(?P<low>{VALUE}) (?:and|to|through) (?P<high>{VALUE})"
    r"|(?:interval|range|segment) «\[(?P<start>[^,«»]+),(?P<end>[^,«»]+)\]»"
    rf"|(?:{_AT_MOST}) (?P<most>{VALUE})"
    rf"|(?:at least|not? (?:less|smaller) than) (?P<least>{VALUE})"
    rf"|(?:less|smaller|shorter) than (?P<below>{VALUE})"
    rf"|(?:equals?(?: to)?|exactly) (?P<exactly>{VALUE})"
)
_NUMBERING = r"(?:numbered|indexed|numerated|labell?ed) (?:\w+ ){0,4}|(?:all|each|every) «[ij]» \(?"
_LETTERS = r"(?:characters|letters|symbols|digits)\b"
# The words between a variable and its bound, as in "«n» is an integer between".
_LINK = r"[»)],? +(?:(?:is|are|will be|an?|all|each|both|integers?|numbers?|real|and|\(|,) *)*$"


def ranges(reader: Reader) -> Iterator[Fact]:
    """Bounds in words, on values, lengths and totals."""
    start, terms = 0, list[str]()
    for match in reader.find(_RANGE):
        if reader.follows(match, _NUMBERING):
            reader.blank(*match.span())
            continue
        clause = reader.rest[start : match.start()]
        # With only a word such as "and" before it, a bound is on the same terms as the last.
        if re.search(r"\w{4}|«", clause) or not terms:
            terms = _bounded(reader, clause, reader.rest[match.end() :])
        ends = {key: reader.value(end) for key, end in match.groupdict().items() if end}
        low = ends.get("low") or ends.get("start") or ends.get("least", "")
        is_total = terms and terms[0].startswith("sum")
        # A description may say "an edge between u and v", or "exactly n integers".
        if (
            not terms
            or ("exactly" in ends and not is_total)
            or (names_of(low) and not reader.is_rule)
        ):
            continue
        named = reader.subjects(match.start())
        if low == "1" and reader.skip("(?<=inclusive\\) )or «-1»"):
            yield Fact("holds", f"{terms[0]} != 0", "", named)
            low = "-1"
        signs = {"high": "<=", "end": "<=", "most": "<=", "below": "<", "exactly": "=="}
        for term in terms:
            yield from [Fact("<=", low, term, named)] if low else ()
            yield from (Fact(signs[key], term, ends[key], named) for key in ends if key in signs)
        reader.skip(r"\babsolute\b")
        reader.blank(start if is_total else match.start(), start := match.end())
    sign = r"\b(?:positive|non-? ?negative|natural)(?= (?:\w+ )?(?:integer|number)| and (?:do|not))"
    for match in reader.take(f"(?<!non-){sign}"):
        yield Fact("at least", SUBJECT, "0" if "neg" in match[0] else "1")


def _bounded(reader: Reader, clause: str, after: str) -> list[str]:
    """The terms that a bound in words is about, given the text on each side of it."""
    is_total = re.search(r"\b(?:[Ss]ums?|total)\b", clause)
    clause = re.split(r"\bthat\b|[;—]", clause)[-1] if is_total else clause
    formulas = [f for f in re.findall(rf"{FORMULA}(?!{COUNTED})", clause) if names_of(f)]
    formulas = [formula for formula in formulas if not is_about_indices(formula, reader.names)]
    formulas = formulas if reader.is_rule or is_total else formulas[-1:]
    terms = [reader.value(term) for formula in formulas for term in split_list(formula)]
    if terms and any(DOTS in formula for formula in formulas):
        terms = [re.sub(r"\[.*", "[i]", terms[-1])]
    is_length = re.search(rf"\blengths?\b|number of {_LETTERS}", clause)
    is_length = is_length or re.match(
        rf"(?: and [\w ]+{VALUE})?(?: +\w+){{0,3}} +{_LETTERS}", after
    )
    if is_total:
        terms = [term for term in terms if term not in ("t", "T")] or [SUBJECT]
        terms = [f"len({term})" if is_length and "(" not in term else term for term in terms]
        return [term if term.startswith("sum") else f"sum({term})" for term in terms]
    if is_length:
        return [LENGTH]
    if not (terms and re.search(_LINK, clause)):
        terms = (
            [] if re.search("answer|result|number of|[Tt]here|contains? *$", clause) else [SUBJECT]
        )
    return [f"abs({term})" for term in terms] if "absolute" in clause + after[:30] else terms


def choices(reader: Reader) -> Iterator[Fact]:
    """A short list of all the values, as in "is 0 or 1", and values that are ruled out."""
    for match in reader.take(r"(?<=is )«(\d), \d, \.\.\.»,? or «(\w+)»"):
        yield from (reader.about("<=", match[1], SUBJECT), reader.about("<=", SUBJECT, match[2]))
    value = rf"(?:«[-\d, ]+»|{LITERAL}|\b[A-Z]{{2,}}\b)"
    verb = r"\b(?:is|are|equals?(?: to)?|be|numbers|integers) "
    verb += "(?:either |one of (?:the following:? )?)?"
    for match in reader.find(rf"{verb}({value}(?:,? (?:or |and )?{value})+)"):
        values = [a or b for a, b in re.findall(rf"{LITERAL}|(-?\d+|[A-Z]+)", match[1])]
        is_of_characters = re.search("character|letter|symbol|digit", reader.text)
        if not (is_of_characters and all(len(value) == 1 for value in values)):
            reader.blank(*match.span())
            yield Fact("words", SUBJECT, " ".join(values), reader.subjects(match.start()))
    if reader.is_rule and reader.skip(r"none of them is (?:«0»|zero)|(?<=are )non-?zero"):
        yield reader.about("!=", SUBJECT, "0")
    for match in reader.take(r"at least one of «(\w+)\[[^«»]*» is positive"):
        yield Fact("holds", f"max({match[1]}) > 0")


def divisors(reader: Reader) -> Iterator[Fact]:
    """Even and odd numbers, multiples, and coprime numbers."""
    names = r"«(?P<names>[^«»]*)»"
    patterns = (
        rf"{names}[ ()]+(?:is|are) (?:\w+ ){{0,2}}?(?P<by>even|odd)\b",
        rf"\b(?P<by>even|odd) (?:positive )?(?:integer|number|length) {names}",
        rf"{names} (?:is|are) (?:\w+ ){{0,2}}(?:divisible by|multiples? of) (?P<by>{VALUE})",
    )
    for match in (match for pattern in patterns for match in reader.take(pattern)):
        divisor = "2" if match["by"] in ("even", "odd") else _bracketed(reader.value(match["by"]))
        sign = "!=" if (match["by"] == "odd") != (" not " in match[0]) else "=="
        for name in split_list(match["names"]):
            yield Fact("holds", f"{_bracketed(reader.value(name))} % {divisor} {sign} 0")
    for match in reader.take(rf"{FORMULA} and {FORMULA}[ ()]+are (?:coprime|relatively prime)"):
        yield Fact("holds", f"gcd({reader.value(match[1])}, {reader.value(match[2])}) == 1")


def decimals(reader: Reader) -> Iterator[Fact]:
    """How many decimals a real number has."""
    places = r"(?:digits after|decimal (?:places|digits))[\w ]*"
    for match in reader.take(rf"(?:exactly|at most|more than|up to) ({VALUE}) {places}"):
        yield Fact("decimals", SUBJECT, reader.value(match[1]))


def _bracketed(term: str) -> str:
    return term if re.fullmatch(r"[\w[\]]+|\w+\(\w+\)", term) else f"({term})"
