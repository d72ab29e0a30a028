"""Which Python programs may run as a fork of a warm interpreter, and what to import for them."""

from __future__ import annotations

import re

from cpjudge.execution.dependencies.local_files import python_imports
from cpjudge.model import Program

# Importing these records nothing about the process, such as its time, threads or streams.
_SAFE_TO_PRELOAD = frozenset(
    {"__future__", "array", "bisect", "cmath", "collections", "collections.abc", "copy"}
    | {"dataclasses", "datetime", "decimal", "enum", "fractions", "functools", "graphlib", "heapq"}
    | {"itertools", "json", "math", "numbers", "operator", "queue", "random", "re", "statistics"}
    | {"string", "struct", "threading", "types", "typing"}
)

# Ways to see the launcher's frame, modules or objects, or the hash seed that its forks share.
_INSPECTS_INTERPRETER = (
    rb"\b(?:_getframe|_current_frames|f_back|inspect|(?:print|extract|format|walk)_stack|stack_info"
    rb"|stacklevel|faulthandler|settrace|setprofile|monitoring|addaudithook|tracemalloc|weakref"
    rb"|ctypes|get_objects|get_referrers|get_freeze_count|path_importer_cache|__subclasses__"
    rb"|sys\s*\.\s*modules|__hash__\s*\(\s*\)|(?<!def )(?<![.\w])hash\s*\(\s*[bf]?[\"'])"
)
_LARGEST_SOURCE_BYTES = 1 << 18  # Compiling more would leave the launcher large.
_PLAIN_RUN = ("{interpreter}", "{flags}", "{source}")
# Source with none of these has no set and no hash, so it need not be parsed.
_MAY_HASH = rb"\b(?:set|frozenset|hash|__hash__|eval|literal_eval|keys|items)\b|\{"


def may_depend_on_hash_seed(program: Program) -> bool:
    """Whether a Python program might show the order of a set, or the hash of a string."""
    if program.language.family != "python":
        return False
    if not program.has_all_files:
        return True
    sources = [
        text for name, text in program.files if name == program.entry or name.endswith(".py")
    ]
    if not any(re.search(_MAY_HASH, source) for source in sources):
        return False
    from cpjudge.execution.dependencies.set_order import may_show_hashes

    return may_show_hashes(sources)


def preload_for(program: Program) -> tuple[str, ...] | None:
    """The modules to import ahead of the fork; None if the program needs a real interpreter."""
    language = program.language
    if language.flags or language.run != _PLAIN_RUN or len(program.text) > _LARGEST_SOURCE_BYTES:
        return None
    texts = [data for name, data in program.files if name.endswith(language.extensions)]
    if any(re.search(_INSPECTS_INTERPRETER, text) for text in [program.text, *texts]):
        return None
    try:
        program.text.decode()  # Called only to see whether it raises.
    except UnicodeDecodeError:  # A real start is stricter about encodings than `compile` is.
        return None
    # An import that may never run must not happen: it can bring in a package's submodules.
    # So only the imports that are not indented count.
    certain = b"\n".join(re.findall(rb"(?m)^(?:import|from)\b.*", program.text))
    modules = {module for module, _ in python_imports(certain)}
    return tuple(sorted(modules & _SAFE_TO_PRELOAD))
