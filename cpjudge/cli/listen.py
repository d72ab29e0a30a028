"""`judge listen`: a folder for each problem that the browser sends."""

from __future__ import annotations

import functools
import signal
from pathlib import Path

from cpjudge.cli.options import FOLDER, Arguments, Parser, checked
from cpjudge.cli.replay import command_line
from cpjudge.cli.terminal import warn
from cpjudge.errors import JudgeError, ProblemError, shown_path
from cpjudge.problems.companion import Task, add_template, save_task
from cpjudge.problems.personal import personal_template
from cpjudge.problems.receiver import PORTS, listening
from cpjudge.report.text import plural, safe

EXAMPLES = """\
  judge listen                 then click the extension's button on a problem or contest
  judge listen -C ~/contests   put the folders there
  judge listen --template ~/main.cpp   start each problem with a copy of this"""


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    ports = f"default: {PORTS[0]}, or the next free one that the extension uses"
    add("--port", type=checked(_port), metavar="N", help=ports)
    add("-C", **FOLDER, dest="folder", help="where folders go (default: here)")
    job = "copy this into each new problem (default: `template:` in your config.yaml)"
    add("--template", type=Path, metavar="FILE", help=job)


def execute(args: Arguments) -> int:
    home = (args.folder or Path()).absolute()
    if home.exists() and not home.is_dir():
        raise JudgeError(f"{args.folder} is a file. Give -C a folder.")
    template = args.template.expanduser() if args.template else personal_template()
    if template and not template.is_file():
        raise JudgeError(f"there is no file {template}. Give --template a source file.")
    receive = functools.partial(_receive, args, home, template)
    with listening(args.port, receive, _report_refusal) as port:
        print(f"Listening on localhost:{port} for Competitive Companion. Ctrl-C stops.", flush=True)
        if port not in PORTS:
            print(f"Add {port} to the extension's custom ports.", flush=True)
        while True:
            signal.pause()  # Another thread receives the posts. Ctrl-C ends this wait.


def _receive(args: Arguments, home: Path, template: Path | None, task: Task) -> None:
    received = save_task(task, home)
    facts = ", ".join([plural(len(task.samples), "sample"), *task.limits.values()])
    print(safe(f"{shown_path(received.folder)}  ({facts})"), flush=True)
    try:
        if template and (copy := add_template(template, received.folder)):
            print(safe(shown_path(copy)), flush=True)
    except ProblemError as error:  # The problem itself has arrived.
        warn(str(error))
    if received.kept:
        warn(f"kept what was there, though the page differs: {', '.join(received.kept)}")
    if task.interactive:
        there = Arguments(home=args.home, folder=Path(shown_path(received.folder)))
        command = command_line(there, "--input", "-")
        warn(f"{task.name} is interactive. Its samples are in samples/. Play it: {command}")
    if task.has_other_files:
        warn(f"{task.name} uses named files on its site. Here, use standard input and output.")


def _report_refusal(reason: str) -> None:
    warn(f"refused a post: {reason}.")


def _port(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) < 1 << 16):
        raise ValueError(f"'{text}' is not a port from 0 to 65535")
    return int(text)
