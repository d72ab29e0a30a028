"""What groups add to a run of 200 solutions on 1,000 cases: `python benchmarks/scoring.py`.

Two whole runs of that size differ by more than scoring costs. So this times the two steps that
groups add inside one run, and then inside a rerun that the cache answers.
"""

from __future__ import annotations

import argparse
import functools
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import ROOT, coins_problem

sys.path.insert(0, str(ROOT))

import cpjudge
from cpjudge.search import grouping, scores

GROUPS = """
groups:
  two: {points: 10, require: [n <= 2]}
  small: {points: 20, require: [n <= 6], needs: [two]}
  dear: {points: 20, require: ["min(coins) >= 1000"], scoring: each}
  odd: {points: 20, require: [n % 2 == 1], scoring: each}
  all: {points: 30, needs: [small]}
"""
spent_s: list[float] = []


def timed(step: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(step)
    def wrapper(*arguments: Any) -> Any:
        started = time.perf_counter()
        value = step(*arguments)
        spent_s.append(time.perf_counter() - started)
        return value

    return wrapper


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solutions", type=int, default=200)
    count = parser.parse_args().solutions
    grouping.with_groups = timed(grouping.with_groups)
    scores.with_scores = timed(scores.with_scores)
    with tempfile.TemporaryDirectory() as temporary:
        folder = coins_problem(Path(temporary), 1000, [])
        with open(folder / "judge.yaml", "a") as settings:
            settings.write(GROUPS)
        for number in range(count):
            shutil.copy(ROOT / "solutions/rolling.cpp", folder / f"solutions/{number}.cpp")
        for label in ("first run", "cached rerun"):
            spent_s.clear()
            started = time.perf_counter()
            outcome = cpjudge.judge(cpjudge.load_problem(folder), jobs=2)
            total_s = time.perf_counter() - started
            assert {each.score and each.score.points for each in outcome.solutions} == {100}
            grouping_s, scoring_s = spent_s
            print(
                f"{label}: {total_s:.1f} s, of which grouping {grouping_s:.2f} s and scoring "
                f"{scoring_s:.2f} s add {sum(spent_s) / (total_s - sum(spent_s)):.1%}"
            )


if __name__ == "__main__":
    main()
