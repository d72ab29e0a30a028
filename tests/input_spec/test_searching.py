"""The draws that a search uses: extremes together, and structures."""

import heapq
import itertools
import math

import pytest

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError
from cpjudge.input_spec import draw_input, literals_in, nearest_size, validate, with_literals
from cpjudge.input_spec.draw.attempt import TooMuchWork
from cpjudge.input_spec.walk import Walk
from tests.input_spec.samples import LARGE, NEWER, ORIGINAL, lines, rows

SPECS = ORIGINAL | NEWER | LARGE


def draws(spec, size, count):
    return (draw_input(spec, seed, size, "varied") for seed in range(count))


def numbers(data):
    return [list(map(int, line.split())) for line in data.splitlines()]


@pytest.mark.parametrize("name", SPECS)
def test_what_a_search_draws_is_valid_repeatable_and_of_the_size_asked(name):
    spec = SPECS[name]
    for size, count in [(1, 4), (5, 20), (13, 12), (260, 8 * (name in LARGE))]:
        for data in draws(spec, size, count):
            assert validate(spec, Blob(data)) == (spec.size and nearest_size(spec, size))
    assert list(draws(spec, 9, 2)) == list(draws(spec, 9, 2))


def shortest_paths(data):
    """Their length and their count, from the first vertex to the last."""
    (n, _), *edges = numbers(data)
    leaving = {u: [] for u in range(1, n + 1)}
    for u, v, weight in edges:
        leaving[u].append((v, weight))
        leaving[v].append((u, weight))
    distance, ways, queue = {}, dict.fromkeys(leaving, 0), [(0, 1, 0)]
    while queue:
        length, u, before = heapq.heappop(queue)
        if u not in distance:
            distance[u] = length
            for v, weight in leaving[u]:
                heapq.heappush(queue, (length + weight, v, u))
        if distance[u] == length:
            ways[u] += ways.get(before, 1)
    return distance.get(n, 0), ways[n]


ROADS = {
    "connected": "e: graph[n, m] simple connected weights 1..10^9",
    "any": "e: graph[n, m] weights 1..10^9",
    "rows": "{repeat: m, lines: [{u: int 1..n, v: int 1..n, w: int 1..10^9}]}",
}


@pytest.mark.parametrize("name", ROADS)
def test_a_shortest_path_passes_half_the_greatest_distance_and_paths_multiply(name):
    spec = lines("{n: int 2..500, m: int 1..2000}", ROADS[name])
    lengths, counts = zip(*map(shortest_paths, draws(spec, 500, 100)), strict=True)
    assert max(lengths) > 499 * 10**9 // 2
    assert max(counts) > 2**64


def test_values_gather_in_a_narrow_band_far_from_the_bounds():
    arrays = (numbers(d)[1] for d in draws(lines("n: int 1..99", "a: int[n] 1..10^9"), 30, 900))
    bands = {len(str(a[0])) for a in arrays if 0 < max(a) - min(a) <= 100}
    assert len(bands & {4, 5, 6, 7}) >= 2


def test_values_share_a_factor_and_a_budget_fits_some_of_them_exactly():
    spec = lines("n: int 1..99", "a: int[n] 1..10^9", "k: int 1..10^12")
    inputs = [(a, k) for _, a, [k] in map(numbers, draws(spec, 8, 600)) if len(set(a)) > 4]
    assert any(math.gcd(*a) > 100 for a, _ in inputs)
    assert any(k in itertools.accumulate(a) and k > max(a) > 1000 for a, k in inputs)


def test_a_grid_holds_a_winding_corridor():
    spec = lines("n: int 1..9", "g: grid[n, 4] .#")
    assert b"5\n....\n###.\n....\n.###\n....\n" in draws(spec, 5, 1500)


def test_rows_that_columns_cannot_give_are_drawn_one_by_one():
    spec = rows("a: int 1..10^9, b: int 1..10^9", require="a + b == 10^9")
    for data in draws(spec, 210, 3):
        assert validate(spec, Blob(data)) == 210


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ("u: int 1..25, v: int u..25", "distinct(u, v)"),  # Every such pair is needed.
        ("t: int 1..325, x: int 0..4", "increasing(t)"),
        ("a: int 1..400 distinct, b: int 1..10^9 sorted", "a != b"),
    ],
)
def test_many_rows_under_a_rule_are_drawn_by_columns(monkeypatch, fields, rule):
    spec = rows(fields, require=repr(rule))
    nearest_size(spec, 325, math.inf)
    passes, body = itertools.count(), Walk.body
    monkeypatch.setattr(Walk, "body", lambda *given: (next(passes), body(*given))[1])
    drawn = list(draws(spec, 325, 6))
    assert next(passes) < 325
    monkeypatch.undo()
    assert [validate(spec, Blob(data)) for data in drawn] == [325] * 6


def test_a_search_draws_a_varied_symmetric_matrix():
    spec = lines("n: int 1..99", "d: int[n, n] 0..10^9", require="'d[i][j] == d[j][i]'")
    _, *matrix = numbers(draw_input(spec, 1, 30, "uniform"))
    assert matrix == list(map(list, zip(*matrix, strict=True)))
    assert len({cell for row in matrix for cell in row}) > 400


def test_a_number_that_bounds_a_few_indices_is_mostly_small():
    spec = lines("{top: int 1..10^9, n: int 1..99}", "a: int[n] 1..top")
    tops = sorted(numbers(data)[0][0] for data in draws(spec, 5, 100))
    assert tops[70] <= 31 < 10**8 < tops[-1]


@pytest.mark.parametrize("limit", ["sum(x) <= 2*10^5", "sum(x) == 2*10^5"])
def test_a_column_is_brought_to_the_limit_on_its_sum(limit):
    spec = rows("x: int 1..10^6, y: int 1..9", require=limit)
    sums = [sum(x for x, _ in numbers(data)[1:]) for data in draws(spec, 1100, 8)]
    assert max(sums) == 2 * 10**5
    assert "<" in limit or min(sums) == 2 * 10**5


def test_a_long_permutation_is_well_mixed():
    spec = lines("n: int 1..10^5", "p: permutation[n]")
    _, p = numbers(draw_input(spec, 0, 10**4, "uniform"))
    assert sorted(p) == list(range(1, 10**4 + 1))
    assert 4500 < sum(a < b for a, b in itertools.pairwise(p)) < 5500
    assert len({b - a for a, b in itertools.pairwise(p)}) > 3000


def test_a_number_falls_where_a_square_root_rounds_wrongly():
    found = (int(data) for data in draws(lines("n: int 1..10^18"), None, 1500))
    assert any(int(math.sqrt(8 * n + 1)) != math.isqrt(8 * n + 1) for n in found)


def test_a_short_input_that_cannot_be_drawn_costs_a_search_little(monkeypatch):
    spec = rows("x: int 0..9, y: int x..9", require="'distinct(x, y)'")
    passes, body = itertools.count(), Walk.body
    monkeypatch.setattr(Walk, "body", lambda *given: (next(passes), body(*given))[1])
    with pytest.raises(ProblemError, match="distinct"):
        draw_input(spec, 1, 100, "varied")
    assert 100 < next(passes) < 15_000


@pytest.mark.parametrize(
    "spec",
    [
        lines("n: int 1..9", "a: int[10^5] 1..9"),
        lines("n: int 1..9", "a: int 1..10^9", "b: int 1..10^9", require="a * b == 10^9 + 11"),
    ],
)
def test_a_draw_gives_up_early_if_it_needs_more_work_than_allowed(spec):
    with pytest.raises(TooMuchWork):
        draw_input(spec, 1, 5, "uniform", most_work=20_000)


def test_words_and_numbers_from_a_source_reach_valid_inputs():
    spec = lines("n: int 1..10^6", "s: text[1..20] a-z", "t: string[9] a-z")
    literals = literals_in(spec, [b"if s == 'pea soup' or 'kiwi' in t or n == 1024: print('YES')"])
    assert literals == ((b"pea soup", b"kiwi"), (1024,))
    inputs = [with_literals(spec, b"1\nab\nzzzzzzzzz\n", literals, seed) for seed in range(400)]
    assert all(validate(spec, Blob(data)) for data in inputs)
    numbers, lines_of_text, strings = zip(*(data.splitlines() for data in inputs), strict=True)
    assert b"1024" in numbers
    assert b"pea soup" in lines_of_text
    assert b"zzkiwizzz" in strings
