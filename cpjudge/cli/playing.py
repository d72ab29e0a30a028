"""`--input -` on a terminal: the user plays against one solution, line by line."""

from __future__ import annotations

import codecs
import contextlib
import re
import sys
from collections.abc import Sequence

from cpjudge.cli.options import Arguments
from cpjudge.cli.terminal import style_for
from cpjudge.commands.run import RunOutcome, run_against_person
from cpjudge.problems.problem import Problem, Solution
from cpjudge.report.text import safe
from cpjudge.search.context import Context


def can_play(args: Arguments, problem: Problem, solutions: Sequence[Solution]) -> bool:
    """Whether the user's lines can go straight to the solution, as they are typed.

    Any lone solution may be interactive, since a contestant seldom has the interactor.
    """
    if len(solutions) != 1 or args.cluster or args.report_files or any(problem.rules.files):
        return False
    # Fast input that asks for the size of stdin needs a file, unless it is made for dialogues too.
    text = solutions[0].program.text
    needs_a_file = re.search(rb"\b(fstat|mmap)\b", text) and b"flush" not in text
    return bool(problem.rules.interactor) or not needs_a_file


def play_on_terminal(context: Context, solution: Solution, named: bool) -> RunOutcome:
    import termios

    style = style_for(sys.stdout)
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    is_mid_line = False

    def show(data: bytes) -> None:
        nonlocal is_mid_line
        if text := decoder.decode(data, final=not data):  # Empty data ends the output.
            is_mid_line = not text.endswith("\n")
            text = safe(text.replace("\r\n", "\n").expandtabs(), keep_newlines=True)
            print(style.paint(text, "cyan"), end="", flush=True)

    if context.quiet().build([solution.program])[solution.program].state == "ready":
        prompt = f"Each line that you type goes to {safe(solution.name)}. Ctrl-D ends its input."
        print(style_for(sys.stderr).paint(prompt, "dim"), file=sys.stderr)
    try:
        return run_against_person(context, solution, sys.stdin.fileno(), show, named)
    finally:
        # Pasted lines that the solution never read must not reach the shell as commands.
        with contextlib.suppress(termios.error):
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
        if is_mid_line:
            print()
