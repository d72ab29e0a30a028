"""A count in an input costs nothing until its values are there."""

import tracemalloc

import pytest

from cpjudge.blob import Blob
from cpjudge.input_spec import InvalidInput, shrink_input, validate
from tests.input_spec.samples import lines


def never_fails(inputs):
    for _ in inputs:
        pass


@pytest.mark.parametrize(
    "claimed",
    [
        "e: tree[n]",
        "e: graph[n, n] simple connected weights 1..10^18 distinct",
        "e: graph[n, n] directed acyclic",
        "p: permutation[n]",
        "a: int[n, n] 1..10^18 distinct",
        "g: grid[n, n] 12",
        "{repeat: n, lines: [{u: int 1..n, v: int 1..n}]}",
    ],
)
@pytest.mark.parametrize("count", [10**9, 10**30])
def test_a_count_that_is_only_claimed_costs_no_memory(claimed, count):
    spec = lines("n: int 1..10^30", claimed)
    tracemalloc.start()
    try:
        with pytest.raises(InvalidInput):
            validate(spec, Blob(b"%d\n1 2\n" % count))
        assert tracemalloc.get_traced_memory()[1] < 5 * 2**20
    finally:
        tracemalloc.stop()


def test_countless_empty_lines_take_no_time():
    spec = lines(
        "n: int 0..10^18",
        "{repeat: n, lines: [a: 'int[0] 1..2']}",
        require="sum(len(a) + 1) == n",
    )
    data = b"%d\n" % 10**18
    assert validate(spec, Blob(data)) == 10**18
    assert shrink_input(spec, data, never_fails) == data
