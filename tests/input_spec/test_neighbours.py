import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpjudge.blob import Blob
from cpjudge.input_spec import draw_input, mutate, validate
from tests.input_spec.samples import COINS, SPECS, lines


@pytest.mark.parametrize("name", SPECS)
@settings(max_examples=8)
@given(seed=st.integers(0, 10**6), size=st.integers(2, 9))
def test_a_neighbour_is_valid_different_and_repeatable(name, seed, size):
    spec = SPECS[name]
    data = draw_input(spec, seed, size)
    neighbour = mutate(spec, data, seed)
    assert neighbour not in (None, data)
    assert neighbour == mutate(spec, data, seed)
    validate(spec, Blob(neighbour))


def test_values_are_changed_copied_swapped_added_and_removed():
    found = {mutate(COINS, b"3\n10 20 30\n", seed) for seed in range(600)}
    for text in ("3\n10 21 30", "3\n10 10 30", "3\n30 20 10", "4\n10 20 20 30", "2\n10 30"):
        assert f"{text}\n".encode() in found


@pytest.mark.parametrize(
    ("item", "data", "grown"),
    [
        ("{repeat: n, lines: [{x: int 1..9, y: int 1..9}]}", "1 2\n3 4", "1 2\n1 2\n3 4"),
        ("g: grid[n, n] a-z", "ab\ncd", "abb\ncdd\ncdd"),
        ("e: tree[n] weights 1..9", "1 2 7", "1 2 7\n2 3 7"),
    ],
)
def test_rows_are_added_with_their_count(item, data, grown):
    spec = lines("n: int 1..9", item)
    found = {mutate(spec, f"2\n{data}\n".encode(), seed) for seed in range(200)}
    assert f"3\n{grown}\n".encode() in found


def test_an_invalid_or_unique_input_has_no_neighbour():
    assert mutate(COINS, b"2\n1\n", 0) is None
    assert mutate(lines("n: int 4..4"), b"4\n", 0) is None
