"""How many planted bugs `judge stress` finds in ten seconds, and how many it shrinks to the least.

The baselines are plain random testing from the same spec, on the same runner: every value uniform,
no shrinking, and the size uniform either over its whole range or up to 10. An input counts as
least when it has the least size and no more values than the known least input.
"""

from __future__ import annotations

import argparse
import contextlib
import itertools
import math
import statistics
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import NamedTuple

from harness import ROOT
from planted import Bug, load_bugs
from tabulate import tabulate

sys.path.insert(0, str(ROOT))

from cpjudge.blob import Blob
from cpjudge.commands.stress import StressOptions, stress
from cpjudge.input_spec import validate
from cpjudge.judging.cache import Cache
from cpjudge.judging.runner import LocalRunner
from cpjudge.model import Case, Verdict
from cpjudge.problems.load import load_problem
from cpjudge.search.answers import choose_policy
from cpjudge.search.budget import Budget
from cpjudge.search.context import Context, Progress, settings_for
from cpjudge.search.generators import generators_of
from cpjudge.search.inputs import InputRequest, InputRules
from cpjudge.search.schedule import sizes_for
from cpjudge.search.trials import TrialSetup, try_inputs

BASELINES = {"uniform": None, "uniform, n <= 10": 10}  # With the greatest size.
METHODS = ["stress", *BASELINES]


class Attempt(NamedTuple):
    found: bool
    least: bool
    seconds: float


def attempts(bug: Bug, methods: list[str], seeds: int, seconds: float) -> dict[str, list[Attempt]]:
    with tempfile.TemporaryDirectory() as name:
        problem = load_problem(bug.write(Path(name)), sys.executable)
        buggy = [one for one in problem.solutions if one.reference_up_to is None]
        least = validate(problem.spec, Blob(bug.least.encode())), len(bug.least.split())
        with contextlib.closing(LocalRunner(settings_for(problem, cached=False), 2)) as runner:
            context = Context(problem, runner, Cache(None), Progress())

            def attempt(method: str, seed: int) -> Attempt:
                if method in BASELINES:
                    return uniform_attempt(Budget(context, seconds), buggy, seed, BASELINES[method])
                outcome = stress(context, buggy, StressOptions(seed, seconds, named=True))
                if outcome.interrupted or outcome.judge_failed:
                    sys.exit(f"{bug.name}: {outcome.why_no_verdict or 'no verdict'}")
                if not outcome.counterexamples:
                    return Attempt(False, False, outcome.seconds)
                return judged(outcome.counterexamples[0].case, outcome.seconds)

            def uniform_attempt(budget: Budget, solutions: list, seed: int, most: int | None):
                generator, rng = generators_of(problem)[0], Random(seed)
                sizes = sizes_for(problem, most, math.inf)
                requests = (
                    InputRequest(generator, number, rng.randint(sizes.least, sizes.most), "uniform")
                    for number in itertools.count(seed << 20)
                )
                policy = choose_policy(context, solutions)
                setup = TrialSetup(InputRules.of(problem), tuple(solutions), policy)
                for trial in try_inputs(budget, setup, requests):
                    if any(each.verdict is not Verdict.JE for each in trial.failures):
                        return judged(trial.case, budget.spent_s)
                return Attempt(False, False, budget.spent_s)

            def judged(case: Case, took_s: float) -> Attempt:
                reached = case.size, len(case.input.read().split())
                if reached < least:
                    sys.exit(f"{bug.name}: {case.input} is less than its supposed least input")
                return Attempt(True, reached == least, took_s)

            return {name: [attempt(name, s) for s in range(1, seeds + 1)] for name in methods}


def summary(tried: list[Attempt]) -> list[str]:
    return [f"{sum(counts)}/{len(tried)}" for counts in list(zip(*tried, strict=True))[:2]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these bugs")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--no-baselines", action="store_true")
    args = parser.parse_args()
    methods = METHODS[: 1 if args.no_baselines else None]
    totals: dict[str, list[Attempt]] = {method: [] for method in methods}
    rows = []
    for bug in load_bugs():
        if bug.name in args.names or not args.names:
            results = attempts(bug, methods, args.seeds, args.seconds)
            took_s = statistics.median(attempt.seconds for attempt in results["stress"])
            cells = [cell for tried in results.values() for cell in summary(tried)]
            rows.append([bug.name, bug.kind, f"{took_s:.1f}", *cells])
            print(*rows[-1], sep="  ", file=sys.stderr)
            for method, tried in results.items():
                totals[method] += tried
    if not rows:
        sys.exit("no bug has such a name")
    rows.append(["all", "", "", *(cell for tried in totals.values() for cell in summary(tried))])
    columns = [f"{method}: {column}" for method in methods for column in ("found", "least")]
    headers = ["bug", "kind", "seconds, with shrinking", *columns]
    print(tabulate(rows, headers, "github", disable_numparse=True))


if __name__ == "__main__":
    main()
