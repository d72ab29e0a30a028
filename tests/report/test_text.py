from hypothesis import given
from hypothesis import strategies as st

from cpjudge.blob import Blob
from cpjudge.report.formats.excerpts import excerpt
from cpjudge.report.formats.markup import inline
from cpjudge.report.text import columns, safe, shorten


@given(st.binary() | st.text())
def test_safe_text_is_printable(text):
    assert safe(text).isprintable()


def test_invisible_characters_are_escaped():
    assert safe("é\xa0\u202e\x1b".encode() + b"\xff\0") == "é\\xa0\\u202e\\x1b\\xff\\x00"


@given(st.text(), st.integers(5, 40))
def test_shortened_text_fits(text, width):
    assert columns(shorten(text, width)) <= width


@given(st.binary(max_size=300), st.integers(0, 400), st.integers(1, 60))
def test_an_excerpt_is_bounded_and_printable(data, offset, copies):
    part = excerpt(Blob(data * copies), offset)
    assert len(part.lines) <= 8
    assert all(line.isprintable() and len(line) <= 74 for line in part.lines)


def test_an_excerpt_shows_the_place_that_was_asked_for():
    data = b"".join(b"%d\n" % number for number in range(1, 200_000))
    part = excerpt(Blob.of_chunks([data]), data.index(b"150000\n"))
    assert (part.lines[part.marked], part.first_line + part.marked) == ("150000", 150_000)
    wide = data.replace(b"\n", b" ")
    assert " 150000 " in excerpt(Blob(wide), wide.index(b"150000")).lines[0]


def test_markdown_stays_text():
    assert inline("one_row.py _a_ <b>|[x]", "github") == r"one_row.py \_a\_ \<b\>\|\[x\]"
