import itertools
import pickle
import re
import subprocess
import sys

import pytest

from cpjudge.errors import ProblemError
from cpjudge.input_spec.expressions import BadSyntax, evaluate, parse_expression
from cpjudge.input_spec.parse.patterns import Pattern
from cpjudge.input_spec.primes import is_prime
from tests.input_spec.samples import SPECS, lines, spec_of
from tests.support import ROOT


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2*10^5", 200_000),
        ("-10^9", -(10**9)),
        ("2^3^2", 512),
        ("1e18 + 1", 10**18 + 1),
        ("0.1 * 30", 3),
        ("n*(n-1)/2", 21),
        ("n // 2 + n % 2", 4),
        ("min(n, 5) + max(1, 2, 3) + abs(-n) + gcd(n, 14)", 22),
        ("1 < n <= 7 and not n == 3", True),
        ("n == 7 or 1 / (n - 7) > 0", True),
    ],
)
def test_arithmetic_is_exact(text, value):
    assert evaluate(parse_expression(text, {}), {"n": 7}) == value


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "n.real",
        "[n][0]",
        "lambda: 1",
        "'a' * 3",
        "n if n else 1",
        "True",
        "9^9^9",
        "1e99999999",
        "1/0",
        "2^0.5",
        "(" * 199 + "1",
        "-" * 5000 + "1",
        "n\0",
    ],
)
def test_only_the_whitelist_is_accepted(text):
    with pytest.raises(BadSyntax):
        parse_expression(text, {})


@pytest.mark.parametrize(
    ("item", "words"),
    [
        ("k: itn 1..5", "Did you mean 'int'"),
        ("k: long 1..5", "Write int 1..100"),
        ("k: int", "the range is missing"),
        ("k: int 1...5", "LOW..HIGH"),
        ("k: int 5..1", "lower bound first"),
        ("k: int 1..m", "no variable 'm'"),
        ("k: int 1..k", "earlier names only"),
        ("n: int 1..5", "already the name"),
        ("k: int 1..5 sorted", "is for arrays"),
        ("a: int[n] 1..5 distict", "Did you mean 'distinct'"),
        ("a: int[n 1..5", "Write int"),
        ("a: int[-1] 1..5", "whole number"),
        ("a: int[1..5, n] 1..5", "cannot be a range"),
        ("{a: 'int[1..5] 1..5', b: 'int[n] 1..5'}", "only single values can follow"),
        ("{s: 'text[1..5]', k: int 1..5}", "rest of its line"),
        ("p: pattern (ab", "not a regular expression"),
        ("p: pattern a b", "has no meaning in a pattern"),
        ("p: pattern ^a", "has no meaning in a pattern"),
        ("p: pattern a{101}", "no token of 1 to 100"),
        ("p: pattern a{999999999}", "too involved"),
        ("p: pattern [ab]*a[ab]{30}", "too involved"),
        ("x: float 0..9 prime", "only an int"),
        ("p: permutation[n] from 2", "Only 'from 0'"),
        ("e: graph[n, n] reachable", "path 1 to n"),
        ("e: graph[n, n] path 1 to t", "no variable 't'"),
        ("k: int 1..i", "'index: i' numbers the passes"),
        ("k: int 1..n[1]", "takes no subscripts"),
        ("{repeat: n, until: 0, lines: [k: int 1..2]}", "give the repeat a range"),
        ("{repeat: n, index: n, lines: [k: int 1..2]}", "already the name"),
        ("{repeat: n, lines: [{repeat: 1..2, lines: [k: int 1..2]}]}", "nothing can follow"),
        ("s: string[n] #.", "in quotes"),
        ("s: string[n] z-a", "backwards"),
        ("e: graph[n] simple", "graph[n, m]"),
        ("e: graph[n, n] conected", "Did you mean 'connected'"),
        ("{k: int 1..2, e: 'tree[n]'}", "item of its own"),
        ("{k: int 1..2, k: int 1..3}", "Rename one"),
        ("k:int 1..2", "space after the colon"),
        ("k: [1, 2]", "must be text"),
        ("2k: int 1..2", "cannot name a variable"),
        ("{repeat: n, line: [k: int 1..2]}", "Did you mean 'lines'"),
        ("{repeat: n, lines: []}", "must be a list"),
        ("&loop {repeat: n, lines: [*loop]}", "nest at most"),
        ("one_of: [k: int 1..2]", "start with a word"),
        ("k: int 1..sum(n)", "cannot be worked out here"),
    ],
)
def test_a_bad_line_is_named_with_its_remedy(item, words):
    with pytest.raises(ProblemError) as caught:
        lines("n: int 1..9", item)
    assert (caught.value.path.name, caught.value.line) == ("judge.yaml", 3)
    assert words in caught.value.message


@pytest.mark.parametrize(
    ("requirement", "words"),
    [
        ("n + 1", "not a condition"),
        ("n = 1", "cannot read"),
        ("a > 1", "not one number"),
        ("sum(kk) < 5", "Did you mean 'k'"),
        ("k < j", "different repeats"),
        ("distinct(a)", "after its type"),
        ("distinct(kk)", "Did you mean 'k'"),
        ("disjoint(k)", "two ends"),
        ("not sorted(k)", "a whole item"),
        ("'a[x][y] > 0'", "write an element of a"),
        ("'b[x] > 0'", "no variable 'b'"),
        ("n > 0 and 1 > 2", "always false"),
    ],
)
def test_a_bad_requirement_is_named(requirement, words):
    with pytest.raises(ProblemError, match=words) as caught:
        lines(
            "n: int 1..9",
            "a: int[n] 1..9",
            "{repeat: n, lines: [k: int 1..2]}",
            "{repeat: n, lines: [j: int 1..2]}",
            require=requirement,
        )
    assert caught.value.line == 6


def test_the_size_is_the_named_variable_else_n_else_the_first_integer():
    both = "m: int 1..5", "n: int 1..5"
    assert lines(*both, size="m").size == "m"
    assert lines(*both).size == "n"
    assert lines("x: float 0..1", "m: int 1..5", "k: int 1..5").size == "m"
    assert lines("s: string[1..5] ab").size == "len(s)"
    assert spec_of("input: [x: float 0..1]").size is None
    with pytest.raises(ProblemError, match="single integers"):
        lines(*both, size="q")


@pytest.mark.parametrize(
    "text", ["a#?[0-2]", "(a|ab)(b|)", "(a*b){1,2}", r"0|[12]\d{0,2}", "[^ -`c-~]+#", "(?:a?){3}b"]
)
def test_a_pattern_lists_its_matches_by_length_and_then_letters(text):
    letters = sorted("#ab0123456789")
    tokens = ["".join(token) for n in (1, 2, 3) for token in itertools.product(letters, repeat=n)]
    matches = [token.encode() for token in tokens if re.fullmatch(text, token)]
    pattern = Pattern(text)
    assert [token.encode() for token in tokens if token.encode() in pattern] == matches
    assert [pattern[place] for place in range(len(matches))] == matches
    assert list(map(pattern.index, matches)) == list(range(len(matches)))


def test_primes_are_told_from_other_numbers():
    numbers = range(-3, 3000)
    primes = [n for n in numbers if n > 1 and all(n % d for d in range(2, n))]
    assert list(filter(is_prime, numbers)) == primes
    assert all(map(is_prime, (998244353, 10**9 + 7, 2**61 - 1, 2**89 - 1)))
    assert not any(map(is_prime, (3215031751, 3825123056546413051, (10**9 + 7) ** 2)))


def test_a_spec_survives_pickling():
    assert pickle.loads(pickle.dumps(SPECS)) == SPECS


def test_importing_the_package_does_not_load_drawing_or_shrinking():
    code = "import sys, cpjudge.input_spec; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "cpjudge.input_spec.check.reader" in loaded
    assert not {"cpjudge.input_spec.draw", "cpjudge.input_spec.shrink", "fractions"} & set(loaded)
