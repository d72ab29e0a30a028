"""Filling in a language's command templates, and the limits that go with a command."""

from __future__ import annotations

import math
import re
import resource
from collections.abc import Mapping, Sequence

from cpjudge.execution.environment import Variables
from cpjudge.execution.launcher.system import within_hard_limit
from cpjudge.execution.launchers import Bounds
from cpjudge.model import MIB, Language, Limits

# A time this far past the limit is measured in full, since a quieter rerun might still pass.
NEAR_LIMIT_FACTOR = 1.2
DEBUG_FACTOR = 4
_SMALLEST_STACK_MIB = 8
_LARGEST_STACK_MIB = 1024  # The most that a JVM accepts.
_RUNTIME_MIB = 64  # What a JVM needs beside its heap.
_LEAST_HEAP_MIB = 32
_USABLE_STACK_KIB_PER_MIB = 920  # Node must notice an overflow before the system does.

Values = Mapping[str, str | Sequence[str]]


def expand(template: Sequence[str], values: Values) -> list[str]:
    """Fill in a command's placeholders. One that stands alone may become several words, or none."""

    def text_for(placeholder: re.Match[str]) -> str:
        # Braces around an unknown name are left as they are.
        value = values.get(placeholder[1], placeholder[0])
        return value if isinstance(value, str) else " ".join(value)

    arguments: list[str] = []
    for word in template:
        whole = values.get(word[1:-1]) if word.startswith("{") and word.endswith("}") else None
        if whole is None or isinstance(whole, str):
            arguments.append(re.sub(r"\{(\w+)\}", text_for, word))
        else:
            arguments += whole
    return arguments


def expand_env(language: Language, values: Values) -> Variables:
    return tuple((name, expand([text], values)[0]) for name, text in language.env)


def wanted_stack_mib(limits: Limits) -> int:
    """The stack size for these limits: all of the memory, as on most online judges."""
    return max(_SMALLEST_STACK_MIB, min(math.ceil(limits.memory_mib), _LARGEST_STACK_MIB))


def stack_mib(limits: Limits) -> int:
    """As much of the wanted stack size as the system allows."""
    return max(1, within_hard_limit(resource.RLIMIT_STACK, wanted_stack_mib(limits) * MIB) // MIB)


def limit_values(limits: Limits, small_heap: bool = False) -> dict[str, str]:
    """The placeholders that tell a runtime its limits.

    With `small_heap` it is told that it has less memory, so that it collects its garbage sooner.
    """
    # A runtime must at least start; going past a small limit is then an honest MLE.
    memory_mib = max(math.ceil(limits.memory_mib), _RUNTIME_MIB)
    heap_mib = max(memory_mib - _RUNTIME_MIB, _LEAST_HEAP_MIB)
    return {
        "memory_mib": str(heap_mib if small_heap else memory_mib),
        "heap_mib": str(heap_mib),
        "stack_mib": str(stack_mib(limits)),
        "stack_kib": str(stack_mib(limits) * _USABLE_STACK_KIB_PER_MIB),
    }


def bounds_for(limits: Limits) -> Bounds:
    """Where a run is stopped. The bound on the clock is reached only on a very busy machine."""
    return Bounds(
        cpu_s=limits.time_s * NEAR_LIMIT_FACTOR,
        idle_s=max(2 * limits.time_s, limits.time_s + 1),
        wall_s=20 * limits.time_s + 10,
        memory_bytes=limits.memory_mib * MIB,
        output_bytes=limits.output_mib * MIB,
    )


def limits_for(language: Language, limits: Limits, debug: bool = False) -> Limits:
    """The limits with the language's allowance, and with room for sanitizers if they are on."""
    time_s = limits.time_s * language.time_factor + language.extra_time_s
    if debug and language.debug_flags:
        return Limits(time_s * DEBUG_FACTOR, limits.memory_mib * DEBUG_FACTOR, limits.output_mib)
    return limits._replace(time_s=time_s)
