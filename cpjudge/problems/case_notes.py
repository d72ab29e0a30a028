"""What the judge notes beside a case that it saves: whose answer it has, and who disagreed.

A YAML case has these as the keys `output_from` and `disputed`. A pair of files has the same keys
in a hidden file, which also says which source the case was saved for.
"""

from __future__ import annotations

import base64
import json
import os
from pathlib import Path

from cpjudge.blob import Blob
from cpjudge.model import Answerer, Case
from cpjudge.problems.yaml_file import Fields, read_fields
from cpjudge.text import clean_blob, read_text_blob

KEYS = ("output_from", "disputed")


def file_beside(given: Path | str, ending: str = "saved") -> str:
    """The path of an input's notes. It is hidden, so that no tool takes it for a sample."""
    folder, name = os.path.split(given)
    return os.path.join(folder, f".{name}.{ending}")


def notes_beside(given: Path) -> Fields:
    """The notes on an input file. There are none once another input has taken its name."""
    if not os.path.isfile(path := file_beside(given)):
        return Fields()
    fields = read_fields(Path(path))
    is_same = "input" in fields and fields["input"].text() == _checksum(read_text_blob(given))
    return fields if is_same else Fields()


def with_notes(case: Case, fields: Fields) -> Case:
    """The case with the disagreement and the author of its answer that the notes give."""
    if "disputed" in fields:
        case = case._replace(disputed=outputs_in(fields["disputed"].fields()))
    if "output_from" not in fields or case.answer is None:
        return case
    field = fields["output_from"]
    keys = {key: value.text() for key, value in field.fields().items()}
    if not (name := keys.get("reference") or keys.get("solution")):
        raise field.error("the judge writes 'output_from', and this one is damaged. Remove it.")
    if keys.get("checksum") != _checksum(case.answer):  # The user has corrected the answer.
        return case
    path = Path(os.path.abspath(field.path.parent / keys["path"])) if "path" in keys else None
    answerer = Answerer(name, "reference" in keys, keys.get("version", ""), path)
    return case._replace(answered_by=answerer)


def outputs_in(fields: Fields) -> tuple[tuple[str, Blob], ...]:
    """The outputs under `disputed`, each with the name of its solution."""
    from cpjudge.problems.case_text import typed_text

    return tuple((name, typed_text(field)) for name, field in fields.items())


def as_yaml(case: Case, folder: Path) -> str:
    """A case's notes as YAML, for a file in `folder`. A case that the user wrote has none."""
    text = ""
    if case.answer is not None and (answerer := case.answered_by):
        keys = {"reference" if answerer.is_reference else "solution": answerer.name}
        if answerer.path:
            keys["path"] = os.path.relpath(answerer.path, folder)
        keys |= {"version": answerer.version, "checksum": _checksum(case.answer)}
        pairs = (f"{key}: {_quoted(value)}" for key, value in keys.items() if value)
        text += f"output_from: {{{', '.join(pairs)}}}\n"
    if outputs := "".join(f"{_quoted(name)}: {_value(output)}" for name, output in case.disputed):
        text += f"disputed:\n{indented(outputs)}"
    return text


def as_file(case: Case, folder: Path, source: str = "") -> Blob | None:
    """The hidden file's content, if there is anything to note."""
    text = as_yaml(case, folder)
    if source:
        text += f"for: {_quoted(source)}\n"
    return Blob(f"input: {_quoted(_checksum(case.input))}\n{text}".encode()) if text else None


def indented(text: str) -> str:
    return "\n".join(f"  {line}" if line else "" for line in text.split("\n"))


def _checksum(text: Blob) -> str:
    """A short digest that ignores line ends, since an editor or git may change those."""
    return clean_blob(text).digest[:8]


def _quoted(text: str) -> str:
    # A JSON string is YAML too. Text that is not all printable is written with escapes.
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _value(output: Blob) -> str:
    """An output as a YAML value: a block of text if it can be one, or else base64."""
    from cpjudge.problems.case_text import block, fits_yaml

    if fits_yaml(output):
        return block(output)
    return f"!!binary {base64.b64encode(output.read()).decode()}\n"
