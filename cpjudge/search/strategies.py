"""Drawing from a Hypothesis strategy and shrinking with it, through a child process."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib.util
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, ProblemError, RefereeError
from cpjudge.execution.executor import Plan
from cpjudge.execution.languages import built_in_languages
from cpjudge.execution.launchers import LaunchError
from cpjudge.execution.sources import load_program
from cpjudge.judging.verdicts import fault_of
from cpjudge.judging.worker import GENERATOR_LIMITS, SAME_EVERY_RUN, Worker
from cpjudge.model import Execution, Language, Program
from cpjudge.text import clean_text

_CHILD = "cpjudge_strategy_child.py"
_LONGEST_LINE = 1 << 26


class StrategyRun(NamedTuple):
    """One run of a Hypothesis strategy. The same run always gives the same examples."""

    program: Program
    seed: int
    sizes: tuple[int, int]
    examples: int


def load_strategy(path: Path) -> Program:
    program = load_program(path, languages=(), language=_own_python())
    assert program is not None  # The language is given.
    return program


def examples(worker: Worker, strategy: StrategyRun) -> list[Blob]:
    """Draw the run's examples: at least one, and fewer if it runs out. Raises ProblemError."""
    drawn: list[Blob] = []

    def keep(data: Blob) -> bool:
        drawn.append(data)
        return False

    run_strategy(worker, strategy, keep)
    if not drawn:
        raise ProblemError(f"the strategy {strategy.program.name} gave no input.")
    return drawn


def run_strategy(
    worker: Worker, strategy: StrategyRun, fails: Callable[[Blob], bool | None]
) -> None:
    """Tells Hypothesis whether each example fails, until it is done or `fails` returns None."""
    try:
        run = _run(worker, _plan(worker, strategy), fails)
    except LaunchError as error:
        message = f"the strategy {strategy.program.name} could not be run: {error}"
        raise ProblemError(message) from None
    if fault := fault_of(run, GENERATOR_LIMITS, strategy.program.language):
        least, most = strategy.sizes
        sizes = f"size {most}" if least == most else f"sizes {least} to {most}"
        message = f"the strategy {strategy.program.name} failed on {sizes}: {fault.message}"
        if b"Unsatisfiable" in run.stderr:
            message += ". Hypothesis cannot draw inputs of more than a few thousand values."
        raise RefereeError(message, run.stderr)


def _own_python() -> Language:
    """Python as the judge's own interpreter runs it, since that one has Hypothesis."""
    return next(each for each in built_in_languages(sys.executable) if each.name == "python")


def _plan(worker: Worker, strategy: StrategyRun) -> Plan:
    """How to run the strategy's child, with the Python and Hypothesis of the worker's machine."""
    found = importlib.util.find_spec("hypothesis")
    if found is None or found.origin is None:
        raise JudgeError("strategies need Hypothesis. Install it: pip install hypothesis")
    packages = str(Path(found.origin).parent.parent)  # The folder that holds `hypothesis/`.
    child = Path(__file__).with_name("strategy_child.py").read_bytes()
    program = dataclasses.replace(
        strategy.program,
        language=_own_python(),
        files=(*strategy.program.files, (_CHILD, child)),
        sources=(_CHILD,),
        root=None,
    )
    build = worker.build(program)
    if build.state != "ready":
        raise ProblemError(f"the strategy {program.name} cannot be run: {build.message}")
    plan = worker.executor.plan(program, GENERATOR_LIMITS, SAME_EVERY_RUN._replace(piped=True))
    # It runs alongside the solutions that it asks about, so it needs a launcher of its own.
    profile = plan.profile._replace(role="strategy")
    if mounts := profile.mounts:
        profile = profile._replace(mounts=mounts._replace(readable=(*mounts.readable, packages)))
    numbers = map(str, (strategy.seed, *strategy.sizes, strategy.examples))
    return Plan(profile, plan.request).with_arguments([packages, strategy.program.entry, *numbers])


def _run(worker: Worker, plan: Plan, fails: Callable[[Blob], bool | None]) -> Execution:
    """Run the strategy's child, and answer each example that it prints with `fails`.

    An example is a line of hex, and the reply is 1 if it fails or else 0. The child ends when the
    pipe of replies is closed.
    """
    launcher = worker.executor.launcher(plan.profile)
    its_stdin, replies_fd = os.pipe()
    asked_fd, its_stdout = os.pipe()
    try:
        with open(asked_fd, "rb") as asked, open(replies_fd, "wb", buffering=0) as replies:
            try:
                launcher.start(plan.request, [its_stdin, its_stdout])
            finally:
                os.close(its_stdin)
                os.close(its_stdout)
            while (line := asked.readline(_LONGEST_LINE)).endswith(b"\n"):
                try:
                    data = Blob(clean_text(bytes.fromhex(line.decode())))
                except ValueError:
                    break
                if (verdict := fails(data)) is None:
                    break
                with contextlib.suppress(BrokenPipeError):
                    replies.write(b"%d\n" % verdict)
        run = launcher.receive()
        assert run is not None
        return run
    finally:
        worker.executor.retire(plan.profile)
