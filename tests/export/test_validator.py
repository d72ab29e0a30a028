"""The stand-alone validator agrees with the judge's own, with only the standard library."""

import ast
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpjudge.blob import Blob
from cpjudge.export.standalone import MAIN, shipped_files, spec_validator
from cpjudge.input_spec import InvalidInput, draw_input, validate
from tests.input_spec.samples import SPECS
from tests.support import write

JUNK = st.sampled_from([b"", b" ", b"\n", b"0", b"1", b"9", b"-", b"a", b".", b"\r", b"\xff"])
# One process takes many inputs, since a start for each would leave time for few.
SERVER = f"""\
import io, runpy, sys
sys.path.insert(0, ".")
main = runpy.run_path({MAIN!r})["main"]
for line in sys.stdin:
    name, _, data = line.rpartition(" ")
    sys.stdin, sys.stderr = io.TextIOWrapper(io.BytesIO(bytes.fromhex(data))), io.StringIO()
    print(main([name]), sys.stderr.getvalue().strip(), flush=True)
"""
BARE_PYTHON = [sys.executable, "-I", "-S"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("validator"), dict(spec_validator(SPECS).files))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*BARE_PYTHON, "-c", SERVER], cwd=folder, **pipes) as process:
        yield process


@settings(max_examples=600)
@given(st.sampled_from(sorted(SPECS)), st.integers(0, 10**6), JUNK, st.integers(0, 2))
def test_both_say_the_same_of_a_damaged_input(server, name, place, junk, cut):
    whole = draw_input(SPECS[name], place, 4)
    place %= len(whole)
    for data in (whole, whole[:place] + junk + whole[place + cut :]):
        try:
            validate(SPECS[name], Blob(data))
            expected = "42"
        except InvalidInput as error:
            expected = f"43 {error}"
        print(name, data.hex(), file=server.stdin, flush=True)
        assert server.stdout.readline().strip() == expected


def test_the_adapter_takes_along_only_what_an_old_python_can_run():
    files = shipped_files("adapter", "adapter.py")
    assert set(files) == {"adapter.py", "cpjudge_judging_testlib.py"}
    for text in files.values():
        ast.parse(text, feature_version=(3, 8))
