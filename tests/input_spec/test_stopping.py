import concurrent.futures
import itertools
import time
import tracemalloc

import pytest

from cpjudge.blob import Blob
from cpjudge.input_spec import (
    InvalidInput,
    Stopped,
    corner,
    draw_input,
    nearest_size,
    shrink_input,
    stopping,
    unreached,
    validate,
)
from cpjudge.input_spec.stop import SORT_BATCH, polled_sort
from tests.input_spec.samples import COINS, LARGE, lines


def never_fails(inputs):
    for _ in inputs:
        pass


def after(calls):
    counter = itertools.count()
    return lambda: next(counter) >= calls


@pytest.mark.parametrize("name", ["ranges", "mixed queries", "wide values", "large tree"])
def test_work_stops_part_of_the_way_through(name):
    spec = LARGE[name]
    data = draw_input(spec, 1, 30_000)
    for work in (
        lambda: draw_input(spec, 1, 30_000),
        lambda: validate(spec, Blob(data)),
        lambda: shrink_input(spec, data, never_fails),
        lambda: unreached(spec, [Blob(data)]),
        lambda: corner(spec, 30_000),
    ):
        with pytest.raises(Stopped), stopping(after(2)):
            work()


def test_a_stopped_search_for_a_size_is_not_remembered():
    spec = lines("n: int 1..777", require="n % 100 == 0")
    with pytest.raises(Stopped), stopping(after(1)):
        nearest_size(spec, 777)
    assert nearest_size(spec, 777) == 700


def test_stopping_holds_for_its_own_thread_and_block_only():
    with stopping(lambda: True), concurrent.futures.ThreadPoolExecutor(1) as pool:
        drawn = pool.submit(draw_input, COINS, 1, 5).result()
    assert drawn == draw_input(COINS, 1, 5)


def test_a_sort_in_batches_is_stable():
    items = range(SORT_BATCH + 99)
    assert polled_sort(items, (7).__rmod__, True) == sorted(items, key=(7).__rmod__, reverse=True)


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


@pytest.mark.long
@pytest.mark.parametrize(
    ("item", "size"), [("a: int[n] 1..10^9 distinct", 5 * 10**6), ("a: int[n, n] 1..10^9", 3000)]
)
def test_huge_inputs_never_go_long_without_asking(item, size):
    spec = lines(f"n: int 1..{size}", item)
    asked = [time.thread_time()]
    with stopping(lambda: asked.append(time.thread_time())):
        data = draw_input(spec, 3, size)
        validate(spec, Blob(data))
        end = time.thread_time() + 20
        shrink_input(spec, data, never_fails, lambda: time.thread_time() > end)
    assert max(b - a for a, b in itertools.pairwise(asked)) < 1
