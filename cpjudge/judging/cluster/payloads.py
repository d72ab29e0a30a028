"""Pickling a value with its large contents taken out, so that each of those travels only once."""

from __future__ import annotations

import copyreg
import dataclasses
import io
import pickle
import sys
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from cpjudge.blob import Blob
from cpjudge.input_spec import Spec
from cpjudge.model import Language, Program

INLINE_BYTES = 1024  # Less than this costs more to track than to send again.

Reference = tuple[Literal["blob", "value"], str]


class Payload(NamedTuple):
    body: bytes
    parts: dict[str, Blob]  # What the body refers to, by digest.
    languages: frozenset[Language]


class SharedValues:
    """The programs, languages and specs that both ends know by digest."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        # Holding the value keeps its id from being given to another.
        self._pickled: dict[int, tuple[object, Blob]] = {}

    def add(self, value: object, pickled: Blob) -> None:
        self._pickled[id(value)] = value, pickled
        self.values.setdefault(pickled.digest, value)

    def find(self, value: object) -> Blob | None:
        return entry[1] if (entry := self._pickled.get(id(value))) else None

    def share(self, value: object) -> Blob:
        """The value's pickled form, which is made and remembered the first time."""
        if (pickled := self.find(value)) is None:
            # A copy has no cached digest, so equal programs give equal bytes.
            plain = dataclasses.replace(value) if isinstance(value, Program) else value
            pickled = Blob(pickle.dumps(plain))
            self.add(value, pickled)
        return pickled


def pack(value: object, pickled_apart: Callable[[object], Blob | None]) -> Payload:
    """Pickle `value`, with references in place of its large blobs and shared values.

    `pickled_apart` gives the part that stands for a program, language or spec, if any does.
    """
    body = io.BytesIO()
    packer = _Packer(body, pickled_apart)
    packer.dump(value)
    return Payload(body.getvalue(), packer.parts, frozenset(packer.languages))


def without_includes(language: Language) -> Language:
    """The language less its include folders, which differ on a worker but choose no tool."""
    return language._replace(include=())


def unpack(body: bytes, blob: Callable[[str], Blob], value: Callable[[str], object]) -> Any:
    """Undo `pack`. `blob` and `value` give what each digest refers to."""
    return _Unpacker(body, blob, value).load()


# Defined here and not in `pack`: a local class is freed late, and so would its blobs' files be.
class _Packer(pickle.Pickler):
    def __init__(self, body: io.BytesIO, pickled_apart: Callable[[object], Blob | None]) -> None:
        super().__init__(body)
        self.parts: dict[str, Blob] = {}
        self.languages: set[Language] = set()
        self._pickled_apart = pickled_apart

    def persistent_id(self, item: Any) -> Reference | None:
        """Pickle calls this for each object, and stores any reference in place of the object."""
        kind = type(item)
        if kind is Blob and item.size > INLINE_BYTES:
            self.parts[item.digest] = item
            return "blob", item.digest
        if kind in (Program, Language, Spec) and (part := self._pickled_apart(item)):
            self.parts[part.digest] = part
            if kind is not Spec:
                self.languages.add(without_includes(item if kind is Language else item.language))
            return "value", part.digest
        return None


class _Unpacker(pickle.Unpickler):
    def __init__(
        self, body: bytes, blob: Callable[[str], Blob], value: Callable[[str], object]
    ) -> None:
        super().__init__(io.BytesIO(body))
        self._blob, self._value = blob, value

    def persistent_load(self, reference: Reference) -> object:
        kind, digest = reference
        return self._blob(digest) if kind == "blob" else self._value(digest)


def _reduce_language(language: Language) -> tuple[Any, ...]:
    """Replace the sender's own Python interpreter with the receiver's."""
    return _language, (tuple(language), language.interpreter == sys.executable)


def _language(fields: tuple[Any, ...], has_own_python: bool) -> Language:
    language = Language(*fields)
    return language._replace(interpreter=sys.executable) if has_own_python else language


copyreg.pickle(Language, _reduce_language)
