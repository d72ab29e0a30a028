import pytest

from cpjudge.problems.units import parse_integer, parse_mib, parse_number, parse_seconds


@pytest.mark.parametrize(
    ("parse", "values"),
    [
        (parse_seconds, {"2": 2, "2s": 2, "500ms": 0.5, " 1.5 Seconds": 1.5, ".5": 0.5}),
        (parse_seconds, {"2 min": 120, "1e-1": 0.1, "1_000ms": 1, "2\xa0s": 2}),
        (parse_mib, {"256": 256, "256MB": 256, "256 megabytes": 256, "1GiB": 1024, "512k": 0.5}),
        (parse_number, {"1e-6": 1e-6, "1E-6": 1e-6, "10^-6": 1e-6, "0.001": 0.001, "0": 0}),
        (parse_integer, {"010": 10, "100_000": 10**5, "2e5": 200_000, "2.5e3": 2500, "-3": -3}),
        (parse_integer, {"10^5": 10**5, "2*10^5": 200_000, "2**20": 1 << 20}),
    ],
)
def test_ordinary_spellings(parse, values):
    assert {text: parse(text) for text in values} == values


@pytest.mark.parametrize("parse", [parse_seconds, parse_mib])
@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "0", "-1", "1,5", "2x", "268435456"])
def test_a_bad_limit_is_refused_with_an_example(parse, text):
    with pytest.raises(ValueError, match="Write it as"):
        parse(text)


@pytest.mark.parametrize("text", ["1.5", "1,000", "1e-2", "9^9^9", "9" * 5000, "ten"])
def test_what_is_not_a_whole_number(text):
    with pytest.raises(ValueError, match="not a whole number"):
        parse_integer(text)
