"""From Markdown, HTML or TeX to text, in which the formulas and literals are marked."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any, NamedTuple

from cpjudge.input_spec.statement.formulas import PICTURE

# TeX between dollars, `\(` or `\[`. It holds no blank line, tag or backquote.
_INSIDE = r"((?:(?!\n\s*\n|</[a-z]|<p>|\\\()[^$`]){1,500}?)"
_MATHS = re.compile(rf"(?<!\\)(\${{1,3}}){_INSIDE}\1|\\\({_INSIDE}\\\)|\\\[{_INSIDE}\\\]")
_BLOCKS = {"p", "div", "li", "ul", "ol", "pre", "blockquote", "tr", "section"}
_BLOCKS |= {f"h{level}" for level in range(1, 7)}
_DEEPEST = 200


def marked_text(text: str, suffix: str) -> str:
    """The statement's text. A blank line ends each paragraph, heading and item of a list.

    Any kind of file but HTML and TeX is read as Markdown, which leaves plain text as it is.
    """
    formulas: dict[str, str] = {}  # By the mark that stands for each while the markup is read.

    def set_aside(match: re.Match[str]) -> str:
        mark = f"\ue000{len(formulas)}\ue001"
        formulas[mark] = f"«{html.unescape(match[2] or match[3] or match[4])}»"
        return mark

    def put_back(match: re.Match[str]) -> str:
        return formulas.get(match[0], "")

    text = re.sub("[‹›\ue000\ue001]", "", re.sub("[«»]", '"', text))
    if suffix == ".tex":
        text = _from_tex(_MATHS.sub(set_aside, _with_macros_expanded(text)))
    else:
        text = _MATHS.sub(set_aside, text)
        text = _from_html(text if is_page(suffix) else _markdown(text))
    text = re.sub("\ue000\\d+\ue001", put_back, text)
    return re.sub(r"«\s*(«[^«»]*»)\s*»", r"\1", text)  # A page may mark a formula in two ways.


def is_page(suffix: str) -> bool:
    return suffix in (".html", ".htm")


def _markdown(text: str) -> str:
    from markdown_it import MarkdownIt

    # Plain text has `*` and `_` in its formulas, and indents that mean nothing.
    parser = MarkdownIt("commonmark", {"breaks": True}).disable(["emphasis", "code"])
    return str(parser.render(re.sub(r"(?<![\d*])\*\*|\*\*(?![\d*])", "", text)))


def _from_html(text: str) -> str:
    page = _Page()
    # A sign that starts no tag would make the parser look for its end over and over.
    page.feed(re.sub(r"<(?!!)(?=[^<>]*(?:<|\Z))", "&lt;", text))
    page.close()
    return "".join(page.parts)


class _Element(NamedTuple):
    tag: str
    end: str = ""  # The text that closes it.
    is_shown: bool = True
    is_translation: bool = False


class _Page(HTMLParser):
    """Gathers the text of a page."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.open = [_Element("")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        kind = " ".join(value or "" for key, value in attrs if key in ("class", "type"))
        parent = self.open[-1]
        # A saved page has each formula's TeX beside what the browser drew from it.
        is_tex = tag == "annotation" or "math/tex" in kind
        is_hidden = tag in ("title", "script", "style", "math") or re.search(
            "MathJax|katex-html", kind
        )
        is_translation = parent.is_translation or "lang-ja" in kind
        is_shown = (is_tex or (parent.is_shown and not is_hidden)) and not is_translation
        start, end = self.marks(tag, kind, is_tex) if is_shown else ("", "")
        self.parts.append(start)
        if tag not in ("br", "img", "meta", "link", "input", "hr") and len(self.open) < _DEEPEST:
            self.open.append(_Element(tag, end, is_shown, is_translation))

    def marks(self, tag: str, kind: str, is_tex: bool) -> tuple[str, str]:
        """The text that goes before an element's content, and after it."""
        ends = {element.end for element in self.open}
        if tag in _BLOCKS:
            return "\n\n", "\n\n"
        if tag == "br":
            return "\n", ""
        if tag == "img" and "tex-formula" in kind:
            return f"«{PICTURE}»", ""
        if tag in ("sub", "sup"):
            return "_{" if tag == "sub" else "^{", "}"
        if is_tex or tag == "var" or {"tex-span", "math"} & set(kind.split()):
            return ("", "") if "»" in ends else ("«", "»")
        if (tag in ("code", "tt", "samp") or "style-tt" in kind) and not self.is_in("pre"):
            return ("", "") if "›" in ends else ("‹", "›")
        return "", ""

    def is_in(self, tag: str) -> bool:
        return any(element.tag == tag for element in self.open)

    def handle_endtag(self, tag: str) -> None:
        while self.is_in(tag):
            element = self.open.pop()
            self.parts.append(element.end)
            if element.tag == tag:
                break

    def handle_data(self, data: str) -> None:
        if not self.open[-1].is_shown:
            return
        if self.is_in("pre"):
            self.parts.append(data.replace("\n", "\n\n"))
        elif data.strip() or not self.parts or self.parts[-1] != "\n":
            self.parts.append(data.replace("\n", " "))


def _with_macros_expanded(tex: str) -> str:
    """The TeX without comments, and with its own plain macros, such as `\\maxn`, written out."""
    tex = re.sub(r"(?<!\\)%.*\n?", "", tex)
    definition = re.compile(r"\\(?:re)?newcommand\{?\\(\w+)\}?\{((?:[^{}]|\{[^{}]{0,9}\}){0,20})\}")
    macros = dict(definition.findall(tex))
    return re.sub(r"\\(\w+)(?:\{\})?", lambda m: macros.get(m[1], m[0]), definition.sub("", tex))


def _from_tex(tex: str) -> str:
    from pylatexenc.latexwalker import LatexWalker

    tex = re.sub(r"\\(?:sub)*section\*?\{([^{}]*)\}", r"\n\n\1\n\n", tex)
    tex = re.sub(r"\\(?:begin\{)?(Input|Output|Example|Note|Scoring)\w*\}?", r"\n\n\1\n\n", tex)
    tex = re.sub(r"\\(?:texttt|t)\{([^{}]*)\}|\\verb(\W)(.*?)\2", r"‹\1\3›", tex)
    tex = re.sub(r"\\item\b|\\(?:begin|end)\{\w+\}|\\\\", "\n\n", tex)
    nodes, _, _ = LatexWalker(tex, tolerant_parsing=True).get_latex_nodes()
    # In TeX, the end of a line is only a space.
    return re.sub(r"(?<!\n)\n(?!\s*\n)", " ", "".join(_words_of(nodes)))


def _words_of(nodes: list[Any]) -> Iterator[str]:
    """The text of TeX nodes, with that of their arguments."""
    signs = {"``": '"', "''": '"', "--": "-", "---": "—", "~": " ", "ldots": "...", "dots": "..."}
    for node in filter(None, nodes):
        name = getattr(node, "macroname", "") or getattr(node, "specials_chars", "")
        yield getattr(node, "chars", "") or signs.get(
            name, name if name in "#&_%{}" else " " * name.isalpha()
        )
        arguments = getattr(getattr(node, "nodeargd", None), "argnlist", None)
        yield from _words_of(getattr(node, "nodelist", None) or arguments or [])
