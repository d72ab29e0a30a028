"""A Markdown statement as TeX. Formulas between dollar signs are TeX already."""

from __future__ import annotations

import re
from collections.abc import Callable
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from cpjudge.export.kattis.tex import escaped, verbatim, with_symbols

# What stands before and after the content of each kind of node.
_AROUND = {
    "paragraph": ("", "\n\n"),
    "strong": ("\\textbf{", "}"),
    "em": ("\\emph{", "}"),
    "s": ("\\sout{", "}"),
    "blockquote": ("\\begin{quote}\n", "\\end{quote}\n\n"),
    "bullet_list": ("\\begin{itemize}\n", "\\end{itemize}\n\n"),
    "ordered_list": ("\\begin{enumerate}\n", "\\end{enumerate}\n\n"),
    "thead": ("", "\\hline\n"),
    "softbreak": ("\n", ""),
    "hardbreak": ("\\newline\n", ""),
    "hr": ("\\noindent\\hrulefill\n\n", ""),
}
_HTML_COMMANDS = {
    **{"b": "textbf", "strong": "textbf", "i": "emph", "em": "emph", "u": "underline"},
    **{"code": "texttt", "tt": "texttt", "sub": "textsubscript", "sup": "textsuperscript"},
}
# A comment, or a tag that only arranges the text.
_HTML_LAYOUT = re.compile(r"(?s)<!--.*|</?(p|div|center|span)(\s[^<>]*=[^<>]*)?>")
_HTML_PICTURE = re.compile(r"""(?i)<img\b[^>]*\bsrc\s*=\s*["']?([^"'>]+)""")


def from_markdown(text: str, title: str, picture: Callable[[str], str]) -> str:
    """The text as TeX, without a first heading that repeats the title.

    `picture` gives the package's name for one that the text shows, or nothing if it has none.
    """
    converter = _Converter(picture)
    # Codeforces writes a formula between three dollar signs.
    blocks = SyntaxTreeNode(converter.parser.parse(text.replace("$$$", "$"))).children
    if blocks and blocks[0].tag == "h1" and blocks[0].children[0].content.lower() == title.lower():
        blocks = blocks[1:]
    return converter.joined(blocks)


class _Converter:
    def __init__(self, picture: Callable[[str], str]) -> None:
        self._picture = picture
        self.parser = MarkdownIt().enable(["table", "strikethrough"])
        # A digit after the second dollar sign shows that both are prices.
        self.parser.use(
            dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True
        )

    def joined(self, nodes: list[SyntaxTreeNode]) -> str:
        """The nodes as TeX. A tag such as `<sub>` counts only if its end is among them."""
        parts: list[str] = []
        open_tags: list[tuple[str, int]] = []  # Each with its place in `parts`.
        for node in nodes:
            tag = node.content.strip("<>").lower() if node.type == "html_inline" else ""
            if open_tags and tag == f"/{open_tags[-1][0]}":
                name, at = open_tags.pop()
                parts[at] = f"\\{_HTML_COMMANDS[name]}{{"
                parts.append("}")
                continue
            if tag in _HTML_COMMANDS:
                open_tags.append((tag, len(parts)))
            parts.append(self._tex(node))
        return "".join(parts)

    def _tex(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "text":
                return escaped(node.content)
            case "code_inline":  # TeX would join two hyphens into a dash.
                return "\\texttt{" + re.sub(r"-(?=-)", "-{}", escaped(node.content)) + "}"
            case "fence" if node.info.strip() == "math":
                return f"\\[{_formula(node)}\\]\n\n"
            case "fence" | "code_block":
                return verbatim(node.content) + "\n"
            case "math_inline":
                return f"${_formula(node)}$"
            case "math_block" | "math_inline_double":
                return f"\\[{_formula(node)}\\]\n"
            case "heading":
                command = "section" if node.tag in ("h1", "h2") else "subsection"
                return f"\\{command}*{{{self.joined(node.children)}}}\n\n"
            case "list_item":
                is_renumbered = node.parent and "start" in node.parent.attrs
                # `info` is the item's number. Empty braces keep a `[` from being read as a label.
                label = f"[{node.info}.]" if is_renumbered else "{}"
                return f"\\item{label} {self.joined(node.children).strip()}\n"
            case "link":
                text, address = self.joined(node.children), escaped(str(node.attrs["href"]))
                return text if text == address else f"{text} (\\texttt{{{address}}})"
            case "image":
                return self._image(str(node.attrs["src"])) or self.joined(node.children)
            case "table":
                cells = node.children[0].children[0].children  # Those of the heading's row.
                # A style such as `text-align:right` gives TeX's letter for the column, `r`.
                aligns = (str(cell.attrs.get("style", "left")).split(":")[-1] for cell in cells)
                columns, rows = "".join(each[0] for each in aligns), self.joined(node.children)
                return f"\\begin{{tabular}}{{{columns}}}\n{rows}\\end{{tabular}}\n\n"
            case "tr":  # The braces keep a bracket from being read as an option of the row above.
                return "{}" + " & ".join(map(self._tex, node.children)) + " \\\\\n"
            case "html_block":
                inline = SyntaxTreeNode(self.parser.parseInline(node.content.strip()))
                return self.joined(inline.children) + "\n\n"
            case "html_inline":
                return self._html(node.content)
        before, after = _AROUND.get(node.type, ("", ""))
        return before + self.joined(node.children) + after

    def _html(self, tag: str) -> str:
        """One HTML tag as TeX: a picture, a line break, nothing for layout, or else its text."""
        if found := _HTML_PICTURE.match(tag):
            return self._image(found[1])
        if re.fullmatch(r"(?i)<br\s*/?>", tag):
            return "\\mbox{}\\newline\n"
        return "" if _HTML_LAYOUT.fullmatch(tag) else escaped(tag)

    def _image(self, address: str) -> str:
        """TeX that shows the picture, or nothing if the package cannot have it."""
        name = self._picture(unquote(address))
        size = "width=0.8\\textwidth,height=0.3\\textheight,keepaspectratio"
        return f"\\includegraphics[{size}]{{{name}}}" if name else ""


def _formula(node: SyntaxTreeNode) -> str:
    """The node's formula, with `%` and `#` escaped, since TeX gives them other meanings."""
    return with_symbols(re.sub(r"(?<!\\)[%#]", r"\\\g<0>", node.content.strip()))
