"""The inputs that survivors are tried on, each with its answer.

They are made once for all survivors, and depend on neither timing nor the cases. So an audit that
follows a `--fix` meets no input that the first did not.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Problem, Rules, Verdict
from cpjudge.spec import Extreme, corner, nearest_size
from cpjudge.workflows import stress
from cpjudge.workflows.audit.clock import Deadline, map_until
from cpjudge.workflows.audit.oracles import Oracles
from cpjudge.workflows.audit.outcome import Options
from cpjudge.workflows.context import Context, build_all
from cpjudge.workflows.inputs import SPEC, BadInput, Maker, Order, Rejected, Undrawable, make_input
from cpjudge.workflows.stress.schedule import MEDIUM, Schedule, Sizes, sizes_for

_LARGE_SHARES = (1, 1, 0.999, 0.5, 1, 1)  # Of the greatest size.
_HUGE = 300_000  # From this size on, fewer large inputs are made.
# Two inputs of the greatest size: with values drawn evenly, and with every value at its greatest.
_EVEN, _CORNER = "the even input", "the corner input"


class Probes(NamedTuple):
    cases: tuple[Case, ...] = ()  # The shortest first.
    is_whole: bool = True  # False if time ran out.
    warnings: tuple[str, ...] = ()
    largest: tuple[Case, ...] = ()  # Those of the greatest size that make the best cases.


def make_probes(
    context: Context,
    oracles: Oracles,
    extremes: Sequence[Extreme],
    options: Options,
    deadline: Deadline,
) -> Probes:
    problem = context.problem
    builds = build_all(context, Maker.of(problem, list(problem.generators)).programs)
    missing = {n: builds[p] for n, p in problem.generators.items() if builds[p].state == "missing"}
    warnings = [f"the generator {n} is left out: {build.message}" for n, build in missing.items()]
    sources = [SPEC] * bool(problem.spec) + [n for n in problem.generators if n not in missing]
    if not (sources := sources or list(problem.strategies)):
        return Probes(warnings=tuple(warnings))
    sizes = sizes_for(problem, None, oracles.greatest_size)
    orders = [
        *_small_orders(context, sources, sizes, options),
        *(Order(SPEC, data=Blob(one.input)) for one in extremes),
        *_large_orders(problem, sources, sizes, options.seed),
    ]
    context.progress.begin("making inputs", len(orders))
    shared = Maker.of(problem, sources), oracles, problem.rules
    made = map_until(context, deadline, _probe, orders, *shared)
    cases = {one.input: one for one in made if isinstance(one, Case)}
    pairs = [(order.source, one) for order, one in zip(orders, made, strict=True)]
    complaints = {source: one for source, one in pairs if isinstance(one, str) and one}
    return Probes(
        tuple(sorted(cases.values(), key=lambda case: case.input.size)),
        all(one is not None for one in made),
        (*warnings, *dict.fromkeys(complaints.values())),
        tuple(one for source, one in pairs if source in (_EVEN, _CORNER) and isinstance(one, Case)),
    )


def _small_orders(
    context: Context, sources: Sequence[str], sizes: Sizes, options: Options
) -> Iterator[Order]:
    most = min(sizes.checked, sizes.least + MEDIUM) if sizes.is_length else sizes.checked
    sizes = sizes._replace(checked=most, most=most)
    asked = stress.Options(seed=options.seed, rounds=options.rounds)
    return Schedule(context.runner, context.problem, sources, sizes, asked).orders(0)


def _large_orders(
    problem: Problem, sources: Sequence[str], sizes: Sizes, seed: int
) -> Iterator[Order]:
    """Few, since each costs a survivor as much as hundreds of small ones."""
    rng = Random(seed)
    programs = [name for name in sources if name in problem.generators]
    rng.shuffle(programs)
    is_huge = sizes.is_length and sizes.checked >= _HUGE
    for turn, share in enumerate(_LARGE_SHARES[: 2 if is_huge else None]):
        size = max(sizes.least, int(share * sizes.checked))
        if problem.spec and problem.spec.size:
            size = nearest_size(problem.spec, size)
        if programs and (turn % 2 or not problem.spec):
            yield Order(programs[0], rng.randrange(2**31), size)
            programs.append(programs.pop(0))
        elif problem.spec:
            yield Order(SPEC, rng.randrange(2**31), size)
    if problem.spec:
        yield from (Order(name, seed, sizes.checked) for name in (_EVEN, _CORNER))


def _probe(
    worker: Worker, order: Order, maker: Maker, oracles: Oracles, rules: Rules
) -> Case | str:
    """The probe; or else what is wrong, which is empty if the input is merely of no use."""
    if order.source == _EVEN:
        order = order._replace(source=SPEC, uniform=True)
    elif order.source == _CORNER and maker.spec:
        if (drawn := corner(maker.spec, order.size or 0)) is None:
            return ""
        order = Order(SPEC, data=Blob.of_chunks([drawn]))
    try:
        data, size = make_input(worker, maker, order)
    except BadInput as complaint:
        # A validator is there for what the spec cannot say, so the spec cannot know.
        is_harmless = order.source == SPEC and isinstance(complaint, Rejected | Undrawable)
        return "" if is_harmless else str(complaint)
    case = Case("probe" if size is None else f"size {size}", data, size=size)
    oracle = oracles.answering(size)
    if rules.interactor or oracle is None:
        return case if rules.interactor else ""
    result = worker.judge(Job(oracle.program, case, maker.limits, rules, second_chance=False))
    if result.verdict is not Verdict.UNCHECKED:
        return (
            f"{oracle.name} gets {result.verdict} on a valid input, which was left out. "
            "`judge stress` looks for such inputs."
        )
    return case._replace(answer=result.output)
