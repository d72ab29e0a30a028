"""Seeing what happened: outputs, warnings, hints, and a failure that fits the screen."""

import re

import pytest

from cpjudge.errors import did_you_mean
from tests.cli.terminal import Terminal
from tests.support import SUM, SUM_CASES, judge, judge_json, require, results_of, write

NOISY = "import sys\nprint('clue', file=sys.stderr)\n" + SUM


def one_case(folder, source, answer="3", name="a.py"):
    return write(folder, {"cases/1.in": "1 2", "cases/1.out": answer, f"solutions/{name}": source})


def test_verbose_shows_accepted_cases_even_if_they_were_cached(tmp_path):
    write(tmp_path, {"cases/a.yaml": SUM_CASES, "solutions/a.py": NOISY})
    assert "clue" not in judge(tmp_path).stdout
    shown = judge(tmp_path, "-v").stdout
    assert re.search(r"AC on a/large.*\n  input: +output:\n +40 2 +42\n  stderr:\n +clue", shown)
    assert shown.count("clue") == 2


def test_a_case_without_an_answer_shows_its_output(tmp_path):
    write(one_case(tmp_path, SUM), {"cases/2.in": "1000 234"})
    for _ in ("fresh", "cached"):
        assert re.search(r"UNCHECKED on 2.*\n.*\n +1000 234 +1234\n", judge(tmp_path).stdout)


def test_compiler_warnings_are_for_named_solutions_and_outlast_the_build(tmp_path):
    require("gcc")
    source = '#include <stdio.h>\nint main() {\nint a, b, c, d, e;\nputs("3");\n}'
    one_case(tmp_path, source, name="a.c")
    assert judge(tmp_path).stderr == ""
    lines = judge(tmp_path, "a").stderr.splitlines()
    assert [line.startswith("a.c:3:") for line in lines] == [True, True, True, False]
    assert lines[-1] == "and 2 more warnings; -v shows them"
    assert judge(tmp_path, "-v").stderr.count("warning: unused variable") == 5


def test_warnings_do_not_hide_a_compile_error(tmp_path):
    require("gcc")
    source = "".join(f"void f{n}() {{ int unused; }}\n" for n in range(30)) + "int main() { x; }"
    assert re.search(r"a.c:31:\d+: error", judge(one_case(tmp_path, source, name="a.c")).stdout)


CRASHES = {
    "v[n] = 1;": "a failed assertion or an uncaught exception",
    "v.at(n) = 1;": "a failed assertion or an uncaught exception",
    "std::fill_n(v.data(), n + 1, 7);": "heap-buffer-overflow",
    "n += 2147483647;": "signed integer overflow",
}


def test_a_crash_under_debug_names_the_users_own_line(tmp_path):
    require("g++")
    lines = [f"if (n == {n}) {code}" for n, code in enumerate(CRASHES, 1)]
    start = "#include <cstdio>\n#include <vector>\n"
    start += 'int main() { int n; scanf("%d", &n); std::vector<int> v(n);\n'
    files = {f"cases/{n}.in": str(n) for n in range(1, 5)}
    write(tmp_path, files | {"solutions/my a.cpp": start + "\n".join(lines) + "\nreturn n == 0; }"})
    results = results_of(judge_json(tmp_path, "--debug")[1], "my a.cpp")
    for number, (result, (code, what)) in enumerate(zip(results, CRASHES.items(), strict=True), 4):
        assert result["verdict"] == "RE"
        assert result["message"].startswith(f"my a.cpp:{number}: {what}")
        assert result["message"].endswith(code)


HINTS = [
    ("YES\nNO", "Yes\nno", "--ignore-case"),
    ("YES\nNO", "Yes\nYes", ""),
    ("0.333333", "0.33333333", "--tolerance 1e-6"),
    ("2", "2.00005", "--tolerance 1e-4"),
    ("Case 0.5", "case 0.50", "--tolerance 1e-6 --ignore-case"),
    ("0.5 7", "0.50 8", ""),
    ("0.5", "0.6", ""),
    ("1000000007", "1000000008", ""),
]


def test_a_hint_is_given_only_where_its_flag_cures_the_whole_output(tmp_path):
    for number, (answer, output, _) in enumerate(HINTS):
        write(tmp_path, {f"cases/{number}.in": output, f"cases/{number}.out": answer})
    write(tmp_path, {"solutions/a.py": "print(open(0).read())"})
    for result, (*_, flags) in zip(results_of(judge_json(tmp_path)[1], "a.py"), HINTS, strict=True):
        assert result["verdict"] == "WA"
        assert " ".join(re.findall(r"--\S+(?: 1e-\d)?", result["message"])) == flags
        if flags:
            assert judge(tmp_path, "--case", result["case"], *flags.split()).returncode == 0


def test_a_tle_says_how_to_learn_the_real_time(tmp_path):
    one_case(tmp_path, "import time\nwhile time.process_time() < 0.4: pass\n" + SUM)
    flag = re.search(r"really takes, add (.*)", judge(tmp_path, "--time-limit", "0.1").stdout)[1]
    status, document = judge_json(tmp_path, "--time-limit", "0.1", *flag.split())
    assert (status, results_of(document, "a.py")[0]["cpu_s"] > 0.3) == (0, True)


@pytest.mark.parametrize("jobs", [1, 3])
def test_fail_fast_stops_each_solution_at_its_first_surprise(tmp_path, jobs):
    cases = "".join(f"- {{input: {n}, output: {n}}}\n" for n in range(1, 9))
    bad = "import time\nn = int(input())\ntime.sleep(1000 * (n > 2))\nprint(1)"
    files = {"bad": bad, "good": SUM, "meant": "# judge: expect WA\nprint(8)"}
    write(tmp_path, {"cases/a.yaml": cases} | {f"solutions/{n}.py": s for n, s in files.items()})
    options = ["--fail-fast", "-j", jobs, "--time-limit", 500]
    status, document = judge_json(tmp_path, *["good", "meant", "bad"], *options)
    found = {name: [r["verdict"] for r in results_of(document, f"{name}.py")] for name in files}
    assert status == 1
    assert found["bad"] == ["AC", "WA", *["SKIPPED"] * 6]
    assert (found["good"], found["meant"]) == (["AC"] * 8, [*["WA"] * 7, "AC"])


def test_fail_fast_ends_a_stress_search_at_its_first_find(tmp_path):
    files = {
        "judge.yaml": "input:\n- n: int 1..9\n",
        "solutions/ref.py": "# judge: reference\nprint(input())",
        "solutions/always.py": "print(0)",
        "solutions/large.py": "print(min(5, int(input())))",
    }
    options = ["stress", "--seed", 1, "--rounds", 60, "--no-save"]
    for flags, found in (([], ["always.py", "large.py"]), (["--fail-fast"], ["always.py"])):
        document = judge_json(write(tmp_path, files), *options, *flags)[1]
        assert [failure["solution"] for failure in document["failures"]] == found


def long_failure(folder, padding):
    answer = "".join(f"{'x' * padding} {n}\n" for n in range(1000))
    source = (
        "import sys\nfor n in range(1000):\n"
        f"    print('x' * {padding}, n + (n == 700)); print('debug', n, file=sys.stderr)\n"
    )
    for n in (1, 2, 3):
        write(folder, {f"cases/{n}.in": "31337\n" + answer, f"cases/{n}.out": answer})
    return write(folder, {"solutions/a.py": source})


def assert_failure_in_view(rows):
    screen = "\n".join(rows)
    assert "a.py: WA on 1\n  line 701, token 2: expected '700', got '701'" in screen, screen
    assert "    31337" in screen
    assert re.search(r"(?s)> \S+ 700\b.*> \S+ 701\b", screen)
    assert "Not as expected" in screen


@pytest.mark.parametrize(("padding", "others"), [(1, 0), (25, 0), (300, 0), (1, 14)])
def test_a_long_failure_stays_in_view(tmp_path, padding, others):
    long_failure(tmp_path, padding)
    write(tmp_path, {f"solutions/{n}.py": "# judge: expect WA" for n in range(others)})
    with Terminal(tmp_path) as terminal:
        assert terminal.status() == 1
        assert_failure_in_view(terminal.screen())


FAILING = [
    ("py", "print(0)", "WA on 1"),
    ("py", "print([][0])", "IndexError"),
    ("py", "print(", "SyntaxError"),
    ("py", "for n in range(2000): print(n, 'x' * 100)", "WA on 1"),
    ("c", "int main() { int unused; x; }", "undeclared"),
]


@pytest.mark.parametrize("count", [2, 3, 5, 15, 30])
def test_every_failing_solution_is_on_the_last_screen(tmp_path, count):
    require("gcc")
    failing = {f"bad_{n}.{FAILING[n % 5][0]}": FAILING[n % 5][1:] for n in range(count)}
    write(one_case(tmp_path, SUM) / "solutions", {name: s for name, (s, _) in failing.items()})
    write(tmp_path, {f"solutions/meant_{n}.py": "# judge: expect WA\nprint(1)" for n in range(9)})
    with Terminal(tmp_path) as terminal:
        assert terminal.status() == 1
        *rows, last = terminal.screen()
    assert last == f"Not as expected: {count} of {count + 10} solutions. 1 passed."
    below_table = "\n".join(rows).rpartition("as expected")[2]
    for name, (_, cause) in failing.items():
        assert name in below_table
        assert count == 30 or cause in below_table.partition(f"{name}: ")[2].partition("\nbad")[0]
    assert count > 5 or "bad_1.py --case 1" in below_table.replace("\n", "")


def test_a_remedy_that_many_need_is_on_the_last_screen_once(tmp_path):
    write(one_case(tmp_path, SUM), {f"solutions/{n}.py": "open('input.txt')" for n in range(8)})
    with Terminal(tmp_path) as terminal:
        assert terminal.status() == 1
        assert "\n".join(terminal.screen()).count("files: {input: input.txt}") == 1


def test_more_failures_than_a_screen_can_name_are_counted(tmp_path):
    write(one_case(tmp_path, SUM), {f"solutions/{n}{'x' * 60}.py": "print(0)" for n in range(30)})
    with Terminal(tmp_path) as terminal:
        assert terminal.status() == 1
        screen = " ".join(" ".join(terminal.screen()).split())
    named, more = re.search(r"In short.* WA: (.*), and (\d+) more", screen).groups()
    assert named.count(".py") + int(more) == 30


def test_the_expected_column_needs_an_expectation(tmp_path):
    write(one_case(tmp_path, SUM), {"solutions/b.py": "print(0)"})
    assert re.search(r"solution +verdict +passed", judge(tmp_path).stdout)
    write(tmp_path, {"solutions/b.py": "# judge: expect WA\nprint(0)"})
    assert re.search(r"solution +verdict +expected +passed", judge(tmp_path).stdout)
    write(tmp_path, {f"solutions/{n}.py": SUM for n in range(4)})
    assert judge(tmp_path).stdout.endswith("All as expected. 5 of 6 solutions passed.\n")


@pytest.mark.parametrize("unread", [0, 5])
def test_every_find_of_a_stress_search_is_on_the_last_screen(tmp_path, unread):
    odd = "It is guaranteed that the %d medians are coprime" + " and lucky in a way" * 12 + ".\n\n"
    statement = "## Input\nThe only line contains an integer n (1 <= n <= 100).\n\n"
    statement += "".join(odd % n for n in range(unread))
    files = {"statement.md": statement, "1.in": "7", "1.out": "7", "brute.py": "print(input())"}
    wrong = {f"bad_{n}.py": f"print(min(int(input()), {20 + n}))" for n in range(4)}
    options = "--seed", "1", "--rounds", "40"
    with Terminal(write(tmp_path, files | wrong), "stress", *wrong, "brute.py", *options) as shown:
        assert shown.status() == 1
        screen, whole = "\n".join(shown.screen()), shown.text()
    assert all(f"{name}: WA" in screen for name in wrong), screen
    assert whole.count("Not understood") == bool(unread)
    assert "guessed" not in whole


def test_watch_shows_each_save_on_a_screen_of_its_own(tmp_path):
    source = (long_failure(tmp_path, 1) / "solutions/a.py").read_text()
    with Terminal(write(tmp_path, {"solutions/a.py": "oops"}), "watch") as terminal:
        terminal.answer("Watching")
        write(tmp_path, {"draft": source}).joinpath("draft").replace(tmp_path / "solutions/a.py")
        terminal.answer("a.py changed")
        terminal.answer("Watching")
        assert "oops" not in terminal.text()
        assert_failure_in_view(terminal.screen())


@pytest.mark.parametrize(
    ("typed", "choices", "guess"),
    [
        ("rnu", "run gen", "run"),
        ("gredy", "greedy.py brute.py", "greedy.py"),
        ("brute.cpp", "a.cpp brute.py", "brute.py"),
        ("--verb", "--version --verbose", "--verbose"),
        ("a", "A.py B.py", "A.py"),
        ("e.cpp", "a.cpp b.cpp", ""),
        ("fast.py", "slow.py first.cpp", ""),
        ("--quiet", "--input --tests", ""),
        ("--cores", "--cold --case", ""),
        ("edges/big", "edges/one", ""),
        ("sample-5", "sample-1", ""),
    ],
)
def test_a_guess_is_made_only_when_it_is_close(typed, choices, guess):
    assert did_you_mean(typed, choices.split()) == (f" Did you mean '{guess}'?" if guess else "")
