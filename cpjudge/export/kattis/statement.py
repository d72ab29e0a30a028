"""The statement, in the TeX that the format needs: the problem's own, or else a plain one."""

from __future__ import annotations

import posixpath
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

import yaml

from cpjudge.blob import Blob
from cpjudge.errors import Warnings
from cpjudge.export.kattis.tex import escaped, verbatim
from cpjudge.export.writing import Content
from cpjudge.groups import Group
from cpjudge.model import Case
from cpjudge.problems.kattis.programs import is_valid_path
from cpjudge.problems.listing import entries_of, files_below
from cpjudge.problems.problem import Problem
from cpjudge.problems.statements import NAME, is_file_in
from cpjudge.problems.yaml_file import read_fields
from cpjudge.scoring import shown_points
from cpjudge.text import read_raw_blob, read_text_blob

_SHOWN_BYTES = 4096
_PICTURES = (".png", ".jpg", ".jpeg", ".pdf")
# The file that `\includegraphics`, `\illustration` or `\input` names.
_NAMED_IN_TEX = re.compile(
    r"\\(?:includegraphics\s*(?:\[[^]]*\])?|illustration\s*\{[^}]*\}|input)\s*\{([^}]+)\}"
)
_TEXT_PART = re.compile(
    r"(?ms)^```[^\n]*\n(?P<code>.*?)^```$|(?P<formula>\$\$.+?\$\$|\$[^$\n]+\$)"
    r"|^#+ +(?P<heading>[^\n]*)|(?P<other>[^$\n]+|.)"
)
# Polygon keeps each statement in a folder that is named after its language.
_LANGUAGE_CODES = {
    **{"russian": ".ru", "chinese": ".zh", "ukrainian": ".uk", "spanish": ".es", "french": ".fr"},
    **{"german": ".de", "portuguese": ".pt", "polish": ".pl", "korean": ".ko", "japanese": ".ja"},
}
# Polygon's statements are written for olymp.sty, whose `\begin{problem}` takes five arguments.
_OLYMP_START = re.compile(r"\\begin\{problem\}(?:\s*\{(?:[^{}]|\{[^{}]*\})*\}){5}")
_OLYMP_DROPPED = re.compile(
    r"(?s)\\begin\{(example\w*)\}.*?\\end\{\1\}|\\Examples?\b|\\end\{problem\}"
    r"|(?<=[\[,])\s*(?:natwidth|natheight|bb)\s*=[\w. ]+,?"  # LuaTeX refuses these for a picture.
)
_OLYMP_SECTION = re.compile(
    r"\\(Input|Output)File\b|\\(Interaction|Scoring|Notes?|Specification)\b"
)


def statement_files(problem: Problem, samples: Sequence[Case], warnings: Warnings) -> Content:
    """The statement's files by name: TeX for the format, and something that DOMjudge shows."""
    content: Content = {}
    for name, path in _own_files(problem).items():
        if (found := NAME.fullmatch(name)) is None:
            content[name] = read_raw_blob(path)  # A picture, or another part of a statement.
            continue
        language = found["language"] or _LANGUAGE_CODES.get(path.parent.name, ".en")
        if found["kind"] == "tex":
            text = read_text_blob(path).text()
            content |= _files_named_in(text, path.parent)
            content[f"problem{language}.tex"] = _from_tex(problem, text)
        elif found["kind"] == "md":
            text = read_text_blob(path).text()
            # What `content` has already is kept, so the problem's own TeX wins.
            content = _from_markdown(problem, text, path, language, warnings) | content
            # Comments outside code are dropped, since they are the setter's own.
            shown = re.sub(r"(?s)(```.*?```|`[^`\n]*`)|<!--.*?-->", r"\1", text)
            content.setdefault("problem.txt", shown.encode(errors="replace"))
        else:  # DOMjudge shows a file of this name.
            content.setdefault(f"problem.{found['kind']}", read_raw_blob(path))
    if any(name.endswith(".tex") and NAME.fullmatch(name) for name in content):
        if not content.keys() & {"problem.pdf", "problem.html", "problem.txt"}:
            warnings.add("DOMjudge does not build TeX, so add the statement there as a PDF.")
    # With no TeX so far, it is made from the problem's own text file, or else is a plain one.
    elif isinstance(own := content.get("problem.txt"), Blob):
        content["problem.en.tex"] = _from_text(problem, own.text())
    else:
        sections = _sections(problem)
        tex = _title(problem)
        for heading, sentence, shown in sections:
            tex += f"\n\\section*{{{heading}}}\n\n{sentence}\n{verbatim(shown) if shown else ''}"
        content["problem.en.tex"] = tex.encode()
        if content.keys() & {"problem.pdf", "problem.html"}:
            warnings.add("the format needs TeX, so there is a plain statement beside your own.")
        else:
            warnings.add("the problem has no statement, so the package has a plain one.")
            content["problem.txt"] = _as_text(problem, sections, samples)
    return content


def _own_files(problem: Problem) -> dict[str, Path]:
    """The problem's statements by name, with all that lies in a folder of their own."""
    files: dict[str, Path] = {}
    for place in problem.statement_folders:
        own = [entry.name for entry in entries_of(place) if NAME.fullmatch(entry.name)]
        names = files_below(place) if own and place != problem.root else own
        for name in sorted(filter(is_valid_path, names)):
            is_polygon_extra = re.match(r"example\.\d|problem-properties|tutorial\.", name)
            if is_file_in(place, name) and not is_polygon_extra:
                files.setdefault(name, place / name)
    return files


def _files_named_in(tex: str, folder: Path) -> Content:
    """The pictures and parts that the TeX names, with or without their extensions."""
    without_comments = re.sub(r"(?<!\\)%.*", "", tex)
    stems = map(posixpath.normpath, _NAMED_IN_TEX.findall(without_comments))
    names = (stem + ending for stem in stems for ending in ("", ".tex", *_PICTURES))
    own = (name for name in names if is_valid_path(name) and is_file_in(folder, name))
    return {name: read_raw_blob(folder / name) for name in own}


def _from_markdown(
    problem: Problem, text: str, path: Path, language: str, warnings: Warnings
) -> Content:
    """A Markdown statement as a TeX file, with the pictures that it shows."""
    from cpjudge.export.kattis.markdown import from_markdown

    pictures: Content = {}

    def picture(address: str) -> str:
        """Add the picture to `pictures`, and give its name there; "" if it is left out."""
        if not (address.lower().endswith(_PICTURES) and is_file_in(path.parent, address)):
            warnings.add(
                f"the picture {address} is left out of {path.name}. The format takes a PNG, JPEG "
                "or PDF file in the statement's folder."
            )
            return ""
        name, blob = posixpath.normpath(address), read_raw_blob(path.parent / address)
        # It is renamed if the format forbids its name, or if it would pass for a statement.
        if not is_valid_path(name) or NAME.fullmatch(name):
            name = f"picture-{blob.digest[:8]}{posixpath.splitext(name)[1]}"
        pictures[name] = blob
        return name

    tex = f"{_title(problem)}\n{from_markdown(text, problem.name, picture)}"
    return pictures | {f"problem{language}.tex": tex.encode(errors="replace")}


def _title(problem: Problem) -> str:
    return f"\\problemname{{{escaped(problem.name)}}}\n"


def _from_tex(problem: Problem, text: str) -> bytes:
    """The problem's own TeX, with a title, and without what only Polygon can typeset."""
    if start := _OLYMP_START.search(text):
        text = _OLYMP_DROPPED.sub("", text[start.end() :])
        text = _OLYMP_SECTION.sub(lambda found: f"\\section*{{{found[1] or found[2]}}}", text)
        text = re.sub(r"\\t\{", r"\\texttt{", text)  # `\t` is Polygon's short form.
    text = re.sub(r"\\problemname\{\s*\}", "", text)  # An empty title counts as none.
    return (text if "\\problemname" in text else _title(problem) + text).encode()


def _from_text(problem: Problem, text: str) -> bytes:
    """Plain text as TeX. It may have fenced code, formulas between dollar signs, and headings."""

    def as_tex(found: re.Match[str]) -> str:
        if found["code"]:
            return verbatim(found["code"])
        if found["heading"]:
            return f"\\section*{{{escaped(found['heading'])}}}"
        return found["formula"] or escaped(found["other"] or "")

    return f"{_title(problem)}\n{_TEXT_PART.sub(as_tex, text)}".encode()


def _sections(problem: Problem) -> list[tuple[str, str, str]]:
    """A plain statement. Each section has a heading, a sentence, and text shown as it is."""
    if problem.rules.interactor:  # The spec is of what the interactor reads, which may be secret.
        sections = [("Interaction", "This problem is interactive. Flush each line of output.", "")]
    elif problem.spec:
        sections = [("Input", "Each item of this list is a line.", _spec_text(problem.spec.path))]
    else:
        sections = [("Input", "The input is laid out as in the samples.", "")]
    if rows := [_group_text(group) for group in problem.groups if group.is_shown]:
        sections.append(("Scoring", "The cases are in these groups.", "\n".join(rows)))
    return sections


def _group_text(group: Group) -> str:
    needs = f"after {' and '.join(group.needs)}" if group.needs else ""
    parts = f"{shown_points(group.points)} points", " and ".join(group.require), needs
    return f"{group.name}: {', '.join(filter(None, parts))}"


def _spec_text(settings: Path) -> str:
    """The input spec as YAML, without the comments, which are the setter's own."""
    fields = read_fields(settings)

    def plain(node: yaml.Node) -> object:
        if isinstance(node, yaml.MappingNode):
            return {key.value: plain(value) for key, value in node.value}
        return [*map(plain, node.value)] if isinstance(node, yaml.SequenceNode) else node.value

    values = {key: plain(fields[key].node) for key in ("input", "require") if key in fields}
    return yaml.safe_dump(values, sort_keys=False, allow_unicode=True).rstrip()


def _as_text(
    problem: Problem, sections: list[tuple[str, str, str]], samples: Sequence[Case]
) -> bytes:
    """The plain statement as text. It has the samples, which the format adds only to TeX."""
    if problem.rules.interactor:
        samples = ()  # They are what the interactor reads.
    for number, case in enumerate(samples, 1):
        for kind, blob in (("input", case.input), ("output", case.answer or Blob())):
            text = blob.slice(0, _SHOWN_BYTES).decode(errors="replace").rstrip()
            text += "..." if blob.size > _SHOWN_BYTES else ""
            sections = [*sections, (f"Sample {kind} {number}", "", text)]
    blocks = [problem.name]
    for heading, sentence, shown in sections:
        blocks += filter(None, [heading, sentence, textwrap.indent(shown, "    ")])
    return ("\n\n".join(blocks) + "\n").encode(errors="replace")
