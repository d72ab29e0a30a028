"""How many planted bugs the cases from `judge audit --fix` catch, beside as many random cases.

Each audit starts from one sample and the correct solution, and never sees the bug. The random
cases are drawn from the same spec with every value uniform, and the size uniform either over its
whole range or up to 10. Their figures are means over several seeds.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import NamedTuple

from harness import ENVIRONMENT, JUDGE, ROOT
from planted import Bug, load_bugs
from tabulate import tabulate

sys.path.insert(0, str(ROOT))

from cpjudge.blob import Blob
from cpjudge.commands.stress import StressOptions, stress
from cpjudge.input_spec import draw_input, size_range
from cpjudge.judging.cache import Cache
from cpjudge.judging.runner import LocalRunner
from cpjudge.model import Case, Verdict
from cpjudge.problems.load import load_problem
from cpjudge.search.context import Context, Progress, settings_for

SMALL = 10


class Row(NamedTuple):
    cases: int  # Added by the audit.
    not_reached: int
    seconds: float
    by_audit: float
    by_random: float
    by_small_random: float


def audit_with_fix(folder: Path, seconds: float) -> dict:
    command = [*JUDGE, "audit", "--fix", "-j", "2", "--seconds", str(seconds), "--json", "-"]
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"the audit exited with {done.returncode}:\n{done.stderr}")
    return json.loads(done.stdout)


def catches(context: Context, cases: list[Case]) -> bool:
    buggy = [one for one in context.problem.solutions if one.reference_up_to is None]
    if not cases:
        return False
    outcome = stress(
        context, buggy, StressOptions(given=tuple(cases), shrink_seconds=0, named=True)
    )
    if outcome.interrupted or any(
        find.result.verdict is Verdict.JE for find in outcome.counterexamples
    ):
        sys.exit(f"{context.problem.name}: no verdict")
    return bool(outcome.counterexamples)


def random_cases(context: Context, count: int, seed: int, most: int | None) -> list[Case]:
    spec, rng = context.problem.spec, Random(seed)
    low, high = size_range(spec) or (0, 0)
    sizes = [most and rng.randint(low, max(low, min(high, most))) for _ in range(count)]
    inputs = (draw_input(spec, rng.randrange(2**31), size, "uniform") for size in sizes)
    return [context.problem.new_case("random", Blob(data)) for data in inputs]


def measure(bug: Bug, seconds: float, seeds: int) -> Row:
    with tempfile.TemporaryDirectory() as name:
        document = audit_with_fix(bug.write(Path(name), with_buggy=False), seconds)
        problem = load_problem(bug.write(Path(name)), sys.executable)
        added = [case for case in problem.cases if case.name in document["fix"]["cases"]]
        with contextlib.closing(LocalRunner(settings_for(problem, cached=False), 2)) as runner:
            context = Context(problem, runner, Cache(None), Progress())
            by_random = (
                statistics.mean(
                    catches(context, random_cases(context, len(added), seed, most))
                    for seed in range(seeds)
                )
                for most in (None, SMALL)
            )
            effort = len(added), document["mutants"]["not_reached"], document["seconds"]
            return Row(*effort, catches(context, added), *by_random)


def cells(row: Row) -> list[str]:
    return [f"{round(value, 1):g}" for value in row]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these bugs")
    parser.add_argument("--seconds", type=float, default=15, help="for each audit")
    parser.add_argument("--seeds", type=int, default=5, help="for the random cases")
    args = parser.parse_args()
    rows, lines = [], []
    for bug in load_bugs():
        if bug.name in args.names or not args.names:
            rows.append(measure(bug, args.seconds, args.seeds))
            lines.append([bug.name, bug.kind, *cells(rows[-1])])
            print(*lines[-1], sep="  ", file=sys.stderr)
    if not rows:
        sys.exit("no bug has such a name")
    lines.append([f"all {len(rows)}", "", *cells(Row(*map(sum, zip(*rows, strict=True))))])
    caught = ["caught: audit", "caught: random", f"caught: random, n <= {SMALL}"]
    headers = ["bug", "kind", "cases added", "mutants not reached", "seconds", *caught]
    print(tabulate(lines, headers, "github", disable_numparse=True))


if __name__ == "__main__":
    main()
