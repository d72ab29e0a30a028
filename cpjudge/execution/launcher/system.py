"""The Linux-only calls that running a program needs, each beside a portable POSIX fallback.

CPJUDGE_PORTABLE=1 selects the fallbacks on Linux, which is how they are tested. The sandbox and
`confine` have no fallback, and keep their own calls.
"""

import os
import resource
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LINUX = sys.platform == "linux" and not os.environ.get("CPJUDGE_PORTABLE")
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024
SAMPLE_INTERVAL_S = 0.01 if LINUX else 0.05  # The fallback has to start `ps` for each sample.
MOST_CONFINED_TASKS = 256  # Processes and threads in one sandbox.

_PAGE_BYTES = resource.getpagesize()
_TICKS_PER_S = os.sysconf("SC_CLK_TCK")
_PR_SET_DUMPABLE = 4
_PR_SET_CHILD_SUBREAPER = 36
_PR_SET_NO_NEW_PRIVS = 38
_SIGCHLD_BIT = 1 << 16  # In a mask of signals, where signal 17 is bit 16.
_GONE = (FileNotFoundError, ProcessLookupError, PermissionError)
_CLOCK_UNITS_S = (1, 60, 3600, 86400)  # `ps` prints CPU time as [[DAYS-]HOURS:]MINUTES:SECONDS.


class Process:
    pid: int
    parent: int
    group: int
    state: str
    threads: int
    cpu_s: float  # With that of the children that it has waited for.
    resident_bytes: int
    ignores_children = False


def adopt_orphans() -> None:
    """Become the parent of any descendant whose own parent exits, so that none can slip away."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def allow_inspection(allowed: bool) -> None:
    """Whether the same user's processes may read or write this one's memory and open files."""
    _prctl(_PR_SET_DUMPABLE, allowed)


def forbid_new_privileges() -> None:
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)


def libc() -> "Any":
    """The C library; None on an interpreter that was built without libffi."""
    try:
        import ctypes
    except ImportError:
        return None
    return ctypes.pythonapi  # It finds every symbol of this process, and so the C library's too.


def _prctl(option: int, value: int) -> None:
    if LINUX and libc() is not None:
        import ctypes

        libc().prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def within_hard_limit(kind: int, wanted: int) -> int:
    """As much of `wanted` as this process's hard limit on a resource allows."""
    _, hard = resource.getrlimit(kind)
    return wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)


def set_soft_limit(kind: int, wanted: int) -> None:
    _, hard = resource.getrlimit(kind)
    resource.setrlimit(kind, (within_hard_limit(kind, wanted), hard))


def cap_cpu(pid: int, seconds: int) -> None:
    """Have the kernel end the process at `seconds`, in case its launcher is killed first."""
    if LINUX:
        try:  # noqa: SIM105 (contextlib is too heavy for the launcher)
            resource.prlimit(pid, resource.RLIMIT_CPU, (seconds, seconds))
        except (OSError, ValueError):
            pass


def anonymous_file() -> int:
    """A new, empty regular file with no name."""
    if LINUX and hasattr(os, "memfd_create"):
        return os.memfd_create("cpjudge")
    import tempfile

    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


def bytes_written() -> int:
    """The bytes written by this process and its reaped descendants; 0 if the system cannot say."""
    words = _read_if_any("/proc/self/io").split() if LINUX else []
    return int(words[words.index(b"wchar:") + 1]) if b"wchar:" in words else 0


def usable_cores() -> int:
    """The cores that this process may really use, given its affinity and any cgroup quota."""
    if not LINUX:
        return os.cpu_count() or 1
    return max(1, int(min(len(os.sched_getaffinity(0)), cpu_quota())))


def cpu_quota(membership: str = "/proc/self/cgroup", mount: str = "/sys/fs/cgroup") -> float:
    """The tightest CPU quota, in cores, of this process's cgroup and those above it."""
    least = float("inf")
    for base, group in cgroups("cpu", membership, mount):
        while True:
            # Version 2 has "QUOTA PERIOD" in one file, and version 1 has a file for each. With no
            # quota, the first word is "max" or -1.
            files = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
            words = b" ".join(_read_if_any(f"{base}{group}/{name}") for name in files).split()
            if len(words) == 2 and words[0].isdigit():
                least = min(least, int(words[0]) / int(words[1]))
            if not group:
                break
            group = group.rpartition("/")[0]
    return least


def cgroups(
    controller: str, membership: str = "/proc/self/cgroup", mount: str = "/sys/fs/cgroup"
) -> list[tuple[str, str]]:
    """The mount point and path of each cgroup, v1 or v2, that may hold `controller` for us."""
    found = []
    for line in os.fsdecode(_read_if_any(membership)).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # Version 2 names none.
            found.append((f"{mount}/{controllers}".rstrip("/"), group.rstrip("/")))
    return found


def links_statically() -> bool:
    """Whether a static C or C++ binary is safe: before glibc 2.34, one with threads may crash."""
    try:
        version = (os.confstr("CS_GNU_LIBC_VERSION") or "").split()[-1]
        return LINUX and [int(part) for part in version.split(".")[:2]] >= [2, 34]
    except (ValueError, OSError, IndexError):
        return False


class Descendants:
    """Finds the living descendants of this process."""

    def __init__(self) -> None:
        self._last_found: list[Process] = []
        self._lists_children = os.path.exists("/proc/thread-self/children")  # Most kernels do.

    def find(self, group: int = 0) -> list[Process]:
        """List them. Members of process group `group` count too, since orphans may move away."""
        if not LINUX:
            return _descendants_among(_processes_from_ps(), group)
        # The kernel may skip a child while a sibling exits, so those found before are tried too.
        pids = [process.pid for process in self._last_found]
        pids += _children(os.getpid()) if self._lists_children else _all_pids()
        read: dict[int, Process] = {}
        while pids:
            if (pid := pids.pop()) not in read and (process := _stat(str(pid))):
                read[pid] = process
                if self._lists_children:
                    pids += _children(pid)
        self._last_found = _descendants_among([*read.values()], group)
        return self._last_found


def session_members(session: int) -> list[int]:
    members = []
    for pid in _all_pids():
        try:
            if os.getsid(pid) == session:
                members.append(pid)
        except OSError:
            continue
    return members


def is_runnable(process: Process) -> bool:
    """Whether any thread is running, or waiting for a core or the disk."""
    # R is running or ready to. D is a wait for the disk, which `ps` on macOS calls U.
    if process.state in "RDU" or process.threads == 1:
        return process.state in "RDU"
    threads = (_stat(f"{process.pid}/task/{task}") for task in _threads(process.pid))
    return any(thread and thread.state in "RD" for thread in threads)


def shared_once_bytes(process: Process) -> int:
    """Resident memory, with each shared page divided among the processes that share it."""
    if LINUX:
        for line in _read_if_any(f"/proc/{process.pid}/smaps_rollup").splitlines():
            if line.startswith(b"Pss:"):  # The proportional set size, in KiB.
                return int(line.split()[1]) * 1024
        # It may have ended since it was listed, and then it holds nothing.
        again = _stat(str(process.pid))
        return again.resident_bytes if again else 0
    return process.resident_bytes


def _descendants_among(processes: list[Process], group: int) -> list[Process]:
    """This process's descendants among `processes`. Members of `group` count as its children."""
    children: dict[int, list[Process]] = {}
    me = os.getpid()
    for process in processes:
        adopted = group and process.group == group
        children.setdefault(me if adopted else process.parent, []).append(process)
    family = children.pop(me, [])
    for process in family:  # The list grows as it is walked.
        family += children.pop(process.pid, [])
    return family


def _threads(pid: int) -> list[str]:
    try:
        return os.listdir(f"/proc/{pid}/task")
    except _GONE:
        return []


def _children(pid: int) -> list[int]:
    lists = (_read_if_any(f"/proc/{pid}/task/{thread}/children") for thread in _threads(pid))
    return [int(child) for children in lists for child in children.split()]


def _all_pids() -> list[int]:
    if LINUX:
        return [int(name) for name in os.listdir("/proc") if name.isdigit()]
    return [process.pid for process in _processes_from_ps()]


def _stat(name: str) -> Process | None:
    """The process or thread at /proc/`name`; None if it is gone."""
    try:
        text = _read(f"/proc/{name}/stat")
    except _GONE:
        return None
    # The command's name may hold anything. The words after it are fields 3 and up in proc(5).
    fields = dict(enumerate(text.rpartition(b")")[2].split(), 3))
    if not fields:
        return None
    process = Process()
    process.pid = int(text.partition(b" ")[0])
    process.state = fields[3].decode()
    process.parent, process.group, process.threads = int(fields[4]), int(fields[5]), int(fields[20])
    # User and system time: its own, and then that of the children that it has waited for.
    process.cpu_s = sum(int(fields[number]) for number in (14, 15, 16, 17)) / _TICKS_PER_S
    process.resident_bytes = int(fields[24]) * _PAGE_BYTES
    process.ignores_children = bool(int(fields[33]) & _SIGCHLD_BIT)
    return process


def _processes_from_ps() -> list[Process]:
    """Every process on the machine, as `ps` lists them."""
    source, sink = os.pipe()
    columns = [f"-o{name}=" for name in ("pid", "ppid", "pgid", "rss", "state", "time")]
    to_pipe = [(os.POSIX_SPAWN_DUP2, sink, 1)]
    ps = os.posix_spawn("/bin/ps", ["ps", "-A", *columns], {}, file_actions=to_pipe)
    os.close(sink)
    with open(source) as listing:
        rows = [line.split() for line in listing]
    os.waitpid(ps, 0)
    whole_rows = [row for row in rows if len(row) == len(columns)]
    processes = []
    for pid, parent, group, resident_kib, state, clock in whole_rows:
        process = Process()
        process.pid, process.parent, process.group = int(pid), int(parent), int(group)
        process.state, process.threads = state[0], 1
        process.resident_bytes = int(resident_kib) * 1024
        parts = zip(reversed(clock.replace("-", ":").split(":")), _CLOCK_UNITS_S, strict=False)
        process.cpu_s = sum(float(count) * unit_s for count, unit_s in parts)
        if process.pid != ps:
            processes.append(process)
    return processes


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


def _read_if_any(path: str) -> bytes:
    try:
        return _read(path)
    except OSError:
        return b""
