"""Drawing and validating a large input, against a plain Python generator that only prints one.

    python benchmarks/spec_speed.py

Both run in this process and take turns, so neither pays for starting Python. The times are CPU
time, and means over the seeds, since the spec draws another shape for each.
"""

from __future__ import annotations

import io
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

import yaml

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from cpjudge.blob import Blob
from cpjudge.input_spec import draw_input, parse_spec, validate

N = 200_000
SEEDS = 16


def ranges(out: io.StringIO) -> None:
    print(N, file=out)
    for _ in range(N):
        left = random.randint(1, N)
        print(left, random.randint(left, N), random.randint(1, 10**9), file=out)


def two_kinds(out: io.StringIO) -> None:
    print(N, file=out)
    for _ in range(N):
        left = random.randint(1, N)
        if random.random() < 0.5:
            print(1, left, random.randint(1, 10**9), file=out)
        else:
            print(2, left, random.randint(left, N), file=out)


def tree(out: io.StringIO) -> None:
    """Unlike the spec, it neither relabels the vertices nor shuffles the edges."""
    print(N, file=out)
    for vertex in range(2, N + 1):
        print(random.randint(1, vertex - 1), vertex, random.randint(1, 10**9), file=out)


def shuffled_tree(out: io.StringIO) -> None:
    labels = random.sample(range(1, N + 1), N)
    edges = [(labels[random.randrange(vertex)], labels[vertex]) for vertex in range(1, N)]
    random.shuffle(edges)
    print(N, file=out)
    for u, v in edges:
        print(u, v, random.randint(1, 10**9), file=out)


WORK: dict[str, tuple[str, Callable[[io.StringIO], None]]] = {
    "queries l r x": ("{repeat: n, lines: [{l: int 1..n, r: int l..n, x: int 1..10^9}]}", ranges),
    "queries of two kinds": (
        "{repeat: n, lines: [one_of: [{op: word 1, i: int 1..n, x: int 1..10^9}, "
        "{op: word 2, l: int 1..n, r: int l..n}]]}",
        two_kinds,
    ),
    "weighted tree, shuffled script": ("{edges: 'tree[n] weights 1..10^9'}", shuffled_tree),
    "weighted tree, ordered script": ("{edges: 'tree[n] weights 1..10^9'}", tree),
}


def main() -> None:
    print("| input | draw | validate | script | judge / script |")
    for name, (item, script) in WORK.items():
        node = yaml.compose(f"[n: int 1..{N}, {item}]")
        spec = parse_spec(Path(name), node, None, None)
        draw_s = check_s = script_s = 0.0
        for seed in range(SEEDS):
            started = time.process_time()
            data = draw_input(spec, seed, N, "varied")
            drawn = time.process_time()
            validate(spec, Blob(data))
            checked = time.process_time()
            script(io.StringIO())
            draw_s += drawn - started
            check_s += checked - drawn
            script_s += time.process_time() - checked
        times = " | ".join(f"{total / SEEDS:.2f} s" for total in (draw_s, check_s, script_s))
        print(f"| {name} | {times} | {(draw_s + check_s) / script_s:.2f} |", flush=True)


if __name__ == "__main__":
    main()
