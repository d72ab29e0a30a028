"""The search for counterexamples."""

from __future__ import annotations

import contextlib
import itertools
import math
import time
from collections.abc import Sequence

from cpjudge.model import Case, Referee, Rules, Solution, Verdict
from cpjudge.workflows.context import Context
from cpjudge.workflows.inputs import SPEC, BadInput, Order, Rejected, Undrawable, source_names
from cpjudge.workflows.run import require_solutions
from cpjudge.workflows.stress.outcome import Options, StressOutcome
from cpjudge.workflows.stress.panel import assemble, checked_up_to
from cpjudge.workflows.stress.reduction import Reduction
from cpjudge.workflows.stress.rounds import Round, in_order
from cpjudge.workflows.stress.schedule import Schedule, sizes_for
from cpjudge.workflows.stress.tally import Tally

# For solutions that the user did not name. Not a time, or the finds would depend on the cores.
_ROUNDS_AFTER_A_FIND = 300
_MOST_SKIPPED_IN_A_ROW = 300  # Ends a search that has no time limit.
_CASES_SHARE = 0.1  # Of the budget, added for the problem's own cases.


def stress(context: Context, solutions: Sequence[Solution], options: Options) -> StressOutcome:
    """Search, and shrink what is found. Nothing is saved.

    The solutions need not be the problem's own, nor on disk. The same seed gives the same finds
    on any number of cores, time allowing. Ctrl-C gives an outcome that is marked `interrupted`.
    Raises JudgeError if there is nothing to make inputs from, or a generator is at fault.
    """
    require_solutions(context.problem, solutions)
    search = _Search(context, solutions, options)
    try:
        search.run()
    except KeyboardInterrupt:
        return search.outcome()._replace(interrupted=True, shortfall="")
    return search.outcome()


class _Search:
    def __init__(self, context: Context, solutions: Sequence[Solution], options: Options) -> None:
        problem = context.problem
        self.context = context
        self.options = options
        sources = (
            list(problem.generators) if options.given else source_names(problem, options.generators)
        )
        self.panel, self.finds, self.warnings = assemble(context, solutions, sources, options)
        self.first_panel = self.panel
        usable = [SPEC, *self.panel.maker.generators, *problem.strategies]
        self.sources = [name for name in sources if name in usable]
        if not options.strategies:
            self.sources = [n for n in self.sources if n not in problem.strategies] or self.sources
        self.schedule: Schedule | None = None
        self.tally = Tally()
        self.ordered = 0  # Rounds, and inputs that were skipped.
        self.refusal: BadInput | None = None
        self.started = time.monotonic()

    def run(self) -> None:
        options, problem = self.options, self.context.problem
        if options.given:
            return self.try_given()
        if self.sources:
            self.try_rounds()
        if options.written_cases and not (options.generators or options.rounds or self.finds):
            cases = [c for c in problem.cases if isinstance(c, Case) and not (c.rules or c.args)]
            self.try_cases(cases, _CASES_SHARE * min(options.seconds, 60))

    def try_rounds(self) -> None:
        context, options = self.context, self.options
        sizes = sizes_for(context.problem, options.max_size, checked_up_to(self.panel))
        endless = options._replace(rounds=None)  # Only the search knows which inputs were skipped.
        self.schedule = Schedule(context.runner, context.problem, self.sources, sizes, endless)
        last_round, left_s = options.rounds, options.seconds
        while self.has_work and left_s > 0:
            started = time.monotonic()
            failing = self.next_failing(self.schedule, last_round, left_s)
            if failing is None:
                return
            left_s -= time.monotonic() - started  # Shrinking has a budget of its own.
            self.settle(failing, self.played)
            if not (options.named or options.rounds):
                last_round = self.played + _ROUNDS_AFTER_A_FIND

    def next_failing(
        self, schedule: Schedule, last_round: int | None, seconds: float
    ) -> Round | None:
        """An input that is skipped is not a round, so another is made in its place."""
        context, last = self.context, time.monotonic()
        deadline, skipped = last + seconds, 0
        context.progress.begin("stress", last_round - self.played if last_round else seconds)
        while self.played != last_round and time.monotonic() < deadline:
            wanted = last_round - self.played if last_round else None
            orders = itertools.islice(schedule.orders(self.ordered), wanted)
            rounds = in_order(context.runner, self.panel, orders, deadline)
            with contextlib.closing(rounds):
                for one in rounds:
                    self.ordered += 1
                    self.count(one)
                    now = time.monotonic()
                    step = bool(one.digest) if last_round else now - last
                    context.progress.advance(step, f"{self.played:,} rounds")
                    last, skipped = now, 0 if one.digest else skipped + 1
                    if one.finds:
                        return one
                    if skipped == _MOST_SKIPPED_IN_A_ROW and seconds == math.inf:
                        return None
        return None

    @property
    def played(self) -> int:
        return self.tally.rounds.total()

    def try_given(self) -> None:
        """A package's cases may each have their own rules, validators and arguments."""
        usual = self.first_panel
        groups: dict[tuple[Rules, tuple[Referee, ...], tuple[str, ...]], list[Case]] = {}
        for case in self.options.given:
            validators = usual.maker.validators if case.validators is None else case.validators
            groups.setdefault((case.rules or usual.rules, validators, case.args), []).append(case)
        for (rules, validators, args), cases in groups.items():
            maker = usual.maker._replace(validators=validators)
            self.panel = self.panel._replace(maker=maker, rules=rules, args=args)
            self.try_cases(cases, math.inf)

    def try_cases(self, cases: Sequence[Case], seconds: float) -> None:
        in_size_order = sorted(cases, key=lambda case: case.input.size)
        orders = [Order(_title(c), data=c.input, answer=c.answer) for c in in_size_order]
        deadline = time.monotonic() + seconds
        while orders and self.has_work:
            self.context.progress.begin("cases", len(orders))
            with contextlib.closing(
                in_order(self.context.runner, self.panel, iter(orders[:]), deadline)
            ) as rounds:
                for one in rounds:
                    del orders[0]
                    self.count(one)
                    self.context.progress.advance()
                    if one.finds:
                        break
                else:
                    return
            self.settle(one, None)

    @property
    def has_work(self) -> bool:
        if not self.finds:
            return bool(self.panel.solutions)
        if any(find.result.verdict is Verdict.JE for find in self.finds):
            return False
        # A reference that is left alone has nothing to be checked against.
        return any(o.reference_up_to is None or not o.should_pass for o in self.panel.solutions)

    def count(self, one: Round) -> None:
        if isinstance(one.complaint, Rejected) and one.order.source == SPEC:
            # A validator is there for what the spec cannot say, so the spec cannot know.
            self.tally.rejected += 1
            self.refusal = one.complaint
        elif isinstance(one.complaint, Undrawable) and self.tally.rounds[SPEC]:
            self.tally.undrawable += 1
        elif one.complaint:
            raise one.complaint
        elif one.digest:
            self.tally.add(one)

    def settle(self, one: Round, number: int | None) -> None:
        """Shrink the round's finds, and take their solutions out of the search."""
        order = one.order
        draws = self.schedule.draws.get((order.source, order.seed or 0)) if self.schedule else None
        start = len(self.finds)
        self.finds += [
            find._replace(
                source=order.origin,
                round=number,
                first_size=find.case.size,
                first_bytes=find.case.input.size,
            )
            for find in one.finds
        ]
        for place in range(start, len(self.finds)) if self.options.shrink_seconds else ():
            reduction = Reduction(self.context, self.panel, self.finds[place], order, draws)
            try:
                reduction.run(self.options.shrink_seconds)
            finally:
                self.finds[place] = reduction.best
        out = {name for find in self.finds for name in find.names}

        def without(group: Sequence[Solution]) -> tuple[Solution, ...]:
            return tuple(one for one in group if one.name not in out)

        # One that has failed must not go on giving answers either.
        self.panel = self.panel._replace(
            solutions=without(self.panel.solutions),
            references=without(self.panel.references),
            witnesses=without(self.panel.witnesses),
        )

    def outcome(self) -> StressOutcome:
        panel = self.first_panel
        warnings = [*self.warnings, *self.tally.warnings()]
        if self.only_references and self.is_unchecked and not self.finds:
            warnings.append("only the reference ran, so only crashes and limits could be found.")
        return StressOutcome(
            self.context.problem,
            panel.solutions,
            self.options.seed,
            time.monotonic() - self.started,
            self.tally.coverage(),
            tuple(self.finds),
            tuple(one.name for one in (*panel.references, *panel.witnesses)),
            tuple(warnings),
            "" if self.finds else self.shortfall(),
        )

    @property
    def only_references(self) -> bool:
        return all(one.reference_up_to is not None for one in self.first_panel.solutions)

    @property
    def is_unchecked(self) -> bool:
        tally = self.tally
        return not tally.checked if self.options.given else tally.unchecked == tally.rounds.total()

    def shortfall(self) -> str:
        tally = self.tally
        if not tally.rounds and not self.options.given:
            if self.refusal:
                return f"the validator refused every input: {self.refusal}"
            return "no round was played. Allow more time, or a greater --max-size."
        if self.options.given and not tally.cases:
            return "no input was tried. Allow a greater --max-size."
        if self.is_unchecked and not self.only_references:
            return (
                "nothing was checked but crashes and limits. Mark a solution `judge: reference`, "
                "or add a second solution to cross-check against."
            )
        return ""


def _title(case: Case) -> str:
    return f"case {case.name}" if case.origin else case.name
