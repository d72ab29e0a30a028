import math

import pytest

from cpjudge.model import Verdict
from cpjudge.problems.problem import Expectation

AC, WA, TLE = Verdict.AC, Verdict.WA, Verdict.TLE


@pytest.fixture
def solution(load):
    return lambda name, text: load({f"solutions/{name}": text}).solutions[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "# judge: expect WA"),
        ("a.py", "#Judge:expect wa."),
        ("a.py", "import sys  # judge: expect WA (greedy)"),
        ("a.py", '"""It\'s wrong."""\n# judge: expect WA  # on purpose'),
        ("a.py", "\ufeff# judge: expect WA\r\nprint()\r\n"),
        ("a.py", "\n" * 19 + "# judge: expect WA"),
        ("a.cpp", "// judge: expect WA - overflows"),
        ("a.cpp", "/* judge: expect WA */"),
        ("a.cpp", "int n = 1'000; char c = '\"'; // judge: expect WA"),
        ("a.java", "/**\n * It's greedy.\n * judge: expect WA\n */"),
        ("a.rs", "fn f<'a>() {}\n//! judge: expect WA"),
    ],
)
def test_a_directive_in_any_comment(solution, name, text):
    assert solution(name, text).expectations == (Expectation({AC, WA}, {WA}),)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", 'print("# judge: expect WA")'),
        ("a.py", "text = '''\n# judge: expect WA\n" + "\n" * 30 + "'''"),
        ("a.py", "\n" * 20 + "# judge: expect WA"),
        ("a.py", "x = 1 // judge"),
        ("a.py", "# Judge: Codeforces\n# the judge: expect WA\n# judge references it"),
        ("a.cpp", 'auto s = R"(\n// judge: expect WA\n)";'),
        ("a.js", "const s = `\n// judge: expect WA\n`;"),
        ("a.go", "var s = `\n// judge: expect WA\n`"),
        ("a.rs", 'const S: &str = "\n// judge: expect WA\n";'),
        ("a.cs", 'string s = @"\n// judge: expect WA\n";'),
    ],
)
def test_what_only_looks_like_a_directive(solution, name, text):
    assert solution(name, text)[1:4] == ((Expectation(),), None, ())


def test_either_verdict(solution):
    assert solution("a.py", "# judge: expect WA|TLE").expectations == (
        Expectation({AC, WA, TLE}, {WA, TLE}),
    )
    assert solution("a.py", "# judge: expect AC | TLE").expectations == (Expectation({AC, TLE}),)


@pytest.mark.parametrize(
    ("bound", "size"), [("", math.inf), ("size <= 20", 20), ("size<20", 19), ("size <= 10^3", 1000)]
)
def test_references(solution, bound, size):
    found = solution("a.py", f"# judge: reference {bound}\n# judge: expect TLE")
    assert (found.reference_up_to, found.expectations[0].required) == (size, {TLE})


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("judge: expcet WA", "Did you mean 'expect'?"),
        ("Judge: refrence", "Did you mean 'reference'?"),
        ("judge: slow", "is not a directive"),
        ("judge: expect RTE", "Did you mean 'RE'?"),
        ("judge: expect", "a verdict is missing"),
        ("judge: reference n <= 20", "Write 'reference size <= 20'"),
        ("judge: language pyhton", "Did you mean 'python'?"),
        ("jugde: expect WA", "as 'judge: expect WA'"),
        ("judge expect WA", "as 'judge: expect WA'"),
    ],
)
def test_a_misspelt_directive_is_an_error(
    solution, refusal, monkeypatch, tmp_path, comment, message
):
    monkeypatch.chdir(tmp_path)
    refused = solution("a.py", f"import sys\n# {comment}").program.reason
    assert refused.startswith("solutions/a.py:2: ")
    assert message in refused
    assert message in refusal({"generators/a.py": f"# {comment}"})


def test_a_directive_given_twice(solution):
    text = "# judge: expect WA\n# judge: expect TLE"
    assert "on lines 1 and 2" in solution("a/main.py", text).program.reason


@pytest.mark.parametrize(
    ("name", "text", "language"),
    [
        ("a.py", "#!/usr/bin/env pypy3", "pypy"),
        ("a.py", "#!/usr/bin/env pypy3\n# judge: language python", "python"),
        ("a.py", "# judge: language PyPy", "pypy"),
        ("a/main.py", "# judge: language pypy", "pypy"),
        ("a.c", "// judge: language C++", "cpp"),
        ("a.sage", "# judge: language python", "python"),
        ("script", "#!/usr/bin/python3", "python"),
    ],
)
def test_choosing_the_language(solution, name, text, language):
    assert solution(name, text).program.language.name == language
