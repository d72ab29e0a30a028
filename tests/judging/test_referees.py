"""Checkers and validators, by both protocols."""

import pytest

from cpjudge.blob import Blob
from cpjudge.errors import RefereeError
from cpjudge.judging import referees
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Limits, Rules
from tests.execution.breadth import quick_only
from tests.judging.refereeing import PROTOCOLS, SharedWorker
from tests.support import (
    ROOT,
    SUM,
    SUM_CASES,
    judge,
    judge_json,
    require,
    results_of,
    verdicts,
    write,
)

CASE = Case("case", Blob(b"1 2\n"), Blob(b"3\n"))


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    with SharedWorker(tmp_path_factory.mktemp("referees")) as worker:
        yield worker


def checked(worker, text, protocol="testlib", solution=SUM, case=CASE, **options):
    """The result of a solution whose output equals the answer, so a fall-back would show as AC."""
    rules = Rules(checker=worker.referee(text, protocol, **options))
    return worker.call(Worker.judge, Job(worker.program(solution), case, Limits(), rules))


def objection(worker, text, protocol="testlib", **options):
    validator = worker.referee(text, protocol, **options)
    return worker.call(Worker.objection, validator, CASE.input, Limits())


def test_testlib_gets_input_output_and_answer_as_files(worker):
    text = "import sys; sys.exit(str([open(p).read() for p in sys.argv[1:4]] + sys.argv[4:]))"
    result = checked(worker, text, solution="print(7)", args=("--group", "a b"))
    assert (result.verdict, result.message) == ("WA", r"['1 2\n', '7\n', '3\n', '--group', 'a b']")


def test_kattis_gets_the_output_on_stdin_and_an_empty_feedback_folder(worker):
    text = """
import os, sys
_, given, answer, folder, *flags = sys.argv
seen = [open(given).read(), open(answer).read(), sys.stdin.read(), os.listdir(folder), *flags]
print("not the message", file=sys.stderr)
print(seen, file=open(folder + "judgemessage.txt", "a"))
sys.exit(43)
"""
    for _ in range(2):
        result = checked(worker, text, "kattis", solution="print(7)", args=("flag",))
        assert (result.verdict, result.message) == ("WA", r"['1 2\n', '3\n', '7\n', [], 'flag']")


@pytest.mark.parametrize(
    ("protocol", "verdict", "codes"),
    [
        ("testlib", "AC", [0]),
        ("testlib", "WA", [1, 2, 4, 8]),
        ("testlib", "JE", [3, 5, 7, 42, 43, 255]),
        ("kattis", "AC", [42]),
        ("kattis", "WA", [43]),
        ("kattis", "JE", [0, 1, 2, 44]),
    ],
)
def test_exit_codes_with_and_without_a_message(worker, protocol, verdict, codes):
    text = "import sys; sys.stderr.write(sys.argv[-2]); sys.exit(int(sys.argv[-1]))"
    for code in codes:
        for words in ["", "some words"]:
            result = checked(worker, text, protocol, args=(words, str(code)))
            assert result.verdict == verdict and words in result.message
            assert result.message or verdict == "AC"


@pytest.mark.parametrize(
    ("code", "words", "verdict"),
    [
        (0, "partially correct (0) none", "WA"),
        (1, "partially correct (1) some", "WA"),
        (7, "points 0.5", "WA"),
        (1, "points are not in order", "WA"),
        (1, "wrong answer found: Traceback (most recent call last):", "WA"),
    ],
)
def test_a_part_score_is_no_pass_and_a_quotation_is_no_crash(worker, code, words, verdict):
    result = checked(worker, f"import sys; print({words!r}, file=sys.stderr); sys.exit({code})")
    assert result.verdict == verdict and words in result.message
    assert (result.share is not None) == any(map(str.isdigit, words))


TRACEBACK = "Traceback (most recent call last):\n"


@pytest.mark.parametrize(
    ("code", "stderr", "verdict"),
    [
        (0, "points 3 of 5\nok fine\n", "AC"),
        (0, "points 3 of 5ok fine\n", "AC"),
        (0, "partially correct (0) was last time\nok fine\n", "AC"),
        (0, "checking...partially correct (0) none\n", "JE"),
        (0, "ok so far\npartially correct (0) none\n", "WA"),
        (0, "ok partially correct (0) none\n", "JE"),
        (0, "partially correct (256) all\ndone\n", "JE"),
        (1, "checking...partially correct (1) some\n", "JE"),
        (1, "points 3 and 5 coincide\n", "WA"),
        (1, "wrong answer found 'partially correct (1)'\n", "WA"),
        (1, "debug\nwrong answer found " + TRACEBACK, "WA"),
        (1, "ok so far\n" + TRACEBACK, "JE"),
        (0, "ok so far\n" + TRACEBACK, "JE"),
    ],
)
def test_debug_text_around_testlibs_verdict(worker, code, stderr, verdict):
    text = "import sys; sys.stderr.write(sys.argv[4]); sys.exit(int(sys.argv[5]))"
    assert checked(worker, text, args=(stderr, str(code))).verdict == verdict


def test_long_debug_text_does_not_hide_the_verdicts_message(worker):
    result = checked(worker, "raise SystemExit('debug\\n' * 1000 + 'wrong answer too small')")
    assert result.message.startswith("wrong answer too small")


@pytest.mark.parametrize("code", [0, 1])
def test_an_argument_that_testlib_takes_for_a_report_file_is_refused(worker, code):
    text = f"import os; os.write(2, b'\\nSee file to check exit message\\n'); os._exit({code})"
    result = checked(worker, text, args=("--strict",))
    assert result.verdict == "JE" and "report file" in result.message


def test_the_feedback_folder_is_found_from_any_folder(worker):
    text = """
import os, sys
os.chdir(os.path.dirname(sys.argv[0]))
print("found", file=open(sys.argv[3] + "judgemessage.txt", "w"))
sys.exit(43)
"""
    assert checked(worker, text, "kattis").message == "found"


def test_all_of_a_long_feedback_file_is_kept_beside_the_message(worker):
    text = "import sys; print('x' * 90_000, 'end', file=open('judgemessage.txt', 'w')); exit(43)"
    result = checked(worker, text, "kattis")
    assert len(result.message) <= 2000 and result.long_message.endswith("x end")


@pytest.mark.parametrize(
    ("own", "text", "limit"),
    [
        ({"time_s": 0.1}, "import time\nwhile time.process_time() < 1: pass", "0.1 s"),
        ({"memory_mib": 40}, "x = b'x' * (80 << 20)", "40 MiB"),
    ],
)
def test_a_referees_own_limits_replace_the_usual_ones(worker, own, text, limit):
    rules = Rules(checker=worker.referee(text)._replace(**own))
    result = worker.call(Worker.judge, Job(worker.program(SUM), CASE, Limits(), rules))
    assert result.verdict == "JE" and f"the limit is {limit}" in result.message


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(
    "text",
    [
        "int('x')",
        "assert False",
        "import no_such_module",
        "def broken(:",
        "raise ExceptionGroup('two', [ValueError(), KeyError()])",
        "import threading; threading.Thread(target=lambda: 1 / 0).start()",
        "import os; os.abort()",
        "raise MemoryError",
        "import sys\nwhile True: sys.stdout.write('x' * 65536)",
    ],
)
def test_a_broken_checker_is_the_judges_error(worker, protocol, text):
    result = checked(worker, text, protocol)
    assert result.verdict == "JE" and "the checker referee.py" in result.message
    assert result.cpu_s is not None


@pytest.mark.parametrize("text", ["while True: pass", "import time; time.sleep(60)"])
def test_a_hanging_checker_or_validator_is_the_judges_error(worker, monkeypatch, text):
    monkeypatch.setattr(referees, "referee_limits", lambda _: Limits(time_s=0.2))
    assert checked(worker, text).verdict == "JE"
    with pytest.raises(RefereeError, match="the validator"):
        objection(worker, text)
    assert "hung on another case" in checked(worker, text).message
    with pytest.raises(RefereeError, match="hung on another case"):
        objection(worker, text)


# Each exits with 1 and no message, or throws if it has a fourth argument.
OTHER_LANGUAGES = {
    "check.cpp": ("g++", "int main(int n, char**) { if (n > 4) throw 1; return 1; }"),
    "check.js": ("node", "if (process.argv[5]) throw 'up'; process.exit(1);"),
    "check.pypy": ("pypy3", "import sys\nassert not sys.argv[4:]\nsys.exit(1)"),
    "Check.java": (
        "javac",
        "class Check { public static void main(String[] a) { System.exit(1 / (4 - a.length)); } }",
    ),
    "Check.cs": ("mcs", "class C { static int Main(string[] a) { return 1 / (4 - a.Length); } }"),
    "check.go": (
        "go",
        'package main\nimport "os"\nfunc main() { os.Exit(1 / (5 - len(os.Args))) }',
    ),
    "check.rs": (
        "rustc",
        "fn main() { std::process::exit(1 / (5 - std::env::args().count() as i32)) }",
    ),
}


@pytest.mark.parametrize("name", quick_only(OTHER_LANGUAGES, "check.cpp", "check.js"))
def test_a_rejection_is_told_from_an_exception_in_every_language(worker, name):
    tool, text = OTHER_LANGUAGES[name]
    require(tool)
    assert checked(worker, text, name=name).verdict == "WA"
    assert checked(worker, text, name=name, args=("throw",)).verdict == "JE"


def test_a_checker_that_does_not_build_shows_the_compilers_words(worker):
    require("g++")
    result = checked(worker, '#include "testlib.h"\nint main() {}', name="check.cpp")
    assert result.verdict == "JE" and b"testlib.h" in result.stderr


def test_a_message_is_bounded_and_its_invalid_bytes_are_escaped(worker):
    result = checked(worker, r"import os; os.write(2, b'got \xff' + b'x' * 50_000); os._exit(1)")
    assert result.verdict == "WA" and result.message.startswith(r"got \xffxx")
    assert len(result.message) < 2100


def test_the_checker_is_not_asked_about_a_run_that_failed(worker):
    assert checked(worker, "", solution="print(3); raise SystemExit(5)").verdict == "RE"


def test_a_checker_cannot_damage_the_case(worker, tmp_path):
    write(tmp_path, {"1.in": "1 2\n", "1.out": "3\n"})
    case = Case("1", Blob.of_file(tmp_path / "1.in"), Blob.of_file(tmp_path / "1.out"))
    text = "import sys\nfor p in sys.argv[1:]:\n assert open(p).read()\n open(p, 'w')"
    assert [checked(worker, text, case=case).verdict for _ in range(2)] == ["AC", "AC"]
    assert case.answer.read() == b"3\n"


@pytest.mark.parametrize(
    ("protocol", "ending", "reason"),
    [
        ("testlib", "sys.exit(0)", None),
        ("kattis", "sys.exit(42)", None),
        ("testlib", "sys.exit(3)", "exit code 3"),
        ("testlib", "sys.exit(42)", "protocol 0 is valid"),
        ("kattis", "sys.exit(0)", "protocol 42 is valid"),
        ("kattis", "print('too small'); sys.exit(43)", "too small"),
        ("testlib", "sys.exit(f'{input()} {sys.argv[1:]}')", "1 2 ['flag']"),
        ("testlib", "assert input() == '', 'not empty'", "not empty (its line 2)"),
        ("kattis", "assert input() == '', 'not empty'", "not empty (its line 2)"),
    ],
)
def test_validators(worker, protocol, ending, reason):
    found = objection(worker, f"import sys\n{ending}", protocol, args=("flag",))
    assert found is None if reason is None else reason in found


@pytest.mark.parametrize(
    "complaint", ["Validator must end with readEof call.", "Opts: unknown key 'n'"]
)
def test_a_validator_that_misuses_testlib_does_not_blame_the_input(worker, complaint):
    text = "import sys; print('FAIL', sys.argv[1], file=sys.stderr); sys.exit(3)"
    with pytest.raises(RefereeError, match=complaint):
        objection(worker, text, args=(complaint,))
    assert "Expected EOF" in objection(worker, text, args=("Expected EOF (stdin, line 1)",))


def test_an_assertion_in_c_rejects_the_input(worker):
    require("gcc")
    text = "#include <assert.h>\nint main(int n, char** a) { assert(n == 9); }"
    assert "n == 9" in objection(worker, text, name="validate.c")


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("text", ["misspelt()", "def broken(:", "import os; os.abort()"])
def test_a_broken_validator_does_not_blame_the_input(worker, protocol, text):
    with pytest.raises(RefereeError, match=r"the validator referee\.py"):
        objection(worker, text, protocol)


@pytest.mark.parametrize(
    ("output", "verdict"), [(b"2 3", "AC"), (b"0 5", "WA"), (b"5", "WA"), (b"\xff 1", "WA")]
)
def test_the_checker_in_the_manual(worker, output, verdict):
    text = (ROOT / "docs/checkers.md").read_text().partition("```python")[2].partition("```")[0]
    case = Case("case", Blob(b"5\n"), Blob(b"1 4\n"))
    solution = f"import os; os.write(1, {output!r})"
    assert checked(worker, text, solution=solution, case=case).verdict == verdict


def sum_problem(folder, settings, files):
    common = {"judge.yaml": settings, "solutions/sum.py": SUM, "cases/a.yaml": SUM_CASES}
    return write(folder, common | files)


def test_the_command_shows_messages_safely_and_notices_an_edited_checker(tmp_path):
    sum_problem(tmp_path, "checker: check.py", {"check.py": ""})
    assert judge(tmp_path).returncode == 0
    write(tmp_path, {"check.py": r"raise SystemExit('not \x1b[2J good')"})
    done = judge(tmp_path)
    assert done.returncode == 1 and "good" in done.stdout and "\x1b" not in done.stdout
    write(tmp_path, {"check.py": "1 / 0"})
    done = judge(tmp_path)
    assert done.returncode == 2 and "ZeroDivisionError" in done.stdout + done.stderr


@pytest.mark.parametrize("flags", [[], ["--cold"], ["--sandbox"]])
def test_a_validator_starts_among_its_own_files(tmp_path, flags):
    require(*["bwrap"] * ("--sandbox" in flags))
    text = "open('notes', 'x'); assert input() in open('data/allowed.txt').read(), 'not allowed'"
    files = {"valid/main.py": text, "valid/data/allowed.txt": "1 2\n40 2\n"}
    assert judge(sum_problem(tmp_path, "validator: valid", files), *flags).returncode == 0
    assert not (tmp_path / "valid/notes").exists()
    write(tmp_path, {"valid/data/allowed.txt": "1 2\n"})
    assert "not allowed" in judge(tmp_path, *flags).stderr


def test_any_order_needs_no_checker_up_to_its_limit(tmp_path):
    files = {"judge.yaml": "compare: unordered-lines", "solutions/a.py": "print('b\\na')"}
    files |= {"cases/1.in": "1", "cases/1.out": "a\nb\n", "cases/2.in": "2", "cases/2.out": "a\nc"}
    files |= {"cases/3.in": "3", "cases/3.out": "a" * (17 << 20)}
    results = results_of(judge_json(write(tmp_path, files))[1], "a.py")
    assert [result["verdict"] for result in results] == ["AC", "WA", "JE"]
    assert "16 MiB" in results[2]["message"]


def test_the_command_stops_at_an_invalid_input(tmp_path):
    validator = "if input() == '40 2': raise SystemExit('40 is too large')"
    done = judge(sum_problem(tmp_path, "validator: valid.py", {"valid.py": validator}))
    assert done.returncode == 2
    assert "a.yaml:2" in done.stderr and "40 is too large" in done.stderr


@pytest.mark.parametrize(
    "header", quick_only(["testlib.h", "my lib/testlib.h"], "my lib/testlib.h")
)
def test_a_header_beside_the_checker_or_on_an_include_path(tmp_path, header):
    require("g++")
    settings = "checker: check.cpp\n" + "languages: {cpp: {include: [my lib]}}" * ("/" in header)
    checker = '#include "testlib.h"\nint main() { return VERDICT; }'
    sum_problem(tmp_path, settings, {"check.cpp": checker, header: "#define VERDICT 0"})
    assert verdicts(judge_json(tmp_path)[1]) == {"sum.py": "AC"}
    write(tmp_path, {header: "#define VERDICT 1"})
    assert results_of(judge_json(tmp_path)[1], "sum.py")[0]["verdict"] == "WA"


ASSERTING = {
    "testlib": "said = open(sys.argv[2]).read()\n{}\n",
    "kattis": "said = sys.stdin.read()\n{}\nsys.exit(42)",
    "cms": "said = open(sys.argv[3]).read()\n{}\nprint(1)",
}


@pytest.mark.parametrize("protocol", ASSERTING)
@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("assert int(said) == 3", "`assert int(said) == 3` failed (its line 3)"),
        ("assert (\n int(said) == 3\n), 'not\\nthree'", "not\nthree (its line "),
        ("try: 1 / (int(said) - 7)\nexcept Exception: assert 0, 'seven'", "seven (its line 4)"),
    ],
)
def test_a_failed_assert_rejects_if_the_answer_passes(worker, protocol, statement, message):
    text = "import sys\n" + ASSERTING[protocol].format(statement)
    assert checked(worker, text, protocol).verdict == "AC"
    result = checked(worker, text, protocol, solution="print(7)")
    assert (result.verdict, message in result.message) == ("WA", True), result.message
    # The same checker now fails on the answer too.
    result = checked(worker, text, protocol, "print(7)", CASE._replace(answer=Blob(b"7\n")))
    assert (result.verdict, message in result.message) == ("JE", True), result.message


def test_another_exception_is_no_assertion_whatever_it_says(worker):
    text = "import sys\nif int(open(sys.argv[2]).read()) != 3: raise OSError('\\nAssertionError')"
    assert checked(worker, text, solution="print(7)").verdict == "JE"


def test_a_failed_assert_rejects_where_solutions_are_cross_checked(tmp_path):
    files = {
        "judge.yaml": "checker: check.py\n",
        "check.py": "import sys\nassert open(sys.argv[2]).read() == '3\\n'\n",
        "cases/1.in": "1 2\n",
        "solutions/a.py": SUM,
        "solutions/b.py": "print(3)",
        "solutions/wrong.py": "print(4)",
    }
    _, document = judge_json(write(tmp_path, files))
    assert verdicts(document) == {"a.py": "AC", "b.py": "AC", "wrong.py": "WA"}
