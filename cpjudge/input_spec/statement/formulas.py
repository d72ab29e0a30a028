"""A statement's formulas, from TeX or plain signs to the spec's own arithmetic.

In a statement's text a formula stands between « and », and a quoted literal between ‹ and ›.
"""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Collection, Iterator

FORMULA = r"«([^«»]*)»"
LITERAL = r"‹([^‹›]*)›"
DOTS = "..."
# A name with its subscripts, such as `a`, `a[i,j]` or `a[k[i]]`.
NAME = re.compile(r"(?<![A-Za-z])([A-Za-z]+)(?:\[((?:[^][]|\[[^][]*\])*)\])?")
COMPARISON = re.compile(r"(<=|>=|!=|==|<|>)")
FUNCTIONS = ("min", "max", "abs", "sum", "len", "gcd")

_SIGNS = {
    "<=": "le leq leqq leqslant ≤ ≦ ⩽",
    ">=": "ge geq geqq geqslant ≥ ≧ ⩾",
    "<": "lt",
    ">": "gt",
    "!=": "ne neq ≠",
    "*": "cdot times ast · ⋅ × ∙",
    "-": "− – ‐",
    DOTS: "dots ldots cdots vdots ddots dotsc dotsb … ⋯ ⋮ ⋱",
    "|": "vert lvert rvert ∣",
    "%": "bmod mod",
    " in ": "in ∈",
    " sum ": "sum Sigma ∑ Σ",
    " ": "quad qquad space enspace",
    "": "left right big Big bigl bigr displaystyle limits rm bf it tt mathrm mathit mathbf text "
    "textrm textit textbf operatorname mbox",
}
_SIGN_OF = {word: sign for sign, words in _SIGNS.items() for word in words.split()}
_CHARACTERS = str.maketrans({word: sign for word, sign in _SIGN_OF.items() if not word.isascii()})
_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"  # Braces, three deep.
_GROUPED_DIGITS = re.compile(
    r"\b\d{1,3}(?:(?: +|')\d{3}|,\d{3}(?=,\d{3})|(?:, ?|(?<!\b0)\.)000|(?<=,\d{3}),\d{3})+\b"
)
_ARGUMENT = rf"\s*({_GROUP}|\w)"


def plain_signs(text: str) -> str:
    """The text with ASCII for mathematical signs, raised digits and italic letters."""
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^{\g<0>}", text)
    text = re.sub("[₀-₉ᵢⱼₙₘ]+", r"_{\g<0>}", text)
    text = re.sub("[\u200b\u2061-\u2064]", "", text.replace("=\u0338", "≠"))
    return re.sub(r"\.{2,}", DOTS, unicodedata.normalize("NFKC", text).translate(_CHARACTERS))


def from_tex(tex: str) -> str:
    """A formula in one spelling, such as `1 <= a[i,j] <= 2*10^5`."""
    text = re.sub(r"\\(?:text|math)tt\s*\{([^{}]*)\}", r"‹\1›", plain_signs(tex))
    text = re.sub(r"\\(?:color|textcolor|[hv]space)\{[^{}]*\}", " ", text)
    text = re.sub(r"\\not\s*=", "!=", text)
    text = re.sub(r"\\[,;:! \\]|~|\{,\}", " ", text)
    text = _GROUPED_DIGITS.sub(lambda match: re.sub(r"\D", "", match[0]), text)
    text = re.sub(r"(?<=[A-Za-z])(?:'|\^\{?\\prime\}?)", "p", text)
    for _ in range(2):  # A fraction may hold another.
        text = re.sub(rf"\\[dt]?frac{_ARGUMENT}{_ARGUMENT}", r"(\1/\3)", text)
    text = re.sub(r"\\lfloor(.*?)\\rfloor", r"((\1)//1)", text)
    text = re.sub(r"\\lceil(.*?)\\rceil", r"(-(-(\1)//1))", text)
    text = re.sub(r"\\\{|\\lbrace", "⟨", re.sub(r"\\\}|\\rbrace", "⟩", text))
    text = re.sub(r"\\([A-Za-z]+)", lambda m: _SIGN_OF.get(m[1], f" {m[1]}"), text)
    text = re.sub(
        r"\{\s*([A-Za-z]+|\d+)\s*\}(?=\s*_)|(?<![_^\s])\s*\{\s*([A-Za-z]+)\s*\}", _bare, text
    )
    text = re.sub(rf"(sum|max|min)\s*(?:[_^]{_ARGUMENT}\s*)+", r"\1 ", text)
    text = re.sub(r"\s*\^\s*(?:\{\s*(\d+|[A-Za-z])\s*\})?", r"^\1", text)
    while (subscripted := re.sub(rf"\s*_\s*(?:{_GROUP}|(\d+|\w))", _subscript, text)) != text:
        text = subscripted
    text = re.sub(r"(?<![\w^])\{\s*(\w+)\s*\}", r"\1", text)
    text = text.translate(str.maketrans("{}⟨⟩", "(){}", "\\"))
    text = re.sub(
        r"(?<![<>!=])=(?!=)", "==", re.sub(r"\.\s?\.[. ]*\.|\.\.|\*\s?\*\s?\*", DOTS, text)
    )
    return " ".join(text.split())


def _bare(match: re.Match[str]) -> str:
    return match[1] or f" {match[2]}"


def _subscript(match: re.Match[str]) -> str:
    inner = re.sub(r"[\s{}]", "", match[1] or match[2] or "")
    return f"[{','.join(inner) if re.fullmatch(r'i[jk0-9]|j[i0-9]|[0-9][ij]', inner) else inner}]"


def split_list(text: str) -> list[str]:
    """The parts between the commas and semicolons that are in no brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character in ",;" and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def is_name_list(formula: str) -> bool:
    """Whether it only lists names, as `n, m` and `a[1] ... a[n]` do."""
    return bool(NAME.search(formula)) and not NAME.sub("", formula).strip(" ,.:")


def chains_in(formula: str) -> Iterator[tuple[list[list[str]], list[str]]]:
    """Each chain of comparisons: its terms, which are lists as in `1 <= n, m <= 9`, and signs."""
    first, *rest = COMPARISON.split(formula)
    terms, signs = [split_list(first)], list[str]()
    for at in range(0, len(rest), 2):
        sign, items, later = rest[at], split_list(rest[at + 1]), rest[at + 2 :: 2]
        signs.append(sign)
        # A comma either joins names, or ends the chain.
        is_end = len(items) > 1 and later and DOTS not in items
        is_end = is_end and (
            not all(NAME.search(item) for item in items)
            or {"==", "!="} & {sign, later[0]}
            or (len(signs) > 1 and (len(later) > 1 or items[-1] in itertools.chain(*terms)))
        )
        terms.append(items[:1] if is_end else items)
        if is_end:
            yield terms, signs
            terms, signs = [items[1:]], []
    if signs:
        yield terms, signs


def arithmetic(term: str, names: Collection[str]) -> str:
    """The term as a spec writes it. A word that is none of the names may be their product."""

    def product(match: re.Match[str]) -> str:
        word = match[1]
        is_product = word not in names and word not in FUNCTIONS and set(word) <= set(names)
        return "*".join(word) + match[0][len(word) :] if is_product else match[0]

    text = re.sub(r"\b(\d+)e(\d+)\b", r"\1*10^\2", term.strip(" .").replace("**", "^"))
    text = re.sub(r"(\w+)\[[01]\] ?\+[^()]*\.\.\. ?\+ ?\1\[[^]]*\]", r"sum(\1)", text)
    text = re.sub(r"\|(\w+)\[[01]\]\| ?\+[^()]*\.\.\. ?\+ ?\|\1\[[^]]*\]\|", r"sum(len(\1))", text)
    text = NAME.sub(product, re.sub(r"\|([^|]+)\|", r" abs(\1)", text))
    text = re.sub(
        r"\b(sum|min|max)\s+(?=[\w|])(.+)", r"\1(\2)", text.replace("{", "(").replace("}", ")")
    )
    # Two factors side by side are multiplied, unless the first is a function.
    text = re.sub(r"(?<=[\d)\]])\s*(?=[A-Za-z(])|(?<=[)\]])\s*(?=\d)", "*", text.strip())
    text = re.sub(r"\b([A-Za-z]+)(?:\s*(?=\()|\s+(?=\w))", _factor, text)
    text = re.sub(r"(?<![\w)])\((\w+)\)", r"\1", re.sub(r"\s+", "", text))
    # A fraction comes in brackets, which are seldom needed.
    if (whole := re.fullmatch(r"\((.*/\w+)\)", text)) and len(
        split_list(whole[1].replace("/", ","))
    ) == 2:
        text = re.sub(r"^\(([\w*]+(?:\([^()]*\))?)\)/", r"\1/", whole[1])
    return re.sub(r"(?<=[\w)\]])([-+])", r" \1 ", text).replace(",", ", ")


def _factor(match: re.Match[str]) -> str:
    return match[1] if match[1] in FUNCTIONS else f"{match[1]}*"
