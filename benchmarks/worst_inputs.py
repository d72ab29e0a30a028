"""How many slow solutions `judge worst` pushes over the limit, beside random inputs.

The baseline is five random inputs with every count at its bound.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import yaml
from harness import JUDGE

RANDOM_CASES = "- {name: random, generator: spec, shape: {}, count: 5}\n"


def judged(folder: Path, *arguments: object) -> dict:
    command = [*JUDGE, *map(str, arguments), "--json", "-"]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these solutions")
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--no-baseline", action="store_true")
    args = parser.parse_args()
    suite = yaml.safe_load(Path(__file__).with_name("slow_solutions.yaml").read_text())
    names = args.names or list(suite["solutions"])
    by_random = by_search = 0
    print("solution, verdict on random inputs, on the worst, its time, and the search for it")
    for name in names:
        entry = suite["solutions"][name]
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            for part in ("solutions", "cases"):
                (folder / part).mkdir()
            (folder / "judge.yaml").write_text(
                "limits: {time: 1}\n" + suite["specs"][entry["spec"]]
            )
            (folder / "solutions" / name).write_text(entry["source"])
            document = judged(folder, "worst", "--seconds", args.seconds)
            [found], plain = document["solutions"], "-"
            if not args.no_baseline:
                (folder / "cases/random.yaml").write_text(RANDOM_CASES)
                plain = judged(folder, "run")["solutions"][0]["verdict"]
        by_random += plain == "TLE"
        by_search += found["verdict"] == "TLE"
        print(
            f"{name:<31} {plain:<9} {found['verdict']:<9} {found['cpu_s'] or 0:.2f} s,"
            f" {document['seconds']:4.1f} s, {found['inputs_tried']:3} inputs:"
            f" {found['description'] or found['message']}",
            flush=True,
        )
    print(f"over the limit, of {len(names)}: random {by_random}, worst {by_search}")


if __name__ == "__main__":
    main()
