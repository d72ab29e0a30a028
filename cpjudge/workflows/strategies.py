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

from cpjudge.errors import JudgeError
from cpjudge.execution.languages import built_in_languages
from cpjudge.execution.launchers import LaunchError
from cpjudge.execution.sources import load_program
from cpjudge.execution.station import Plan
from cpjudge.judging.verdicts import fault_of
from cpjudge.judging.worker import GENERATOR_LIMITS, SAME_EVERY_RUN, Worker
from cpjudge.model import Execution, Language, Program
from cpjudge.workflows.inputs import BadInput, with_stderr

_CHILD = "cpjudge_strategy_child.py"
_LONGEST_LINE = 1 << 26


class Draws(NamedTuple):
    """A run of a strategy. The same run always gives the same examples."""

    program: Program
    seed: int
    sizes: tuple[int, int]
    examples: int


def load_strategy(path: Path) -> Program:
    program = load_program(path, (), _own_python())
    assert program is not None  # The language is given.
    return program


def examples(worker: Worker, draws: Draws) -> list[bytes]:
    """At least one, and fewer than asked if the strategy runs out. Raises BadInput."""
    drawn: list[bytes] = []

    def keep(data: bytes) -> bool:
        drawn.append(data)
        return False

    converse(worker, draws, keep)
    if not drawn:
        raise BadInput(f"the strategy {draws.program.name} gave no input.")
    return drawn


def converse(worker: Worker, draws: Draws, fails: Callable[[bytes], bool | None]) -> None:
    """Tells Hypothesis whether each example fails, until it is done or `fails` returns None."""
    try:
        run = _run(worker, _plan(worker, draws), fails)
    except LaunchError as error:
        raise BadInput(f"the strategy {draws.program.name} could not be run: {error}") from None
    if fault := fault_of(run, GENERATOR_LIMITS, draws.program.language):
        least, most = draws.sizes
        sizes = f"size {most}" if least == most else f"sizes {least} to {most}"
        message = f"the strategy {draws.program.name} failed on {sizes}: {fault.message}"
        if b"Unsatisfiable" in run.stderr:
            message += ". Hypothesis cannot draw inputs of more than a few thousand values."
        raise BadInput(with_stderr(message, run.stderr))


def _own_python() -> Language:
    return next(one for one in built_in_languages(sys.executable) if one.name == "python")


def _plan(worker: Worker, draws: Draws) -> Plan:
    """This runs where the worker is, so the interpreter and Hypothesis are that machine's."""
    found = importlib.util.find_spec("hypothesis")
    if found is None or found.origin is None:
        raise JudgeError("strategies need Hypothesis. Install it: pip install hypothesis")
    packages = str(Path(found.origin).parent.parent)
    child = Path(__file__).with_name("strategy_child.py").read_bytes()
    program = dataclasses.replace(
        draws.program,
        language=_own_python(),
        files=(*draws.program.files, (_CHILD, child)),
        sources=(_CHILD,),
        root=None,
    )
    build = worker.build(program)
    if build.state != "ready":
        raise BadInput(f"the strategy {program.name} cannot be run: {build.message}")
    plan = worker.station.plan(program, GENERATOR_LIMITS, SAME_EVERY_RUN._replace(piped=True))
    # It runs alongside the solutions that it asks about, so it needs a launcher of its own.
    profile = plan.profile._replace(role="strategy")
    if cell := profile.cell:
        profile = profile._replace(cell=cell._replace(readable=(*cell.readable, packages)))
    numbers = map(str, (draws.seed, *draws.sizes, draws.examples))
    return Plan(profile, plan.request).with_arguments([packages, draws.program.entry, *numbers])


def _run(worker: Worker, plan: Plan, fails: Callable[[bytes], bool | None]) -> Execution:
    launcher = worker.station.launcher(plan.profile)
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
                    data = bytes.fromhex(line.decode())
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
        worker.station.retire(plan.profile)
