"""What a judge and its workers must have in common."""

from __future__ import annotations

import sys
from importlib import metadata
from pathlib import Path

from cpjudge.model import digest_of
from cpjudge.version import VERSION


def digest_of_code(package: Path) -> str:
    """A digest of the package's Python and YAML files, apart from names that start with a dot."""
    files = sorted(path for path in package.rglob("[!.]*") if path.suffix in (".py", ".yaml"))
    return digest_of([(str(path.relative_to(package)), path.read_bytes()) for path in files])


# Read at import, so that a worker which outlives an upgrade still names the code that it runs.
CODE = digest_of_code(Path(__file__).parents[2])


def release() -> dict[str, str]:
    """The versions that must agree. Other releases call this, so its name and keys must stay."""
    return {
        "cpjudge": VERSION,
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "distributed": metadata.version("distributed"),
        "code": CODE,
    }


def disagreement(theirs: dict[str, str]) -> str:
    """How another machine's release differs from this one, to follow that machine's name."""
    for name, ours in release().items():
        if theirs.get(name, ours) == ours:  # For a scheduler, only "distributed" is given.
            continue
        if name == "code":
            return (
                f"runs a copy of cpjudge {VERSION} whose code differs from this one's. Install "
                "this copy there, and restart it."
            )
        return (
            f"has {name} {theirs[name]}, and this judge has {ours}. Install the same version on "
            "both, and restart it."
        )
    return ""
