"""`judge audit`: grade the cases themselves, and close their holes."""

from __future__ import annotations

import argparse

from cpjudge.cli import options, overrides
from cpjudge.cli.options import COUNT, INTEGER, SECONDS
from cpjudge.cli.output import command_line, detail_for, text_stream
from cpjudge.cli.report_files import write_reports
from cpjudge.cli.session import open_problem, open_session
from cpjudge.commands.audit import AuditOptions, AuditOutcome, audit
from cpjudge.report.audit import audit_document, audit_text

EXAMPLES = """\
  judge audit                  find wrong programs and bounds that the cases miss
  judge audit --fix            add cases that close the holes
  judge audit --seconds 300    more time, to reach every mutant

exit status: 0 no hole was found, 1 a hole was (even if --fix closed it) or a
solution is not as expected, 2 bad usage, a broken problem or JE, 130 interrupted"""

_DEFAULTS = AuditOptions()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seconds", **SECONDS, help="the time to keep to (default: %(default)g)")
    add("--fix", action="store_true", help="add a few cases that close every hole")
    add("--rounds", **COUNT, help="small inputs to try on each survivor (default: %(default)s)")
    add("--seed", **INTEGER, help="try survivors on other inputs (default: %(default)s)")
    parser.set_defaults(**_DEFAULTS._asdict())
    options.add_case_options(parser)
    overrides.add_arguments(parser)
    options.add_problem_options(parser)
    options.add_report_options(parser, "json", "html")


def execute(args: argparse.Namespace) -> int:
    with open_session(args, open_problem(args), show_warnings=False) as context:
        outcome = audit(context, AuditOptions(args.seconds, args.rounds, args.seed, args.fix))
    words = ["audit"] if outcome.fix else ["audit", "--fix"]
    for name in ("seconds", "rounds", "seed"):
        if (value := getattr(args, name)) != getattr(_DEFAULTS, name):
            words += [f"--{name}", str(value).removesuffix(".0")]
    next_command = command_line(args, *words)
    text = audit_text(outcome, detail_for(args, outcome.problem), next_command)
    print(text, file=text_stream(args))
    write_reports(
        args, json=lambda: audit_document(outcome), html=lambda: _html(outcome, next_command)
    )
    if outcome.interrupted:
        return 130
    return 2 if outcome.fix and outcome.fix.error else int(not outcome.ok)


def _html(outcome: AuditOutcome, next_command: str) -> str:
    from cpjudge.report.html.audit import audit_page

    return audit_page(outcome, next_command)
