"""`judge init`: a small problem to start from."""

from __future__ import annotations

from cpjudge.cli.options import FOLDER, Arguments, Parser
from cpjudge.cli.replay import command_line
from cpjudge.problems.native.starter import FILES, write_starter
from cpjudge.report.text import safe

EXAMPLES = """\
  judge init my-problem    a problem that passes at once, to change into yours
  judge init .             the same in this folder; no file is overwritten"""


def add_arguments(parser: Parser) -> None:
    parser.add_argument("folder", **FOLDER, help="made if it does not exist")


def execute(args: Arguments) -> int:
    assert args.folder
    write_starter(args.folder)
    for name in FILES:
        print(f"wrote {safe(str(args.folder / name))}")
    print(f"\nJudge it with: {command_line(args)}")
    return 0
