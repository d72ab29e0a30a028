import collections
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError
from cpjudge.input_spec import draw_input, size_range, unreached, validate
from tests.input_spec.samples import COINS, CONTRACT, SPECS, TESTS, graph, lines, spec_of
from tests.support import ROOT


@pytest.mark.parametrize("name", SPECS)
@settings(max_examples=15)
@given(
    seed=st.integers(),
    size=st.none() | st.integers(-2, 60),
    style=st.sampled_from(["stored", "uniform", "small"]),
)
def test_what_is_drawn_is_valid_repeatable_and_of_the_size_asked(name, seed, size, style):
    spec = SPECS[name]
    data = draw_input(spec, seed, size, style)
    found = validate(spec, Blob(data))
    assert data == draw_input(spec, seed, size, style)
    if size is not None:
        low, high = size_range(spec)
        odd = spec is CONTRACT and size > low and size % 2
        assert abs(found - max(low, min(high, size))) == odd


def test_another_process_draws_the_same_bytes():
    code = (
        "from tests.input_spec.samples import SPECS; from cpjudge.input_spec import draw_input\n"
        "print([draw_input(spec, seed, 8) for spec in SPECS.values() for seed in range(4)])"
    )
    drawn = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert drawn.strip() == str(
        [draw_input(s, seed, 8) for s in SPECS.values() for seed in range(4)]
    )


@pytest.mark.parametrize(
    ("spec", "sizes"),
    [
        (COINS, (1, 500)),
        (lines("n: int 1..999", require="n % 100 == 0"), (100, 900)),
        (lines("n: int 1..10^9", "a: int[n] 1..50 distinct"), (1, 50)),
        (lines("n: int 1..100", "k: int 3..n-1"), (4, 100)),
        (lines("{n: int 1..10^5, m: int 10..99}", require="n * m <= 5000"), (1, 500)),
        (lines("{n: int 1..100, m: int 6..20}", "e: graph[n, m] simple connected"), (4, 21)),
        (
            lines("t: int 5..9", "{repeat: t, lines: [n: int 1..99]}", require="sum(n) == 50"),
            (6, 46),
        ),
    ],
)
def test_the_least_and_greatest_size_are_real(spec, sizes):
    assert size_range(spec) == sizes
    for size in size_range(spec):
        assert validate(spec, Blob(draw_input(spec, 1, size))) == size


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (lines("n: int 1..10^9", require="n < 0"), "n < 0"),
        (lines("n: int 9..20", "a: int[n] 1..5 distinct"), "distinct"),
        (lines("n: int 5..9", "a: int[n] 1..5", require="sum(a) < 5"), r"sum\(a\) < 5"),
        (lines("n: int 1..3", "e: graph[n, 9] simple"), "simple"),
        (lines("n: int 10^9..10^9", "a: int[n] 1..2"), "limit of"),
    ],
)
def test_a_spec_that_cannot_be_met_gets_a_message(spec, words):
    with pytest.raises(ProblemError, match=words):
        draw_input(spec, 0, 5)


def test_draws_lean_on_what_breaks_programs():
    rows = [list(map(int, draw_input(COINS, seed, 12).split()))[1:] for seed in range(200)]
    varied = [row for row in rows if len(set(row)) > 6]
    assert [1] * 12 in rows
    assert [10**5] * 12 in rows
    assert any(row == sorted(row) for row in varied)
    assert any(row == sorted(row, reverse=True) for row in varied)
    assert any(set(row) == {1, 2, 3} for row in rows)
    tree = lines("n: int 2..99", "e: tree[n]")
    degrees = {
        max(collections.Counter(draw_input(tree, s, 30).split()[1:]).values()) for s in range(50)
    }
    assert {2, 29} <= degrees


def test_uniform_draws_do_not_lean():
    rows = [draw_input(COINS, seed, 12, "uniform").split()[1:] for seed in range(50)]
    assert all(len(set(row)) > 10 for row in rows)


def test_other_counts_stay_small_with_the_size_and_reach_their_bound_with_it():
    spec = lines("{n: int 1..1000, q: int 1..1000}", "a: int[n] 1..9", "b: int[q] 1..9")
    assert max(int(draw_input(spec, seed, 3).split()[1]) for seed in range(50)) <= 8
    assert max(int(draw_input(spec, seed, 1000).split()[1]) for seed in range(20)) == 1000


def test_beyond_passes_the_size_bound_only():
    assert len(draw_input(COINS, 1, 2000, "level").split()) == 2001
    assert draw_input(TESTS, 1, 5000, "level").split()[:2] == [b"1", b"5000"]
    assert draw_input(graph("connected"), 1, 4000, "level").split()[:2] == [b"4000", b"4000"]
    assert validate(COINS, Blob(draw_input(COINS, 1, 2000))) == 500


def test_unreached_bounds_are_listed():
    def texts(spec, *inputs):
        return [extreme.text for extreme in unreached(spec, map(Blob, inputs))]

    assert texts(COINS, b"1\n5\n", b"2\n1 7\n") == [
        "n never reaches 500",
        "coins never reaches 100000",
    ]
    spec = lines("{n: int 1..9, k: int 1..n-1}", require="n % 2 == 0")
    assert texts(spec, b"4 1\n") == [
        "n never reaches 2",
        "n never reaches 8",
        "k never reaches n - 1",
    ]
    assert "t never reaches 2000" in texts(TESTS, b"1\n1\n0\n")


@pytest.mark.parametrize("name", SPECS)
def test_the_inputs_given_for_unreached_bounds_reach_them(name):
    extremes = unreached(SPECS[name], [])
    assert extremes
    assert unreached(SPECS[name], [Blob(extreme.input) for extreme in extremes]) == []


def test_the_specs_in_the_manual_can_be_drawn():
    page = (ROOT / "docs/input-spec.md").read_text()
    specs = [spec_of(text) for text in re.findall(r"```yaml\n(input:.*?)```", page, re.DOTALL)]
    types = re.findall(r"`([^`]+)`", " ".join(re.findall(r"(?m)^\| (`.*?`) \|", page)[:18]))
    specs += [lines("{n: int 1..9, m: int 1..9}", f"x: {text}") for text in types]
    assert len(specs) > 15
    for spec in specs:
        assert validate(spec, Blob(draw_input(spec, 1, 4))) == 4


@pytest.mark.long
def test_a_million_numbers():
    spec = lines("n: int 1..10^6", "a: int[n] -10^9..10^9 distinct")
    for seed in range(5):
        assert validate(spec, Blob(draw_input(spec, seed, 10**6))) == 10**6
