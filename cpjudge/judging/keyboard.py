"""Running a solution against a person, who types each line that it reads."""

from __future__ import annotations

import contextlib
import math
import os
import select
from collections.abc import Callable

from cpjudge.execution.executor import Executor, RunOptions
from cpjudge.judging.relay import READ_BYTES, Side
from cpjudge.model import MIB, Execution, Limits, Program


def run_on_keyboard(
    executor: Executor,
    program: Program,
    limits: Limits,
    keyboard: int,
    show: Callable[[bytes], None],
) -> Execution:
    """Pass on what comes from the descriptor `keyboard`, and `show` output as it is flushed."""
    # A person may think for as long as they like. The limits on CPU, memory and output stay.
    plan = executor.plan(program, limits, RunOptions(piped=True)).with_bounds(wall_s=math.inf)
    with contextlib.closing(Side("solution", executor.launcher(plan.profile))) as solution:
        solution.start(plan.request, files=[], direct_to=None)
        os.set_blocking(solution.stdout_reader, False)
        # `report` becomes readable when the launcher has the result of the run.
        typing, report = True, solution.launcher.fileno()

        def read_output() -> bool:
            """Show what the program has printed. Returns whether there may be more."""
            try:
                data = os.read(solution.stdout_reader, READ_BYTES)
            except BlockingIOError:
                return False
            solution.stdout_closed = not data
            if solution.output_bytes <= limits.output_mib * MIB:
                show(data)
            else:
                solution.launcher.stop()
            solution.output_bytes += len(data)
            return bool(data)

        while solution.run is None:
            sources = [report, keyboard] if typing else [report]
            if not solution.stdout_closed:
                sources.append(solution.stdout_reader)
            # macOS cannot `poll` a terminal.
            readable, writable, _ = select.select(
                sources, [solution.stdin_writer] if solution.backlog else [], []
            )
            if keyboard in readable:
                line = os.read(keyboard, READ_BYTES)
                solution.backlog += line
                typing = bool(line)  # An empty read is the end of the input.
            if writable:
                solution.write_backlog()
            if not typing:
                solution.close_stdin()
            if solution.stdout_reader in readable:
                read_output()
            if report in readable:
                solution.run = solution.launcher.receive()
        while read_output():  # The program has ended, but the pipe may still hold output.
            pass
        return solution.run._replace(stdout_bytes=solution.output_bytes)
