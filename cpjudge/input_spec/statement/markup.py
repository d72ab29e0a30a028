"""From Markdown, HTML, TeX or a paste to lines of text, with formulas and literals marked."""

from __future__ import annotations

import html
import re
from html.parser import HTMLParser

from cpjudge.input_spec.statement.formulas import (
    COMPARISON,
    FORMULA,
    LITERAL,
    from_tex,
    plain_signs,
)

# TeX between dollars, `\(` or `\[`. It holds no blank line, tag or backquote.
_INSIDE = r"((?:(?!\n\s*\n|</[a-z]|<p>)[^$`]){1,500}?)"
_MATHS = re.compile(rf"(?<!\\)(\${{1,3}}){_INSIDE}\1|\\\({_INSIDE}\\\)|\\\[{_INSIDE}\\\]")
_BLOCKS = {"p", "div", "li", "ul", "ol", "pre", "blockquote", "tr", "section"}
_BLOCKS |= {f"h{level}" for level in range(1, 7)}
# What a browser drew from a formula, whose TeX the page has too, and what is in another language.
_HIDDEN = re.compile(r"MathJax|MJX|katex-html|lang-ja")
_QUOTED = r"""(?<!\w)(?:"([^"\n]{1,20})"|'([^'\n]{1,20})'|[“‘]([^”’\n]{1,20})[”’])(?!\w)"""
# In plain text: a number or a letter, with what is raised or lowered after it.
_SCRIPT = r"(?:[_^](?:\{[^{}]*\}|-?\w+)|\[[^][]{1,12}\])*"
_ATOM = (
    rf"(?:(?<![\w'’.])\d+(?:\.\d+|e\d+|[A-Za-z](?![A-Za-z]))?(?![A-Za-z\d])"
    rf"|(?<![\w'’])(?:[A-Za-z](?:\d+|[ij]{{1,2}})?|min(?=\()|max(?=\())(?![A-Za-z\d'’]|\.[a-z])"
    rf"|(?:(?<=\.\.\.)|(?<=\.\.\.[, ])|(?<=\.\.\., ))[A-Za-z][nmkqNMKQ]\b){_SCRIPT}"
)
_RUN = re.compile(rf"(?:{_ATOM}|\.\.\.|!=|[-+*/<>=|(), ])+")
_ARTICLE = (
    r"(?<![<>=,(+*] )\b[aAI](?= (?!and\b|or\b|is\b|of\b|to\b|are\b|consist|contain)[a-z\d«‹])"
)


def marked_text(text: str, suffix: str) -> str:
    """The statement's text. A blank line ends each paragraph, heading and item of a list."""
    formulas: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        formulas.append(html.unescape(match[2] or match[3] or match[4]))
        return f"\ue000{len(formulas) - 1}\ue001"

    text = re.sub("[‹›\ue000-\ue002]", "", re.sub("[«»]", '"', text))
    if suffix == ".tex":
        text = _from_tex(_MATHS.sub(set_aside, _with_macros_expanded(text)))
    elif suffix in (".html", ".htm"):
        text = _from_html(_MATHS.sub(set_aside, text))
    else:
        text = _from_html(_markdown(_MATHS.sub(set_aside, _with_scripts_joined(text))))
    text = re.sub("\ue000(\\d+)\ue001", lambda match: f"«{formulas[int(match[1])]}»", text)
    return re.sub(FORMULA, lambda match: f"«{match[1]}»", text)


def with_formulas_read(text: str, has_powers: bool) -> str:
    """Some marked text, in which formulas have one spelling, and those in plain text are marked.

    Unless the statement `has_powers`, a paste may have flattened them.
    """
    # A literal that holds formulas, such as the form of a query, is those formulas.
    text = re.sub(r"‹([^‹›]*«[^‹›]*)›", r"\1", text)
    text = re.sub(r"""["'“‘]\s*((?:‹[^‹›]*›|«[^«»]*»| )+)["'”’]""", r"\1", text)
    text = re.sub(r"\bi\.\s?e\.|\be\.\s?g\.", "that is", re.sub(r"(?<=[›»])['’]?s\b", "", text))
    parts = re.split(r"(«[^«»]*»|‹[^‹›]*›)", text)
    for at, part in enumerate(parts):
        if part.startswith("«"):
            parts[at] = _marked(from_tex(part[1:-1]))
        elif not part.startswith("‹"):
            part = re.sub(_QUOTED, lambda match: f"‹{match[match.lastindex or 0]}›", part)
            pieces = re.split(r"(‹[^‹›]*›)", part)
            pieces[::2] = [_plain_marked(plain_signs(piece), has_powers) for piece in pieces[::2]]
            parts[at] = "".join(pieces)
    text = re.sub("[ \t]+", " ", "".join(parts))
    text = re.sub(r"(?<=\d)» «(?=\d{3}\b)", "", re.sub(r"‹(['\"])([^›]+)\1›", r"‹\2›", text))
    # Neighbours are one formula if a sign joins them, or if both only list things.
    text = re.sub(r"(?<=[-+*/<>=])» ?«|» ?«(?=[+*/<>=]|!=)", " ", text)
    text = re.sub(r"(«-?\d+ ?<=? ?[^«»<>=]+)», «(?=[A-Za-z][^«»<>=]*<=?[^«»<>=]*»)", r"\1, ", text)
    listed = r"«[^«»<>=]*»"
    return re.sub(rf"{listed}(?:,? ?{listed})+", lambda m: f"«{re.sub('[«»]', '', m[0])}»", text)


def _marked(formula: str) -> str:
    """The formula with its marks. A comparison in brackets is a formula of its own."""
    pieces = re.split(
        r"(\((?:[^()]|\([^()]*\))*[<>=](?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))", formula
    )
    if len(pieces) > 1:
        pieces[1::2] = [f"(«{piece[1:-1].strip()}»)" for piece in pieces[1::2]]
        pieces[::2] = [_marked(piece) for piece in pieces[::2]]
        return " ".join(pieces).strip()
    before, inner, after = re.findall(r"^([ ,;)]*)(.*?)((?:[ ,;(]|(?<!\.)\.)*)$", formula, re.S)[0]
    if inner.count("(") > inner.count(")") and "(" in inner:
        start, _, rest = inner.partition("(")
        return f"{before}{_marked(start)}({_marked(rest)}{after}"
    if inner.count(")") > inner.count("("):
        start, _, rest = inner.rpartition(")")
        return f"{before}{_marked(start)}){_marked(rest)}{after}"
    return before + (f"«{inner}»" if re.sub(LITERAL, "", inner).strip(" ,") else inner) + after


def _plain_marked(text: str, has_powers: bool) -> str:
    """Plain text, with each run of numbers, single letters and signs marked as a formula."""

    def formula(match: re.Match[str]) -> str:
        before, run, after = re.findall(r"^([ ,]*(?:- )?)(.*?)([ ,/-]*)$", match[0])[0]
        if not re.search(r"[\w<>=]|\.\.\.", run):
            return match[0]
        run = re.sub(r"\b([A-Za-z])(\d+|[ij]{1,2})\b(?<!\bij)", r"\1_{\2}", run)
        run = re.sub(r"(\.\.\.[, ]*[A-Za-z])([nmkqNMKQ](?:-1)?)\b", r"\1_{\2}", run)
        run = re.sub(r"_(\w\w+)", r"_{\1}", run)
        if not has_powers:
            run = re.sub(r"\b10([3-9]|1[0-8])\b", r"10^\1", run)
            if COMPARISON.search(run):
                run = re.sub(r"\b2(3[0-2]|6[0-4])\b", r"2^\1", run)
        return f"{before}{_marked(from_tex(run))}{after}"

    # A paste may have each formula twice, as in `nn (1≤n≤51≤n≤5)`.
    if not has_powers and (twice := re.compile(r"(?<![^\s(])([^\s(]{1,60}?) ?\1(?![^\s),.-])")):
        text = twice.sub(
            lambda m: m[0] if re.fullmatch(r"[\d.]+|[a-z]{2,}(?<![ij])", m[1]) else m[1], text
        )
    # The article is hidden while formulas are found.
    text = re.sub(_ARTICLE, "\\g<0>qq\ue002", text)
    return _RUN.sub(formula, text).replace("qq\ue002", "")


def _with_scripts_joined(text: str) -> str:
    """A paste, with the subscripts and powers that stood on lines of their own put back."""
    text = re.sub(r" \n([^\n]{1,12})\n\u200b\n ", r"_{\1}", text)
    return re.sub(r"(?<=\w) \n([-−]?\w{1,6})\n ", r"^{\1}", text)


def _markdown(text: str) -> str:
    from markdown_it import MarkdownIt

    # Plain text has `*` and `_` in its formulas, and indents that mean nothing.
    parser = MarkdownIt("commonmark", {"breaks": True}).disable(["emphasis", "code"])
    return str(parser.render(re.sub(r"(?<![\d*])\*\*|\*\*(?![\d*])", "", text)))


def _from_html(text: str) -> str:
    page = _Page()
    page.feed(text)
    page.close()
    return "".join(page.parts)


class _Page(HTMLParser):
    """Gathers the text of a page."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        # The open tags, each with the text that ends it and whether its content is shown.
        self.open: list[tuple[str, str, bool]] = [("", "", True)]

    def is_in(self, ending: str) -> bool:
        return any(end == ending for _, end, _ in self.open)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        kind = " ".join(value or "" for key, value in attrs if key in ("class", "type"))
        is_tex = tag == "annotation" or "math/tex" in kind
        is_hidden = tag in ("head", "script", "style", "math") or _HIDDEN.search(kind)
        is_shown = (is_tex and not self.is_in("hidden")) or (self.open[-1][2] and not is_hidden)
        start, end = "", "hidden" if "lang-ja" in kind else ""
        if tag in ("br", "img"):
            self.parts.append("\n" if tag == "br" else "«picture?»" * ("tex-formula" in kind))
            return
        if not is_shown:
            pass
        elif tag in _BLOCKS:
            start = end = "\n\n"
        elif tag in ("sub", "sup"):
            start, end = "_{" if tag == "sub" else "^{", "}"
        elif is_tex or tag == "var" or "tex-span" in kind or "math" in kind.split():
            start, end = ("", "") if self.is_in("»") else ("«", "»")
        elif (tag in ("code", "tt", "samp") or "style-tt" in kind) and not self.is_in_pre():
            start, end = ("", "") if self.is_in("›") else ("‹", "›")
        self.parts.append(start)
        if len(self.open) < 200:
            self.open.append((tag, end, bool(is_shown)))

    def is_in_pre(self) -> bool:
        return any(tag == "pre" for tag, _, _ in self.open)

    def handle_endtag(self, tag: str) -> None:
        while any(name == tag for name, _, _ in self.open):
            name, end, is_shown = self.open.pop()
            self.parts.append(end * is_shown)
            if name == tag:
                break

    def handle_data(self, data: str) -> None:
        if self.open[-1][2]:
            self.parts.append(data.replace("\n", "\n\n" if self.is_in_pre() else " "))


def _with_macros_expanded(tex: str) -> str:
    """The TeX without comments, and with its own plain macros, such as `\\maxn`, written out."""
    tex = re.sub(r"(?<!\\)%.*\n?", "", tex)
    definition = re.compile(r"\\(?:re)?newcommand\{?\\(\w+)\}?\{((?:[^{}]|\{[^{}]*\}){0,40})\}")
    macros = dict(definition.findall(tex))
    return re.sub(r"\\(\w+)(?:\{\})?", lambda m: macros.get(m[1], m[0]), definition.sub("", tex))


def _from_tex(tex: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    heading = (
        r"\\(?:sub)*section\*?\{([^{}]*)\}|\\(?:begin\{)?(Input|Output|Example|Note|Scoring)\w*\}?"
    )
    tex = re.sub(heading, r"\n\n\1\2\n\n", tex)
    tex = re.sub(r"\\(?:texttt|t)\{([^{}]*)\}|\\verb(\W)(.*?)\2", r"‹\1\3›", tex)
    tex = re.sub(r"\\item\b|\\end\{(?:itemize|enumerate)\}", "\n\n", tex)
    return str(LatexNodes2Text().latex_to_text(tex))
