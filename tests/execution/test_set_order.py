import pytest

from cpjudge.execution.dependencies.set_order import may_show_hashes

HIDES = [
    "d = {'a': 1}\nfor k, v in d.items(): print(f'{k}')",
    "seen = set()\nseen.add(x)\nif x in seen and seen != {1}: print(len(seen))",
    "print(*sorted(set(a) | {x for x in b}, reverse=True), min(set(a).union(b)))",
    "class A:\n    def f(self):\n        self.s: set[str] = set()\n        self.s |= {x}",
]
SHOWS = [
    "print(*set(a))",
    "s = {x for x in a}\nt = s - u\nfor x in t: print(x)",
    "s = set(a)\nprint(s.pop())",
    "print(max(set(a), key=a.count))",
    "print(list(a.keys() & b.keys()))",
    "g = defaultdict(set)",
    "def f(): return {'a', 'b'}",
    "d[k] = set(a)",
    "print(hash(s) % 2)",
    "s = frozenset(a)\nprint(f'{s}')",
    "print((",
]


@pytest.mark.parametrize("source", HIDES + SHOWS)
def test_only_a_visible_order_counts(source):
    assert may_show_hashes([source.encode()]) == (source in SHOWS)


def test_a_set_is_followed_into_another_module():
    assert may_show_hashes([b"from _a import s as t\nprint(*t)", b"s = {'a', 'b'}"])
