import pickle
import random
import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from cpjudge.blob import Blob
from cpjudge.input_spec import (
    InvalidInput,
    NoGuess,
    draw_input,
    guess_spec,
    quick_to_study,
    size_range,
    validate,
)
from tests.input_spec.samples import ORIGINAL, spec_of


def guess(*texts, **options):
    """A bar stands for a line break."""
    data = (text.replace("|", "\n").encode() if isinstance(text, str) else text for text in texts)
    inputs = {f"input {at}": Blob(text) for at, text in enumerate(data, 1)}
    return guess_spec(inputs, **options)


def plain(found):
    """The YAML on one line, without its comments."""
    return " ".join(re.sub(r"  # guessed.*", "", found.text).split())


def accepts(found, text):
    try:
        validate(found.spec, Blob(text.replace("|", "\n").encode()))
    except InvalidInput:
        return False
    return True


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        (["4|8 15 3 7"], "- n: int 3..10 - a: int[n] 1..15 size: n"),
        (["2|3|10 2 3|1|40"], "- t: int 1..10 - repeat: t lines: - n: int 1..10 - a: int[n] 1..40"),
        (["5 2|9 1 40 4 7|2 4|3 3"], "- repeat: q lines: - l: int 1..n r: int l..n"),
        (["4|1 2|4 2|1 3"], "- edges: tree[n]"),
        (["4|1 2 50|4 2 7|1 3 9"], "- edges: tree[n] weights 1..50"),
        (["4 4|1 2|2 3|3 1|4 1"], "- edges: graph[n, m] connected simple"),
        (["3 3|1 2|2 1|3 1"], "graph[n, m] connected directed simple"),
        (["5|1 1 3 2"], "- p: parents[n]"),
        (["4|2 4 1 3"], "- p: permutation[n]"),
        (["2 3|S.#|..E"], 'grid[n, m] .ES# require: - count(grid, ".") >= 1 - count(grid, "E") =='),
        (["2 3|1 20 3|4 5 6", "1 2|7 7"], "- a: int[n, m] 1..20"),
        (["3|101|110|111"], "grid[n, n] 01"),
        (["3|3|120|5|11011|2|60"], "- repeat: t lines: - n: int 2..10 - s: string[n] 0126"),
        (["2|2|10|01|4|0110|1111"], "- s: string[n] 01 - u: string[n] 01"),
        (["2|100101|1100"], "- s: string[1..6] 01"),
        (["2|100000|1111"], "- x: int 1..10^5"),
        (["4|(())"], "- s: string[n] ()"),
        (["mississippi", "banana"], "- s: string[1..11] a-z size: s"),
        (["2|0.5 1.25"], "float[n] 0.5..2 decimals 2"),
        (["4|yes|no|no|yes"], "word no yes"),
        (["3|2 50 6|0|3 1 7 9"], "a: int[m] 1..50"),
        (["7|2 3 5 8 13 20 20"], "1..20 sorted"),
        (["9|1 11 3 7 5 4 12 8 9"], "1..12 distinct"),
        (["2|7 7", "4|7 7 1 1", "6|1 1 1 1 1 9", "8|9 9 9 9 9 9 9 1"], "- n % 2 == 0"),
        (
            ["4 4|10 20 5 7|add 2 100|sum 1 3|sum 2 4|clear"],
            "- type: word clear - type: word sum l: int 1..n r: int l + 1..n",
        ),
        (["5 4|10 20 5 7 1|1 2 100|2 1 3|2 4 4|1 5 30"], "- type: word 2 l: int 1..n r: int l..n"),
        (["6|#|#|:|#|:|:", "2|#|#"], '"char #:"'),
        (["4|0 1|3 1|0 2"], "tree[n] from 0"),
        (["4|2 0 3 1"], "permutation[n] from 0"),
        (["3|pea soup|salad|hot apple pie"], "repeat: n lines: - text: text[1..13] a-z"),
        (["4|to be or not"], "string[n, 1..3] a-z"),
        (["3|23:05|09:59|00:30"], r"pattern ([0-1]\d|2[0-3]):(0[1-9]|[1-5]\d)"),
        (["3|C#4 D5 A3"], "pattern[n] [ACD]#?[1-5]"),
        (["3 9|14 2|7 7|0 0"], "- repeat: 1..10 until: 0 0 lines: - x: int"),
        (["2|5 7|3|1 9 4|1|8|0"], "until: 0 lines: - n: int 1..10 - a: int[n] 1..9"),
        (["13 9|14 2|7 7", "50 1|3 3|4 8|9 9|1 2"], "- repeat: 1..10 lines: - x: int"),
        (["50 3 9", "7 7 12 40 1"], "- a: int[1..10] 1..50 size: a"),
        (["3|0 4 7|4 0 2|7 2 0"], "- a[i][i] == 0 - i == j or a[i][j] != 0 - a[i][j] == a[j][i]"),
        (["3 4|####|#..#|####"], '- grid[i][j] == "#" or 1 < i < n and 1 < j < m'),
        (["4|0 0|5 -1|-3 4|5 4"], "- distinct(x, y)"),
        (["6|2 9|5 1|6 30|11 4|17 4|20 2"], "- increasing(x)"),
        (["3|1 2 3 4 5 6 7 8|9 9 9 1 1 1 2 2"], "- a: int[2^n] 1..8 - b: int[2^n] 1..9"),
        (["9 6|0 2|1 8|1 3|0 0|1 5|0 7"], "- x: int 0..1 y: int 0..n - 1"),
        (["4|40 10|4 4|30 21|600 2"], "- x: int 1..600 y: int 1..min(x, 21)"),
        (["3 12|2 9 1", "2 7|3 4"], "- sum(a) == k"),
        (["101", "997", "7919", "13"], "int 2..7919 prime"),
    ],
)
def test_samples_give_the_spec_that_a_person_would_write(samples, expected):
    found = guess(*samples)
    assert expected in plain(found)
    assert spec_of(found.text).body == found.spec.body
    for seed in range(5):
        validate(found.spec, Blob(draw_input(found.spec, seed)))


@pytest.mark.parametrize(
    ("sample", "other"),
    [
        ("5|1 2 3 4 5", "3|2 2 1"),
        ("5|1 10 100 1000 10000", "3|9 9 1"),
        ("10", "7"),
        ("3 8", "8 3"),
    ],
)
def test_a_pattern_that_people_type_is_not_taken_for_a_rule(sample, other):
    assert accepts(guess(sample), other)


def test_each_guessed_bound_is_marked_with_what_was_seen():
    assert guess("4|8 15 3 7", "5|4 4 9 9 9").text == (
        "input:\n"
        "  - n: int 3..10     # guessed: saw 4..5\n"
        "  - a: int[n] 1..15  # guessed: saw 3..15\n"
        "size: n\n"
    )


def test_many_values_give_the_true_bounds():
    rng = random.Random(1)

    def case(n):
        return f"{n}|" + " ".join(str(rng.randint(-(10**9), 10**9)) for _ in range(n))

    found = guess(*map(case, [*range(3, 30), 20_000]))
    assert plain(found) == "input: - n: int 3..2*10^4 - a: int[n] -10^9..10^9 size: n"


@pytest.mark.parametrize("test", ["{n}|{a}", "{n} {a}", "{n} 77"])
def test_a_generators_outputs_may_shrink_to_one_small_test(test):
    rng = random.Random(2)

    def output(size):
        sizes = [rng.randint(size, 2 * size) for _ in range(30)]
        tests = (test.format(n=n, a=" ".join(rng.choices("56789", k=n))) for n in sizes)
        return "30|" + "|".join(tests)

    found = guess(*map(output, [4, 8, 20] * 30), down_to_one=True)
    assert accepts(found, "1|" + test.format(n=1, a=5))


def test_many_tests_and_large_tests_do_not_come_together():
    many, large = "500|" + "2|7 9|" * 500, "1|1000|" + "7 8 " * 500
    assert "sum(n) <= 1000" in guess(many, large).text


def test_the_input_that_does_not_fit_is_named_with_its_line():
    good = [f"{n}|" + "5 6|" * n for n in range(2, 30)]
    with pytest.raises(NoGuess, match="line 4 of input 1 ") as raised:
        guess("8|5 6|5 6|5 6 7 8 9|5 6|5 6|5 6|5 6|5 6", *good)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.name, error.line, str(error)) == ("input 1", 4, str(raised.value))


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([], "there are no inputs"),
        (["1", " |"], "line 1 of input 2 is missing"),
        (["2|caf\xe9"], "line 2 of input 1 has a character"),
        ([b"1 " * 4_000_000], "too large"),
    ],
)
def test_what_cannot_be_studied_is_refused(texts, message):
    with pytest.raises(NoGuess, match=message):
        guess(*texts)


def test_quick_inputs_are_the_small_ones_and_the_largest_that_fit():
    sizes = {"tiny": 9, "medium": 900_000, "large": 1_500_000, "huge": 9_000_000}
    inputs = {name: Blob(b"1" * size) for name, size in sizes.items()}
    assert list(quick_to_study(inputs)) == ["tiny", "large"]


@pytest.mark.parametrize("name", ORIGINAL)
@settings(max_examples=3, deadline=None, derandomize=True, database=None, phases=[Phase.generate])
@given(seed=st.integers(0, 10**6), count=st.sampled_from([1, 3, 25]))
def test_inputs_drawn_from_a_spec_are_accepted_by_the_guess(name, seed, count):
    spec = ORIGINAL[name]
    sizes = [size if size_range(spec) else None for size in (4, 7, 2, 12, 30) * 5][:count]
    inputs = [draw_input(spec, seed + at, size) for at, size in enumerate(sizes)]
    found = guess(*inputs)
    for data in inputs:
        validate(found.spec, Blob(data))
