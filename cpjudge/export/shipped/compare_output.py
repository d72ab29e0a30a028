"""An output validator that compares as cpjudge does. It needs Python 3.11 or later.

Usage: main.py INPUT ANSWER FEEDBACK MODE [ignore_case] [NAME_tolerance=NUMBER]... < OUTPUT
"""

import sys
from pathlib import Path
from typing import Any

from cpjudge.blob import CHUNK_BYTES, Blob
from cpjudge.judging.compare import compare
from cpjudge.model import Comparison


def main(arguments: list[str]) -> int:
    _, answer, feedback, mode, *words = arguments
    settings: dict[str, Any] = {"mode": mode}
    for name, _, number in (word.partition("=") for word in words):
        settings[name] = float(number) if number else True
    output = Blob.of_chunks(iter(lambda: sys.stdin.buffer.read(CHUNK_BYTES), b""))
    difference = compare(Blob.of_file(Path(answer)), output, Comparison(**settings))
    if difference is None:
        return 42
    Path(feedback, "judgemessage.txt").write_text(difference.message + "\n")
    return 43


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
