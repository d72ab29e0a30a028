"""One round, on one worker: make an input, validate it, find its answer, judge the solutions."""

from __future__ import annotations

import itertools
import math
import re
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.judging.runner import Runner
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Limits, Result, Rules, Solution, Verdict
from cpjudge.workflows.answers import cross_check, reference_for, with_ruling
from cpjudge.workflows.inputs import BadInput, Maker, Order, make_input
from cpjudge.workflows.stress.outcome import Find

_BATCH_S = 0.05  # Long enough to hide the cost of a task, short enough for a quick stop.
_BATCH_BYTES = 1 << 20


class Panel(NamedTuple):
    """All that a worker needs for a round."""

    maker: Maker
    solutions: tuple[Solution, ...]
    references: tuple[Solution, ...]
    witnesses: tuple[Solution, ...]  # Not on trial: run only to cross-check the solutions.
    rules: Rules
    limits: Limits
    within_bounds: bool = True  # A bounded reference on trial is not run past its bound.
    max_size: int | None = None
    trial_limits: Limits | None = None  # For `solutions` alone, and with no second chance.
    args: tuple[str, ...] = ()  # The solutions' command-line arguments.


class Round(NamedTuple):
    order: Order
    size: int | None = None
    digest: str = ""  # Empty if the input was not used.
    checked: bool = False
    finds: tuple[Find, ...] = ()
    complaint: BadInput | None = None


def way_of(find: Find) -> tuple[object, ...]:
    """Equal for two failures of the same kind. Crashes differ by signal and by exception."""
    result = find.result
    if result.verdict is Verdict.RE:
        kinds = re.findall(rb"(?m)\b[\w.:]*(?:Error|Exception)\b(?=:|$)", result.stderr)
        return find.solution.name, result.verdict, result.message, kinds[-1:]
    return ("" if find.camps else find.solution.name), result.verdict


def play(worker: Worker, panel: Panel, order: Order) -> Round:
    try:
        data, size = make_input(worker, panel.maker, order)
    except BadInput as complaint:
        return Round(order, complaint=complaint)
    if order.under_bytes is not None and data.size >= order.under_bytes:
        return Round(order)
    if panel.max_size is not None and panel.maker.spec and (size or 0) > panel.max_size:
        return Round(order)
    case = Case("stress", data, order.answer, size=size, args=panel.args)
    finds, checked = _judge(worker, panel, case)
    return Round(order, size, data.digest, checked, finds)


def _judge(worker: Worker, panel: Panel, case: Case) -> tuple[tuple[Find, ...], bool]:
    """The failures on this input, and whether any output was checked."""
    on_trial = [one for one in panel.solutions if not _is_excused(panel, one, case.size)]
    reference = None
    if case.answer is None and panel.rules.use_answers:
        reference = reference_for(panel.references, case.size)
    if reference:
        others = [one for one in on_trial if one.name != reference.name]
        result = _answer(worker, panel, reference, case, alone=bool(on_trial) and not others)
        if result.verdict is not Verdict.AC:
            return (Find(reference, case, result),), False
        on_trial, case = others, case._replace(answer=result.output or Blob())
    results = [(one, worker.judge(_job(panel, one, case, True))) for one in on_trial]
    name = reference.name if reference else ""
    finds = [Find(one, case, r, reference=name) for one, r in results if r.verdict.failed]
    if case.answer is not None or not panel.rules.use_answers:
        return tuple(finds), bool(results)
    results += [(one, worker.judge(_job(panel, one, case, False))) for one in panel.witnesses]
    disputes = _cross_check(worker, panel, case, results)
    decided = any(result.verdict is Verdict.AC for _, result in results)
    return (*finds, *(disputes or ())), decided or disputes is not None


def _is_excused(panel: Panel, solution: Solution, size: int | None) -> bool:
    """A reference is not run past its bound, unless the point is to see it fail."""
    is_past = solution.reference_up_to is not None and not reference_for([solution], size)
    return is_past and solution.should_pass and panel.within_bounds


def _job(panel: Panel, solution: Solution, case: Case, on_trial: bool) -> Job:
    if on_trial and panel.trial_limits:
        return Job(solution.program, case, panel.trial_limits, panel.rules, second_chance=False)
    return Job(solution.program, case, panel.limits, panel.rules)


def _answer(worker: Worker, panel: Panel, reference: Solution, case: Case, alone: bool) -> Result:
    """AC with the answer as its output. Its failure is JE, unless no other solution needs it."""
    result = worker.judge(_job(panel, reference, case, alone))
    if result.verdict is Verdict.UNCHECKED and result.output is not None:
        if not panel.rules.checker:
            return result._replace(verdict=Verdict.AC)
        own = case._replace(answer=result.output)
        result = with_ruling(result, worker.check(own, result.output, panel.rules, panel.limits))
    if alone or result.verdict in (Verdict.AC, Verdict.JE):
        return result
    message = f"the reference {reference.name} gave no answer ({result.verdict}): {result.message}"
    if result.verdict is Verdict.TLE:
        message += ". Give it a bound (`judge: reference size <= N`), or use --max-size."
    return result._replace(verdict=Verdict.JE, message=message)


def _cross_check(
    worker: Worker, panel: Panel, case: Case, results: list[tuple[Solution, Result]]
) -> list[Find] | None:
    """None if too few solutions gave an output."""
    clean = [(one, r) for one, r in results if r.verdict is Verdict.UNCHECKED]
    outputs = {one.name: r.output for one, r in clean if r.output is not None}
    if len(outputs) < 2:
        return None
    trusted = {one.name: outputs[one.name] for one, _ in clean if one.should_pass}
    if len(trusted) < 2:  # One voice proves nothing, but a difference is still worth showing.
        trusted = outputs
    others = {name: output for name, output in outputs.items() if name not in trusted}
    agreement = cross_check(worker, case, trusted, others, panel.rules, panel.limits)
    case = case._replace(answer=agreement.answer)
    rulings = [(one, r, agreement.rulings.get(one.name)) for one, r in clean]
    finds = [
        Find(one, case, with_ruling(result, ruling), agreement.camps)
        for one, result, ruling in rulings
        if ruling and ruling.verdict.failed
    ]
    return finds[:1] if agreement.camps else finds


def play_batch(
    worker: Worker, panel: Panel, orders: Sequence[Order], seconds: float
) -> tuple[list[Round], float]:
    """The rounds, up to the first with a find or until the time is up; and the time they took."""
    started = time.monotonic()
    rounds: list[Round] = []
    for order in orders:
        rounds.append(play(worker, panel, order))
        if rounds[-1].finds or time.monotonic() - started > seconds:
            break
    return rounds, time.monotonic() - started


def in_order(
    runner: Runner, panel: Panel, orders: Iterator[Order], deadline: float = math.inf
) -> Generator[Round, None, None]:
    """Each order's round, in order however many run at once, until the deadline.

    Close it to stop early. Rounds that have started by the deadline are waited for.
    """
    pending: deque[tuple[list[Order], Future[tuple[list[Round], float]]]] = deque()
    batch_size = 1
    played = 0

    def submit(batch: list[Order]) -> tuple[list[Order], Future[tuple[list[Round], float]]]:
        seconds = min(deadline - time.monotonic(), 10 * _BATCH_S)
        return batch, runner.submit(play_batch, panel, batch, seconds)

    try:
        while True:
            # Reading far ahead keeps every core busy, but is wasted if a find comes early.
            window = runner.slots * min(4, 1 + played // (4 * runner.slots))
            while len(pending) < window and time.monotonic() < deadline:
                if not (batch := list(_next_batch(orders, batch_size))):
                    break
                pending.append(submit(batch))
            if time.monotonic() >= deadline:
                for _, future in reversed(pending):
                    future.cancel()
            if not pending or pending[0][1].cancelled():
                return
            batch, future = pending.popleft()
            rounds, took_s = future.result()
            yield from rounds
            played += len(rounds)
            fitting = int(_BATCH_S * len(rounds) / max(took_s, 1e-4))
            batch_size = max(1, min(fitting, 1 + played // (4 * runner.slots)))
            if len(rounds) < len(batch):
                if time.monotonic() >= deadline:
                    return
                pending.appendleft(submit(batch[len(rounds) :]))
    finally:
        for _, future in pending:
            future.cancel()


def _next_batch(orders: Iterator[Order], most: int) -> Iterator[Order]:
    size = 0
    for order in itertools.islice(orders, most):
        yield order
        size += order.data.size if isinstance(order.data, Blob) else 0
        if size > _BATCH_BYTES:
            return
