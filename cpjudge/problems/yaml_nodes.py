"""Parsing YAML text into nodes, within bounds, and saying how to mend text that is not YAML."""

from __future__ import annotations

import itertools
import re
from pathlib import Path
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from cpjudge.errors import ProblemError
from cpjudge.model import MIB
from cpjudge.problems.yaml_file import BINARY_TAG, MAX_YAML_BYTES, QUOTE_IT

MAX_DEPTH = 64
MAX_NODES = 1_000_000  # Counted with every alias written out, as is the next.
MAX_EXPANDED_CHARACTERS = 2 * MAX_YAML_BYTES

_TAGS = {BINARY_TAG, *(f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool"))}
_TOO_DEEP = f"YAML may nest at most {MAX_DEPTH} levels deep."


def root_nodes(text: str, path: Path, is_damaged: bool) -> list[Node]:
    """The root of each document. `is_damaged` says that the file was not all UTF-8."""
    try:
        return _Composer(text, path, is_damaged).documents()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text.split("\n"), path) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # An escape beyond Unicode.
        raise ProblemError(f"this is not valid YAML ({error}). {QUOTE_IT}", path) from None


class _Composer:
    """Makes nodes from the parser's events, with bounds on what a file can cost.

    PyYAML's own composer has no bounds, and in C a deep file overflows its stack.
    """

    def __init__(self, text: str, path: Path, is_damaged: bool) -> None:
        # The parser in C is faster, but PyYAML may be built without it.
        self._next_event = getattr(yaml, "CBaseLoader", yaml.BaseLoader)(text).get_event
        self._path, self._is_damaged = path, is_damaged  # Damaged text was not all UTF-8.
        self._anchors: dict[str, Node] = {}
        # The anchors on unquoted text that no alias has used. Their `&` was likely meant as text.
        self._unused: dict[str, Node] = {}
        self._nodes = self._characters = 0  # Totals so far, which `_count` holds to the bounds.

    def documents(self) -> list[Node]:
        """Each document's root. `_node` uses up the events inside one, so only roots are seen."""
        events = iter(self._next_event, None)
        nodes = [self._node(event, 0) for event in events if isinstance(event, yaml.NodeEvent)]
        if self._unused:
            name, node = next(iter(self._unused.items()))
            raise self._error(f"YAML reads '&{name}' as an anchor, not as text. {QUOTE_IT}", node)
        return nodes

    def _node(self, event: Any, depth: int) -> Node:
        """The node that starts with this event, which reads all the events inside it."""
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                message = f"YAML reads '*{event.anchor}' as an alias, but no anchor has that name."
                raise self._error(f"{message} {QUOTE_IT}", event)
            self._unused.pop(event.anchor, None)
            self._count_again(self._anchors[event.anchor], depth, event)
            return self._anchors[event.anchor]
        is_scalar = isinstance(event, yaml.ScalarEvent)
        self._count(event.value if is_scalar else "", depth, event)
        node = self._scalar(event) if is_scalar else self._collection(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = node
            if is_scalar and not event.style:
                self._unused[event.anchor] = node
        return node

    def _scalar(self, event: Any) -> Node:
        if event.tag and event.tag not in _TAGS:
            raise self._error(f"YAML reads text that starts with '!' as a tag. {QUOTE_IT}", event)
        # Decoding has put U+FFFD in place of the bytes that were not UTF-8.
        if self._is_damaged and "\ufffd" in event.value:
            raise self._error("this line is not UTF-8 text. Save the file as UTF-8.", event)
        style = event.style or None  # Each parser has its own way to say that there is none.
        return ScalarNode(event.tag or "", event.value, event.start_mark, event.end_mark, style)

    def _collection(self, start: Any, depth: int) -> Node:
        """The list or mapping that `start` opens. A key that is given twice is an error."""
        children = []
        while not isinstance(event := self._next_event(), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
        marks: Any = start.start_mark, event.end_mark, start.flow_style
        if isinstance(start, yaml.SequenceStartEvent):
            return SequenceNode("", children, *marks)
        # In a mapping, the children are keys and values in turn.
        seen: dict[str, Node] = {}
        for key in (key for key in children[::2] if isinstance(key, ScalarNode)):
            if key.value in seen:
                # PyYAML counts lines from 0.
                lines = f"{seen[key.value].start_mark.line + 1} and {key.start_mark.line + 1}"
                remedy = "Remove one, or put '- ' where a new item starts."
                raise self._error(f"'{key.value}' is given twice, on lines {lines}. {remedy}", key)
            seen[key.value] = key
        return MappingNode("", list(zip(children[::2], children[1::2], strict=True)), *marks)

    def _count(self, text: str, depth: int, event: Any) -> None:
        """Count one more node, and raise if the file is now too deep or too large."""
        self._nodes += 1
        self._characters += len(text)
        if depth > MAX_DEPTH:
            raise self._error(_TOO_DEEP, event)
        if self._nodes > MAX_NODES or self._characters > MAX_EXPANDED_CHARACTERS:
            message = (
                f"with its aliases written out, a YAML file may hold at most {MAX_NODES:,} values "
                f"and {MAX_EXPANDED_CHARACTERS // MIB} MiB of text. Split it, or use a generator."
            )
            raise self._error(message, event)

    def _count_again(self, node: Node, depth: int, alias: Any) -> None:
        """Count all that an alias stands for, since each reader will go through it."""
        if isinstance(node, ScalarNode):
            self._count(node.value, depth, alias)
            return
        self._count("", depth, alias)
        children = itertools.chain(*node.value) if isinstance(node, MappingNode) else node.value
        for child in children:
            self._count_again(child, depth + 1, alias)

    def _error(self, message: str, place: Any) -> ProblemError:
        """An error at the line of an event or a node. Its mark counts lines from 0."""
        return ProblemError(message, self._path, place.start_mark.line + 1)


def _syntax_error(error: yaml.MarkedYAMLError, lines: list[str], path: Path) -> ProblemError:
    """The parser's complaint, at the line that is at fault and with the likeliest remedy."""
    # An unclosed quote or a key with no colon shows only later; the fault is where it began.
    began = any(word in (error.context or "") for word in ("quoted", "simple key", "flow"))
    mark = (error.context_mark if began else None) or error.problem_mark
    number = min(mark.line, len(lines) - 1) if mark else 0  # It counts from 0, as marks do.
    if "nesting" in (error.problem or ""):  # Newer versions of libyaml may notice before we do.
        return ProblemError(_TOO_DEEP, path, number + 1)
    line = lines[number]
    indent = line[: len(line) - len(line.lstrip())]
    # A key with no plain space after its colon is text to YAML, which fails a line later.
    cramped = [n for n in (max(number - 1, 0), number) if re.match(r"[ -]*\w+:[^ \t:/]", lines[n])]
    if cramped:
        number, remedy = cramped[0], "Put a space after the colon (an ordinary one)."
    elif "\t" in indent or line.lstrip(" ").startswith("-\t"):
        remedy = "Indent with spaces, not tabs."
    elif indent.strip(" "):
        remedy = "Indent with ordinary spaces: this line starts with a no-break or other space."
    elif line.startswith("```"):
        remedy = "Remove the ``` lines, which are Markdown."
    elif re.match(r"[ -]*\w+: +[|>] +[^\s#]", line):  # As in `input: | 1 2`.
        remedy = "Start the text on the line below the '|', or put it in quotes."
    elif re.match(r"[ -]*\w+: +[^\w\s]|[ -]*\w+: .*:(\s|$)", line):
        # The value starts with punctuation, or holds a colon that YAML takes for a key's.
        remedy = QUOTE_IT
    else:
        remedy = (
            "Check the indentation: keys line up, each has a space after its colon, and text of "
            "several lines is indented below a '|' (or '|2' if its first line starts with spaces)."
        )
    return ProblemError(f"this is not valid YAML ({error.problem}). {remedy}", path, number + 1)
