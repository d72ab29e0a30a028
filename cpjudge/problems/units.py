"""Times, sizes and counts as people write them."""

from __future__ import annotations

import re

MAX_SECONDS = 86_400
MAX_MIB = 1 << 20

# A number and its unit, as in `1.5 s` or `1e3ms`.
_QUANTITY = r"(?a)\+?((?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z]*)"
# An optional factor, a base and an exponent, as in `2*10^5` or `2**20`.
_POWER = r"(?a)(?:(\d{1,19})\s*\*\s*)?(\d{1,3})\s*(?:\^|\*\*)\s*(\d{1,2})"
# A whole part, a fraction and an exponent, as in `2.5e5`.
_SCIENTIFIC = r"(?a)(\d{1,19})(?:\.(\d{1,19}))?e\+?(\d{1,2})"
_INTEGER = r"(?a)[-+]?\d(?:_?\d){0,39}"

_PER_SECOND = {
    **dict.fromkeys(["", "s", "sec", "secs", "second", "seconds"], 1.0),
    **dict.fromkeys(["ms", "msec", "millisecond", "milliseconds"], 1000.0),
    **dict.fromkeys(["min", "minute", "minutes"], 1 / 60),
}
# Online judges write MB and mean MiB.
_PER_MIB = {
    **dict.fromkeys(["b", "byte", "bytes"], 2.0**20),
    **dict.fromkeys(["k", "kb", "kib", "kilobyte", "kilobytes"], 2.0**10),
    **dict.fromkeys(["", "m", "mb", "mib", "megabyte", "megabytes"], 1.0),
    **dict.fromkeys(["g", "gb", "gib", "gigabyte", "gigabytes"], 2.0**-10),
}


def parse_seconds(text: str) -> float:
    """`2`, `1.5s` or `500ms` in seconds. Raises ValueError for anything but a positive time."""
    seconds = _quantity(text, _PER_SECOND)
    if not 0 < seconds <= MAX_SECONDS:
        raise ValueError(
            f"{text!r} is not a time above zero and up to a day. Write it as 2, 1.5s or 500ms."
        )
    return seconds


def parse_mib(text: str) -> float:
    """`256`, `256MB` or `1GiB` in MiB. Raises ValueError for anything but a positive size."""
    mib = _quantity(text, _PER_MIB)
    if not 0 < mib <= MAX_MIB:
        raise ValueError(
            f"{text!r} is not a size above zero and up to 1024GB. "
            "Write it as 256 (MiB), 256MB, 512KB or 1GB."
        )
    return mib


def parse_number(text: str) -> float:
    """A finite number that is not negative, such as `0.5`, `1e-6` or `10^-6`."""
    # `10^-6` and `10**-6` are read as `1e-6`. The only unit allowed is none.
    number = _quantity(re.sub(r"^\s*10\s*(\^|\*\*)\s*", "1e", text), {"": 1.0})
    if not 0 <= number < float("inf"):
        raise ValueError(f"{text!r} is not a number of zero or more. Write it as 1.5 or 1e-6.")
    return number


def parse_integer(text: str) -> int:
    """A whole number, such as `500`, `100_000`, `2e5` or `2*10^5`."""
    plain = text.strip().lower()
    if re.fullmatch(_INTEGER, plain):
        return int(plain)
    if power := re.fullmatch(_POWER, plain):
        return int(int(power[1] or 1) * int(power[2]) ** int(power[3]))
    if found := re.fullmatch(_SCIENTIFIC, plain):
        whole, fraction, exponent = found.groups("")
        if len(fraction) <= int(exponent):  # Otherwise digits would remain after the point.
            return int(whole + fraction.ljust(int(exponent), "0"))
    raise ValueError(f"{text!r} is not a whole number. Write it as 500, 2e5 or 10^5.")


def _quantity(text: str, per_unit: dict[str, float]) -> float:
    """The amount in the base unit; negative if the text is not one."""
    found = re.fullmatch(_QUANTITY, " ".join(text.lower().split()))
    if found is None or found[2] not in per_unit:
        return -1.0
    return float(found[1]) / per_unit[found[2]]
