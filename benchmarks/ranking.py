"""How often `judge bench` ties two copies of one file, and ranks 30% more work lower.

Each run benches three programs: a loop, its copy, and the same loop 1.3 times as long. At a
budget of 10 s, 20 runs take under four minutes for each language.
"""

from __future__ import annotations

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from harness import JUDGE, run_once

LOOPS = {
    "py": (
        300_000,
        "n = int(input())\nx = 0\nfor i in range(STEPS):\n    x = (x * 31 + i) % 1009\nprint(n)\n",
    ),
    "cpp": (
        6_000_000,
        "#include <cstdio>\nvolatile long x;\nint main() {\n"
        '    int n;\n    if (std::scanf("%d", &n) != 1) return 1;\n'
        "    for (long i = 0; i < STEPS; i++) x = (x * 31 + i) % 1009;\n"
        '    std::printf("%d\\n", n);\n}\n',
    ),
}
WORK = {"first": 1.0, "copy": 1.0, "more": 1.3}
WANTED_SHARE = 19 / 20


def write_problem(folder: Path, language: str) -> None:
    for name in ("cases", "solutions"):
        (folder / name).mkdir()
    (folder / "cases" / "one.yaml").write_text("- {input: 7, output: 7}\n")
    steps, source = LOOPS[language]
    for name, factor in WORK.items():
        text = source.replace("STEPS", str(round(steps * factor)))
        (folder / "solutions" / f"{name}.{language}").write_text(text)


def measure(language: str, runs: int, seconds: float) -> bool:
    ties = lower = 0
    ratios = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_problem(folder, language)
        for _ in range(runs):
            run_once([*JUDGE, "bench", "--seconds", seconds, "--json", "found.json"], folder)
            found = json.loads((folder / "found.json").read_text())["solutions"]
            by_name = {Path(one["name"]).stem: one for one in found}
            first, copy, more = (by_name[name] for name in WORK)
            ties += first["rank"] == copy["rank"]
            lower += more["rank"] > max(first["rank"], copy["rank"])
            ratios.append(more["median_s"] / first["median_s"])
    print(
        f"{language}: the copies tied in {ties} of {runs} runs, and 30% more work ranked lower in "
        f"{lower}. Its measured ratio was {statistics.median(ratios):.2f} "
        f"({min(ratios):.2f} to {max(ratios):.2f}).",
        flush=True,
    )
    return min(ties, lower) >= WANTED_SHARE * runs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", action="append", choices=LOOPS, help="default: both")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=10, help="the budget of each bench")
    args = parser.parse_args()
    met = [measure(language, args.runs, args.seconds) for language in args.language or LOOPS]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
