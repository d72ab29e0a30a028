"""Runs a Hypothesis strategy, in a process of its own. It is a script, and imports no judge code.

    strategy_child.py PACKAGES FILE SEED LEAST_SIZE MOST_SIZE EXAMPLES

Each example goes to stdout as a line of hex, and stdin then says whether it fails (1) or not (0).
Once one has failed, Hypothesis shrinks it.
"""

import contextlib
import inspect
import os
import runpy
import sys
import traceback
from typing import Any


class Fails(Exception):
    """Tells Hypothesis that an example fails, so that it starts to shrink it."""


def find_strategy(path: str, least: int, most: int) -> Any:
    """Load the file's `strategy`, or its only public one. A function is given a size."""
    from hypothesis import strategies

    sys.path.insert(0, os.path.dirname(path))
    names = runpy.run_path(path, run_name="strategy")
    found = names.get("strategy")
    if found is None:
        own = [
            value
            for name, value in names.items()
            if not name.startswith("_")
            and (isinstance(value, strategies.SearchStrategy) or _is_own_function(value))
        ]
        found = own[0] if len(own) == 1 else None
    if isinstance(found, strategies.SearchStrategy):
        return found
    if not callable(found):
        sys.exit("it must define `strategy`: a Hypothesis strategy, or a function of the size")
    if inspect.signature(found).parameters:
        return strategies.integers(least, most).flatmap(found)
    return found()


def _is_own_function(value: object) -> bool:
    """Whether the file defines it. `find_strategy` runs the file under the name `strategy`."""
    return inspect.isfunction(value) and value.__module__ == "strategy"


def main(packages: str, file: str, seed: str, least: str, most: str, examples: str) -> None:
    """Offer the judge each example, as the module's docstring says."""
    # What the strategy itself prints must not be taken for an example.
    to_judge = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.path.insert(1, packages)  # Ahead of the user's own, which may be older.
    import hypothesis

    # The judge puts this script among the strategy's own files.
    path = os.path.join(os.path.dirname(os.path.abspath(__file__)), file)

    @hypothesis.seed(int(seed))
    @hypothesis.settings(
        max_examples=int(examples),
        database=None,
        deadline=None,
        derandomize=False,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(find_strategy(path, int(least), int(most)))
    def ask(example: object) -> None:
        data = example.encode() if isinstance(example, str) else example
        if not isinstance(data, bytes):
            kind = type(example).__name__
            print(f"it must give the input as str or bytes, not {kind}", file=sys.stderr)
            os._exit(1)  # Hypothesis would catch an exception, and try to shrink it.
        print((data or b"\n").hex(), file=to_judge, flush=True)
        reply = sys.stdin.readline()
        if not reply:  # The judge has closed the pipe, and wants no more.
            os._exit(0)
        if reply == "1\n":
            raise Fails

    with contextlib.suppress(Fails):
        ask()


def report(error: Exception) -> None:
    """Exit with the traceback's frames in the user's own files, under the names they know."""
    folder = os.path.dirname(os.path.abspath(__file__)) + os.sep
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename.startswith(folder) and frame.filename != os.path.abspath(__file__)
    ]
    lines = [*traceback.format_list(frames), *traceback.format_exception_only(error)]
    sys.exit("".join(lines).replace(folder, ""))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:
        report(error)
