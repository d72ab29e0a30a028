"""What `--cluster` costs, what a second worker gives, and what would limit a hundred.

The scheduler and the workers run on loopback, so they share this machine's cores with the judge.
"""

from __future__ import annotations

import contextlib
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from harness import JUDGE, ROOT, coins_problem, peak_memory_mib, race

sys.path.insert(0, str(ROOT))

from cpjudge.blob import Blob
from cpjudge.execution.builds import Settings
from cpjudge.judging.cluster.runner import ClusterRunner
from tests.judging import tasks
from tests.judging.clusters import Cluster

SMALL_CASES = 2000
LONG_CASES = 40
TASKS = 500
CONTENT_MIB = 128
WORKERS = 100
REPEATS = 3


def whole_commands(scratch: Path, address: str) -> None:
    """Each worker has one thread, so `-j` chooses between one worker and two."""
    problems = {
        "1 case": coins_problem(scratch / "one", 1, ["linear.py"]),
        f"{SMALL_CASES} small cases": coins_problem(scratch / "small", SMALL_CASES, ["linear.py"]),
        f"{LONG_CASES} long cases": coins_problem(scratch / "long", LONG_CASES, ["linear.py"]),
    }
    slow = scratch / "long" / "solutions" / "linear.py"
    slow.write_text(f"{slow.read_text()}\nsum(range(6_000_000))\n")
    run = [*JUDGE, "--no-cache"]
    commands = {
        "local, 1 core": [*run, "-j", 1],
        "local, 2 cores": [*run, "-j", 2],
        "1 worker": [*run, "-j", 1, "--cluster", address],
        "2 workers": [*run, "-j", 2, "--cluster", address],
    }
    times = []
    for title, folder in problems.items():
        timings = race(commands, folder, REPEATS)
        print(f"{title}, whole command")
        for name, timing in timings.items():
            print(f"  {name:<16}{timing}")
        times.append({name: timing.seconds for name, timing in timings.items()})
    start, small, long = times
    print(f"extra start-up: {start['1 worker'] - start['local, 1 core']:.2f} s")
    job_ms = {name: 1000 * (small[name] - start[name]) / (SMALL_CASES - 1) for name in commands}
    local_ms, remote_ms = job_ms["local, 1 core"], job_ms["1 worker"]
    print(
        f"a small job: {local_ms:.2f} ms locally and {remote_ms:.2f} ms on a worker, an overhead "
        f"of {remote_ms - local_ms:.2f} ms ({remote_ms / local_ms:.2f} times)"
    )
    for title, whole in (("small", small), ("long", long)):
        net = {name: whole[name] - start[name] for name in commands}
        print(
            f"one worker to two, {title} cases: {whole['1 worker'] / whole['2 workers']:.2f}, "
            f"or {net['1 worker'] / net['2 workers']:.2f} without start-up (one local core to two: "
            f"{net['local, 1 core'] / net['local, 2 cores']:.2f})"
        )


def cost(work: Callable[[], object], scheduler: psutil.Process) -> tuple[float, float, float]:
    """Seconds on the clock, of the judge's CPU, and of the scheduler's."""

    def now() -> tuple[float, float, float]:
        return time.perf_counter(), time.process_time(), sum(scheduler.cpu_times()[:2])

    before = now()
    work()
    wall_s, judge_s, scheduler_s = (b - a for a, b in zip(before, now(), strict=True))
    return wall_s, judge_s, scheduler_s


def shared_parts(cluster: Cluster) -> None:
    """The judge and the scheduler each do their part on one core, however many workers wait."""
    scheduler = psutil.Process(cluster.scheduler.process.pid)
    with contextlib.closing(ClusterRunner(cluster.address, Settings())) as runner:

        def echo(count: int) -> None:
            for future in [runner.submit(tasks.echo, number) for number in range(count)]:
                future.result()

        echo(20)
        trip_s = statistics.median(cost(lambda: echo(1), scheduler)[0] for _ in range(100))
        _, judge_s, scheduler_s = (s / TASKS for s in cost(lambda: echo(TASKS), scheduler))
        blob = Blob.of_chunks(os.urandom(1 << 20) for _ in range(CONTENT_MIB))
        assert blob.digest
        sending = cost(lambda: runner.submit(tasks.echo, blob).result(), scheduler)
    print(
        f"an empty task: {1000 * trip_s:.1f} ms there and back; CPU of {1000 * judge_s:.2f} ms in "
        f"the judge and {1000 * scheduler_s:.2f} ms in the scheduler"
    )
    busiest_s = max(judge_s, scheduler_s)
    print(
        f"so at most {1 / busiest_s:.0f} tasks a second: to keep {WORKERS} threads busy, a task "
        f"must last {WORKERS * busiest_s:.2f} s, or {1000 * WORKERS * busiest_s / 32:.0f} ms a job "
        "in full batches of 32"
    )
    mib_s = max(sending[1:]) / CONTENT_MIB
    print(
        f"content: {CONTENT_MIB / sending[0]:.0f} MiB/s to one worker; by CPU at most "
        f"{1 / mib_s:.0f} MiB/s in all, so 100 MiB that {WORKERS} workers each need takes "
        f"{100 * WORKERS * mib_s:.0f} s, or {100 * WORKERS * 2**23 / 1e9:.0f} s at 1 Gbit/s"
    )


def large_outputs(scratch: Path, address: str) -> None:
    folder = coins_problem(scratch / "flood", 8, [])
    (folder / "judge.yaml").write_text("limits: {output: 64}\n")
    for name, mib in (("quiet", 0), ("loud", 48)):
        source = f"# judge: expect WA\nprint(input(), input(), '1 ' * ({mib} << 19))\n"
        (folder / "solutions" / f"{name}.py").write_text(source)
        peak = peak_memory_mib([name, "--no-cache", "--cluster", address], folder)
        print(f"the judge's peak memory with 8 wrong outputs of {mib} MiB: {peak:.0f} MiB")


def main() -> None:
    with tempfile.TemporaryDirectory() as name, Cluster(Path(name), ROOT) as cluster:
        cluster.add_worker()
        cluster.add_worker()
        whole_commands(Path(name), cluster.ready().address)
        shared_parts(cluster)
        large_outputs(Path(name), cluster.address)


if __name__ == "__main__":
    main()
