"""Words about strings: their lengths and their characters."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cpjudge.input_spec.statement.facts import LENGTH, SUBJECT, Fact
from cpjudge.input_spec.statement.formulas import FORMULA, LITERAL
from cpjudge.input_spec.statement.phrases.reader import VALUE, Reader, names_listed

_OF_STRINGS = r"(?i)char|letter|symbol|digit|string|\bword"
_EXACT_LENGTHS = (
    rf"(?<![Tt]he )(?:length|size)(?: of| is| exactly| equal to)*[ -]({VALUE})"
    r"(?! (?:and|to|is|are|over|does)\b)",
    rf"(?:exactly )?(?<!\bto )(?<!and )(?<!than )(?<!most )(?<!least )(?<!exceed )({VALUE})"
    r"(?=[ -](?:(?!th |lines|integers|and|of)[A-Za-z]+ ){0,3}"
    r"(?:characters?|letters|symbols|digits?)\b)",
    rf"(?<=with the )length(?: of)? ({VALUE})",
)
_CLASSES = {"lower|small": "a-z", "upper|capital|big|large": "A-Z"}
_ONE = r"[‹«](\w)[›»]"
_SPAN = (
    rf"(?:between )?{_ONE}(?: ?(?:to|through|-|«-»|(?<=between ... )and) ?"
    rf"|,? (?:{_ONE}, )*«\.\.\.»,? (?:or |and )?){_ONE}"
    r"|[‹«(](\w)-(\w)[›»)]"
)
# Characters with no quotes, as a paste has them.
_UNQUOTED = (
    r"\b(?:of|characters|digits|letters|only|either(?: a)?|is) "
    r"((?:(?:«\w(?:, \w)*»|[.#*+?@<>-]),? )+(?:and|or) (?:a )?(?:«\w»|[.#*+?@<>-]))"
)


def lengths(reader: Reader) -> Iterator[Fact]:
    """A string's exact length, and words such as "non-empty"."""
    of = rf"lengths? of (?:\w+ ){{0,2}}({FORMULA}(?: and «[^«»]*»)?) (?:is|are|equals) "
    for match in reader.take(rf"{of}(?:both |each )?(?:equal to |exactly )?({VALUE})"):
        yield Fact("==", LENGTH, reader.value(match[3]), names_listed(match[1]))
    for match in (match for pattern in _EXACT_LENGTHS for match in reader.find(pattern)):
        if not (reader.follows(match, r"\b(?:sum|total)\b.*") or "," in match[1]):
            reader.blank(*match.span())
            if re.search(rf"{_OF_STRINGS}|\bline", reader.text):
                yield reader.about("==", LENGTH, reader.value(match[1]))
    named = r"«(\w+)»(?: \([^)]*\))? (?:be|is|—|-) ?the length of"
    for name in re.findall(named, reader.text) if not reader.is_rule else ():
        yield reader.about("==", LENGTH, name)
    if reader.skip(r"(?:same|equal) lengths?|(?<=lengths of «.» and «.» are )(?:equal|the same)"):
        yield reader.about("flag", SUBJECT, "same length")
    if reader.skip(r"\bnon-? ?empty(?= (?:\w+ )?(?:string|word|line))|(?<=string is )not empty"):
        yield reader.about("<=", "1", LENGTH)
    for match in reader.take(r"\b(?:even|odd)(?=[- ]length\b(?! «))|(?<=length is )(?:even|odd)"):
        yield reader.about("holds", f"{LENGTH} % 2 == {int(match[0] == 'odd')}")
    if reader.skip(
        r"(?:no|without|(?:does ?)?n[o']t (?:contain|have))(?: \w+)? leading zero(?:e?s)?"
    ):
        yield reader.about("numeral")


def counts(reader: Reader) -> Iterator[Fact]:
    """How often a character comes."""
    if re.search("each of (?:them|‹)", reader.text) and reader.skip(
        "(?:appears |occurs )?exactly once"
    ):
        yield reader.about("flag", SUBJECT, "distinct letters")
    signs = {"exactly": "==", "at least": ">=", "at most": "<="}
    how, words = f"({'|'.join(signs)})", r"(?:\w+ ){0,3}?"
    for match in reader.take(
        rf"{how} ({VALUE}) {words}{LITERAL}(?!, ‹)|{LITERAL} {words}{how} once"
    ):
        times, letter = reader.value(match[2] or "one"), match[3] or match[4]
        sign = signs[match[1] or match[5]]
        yield reader.about("holds", f'count({SUBJECT}, "{letter}") {sign} {times}')
    for match in reader.take(rf"an (even|odd) number of {LITERAL}"):
        yield reader.about(
            "holds", f'count({SUBJECT}, "{match[2]}") % 2 == {int(match[1] == "odd")}'
        )


def places(reader: Reader) -> Iterator[Fact]:
    """What the characters at some places are, and a limit on all that a variable gives."""
    which = r"(first|last|first and (?:the )?last|«i»-th) (?:character|letter|symbol)s? "
    pattern = rf"{which}(?:of [\w ]*{FORMULA} )?(?:is|are|will be) (?:always )?(not )?‹(.)›"
    for match in reader.take(pattern) if reader.is_rule else ():
        ends = {"first": "[1]", "last": f"[{LENGTH}]", "«i»": "[i,i]"}
        for place in (place for word, place in ends.items() if word in match[1]):
            condition = f'{SUBJECT}{place} {"!=" if match[3] else "=="} "{match[4]}"'
            yield Fact("holds", condition, "", names_listed(re.sub(r"\[i\]", "", match[0])))
    cell = r"«\w+\[[^«»ijk.]*\]»"
    for match in reader.take(rf"({cell}(?: and {cell})?) (?:is|are) (‹.›)(?!,? or|, ‹)"):
        yield from (Fact("==", each, match[2]) for each in re.findall(FORMULA, match[1]))
    some = r"(?:(?<=first )|(?<=to the ))«([A-Za-z])»(?:-th)?(?= (?:\w+ ){0,2}letters?\b)"
    for match in reader.take(some):
        first = ord("A" if re.search("upper|capital", reader.text) else "a")
        yield reader.about("holds", f"{SUBJECT}[i] < {first} + {match[1]}")


def alphabets(reader: Reader) -> Iterator[Fact]:
    """The characters of a string."""
    if not re.search(rf"{_OF_STRINGS}|consist|grid|\b(?:is|are) (?:either )?[‹«]", reader.text):
        return
    if reader.is_rule and reader.rest.count("‹") == 1 and re.search("-th |first|last", reader.rest):
        return  # It is about the character at one place.
    letters = ""
    if re.search("letter|alphabet|Latin|English|case char", reader.rest):
        for words, members in _CLASSES.items():
            letters += members * reader.skip(rf"(?i)\b(?:{words})[- ]?(?:case)?\b")
    listed = _spans(reader) + _listed(reader)
    # In "lowercase letters from a to f", the list narrows the class.
    is_narrowed = listed.replace("-", "", len(listed) == 3).isalpha() and len(letters) == 3
    letters = listed if is_narrowed and listed.islower() == letters.islower() else letters + listed
    binary = r"\bbinary(?= (?:string|matri|sequence|char|grid|digit|notation|code))"
    if reader.skip(rf"{binary}|\bzero(?:e?s)? (?:and|or) ones?\b"):
        letters += "01"
    elif not re.search(r"\d", letters) and re.search(r"\bdigits\b|digit s", reader.rest):
        letters += "0-9"
    if not letters and re.search("(?:Latin|English) letters", reader.rest):
        letters = "a-zA-Z"
    if letters:
        yield reader.about("letters", SUBJECT, letters)


def _spans(reader: Reader) -> str:
    """The ranges of characters, such as `a` to `f`."""
    letters = ""
    for match in reader.find(_SPAN):
        first, *_, last = filter(None, match.groups())
        nouns = r"(?:letter|digit|character)s? (?:\w+ ){0,3}\(?"
        is_of_letters = "‹" in match[0] or reader.follows(match, nouns)
        is_span = first < last and first.isdigit() == last.isdigit() and last not in reader.names
        if is_span and is_of_letters:
            reader.blank(*match.span())
            letters += f"{first}-{last}"
    return letters


def _listed(reader: Reader) -> str:
    """The characters that are named one by one."""
    letters = [match[1] for match in reader.take(r"‹(\S)›")]
    for match in reader.find(_UNQUOTED):
        found = re.sub(r"[«», ]|\b(?:and|or)\b(?: a )?", "", match[1])
        if not set(found) & set(reader.names):
            reader.blank(*match.span(1))
            letters += found
    return "".join(sorted(letters, key=lambda letter: letter == "-"))  # Last, it starts no range.
