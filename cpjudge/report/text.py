"""Wording figures, and making text from users and their programs safe and short enough to show."""

from __future__ import annotations

from typing import NamedTuple

WIDTH = 80
ALMOST_A_SECOND = 0.9995  # From here on, milliseconds would be rounded to 1000.
_ANSI = {"red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36, "bold": 1, "dim": 2}


class Style(NamedTuple):
    colour: bool = False
    table_format: str = "simple"

    def paint(self, text: str, look: str) -> str:
        is_painted = self.colour and text and look in _ANSI
        return f"\x1b[{_ANSI[look]}m{text}\x1b[0m" if is_painted else text


def safe(text: str | bytes, keep_newlines: bool = False) -> str:
    """Escape control characters, invisible ones and invalid bytes."""
    if isinstance(text, bytes):
        text = text.decode(errors="surrogateescape")
    if text.isprintable():
        return text
    kept = "\n" if keep_newlines else ""
    return "".join(c if c.isprintable() or c == kept else _escaped(c) for c in text)


def wrapped(text: str, indent: str = "", hanging: str = "  ") -> str:
    """Safe text, filled to the terminal's width. Paths and names are never broken."""
    if len(indent + text) <= WIDTH:
        return indent + text
    import textwrap

    wrapper = textwrap.TextWrapper(
        WIDTH, indent, hanging, break_long_words=False, break_on_hyphens=False
    )
    return wrapper.fill(text)


def shorten(text: str, width: int) -> str:
    """Cut the text to `width` columns. It loses its middle, since a name's ends say the most."""
    if columns(text) <= width:
        return text
    keep = min(len(text), width - 3)
    # `keep` counts characters, and a wide one takes two columns, so fewer may fit.
    while columns(cut := f"{text[: (keep + 1) // 2]}...{text[len(text) - keep // 2 :]}") > width:
        keep -= 1
    return cut


def columns(text: str) -> int:
    """Its width in a terminal, where an East Asian character takes two columns."""
    if text.isascii():
        return len(text)
    from unicodedata import east_asian_width

    # W and F are Unicode's classes "wide" and "fullwidth".
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def seconds(value: float) -> str:
    return f"{value * 1000:.0f} ms" if value < ALMOST_A_SECOND else f"{value:.2f} s"


def mebibytes(value: float, is_upper_bound: bool = False) -> str:
    return f"under {int(value) + 1} MiB" if is_upper_bound else f"{value:.0f} MiB"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _escaped(character: str) -> str:
    if 0xDC80 <= ord(character) <= 0xDCFF:  # How `surrogateescape` holds a byte that is not UTF-8.
        return f"\\x{ord(character) - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()
