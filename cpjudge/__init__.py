"""cpjudge: a judge for competitive-programming solutions.

Only the names in `__all__` are public. They are imported on first use, so that `judge.py` can
load this package before its dependencies are installed.
"""

from cpjudge.version import VERSION as __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cpjudge.api import judge, load_problem, stress
    from cpjudge.commands.run import RunOutcome
    from cpjudge.commands.stress import StressOutcome
    from cpjudge.errors import JudgeError, ProblemError
    from cpjudge.model import Limits, Result, Verdict
    from cpjudge.problems.problem import Problem
    from cpjudge.search.expectations import SolutionOutcome
    from cpjudge.search.findings import Counterexample

__all__ = [
    "Counterexample",
    "JudgeError",
    "Limits",
    "Problem",
    "ProblemError",
    "Result",
    "RunOutcome",
    "SolutionOutcome",
    "StressOutcome",
    "Verdict",
    "__version__",
    "judge",
    "load_problem",
    "stress",
]
_MODULES = ("errors", "model", "api", "search.expectations", "search.findings", "commands.stress")


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'cpjudge' has no attribute {name!r}")
    import importlib

    modules = (importlib.import_module(f"cpjudge.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
