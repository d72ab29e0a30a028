"""A YAML file as nodes whose scalars are all text, with bounds on what a file can cost."""

from __future__ import annotations

import re
from itertools import chain
from pathlib import Path
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from cpjudge.errors import ProblemError
from cpjudge.model import MIB
from cpjudge.text import read_text_blob, reading

MAX_YAML_BYTES = 64 * MIB
MAX_DEPTH = 64
MAX_NODES = 1_000_000  # Counted with every alias written out, as is the next.
MAX_EXPANDED_CHARACTERS = 2 * MAX_YAML_BYTES

TEXT_TAG = "tag:yaml.org,2002:str"
BINARY_TAG = "tag:yaml.org,2002:binary"
QUOTE_IT = "Put the text in quotes, or on indented lines below a '|'."

# Control characters, and the line breaks that YAML knows but editors do not show.
UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_PLAIN_BYTES = bytes([9, 10, *range(32, 127)])
_NOT_UTF8 = "this line is not UTF-8 text. Save the file as UTF-8."


def read_source(path: Path) -> bytes:
    with reading(path):
        if not path.is_file():
            raise ProblemError("this is not a readable file. Replace it with one.", path)
        if path.stat().st_size > MAX_YAML_BYTES:
            raise ProblemError(
                f"a YAML file may be at most {MAX_YAML_BYTES // MIB} MiB. "
                "Keep large cases as NAME.in and NAME.ans.",
                path,
            )
        return read_text_blob(path).read()


def compose(data: bytes, path: Path) -> tuple[list[Node], list[str]]:
    """The documents in clean text, without the empty ones, and its lines."""
    try:
        text, damaged = data.decode(), False
    except UnicodeDecodeError:  # Harmless in a comment, so it is refused only in a value.
        text, damaged = data.decode(errors="replace"), True
    if data.translate(None, _PLAIN_BYTES):
        text = text.replace("\n\ufeff", "\n")  # Left by joining files with `cat`.
        _refuse_unwritable(text, path)
    lines = text.split("\n")
    parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)(text)
    try:
        return _documents(parser, path, damaged), lines
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, lines, path) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # An escape beyond Unicode.
        raise ProblemError(f"this is not valid YAML ({error}). {QUOTE_IT}", path) from None
    finally:
        parser.dispose()


def _documents(parser: Any, path: Path, damaged: bool) -> list[Node]:
    # PyYAML's composer recurses, and in C a deep file overflows the stack. Events do not.
    documents: list[Node] = []
    children = documents
    stack: list[tuple[Any, list[Node], int, int]] = []
    anchors: dict[str, tuple[Node, int, int, int]] = {}
    unused: dict[str, Node] = {}
    nodes = characters = 0
    node: Node
    while event := parser.get_event():
        kind = type(event)
        if kind is yaml.ScalarEvent:
            tag = _tag(event, path) if event.tag else TEXT_TAG
            node = ScalarNode(
                tag, event.value, event.start_mark, event.end_mark, event.style or None
            )
            nodes += 1
            characters += len(event.value)
            if damaged and "\ufffd" in event.value:
                raise _error(_NOT_UTF8, path, event)
            if event.anchor:
                anchors[event.anchor] = node, 1, len(event.value), 0
                if node.style is None:
                    unused[event.anchor] = node
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if len(stack) >= MAX_DEPTH:
                raise _too_deep(path, event.start_mark.line)
            stack.append((event, children, nodes, characters))
            children = []
            nodes += 1
            continue
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            start, siblings, nodes_before, characters_before = stack.pop()
            node = _collection(start, event, children, path)
            children = siblings
            if start.anchor:
                cost = nodes - nodes_before, characters - characters_before
                anchors[start.anchor] = node, *cost, _height(node)
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                message = f"YAML reads '*{event.anchor}' as an alias, but no anchor has that name."
                raise _error(f"{message} {QUOTE_IT}", path, event)
            node, more_nodes, more_characters, height = anchors[event.anchor]
            unused.pop(event.anchor, None)
            nodes += more_nodes
            characters += more_characters
            if len(stack) + height > MAX_DEPTH:
                raise _too_deep(path, event.start_mark.line)
        else:
            continue
        if nodes > MAX_NODES or characters > MAX_EXPANDED_CHARACTERS:
            message = (
                f"with its aliases written out, a YAML file may hold at most {MAX_NODES:,} values "
                f"and {MAX_EXPANDED_CHARACTERS // MIB} MiB of text. Split it, or use a generator."
            )
            raise _error(message, path, event)
        children.append(node)
    for name, node in unused.items():
        raise _error(f"YAML reads '&{name}' as an anchor, not as text. {QUOTE_IT}", path, node)
    return [node for node in documents if node.value != "" or not isinstance(node, ScalarNode)]


def _collection(start: Any, end: Any, children: list[Node], path: Path) -> Node:
    marks = start.start_mark, end.end_mark, start.flow_style
    if type(start) is yaml.SequenceStartEvent:
        return SequenceNode("tag:yaml.org,2002:seq", children, *marks)
    keys = children[0::2]
    first_lines: dict[str, int] = {}
    for key in keys:
        if type(key) is ScalarNode:
            if key.value in first_lines:
                message = (
                    f"'{key.value}' is given twice, on lines {first_lines[key.value]} and "
                    f"{key.start_mark.line + 1}. Remove one, or put '- ' where a new item starts."
                )
                raise _error(message, path, key)
            first_lines[key.value] = key.start_mark.line + 1
    pairs = list(zip(keys, children[1::2], strict=True))
    return MappingNode("tag:yaml.org,2002:map", pairs, *marks)


def _height(node: Node) -> int:
    if isinstance(node, ScalarNode):
        return 0
    below = node.value if isinstance(node, SequenceNode) else chain(*node.value)
    return 1 + max(map(_height, below), default=0)


def _tag(event: Any, path: Path) -> str:
    if event.tag == BINARY_TAG:
        return BINARY_TAG
    if event.tag.removeprefix("tag:yaml.org,2002:") in ("str", "int", "float", "bool"):
        return TEXT_TAG
    raise _error(f"YAML reads text that starts with '!' as a tag. {QUOTE_IT}", path, event)


def _refuse_unwritable(text: str, path: Path) -> None:
    if found := UNWRITABLE.search(text):
        code = f"{ord(found[0]):04X}"
        raise ProblemError(
            f"YAML cannot hold the character U+{code}. Remove it, or write it as \\u{code} "
            "inside double quotes.",
            path,
            text.count("\n", 0, found.start()) + 1,
        )


def _syntax_error(error: yaml.MarkedYAMLError, lines: list[str], path: Path) -> ProblemError:
    context = error.context or ""
    # An unclosed quote or a key with no colon shows only later; the fault is where it began.
    began = any(word in context for word in ("quoted", "simple key", "flow"))
    mark = (error.context_mark if began else None) or error.problem_mark
    number = min(mark.line, len(lines) - 1) if mark else 0
    if "nesting" in (error.problem or ""):  # Newer versions of libyaml may notice before we do.
        return _too_deep(path, number)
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
    elif re.match(r"[ -]*\w+: +[|>] +[^\s#]", line):
        remedy = "Start the text on the line below the '|', or put it in quotes."
    elif re.match(r"[ -]*\w+: +[^\w\s]|[ -]*\w+: .*:(\s|$)", line):
        remedy = QUOTE_IT
    else:
        remedy = (
            "Check the indentation: keys line up, each has a space after its colon, and text of "
            "several lines is indented below a '|' (or '|2' if its first line starts with spaces)."
        )
    return ProblemError(f"this is not valid YAML ({error.problem}). {remedy}", path, number + 1)


def _too_deep(path: Path, lines_before: int) -> ProblemError:
    return ProblemError(f"YAML may nest at most {MAX_DEPTH} levels deep.", path, lines_before + 1)


def _error(message: str, path: Path, place: Any) -> ProblemError:
    return ProblemError(message, path, place.start_mark.line + 1)
