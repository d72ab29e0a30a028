"""Specs that between them use the whole language."""

import textwrap
from pathlib import Path

import yaml

from cpjudge.spec import parse_spec


def spec_of(text):
    top = {key.value: node for key, node in yaml.compose(textwrap.dedent(text)).value}
    return parse_spec(Path("judge.yaml"), top["input"], top.get("require"), top.get("size"))


def lines(*items, require="", size=""):
    """A spec with these flow mappings, less their braces, as its lines."""
    text = "input:\n" + "".join(f"  - {item}\n" for item in items)
    return spec_of(
        text + f"require: [{require}]\n" * bool(require) + f"size: {size}\n" * bool(size)
    )


COINS = lines("n: int 1..500", "coins: int[n] 1..10^5")
CONTRACT = spec_of("""
    input:
      - n: int 2..1000
        k: int 1..n
      - a: int[n] -10^9..10^9 distinct    # or sorted
      - s: string[n] a-z
      - p: permutation[n]
      - edges: tree[n]
      - repeat: k
        lines:
          - l: int 1..n
            r: int l..n
    require:
      - n % 2 == 0
""")
TESTS = spec_of("""
    input:
      - t: int 1..3000
      - repeat: t
        lines:
          - n: int 1..2000
          - a: int[n] 0..10^18 sorted
    require:
      - sum(n) <= 2000
""")
QUERIES = spec_of("""
    input:
      - {n: int 1..100, q: int 0..100}
      - parent: parents[n]
      - repeat: q
        lines:
          - one_of:
              - {op: word set add, i: int 1..n, x: float -1..1}
              - {op: word ask, l: int 1..n, r: int 1..n}
    require: [l <= r]
""")


def graph(flags):
    return lines("{n: int 1..300, m: int 0..1000}", f"e: graph[n, m] {flags}")


SPECS = {
    "coins": COINS,
    "contract": CONTRACT,
    "tests": TESTS,
    "queries": QUERIES,
    "floats": lines(
        "n: int 0..50", "x: float[n] -1.5..2e3 decimals 2 distinct", "y: float 1e-9..1"
    ),
    "grid": lines(
        "{n: int 1..60, m: int 2..60}",
        "g: grid[n, m] .#SE",
        require="""n * m <= 200, "count(g, 'S') == 1", "count(g, 'E') == 1" """,
    ),
    "matrix": lines("{n: int 0..30, m: int 0..30}", "a: int[n][m] -5..1000 distinct"),
    "strings": lines(
        "t: int 1..50",
        "{repeat: t, lines: [{s: 'string[1..80] ()', c: char A-C}]}",
        require="sum(len(s)) <= 100",
        size="s",
    ),
    "sums": lines(
        "{n: int 1..80, total: int 1..500}",
        "a: int[2*n] 1..99",
        "k: int min(a)..max(a)",
        require="sum(a) == total",
    ),
    "numbers": lines(
        "{a: int -10^9..10^9, b: int -10^9..10^9, c: int 1..10^18}",
        require="a + b == 77, c % 97 == 3",
    ),
    "size last": lines("{m: int 1..400, n: int 1..m}", "w: word[n] yes no"),
    "weighted tree": lines("n: int 1..300", "e: tree[n] weights -5..10^9 distinct"),
    "multigraph": graph(""),
    "simple": graph("simple"),
    "connected": graph("simple connected weights 1..9"),
    "forest": graph("acyclic"),
    "digraph": graph("directed simple connected"),
    "dag": graph("directed acyclic simple"),
    "multi dag": graph("directed acyclic connected"),
}
