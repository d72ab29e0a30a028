"""problem.xml as elements that know their lines. Nothing in it is trusted."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar
from xml.parsers import expat

from cpjudge.errors import ProblemError
from cpjudge.model import MIB, Origin
from cpjudge.text import read_raw_blob

T = TypeVar("T")

_MOST_BYTES = 16 * MIB
_MOST_DEPTH = 32
DOWNLOAD_AGAIN = "Correct it, or download the package again."


@dataclass
class Element:
    tag: str
    attributes: dict[str, str]
    origin: Origin
    children: list[Element] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)  # Its text, in the parts that the parser gave.

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    def get(self, attribute: str, default: str = "") -> str:
        return self.attributes.get(attribute, default)

    def all(self, path: str) -> list[Element]:
        """The elements below this one at a path such as `judging/testset`."""
        found = [self]
        for tag in path.split("/"):
            found = [child for each in found for child in each.children if child.tag == tag]
        return found

    def first(self, path: str) -> Element | None:
        return next(iter(self.all(path)), None)

    def one(self, path: str) -> Element:
        if (found := self.first(path)) is None:
            raise self.error(f"<{self.tag}> has no <{path}>. {DOWNLOAD_AGAIN}")
        return found

    def parsed(self, parse: Callable[[str], T], attribute: str = "") -> T:
        """What `parse` makes of the text or an attribute. Its ValueError gets the line."""
        try:
            return parse(self.get(attribute) if attribute else self.text)
        except ValueError as error:
            raise self.error(f"{attribute or f'<{self.tag}>'}: {error}") from None

    def file(self, name: str) -> Path:
        """The package's file of this name, which need not exist."""
        folder, name = self.origin.path.parent, name.replace("\\", "/")
        has_drive_letter = name[1:2] == ":"
        may_lead_out = name.startswith("/") or has_drive_letter or ".." in name.split("/")
        # A name that looks harmless may still lead out through a link.
        if may_lead_out or not Path(os.path.realpath(folder / name)).is_relative_to(
            folder.resolve()
        ):
            raise self.error(f"the path '{name}' leads outside the package. {DOWNLOAD_AGAIN}")
        return folder / name

    def named_file(self) -> Path:
        """The file that the attribute `path` names, which must exist."""
        if not os.path.isfile(path := self.file(self.get("path"))):
            raise self.error(f"there is no file '{self.get('path')}'. {DOWNLOAD_AGAIN}")
        return path

    def error(self, message: str) -> ProblemError:
        return ProblemError(message, *self.origin)

    def warning(self, message: str) -> str:
        return str(self.error(message))


def read_problem_xml(path: Path) -> Element:
    """The `<problem>` element. A file that is too large, too deep or has a DOCTYPE is refused."""
    if (content := read_raw_blob(path)).size > _MOST_BYTES:
        raise ProblemError(f"this may be {_MOST_BYTES // MIB} MiB at most. {DOWNLOAD_AGAIN}", path)
    parser = expat.ParserCreate()
    open_elements = [Element("", {}, Origin(path))]  # The first only serves as the root's parent.

    def refusal(message: str) -> ProblemError:
        return ProblemError(message, path, parser.CurrentLineNumber)

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(open_elements) > _MOST_DEPTH:
            raise refusal(f"elements may nest {_MOST_DEPTH} deep at most. {DOWNLOAD_AGAIN}")
        element = Element(tag, attributes, Origin(path, parser.CurrentLineNumber))
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def refuse_doctype(*_: object) -> None:
        raise refusal("a DOCTYPE can declare entities, so it is refused. Polygon writes none.")

    parser.StartDoctypeDeclHandler = refuse_doctype
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.CharacterDataHandler = lambda text: open_elements[-1].pieces.append(text)
    try:
        parser.Parse(content.read(), True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        # The parser's message ends with the line, which `refusal` gives already.
        reason = str(error).partition(": line ")[0]
        raise refusal(f"this is not sound XML ({reason}). {DOWNLOAD_AGAIN}") from None
    (root,) = open_elements[0].children
    if root.tag != "problem":
        raise root.error(f"a Polygon package starts with <problem>, and this with <{root.tag}>.")
    return root
