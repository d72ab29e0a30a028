"""Messages between the judge and a launcher: a kind, a length, a body, and perhaps open files."""

import os
from _struct import Struct

# From the judge. RUN's body is marshalled, and comes with each run's stdin and stdout.
# CONFINE's has the arguments of `confine`, and comes before any RUN.
RUN, STOP, REPORT_IDLE, CONFINE = range(4)
# From the launcher. These bodies are plain, so the judge never unmarshals what a sandbox sent.
DONE, FAILED, IDLE, NOT_RUN = range(4, 8)

HEADER = Struct("=BI")
# Status, index in STOPS, seconds of CPU, in all and waiting for a core, bytes written anywhere (if
# stdout is a pipe), peak bytes, whether that is only an upper bound, and whether the launcher must
# be replaced. What was kept of stderr follows.
REPORT = Struct("=iBdddqq??")
STOPS = ("", "cpu", "idle", "wall", "memory", "output", "asked")
MARSHAL_VERSION = 2  # The two ends may be different versions of Python.
MOST_RUNS = 32  # In one request.
STDERR_BYTES = 1 << 16
EVERY_FILE = "*"  # Collecting this gives each plain file, after a line with its size and name.
WHOLE_FOLDER = "."  # Collecting this packs the scratch folder, for a later run to start from.
NEXT_INPUT = "nextpass.in"


def frame(kind: int, body: bytes = b"") -> bytes:
    return HEADER.pack(kind, len(body)) + body


def send(fd: int, data: bytes) -> None:
    """Write all of `data`."""
    while data:
        data = data[os.write(fd, data) :]


def receive(fd: int, start: bytes = b"", most_bytes: int = 1 << 24) -> tuple[int, bytes]:
    """The kind and body of the next message, of which `start` has been read.

    Raises EOFError if the peer is gone, or if the body is longer than `most_bytes`.
    """
    kind, length = HEADER.unpack(_read(fd, HEADER.size, start))
    if length > most_bytes:
        raise EOFError
    return kind, _read(fd, length, b"")


def _read(fd: int, length: int, data: bytes) -> bytes:
    """Read on until `data` has `length` bytes."""
    while len(data) < length:
        try:
            more = os.read(fd, length - len(data))
        except ConnectionError:
            more = b""
        if not more:
            raise EOFError
        data += more
    return data
