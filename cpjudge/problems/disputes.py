"""What each side printed in a saved disagreement.

A YAML case has it under `disputed:`. Any other has it in a file beside its input.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from cpjudge.blob import Blob
from cpjudge.problems.yaml_file import Field
from cpjudge.problems.yaml_text import block, fits_yaml, typed_bytes


def file_beside(given: Path) -> Path:
    """It is hidden, so that neither we nor other tools take it for a sample."""
    return given.with_name(f".{given.name}.disputed")


def outputs_in(fields: Mapping[str, Field]) -> tuple[tuple[str, Blob], ...]:
    return tuple((name, Blob(typed_bytes(field))) for name, field in fields.items())


def as_yaml(outputs: Iterable[tuple[str, Blob]]) -> str:
    import base64

    def value(output: Blob) -> str:
        if fits_yaml(output):
            return block(output)
        return f"!!binary {base64.b64encode(output.read()).decode()}\n"

    return "".join(
        f"{json.dumps(name, ensure_ascii=not name.isprintable())}: {value(output)}"
        for name, output in outputs
    )
