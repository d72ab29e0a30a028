"""A case with `generator: spec` may have a stored answer, so its input must never change.

The digests are those of what release 61e7484 draws. Never record them again.
"""

import hashlib

import pytest

from cpjudge.input_spec import draw_input
from tests.input_spec.samples import LARGE, ORIGINAL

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


def digest(spec, sizes, seeds):
    drawn = (draw_input(spec, seed, size) for size in sizes for seed in range(seeds))
    return hashlib.sha256(b"".join(drawn)).hexdigest()[:12]


@pytest.mark.parametrize("name", ORIGINAL)
def test_small_cases_keep_their_bytes(name):
    assert digest(ORIGINAL[name], (None, 1, 5, 30), 8) == DIGESTS[name]


@pytest.mark.parametrize("name", LARGE)
def test_large_cases_keep_their_bytes(name):
    assert digest(LARGE[name], (300, 1100), 12) == DIGESTS[name]
