"""Reading YAML. Every value is text until its reader parses it, and every error names its line."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from cpjudge.errors import ProblemError, did_you_mean
from cpjudge.model import MIB, Origin
from cpjudge.text import read_text_blob, reading

if TYPE_CHECKING:
    from yaml import Node

T = TypeVar("T")
Default = TypeVar("Default")
Word = TypeVar("Word", bound=str)

MAX_YAML_BYTES = 64 * MIB

BINARY_TAG = "tag:yaml.org,2002:binary"
QUOTE_IT = "Put the text in quotes, or on indented lines below a '|'."
# Control characters, and the line breaks that YAML knows but editors do not show.
UNWRITABLE = "[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Field(NamedTuple):
    """A value, with the key that it stands under. A whole document is its own key."""

    path: Path
    lines: list[str]  # Of the whole file.
    key: Node
    node: Node

    @property
    def name(self) -> str:
        return self.key.value if _kind(self.key) == "scalar" else ""

    @property
    def origin(self) -> Origin:
        return Origin(self.path, self.key.start_mark.line + 1)  # PyYAML counts lines from 0.

    @property
    def is_empty(self) -> bool:
        """Whether no value is written. `""` is a value: its `style` is the quote."""
        return self.node.value == "" and not getattr(self.node, "style", None)

    @property
    def is_mapping(self) -> bool:
        return _kind(self.node) == "mapping"

    @property
    def is_list(self) -> bool:
        return _kind(self.node) == "sequence"

    def error(self, message: str) -> ProblemError:
        return ProblemError(message, *self.origin)

    def warning(self, message: str) -> str:
        return str(self.error(message))

    def text(self) -> str:
        if _kind(self.node) != "scalar":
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
            if _kind(key) != "scalar":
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
    from cpjudge.problems.yaml_nodes import root_nodes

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
    nodes = root_nodes(text, path, is_damaged)
    return [Field(path, lines, node, node) for node in nodes if node.value != ""]


def _kind(node: Any) -> object:
    """PyYAML's word for the node's class, which a problem with no YAML need not import."""
    return node.id


def _read_source(path: Path) -> bytes:
    with reading(path):
        if not path.is_file():
            raise ProblemError("this is not a readable file. Replace it with one.", path)
        if path.stat().st_size > MAX_YAML_BYTES:
            limit = f"a YAML file may be at most {MAX_YAML_BYTES // MIB} MiB."
            raise ProblemError(f"{limit} Keep large cases as NAME.in and NAME.ans.", path)
        return read_text_blob(path).read()
