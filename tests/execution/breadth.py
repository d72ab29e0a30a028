"""Leaving most rows of a slow test to `make test-long`."""

from tests.support import long


def quick_only(values, *quick):
    """Rows for `parametrize` with one name. `make test` runs only those in `quick`."""
    assert all(each in values for each in quick)
    return [value if value in quick else long(value) for value in values]
