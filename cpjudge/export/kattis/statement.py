"""The statement, in the TeX that the format needs: the problem's own, or else a plain one."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

import yaml

from cpjudge.blob import Blob
from cpjudge.errors import Warnings
from cpjudge.export.writing import Content
from cpjudge.model import Case, Problem
from cpjudge.problems.kattis.programs import is_valid_path
from cpjudge.problems.listing import entries_of, files_below
from cpjudge.problems.yaml_file import read_fields
from cpjudge.scoring import shown_points
from cpjudge.text import read_raw_blob, read_text_blob

_NAME = re.compile(r"(?:problem|statement)(\.[a-z]{2,3}(?:-[A-Z]{2})?)?\.(tex|md|txt|pdf|html)")
_SHOWN_BYTES = 4096
_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LANGUAGE_CODES = {
    **{"russian": ".ru", "chinese": ".zh", "ukrainian": ".uk", "spanish": ".es", "french": ".fr"},
    **{"german": ".de", "portuguese": ".pt", "polish": ".pl", "korean": ".ko", "japanese": ".ja"},
}
# Polygon's statements are written for olymp.sty.
_OLYMP_START = re.compile(r"\\begin\{problem\}(?:\s*\{(?:[^{}]|\{[^{}]*\})*\}){5}")
_OLYMP_DROPPED = re.compile(
    r"(?s)\\begin\{(example\w*)\}.*?\\end\{\1\}|\\Examples?\b|\\end\{problem\}"
    r"|(?<=[\[,])\s*(?:natwidth|natheight|bb)\s*=[\w. ]+,?"  # LuaTeX refuses these for a picture.
)
_OLYMP_SECTION = re.compile(
    r"\\(Input|Output)File\b|\\(Interaction|Scoring|Notes?|Specification)\b"
)


def statement_files(problem: Problem, samples: Sequence[Case], warnings: Warnings) -> Content:
    """By name in the statement's folder."""
    content: Content = {}
    for name, path in _own_files(problem).items():
        if (found := _NAME.fullmatch(name)) is None:
            content[name] = read_raw_blob(path)
            continue
        language = found[1] or _LANGUAGE_CODES.get(path.parent.name, ".en")
        if found[2] == "tex":
            content[f"problem{language}.tex"] = _from_tex(problem, read_text_blob(path).text())
        elif found[2] == "md":
            warnings.add(f"the format needs TeX, so {name} keeps only its headings and formulas.")
            text = read_text_blob(path).text()
            content.setdefault(f"problem{language}.tex", _from_text(problem, text))
            content.setdefault("problem.txt", text.encode())
        else:  # DOMjudge shows a file of this name.
            content.setdefault(f"problem.{found[2]}", read_raw_blob(path))
    if any(name.endswith(".tex") and _NAME.fullmatch(name) for name in content):
        if not content.keys() & {"problem.pdf", "problem.html", "problem.txt"}:
            warnings.add("DOMjudge does not build TeX, so add the statement there as a PDF.")
    elif isinstance(own := content.get("problem.txt"), Blob):
        content["problem.en.tex"] = _from_text(problem, own.text())
    else:
        sections = _sections(problem)
        tex = "".join(_tex_section(*section) for section in sections)
        content["problem.en.tex"] = (_title(problem) + tex).encode()
        if content.keys() & {"problem.pdf", "problem.html"}:
            warnings.add("the format needs TeX, so there is a plain statement beside your own.")
        else:
            warnings.add("the problem has no statement, so the package has a plain one.")
            content["problem.txt"] = _as_text(problem, sections, samples)
    return content


def _own_files(problem: Problem) -> dict[str, Path]:
    """A folder for the statement gives its pictures too. No link may lead out of it."""
    files: dict[str, Path] = {}
    for place in problem.statement_folders:
        own = [entry.name for entry in entries_of(place) if _NAME.fullmatch(entry.name)]
        names = files_below(place) if own and place != problem.root else own
        for name in sorted(filter(is_valid_path, names)):
            path = place / name
            is_sample = re.match(r"example\.\d|problem-properties", name)
            if path.is_file() and path.resolve().is_relative_to(place.resolve()) and not is_sample:
                files.setdefault(name, path)
    return files


def _title(problem: Problem) -> str:
    return f"\\problemname{{{_escaped(problem.name)}}}\n"


def _from_tex(problem: Problem, text: str) -> bytes:
    if start := _OLYMP_START.search(text):
        text = _OLYMP_DROPPED.sub("", text[start.end() :])
        text = _OLYMP_SECTION.sub(lambda found: f"\\section*{{{found[1] or found[2]}}}", text)
        text = re.sub(r"\\t\{", r"\\texttt{", text)
    title = r"\\problemname\{\s*\}"
    text = re.sub(title, "", text)
    return ((_title(problem) if "\\problemname" not in text else "") + text).encode()


def _from_text(problem: Problem, text: str) -> bytes:
    parts = re.split(r"(?ms)^```[^\n]*\n(.*?)^```$|(\$\$.+?\$\$|\$[^$\n]+\$)|^#+ +([^\n]*)", text)
    forms = (_escaped, _verbatim, str, lambda heading: f"\\section*{{{_escaped(heading)}}}")
    body = "".join(forms[at % 4](part) for at, part in enumerate(parts) if part)
    return f"{_title(problem)}\n{body}".encode()


def _sections(problem: Problem) -> list[tuple[str, str, str]]:
    """Each is a heading, a sentence, and text that is shown as it is."""
    if problem.rules.interactor:  # The spec is of what the interactor reads, which may be secret.
        sections = [("Interaction", "This problem is interactive. Flush each line of output.", "")]
    elif problem.spec:
        sections = [("Input", "Each item of this list is a line.", _spec_text(problem.spec.path))]
    else:
        sections = [("Input", "The input is laid out as in the samples.", "")]
    rows = [
        f"{group.name}: {shown_points(group.points)} points"
        + f", {' and '.join(group.require)}" * bool(group.require)
        + f", after {' and '.join(group.needs)}" * bool(group.needs)
        for group in problem.groups
        if group.is_shown
    ]
    return sections + [("Scoring", "The cases are in these groups.", "\n".join(rows))] * bool(rows)


def _spec_text(settings: Path) -> str:
    """Without the comments, which are the setter's own."""
    fields = read_fields(settings)

    def plain(node: yaml.Node) -> object:
        if isinstance(node, yaml.MappingNode):
            return {key.value: plain(value) for key, value in node.value}
        return [*map(plain, node.value)] if isinstance(node, yaml.SequenceNode) else node.value

    values = {key: plain(fields[key].node) for key in ("input", "require") if key in fields}
    return yaml.safe_dump(values, sort_keys=False, allow_unicode=True).rstrip()


def _tex_section(heading: str, sentence: str, shown: str) -> str:
    return f"\n\\section*{{{heading}}}\n\n{sentence}\n" + (shown and _verbatim(shown))


def _as_text(
    problem: Problem, sections: list[tuple[str, str, str]], samples: Sequence[Case]
) -> bytes:
    """With the samples, which the format adds to TeX by itself."""
    for number, case in enumerate(() if problem.rules.interactor else samples, 1):
        for kind, blob in (("input", case.input), ("output", case.answer or Blob())):
            text = blob.slice(0, _SHOWN_BYTES).decode(errors="replace").rstrip()
            sections = [*sections, (f"Sample {kind} {number}", "", text + "..." * _is_long(blob))]
    blocks = [problem.name]
    for heading, sentence, shown in sections:
        blocks += filter(None, [heading, sentence, textwrap.indent(shown, "    ")])
    return ("\n\n".join(blocks) + "\n").encode(errors="replace")


def _is_long(blob: Blob) -> bool:
    return blob.size > _SHOWN_BYTES


def _verbatim(text: str) -> str:
    text = text.rstrip().replace("\\end{", "\\end {")
    return f"\n\\begin{{verbatim}}\n{text}\n\\end{{verbatim}}\n"


def _escaped(text: str) -> str:
    text = text.encode(errors="replace").decode()
    return re.sub(r"[\\~^#$%&_{}]", lambda found: _TEX.get(found[0], f"\\{found[0]}"), text)
