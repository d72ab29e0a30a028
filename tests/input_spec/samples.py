"""Specs that between them use the whole language."""

import textwrap
from pathlib import Path

import yaml

from cpjudge.input_spec import parse_spec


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


ORIGINAL = {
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


def rows(fields, **options):
    return lines("n: int 1..2*10^5", f"{{repeat: n, lines: [{{{fields}}}]}}", **options)


# Long repeats, arrays and graphs are drawn by other code than short ones.
LARGE = {
    "ranges": rows("l: int 1..n, r: int l..n, x: int -10^18..10^18"),
    "strict ranges": rows("l: int 0..n, r: int l+1..n", require="sum(r - l) >= 1"),
    "unequal pairs": rows("u: int 0..n, v: int 0..n", require="u != v"),
    "points": rows("x: int -10^9..10^9, y: int 0..1"),
    "named rows": rows("s: 'string[1..3] a-z', x: float 0..9"),
    "mixed queries": lines(
        "n: int 1..2*10^5",
        "{repeat: n, lines: [one_of: [{op: word 1, i: int 1..n}, "
        "{op: word 2, l: int 1..n, r: int l..n}]]}",
    ),
    "wide values": lines("n: int 1..10^6", "a: int[n] -10^18..10^18", "p: permutation[n]"),
    "large tree": lines("n: int 1..2*10^5", "e: tree[n] weights 1..10^9"),
    "large graph": lines("{n: int 2..2000, m: int 1..3000}", "e: graph[n, m] directed simple"),
}


def repeated(fields, require="", **options):
    return lines(
        "n: int 1..40", f"{{repeat: n, lines: [{{{fields}}}]}}", require=require, **options
    )


def array(declaration, *require):
    return lines("n: int 2..40", f"a: {declaration}", require=", ".join(map(repr, require)))


def routed(flags):
    return lines(
        "{n: int 1..40, m: int 0..90, s: int 1..n, t: int 1..n}", f"e: graph[n, m] {flags}"
    )


NEWER = {
    "names": lines("{n: int 0..30, s: 'string[n, 1..5] ab distinct', k: int 1..9}"),
    "sorted names": lines("s: string[1..30, 3] a-z sorted", size="s"),
    "notes": array("pattern[n] [A-G]#?[0-9] distinct"),
    "times": repeated(r"t: 'pattern ([01]\d|2[0-3]):[0-5]\d increasing'"),
    "menus": repeated("k: int 1..9, name: 'text[1..20] a-z'", "distinct(name)"),
    "fixed text": array("text[n]"),
    "no count": lines("{k: int 1..9, a: 'int[0..30] 1..99 distinct', end: word 0}", size="a"),
    "to the end": lines("{repeat: 1..30, lines: [{a: int 0..9, b: int 0..9}]}", size="lines"),
    "sentinel": lines(
        "{repeat: 0..5, until: 0, lines: [n: int 0..30, a: 'int[n] 0..9']}", "q: int 1..9"
    ),
    "lists": lines("{repeat: 1..9, lines: [a: 'int[0..9] 0..9']}", size="lines"),
    "places": repeated("x: int 0..6, y: int -3..3, kind: int 1..2", "'distinct(x, y)'"),
    "pairs": repeated("u: int 1..20, v: int u+1..20", "'distinct(u, v)', 'sorted(u, v)'"),
    "falling": repeated("t: int 1..n distinct, x: float 0..9", "sorted(-x)"),
    "intervals": repeated("l: int 1..200, r: int l+1..200", "'disjoint(l, r)'"),
    "meetings": repeated("s: int 0..99 sorted, d: int 1..9", "'disjoint(s, s + d - 1)'"),
    "deletions": lines(
        "{n: int 1..40, m: int 1..9}",
        "{repeat: n, lines: [one_of: [{op: word 1, x: int 1..m distinct}, "
        "{op: word 2, x: int 1..n}]]}",
    ),
    "numbered": lines(
        "n: int 1..30",
        "k: int[n] 0..4",
        "{repeat: n, index: i, lines: [{p: int 0..i-1, row: 'int[k[i]] 1..9'}]}",
    ),
    "derangement": array("permutation[n]", "a[i] != i"),
    "below index": array("int[n] 0..99", "a[i] <= i", "a[i] != a[i + 1]", "a[1] != 0"),
    "two arrays": lines(
        "n: int 1..30", "a: int[n] 1..50", "b: int[n] 1..50", require="'a[i] <= b[i]'"
    ),
    "walls": lines(
        "{n: int 3..12, m: int 3..12}",
        "g: grid[n, m] .#S",
        require="""'g[i][j] == "#" or (1 < i < n and 1 < j < m)', 'count(g, "S") == 1'""",
    ),
    "one door": lines(
        "{n: int 3..12, m: int 3..12}",
        "g: grid[n, m] .#P",
        require="""'count(g[i][j] != "#" and not (1 < i < n and 1 < j < m)) == 1',
            'count(g, "P") >= 1'""",
    ),
    "counted": array("int[n] -9..99", "count(a[i] < 0) >= 1", "count(a[i] > a[i + 1]) < 4"),
    "symmetric": array("int[n, n] 0..9", "a[i][j] == a[j][i]", "a[i][i] == 0"),
    "primes": lines(
        "{n: int 1..25, p: int 2..10^18 prime, c: int 4..99}",
        "a: int[n] 1..100 prime increasing",
        require="not prime(c)",
    ),
    "from 0": lines(
        "n: int 1..40",
        "p: permutation[n] from 0",
        "up: parents[n] from 0",
        "e: tree[n] from 0 u < v weights 1..9",
        "v: int 0..n-1",
    ),
    "no loops": graph("no loops from 0"),
    "no repeats": graph("no repeats directed"),
    "numbered dag": graph("directed u < v simple path 1 to n"),
    "route": routed("directed path s to t weights 1..9"),
    "forest route": routed("acyclic path s to t"),
    "dag route": routed("directed u<v connected path s to t"),
    "rooted": routed("directed acyclic simple path s to all"),
    "drained": graph("directed u < v path all to n"),
    "strong": graph("directed simple path all to all"),
}
SPECS = ORIGINAL | NEWER
