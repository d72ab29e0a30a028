"""`judge init`: a small problem to start from."""

from __future__ import annotations

import shlex

from cpjudge.cli.options import (
    FOLDER,
    Arguments,
    Parser,
)
from cpjudge.errors import shown_path
from cpjudge.problems.native.starter import FILES, write_starter
from cpjudge.report.text import safe

EXAMPLES = """\
  judge init my-problem    a problem that passes at once, to change into yours
  judge init .             the same in this folder; no file is overwritten"""


def add_arguments(parser: Parser) -> None:
    parser.add_argument("place", **FOLDER, help="made if it does not exist")


def execute(args: Arguments) -> int:
    write_starter(args.place)
    for name in FILES:
        print(f"wrote {safe(str(args.place / name))}")
    start = ["python", shown_path(args.home / "judge.py")] if args.home else ["judge"]
    print(f"\nJudge it with: {safe(shlex.join([*start, '-C', str(args.place)]))}")
    return 0
