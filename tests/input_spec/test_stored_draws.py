"""A case with `generator: spec` may have a stored answer, so its input must never change.

DIGESTS are those of what release 0.1 draws, and the others of 0.3. Never record them again.
"""

import contextlib
import hashlib

import pytest

from cpjudge.errors import ProblemError
from cpjudge.input_spec import draw_input, draw_shaped
from cpjudge.input_spec.shapes import parse_shape, variables_of, with_greatest_counts
from tests.input_spec.samples import LARGE, NEWER, ORIGINAL, lines

DIGESTS = {
    "coins": "f8aa94dafa88",
    "contract": "1b589fd9e86f",
    "tests": "a18055d435e2",
    "queries": "141cc92814fb",
    "floats": "e0b2a662262d",
    "grid": "e25b64418152",
    "matrix": "8bd0a05276a4",
    "strings": "3cd340e372f8",
    "sums": "f7c49d7d2406",
    "numbers": "848e4ba18243",
    "size last": "b479aef789aa",
    "weighted tree": "8f9b9a0ebdd5",
    "multigraph": "473077296a38",
    "simple": "b3ca82145330",
    "connected": "788c5c1cec2c",
    "forest": "84250bb0ca4b",
    "digraph": "f6811cef1fc5",
    "dag": "d5e92860504a",
    "multi dag": "4f6c8787011b",
    "ranges": "1d93e0f0f22b",
    "strict ranges": "3726d6169664",
    "unequal pairs": "f1263f21a72e",
    "points": "dba66b40aa80",
    "named rows": "04dda9402a9c",
    "mixed queries": "8e0520d59886",
    "wide values": "ce7cacda8095",
    "large tree": "20ebc1052940",
    "large graph": "cb473b6ddc3b",
}
SHAPE_DIGESTS = {
    "coins": "aae3a64c12a8",
    "contract": "e93cd9cda69d",
    "queries": "cef698f1c5d2",
    "grid": "ec0e398eb896",
    "strings": "574842dd0461",
    "numbers": "4bc2963d6f71",
    "connected": "bc97f65415ec",
    "digraph": "eccd29c37422",
    "places": "634ec4438bc6",
    "from 0": "84487a587d49",
    "route": "7eafc3defb56",
    "strong": "f7b553cbcebb",
    "ranges": "6cc91693f7a9",
    "unequal pairs": "0047db78c895",
    "mixed queries": "db6c46cb754e",
}
LATER_DIGESTS = {
    "names": "cc07388e4619",
    "sorted names": "4e2ad4281011",
    "notes": "8497e0bb9b4a",
    "times": "4a0d47b05e0f",
    "menus": "aee244616484",
    "fixed text": "31e1a16105e7",
    "no count": "0826d73e52ec",
    "to the end": "9a16125b8d6e",
    "sentinel": "e85e6b2a1a3a",
    "lists": "183ac27424dd",
    "places": "d3f434160c7c",
    "pairs": "635528a3360f",
    "falling": "fc39ee48a67b",
    "intervals": "b20675eeb3e1",
    "meetings": "f712c6ca85e6",
    "deletions": "2b31acfa56d4",
    "numbered": "9e680621ea44",
    "derangement": "92200a7fc482",
    "below index": "948e6c3143d5",
    "two arrays": "3d1600c95252",
    "walls": "a5cccd0c6f6d",
    "one door": "ad1840bc2cf5",
    "counted": "b6efa5e0c21b",
    "symmetric": "c570d23a84b7",
    "primes": "79f31627d57f",
    "from 0": "f04ab8b530b5",
    "no loops": "f1bbffe62ae1",
    "no repeats": "b57daa85e376",
    "numbered dag": "530893c52408",
    "route": "f1bd4cf3f73d",
    "forest route": "b931c407b221",
    "dag route": "a69ec31fbfb0",
    "rooted": "8587814590cc",
    "drained": "fb139d2e011e",
    "strong": "bfe5010f231d",
}
MAX_DIGESTS = {
    "two strings": "66f5e99a196d",
    "two limits": "5defe533a944",
    "area": "ffab2a17e1f9",
    "trees": "c4961300cb05",
    "dependent": "e9886b24a36e",
    "queries": "038ffa7d51ab",
}


def many_tests(body, require):
    return lines("q: int 1..300", f"{{repeat: q, lines: [{body}]}}", require=require)


MANY_TESTS = {
    "two strings": many_tests(
        "s: 'string[1..900] a-z', t: 'string[1..900] ab'", "sum(len(s) + len(t)) <= 900"
    ),
    "two limits": many_tests(
        "{n: int 2..900, k: int 1..n, x: int 1..99}, a: 'int[n] 1..999 distinct'",
        "sum(n) <= 900, sum(x) <= 500",
    ),
    "area": many_tests("{n: int 1..99, m: int 1..99}, g: 'grid[n, m] .#'", "sum(n * m) <= 700"),
    "trees": many_tests("n: int 2..700, e: 'tree[n] weights 1..9'", "sum(n) <= 700"),
    "dependent": many_tests("{n: int 2..700, k: int 1..9}, a: 'int[n] 1..k'", "sum(n) <= 700"),
    "queries": many_tests(
        "n: int 1..500, {repeat: n, lines: [{l: int 1..n, r: int l..n}]}", "sum(n) < 600"
    ),
}
ADDED_SINCE = ()  # A new shape goes here, and gets a test of its own.
SHAPED = {
    name: (ORIGINAL | NEWER | LARGE)[name]
    for name in (
        *("coins", "contract", "queries", "grid", "strings", "numbers", "connected", "digraph"),
        *("places", "from 0", "route", "strong", "ranges", "unequal pairs", "mixed queries"),
    )
}


def shape_digest(spec):
    """Of each variable with each shape that release 0.3 has."""
    variables = [each for each in variables_of(spec).values() if each.label != spec.size]
    pairs = ((each.label, word) for each in variables for word in sorted(each.known))
    texts = [f"{label}: {word}" for label, word in pairs if word not in ADDED_SINCE]
    drawn = []
    for seed, text in enumerate(texts):
        with contextlib.suppress(ValueError, ProblemError):
            drawn.append(draw_shaped(spec, parse_shape(spec, text), seed, 6 + 13 * (seed % 3)))
    assert len(drawn) > len(texts) / 2
    return hashlib.sha256(b"".join(drawn)).hexdigest()[:12]


def max_digest(spec):
    return hashlib.sha256(draw_shaped(spec, with_greatest_counts(spec), 1, 10)).hexdigest()[:12]


def digest(spec, sizes, seeds):
    drawn = (draw_input(spec, seed, size) for size in sizes for seed in range(seeds))
    return hashlib.sha256(b"".join(drawn)).hexdigest()[:12]


@pytest.mark.parametrize("name", ORIGINAL)
def test_small_cases_keep_their_bytes(name):
    assert digest(ORIGINAL[name], (None, 1, 5, 30), 8) == DIGESTS[name]


@pytest.mark.parametrize("name", LARGE)
def test_large_cases_keep_their_bytes(name):
    assert digest(LARGE[name], (300, 1100), 12) == DIGESTS[name]


@pytest.mark.parametrize("name", NEWER)
def test_cases_in_the_later_language_keep_their_bytes(name):
    assert digest(NEWER[name], (None, 1, 5, 30), 4) == LATER_DIGESTS[name]


@pytest.mark.parametrize("name", SHAPED)
def test_shaped_cases_keep_their_bytes(name):
    assert shape_digest(SHAPED[name]) == SHAPE_DIGESTS[name]


@pytest.mark.parametrize("name", MANY_TESTS)
def test_the_most_tests_under_a_limited_sum_keep_their_bytes(name):
    assert max_digest(MANY_TESTS[name]) == MAX_DIGESTS[name]
