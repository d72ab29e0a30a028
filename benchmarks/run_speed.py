"""`judge run` as a whole command, beside `oj test` and a bare spawn loop.

Usage: python benchmarks/run_speed.py [PART...], where a part is one of the functions below.
"""

from __future__ import annotations

import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import yaml
from harness import ENVIRONMENT, JUDGE, ROOT, coins_problem, oj, peak_memory_mib, race, run_once

FRESH = ["-j", "2", "--no-cache"]
# What the installed `judge` command does.
INSTALLED = (
    f"import sys; sys.path[0] = {str(ROOT)!r}; "
    "from cpjudge.cli.main import main_and_exit; main_and_exit()"
)
ECHO = (
    "#include <unistd.h>\n"
    "int main() { static char b[1 << 16]; for (long n; (n = read(0, b, sizeof b)) > 0;)"
    " if (write(1, b, n) != n) return 1; }\n"
)
COUNT_JAVA = (
    "import java.util.*; class Count { public static void main(String[] args) {"
    " Scanner in = new Scanner(System.in); Map<Integer, Integer> seen = new TreeMap<>();"
    " while (in.hasNextInt()) seen.merge(in.nextInt(), 1, Integer::sum);"
    " System.out.println(seen.size()); } }\n"
)
PRAGMAS = '#pragma GCC optimize("O3,unroll-loops")\n'
TEMPLATE = """\
#include <bits/stdc++.h>
using namespace std;
using ll = long long;
#define rep(i, a, b) for (int i = (a); i < (b); ++i)
#define all(v) (v).begin(), (v).end()

int main() {
    ios::sync_with_stdio(false);
    cin.tie(nullptr);
    int n;
    cin >> n;
    vector<ll> coins(n);
    for (auto& coin : coins) cin >> coin;
    vector<ll> lead = coins;
    rep(span, 1, n) rep(i, 0, n - span)
        lead[i] = max(coins[i] - lead[i + 1], coins[i + span] - lead[i]);
    cout << (accumulate(all(coins), 0LL) + lead[0]) / 2 << "\\n";
}
"""
ECHO_PYTHON = "import sys\nfor line in sys.stdin: print(line, end='', flush=True)\n"
PLAY_CPP = (
    "#include <fstream>\n#include <iostream>\n"
    "int main(int, char** argv) { int n, reply; std::ifstream(argv[1]) >> n; while (n--)"
    " if (!(std::cout << n << std::endl, std::cin >> reply) || reply != n) return 1; }\n"
)
PLAY_PYTHON = (
    "import sys\nfor n in range(int(open(sys.argv[1]).read())):\n"
    "    print(n, flush=True)\n    assert int(input()) == n\n"
)


def against_peers(
    title: str,
    folder: Path,
    solution: str,
    command: Sequence[str],
    fastest_command: Sequence[str] = (),
    repeats: int = 5,
) -> None:
    """oj runs `command`. The bare loop runs `fastest_command`, if there is a faster one."""
    bare = [sys.executable, "-S", ROOT / "benchmarks/bare_loop.py", "cases", 2]
    contenders = {
        "judge": [*JUDGE, solution, *FRESH],
        "oj": [*oj(), "test", "-j", "2", "-d", "cases", "-c", shlex.join(command)],
        "bare loop": [*bare, *(fastest_command or command)],
    }
    times = race(contenders, folder, repeats)
    judge_s = times["judge"].seconds
    print(f"{title}\n" + "".join(f"  {name:10} {time}\n" for name, time in times.items()), end="")
    print(f"  oj / judge: {times['oj'].seconds / judge_s:.1f}")
    print(f"  judge / bare loop: {judge_s / times['bare loop'].seconds:.2f}")
    print(f"  the judge's own memory: {peak_memory_mib([solution, *FRESH], folder):.0f} MiB")


def compile_both_ways(folder: Path, name: str) -> tuple[list[str], list[str]]:
    """As a user of oj would, and statically as the judge does."""
    for output, flags in (("plain", []), ("static", ["-static"])):
        command = ["g++", "-O2", *flags, f"solutions/{name}", "-o", output]
        subprocess.run(command, cwd=folder, check=True)
    return ["./plain"], ["./static"]


def start(folder: Path) -> None:
    """One Python line on one sample, beside a Python that only imports the judge's libraries."""
    files = {"a.py": "print(sum(map(int, input().split())))\n", "1.in": "1 2\n", "1.out": "3\n"}
    write_files(folder / "loose", files)
    write_files(folder / "set-up", {"judge.yaml": "limits: {time: 1}\n"})
    for name, text in files.items():
        write_files(folder / "set-up" / ("solutions" if name == "a.py" else "cases"), {name: text})
    installed = [sys.executable, "-c", INSTALLED, "-C", "loose", "a.py", "--no-cache"]
    on_path = {"the judge's own Python": os.path.dirname(sys.executable)}
    if os.path.isdir(shims := os.path.expanduser("~/.pyenv/shims")):
        on_path["a pyenv shim"] = shims
    commands = {"imports alone": ["env", sys.executable, "-c", "import argparse, yaml, tabulate"]}
    for title, first in on_path.items():
        commands[f"loose files, {title}"] = ["env", f"PATH={first}:/usr/bin:/bin", *installed]
    commands["judge.py and judge.yaml"] = ["env", *JUDGE, "-C", "set-up", "--no-cache"]
    times = race(commands, folder, 41)
    for name, time in times.items():
        print(f"{name:40} {time}, ratio {time.seconds / times['imports alone'].seconds:.2f}")


def python(folder: Path) -> None:
    coins_problem(folder, 500, ["one_row.py"])
    against_peers("Python, 500 cases", folder, "one_row", [sys.executable, "solutions/one_row.py"])


def cpp(folder: Path) -> None:
    coins_problem(folder, 500, ["rolling.cpp"])
    against_peers("C++, 500 cases", folder, "rolling", *compile_both_ways(folder, "rolling.cpp"))


def edit(folder: Path) -> None:
    """Each command first changes the source, as a contestant's save would."""
    coins_problem(folder, 3, [])
    ENVIRONMENT["XDG_CACHE_HOME"] = str(folder / "user")
    save = 'echo "int edit_$$;" >> solutions/a.cpp && '
    test = shlex.join([*oj(), "test", "-d", "cases"])
    commands = {"judge": ["sh", "-c", save + shlex.join([*JUDGE, "a.cpp"])]}
    for by_hand in ("g++ -O2", "g++ -O2 -std=gnu++20"):  # The second is the judge's own standard.
        commands[by_hand] = ["sh", "-c", f"{save}{by_hand} solutions/a.cpp && {test}"]
    for title, pragmas in (("a C++ template", ""), ("with #pragma GCC first", PRAGMAS)):
        (folder / "solutions/a.cpp").write_text(pragmas + TEMPLATE)
        first_s, second_s = (run_once(commands["judge"], folder) for _ in range(2))
        times = race(commands, folder)
        print(f"Edit to verdict, {title}: first {first_s:.2f} s, second {second_s:.2f} s, then")
        for name, time in times.items():
            print(f"  {name:20} {time}, ratio {time.seconds / times['judge'].seconds:.1f}")


def java(folder: Path) -> None:
    """Put another JDK first on PATH to measure that one."""
    coins_problem(folder, 100, ["Main.java"])
    (folder / "classes").mkdir()
    subprocess.run(["javac", "-d", "classes", "solutions/Main.java"], cwd=folder, check=True)
    command = ["java", "-cp", "classes", "Main"]
    against_peers("Java, 100 cases", folder, "Main", command, repeats=3)


def java_peak(folder: Path) -> None:
    """Whether the flags for a quick start slow a program down: the same run, with and without."""
    quick = ("-XX:Tier3", "-XX:-UseContainerSupport", "-XX:ArchiveRelocationMode")
    table = yaml.safe_load((ROOT / "cpjudge/execution/languages.yaml").read_text())
    start, rest = table["java"]["run"]
    plain = [word for word in start + rest if not word.startswith(quick)]
    settings = {"limits": {"time": 20}, "languages": {"java": {"run": plain}}}
    for count in (20_000, 1_000_000):
        draw = random.Random(1)
        numbers = [draw.randrange(100_000) for _ in range(count)]
        for name, keys in (("quick", ["limits"]), ("plain", list(settings))):
            files = {
                "judge.yaml": json.dumps({key: settings[key] for key in keys}),
                "cases/1.in": " ".join(map(str, numbers)) + "\n",
                "cases/1.out": f"{len(set(numbers))}\n",
                "solutions/Count.java": COUNT_JAVA,
            }
            write_files(folder / name, files)
        times = race({name: [*JUDGE, "-C", name, *FRESH] for name in ("quick", "plain")}, folder)
        print(f"Scanner and TreeMap, {count:,} numbers: {times['quick']}, without {times['plain']}")
        print(f"  ratio: {times['quick'].seconds / times['plain'].seconds:.2f}")


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def echo_problem(folder: Path, cases: int, megabytes: int) -> None:
    for name in ("cases", "solutions"):
        (folder / name).mkdir(parents=True)
    (folder / "solutions/echo.cpp").write_text(ECHO)
    draw = random.Random(1)
    line = " ".join(str(draw.randrange(10**8, 10**9)) for _ in range(100_000)) + "\n"
    for number in range(cases):
        for ending in ("in", "out"):
            (folder / f"cases/{number}.{ending}").write_text(f"{number}\n" + line * megabytes)


def large(folder: Path) -> None:
    echo_problem(folder, 20, 5)
    title = "C++ echo, 20 cases of 5 MB in and 5 MB out"
    against_peers(title, folder, "echo", *compile_both_ways(folder, "echo.cpp"))


def huge(folder: Path) -> None:
    echo_problem(folder, 2, 50)
    (folder / "solutions/spaced.py").write_text("import sys\nfor line in sys.stdin: print(line)\n")
    run_once([*JUDGE, *FRESH], folder)
    print(f"50 MB in and out, 2 solutions on 2 cases: {run_once([*JUDGE, *FRESH], folder):.2f} s")
    print(f"  the judge's own memory: {peak_memory_mib(FRESH, folder):.0f} MiB")


def interactive(folder: Path) -> None:
    files = {"cases/1.in": "100000\n", "play.cpp": PLAY_CPP, "play.py": PLAY_PYTHON}
    files |= {"solutions/echo.cpp": ECHO, "solutions/echo.py": ECHO_PYTHON}
    write_files(folder, files)
    for source, binary in (("play.cpp", "play"), ("solutions/echo.cpp", "echo")):
        subprocess.run(["g++", "-O2", source, "-o", binary], cwd=folder, check=True)
    os.mkfifo(folder / "pipe")
    python = shlex.quote(sys.executable)
    for ending, play, echo in (
        ("cpp", "./play", "./echo"),
        ("py", f"{python} play.py", f"{python} solutions/echo.py"),
    ):
        (folder / "judge.yaml").write_text(f"interactor: play.{ending}\nlimits: {{time: 10}}\n")
        pipes = ["sh", "-c", f"{echo} < pipe | {play} cases/1.in > pipe"]
        times = race({"judge": [*JUDGE, f"echo.{ending}", *FRESH], "pipes": pipes}, folder, 3)
        print(f"100,000 exchanges, .{ending}: judge {times['judge']}, two pipes {times['pipes']}")
        print(f"  ratio: {times['judge'].seconds / times['pipes'].seconds:.2f}")


def scaling(folder: Path) -> None:
    problems = {n: coins_problem(folder / str(n), n, ["one_row.py"]) for n in (500, 5000)}
    times = race({str(n): [*JUDGE, "-C", path, *FRESH] for n, path in problems.items()}, folder)
    print(f"500 cases: {times['500']}\n5,000 cases: {times['5000']}")
    print(f"  ratio: {times['5000'].seconds / times['500'].seconds:.1f}")


def rerun(folder: Path) -> None:
    for name in ("cases", "solutions", "generators"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "judge.yaml", folder)
    print(f"The coins problem, first run: {run_once(JUDGE, folder):.1f} s")
    times = race({"unchanged rerun": JUDGE, "bare Python": [sys.executable, "-c", ""]}, folder, 9)
    print("".join(f"  {name}: {time}\n" for name, time in times.items()), end="")


def sandbox(folder: Path) -> None:
    coins_problem(folder, 500, ["one_row.py", "rolling.cpp"])
    for name in ("one_row.py", "rolling.cpp"):
        plain = [*JUDGE, name, *FRESH]
        times = race({"plain": plain, "sandbox": [*plain, "--sandbox"]}, folder)
        print(f"{name}, 500 cases: unconfined {times['plain']}, sandbox {times['sandbox']}")
        print(f"  ratio: {times['sandbox'].seconds / times['plain'].seconds:.2f}")


def classroom(folder: Path) -> None:
    coins_problem(folder, 50, [])
    source = (ROOT / "solutions/linear.py").read_text()
    for number in range(200):
        (folder / f"solutions/student_{number}.py").write_text(f"{source}# Copy {number}.\n")
    plain = [*JUDGE, *FRESH, "--csv", "marks.csv"]
    for name, command in (("unconfined", plain), ("sandbox", [*plain, "--sandbox"])):
        first_s, again_s = (run_once(command, folder) for _ in range(2))
        print(f"200 solutions on 50 cases, {name}: {first_s:.1f} s; {again_s:.1f} s once built")


PARTS = (start, python, cpp, edit, java, java_peak, large, huge)
PARTS += (interactive, scaling, rerun, sandbox, classroom)
if __name__ == "__main__":
    by_name = {part.__name__: part for part in PARTS}
    if unknown := set(sys.argv[1:]) - by_name.keys():
        sys.exit(f"unknown: {', '.join(unknown)}. The parts are {', '.join(by_name)}.")
    for chosen in sys.argv[1:] or by_name:
        with tempfile.TemporaryDirectory() as scratch:
            by_name[chosen](Path(scratch))
