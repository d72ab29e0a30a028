"""Keeping the answers from a launcher, and so from every program that it starts. Linux only.

Landlock lists what is allowed, so to hide a file it allows the siblings along the path to it. That
leaves no way to make a file in a folder on that path, such as /tmp. So where the system gives a
process its own mounts, the answers are covered with those, and Landlock keeps the covers on.
"""

import os
import stat
from _struct import calcsize, pack, unpack

from . import system

# From linux/landlock.h.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_EXECUTE, _WRITE_FILE, _READ_FILE, _LIST, _MOVE, _TRUNCATE = 1, 2, 4, 8, 1 << 13, 1 << 14
_READ = _EXECUTE | _READ_FILE
_FOR_FILES = _READ | _WRITE_FILE | _TRUNCATE
_FIRST_RIGHTS = (_MOVE - 1) & ~_LIST  # Listing a folder is never restricted.
_RIGHTS_BY_VERSION = (0, _FIRST_RIGHTS, _FIRST_RIGHTS | _MOVE, _FIRST_RIGHTS | _MOVE | _TRUNCATE)
# From linux/sched.h and linux/mount.h.
_NEW_MOUNTS, _NEW_IPC, _NEW_USER = 0x20000, 0x8000000, 0x10000000
_REMOUNT, _BIND, _RECURSIVE, _SLAVE = 32, 1 << 12, 1 << 14, 1 << 19
_SEALED = 1 | 2 | 4 | 8  # Read-only, and with no setuid bits, devices or programs.
# From linux/capability.h. Root keeps its power over files' owners and modes, signals and limits.
_CAPABILITIES_V3 = 0x20080522
_KEPT_BY_ROOT = sum(1 << bit for bit in (0, 1, 3, 5, 6, 7, 23, 24))


def confine(own: str, hidden: list[str], shown: list[str], writes_anywhere: bool) -> None:
    """Hide these real paths, but for the folders `own` and `shown`, which may lie below them.

    Without `writes_anywhere`, programs can leave nothing outside `own` for a later run to find.
    """
    if not system.LINUX or system.libc() is None:
        return
    version = system.libc().syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)
    if version < 1:  # The kernel has no Landlock.
        return
    every_right = _RIGHTS_BY_VERSION[min(version, len(_RIGHTS_BY_VERSION) - 1)]
    every_path = set(hidden)
    # A path below another hidden one needs no cover of its own.
    hidden = [path for path in hidden if _folders_above([path]).isdisjoint(every_path)]
    usual = every_right if writes_anywhere else _READ
    rights = dict.fromkeys(shown, usual) | {own: every_right, os.devnull: every_right}
    try:
        _unshare(_NEW_MOUNTS if writes_anywhere else _NEW_MOUNTS | _NEW_IPC)
        _cover(hidden, [own, *shown])
        rights["/"] = usual
        # Programs get a /dev/shm of their own, unless it would cover the paths in use here.
        if not writes_anywhere and "/dev/shm" not in _folders_above([own, *hidden]):
            _mount("tmpfs", "/dev/shm", 0, b"tmpfs")
            rights["/dev/shm"] = every_right
    except OSError:  # Without covers, Landlock alone must hide the paths.
        rights = dict.fromkeys(_siblings(hidden), usual) | rights
    _restrict(rights, every_right)
    _drop_capabilities()


def _folders_above(paths: list[str]) -> set[str]:
    above = set()
    for path in paths:
        while (path := os.path.dirname(path)) not in above:  # "/" is its own parent.
            above.add(path)
    return above


def _siblings(hidden: list[str]) -> set[str]:
    """Everything in the folders above the hidden paths that does not lead to one of them."""
    above = _folders_above(hidden)
    found: set[str] = set()
    for folder in above:
        try:
            found.update(os.path.join(folder, name) for name in os.listdir(folder))
        except OSError:
            continue
    return found - above - set(hidden)


def _restrict(rights: dict[str, int], handled: int) -> None:
    """Have Landlock deny the `handled` rights, but for those given below each path in `rights`."""
    call = system.libc().syscall
    ruleset = call(_CREATE_RULESET, pack("Q", handled), 8, 0)  # 8 is the packed size in bytes.
    for path, allowed in rights.items():
        try:
            fd = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        except OSError:
            continue
        if not stat.S_ISDIR(os.fstat(fd).st_mode):
            allowed &= _FOR_FILES  # Landlock refuses a rule that gives a file a folder's rights.
        call(_ADD_RULE, ruleset, _PATH_BENEATH, pack("=Qi", allowed, fd), 0)
        os.close(fd)
    system.forbid_new_privileges()
    _check(call(_RESTRICT_SELF, ruleset, 0), "Landlock")
    os.close(ruleset)


def _unshare(kinds: int) -> None:
    """Take mounts of this process's own, or raise OSError."""
    user, group = os.geteuid(), os.getegid()
    is_root = user == 0

    def enter() -> None:
        _check(system.libc().unshare(kinds if is_root else kinds | _NEW_USER), "unshare")
        # In a new user namespace, the user and the group keep their ids.
        maps = {"setgroups": "deny", "gid_map": f"{group} {group} 1", "uid_map": f"{user} {user} 1"}
        if not is_root:
            for name, text in maps.items():
                with open(f"/proc/self/{name}", "wb", buffering=0) as file:
                    file.write(text.encode())
        _mount("none", "/", _RECURSIVE | _SLAVE)  # Mounts made here must not spread to the system.

    # Some systems give a user namespace but no power in it, for good. So a child tries it first.
    if not is_root:
        if not (trial := os.fork()):
            try:
                enter()
                os._exit(0)
            finally:
                os._exit(1)
        _check(os.waitpid(trial, 0)[1], "a user namespace")
    enter()


def _cover(hidden: list[str], shown: list[str]) -> None:
    """Mount something empty over each hidden path."""
    # Each folder above becomes a mount point, which cannot be renamed. Renaming one would let other
    # cases take the place of the real ones.
    for folder in sorted(filter(os.path.isdir, _folders_above(hidden) - {"/"})):
        _mount(folder, folder, _BIND | _RECURSIVE)
    for path in hidden:
        try:
            _cover_one(path, [each for each in shown if each.startswith(path + "/")])
        except OSError:
            if os.path.lexists(path):  # A path that does not exist needs no cover.
                raise


def _cover_one(path: str, shown: list[str]) -> None:
    """Cover a folder with an empty one that holds only `shown`, or a file with /dev/null."""
    fd = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    covered = f"/proc/self/fd/{fd}"  # This names a link itself, and what lies under the cover.
    try:
        if stat.S_ISDIR(os.fstat(fd).st_mode):
            _mount("tmpfs", path, 0, b"tmpfs")
            for folder in shown:
                os.makedirs(folder, exist_ok=True)
                _mount(covered + folder.removeprefix(path), folder, _BIND)
        else:
            _mount(os.devnull, covered, _BIND)
        _mount("none", path, _REMOUNT | _BIND | _SEALED)
    finally:
        os.close(fd)


def _mount(source: str, target: str, flags: int, kind: bytes | None = None) -> None:
    import ctypes

    paths = os.fsencode(source), os.fsencode(target)
    _check(system.libc().mount(*paths, kind, ctypes.c_ulong(flags), None), "mount")


def _drop_capabilities() -> None:
    """Give up the capabilities that would let a program, even a warm fork, look under a cover."""
    import ctypes

    # The effective, permitted and inheritable sets, for the low 32 bits and then for the high.
    header, sets = pack("Ii", _CAPABILITIES_V3, 0), ctypes.create_string_buffer(calcsize("6I"))
    system.libc().capget(header, sets)
    _, permitted, *_ = unpack("6I", sets.raw)
    kept = permitted & _KEPT_BY_ROOT if os.geteuid() == 0 else 0
    system.libc().capset(header, pack("6I", kept, kept, 0, 0, 0, 0))


def _check(status: int, what: str) -> None:
    if status:
        raise OSError(f"{what} was refused")
