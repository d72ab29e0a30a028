"""What a user sees of `judge run`."""

import contextlib
import json
import os
import pty
import re
import subprocess

import pytest

from tests.support import JUDGE, SUM, SUM_CASES, judge, judge_json, require, verdicts, write


@pytest.fixture
def problem(tmp_path):
    return write(tmp_path, {"cases/a.yaml": SUM_CASES, "solutions/good.py": SUM})


def on_a_terminal(folder, **variables):
    ours, theirs = pty.openpty()
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen(
        JUDGE, cwd=folder, stdout=theirs, stderr=theirs, env=environment | variables
    ):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    return shown.decode()


def test_colour_and_progress_only_on_a_terminal(problem):
    lively = on_a_terminal(problem)
    assert "\x1b[32mAC" in lively
    assert "judging [" in lively
    for plain in (on_a_terminal(problem, NO_COLOR="1"), judge(problem).stdout):
        assert "All as expected" in plain
        assert "\x1b" not in plain


def test_the_summary_fits_80_columns(problem):
    write(problem, {"cases/b.yaml": "- {input: 1 2, output: 3}\n" * 150})
    write(problem, {f"solutions/{'very_long_' * 9}.py": SUM, f"solutions/{'長' * 40}.py": SUM})
    for _ in ("fresh", "cached"):
        lines = judge(problem).stdout.splitlines()
        assert sum("152/152" in line for line in lines) == 3
        assert max(len(line) + line.count("長") for line in lines) <= 80


def test_the_grid_shows_every_result(problem):
    write(problem, {"solutions/bad.py": "print(3)"})
    shown = judge(problem, "--grid").stdout
    assert re.search(r"a/small +AC \d+ ms +AC \d+ ms\na/large +WA \d+ ms +AC \d+ ms", shown)


@pytest.mark.parametrize("path", ["solutions/it's bad.py", "solutions/-x.py", "elsewhere/a.py"])
def test_a_failure_shows_its_evidence_and_a_command_that_replays_it(problem, path):
    write(problem, {path: "import sys\nprint('clue', file=sys.stderr)\nprint(3)"})
    shown = judge(problem, f"./{path}", "--time-limit", "3").stdout
    assert "  input:  expected:  output:\n    40 2    42         3\n  stderr:\n    clue\n" in shown
    replay = re.search("replay: (.*)", shown)[1]
    assert "--time-limit 3" in replay
    again = subprocess.run(f"{replay} --json -", shell=True, cwd=problem, capture_output=True)
    (solution,) = json.loads(again.stdout)["solutions"]
    assert [(r["case"], r["verdict"]) for r in solution["results"]] == [("a/large", "WA")]


def test_long_text_is_cut_around_the_difference_and_kept_whole(tmp_path):
    answer = "".join(f"{number}\n" for number in range(1, 1001))
    source = "for n in range(1, 1001): print(n + (n == 700))"
    shown = judge(
        write(tmp_path, {"cases/a.in": "1", "cases/a.out": answer, "solutions/a.py": source})
    )
    assert re.search(r" 699 +699\n +> 700 +> 701\n", shown.stdout)
    assert len(shown.stdout.splitlines()) < 24
    assert "output (from line 698, cut):" in shown.stdout
    whole = re.search(r"whole: \S+ (\S+)", shown.stdout)[1]
    assert (tmp_path / whole).read_text() == answer.replace("700\n", "701\n")


def test_a_long_stack_trace_still_names_its_exception(problem):
    require("javac")
    source = (
        "class A { static int f(int n) { return n == 0 ? 1 / n : f(n - 1); }\n"
        "public static void main(String[] a) { f(2000); } }"
    )
    shown = judge(write(problem, {"solutions/A.java": source}), "A", "--case", "small").stdout
    assert "ArithmeticException: / by zero" in shown


def test_an_expected_failure_takes_one_line(problem):
    write(problem, {"solutions/bad.py": "# judge: expect WA\nprint(0)"})
    done = judge(problem)
    assert done.returncode == 0
    assert "bad.py: WA on a/small, as expected" in done.stdout
    assert "input:" not in done.stdout


@pytest.mark.parametrize("options", [[], ["--grid"], ["--input", "-"], ["--format", "github"]])
def test_control_characters_never_reach_the_terminal(problem, options):
    noise = r"'\x1b[2J\x1b]0;title\x07\x9b\r\b\u202e'"
    write(problem, {"solutions/\x1b[1m.py": f"import sys\nprint({noise})\nsys.exit({noise})"})
    done = subprocess.run([*JUDGE, *options], cwd=problem, input=b"1 2", capture_output=True)
    assert (done.stdout + done.stderr).decode().replace("\n", "").isprintable()
    assert b"\\x1b[2J" in done.stdout


def test_one_input_shows_each_output_and_stderr(tmp_path):
    files = {"solutions/a.py": SUM, "solutions/b.py": "import sys\nprint('hi', file=sys.stderr)"}
    write(tmp_path, {**files, "mine.txt": "\ufeff5 6\r\n"})
    for done in (
        judge(tmp_path, "--input", "mine.txt"),
        judge(tmp_path, "--input", "-", stdin="5 6"),
    ):
        assert done.returncode == 0
        assert "  output:\n    11\n" in done.stdout
        assert "  output: (empty)\n  stderr:\n    hi\n" in done.stdout
    _, document = judge_json(tmp_path, "a", "--input", "mine.txt")
    assert document["solutions"][0]["results"][0]["output"] == "11\n"
    assert judge(tmp_path, "--input", "-", stdin="x").returncode == 1


def test_the_problem_is_found_from_below_or_by_name(problem, tmp_path_factory):
    assert verdicts(judge_json(problem / "cases")[1]) == {"good.py": "AC"}
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    for words in (["-C", problem], ["run", "-C", problem], ["-C", problem, "run", "good"]):
        assert verdicts(judge_json(elsewhere, *words)[1]) == {"good.py": "AC"}


def test_reports_go_to_files_but_never_over_the_users_work(problem):
    assert judge(problem, "--json", "out/report.json").returncode == 0
    assert json.loads((problem / "out/report.json").read_text())["ok"]
    assert judge(problem, "--json", "solutions/good.py").returncode == 2
    assert (problem / "solutions/good.py").read_text() == SUM


def test_a_broken_problem_leaves_no_stale_json(problem):
    judge(problem, "--json", "report.json")
    assert (
        judge(write(problem, {"judge.yaml": "limit: 1"}), "--json", "report.json").returncode == 2
    )
    document = json.loads((problem / "report.json").read_text())
    assert (document["ok"], document["error"][:12]) == (False, "judge.yaml:1")


def test_closed_streams_are_no_traceback(problem):
    command = ["sh", "-c", '"$@" <&- >&-', "sh", *JUDGE]
    for words, status in (([], 0), (["--input", "-"], 1)):
        done = subprocess.run([*command, *words], cwd=problem, capture_output=True)
        assert (done.returncode, done.stderr) == (status, b"")


def test_table_formats(problem):
    assert "| good.py " in judge(problem, "--format", "github").stdout
    assert "+====" in judge(problem, "--format", "grid").stdout


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["--no-cach"], "--no-cache"),
        (["stres"], "'stress'"),
        (["god"], "'good"),
        (["-j", "0"], "at least 1"),
        (["--time-limit", "soon"], "--time-limit"),
        (["--format", "gitub"], "'github'"),
        (["--input", "absent.txt"], "absent.txt"),
        (["--input", ""], "needs a file"),
        (["-C", "absent"], "no such folder"),
    ],
)
def test_bad_usage_gets_one_line(problem, words, hint):
    done = judge(problem, *words)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert hint in done.stderr


def test_version_and_help(problem):
    assert re.fullmatch(r"cpjudge \d+\.\d+\.\d+\n", judge(problem, "--version").stdout)
    shown = judge(problem, "--help").stdout
    assert "examples:" in shown
    assert "  stress " in shown


def test_a_closed_pipe_is_no_traceback(problem):
    source, sink = os.pipe()
    os.close(source)
    done = subprocess.run(JUDGE, cwd=problem, stdout=sink, stderr=subprocess.PIPE)
    os.close(sink)
    assert (done.returncode, done.stderr) == (141, b"")
