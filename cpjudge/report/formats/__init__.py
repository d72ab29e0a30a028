"""The formats that render a document. None of them knows which command made it.

`terminal.py` writes the text for people, as it is or in a markup such as Markdown. Each format
for files is a row of `FILE_FORMATS`, and a module of that name with `render(document) -> str`.
"""

from typing import NamedTuple


class FileFormat(NamedTuple):
    help: str
    needs: str  # The field of `Document` that a command must fill to offer it.
    start: bytes  # A pattern for how such a file starts, in every release.


FILE_FORMATS = {
    "json": FileFormat(
        "write the results as JSON; - means stdout, and then nothing else goes there",
        "data",
        rb'\{\s*"format": 1,\s*"ok": ',
    ),
    "junit": FileFormat(
        "write JUnit XML, for CI systems",
        "suites",
        rb'<\?xml [^>]*>\s*<testsuites name="[^"]*" tests="\d+" failures="\d+" errors="\d+" skip',
    ),
    "html": FileFormat(
        "write one self-contained page",
        "conclusion",
        rb"<!DOCTYPE html>.*<title>[^<]*: judge \w+</title>",
    ),
    "csv": FileFormat(
        "write a row for each solution, for a spreadsheet",
        "sheet",
        rb"solution,(?:.*,)?language,verdict,(?:.*,)?as_expected,passed,cases,cpu_s,memory_mib,",
    ),
}
