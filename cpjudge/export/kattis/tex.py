"""Text as TeX that prints it."""

from __future__ import annotations

import re

_COMMANDS = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
# The package format's font would print these as other letters.
_SYMBOLS = {
    **{"le": "≤⩽", "ge": "≥⩾", "ne": "≠", "approx": "≈", "equiv": "≡", "in": "∈", "infty": "∞"},
    **{"cdot": "⋅", "oplus": "⊕", "to": "→", "gets": "←", "sum": "∑", "pi": "π", "ldots": "…"},
    **{"lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉"},
}
_AS_FORMULAS = str.maketrans(
    {sign: f"\\ensuremath{{\\{name}}}" for name, signs in _SYMBOLS.items() for sign in signs}
    | {"\N{MINUS SIGN}": "\\ensuremath{-}"}
)


def escaped(text: str) -> str:
    """The text with each character that is special to TeX made to print as itself."""
    text = text.encode(errors="replace").decode()  # A lone surrogate becomes `?`.
    text = re.sub(r"[\\~^#$%&_{}]", lambda found: _COMMANDS.get(found[0], f"\\{found[0]}"), text)
    return with_symbols(text)


def with_symbols(tex: str) -> str:
    return tex.translate(_AS_FORMULAS)


def verbatim(text: str) -> str:
    text = text.rstrip().replace("\\end{", "\\end {")  # Or the text could end the block itself.
    return f"\n\\begin{{verbatim}}\n{text}\n\\end{{verbatim}}\n"
