"""Finding a statement, checking as it says, and showing what a search took from it."""

import shlex
from pathlib import Path

import pytest

import cpjudge
from cpjudge.blob import Blob
from cpjudge.input_spec import guess_spec
from cpjudge.report.guesses import ShownGuess
from tests.support import NO_SHRINKING, installed, installed_json, require, write

STATEMENT = """\
## Input

The first line contains an integer $n$ ($1 \\le n \\le 200000$).
The second line contains $n$ integers $a_1, \\ldots, a_n$ ($1 \\le a_i \\le 10^9$).

## Output

"""
TOLERANT = STATEMENT + "Print the mean. Its absolute or relative error must not exceed $10^{-6}$.\n"
ANY = "If there are several answers, print any of them"
SEVERAL = f"{STATEMENT}Print the place of an even number, or -1. {ANY}.\n"
READ = "n = int(input())\na = list(map(int, input().split()))\n"
MEAN = {
    "brute.py": READ + "print(sum(a) / n)\n",
    "a.py": READ + "print(f'{sum(a) / n:.8f}')\n",
    "1.in": "3\n1 2 4\n",
    "1.out": "2.3333333\n",
}
EVEN = READ + "places = [i + 1 for i in range(n) if a[i] % 2 == 0] or [-1]\n"
PLACES = {
    "statement.md": SEVERAL,
    "brute.py": EVEN + "print(places[0])\n",
    "a.py": EVEN + "print(places[-1])\n",
    **{"1.in": "3\n2 4 1\n", "1.out": "2\n", "2.in": "3\n1 3 9\n", "2.out": "-1\n"},
}
SEARCH = ("stress", "--seed", 1, "--rounds", 12, "--max-size", 6)


def advised(screen, label):
    """The arguments of the command that follows the label."""
    line = next(line for line in screen.splitlines() if line.strip().startswith(label))
    return shlex.split(line.partition(": ")[2])[1:]


@pytest.mark.parametrize("name", ["statement.txt", "a.md", "named.md", "-"])
def test_the_statements_tolerance_holds_in_stress(tmp_path, name):
    write(tmp_path, MEAN | ({} if name == "-" else {name: TOLERANT}))
    words = {"named.md": [name], "-": ["--statement", name]}.get(name, [])
    status, document = installed_json(tmp_path, *SEARCH, "a.py", "brute.py", *words, stdin=TOLERANT)
    assert (status, document["rounds"], document["size_name"]) == (0, 12, "n")
    assert Path(document["statement"]).read_text() == TOLERANT


@pytest.mark.parametrize(
    ("settings", "words"),
    [("tolerance: 0\n", []), ("compare: tokens\n", []), ("", ["--compare", "tokens"])],
)
def test_the_users_checking_outranks_the_statements(tmp_path, settings, words):
    write(tmp_path, MEAN | {"statement.md": TOLERANT, "judge.yaml": settings})
    done = installed(tmp_path, *SEARCH, "a.py", "brute.py", *words)
    assert done.returncode == 2
    assert "the reference brute.py fails case '1'" in done.stderr


def test_a_kept_find_is_judged_as_stress_judged_it(tmp_path):
    wrong = READ + "print(f'{sum(a[:3]) / n:.8f}')\n"
    write(tmp_path, MEAN | {"statement.md": TOLERANT, "a.py": wrong})
    found = installed(tmp_path, *SEARCH, "a.py", "brute.py")
    assert "n = 4" in found.stdout
    assert "size 4" not in found.stdout
    assert installed(tmp_path, *advised(found.stdout, "if it is valid")).returncode == 0

    def verdicts():
        _, document = installed_json(tmp_path, "a.py")
        return [result["verdict"] for result in document["solutions"][0]["results"]]

    assert verdicts() == ["AC", "WA"]
    write(tmp_path, MEAN)
    assert verdicts() == ["AC", "AC"]


@pytest.mark.parametrize("other", ["brute.py", "b.py"])
def test_another_right_answer_is_neither_a_failure_nor_a_pass(tmp_path, other):
    write(tmp_path, PLACES | {"b.py": PLACES["brute.py"]})
    status, document = installed_json(tmp_path, *SEARCH, "a.py", other)
    assert (status, document["failures"]) == (2, [])
    assert ANY in document["headline"]
    assert "--checker" in document["headline"]


@pytest.mark.parametrize(("other", "verdict"), [("brute.py", "WA"), ("b.py", "DISPUTED")])
def test_no_solution_is_never_another_right_answer(tmp_path, other, verdict):
    gives_up = EVEN + "print(places[-1] if n == 3 else -1)\n"
    write(tmp_path, PLACES | {"a.py": gives_up, "b.py": PLACES["brute.py"]})
    status, document = installed_json(tmp_path, *SEARCH, *NO_SHRINKING, "a.py", other)
    failure = document["failures"][0]
    assert (status, failure["verdict"], failure["output"]) == (1, verdict, "-1\n")


def test_a_pasted_statement_still_allows_several_answers_once_its_spec_is_kept(tmp_path):
    write(tmp_path, PLACES)
    (tmp_path / "statement.md").unlink()
    installed(tmp_path, "spec", "a.py", "--save", "--statement", "-", stdin=SEVERAL)
    status, document = installed_json(tmp_path, *SEARCH, "a.py", "brute.py")
    assert (status, document["guessed"], document["failures"]) == (2, False, [])
    assert ANY in document["headline"]


def test_equal_outputs_pass_where_several_answers_are_right(tmp_path):
    files = PLACES | {"a.py": "# judge: reference\n" + PLACES["brute.py"]}
    folders = {".py": "solutions/", ".in": "cases/", ".out": "cases/", ".md": ""}
    write(tmp_path, {folders[Path(name).suffix] + name: text for name, text in files.items()})
    assert cpjudge.stress(cpjudge.load_problem(tmp_path), rounds=12, max_size=6).ok


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (b"the input " * 110_000, "larger than 1 MiB"),
        (b"%PDF-1.7", "a PDF"),
        (b"\1\0\2", "not text"),
    ],
    ids=["large", "pdf", "binary"],
)
def test_an_unreadable_statement_gets_one_message(tmp_path, text, reason):
    write(tmp_path, MEAN | {"a.py": MEAN["brute.py"], "1.out": f"{7 / 3}\n", "s.md": text})
    done = installed(tmp_path, *SEARCH, "a.py", "brute.py", "--statement", "s.md")
    assert (done.returncode, done.stderr.count(reason)) == (0, 1)
    assert "Guessed from the cases: n: " in done.stdout


def test_an_input_is_not_taken_for_a_statement(tmp_path):
    write(tmp_path, {"1.py": "print(1)\n", "1.txt": "the input\n", "1.out": "1\n"})
    done = installed(tmp_path, "stress", "1.py", "--rounds", 2)
    assert "statement" not in done.stderr
    assert "save it as 1.md, or paste it with --statement -" in done.stdout


def test_bounds_are_shown_by_their_source_with_what_was_not_understood(tmp_path):
    problem = cpjudge.load_problem(write(tmp_path, {"judge.yaml": ""}))
    guess = guess_spec({"1": Blob(b"3\n7 5 9\n"), "2": Blob(b"2\n4 4\n")})
    guess = guess._replace(guessed=frozenset("a"), unread=("an answer exists",))
    shown = ShownGuess(problem, guess, guess.spec, Path("a.md"), "judge spec a.py")
    read, guessed, _command = shown.bounds()
    assert read.startswith("Read from a.md: n: ")
    assert guessed.startswith("Guessed from the cases: a: int[n] ")
    assert '  "an answer exists"' in shown.unread()


@pytest.mark.parametrize(
    ("promise", "wrong", "status", "words"),
    [
        ("", "", 1, "a.py: RE"),
        ("It is guaranteed that the list is neat.", "", 2, "the only failure is a crash"),
        ("It is guaranteed that the list is neat.", " + (n == 2)", 1, "a.py: WA"),
    ],
    ids=["all is read", "a promise is not", "a wrong answer comes first"],
)
def test_a_crash_is_not_blamed_if_its_input_may_break_the_statement(
    tmp_path, promise, wrong, status, words
):
    files = {
        "a.md": STATEMENT.replace("## Output", f"{promise}\n\n## Output"),
        "a.py": READ + f"print(a[1] - a[1] + a[0]{wrong})\n",
        "brute.py": READ + "print(a[0])\n",
        **{"1.in": "3\n1 2 3\n", "1.out": "1\n"},
    }
    done = installed(write(tmp_path, files), *SEARCH, "a.py", "brute.py", *NO_SHRINKING)
    assert (done.returncode, words in done.stdout) == (status, True)


def test_with_no_brute_force_the_advised_command_finds_an_overflow(tmp_path):
    require("g++")
    source = (
        '#include <cstdio>\nint main() {\nint n, x, sum = 0;\nscanf("%d", &n);\n'
        'while (n--) scanf("%d", &x), sum += x;\nprintf("%d\\n", sum);\n}\n'
    )
    sample = {"1.in": "3\n1 2 3\n", "1.out": "6\n"}
    write(tmp_path, {"a.cpp": source, "a.md": STATEMENT + "Print the sum.\n", **sample})
    first = installed(tmp_path, "stress", "a.cpp", "--rounds", 3)
    assert first.returncode == 2
    second = installed(tmp_path, *advised(first.stdout, "to find overflows"), *NO_SHRINKING)
    assert second.returncode == 1
    assert "a.cpp:5: signed integer overflow" in second.stdout


def test_a_string_of_digits_is_not_taken_for_the_size(tmp_path):
    files = {
        "statement.md": "## Input\n\nThe only line has a string $s$ of $6$ digits.\n",
        "brute.py": "print(input()[0])\n",
        "a.py": "print(input()[-1])\n",
        **{"1.in": "123451\n", "1.out": "1\n"},
    }
    write(tmp_path, files)
    found = installed(tmp_path, *SEARCH[:5], "a.py", "brute.py")
    assert found.returncode == 1
    assert "size" not in found.stdout.replace(str(tmp_path), "")
