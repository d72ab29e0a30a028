"""Noting every path that a launcher's programs look at, and the state that it was in.

1. The launcher installs a seccomp filter, which its programs inherit. The filter pauses each system
   call that names a path, and tells the watchdog. It restricts nothing and is no sandbox.
2. The watchdog writes the path and its stamp to a log, and lets the call go on.
3. The judge empties the log after a run (`execution/reads.py`).

This needs Linux 5.5 or later, on x86-64 or ARM64. Elsewhere the log stays empty.
"""

import _socket
import errno
import os
import stat
import sys
import time
from _struct import Struct

from . import system

# A record is a path and a stamp, each ended by a NUL. These three have no path.
READY = b"\0ready\0"  # Ends what the launcher itself read as it started.
UNKNOWN = b"\0unknown\0"
INTERRUPTED = b"\0interrupted\0"  # A signal reached a paused call, which may have failed for it.
LISTING = "listing"  # Starts the stamp of a folder whose names were read.
FOLDER = "folder"
MOST_LOG_BYTES = 8 << 20

# Each call's number on x86-64 and on ARM64, then which arguments are its folder, path and flags.
_CALLS = {
    "open": (2, None, None, 0, 1),
    "openat": (257, 56, 0, 1, 2),
    "openat2": (437, 437, 0, 1, None),
    "stat": (4, None, None, 0, None),
    "lstat": (6, None, None, 0, None),
    "fstatat": (262, 79, 0, 1, 3),
    "statx": (332, 291, 0, 1, 2),
    "access": (21, None, None, 0, None),
    "faccessat": (269, 48, 0, 1, None),
    "faccessat2": (439, 439, 0, 1, None),
    "readlink": (89, None, None, 0, None),
    "readlinkat": (267, 78, 0, 1, None),
    "execve": (59, 221, None, 0, None),
    "execveat": (322, 281, 0, 1, None),
    "chdir": (80, 49, None, 0, None),
    "link": (86, None, None, 0, None),
    "linkat": (265, 37, 0, 1, None),
    "rename": (82, None, None, 0, None),
    "renameat": (264, 38, 0, 1, None),
    "renameat2": (316, 276, 0, 1, None),
    "connect": (42, 203, None, 1, None),
}
# The column above, the architecture as seccomp names it, and the number of `seccomp` itself.
_MACHINES = {"x86_64": (0, 0xC000003E, 317), "aarch64": (1, 0xC00000B7, 277)}
_IO_URING_SETUP = 425
_PATH_BYTES = 4096  # The longest path, and the smallest page.
_SPANS = Struct("4Q")  # Two of `struct iovec`.
_AT_FDCWD, _AT_EMPTY_PATH = 0xFFFFFF9C, 0x1000

# From linux/filter.h and linux/seccomp.h.
_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _NOTIFY, _FAIL = 0x7FFF0000, 0x7FC00000, 0x50000
_SPEC_ALLOW, _NEW_LISTENER, _WAIT_KILLABLE_RECV = 4, 8, 32
_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_NOTIFICATION, _CONTINUE = Struct("=QI4xiI8x6Q"), Struct("=Q12xI")

# These describe the machine or the process, or are a toolchain's own notes and caches.
_IGNORED = (b"/proc/", b"/sys/", b"/dev/")
_IGNORED_ANYWHERE = (
    b"/hsperfdata_",
    b"/.java_pid",
    b"/shm/mono.",
    b"/go-build/",
    b"/go/telemetry/",
)


def stamp(path: bytes, listed: bool = False) -> str:
    """Text that changes whenever the path does. No edit can set a file's ctime back."""
    link = ""
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            link = f" via {os.readlink(path)!r}"
            status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            if listed:  # The remainder is a hash that needs no import.
                names = int.from_bytes(b"/".join(sorted(os.listdir(path))), "big")
                return f"{LISTING} {names % (10**30 + 57)}{link}"
            return f"{FOLDER} {status.st_ino}{link}"
    except OSError:
        return link
    # Where times are in whole seconds, a second edit soon after the first would not show.
    is_too_recent = status.st_ctime_ns % 10**9 == 0 and abs(time.time() - status.st_ctime) < 2
    if is_too_recent or stat.S_ISFIFO(status.st_mode):
        return os.urandom(8).hex()
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}{link}"


def install(to_watchdog: _socket.socket, log: int, scratch: str, is_warm: bool) -> None:
    """In the launcher: have all that it starts from now on observed, if this system allows."""
    records = _read_by_interpreter(scratch) if is_warm else b""
    if (listener := _install_filter()) >= 0:
        rights = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, listener.to_bytes(4, sys.byteorder))
        to_watchdog.sendmsg([b"."], [rights])
        os.close(listener)
        os.write(log, records + READY)
    to_watchdog.close()
    os.close(log)


def serve(to_launcher: _socket.socket, log: int, scratch: str, launcher: int) -> None:
    """In a thread of the watchdog: note each paused call, and let it go on."""
    from fcntl import ioctl

    if not (ancillary := to_launcher.recvmsg(1, _socket.CMSG_SPACE(4))[1]):
        return
    listener = int.from_bytes(ancillary[0][2], sys.byteorder)
    column, architecture, _ = _MACHINES[os.uname().machine]
    names = {(architecture, row[column]): name for name, row in _CALLS.items()}
    try:  # noqa: SIM105 (contextlib is too heavy for the launcher)
        ioctl(listener, _SET_FLAGS, 1)  # Since Linux 6.6: hand over without changing cores.
    except OSError:
        pass
    try:
        calls = _Calls(os.fsencode(scratch))
        while True:
            try:
                notification = ioctl(listener, _RECEIVE, bytes(_NOTIFICATION.size))
                call, pid, number, made_on, *arguments = _NOTIFICATION.unpack(notification)
                if pid != launcher:
                    _append(log, calls.describe(names.get((made_on, number)), pid, arguments))
                ioctl(listener, _SEND, _CONTINUE.pack(call, 1))
            except (FileNotFoundError, ProcessLookupError, InterruptedError):
                _append(log, INTERRUPTED)
    finally:
        os.kill(launcher, 9)  # Its programs would wait for ever.


def _append(log: int, record: bytes) -> None:
    if record and os.lseek(log, 0, os.SEEK_CUR) < MOST_LOG_BYTES:
        os.write(log, record)


class _Calls:
    """Turns paused calls into records. A compiler makes thousands, so each must be quick."""

    def __init__(self, scratch: bytes) -> None:
        import ctypes

        self._scratch = scratch
        self._pid = 0
        self._links_read: set[bytes] = set()  # By that process. `realpath` asks again and again.
        self._read_memory = ctypes.pythonapi.process_vm_readv
        self._text = ctypes.create_string_buffer(_PATH_BYTES + 1)
        self._ours = _SPANS.pack(ctypes.addressof(self._text), _PATH_BYTES, 0, 0)
        self._counts = ctypes.c_ulong(1), ctypes.c_ulong(2), ctypes.c_ulong(0)

    def describe(self, name: str | None, pid: int, arguments: list[int]) -> bytes:
        """The record of one call; empty if nothing can depend on it."""
        if name is None:  # A program for another architecture numbers its calls differently.
            return UNKNOWN
        _, _, folder_at, path_at, flags_at = _CALLS[name]
        if not arguments[path_at]:
            return b""
        if pid != self._pid:
            self._pid, self._links_read = pid, set()
        try:
            path = self._text_at(arguments[path_at])
            if name == "readlink" and path in self._links_read:
                return b""
            if name == "connect":  # An address starts with its family. libc asks local ones.
                return b"" if path == bytes([_socket.AF_UNIX]) else UNKNOWN
            if path and not path.startswith(b"/"):
                fd = _AT_FDCWD if folder_at is None else arguments[folder_at] & 0xFFFFFFFF
                base = b"cwd" if fd == _AT_FDCWD else b"fd/%d" % fd
                path = os.readlink(b"/proc/%d/%s" % (pid, base)) + b"/" + path
        except OSError:
            return UNKNOWN
        if name == "readlink" and not path.startswith(self._scratch):
            self._links_read.add(path)
        opens = name.startswith("open")
        flags = arguments[flags_at] if opens and flags_at else 0
        if flags & os.O_WRONLY and not flags & os.O_EXCL:  # It only matters that it can be made.
            return _record(os.path.dirname(path), False, self._scratch)
        return _record(path, opens and not flags & (os.O_PATH | os.O_RDWR), self._scratch)

    def _text_at(self, address: int) -> bytes:
        """Read in two parts, because the page after the text may not exist."""
        first = _PATH_BYTES - address % _PATH_BYTES
        theirs = _SPANS.pack(address, first, (address + first) % 2**64, _PATH_BYTES - first)
        one, two, no_flags = self._counts
        if self._read_memory(self._pid, self._ours, one, theirs, two, no_flags) <= 0:
            raise OSError
        return self._text.value


def _record(path: bytes, listed: bool, scratch: bytes) -> bytes:
    if path.startswith(scratch):  # It starts empty, but `..` or a link may lead out of it.
        path = os.path.realpath(path)
    whole = path + b"/"
    is_ignored = whole.startswith(_IGNORED) and not path.startswith(b"/dev/shm/")
    if is_ignored or not path or path.startswith(scratch):
        return b""
    for part in _IGNORED_ANYWHERE:
        if part in whole:
            return b""
    return b"%s\0%s\0" % (path, stamp(path, listed).encode())


def _read_by_interpreter(scratch: str) -> bytes:
    """The records of what a warm interpreter has loaded, and of where it looked."""
    folders = [*sys.path[1:], getattr(sys.modules.get("site"), "USER_SITE", None)]
    paths = [getattr(module, "__file__", None) for module in list(sys.modules.values())]
    for folder in filter(os.path.isdir, filter(None, folders)):
        paths += [f"{folder}/{name}" for name in os.listdir(folder) if name.endswith(".pth")]
    own = os.fsencode(scratch)
    return b"".join(_record(os.fsencode(path), True, own) for path in paths + folders if path)


def _install_filter() -> int:
    """The descriptor that hears of paused calls, or -1."""
    machine = os.uname()
    version = [int(part) for part in machine.release.split(".")[:2] if part.isdigit()]
    if not system.LINUX or machine.machine not in _MACHINES or version < [5, 5]:
        return -1
    try:
        import ctypes
    except ImportError:
        return -1
    if ctypes.sizeof(ctypes.c_void_p) != 8:
        return -1
    column, architecture, seccomp = _MACHINES[machine.machine]
    steps = _filter(column, architecture)
    code = ctypes.create_string_buffer(b"".join(Struct("HBBI").pack(*step) for step in steps))
    program = Struct("HP").pack(len(steps), ctypes.addressof(code))
    system.forbid_new_privileges()  # The kernel asks this of whoever installs a filter.
    flags = _NEW_LISTENER | _SPEC_ALLOW  # Without the second, older kernels slow the program down.
    listener: int = ctypes.pythonapi.syscall(seccomp, 1, flags | _WAIT_KILLABLE_RECV, program)
    return listener if listener >= 0 else int(ctypes.pythonapi.syscall(seccomp, 1, flags, program))


def _filter(column: int, architecture: int) -> list[tuple[int, int, int, int]]:
    """Each step is an operation, how many steps to skip if true and if false, and an operand."""
    allow, notify = (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _NOTIFY)
    steps = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, architecture), notify, (_LOAD, 0, 0, 0)]
    # io_uring could open files unseen. Runtimes do without it, as in most containers.
    steps += [(_IF_EQUAL, 0, 1, _IO_URING_SETUP), (_RETURN, 0, 0, _FAIL | errno.ENOSYS)]
    for name, row in _CALLS.items():
        body = [notify]
        if flags_at := row[4]:  # Let the launcher's own opens pass, and a stat of an open file.
            own_open = (_IF_EQUAL, 0, 1, system.UNOBSERVED_READ)
            test = own_open if name.startswith("open") else (_IF_ANY_BIT, 0, 1, _AT_EMPTY_PATH)
            body = [(_LOAD, 0, 0, 16 + 8 * flags_at), test, allow, notify]
        if (number := row[column]) is not None:
            steps += [(_IF_EQUAL, 0, len(body), number), *body]
    return [*steps, allow]
