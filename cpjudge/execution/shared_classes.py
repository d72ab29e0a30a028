"""An archive of the JDK's own classes, from which a JVM starts sooner.

Java 12 and later come with one. For any other JVM it is made once, in the user's cache.
"""

from __future__ import annotations

import threading
from pathlib import Path

from cpjudge.execution import store
from cpjudge.execution.compiler import CompilerRun, RunCompiler
from cpjudge.execution.stamps import NO_STAMPS
from cpjudge.execution.toolchains import Toolchain
from cpjudge.files import draft_in, signed, user_cache
from cpjudge.model import digest_of

_NAME = "classes.jsa"
_UNLOCK = "-XX:+UnlockDiagnosticVMOptions"

_making = threading.Lock()


def class_archive(toolchain: Toolchain, interpreter: str, run: RunCompiler) -> Path | None:
    """Our archive for this JVM, if it needs one and can make it."""
    java = toolchain.paths.get(interpreter)
    # A JVM that comes with an archive has it in `lib/server`, beside its `bin`.
    if java is None or (Path(java).resolve().parent.parent / "lib/server" / _NAME).exists():
        return None
    folder = user_cache() / "classes" / signed(digest_of(toolchain.identity))
    try:
        with _making:
            if not store.recall(folder):  # A JVM would crash on some kinds of damage.
                folder = _make(java, tuple(toolchain.paths.values()), folder, run)
    except OSError:
        return None
    return folder / _NAME if (folder / _NAME).exists() else None


def _make(java: str, tools: tuple[str, ...], folder: Path, run: RunCompiler) -> Path:
    """Make the archive, and return its folder. A failure leaves it empty, and is not retried."""
    store.forget_unused(store.make_section(folder.parent))
    with draft_in(folder.parent) as draft:
        draft.mkdir()
        command = [java, *archive_flags(draft / _NAME), "-Xshare:dump"]  # The last -Xshare counts.
        if run(CompilerRun(command, draft, draft, tools, sees_answers=True)).status:
            (draft / _NAME).unlink(missing_ok=True)
        return store.publish(draft, folder, NO_STAMPS).folder


def archive_flags(archive: Path | None) -> list[str]:
    """The options that make a JVM use the archive if it can."""
    return [_UNLOCK, f"-XX:SharedArchiveFile={archive}", "-Xshare:auto"] if archive else []
