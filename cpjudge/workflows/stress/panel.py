"""Getting everyone ready for a stress run: who is on trial, and who gives the answers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.judging.worker import unbuilt
from cpjudge.model import Case, Solution
from cpjudge.workflows.answers import references_of
from cpjudge.workflows.context import Context, build_all
from cpjudge.workflows.inputs import Maker, with_stderr
from cpjudge.workflows.jobs import referee_programs
from cpjudge.workflows.stress.outcome import Find, Options
from cpjudge.workflows.stress.rounds import Panel

_WITNESSES = 2


class Assembled(NamedTuple):
    panel: Panel
    unbuilt: list[Find]  # A CE for each solution that does not compile.
    warnings: list[str]


def assemble(
    context: Context, solutions: Sequence[Solution], sources: Sequence[str], options: Options
) -> Assembled:
    problem = context.problem
    maker = Maker.of(problem, sources)
    references = list(options.references or references_of(problem, solutions))
    witnesses = []
    if not problem.rules.use_answers:
        references = []
    elif not any(one.reference_up_to == math.inf for one in references):
        names = {one.name for one in (*solutions, *references)}
        spare = [one for one in problem.solutions if one.should_pass and one.name not in names]
        trusted = sum(one.should_pass and one.reference_up_to is None for one in solutions)
        witnesses = spare[: max(0, _WITNESSES - trusted)]
    helpers = [*maker.programs, *referee_programs([problem.rules])]
    everyone = [*solutions, *references, *witnesses]
    builds = build_all(context, [*(one.program for one in everyone), *helpers])
    finds, warnings = [], []
    for one in {one.name: one for one in (*solutions, *references)}.values():
        build = builds[one.program]
        if build.state == "missing" and not (options.named and one in solutions):
            warnings.append(f"{one.name} is left out: {build.message}")
        elif build.state == "failed" and one not in references:
            finds.append(Find(one, Case("stress", Blob()), unbuilt("stress", build)))
        elif build.state != "ready":
            raise JudgeError(with_stderr(f"{one.name} cannot be run: {build.message}", build.log))
    for name, program in list(maker.generators.items()):
        if builds[program].state == "missing" and not options.generators and len(sources) > 1:
            warnings.append(f"the generator {name} is left out: {builds[program].message}")
            del maker.generators[name]

    def ready(group: Sequence[Solution]) -> tuple[Solution, ...]:
        return tuple(one for one in group if builds[one.program].state == "ready")

    if not ready(solutions) and not finds:
        raise JudgeError(f"no solution can run: {builds[solutions[0].program].message}")
    panel = Panel(
        maker,
        ready(solutions),
        ready(references),
        ready(witnesses),
        problem.rules,
        problem.limits,
        within_bounds=len(solutions) > 1 or not options.named,
        max_size=options.max_size,
    )
    return Assembled(panel, finds, warnings)


def checked_up_to(panel: Panel) -> float:
    """The greatest size at which outputs can be checked; infinite if at any size, or at none."""
    unbounded = [one for one in panel.solutions if one.reference_up_to is None]
    if not panel.rules.use_answers or len(unbounded) + len(panel.witnesses) >= 2:
        return math.inf
    return max((one.reference_up_to or 0 for one in panel.references), default=math.inf)
