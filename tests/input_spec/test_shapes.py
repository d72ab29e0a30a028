import contextlib
import itertools
import re
import subprocess

import pytest

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError
from cpjudge.input_spec import draw_shaped, narrowed, size_range, validate
from cpjudge.input_spec.draw import collisions
from cpjudge.input_spec.shapes import (
    parse_shape,
    shape_text,
    variables_of,
    with_greatest_counts,
    with_values_of,
)
from cpjudge.input_spec.walk import Walk
from tests.input_spec.samples import SPECS, spec_of
from tests.support import ROOT, require

ARRAY = "input:\n  - n: int 1..10^5\n  - a: int[n] 1..9\n"
GRAPH = "input:\n  - n: int 1..99\n    m: int 0..999\n  - e: graph[n, m] simple weights 1..7\n"
RANGES = (
    "input:\n  - n: int 1..9\n  - repeat: n\n    lines:\n      - l: int 1..n\n        r: int l..n\n"
)
TESTS = """
input:
  - t: int 1..5
  - repeat: t
    lines:
      - n: int 1..20
      - s: string[n] ab
require:
  - sum(n) <= 20
"""


def drawn(text, words, size=None):
    spec = spec_of(text)
    return draw_shaped(spec, parse_shape(spec, words), 1, size).decode()


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        (ARRAY, "n = 5, a: organ pipe", "5\n1 5 9 7 3\n"),
        (ARRAY, "n: 3, a = 7", "3\n7 7 7\n"),
        (ARRAY, "n = 2^2, a: thue-morse", "4\n1 2 2 1\n"),
        (GRAPH, "n = 4, m = 3, e: star, weights: greatest", "4 3\n1 2 7\n1 3 7\n1 4 7\n"),
        (
            GRAPH,
            "n = 4, m = 3, e: path backwards flipped, weights = 2",
            "4 3\n4 3 2\n3 2 2\n2 1 2\n",
        ),
        (RANGES, "n = 3, l: counting up, r: least", "3\n1 1\n2 2\n3 3\n"),
        (RANGES, "n = 2, l: least, r: greatest", "2\n1 2\n1 2\n"),
        (TESTS, "t: least, n: greatest, s: Fibonacci", "1\n20\nabaababaabaababaabab\n"),
        (TESTS, "t: greatest, n: even share, s = b", "5\n" + "4\nbbbb\n" * 5),
    ],
)
def test_words_give_the_input_that_they_say(text, words, expected):
    assert drawn(text, words) == expected


@pytest.mark.parametrize("name", SPECS)
def test_every_shape_is_valid_or_refused(name):
    spec, made = narrowed(SPECS[name]), 0
    variables = variables_of(spec).values()
    others = [each for each in variables if each.kind != "count" and each.label != spec.size]
    for shape in [(), *(((each.label, word),) for each in others for word in each.known)]:
        with contextlib.suppress(ProblemError):
            data = Blob(draw_shaped(spec, shape, 1, 8))
            validate(SPECS[name], data)
            made += 1
    assert made > 0.3 * sum(len(each.known) for each in others)


def test_a_description_asks_for_the_same_input():
    spec = spec_of(GRAPH)
    shape = with_greatest_counts(spec, parse_shape(spec, "e: grid shuffled, weights: reversed"))
    data = draw_shaped(spec, shape, 3)
    words = shape_text(with_values_of(spec, shape, Blob(data)))
    assert words == "n = 99, m = 999, e: grid shuffled, weights: reversed"
    assert draw_shaped(spec, parse_shape(spec, words), 3) == data


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        (ARRAY, "a: sortd", "Did you mean 'sorted'? Its shapes are: random, greatest"),
        (ARRAY, "a: star", "has no shape 'star'"),
        (ARRAY, "b: sorted", "no variable 'b'"),
        (ARRAY, "sorted", "'NAME: SHAPE'"),
        (ARRAY, "n = 1.5", "n cannot be '1.5'"),
        (ARRAY, "n = 0", "allows 1 to 100000"),
        (ARRAY + "require: [n % 2 == 0]\n", "n = 3", "n % 2 == 0"),
        (ARRAY.replace("1..9", "1..9 distinct"), "n = 3, a: equal", "must be distinct"),
        (GRAPH, "n = 3, m = 9", "graph[n, m] simple"),
    ],
)
def test_a_shape_that_cannot_be_had_says_why(text, words, message):
    with pytest.raises((ValueError, ProblemError), match=re.escape(message)):
        drawn(text, words)


def test_a_narrowed_spec_lowers_counts_and_their_sums_and_stays_valid():
    spec = spec_of(TESTS.replace("20", "200000"))
    small = narrowed(spec)
    data = Blob(draw_shaped(small, with_greatest_counts(small), 1))
    assert size_range(small) == (1, 17411)
    assert (validate(spec, data), data.size < 18_000) == (17407, True)


def test_keys_for_libstdcxx_share_one_bucket(tmp_path):
    require("g++")
    (tmp_path / "a.cpp").write_text(
        "#include <cstdio>\n#include <unordered_set>\n"
        "int main() { std::unordered_set<int> s; int x;"
        'while (scanf("%d", &x) == 1) s.insert(x); printf("%zu", s.bucket_size(s.bucket(x))); }'
    )
    subprocess.run(["g++", "a.cpp"], cwd=tmp_path, check=True)
    keys = " ".join(map(str, collisions.for_libstdcxx(5000, 1, 10**9)))
    done = subprocess.run(
        [tmp_path / "a.out"], input=keys, text=True, capture_output=True, check=True
    )
    assert int(done.stdout) > 2000


def test_keys_for_a_python_set_fill_the_slots_that_the_last_one_probes():
    """A set lists its keys in the order of their slots, which shows where the last one landed."""
    keys = collisions.for_python_set(3000, 1, 10**9)
    slots = 1 << (keys[-1] - 1).bit_length() - 1
    probes = collisions._probes(keys[-1], slots, 10)
    taken = {key % slots for key in keys if key != keys[-1]}
    steps, free = next((n, slot) for n, slot in enumerate(probes) if slot not in taken)
    assert steps > 1000
    assert list(set(keys)).index(keys[-1]) == sum(slot < free for slot in taken)


def test_the_docs_name_every_shape():
    page = (ROOT / "docs/worst.md").read_text()
    spec = spec_of(GRAPH + "  - k: int 1..9\n  - g: grid[n, n] .#\n")
    words = {
        w
        for each in variables_of(spec).values()
        for w in each.known
        if each.kind != "graph" or " " not in w
    }
    assert [word for word in words if f"`{word}`" not in page] == []


def test_the_tests_after_a_sum_is_used_up_are_drawn_together(monkeypatch):
    spec = spec_of(TESTS.replace("1..5", "1..2000").replace("20\n", "4000\n"))
    passes, body = itertools.count(), Walk.body
    monkeypatch.setattr(Walk, "body", lambda *given: (next(passes), body(*given))[1])
    data = draw_shaped(spec, with_greatest_counts(spec), 1)
    assert next(passes) < 10
    assert (data.split()[0], validate(spec, Blob(data))) == (b"2000", 2001)


@pytest.mark.parametrize("shape", ["star", "spider", "layers"])
def test_a_graph_that_cannot_be_renumbered_still_has_its_path(shape):
    spec = SPECS["dag route"]
    words = parse_shape(spec, f"n = 9, m = 9, s = 4, t = 5, e: {shape}")
    assert validate(spec, Blob(draw_shaped(spec, words, 1))) == 9
