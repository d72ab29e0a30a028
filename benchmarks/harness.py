"""What the benchmarks share: the judge's command, its peer, timing, and a coins problem."""

from __future__ import annotations

import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
JUDGE = [sys.executable, str(ROOT / "judge.py")]
PEER = "online-judge-tools==11.5.1"

# Every contender gets a plain user's settings.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
ENVIRONMENT["XDG_CONFIG_HOME"] = "/nonexistent"  # A person's own flags would change the figures.


class Timing(NamedTuple):
    seconds: float  # The median.
    least_s: float
    most_s: float

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s ({self.least_s:.3f} to {self.most_s:.3f})"


def oj() -> list[str]:
    """The peer's command, cut off from the network, since it checks for updates."""
    program = Path(os.environ.get("OJ") or ROOT / ".toolchains" / "oj" / "bin" / "oj")
    if not program.exists():
        subprocess.run([sys.executable, "-m", "venv", program.parent.parent], check=True)
        subprocess.run([program.with_name("pip"), "install", "-q", PEER, "setuptools"], check=True)
    return ["unshare", "-n" if os.geteuid() == 0 else "-rn", str(program)]


def run_once(command: Sequence[object], folder: Path, status: int = 0) -> float:
    """The wall time of a whole command, which must exit with `status`."""
    started = time.perf_counter()
    done = subprocess.run(
        [str(word) for word in command],
        cwd=folder,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    elapsed_s = time.perf_counter() - started
    if done.returncode != status:
        said = (done.stdout + done.stderr).decode(errors="replace")[-2000:]
        sys.exit(f"{command} exited with {done.returncode}:\n{said}")
    return elapsed_s


def race(
    commands: Mapping[str, Sequence[object]], folder: Path, repeats: int = 5
) -> dict[str, Timing]:
    """Time the commands in turn, after one warm-up each, so that drift falls on all alike."""
    rounds = [[run_once(each, folder) for each in commands.values()] for _ in range(repeats + 1)]
    return {
        name: Timing(statistics.median(times), min(times), max(times))
        for name, times in zip(commands, zip(*rounds[1:], strict=True), strict=True)
    }


def peak_memory_mib(arguments: Sequence[object], folder: Path) -> float:
    """The peak resident memory of the judge's own process while it runs `judge ARGUMENTS`."""
    script = (
        "import atexit, runpy, sys; sys.argv[:1] = []; "
        "atexit.register(lambda: print(open('/proc/self/status').read())); "
        "runpy.run_path(sys.argv[0], run_name='__main__')"
    )
    command = [sys.executable, "-c", script, JUDGE[1], *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, check=True)
    return int(done.stdout.rpartition(b"VmHWM:")[2].split()[0]) / 1024


def best_total(coins: Sequence[int]) -> int:
    lead = list(coins)
    for span in range(1, len(coins)):
        starts = range(len(coins) - span)
        lead = [max(coins[i] - lead[i + 1], coins[i + span] - lead[i]) for i in starts]
    return (sum(coins) + lead[0]) // 2


def coins_problem(folder: Path, cases: int, solutions: Sequence[str], most_coins: int = 12) -> Path:
    """The coins problem with `cases` distinct random `.in` and `.out` pairs, which oj reads too."""
    for name in ("cases", "solutions"):
        (folder / name).mkdir(parents=True)
    shutil.copy(ROOT / "judge.yaml", folder)
    for name in solutions:
        shutil.copy(ROOT / "solutions" / name, folder / "solutions")
    draw = random.Random(1)
    for number in range(cases):
        coins = [draw.randint(1, 100_000) for _ in range(draw.randint(2, most_coins))]
        (folder / f"cases/{number}.in").write_text(f"{len(coins)}\n{' '.join(map(str, coins))}\n")
        (folder / f"cases/{number}.out").write_text(f"{best_total(coins)}\n")
    return folder
