"""Learning a guessed spec's bounds from what a validator accepts."""

import pytest

from cpjudge.blob import Blob
from cpjudge.input_spec import probed_bounds
from cpjudge.input_spec.check.reader import is_valid
from tests.input_spec.samples import lines

ARRAY = lines("n: int 1..10", "a: int[n] 1..9")
SAMPLES = [Blob(b"4\n2 3 4 2\n"), Blob(b"5\n3 3 3 3 3\n")]


def probed(real, names=("n", "a")):
    return probed_bounds(ARRAY, names, SAMPLES, lambda data: is_valid(real, data))


@pytest.mark.parametrize(("n", "a"), [((2, 919), (0, 2**30 - 1)), ((1, 2000), (-(10**18), 10**18))])
def test_the_bounds_are_found(n, a):
    real = lines("n: int {}..{}".format(*n), "a: int[n] {}..{}".format(*a))
    assert probed(real) == {"n": n, "a": a}
    assert probed(real, names=["n"]) == {"n": n}


def test_a_validator_that_checks_no_bounds_shows_none():
    assert probed_bounds(ARRAY, ["n", "a"], SAMPLES, lambda data: True) == {}


def test_a_bound_that_is_another_variable_is_not_taken_for_a_number():
    found = probed(lines("n: int 1..50", "a: int[n] 1..n"))
    assert {name: high for name, (_, high) in found.items()} == {"n": 50}


def test_the_weights_of_a_tree_are_probed():
    guess, real = (
        lines(f"n: int 2..{n}", f"e: tree[n] weights {w}") for n, w in [(9, "1..9"), (70, "0..500")]
    )
    sample = Blob(b"3\n1 2 5\n2 3 7\n")
    found = probed_bounds(guess, ["n", "e.weight"], [sample], lambda data: is_valid(real, data))
    assert found == {"n": (2, 70), "e.weight": (0, 500)}
