import itertools
import re
from fractions import Fraction
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpjudge.blob import CHUNK_BYTES, Blob
from cpjudge.judging import compare as module
from cpjudge.judging.compare import compare
from cpjudge.model import Comparison
from tests.support import long

MODES = ["tokens", "lines", "exact", "spacing"]
TOKENS, LINES, EXACT, SPACING = map(Comparison, MODES)
FLOATS = Comparison("tokens", 1e-6, 1e-6)
ABSOLUTE = Comparison(absolute_tolerance=1e-6)
RELATIVE = Comparison(relative_tolerance=1e-6)
FOLDED = Comparison(ignore_case=True)
HUGE = b"7" * 5000
ANY_TOKENS, ANY_LINES = Comparison("unordered-tokens"), Comparison("unordered-lines")


def differ(answer, output, comparison=TOKENS):
    return compare(Blob(answer), Blob(output), comparison)


@pytest.mark.parametrize(
    ("answer", "output", "comparison"),
    [
        (b"1 2\n", b"1 2 \r\n", TOKENS),
        (b"1 2\n", b"1 2 \r\n", LINES),
        (b"1 2\n", b"1 2", TOKENS),
        (b"1 2\n", b"1 2", LINES),
        (b"1 1 2\n", b"1\n1\n2\n", TOKENS),
        (b"1 2", b"\n\t1\v\f2", TOKENS),
        (b"1\n\n2", b"1\t\n \n2\n\n \n", LINES),
        (b"", b" \n", TOKENS),
        (b"", b" \n", LINES),
        (b"2", b"2.0", FLOATS),
        (b"0.0", b"-0.0", FLOATS),
        (b"0", b"-0.0", RELATIVE),
        (b"1e9", b"1000000001", FLOATS),
        (b"1000000000", b"1000000001", RELATIVE),
        (b"0", b"1e-7", FLOATS),
        (b"1", b"1.000001", ABSOLUTE),
        (b"0.3", b"0.299999", ABSOLUTE),
        (b"0.5 5 5", b".5 5. +5E0", FLOATS),
        (b"0", b"1e-99999999999999999999999", ABSOLUTE),
        (b"1" * 30 + b"." + b"1" * 30, b"1.1111111e29", RELATIVE),
        (b"2", b"1", Comparison(relative_tolerance=0.5)),
        (b"Case 1: nan 0.5", b"Case 1: nan 0.5000001", FLOATS),
        (b"1.0 2\n3\n", b"1 2.0 \n3.0", FLOATS._replace(mode="lines")),
        (b"1.0  2\n", b"1  2.0\n", FLOATS._replace(mode="spacing")),
        (HUGE, HUGE + b"\n", FLOATS),
        (b"Yes", b"yES", FOLDED),
        (b"Yes\n", b"yES\n", EXACT._replace(ignore_case=True)),
    ],
)
def test_accepted(answer, output, comparison):
    assert differ(answer, output, comparison) is None


@pytest.mark.parametrize(
    ("answer", "output", "comparison"),
    [
        (b"1 1 2\n", b"1\n1\n2\n", LINES),
        (b"1 2", b"1  2", LINES),
        (b"1", b" 1", LINES),
        (b"1", b"\n1", LINES),
        (b"1\n", b"1", EXACT),
        (b"1\n", b"1", SPACING),
        (b"1 2", b"1\t2", SPACING),
        (b"1", b" 1", SPACING),
        (b"1 2", b"1\n2.0", FLOATS._replace(mode="spacing")),
        (b"1", b"1.0", TOKENS),
        (b"Yes", b"yes", TOKENS),
        ("É".encode(), "é".encode(), FOLDED),
        (b"\xc9", b"\xe9", FOLDED),
        *((b"1 2", b"1" + space + b"2", TOKENS) for space in (b"\x1c", b"\x85", b"\xa0", b"\0")),
        *((b"1.5", word, FLOATS) for word in (b"nan", b"inf", b"1e999", b"0x1.8p0", b"1,5", b"")),
        (b"10", b"1_0", FLOATS),
        (b"1", "\N{FULLWIDTH DIGIT ONE}".encode(), FLOATS),
        (b"inf", b"1e999", FLOATS),
        (b"nan", b"NaN", FLOATS),
        (b"1e999", b"2e999", FLOATS),
        (b"1e308", b"1e999", Comparison(relative_tolerance=5)),
        (b"0", b"1e-9", RELATIVE),
        (b"0", b"1e-999", RELATIVE),
        (b"1e9", b"1000000001", ABSOLUTE),
        (b"1", b"1.0000010000000000001", ABSOLUTE),
        (b"1", b"2", Comparison(relative_tolerance=0.5)),
        (b"100000000000000000000", b"100000000000000000001", ABSOLUTE),
        (HUGE, HUGE[:-1] + b"8", TOKENS),
        (HUGE, HUGE[:-1] + b"8", FLOATS),
        (b"1 2", b"1 2 3", FLOATS),
    ],
    ids=lambda value: repr(value)[:24] if isinstance(value, bytes) else None,
)
def test_rejected(answer, output, comparison):
    assert differ(answer, output, comparison) is not None


@pytest.mark.parametrize(
    ("answer", "output", "comparison", "message", "offsets"),
    [
        (b"0 1 2 22", b"0\n1  2 15", TOKENS, "line 2, token 3: expected '22', got '15'", (6, 7)),
        (b"1 22", b"1 2", TOKENS, "line 1, token 2: expected '22', got '2'", (3, 3)),
        (b"1 2 3", b"1 23", TOKENS, "line 1, token 2: expected '2', got '23'", (3, 3)),
        (b"22", b"", TOKENS, "line 1, token 1: expected '22', got the end of the output", (0, 0)),
        (
            b"1",
            b"1\n\nx",
            LINES,
            "line 3, token 1: expected the end of the output, got 'x'",
            (1, 3),
        ),
        (b"1 2", b"1\n2", LINES, "line 1, token 2: expected '2', got the end of the line", (2, 1)),
        (b"1 2", b"1\t2", LINES, r"line 1, token 2: expected ' ', got '\t'", (1, 1)),
        (b"1\n", b"1\r\n", EXACT, r"line 1, token 2: expected '\n', got '\r\n'", (1, 1)),
        (b"12", b"12\0", TOKENS, r"line 1, token 1: expected '12', got '12\x00'", (2, 2)),
        (b"1 2", b"1\xc2\xa02", TOKENS, r"line 1, token 1: expected '1', got '1\xc2\xa02'", (1, 1)),
        (b"a", b"\xff\x1b\\", TOKENS, r"line 1, token 1: expected 'a', got '\xff\x1b\\'", (0, 0)),
        (b"YES", b"Yep", FOLDED, "line 1, token 1: expected 'YES', got 'Yep'", (2, 2)),
        (b"1 0.25", b"1.0 0.26", FLOATS, "line 1, token 2: expected '0.25', got '0.26'", (5, 7)),
    ],
)
def test_message(answer, output, comparison, message, offsets):
    assert differ(answer, output, comparison) == (message, *offsets)


def test_a_long_token_is_cut_around_the_difference():
    message = differ(HUGE + b"1" + HUGE, HUGE + b"2" + HUGE).message
    assert re.fullmatch(r".*: expected \.{3}'7+17+'\.{3}, got \.{3}'7+27+'\.{3}", message)
    assert len(message) < 160


def naive_items(text, comparison):
    if comparison.ignore_case:
        text = text.lower()
    if comparison.mode == "tokens":
        return text.split()
    if comparison.mode == "lines":
        text = b"\n".join(line.rstrip() for line in text.split(b"\n")).rstrip()
    return re.findall(rb"\s+|\S+", text)


def naive_number(token, window):
    if len(token) < window and re.fullmatch(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", token):
        return Fraction(token.decode())
    return None


def naive_accepts(answer, output, comparison, window):
    _, absolute, relative, _ = comparison
    pairs = itertools.zip_longest(naive_items(answer, comparison), naive_items(output, comparison))
    for wanted, got in pairs:
        if wanted == got:
            continue
        if wanted is None or got is None or (absolute is None and relative is None):
            return False
        x, y = naive_number(wanted, window), naive_number(got, window)
        if x is None or y is None:
            return False
        if abs(x - y) > max(Fraction(str(absolute or 0)), Fraction(str(relative or 0)) * abs(x)):
            return False
    return True


KINDS = [
    [b"1", b"1.0", b"1.1", b"+.9", b"01", b"1.000000000", b"1.2", b"2"],
    [b"0", b"-0", b"0.1", b"-"],
    [b"ab", b"AB", b"aB", b"a\0", b"\xff"],
    [b" ", b" ", b"  ", b"\t", b"\n", b"", b"         "],
    [b"\n", b"\r\n", b" \n", b"\v \f \r\n", b"\n\n", b""],
]


@st.composite
def similar_texts(draw):
    """Two texts whose parts are mostly equal, and otherwise of the same kind."""
    answer = output = b""
    for kind in draw(st.lists(st.sampled_from(KINDS + KINDS[3:]), max_size=12)):
        part = draw(st.sampled_from(kind))
        answer += part
        output += draw(st.sampled_from(kind + [part] * 8))
    return answer, output


tolerances = st.sampled_from([None, None, 0.0, 0.1])
comparisons = st.builds(Comparison, st.sampled_from(MODES), tolerances, tolerances, st.booleans())


def check_against_the_oracle(answer, output, comparison, window):
    with mock.patch.object(module, "WINDOW_BYTES", window):
        found = differ(answer, output, comparison)
    assert (found is None) == naive_accepts(answer, output, comparison, window)
    if found:
        assert re.fullmatch(r"line \d+, token [1-9]\d*: expected [ -~]+", found.message)
        expected, got = found.message.partition(": expected ")[2].split(", got ")
        assert expected != got
        assert found.message.startswith(f"line {output.count(10, 0, found.output_offset) + 1},")
        if comparison[1:3] == (None, None):
            assert found == differ(answer, output, comparison), "the window must not matter"


@settings(max_examples=500)
@given(similar_texts(), comparisons, st.sampled_from([1, 2, 3, 5, 12, 1000]))
def test_agrees_with_a_naive_oracle(texts, comparison, window):
    check_against_the_oracle(*texts, comparison, window)


@pytest.mark.long
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("tolerance", [None, 1.0])
def test_agrees_with_the_oracle_on_all_short_texts(mode, tolerance):
    texts = [bytes(t) for n in range(5) for t in itertools.product(b"01 \n", repeat=n)]
    for answer, output in itertools.product(texts, repeat=2):
        check_against_the_oracle(answer, output, Comparison(mode, tolerance), window=2)


@pytest.mark.parametrize("comparison", [TOKENS, LINES, FLOATS, FLOATS._replace(mode="lines")])
@pytest.mark.parametrize("body", [b"123\n", b"123 ", b"7", b" "])
def test_outputs_in_files(comparison, body):
    text = b"0" + body * (3 * CHUNK_BYTES // len(body))
    loose = text.replace(b"\n", b" \r\n")
    answer = Blob.of_chunks([text, b"a\n"])
    assert answer.path is not None
    assert compare(answer, Blob.of_chunks([text, b"a\n"]), comparison) is None
    assert compare(answer, Blob.of_chunks([loose, b"a"]), comparison) is None
    found = compare(answer, Blob.of_chunks([loose, b"b"]), comparison)
    assert found[1:] == (len(text), len(loose))
    tokens = len((text + b"a").rpartition(b"\n")[2].split())
    assert found.message.startswith(f"line {text.count(10) + 1}, token {tokens}: ")


@pytest.mark.parametrize(
    ("answer", "output", "comparison", "message"),
    [
        (b"1 2 2\n3\n", b"2\r\n3 2  1", ANY_TOKENS, None),
        (b"1 2 2", b"1 1 2", ANY_TOKENS, "line 1: '1' is extra, and '2' is missing"),
        (b"1 2", b"2", ANY_TOKENS, "'1' is missing"),
        (b"1 2", b"2\n2\n2\n1", ANY_TOKENS, "line 2: '2' is extra"),
        (b"", b"\xff", ANY_TOKENS, r"line 1: '\xff' is extra"),
        (b"Yes no", b"NO yes", ANY_TOKENS._replace(ignore_case=True), None),
        (b"Yes no", b"no yes", ANY_TOKENS, "line 1: 'yes' is extra, and 'Yes' is missing"),
        (b"1 2\n\n3 4\n", b" 3  4 \r\n1 2", ANY_LINES, None),
        (b"1 2\n3 4\n", b"3 4\n2 1\n", ANY_LINES, "line 2: '2 1' is extra, and '1 2' is missing"),
        (b"10 x 9", b"9.0000001 x 1e1", FLOATS._replace(mode=ANY_TOKENS.mode), None),
        (b"1 nan", b"1 2", FLOATS._replace(mode=ANY_TOKENS.mode), "line 1: '2' is extra"),
        (b"1 5\n1 9", b"1.0000001 5\n0.9999999 9", FLOATS._replace(mode=ANY_LINES.mode), None),
    ],
)
def test_any_order(answer, output, comparison, message):
    difference = differ(answer, output, comparison)
    assert (difference and difference.message) == message


POINTS = st.lists(st.tuples(st.integers(-1, 2), st.integers(0, 3)), min_size=3, max_size=5)


@pytest.mark.parametrize("examples", [100, long(500)])
def test_lines_in_any_order_pass_if_some_order_does(examples):
    tolerances = st.sampled_from([(1, None), (None, 0.3), (None, 0.5), (0, None)])
    settings(max_examples=examples)(given(POINTS, st.data(), tolerances)(check_any_order))()


def check_any_order(points, data, tolerances):
    nudge = st.integers(-1, 1)
    moved = [(x + data.draw(nudge), y + data.draw(nudge)) for x, y in points]
    moved = data.draw(st.permutations(moved))[data.draw(st.sampled_from([0, 0, 0, 1])) :]

    def text(rows):
        return b"".join(b"%d %d\n" % row for row in rows)

    in_order = Comparison("lines", *tolerances)
    orders = itertools.permutations(moved)
    passes = any(not differ(text(points), text(order), in_order) for order in orders)
    assert (not differ(text(points), text(moved), in_order._replace(mode=ANY_LINES.mode))) == passes
