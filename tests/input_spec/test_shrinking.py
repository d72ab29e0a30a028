import collections
import itertools
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpjudge.blob import Blob
from cpjudge.input_spec import draw_input, shrink_input, validate
from tests.input_spec.samples import COINS, SPECS, TESTS, graph, lines

TREE = lines("n: int 1..99", "e: tree[n]")


def shrunk(spec, data, fails, ahead=1, **options):
    def first_failing(inputs):
        while batch := list(itertools.islice(inputs, ahead)):
            for each in batch:
                validate(spec, Blob(each))
                if fails(each):
                    return each
        return None

    assert fails(data)
    return shrink_input(spec, data, first_failing, **options)


def numbers(data):
    return list(map(int, data.split()))


def first_drawn(spec, size, fails, start=0):
    return next(
        filter(fails, (draw_input(spec, seed, size) for seed in range(start, start + 5000)))
    )


def most_often(values):
    return max(collections.Counter(values).values(), default=0)


# One spec for each kind of field and repeat. The others are left to the long run.
EACH_KIND = {"contract", "queries", "floats", "grid", "strings", "connected", "names", "sentinel"}
EACH_KIND |= {"menus", "times", "numbered", "from 0", "primes", "route"}


@pytest.mark.parametrize(
    "name", [n if n in EACH_KIND else pytest.param(n, marks=pytest.mark.long) for n in SPECS]
)
@settings(max_examples=2)
@given(seed=st.integers(0, 10**6), size=st.integers(2, 5))
def test_every_candidate_is_valid_and_reading_ahead_changes_nothing(name, seed, size):
    spec = SPECS[name]
    data = draw_input(spec, seed, size)

    def fails(each):
        return each == data or (zlib.crc32(each) % 3 == 0 and len(each) * 3 > len(data))

    result = shrunk(spec, data, fails, redraws=10)
    assert fails(result)
    assert abs(validate(spec, Blob(result))) <= abs(validate(spec, Blob(data)))
    assert result == shrunk(spec, data, fails, ahead=7, redraws=10)


@pytest.mark.parametrize(
    ("spec", "fails", "least"),
    [
        (COINS, lambda v: max(v[1:]) >= 31337, [1, 31337]),
        (COINS, lambda v: v[0] > 17 and v[0] % 2 == 0, [18] + [1] * 18),
        (COINS, lambda v: most_often(x for x in v[1:] if x > 700) > 2, [3, 701, 701, 701]),
        (COINS, lambda v: sum(v[1:]) > 250_000, [3, 50_001, 10**5, 10**5]),
        (COINS, lambda v: any(a - b == 9 for a, b in itertools.pairwise(v[1:])), [2, 10, 1]),
        (TESTS, lambda v: v[0] > 1 and max(v) > 10**12, [2, 1, 0, 1, 10**12 + 1]),
        (TREE, lambda v: most_often(v[1:]) > 2, [4, 1, 2, 1, 3, 1, 4]),
        (graph("simple connected"), lambda v: v[1] >= v[0], [3, 3, 1, 2, 1, 3, 2, 3]),
        (graph("weights 1..99"), lambda v: 99 in v[4::3], [1, 1, 1, 1, 99]),
        (
            lines("n: int 1..99", "p: permutation[n]"),
            lambda v: any(a > b > c for a, b, c in itertools.combinations(v[1:], 3)),
            [3, 3, 2, 1],
        ),
        (
            lines("n: int 1..99", "a: int[n] 0..99", "i: int 1..n"),
            lambda v: v[v[-1]] > 50,
            [1, 51, 1],
        ),
        (
            lines("{n: int 1..30, m: int 1..30}", "a: int[n, m] -99..99"),
            lambda v: min(v) < -7,
            [1, 1, -8],
        ),
    ],
)
def test_edits_alone_reach_the_least_input(spec, fails, least):
    def failing(data):
        return fails(numbers(data))

    for start in (0, 5000):
        data = first_drawn(spec, 24, failing, start)
        assert numbers(shrunk(spec, data, failing, redraws=0)) == least


@pytest.mark.parametrize(
    ("name", "fails", "least"),
    [
        ("names", lambda data: b"bb" in data, "1 bb 1"),
        ("notes", lambda data: b"#" in data, "2\nA0 A#0"),
        ("menus", lambda data: any(row.count(b" ") > 1 for row in data.split(b"\n")), "1\n1 a a"),
        ("no count", lambda data: max(numbers(data)) > 50, "1 51 0"),
        ("to the end", lambda data: numbers(data)[1::2].count(7) > 1, "0 7\n0 7"),
        ("sentinel", lambda data: 5 in numbers(data)[1:-1], "1\n5\n0\n1"),
        ("intervals", lambda data: numbers(data)[0] > 1, "2\n1 2\n3 4"),
        ("derangement", lambda data: numbers(data)[0] > 2, "3\n2 3 1"),
        ("primes", lambda data: numbers(data)[1] > 1000, "1 1009 4\n2"),
        ("from 0", lambda data: numbers(data)[0] > 2, "3\n0 1 2\n0 0\n0 1 1\n0 2 1\n0"),
        ("strong", lambda data: numbers(data)[0] > 1, "2 2\n1 2\n2 1"),
    ],
)
def test_every_kind_of_input_shrinks_to_its_least(name, fails, least):
    data = first_drawn(SPECS[name], 9, fails)
    assert shrunk(SPECS[name], data, fails, redraws=20).decode() == least + "\n"


def test_two_values_fall_together_when_their_difference_matters():
    def fails(data):
        x, y, z = numbers(data)
        return x - y == 5 and z == 2

    spec = lines("{x: int 1..999, y: int 1..999, z: int 1..999}", size="z")
    assert shrunk(spec, b"905 900 2\n", fails, redraws=0) == b"6 1 2\n"


def test_floats_become_round():
    spec = lines("x: float 0..100")
    assert shrunk(spec, b"73.918273645\n", lambda data: float(data) > 41.5) == b"42.0\n"


def greedy_is_wrong(data):
    coins = numbers(data)[1:]
    best = greedy = coins
    for width in range(1, len(coins)):
        ends = list(enumerate(zip(coins, coins[width:], strict=False)))
        best = [max(a - best[i + 1], b - best[i]) for i, (a, b) in ends]
        greedy = [a - greedy[i + 1] if a >= b else b - greedy[i] for i, (a, b) in ends]
    return best != greedy


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.integers(4, 30))
def test_greedy_on_coins_shrinks_to_four_coins_none_above_four(seed, size):
    data = first_drawn(COINS, size, greedy_is_wrong, seed)
    count, *coins = numbers(shrunk(COINS, data, greedy_is_wrong))
    assert count == 4
    assert max(coins) <= 4


def test_stopping_keeps_the_best_so_far():
    failures = []

    def fails(data):
        failures.extend([data] * (max(numbers(data)) > 999))
        return max(numbers(data)) > 999

    data = first_drawn(COINS, 200, fails)
    result = shrunk(COINS, data, fails, stop=lambda: len(failures) >= 3)
    assert result == failures[-1]
    assert len(result) < len(data)


def test_sorting_leads_on_where_no_removal_does():
    def fails(data):
        """Whether a search that never steps back in the text misses the word."""
        text, word = data.split()[2:]
        matched = 0
        for letter in text:
            matched = matched + 1 if letter == word[matched] else int(letter == word[0])
            if matched == len(word):
                return False
        return word in text

    spec = lines("{n: int 1..9, m: int 1..n}", "s: string[n] a-z", "word: string[m] a-z")
    assert shrunk(spec, b"6 4\nababaa\nabaa\n", fails, redraws=0) == b"4 3\naaab\naab\n"


def test_letters_are_renamed_in_order_of_appearance():
    spec = lines("s: string[4] a-z", "t: string[3] a-z")

    def fails(data):
        s, t = data.split()
        return s[0] == s[1] == s[2] != s[3] and s[1:] == t

    assert shrunk(spec, b"bbba\nbba\n", fails, redraws=0) == b"aaab\naab\n"


def test_countless_empty_lines_take_no_time():
    spec = lines(
        "n: int 0..10^18",
        "{repeat: n, lines: [a: 'int[0] 1..2']}",
        require="sum(len(a) + 1) == n",
    )
    data = b"%d\n" % 10**18
    assert validate(spec, Blob(data)) == 10**18
    assert shrunk(spec, data, data.__eq__) == data
