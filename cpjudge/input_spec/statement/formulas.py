"""A statement's formulas, from TeX or plain signs to the spec's own arithmetic.

In a statement's text a formula stands between « and », and a quoted literal between ‹ and ›.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection

FORMULA = r"«([^«»]*)»"
LITERAL = r"‹([^‹›]*)›"
DOTS = "..."
PICTURE = "picture?"  # It stands for a formula that the page has only as an image.
# A name with its subscripts, such as `a`, `a[i,j]` or `a[k[i]]`.
NAME = re.compile(r"(?<![A-Za-z])([A-Za-z]+)(?:\[((?:[^][]|\[[^][]*\])*)\])?")
COMPARISON = re.compile(r"(<=|>=|!=|==|<|>)")
_FUNCTIONS = ("min", "max", "abs", "sum", "len", "gcd")

# The TeX macros and the characters for each sign.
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
    " ; ": "Rightarrow implies Longrightarrow to rightarrow ⟹ ⇒",
    " ": "quad qquad space enspace",
    "": "left right big Big bigl bigr displaystyle limits rm bf it tt mathrm mathit mathbf text "
    "textrm textit textbf operatorname mbox boldsymbol mathcal hat",
}
_SIGN_OF = {word: sign for sign, words in _SIGNS.items() for word in words.split()}
_CHARACTERS = str.maketrans({word: sign for word, sign in _SIGN_OF.items() if not word.isascii()})
_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"  # Braces, three deep.
_ARGUMENT = rf"\s*({_GROUP}|\w)"
# As in 200 000 or 1,000,000. With one comma and other digits, it is a list of two numbers.
_GROUPED_DIGITS = re.compile(
    r"\b\d{1,3}(?:(?: +|')\d{3}|(?:, ?|(?<!\b0)\.)000|,\d{3}(?=,\d{3})|(?<=,\d{3}),\d{3})+\b"
)


def plain_signs(text: str) -> str:
    """The text with ASCII for mathematical signs, raised digits and italic letters."""
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^{\g<0>}", text)
    text = re.sub("[₀-₉ᵢⱼₙₘ]+", r"_{\g<0>}", text)
    text = unicodedata.normalize("NFKC", re.sub("[\u200b\u2061-\u2064]", "", text))
    return re.sub(r"\.{2,}", DOTS, text.translate(_CHARACTERS))


def with_macros_read(text: str) -> str:
    """Plain text, with the signs for any TeX macros that it has without dollars."""
    return re.sub(r"\\([A-Za-z]+)", lambda match: _SIGN_OF.get(match[1]) or match[0], text)


def from_tex(tex: str) -> str:
    """A formula in one spelling, such as `1 <= a[i,j] <= 2*10^5`."""
    text = re.sub(r"\\(?:text|math)tt\s*\{([^{}]*)\}", r"‹\1›", plain_signs(tex))
    text = re.sub(r"\\(?:color|textcolor|[hv]space)\{[^{}]*\}|\\[,;:! \\]|~|\{,\}", " ", text)
    text = _GROUPED_DIGITS.sub(lambda match: re.sub(r"\D", "", match[0]), text)
    text = re.sub(r"(?<=[A-Za-z])(?:'|\^\{?\\prime\}?)", "p", re.sub(r"\\not\s*=", "!=", text))
    for _ in range(2):  # A fraction may hold another.
        text = re.sub(rf"\\[dt]?frac{_ARGUMENT}{_ARGUMENT}", r"(\1/\3)", text)
    text = re.sub(r"\\lfloor(.*?)\\rfloor", r"((\1)//1)", text)
    text = re.sub(r"\\lceil(.*?)\\rceil", r"(-(-(\1)//1))", text)
    # The braces of a set are kept apart from those that only group.
    text = re.sub(r"\\\{|\\lbrace", "⟨", re.sub(r"\\\}|\\rbrace", "⟩", text))
    text = re.sub(r"\\([A-Za-z]+)", lambda match: _SIGN_OF.get(match[1], f" {match[1]}"), text)
    text = _with_subscripts(text)
    text = re.sub(r"(?<![\w^])\{\s*(\w+)\s*\}", r"\1", text)
    text = text.translate(str.maketrans("{}⟨⟩", "(){}", "\\"))
    text = re.sub(r"\.\s?\.[. ]*\.|\*\s?\*\s?\*", DOTS, text)
    text = re.sub(r"(?:^|(?<=[<>=,({]))\s*-\s+(?=\d)", " -", text)
    return " ".join(re.sub(r"(?<![<>!=])=(?!=)", "==", text).split())


def _with_subscripts(text: str) -> str:
    """The formula with `a[i,j]` for `a_{ij}`, plain exponents, and no limits on a sum."""

    def subscript(match: re.Match[str]) -> str:
        inner = re.sub(r"[\s{}]", "", match[1] or match[2] or "")
        is_pair = re.fullmatch(r"i[ijk0-9]|j[i0-9]|[0-9][ij]", inner)
        return f"[{','.join(inner) if is_pair else inner}]"

    text = re.sub(r"\{\s*(\w+)\s*\}(?=\s*_)", r"\1", text)
    text = re.sub(r"(?<![_^\s])\s*\{\s*([A-Za-z]+)\s*\}", r" \1", text)
    text = re.sub(rf"(sum|max|min)\s*(?:[_^]{_ARGUMENT}\s*)+", r"\1 ", text)
    text = re.sub(r"\s*\^\s*(?:\{\s*(\d+|[A-Za-z])\s*\})?", r"^\1", text)
    for _ in range(3):  # A subscript may have one of its own.
        text = re.sub(rf"\s*_\s*(?:{_GROUP}|(\d+|\w))", subscript, text)
    return text


def as_quote(sentence: str) -> str:
    """A sentence without its marks, to show to the user."""
    return re.sub("[«»]", "", re.sub("[‹›]", "'", sentence)).replace("==", "=")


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
    rest = NAME.sub("", formula).strip(" ,.:()")
    return bool(NAME.search(formula)) and not (rest or re.search(r"[\w\]]\(", formula))


def names_of(term: str) -> set[str]:
    """The names in a term, without their subscripts."""
    return {match[1] for match in NAME.finditer(term)}.difference(_FUNCTIONS)


def arithmetic(term: str, names: Collection[str]) -> str:
    """The term as a spec writes it. A word that is none of the names may be their product."""

    def product(match: re.Match[str]) -> str:
        word = match[1]
        is_product = word not in (*names, *_FUNCTIONS) and set(word) <= set(names)
        return "*".join(word) + match[0][len(word) :] if is_product else match[0]

    text = re.sub(r"\b(\d+)e(\d+)\b", r"\1*10^\2", term.strip(" .").replace("**", "^"))
    text = re.sub(r"(?<![\w^.])1\*(?=10\^)", "", text)
    and_so_on = r"\[[01]\]\|? ?\+[^()]*\.\.\. ?\+ ?\|?\1\[[^]]*\]"
    text = re.sub(rf"\|(\w+){and_so_on}\|", r"sum(len(\1))", text)
    text = re.sub(rf"(\w+){and_so_on}", r"sum(\1)", text)
    text = NAME.sub(product, re.sub(r"\|([^|]+)\|", r" abs(\1)", text))
    text = text.replace("{", "(").replace("}", ")").strip()
    text = re.sub(r"\b(sum|min|max)\s+(?=\w)(.+)", r"\1(\2)", text)
    text = re.sub(r"\)2\b", ")/2", text)  # A paste loses the line of a fraction.
    # Two factors side by side are multiplied, unless the first is a function.
    text = re.sub(r"(?<=[\d)\]])\s*(?=[A-Za-z(])|(?<=[)\]])\s*(?=\d)", "*", text)
    text = re.sub(
        rf"\b(?!(?:{'|'.join(_FUNCTIONS)})\b)([A-Za-z]+)(?:\s*(?=\()|\s+(?=\w))", r"\1*", text
    )
    text = re.sub(r"(?<![\w)])\((\w+)\)", r"\1", "".join(text.split()))
    text = re.sub(r"^\(-\(-\(+(\w+)/2\)+//1\)\)$", r"(\1+1)//2", text)
    text = re.sub(r"^\(\(+(\w+)/(\w+)\)+//1\)$", r"\1//\2", text)
    text = re.sub(r"^\((\w+|\([\w*]+(?:\([^()]*\))?\))/(\w+)\)$", _without_brackets, text)
    return re.sub(r"(?<=[\w)\]])([-+])", r" \1 ", text).replace(",", ", ")


def _without_brackets(fraction: re.Match[str]) -> str:
    """A fraction such as `n*(n-1)/2`, without the brackets that `from_tex` gave it."""
    top = fraction[1][1:-1] if fraction[1].startswith("(") else fraction[1]
    return f"{top}/{fraction[2]}"
