"""`judge audit`: grade the cases themselves, and close their holes."""

from __future__ import annotations

from cpjudge.cli import options, overrides
from cpjudge.cli.options import COUNT, INTEGER, SECONDS, Arguments, Parser
from cpjudge.cli.output import show
from cpjudge.cli.replay import command_line
from cpjudge.cli.session import open_problem, open_session
from cpjudge.commands.audit import AuditOptions, audit
from cpjudge.report.audit import describe_audit

EXAMPLES = """\
  judge audit                  find wrong programs and bounds that the cases miss
  judge audit --fix            add cases that close the holes
  judge audit --seconds 300    more time, to reach every mutant

exit status: 0 no hole was found, 1 a hole was (even if --fix closed it) or a
solution is not as expected, 2 bad usage, a broken problem or JE, 130 interrupted"""

_DEFAULTS = AuditOptions()


def add_arguments(parser: Parser) -> None:
    # These come first, since a newer Python formats each help text as it is added.
    parser.set_defaults(**_DEFAULTS._asdict())
    add = parser.add_argument
    add("--seconds", **SECONDS, help="the time to keep to (default: %(default)g)")
    add("--fix", action="store_true", help="add a few cases that close every hole")
    add("--rounds", **COUNT, help="small inputs to try on each survivor (default: %(default)s)")
    add("--seed", **INTEGER, help="try survivors on other inputs (default: %(default)s)")
    options.add_case_options(parser)
    overrides.add_arguments(parser)
    options.add_problem_options(parser)
    options.add_report_options(parser, "conclusion")


def execute(args: Arguments) -> int:
    wanted = AuditOptions(args.seconds, args.rounds, args.seed, args.fix)
    with open_session(args, open_problem(args), show_warnings=False) as context:
        outcome = audit(context, wanted)
    given = {key: vars(args)[key] for key in ("seconds", "rounds", "seed")}
    changed = {key: value for key, value in given.items() if value != getattr(_DEFAULTS, key)}
    # The report advises the same audit with --fix or, after a fix, without it.
    next_command = command_line(args, "audit", fix=not outcome.fix, **changed)
    return show(args, describe_audit(outcome, next_command, command_line(args, "run")))
