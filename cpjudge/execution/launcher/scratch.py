"""The files of a run's scratch folder, which is the launcher's current folder."""

import marshal
import os

from . import wire

_CHUNK_BYTES = 1 << 16


def fill(link_from: str, unpack_from: str, input_name: str) -> None:
    """Before a run: link to a folder's entries, unpack saved files, and copy stdin to a file.

    Each step is skipped if its argument is empty.
    """
    if link_from:
        for name in os.listdir(link_from):
            os.symlink(os.path.join(link_from, name), name)
    if unpack_from:
        _unpack(unpack_from)
    if input_name:
        with open(input_name, "xb") as file:
            # `pread` leaves the position of stdin, descriptor 0, at the start for the program.
            while chunk := os.pread(0, _CHUNK_BYTES, file.tell()):
                file.write(chunk)


def replace_stdout(name: str, limit_bytes: float) -> None:
    """Put the file in place of what the program printed, unless that was too much.

    The program's stdout is the launcher's own, descriptor 1.
    """
    if _is_plain_file(name) and os.fstat(1).st_size <= limit_bytes:
        os.ftruncate(1, 0)
        os.lseek(1, 0, os.SEEK_SET)
        _copy_out(name, 1, limit_bytes)


def collect(name: str, sink: int) -> None:
    """Hand the judge a file. A last byte tells an empty one from an absent one."""
    if name == wire.WHOLE_FOLDER:
        wire.send(sink, marshal.dumps(_pack(), wire.MARSHAL_VERSION))
    elif name == wire.EVERY_FILE:
        # Each file follows a line with its size and name, so a name must hold no line break.
        for each in filter(_is_plain_file, filter(str.isprintable, os.listdir())):
            wire.send(sink, b"%d %s\n" % (os.path.getsize(each), os.fsencode(each)))
            _copy_out(each, sink)
    elif _is_plain_file(name):
        _copy_out(name, sink)
    else:
        return
    wire.send(sink, b"\n")


def _is_plain_file(name: str) -> bool:
    return os.path.isfile(name) and not os.path.islink(name) and os.access(name, os.R_OK)


def _pack() -> list[tuple[str, bytes | None]]:
    """Each folder with None, and each plain file with its bytes, but for the next pass's input."""
    entries: list[tuple[str, bytes | None]] = []
    for folder, _, names in os.walk(os.curdir):
        entries.append((folder, None))
        for path in (f"{folder}/{name}" for name in names):
            if _is_plain_file(path) and path != f"./{wire.NEXT_INPUT}":
                with open(path, "rb") as file:
                    entries.append((path, file.read()))
    return entries


def _unpack(packed: str) -> None:
    """Make the folders and files again from the file `packed`, which holds what `_pack` gave."""
    with open(packed, "rb") as source:
        entries = marshal.load(source)
    for path, data in entries:
        if data is None:
            os.makedirs(path, exist_ok=True)
        else:
            with open(path, "xb") as file:
                file.write(data)


def _copy_out(name: str, sink: int, limit_bytes: float = float("inf")) -> None:
    """Copy a file to the descriptor `sink`, stopping just past `limit_bytes`."""
    with open(name, "rb") as file:
        while file.tell() <= limit_bytes and (chunk := file.read(_CHUNK_BYTES)):
            wire.send(sink, chunk)
