import pickle
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpjudge.blob import Blob
from cpjudge.input_spec import InvalidInput, draw_input, validate
from cpjudge.input_spec.check.arrays import SET_LIMIT
from cpjudge.input_spec.check.reader import read_record
from tests.input_spec.samples import COINS, CONTRACT, QUERIES, SPECS, TESTS, graph, lines

FLOATS = lines("x: float 0..1", "y: float -1..1 decimals 2")
GOOD = "2 1\n5 -5\nab\n2 1\n1 2\n1 2\n"


def check(spec, text):
    return validate(spec, Blob(text.encode("latin-1")))


@pytest.mark.parametrize(
    ("spec", "text", "size"),
    [
        (COINS, "2\n1 100000", 2),
        (COINS, "2 \r\n 1\t2  \r\n\n \n", 2),
        (CONTRACT, GOOD, 2),
        (TESTS, "3\n1\n0\n3\n1 1 2\n2\n0 0\n", 3),
        (QUERIES, "1 2\n\nadd 1 -0.5\nask 1 1\n", 1),
        (QUERIES, "1 0", 1),
        (FLOATS, "0.123456789012\n-0.500\n", None),
        (SPECS["names"], "3 ab  b aab 7\n", 3),
        (SPECS["names"], "0 7\n", 0),
        (SPECS["notes"], "3\nC#4 C4 G0\n", 3),
        (SPECS["menus"], "2\n1 pea  soup \r\n2 pea soup\n", 2),
        (SPECS["no count"], "5 3 1 2 0\n", 3),
        (SPECS["to the end"], "1 2\n3 4\n\n \n", 2),
        (SPECS["lists"], "1 2\n\n3", 3),
        (SPECS["sentinel"], "2\n0 0\n1\n0\n 0 \r\n5\n", 2),
        (SPECS["intervals"], "2\n5 9\n1 4\n", 2),
        (SPECS["deletions"], "3 2\n1 2\n2 2\n2 2\n", 3),
        (SPECS["numbered"], "2\n1 2\n0 5\n1 5 5\n", 2),
        (SPECS["from 0"], "2\n1 0\n0\n0 1 9\n0\n", 2),
        (SPECS["no loops"], "2 2\n0 1\n0 1\n", 2),
        (SPECS["route"], "3 1 3 2\n3 2 1\n", 3),
        (SPECS["primes"], f"1 {2**59 - 55} 91\n2\n", 1),
        (graph(""), "2 3\n1 1\n1 2\n1 2\n", 2),
        (graph("directed simple"), "2 2\n1 2\n2 1\n", 2),
        (graph("directed acyclic"), "3 3\n3 2\n2 1\n3 1\n", 3),
        (lines("n: int 1..10^9", "e: graph[n, 1] acyclic"), "1000000000\n7 999999999\n", 10**9),
        (lines("n: int 0..10^18", "{repeat: n, lines: [a: 'int[0] 1..2']}"), str(10**18), 10**18),
    ],
)
def test_a_valid_input_gives_its_size(spec, text, size):
    assert check(spec, text) == size


@pytest.mark.parametrize(
    ("spec", "text", "line", "words"),
    [
        (COINS, "", 1, "the input ends where n should be"),
        (COINS, "0\n\n", 1, "n is 0, but must be at least 1 (n: int 1..500)"),
        (COINS, "2\n1 100001\n", 2, "coins[2] is 100001, but must be at most 100000"),
        (COINS, "3\n1 2\n3\n", 2, "coins has 2 values, but must have 3"),
        (COINS, "1\n1 2\n", 2, "should end after coins, but '2' follows"),
        (COINS, "1 1\n", 1, "should end after n"),
        (COINS, "1\n1\n\n7\n", 4, "the spec ends before this line"),
        (COINS, "1\n1_0\n", 2, "not an integer"),
        (COINS, "+1\n1\n", 1, "not an integer"),
        (COINS, "1\n1.0\n", 2, "not an integer"),
        (COINS, "1\n\x1b\xff\n", 2, r"'\x1b\xff'"),
        pytest.param(COINS, "1\n" + "9" * 5000, 2, "5000 digits", id="huge"),
        (CONTRACT, GOOD.replace("2 1", "2 3", 1), 1, "k is 3, but must be at most 2 (k: int 1..n)"),
        (CONTRACT, "3 1\n", 1, "n is 3, but the spec requires n % 2 == 0"),
        (CONTRACT, GOOD.replace("-5", "5"), 2, "a[2] is 5 again"),
        (CONTRACT, GOOD.replace("ab", "aB"), 3, "s[2] is 'B'"),
        (CONTRACT, GOOD.replace("ab", "abc"), 3, "3 characters, but must have 2"),
        (CONTRACT, GOOD.replace("ab\n2 1", "ab\n1 1"), 4, "p[2] is 1 again"),
        (CONTRACT, GOOD.replace("1 2\n1 2", "2 2\n1 2"), 5, "joins 2 to itself"),
        (CONTRACT, GOOD.replace("1 2\n1 2", "1 2\n2 1"), 6, "r is 1, but must be at least 2"),
        (TESTS, "1\n2\n2 1\n", 3, "a[2] is 1 after 2"),
        pytest.param(TESTS, "2\n" + f"1001\n{'0 ' * 1001}\n" * 2, 5, "sum(n) is 2002", id="sum"),
        (QUERIES, "3 0\n2 1\n", 2, "parent[1] is 2"),
        (QUERIES, "2 1\n1\nmul 1 1\n", 3, "one of set, add, ask"),
        (QUERIES, "2 1\n1\nask 2 1\n", 3, "l is 2 and r is 1"),
        (FLOATS, "1.0000000001\n0\n", 1, "x is 1.0000000001, but must be at most 1"),
        (FLOATS, "nan\n0\n", 1, "not a decimal number"),
        (FLOATS, "0\n0.125\n", 2, "more than 2 decimals"),
        (SPECS["grid"], "2 2\nS.\n.\n", 3, "g[2] has 1 character,"),
        (SPECS["grid"], "1 3\nSSE\n", 2, "count(g, 'S') is 2"),
        (SPECS["matrix"], "2 2\n1 2\n3 1\n", 3, "a[2][2] is 1 again"),
        (SPECS["sums"], "1 5\n2 2\n2\n", 2, "sum(a) is 4 and total is 5"),
        (graph(""), "2 2\n1 2\n", 3, "edge 2 of e is missing"),
        (graph(""), "2 1\n1 3\n", 2, "is 3, but must be at most 2"),
        (graph("weights 1..9"), "2 1\n1 2\n", 2, "two vertices and a weight"),
        (graph("weights 1..9"), "2 1\n1 2 0\n", 2, "the weight of edge 1"),
        (graph("simple"), "2 2\n1 2\n2 1\n", 3, "a second time"),
        (graph("connected"), "3 1\n1 2\n", 2, "no path joins 1 and 3"),
        (graph("acyclic"), "3 3\n1 2\n2 3\n3 1\n", 4, "closes a cycle"),
        (graph("directed acyclic"), "4 3\n1 2\n3 4\n4 3\n", 4, "lies on a cycle"),
        (SPECS["names"], "2 ab ab 1\n", 1, "'ab' is the same as 'ab'"),
        (SPECS["names"], "1 ababab 1\n", 1, "len(s) is 6, but must be at most 5"),
        (SPECS["names"], "1 a 1 b\n", 1, "should end after k"),
        (SPECS["sorted names"], "abd abc\n", 1, "'abc' is less than 'abd'"),
        (SPECS["notes"], "2\nC#4 H2\n", 2, "a[2] is 'H2', which is not allowed"),
        (SPECS["times"], "2\n10:00\n09:59\n", 3, "'09:59' is less than '10:00' on line 2"),
        (SPECS["menus"], "1\n1 pea Soup\n", 2, "name[5] is 'S'"),
        (SPECS["menus"], "2\n1 a b\n2 a b\n", 3, "'a b' is the same as 'a b' on line 2"),
        (SPECS["no count"], "5 3 3 0\n", 1, "a[2] is 3 again"),
        (SPECS["to the end"], "", 1, "len(lines) is 0, but must be at least 1"),
        (SPECS["to the end"], "1 2\n\n1 2\n", 2, "the line ends where a should be"),
        (SPECS["to the end"], "1 2\n" * 31, 31, "the end of the input should be here"),
        (SPECS["sentinel"], "1\n5\n", 3, "the line '0' should be here, after 1 repeats"),
        (SPECS["places"], "3\n1 2 1\n1 3 1\n1 2 2\n", 4, "(1, 2) is the same as (1, 2) on line 2"),
        (SPECS["pairs"], "2\n1 3\n1 2\n", 3, "requires sorted(u, v)"),
        (SPECS["intervals"], "3\n5 9\n20 21\n1 5\n", 4, "(1, 5) overlaps (5, 9) on line 2"),
        (SPECS["deletions"], "3 2\n1 2\n2 1\n1 2\n", 4, "2 is the same as 2 on line 2"),
        (SPECS["numbered"], "2\n0 0\n0\n2\n", 4, "p is 2, but must be at most 1"),
        (SPECS["derangement"], "3\n3 2 1\n", 2, "a[2] is 2, but the spec requires a[i] != i"),
        (SPECS["below index"], "2\n1 1\n", 2, "a[1] is 1 and a[2] is 1"),
        (SPECS["two arrays"], "2\n1 5\n1 4\n", 3, "a[2] is 5 and b[2] is 4"),
        (SPECS["walls"], "3 3\n###\n#S.\n###\n", 4, "g[2][3] is '.'"),
        (SPECS["primes"], "1 3215031751 4\n2\n", 1, "p is 3215031751, but the spec requires"),
        (SPECS["primes"], "2 2 4\n2 91\n", 2, "a[2] is 91, which is not prime"),
        (SPECS["from 0"], "2\n1 2\n", 2, "p[2] is 2, but must be at most 1"),
        (SPECS["from 0"], "3\n0 1 2\n1 0\n", 3, "up[1] is 1"),
        (SPECS["from 0"], "2\n1 0\n0\n1 0 9\n0\n", 4, "is 1 0, but needs u < v"),
        (SPECS["no loops"], "2 1\n0 0\n", 2, "joins 0 to itself"),
        (SPECS["no repeats"], "2 2\n1 1\n1 1\n", 3, "a second time"),
        (SPECS["route"], "3 1 2 3\n3 2 1\n", 2, "has no path from 2 to 3"),
        (SPECS["forest route"], "3 1 1 3\n3 2\n", 2, "has no path from 1 to 3"),
        (SPECS["rooted"], "3 2 1 1\n1 2\n3 2\n", 3, "has no path from 1 to 3"),
        (SPECS["strong"], "3 3\n1 2\n2 1\n2 3\n", 4, "has no path from 3 to 1"),
        (lines("n: int 0..5", "k: int 1..6/n"), "0\n1\n", 2, "divides by zero"),
    ],
)
def test_an_invalid_input_gives_the_line_the_variable_and_the_bound(spec, text, line, words):
    with pytest.raises(InvalidInput) as caught:
        check(spec, text)
    error = pickle.loads(pickle.dumps(caught.value))
    assert words in error.message
    assert error.line == line


def test_a_line_of_many_chunks_is_checked_to_its_end():
    count = SET_LIMIT + 1
    spec = lines("n: int 1..10^6", "a: int[n] 1..10^9 distinct")
    numbers = " ".join(map(str, range(1000, 1000 + count - 1)))

    def ending(last):
        return Blob.of_chunks([f"{count}\n{numbers} {last}\n".encode()])

    assert validate(spec, ending(1)) == count
    for last, words in [(1234, "holds 1234 twice"), (0, rf"a\[{count}\] is 0"), ("1 2", "follows")]:
        with pytest.raises(InvalidInput, match=words):
            validate(spec, ending(last))


def outcome(read, *arguments):
    try:
        read(*arguments)
    except InvalidInput as error:
        return error.line, error.message
    return None


JUNK = st.sampled_from([b"", b"\n", b" ", b"0", b"7", b"-", b"99", b".", b"x", b"_", b"\xff"])


@settings(max_examples=50)
@given(st.integers(0, 10**6), JUNK, st.integers(0, 2))
def test_long_repeats_get_the_same_answer_by_columns_as_line_by_line(place, junk, cut):
    spec = lines(
        "n: int 1..9",
        "{repeat: 40, lines: [{l: int 1..n, r: int l..n+9}]}",
        require="l != r, sum(r - l) <= 200",
    )
    data = draw_input(spec, place, 9)
    place %= len(data)
    data = data[:place] + junk + data[place + cut :]
    assert outcome(validate, spec, Blob(data)) == outcome(read_record, spec, data)


@settings(max_examples=50)
@given(st.integers(0, 10**6), JUNK, st.integers(0, 2))
def test_many_tests_with_strings_get_the_same_answer_by_columns(place, junk, cut):
    spec = lines(
        "{repeat: 40, lines: [{n: int 1..5, s: 'string[n] 07'}, t: 'string[1..4] x']}",
        require="sum(n + len(t)) <= 200",
    )
    data = b"2 70\nxxx\n" * 39 + b"4 0007\nx\n"
    assert validate(spec, Blob(data)) == 4
    place %= len(data)
    data = data[:place] + junk + data[place + cut :]
    assert outcome(validate, spec, Blob(data)) == outcome(read_record, spec, data)


def test_many_strings_on_one_line_are_not_taken_from_the_lines_after_it():
    spec = lines("s: string[40, 1..5] a-z", "{repeat: 40, lines: [t: 'string[1..5] a-z']}")
    validate(spec, Blob(b"ab " * 39 + b"ab\n" + b"cd\n" * 40))
    with pytest.raises(InvalidInput, match=r"line 1: len\(s\) is 0"):
        validate(spec, Blob(b"\n" + b"cd\n" * 80))


@settings(max_examples=150)
@given(st.sampled_from(sorted(SPECS)), st.integers(0, 10**6), JUNK, st.integers(0, 3))
def test_a_damaged_input_is_valid_or_has_a_printable_message(name, place, junk, cut):
    data = draw_input(SPECS[name], place, 4)
    place %= len(data)
    error = outcome(validate, SPECS[name], Blob(data[:place] + junk + data[place + cut :]))
    assert error is None or (error[0] >= 1 and error[1].isprintable())


@pytest.mark.parametrize(
    ("condition", "allowed"),
    [("== 1", {1}), (">= 2", {2, 3}), ("> 2", {3}), ("<= 1", {0, 1}), ("< 1", {0})],
)
def test_a_count_of_the_indices_at_which_something_holds(condition, allowed):
    spec = lines("a: int[3] -1..1", require=f"'count(a[i] < 0) {condition}'")
    for count in range(4):
        data = Blob(b"-1 " * count + b"0 " * (3 - count))
        if count in allowed:
            validate(spec, data)
        else:
            with pytest.raises(InvalidInput, match="but the spec requires count"):
                validate(spec, data)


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
