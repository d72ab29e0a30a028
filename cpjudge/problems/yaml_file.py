"""Reading YAML values by what they mean, with errors that name the line."""

from __future__ import annotations

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple, TypeVar

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from cpjudge.errors import ProblemError, did_you_mean
from cpjudge.problems.yaml_nodes import compose, read_source

T = TypeVar("T")

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class YamlFile(NamedTuple):
    path: Path
    documents: list[Node]
    lines: list[str]


class Field(NamedTuple):
    """A value, with the key that it stands under."""

    file: YamlFile
    key: Node
    node: Node

    @property
    def name(self) -> str:
        return self.key.value if isinstance(self.key, ScalarNode) else ""

    @property
    def line(self) -> int:
        return self.key.start_mark.line + 1

    @property
    def is_empty(self) -> bool:
        return isinstance(self.node, ScalarNode) and not self.node.value and not self.node.style

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, MappingNode)

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, SequenceNode)

    def error(self, message: str) -> ProblemError:
        return ProblemError(message, self.file.path, self.line)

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

    def parsed(self, parse: Callable[[str], T]) -> T:
        try:
            return parse(self.text())
        except ValueError as error:
            raise self.error(f"{self.name}: {error}") from None

    def choice(self, choices: Collection[str]) -> str:
        word = self.text()
        if word.lower() not in choices:
            hint = did_you_mean(word.lower(), list(choices))
            raise self.error(f"'{self.name}' is one of {', '.join(choices)}, not '{word}'.{hint}")
        return word.lower()

    def flag(self) -> bool:
        if (truth := _TRUTH.get(self.text().lower())) is None:
            raise self.error(f"'{self.name}' is true or false, not '{self.text()}'.")
        return truth

    def items(self) -> list[Field]:
        """The entries of a list. One value counts as a list of one, and no value as none."""
        if isinstance(self.node, SequenceNode):
            return [Field(self.file, self.key, node) for node in self.node.value]
        return [] if self.is_empty else [self]

    def words(self) -> tuple[str, ...]:
        """A list as it is, or one string split as a shell would split it."""
        import shlex

        if any(item.is_mapping for item in self.items()):
            raise self.error(
                f"YAML reads '{{...}}' in '{self.name}' as keys and values. "
                'Put it in quotes, as in "{binary}".'
            )
        if self.is_list:
            return tuple(item.text() for item in self.items())
        return tuple(self.parsed(shlex.split)) if self.node.value else ()

    def fields(self, known: Collection[str] | None = None) -> dict[str, Field]:
        """The entries of a mapping by key, with `<<` merged in. Keys must be among `known`."""
        if not isinstance(self.node, MappingNode):
            if self.is_empty:
                return {}
            subject = f"'{self.name}' takes" if self.key is not self.node else "expected"
            such_as = f", with keys such as {', '.join(list(known)[:3])}" if known else ""
            raise self.error(
                f"{subject} 'key: value' lines{such_as}. Put a space after each colon."
            )
        found: dict[str, Field] = {}
        for key, node in self.node.value:
            field = Field(self.file, key, node)
            if not isinstance(key, ScalarNode):
                raise field.error("a key must be a word. Put text that has brackets in quotes.")
            if key.value == "<<":
                for base in field.items():
                    found = base.fields(known) | found
            elif known is None or key.value in known:
                found[key.value] = field
            else:
                hint = did_you_mean(key.value.lower(), list(known))
                hint = hint or f" The keys here are {', '.join(known)}."
                raise field.error(f"unknown key '{key.value}'.{hint}")
        return found


def read_documents(path: Path, rewrite: Callable[[bytes], bytes] = bytes) -> list[Field]:
    file = YamlFile(path, *compose(rewrite(read_source(path)), path))
    return [Field(file, node, node) for node in file.documents]


def read_fields(
    path: Path, known: Collection[str] | None = None, rewrite: Callable[[bytes], bytes] = bytes
) -> dict[str, Field]:
    """The top-level keys of a settings file, from all of its documents."""
    found: dict[str, Field] = {}
    for document in read_documents(path, rewrite):
        for name, field in document.fields(known).items():
            if name in found:
                lines = f"{found[name].line} and {field.line}"
                raise field.error(f"'{name}' is given twice, on lines {lines}. Remove one.")
            found[name] = field
    return found
