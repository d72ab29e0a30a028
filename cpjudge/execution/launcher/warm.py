"""Making a fork of this interpreter look like a fresh `python solution.py`.

One difference stays: the launcher's frame takes one level of the recursion limit.
"""

import _thread
import atexit
import gc
import os
import sys
import time
from _io import BufferedReader, BytesIO, FileIO, StringIO, TextIOWrapper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

    Loaded = tuple[Callable[[], object], ModuleType, str]

# Importing these from `types` would leave that module loaded in every program.
_GENERATOR, _FUNCTION, _MODULE = type(_ for _ in ()), type(lambda: None), type(sys)
_MOST_PROGRAMS = 32
_SHORT_RUN_S = 0.25  # After this, the 4 ms of a real shutdown are lost in the run's own noise.

_launcher_main = sys.modules["__main__"]
_programs: "dict[tuple[str, bytes], Loaded | None]" = {}
_state_before_program: tuple[object, ...] = ()


def prepare(preload: list[str]) -> None:
    """Import what the programs will, and hide the launcher's own modules from them."""
    global _state_before_program
    del sys.path[0]  # The launcher's folder, in which no import should be looked for.
    for name in preload:
        try:
            __import__(name)
        except ImportError:
            continue
    if threading := sys.modules.get("threading"):  # In older Pythons, a fork leaves the old id.
        thread = vars(threading.main_thread())
        os.register_at_fork(
            after_in_child=lambda: thread.update(_native_id=_thread.get_native_id())
        )
    sys.path.insert(0, "")  # `become` puts the program's folder in this place.
    for name in [name for name in sys.modules if name.partition(".")[0] == __package__]:
        del sys.modules[name]
    _state_before_program = _interpreter_state()


def load(script: tuple[str, bytes]) -> "Loaded | None":
    """The program, compiled and ready to fork; None if it needs a real interpreter."""
    if script not in _programs:
        if len(_programs) >= _MOST_PROGRAMS:
            _programs.clear()
            gc.unfreeze()  # Objects that were frozen for a fork cannot be collected.
            gc.collect()
        _programs[script] = _compile(*script)
    return _programs[script]


def become(loaded: "Loaded", arguments: list[str]) -> "Callable[[], object]":
    """Take on the program's identity for the next forks, and return its code as a function."""
    program, sys.modules["__main__"], sys.path[0] = loaded
    sys.argv = arguments[1:]
    sys.orig_argv = arguments
    return program


def exit_early_if_unnoticed(code: object) -> None:
    """Exit now if the interpreter's slow shutdown would do nothing visible; else return."""
    try:
        if code is None:
            code = 0
        # Any other code is left to the interpreter, which prints it or makes a status of it.
        if type(code) is int and 0 <= code < 256 and _nothing_to_finalise():
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(code)
    except Exception:  # A closed stream, say: the real shutdown knows what to do.
        pass
    # The real shutdown must be able to free the program's module, and so finalise its objects.
    _programs.clear()
    gc.unfreeze()


def _nothing_to_finalise() -> bool:
    """Whether the run was short, and left nothing that the interpreter's shutdown would act on."""
    if time.process_time() > _SHORT_RUN_S or _interpreter_state() != _state_before_program:
        return False
    # The launcher's own objects are frozen, so these are the program's.
    objects = gc.get_objects()
    kinds = {kind for kind in set(map(type, objects)) if hasattr(kind, "__del__")}
    return not kinds or all(_ends_quietly(each) for each in objects if type(each) in kinds)


def _ends_quietly(finalised: "Any") -> bool:
    """Whether finalising it has no effect: a buffer, a read-only file or `(x for x in y)`."""
    kind = type(finalised)
    if kind is FileIO or kind is BufferedReader or kind is TextIOWrapper:
        return bool(finalised.closed or not finalised.writable())
    if kind is _GENERATOR:
        return bool(finalised.gi_code.co_name == "<genexpr>")
    return kind is BytesIO or kind is StringIO


def _interpreter_state() -> tuple[object, ...]:
    """What differs once a program imports, starts a thread, uses `atexit` or swaps a stream."""
    streams = id(sys.stdout), id(sys.stderr)
    return len(sys.modules), _thread._count(), atexit._ncallbacks(), streams


def _compile(path: str, source: bytes) -> "Loaded | None":
    """The source as a function, its new `__main__` and its folder; None if it has a fault."""
    folder = os.path.dirname(os.path.realpath(path))
    stderr, sys.stderr = sys.stderr, StringIO()
    try:
        code = compile(source, path, "exec", dont_inherit=True)
        if sys.stderr.tell():
            return None  # A SyntaxWarning, which each run should show.
    except Exception:
        return None
    finally:
        sys.stderr = stderr
    main = _MODULE("__main__")
    # A script's globals differ between versions, so ours, which the interpreter made, are copied.
    for name, value in vars(_launcher_main).items():
        if name.startswith("__") and name != "__doc__":
            # A dictionary, such as `__annotations__`, must not be shared.
            setattr(main, name, {} if type(value) is dict else value)
    main.__file__ = path
    main.__loader__ = type(_launcher_main.__loader__)("__main__", path)  # type: ignore[call-arg]
    return _FUNCTION(code, vars(main)), main, folder  # type: ignore[misc]
