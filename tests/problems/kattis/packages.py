"""Small packages for the tests, about adding two numbers."""

from tests.support import SUM

DATA = {
    "data/sample/1.in": "1 2\n",
    "data/sample/1.ans": "3\n",
    "data/secret/1.in": "40 2\n",
    "data/secret/1.ans": "42\n",
    "submissions/accepted/sum.py": SUM,
}
VERSION = "problem_format_version: 2025-09\n"
LEGACY = {**DATA, "problem.yaml": "name: Sum\n"}
CURRENT = {**DATA, "problem.yaml": VERSION}


def cases(*names):
    return {f"data/{name}.{ending}": "1\n" for name in names for ending in ("in", "ans")}
