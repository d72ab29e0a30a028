"""What the judge makes of real statements: its specs, its finds and its false alarms.

    python benchmarks/statements.py [--without] [-v] specs|stress PROBLEM...

Each PROBLEM is a folder with `statement.md` and samples such as `1.in` and `1.out`. It is named as
its validator in `labels/` is, such as abc300_a or P1700A. For `stress`, it also has `a.py` and an
accepted `brute.py` or `brute.cpp`. If `a.py` is accepted too, any find is a false alarm.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from harness import ENVIRONMENT, JUDGE
from labels import atcoder, codeforces
from labels.reader import Input

from cpjudge import input_spec
from cpjudge.blob import Blob
from cpjudge.errors import JudgeError

VALIDATORS = vars(atcoder) | vars(codeforces)
SMALL_DRAWS = 50
DRAWING_S = 40  # For each problem.


def validated(problem: Path, text: str) -> Input:
    """The input, once its validator has read it. Raises AssertionError or ValueError."""
    reader = Input(text)
    VALIDATORS[problem.name.lower()](reader)
    reader.end()
    return reader


def inputs_from(spec: input_spec.Spec) -> Iterator[Blob]:
    """Small ones, a few of the greatest size, and one for each bound that is still unreached."""
    low, high = input_spec.size_range(spec, is_exact=False) or (0, 0)
    plans = [(min(low + seed % 10, high), "varied") for seed in range(SMALL_DRAWS)]
    plans += [(high, "varied"), (high, "uniform"), (high, "greatest")]
    drawn = []
    for seed, (size, style) in enumerate(plans):
        with contextlib.suppress(JudgeError):  # Stress too skips an input that it cannot draw.
            drawn.append(Blob(input_spec.draw_input(spec, seed, size, style)))
            yield drawn[-1]
    if len(drawn) < SMALL_DRAWS / 2:
        raise JudgeError("most inputs cannot be drawn")
    yield from (Blob(extreme.input) for extreme in input_spec.unreached(spec, drawn))


def judge_spec(problem: Path, with_statement: bool) -> tuple[str, str]:
    """Whether every draw is valid, and whether together they reach the statement's bounds."""
    samples = {path.name: Blob(path.read_bytes()) for path in sorted(problem.glob("*.in"))}
    reached: Counter[tuple[str, str]] = Counter()
    signal.alarm(DRAWING_S)
    try:
        text = (problem / "statement.md").read_text()
        statement = input_spec.read_statement(text, ".md") if with_statement else None
        for data in inputs_from(input_spec.guess_spec(samples, statement).spec):
            try:
                reached.update(validated(problem, data.read().decode()).reached)
            except (AssertionError, ValueError, IndexError) as error:
                return "draws an invalid input", f"{data.read()[:60]!r}: {error}"
    except JudgeError as error:
        return "has no spec", str(error)
    except KeyboardInterrupt:
        if signal.alarm(0):  # The alarm has not gone off, so this is Ctrl-C.
            raise
        if not reached or not all(reached.values()):
            return "is too slow to draw at its bounds", ""
    finally:
        signal.alarm(0)
    missed = [" ".join(end) for end, times in reached.items() if not times]
    return ("is valid, but misses a bound" if missed else "is valid and whole"), ", ".join(missed)


def judge_stress(problem: Path, with_statement: bool) -> tuple[str, str]:
    """What `judge stress` finds in its default 10 s."""
    with tempfile.TemporaryDirectory() as scratch:
        left_out = shutil.ignore_patterns(*[] if with_statement else ["statement.md"])
        folder = Path(shutil.copytree(problem, Path(scratch, problem.name), ignore=left_out))
        programs = ["a.py", next(folder.glob("brute.*")).name]
        command = [*JUDGE, "stress", *programs, "-C", ".", "--seed", "1", "--json", "found.json"]
        run = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
        report = json.loads((folder / "found.json").read_text())
    if not report.get("failures"):
        last_line = (run.stdout or run.stderr).strip().rpartition("\n")[2]
        return "finds nothing" if run.returncode == 0 else "has no verdict", last_line
    [find, *_] = report["failures"]
    note = f"{find['verdict']} on {find['input'][:60]!r}"
    blame = "finds" if run.returncode == 1 else "has no verdict, but shows"
    try:
        validated(problem, find["input"])
    except (AssertionError, ValueError, IndexError) as error:
        doubt = "with" if report["not_understood"] or report["guessed_bounds"] else "without"
        return f"{blame} an invalid input, {doubt} a doubt shown", f"{note}: {error}"
    return f"{blame} a valid input", note


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("measure", choices=["specs", "stress"])
    parser.add_argument("problems", nargs="+", type=Path, metavar="PROBLEM")
    parser.add_argument("--without", action="store_true", help="give the judge no statement")
    parser.add_argument("-v", action="store_true", help="show each problem's result")
    args = parser.parse_args()
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    results: Counter[str] = Counter()
    for problem in args.problems:
        judge = judge_spec if args.measure == "specs" else judge_stress
        result, note = judge(problem, not args.without)
        results[result] += 1
        if args.v:
            print(f"{problem.name:10}{result}: {note}", flush=True)
    for result, count in results.most_common():
        print(f"{count:4} of {results.total()} ({count / results.total():4.0%})  {result}")


if __name__ == "__main__":
    main()
