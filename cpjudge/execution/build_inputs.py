"""Only for `search/reuse.py`, until `judging/reuse.py` replaces it."""

from cpjudge.execution.dependencies import build_inputs
from cpjudge.execution.stamps import Stamps
from cpjudge.model import Program


def texts_of(program: Program, others: Stamps) -> dict[str, bytes]:
    if (texts := build_inputs.texts_of(program, others)) is None:
        raise FileNotFoundError
    return texts
