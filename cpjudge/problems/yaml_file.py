"""Reading YAML. Every value is text until its reader parses it, and every error names its line."""

from __future__ import annotations

import itertools
import re
import shlex
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from cpjudge.errors import ProblemError, did_you_mean
from cpjudge.model import MIB, Origin
from cpjudge.text import read_text_blob, reading

T = TypeVar("T")
Default = TypeVar("Default")
Word = TypeVar("Word", bound=str)

MAX_YAML_BYTES = 64 * MIB
MAX_DEPTH = 64
MAX_NODES = 1_000_000  # Counted with every alias written out, as is the next.
MAX_EXPANDED_CHARACTERS = 2 * MAX_YAML_BYTES

BINARY_TAG = "tag:yaml.org,2002:binary"
QUOTE_IT = "Put the text in quotes, or on indented lines below a '|'."
# Control characters, and the line breaks that YAML knows but editors do not show.
UNWRITABLE = "[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"

_TAGS = {BINARY_TAG, *(f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool"))}
_TOO_DEEP = f"YAML may nest at most {MAX_DEPTH} levels deep."
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Field(NamedTuple):
    """A value, with the key that it stands under. A whole document is its own key."""

    path: Path
    lines: list[str]  # Of the whole file.
    key: Node
    node: Node

    @property
    def name(self) -> str:
        return self.key.value if isinstance(self.key, ScalarNode) else ""

    @property
    def origin(self) -> Origin:
        return Origin(self.path, self.key.start_mark.line + 1)  # PyYAML counts lines from 0.

    @property
    def is_empty(self) -> bool:
        """Whether no value is written. `""` is a value: its `style` is the quote."""
        return isinstance(self.node, ScalarNode) and not self.node.value and not self.node.style

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, MappingNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, SequenceNode)

    def error(self, message: str) -> ProblemError:
        return ProblemError(message, *self.origin)

    def warning(self, message: str) -> str:
        return str(self.error(message))

    def text(self) -> str:
        if not isinstance(self.node, ScalarNode):
            raise self.error(f"'{self.name}' takes one value, not a list or further keys.")
        if not (text := str(self.node.value).strip()):
            raise self.error(f"'{self.name}' has no value. Give it one, or remove the line.")
        if "\0" in text:
            raise self.error(f"'{self.name}' holds a NUL character. Remove it.")
        return text

    def text_or_empty(self) -> str:
        return self.text() if self.node.value else ""

    def parsed(self, parse: Callable[[str], T]) -> T:
        """What `parse` makes of the text. A ValueError of its own gets the file and line."""
        try:
            return parse(self.text())
        except ValueError as error:
            raise self.error(f"{self.name}: {error}") from None

    def choice(self, choices: Collection[Word]) -> Word:
        """The one of `choices` that the text is, in any letter case."""
        word = self.text()
        if found := next((each for each in choices if each.lower() == word.lower()), None):
            return found
        hint = did_you_mean(word, choices)
        raise self.error(f"'{self.name}' is one of {', '.join(choices)}, not '{word}'.{hint}")

    def flag(self) -> bool:
        if (truth := _TRUTH.get(self.text().lower())) is None:
            raise self.error(f"'{self.name}' is true or false, not '{self.text()}'.")
        return truth

    def entries(self) -> list[Field]:
        """The items of a list. One value counts as a list of one, and no value as none."""
        if self.is_list:
            return [Field(self.path, self.lines, self.key, node) for node in self.node.value]
        return [] if self.is_empty else [self]

    def texts(self) -> tuple[str, ...]:
        return tuple(entry.text() for entry in self.entries())

    def words(self) -> tuple[str, ...]:
        """A list as it is, or one string split as a shell would split it."""
        if any(entry.is_mapping for entry in self.entries()):
            raise self.error(
                f"YAML reads '{{...}}' in '{self.name}' as keys and values. "
                'Put it in quotes, as in "{binary}".'
            )
        if self.is_list:
            return self.texts()
        return tuple(self.parsed(shlex.split)) if self.node.value else ()

    def fields(self, known: Collection[str] | None = None) -> Fields:
        """The entries of a mapping, with `<<` merged in. Keys must be among `known`."""
        if not (self.is_mapping or self.is_empty):
            # A whole document has no name to give.
            subject = f"'{self.name}' takes" if self.key is not self.node else "expected"
            such_as = f", with keys such as {', '.join(list(known)[:3])}" if known else ""
            raise self.error(
                f"{subject} 'key: value' lines{such_as}. Put a space after each colon."
            )
        found = Fields()
        for key, node in self.node.value:  # An empty field has "" here, so nothing is found.
            field = Field(self.path, self.lines, key, node)
            if not isinstance(key, ScalarNode):
                raise field.error("a key must be a word. Put text that has brackets in quotes.")
            if key.value == "<<":
                for base in field.entries():
                    found = Fields(base.fields(known) | found)  # A key found before wins.
            elif known is None or key.value in known:
                found[key.value] = field
            else:
                hint = did_you_mean(key.value, known) or f" The keys here are {', '.join(known)}."
                raise field.error(f"unknown key '{key.value}'.{hint}")
        return found

    def options(self, *keys: str) -> Fields:
        """A program with its options: `{program: FILE, KEY: ...}`, or only `FILE`."""
        found = self.fields(("program", *keys)) if self.is_mapping else Fields(program=self)
        if "program" not in found:
            raise self.error(f"'{self.name}' needs 'program: FILE'.")
        return found


class Fields(dict[str, Field]):
    """A mapping's entries by key. Each method is that of `Field`, for a key that may be absent."""

    def parsed(self, key: str, parse: Callable[[str], T], default: Default) -> T | Default:
        return self[key].parsed(parse) if key in self else default

    def choice(self, key: str, choices: Collection[Word]) -> Word:
        """As `Field.choice`. The first of `choices` is the default."""
        return self[key].choice(choices) if key in self else next(iter(choices))

    def flag(self, key: str) -> bool:
        return key in self and self[key].flag()

    def entries(self, key: str) -> list[Field]:
        return self[key].entries() if key in self else []

    def texts(self, key: str) -> tuple[str, ...]:
        return self[key].texts() if key in self else ()

    def fields(self, key: str, known: Collection[str] | None = None) -> Fields:
        return self[key].fields(known) if key in self else Fields()


def read_fields(
    path: Path, known: Collection[str] | None = None, rewrite: Callable[[bytes], bytes] = bytes
) -> Fields:
    """The top-level keys of a settings file, from all of its documents."""
    found = Fields()
    for document in read_documents(path, rewrite):
        for name, field in document.fields(known).items():
            if name in found:
                lines = f"{found[name].origin.line} and {field.origin.line}"
                raise field.error(f"'{name}' is given twice, on lines {lines}. Remove one.")
            found[name] = field
    return found


def read_documents(path: Path, rewrite: Callable[[bytes], bytes] = bytes) -> list[Field]:
    """The file's documents, without the empty ones. `rewrite` changes its text first."""
    data = rewrite(_read_source(path))
    try:
        text, is_damaged = data.decode(), False
    except UnicodeDecodeError:  # This is harmless in a comment, so it is refused only in a value.
        text, is_damaged = data.decode(errors="replace"), True
    text = text.replace("\n\ufeff", "\n")  # YAML allows the mark where `cat` has joined files.
    if found := re.search(UNWRITABLE, text):
        code = f"{ord(found[0]):04X}"
        remedy = f"Remove it, or write it as \\u{code} inside double quotes."
        line = text.count("\n", 0, found.start()) + 1
        raise ProblemError(f"YAML cannot hold the character U+{code}. {remedy}", path, line)
    lines = text.split("\n")
    try:
        nodes = _Composer(text, path, is_damaged).documents()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, lines, path) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # An escape beyond Unicode.
        raise ProblemError(f"this is not valid YAML ({error}). {QUOTE_IT}", path) from None
    return [Field(path, lines, node, node) for node in nodes if node.value != ""]


def _read_source(path: Path) -> bytes:
    with reading(path):
        if not path.is_file():
            raise ProblemError("this is not a readable file. Replace it with one.", path)
        if path.stat().st_size > MAX_YAML_BYTES:
            limit = f"a YAML file may be at most {MAX_YAML_BYTES // MIB} MiB."
            raise ProblemError(f"{limit} Keep large cases as NAME.in and NAME.ans.", path)
        return read_text_blob(path).read()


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
