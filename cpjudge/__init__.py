"""cpjudge: a judge for competitive-programming solutions.

Only the names in `__all__` are public. They are imported on first use, so that `judge.py` can
load this package before its dependencies are installed.
"""

from cpjudge.version import VERSION as __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cpjudge.api import (
        JudgeError,
        Problem,
        ProblemError,
        Result,
        RunOutcome,
        SolutionOutcome,
        Verdict,
        judge,
        load_problem,
    )

__all__ = [
    "JudgeError",
    "Problem",
    "ProblemError",
    "Result",
    "RunOutcome",
    "SolutionOutcome",
    "Verdict",
    "__version__",
    "judge",
    "load_problem",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'cpjudge' has no attribute {name!r}")
    from cpjudge import api

    return getattr(api, name)
