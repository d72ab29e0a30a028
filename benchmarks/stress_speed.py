"""Stress rounds a second, beside `oj generate-input --hack-actual`.

Both tools run the same Python generator and the same two Python solutions, on rows of at most 12
coins, with two jobs. Whole commands are timed, start-up included.

Then the same with three C++ programs, beside the bash loop that contestants write.
"""

from __future__ import annotations

import argparse
import json
import shlex
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from harness import JUDGE, ROOT, coins_problem, oj, race, run_once

# oj gives a generator no arguments.
GENERATOR = """\
import random
import sys

random.seed(int(sys.argv[1]) if len(sys.argv) > 1 else None)
n = random.randint(1, 12)
print(n)
print(*(random.randint(1, 100_000) for _ in range(n)))
"""
# oj has no limit on rounds: it goes on until it has a counterexample. So for both tools one
# solution starts with this count, which makes it wrong once the rounds are played.
COUNT = """\
import os
log = os.open({log!r}, os.O_WRONLY | os.O_APPEND)
os.write(log, b".")
if os.fstat(log).st_size > {most}:
    print("enough")
"""


CPP_GENERATOR = """\
#include <cstdio>
#include <cstdlib>
#include <random>
int main(int, char** argv) {
    std::mt19937 random(std::atoi(argv[1]));
    int n = random() % 12 + 1;
    std::printf("%d\\n", n);
    while (n--) std::printf("%d%c", int(random() % 100000 + 1), n ? ' ' : '\\n');
}
"""
BASH_LOOP = """\
for ((i = 1; i <= {rounds}; i++)); do
    ./gen $i > in; ./a < in > out; ./brute < in > ans
    diff -w out ans || exit 1
done
"""


def cpp_beside_bash(rounds: int, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = (ROOT / "solutions/rolling.cpp").read_text()
        sources = {"gen": CPP_GENERATOR, "a": source, "brute": f"{source}// Another file.\n"}
        for program, text in sources.items():
            (folder / f"{program}.cpp").write_text(text)
            run_once(["g++", "-O2", "-o", program, f"{program}.cpp"], folder)
        ours = [*JUDGE, "stress", "a.cpp", "brute.cpp", "gen.cpp", "--rounds", rounds, "-j", "2"]
        loop = ["bash", "-c", BASH_LOOP.format(rounds=rounds // 3)]
        ours_s, loop_s = (t.seconds for t in race({"a": ours, "b": loop}, folder, repeats).values())
    judge, bash = rounds / ours_s, rounds // 3 / loop_s
    print(
        f"C++: judge stress {judge:.0f} rounds a second, bash {bash:.0f}, ratio {judge / bash:.1f}"
    )


def rounds_a_second(command: list[object], folder: Path, most: int) -> float:
    """By the count of the solution's own runs, so that neither tool is taken at its word."""
    log = folder / "runs.log"
    log.write_bytes(b"")
    source = (ROOT / "solutions/tabulated.py").read_text()
    (folder / "solutions/tabulated.py").write_text(COUNT.format(log=str(log), most=most) + source)
    shutil.rmtree(folder / "test", ignore_errors=True)
    seconds = run_once(command, folder)
    return log.stat().st_size / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3000, help="for the judge; oj gets a tenth")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = coins_problem(Path(name), 0, ["one_row.py", "tabulated.py"])
        (folder / "generators").mkdir()
        (folder / "generators/small.py").write_text(GENERATOR)
        python = shlex.quote(sys.executable)
        peer = [*oj(), "generate-input", f"{python} generators/small.py", "1", "-j", "2"]
        peer += ["--hack-actual", f"{python} solutions/tabulated.py"]
        peer += ["--hack-expected", f"{python} solutions/one_row.py"]
        ours = [*JUDGE, "stress", "--generator", "small", "--rounds", args.rounds, "-j", "2"]
        ours += ["--max-size", "12", "--json", "stress.json"]
        rates: dict[str, list[float]] = {"judge stress": [], "oj generate-input": []}
        for _ in range(args.repeats):
            rates["judge stress"].append(rounds_a_second(ours, folder, args.rounds))
            played = json.loads((folder / "stress.json").read_text())["rounds"]
            if played != (folder / "runs.log").stat().st_size:
                sys.exit(f"the judge reported {played} rounds, and the solution counted otherwise")
            rates["oj generate-input"].append(rounds_a_second(peer, folder, args.rounds // 10))
    for tool, each in rates.items():
        spread = f"{min(each):.0f} to {max(each):.0f}"
        print(f"{tool:<18} {statistics.median(each):5.0f} rounds a second ({spread})")
    judge, other = map(statistics.median, rates.values())
    print(f"ratio {judge / other:.1f}")
    cpp_beside_bash(args.rounds, args.repeats)


if __name__ == "__main__":
    main()
