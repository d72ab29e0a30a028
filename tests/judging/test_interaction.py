"""Interactive problems, by both protocols."""

import contextlib
import os
import subprocess
import sys

import pytest

from cpjudge.blob import Blob
from cpjudge.execution import station
from cpjudge.execution.commands import bounds_for
from cpjudge.judging import referees
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Limits, Rules
from tests.judging.refereeing import PROTOCOLS, Desk
from tests.support import judge, require, write

LIMITS = Limits(time_s=0.2, memory_mib=128, output_mib=1)

PRELUDE = """
import os, sys, time
KATTIS = sys.argv[3].endswith("/")
def finish(accepted, message=""):
    file = open(sys.argv[3] + "judgemessage.txt", "w") if KATTIS else sys.stderr
    print(message, file=file, flush=True)
    sys.exit([43, 42][accepted] if KATTIS else [1, 0][accepted])
"""
# Guess the number: "? x" is answered by <, > or =, and "! x" ends the game.
GUESSING = """
secret = int(open(sys.argv[1]).read())
print(100, flush=True)
for _ in range(10):
    words = sys.stdin.readline().split()
    if len(words) != 2 or words[0] not in "?!":
        finish(False, f"bad query {words}")
    if words[0] == "!":
        finish(int(words[1]) == secret, f"guessed {words[1]}")
    print("<=>"[(secret > int(words[1])) + (secret >= int(words[1]))], flush=True)
finish(False, "too many queries")
"""
ECHOING = "print(100, flush=True)\nfor line in sys.stdin: print('=', flush=True)\nfinish(False)"
SEARCH = """
low, high = 1, int(input())
while low < high:
    print("?", (low + high) // 2, flush=True)
    low, high = ((low + high) // 2 + 1, high) if input() == ">" else (low, (low + high) // 2)
print("!", low, flush=True)
"""
ENDLESS = "while True: print('? 1', flush=True); input()"

# Each solution, and the one verdict that it must always get.
ORDER = {
    "right": (SEARCH, "AC"),
    "right, without reading or flushing": ("print('! 37', end='')", "AC"),
    "wrong": ("print('! 1')", "WA"),
    "bad query, then a crash on EOF": ("input(); print('oops', flush=True); input()", "WA"),
    "bad query, then a crash at once": ("import os; os.write(1, b'oops\\n'); os.abort()", "WA"),
    "bad query, then a loop": ("print('oops', flush=True)\nwhile True: pass", "WA"),
    "abort before any query": ("import os; os.abort()", "RE"),
    "good query, then a crash": ("print('? 1', flush=True); 1 / 0", "RE"),
    "exit 0 at once": ("", "WA"),
    "right answer, then a crash": (SEARCH + "raise SystemExit(3)", "RE"),
    "right answer, then a read": (SEARCH + "input()", "RE"),
    "right answer, then a loop": (SEARCH + "while True: pass", "TLE"),
    "a loop before any query": ("while True: pass", "TLE"),
    "endless queries": (ENDLESS, "WA"),
    "endless queries, never reading": ("while True: print('? 1')", "WA"),
    "a flood with no line's end": ("while True: print(end='?' * 65536)", "OLE"),
    "right answer, then a flood": (SEARCH + "while True: print('?' * 65536)", "OLE"),
}


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with Desk(tmp_path_factory.mktemp("interaction")) as desk:
        yield desk


def played(desk, solution, interactor=GUESSING, protocol="testlib", limits=LIMITS, checker=None):
    if isinstance(interactor, str):
        interactor = desk.referee(PRELUDE + interactor, protocol)
    rules = Rules(checker=checker and desk.referee(checker), interactor=interactor)
    job = Job(desk.program(solution), Case("case", Blob(b"37\n")), limits, rules)
    return desk.call(Worker.judge, job)


@contextlib.contextmanager
def busy_cores():
    spin = "import time\nwhile time.process_time() < 600: pass"
    spinners = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(os.cpu_count())]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def check_order(desk, protocol, name, rounds):
    solution, verdict = ORDER[name]
    results = [played(desk, solution, protocol=protocol) for _ in range(rounds)]
    assert [result for result in results if result.verdict != verdict] == []


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("name", ORDER)
def test_the_verdict_does_not_depend_on_who_ends_first(desk, protocol, name):
    check_order(desk, protocol, name, rounds=1 if ORDER[name][1] == "TLE" else 3)


@pytest.mark.long
@pytest.mark.parametrize("load", [contextlib.nullcontext, busy_cores])
@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("name", ORDER)
def test_the_same_verdict_100_times(desk, protocol, name, load):
    with load():
        check_order(desk, protocol, name, rounds=100)


def test_an_interactor_that_starts_slowly_still_judges_what_was_said(desk):
    solution = ORDER["bad query, then a crash at once"][0]
    assert played(desk, solution, "time.sleep(0.3)" + GUESSING).verdict == "WA"


THREADED_INTERACTORS = {
    "Play.java": (
        "javac",
        """class Play { public static void main(String[] a) {
            System.out.println(100);
            java.util.Scanner in = new java.util.Scanner(System.in);
            System.exit(in.hasNextLine() && in.nextLine().equals("! 37") ? 0 : 1); } }""",
    ),
    "play.js": (
        "node",
        """console.log(100); process.exitCode = 1;
        process.stdin.on("data", (text) => process.exit(String(text).trim() == "! 37" ? 0 : 1));""",
    ),
}


@pytest.mark.parametrize("name", THREADED_INTERACTORS)
def test_interactors_whose_runtime_has_threads_of_its_own(desk, name):
    tool, text = THREADED_INTERACTORS[name]
    require(tool)
    interactor = desk.referee(text, name=name)
    assert played(desk, "print('! 37')", interactor).verdict == "AC"
    for row in ["abort before any query", "bad query, then a crash at once", "exit 0 at once"]:
        assert played(desk, ORDER[row][0], interactor).verdict == ORDER[row][1]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_failure_has_the_message_and_both_sides_words(desk, protocol):
    result = played(desk, "input(); print('? 50'); input(); print('! 9')", protocol=protocol)
    assert (result.verdict, result.message) == ("WA", "guessed 9")
    assert result.transcript == (
        ("interactor", b"100\n"),
        ("solution", b"? 50\n"),
        ("interactor", b"<\n"),
        ("solution", b"! 9\n"),
    )


def test_forgetting_to_flush_is_a_tle_that_says_so(desk):
    solution = "import sys; input(); print('? 50'); sys.stdin.readline()"
    result = played(desk, solution)
    assert result.verdict == "TLE" and "forget to flush" in result.message
    assert "interactor" not in result.message
    assert result.transcript == (("interactor", b"100\n"),)


def test_an_interactor_that_forgets_to_flush_is_named_too(desk):
    result = played(desk, SEARCH, GUESSING.replace(", flush=True", ""))
    assert result.verdict == "TLE" and "check that it flushes too" in result.message


def test_endless_queries_with_no_limit_on_them(desk):
    result = played(desk, ENDLESS, ECHOING)
    assert result.verdict == "TLE" and 0 < len(result.transcript) <= 200


def test_endless_queries_that_cost_only_the_interactor_are_a_tle(tmp_path, monkeypatch):
    monkeypatch.setattr(referees, "referee_limits", lambda _: Limits(time_s=0.2))
    monkeypatch.setattr("cpjudge.judging.relay._MANY_TURNS", 4)
    monkeypatch.setattr(station, "bounds_for", lambda limits: bounds_for(limits)._replace(wall_s=1))
    with Desk(tmp_path) as desk:
        result = played(desk, ENDLESS, ECHOING.replace("'='", "sum(range(50_000))"))
    assert result.verdict == "TLE" and "had not ended" in result.message


def test_the_solution_is_not_blamed_for_a_long_wait_for_the_interactor(desk):
    interactor = "end = time.monotonic() + 1.5\nwhile time.monotonic() < end: pass\nfinish(True)"
    assert played(desk, "import sys; sys.stdin.read()", interactor).verdict == "AC"


def test_too_much_memory(desk):
    assert played(desk, "x = b'x' * (200 << 20)" + SEARCH, limits=Limits(5, 64)).verdict == "MLE"


def test_long_messages_in_both_directions_do_not_block(desk):
    interactor = "print('7' * 3_000_000, flush=True); finish(input() == '7' * 3_000_000)"
    assert played(desk, "print(input())", interactor, limits=Limits()).verdict == "AC"
    result = played(desk, "print(input() + '8')", interactor, limits=Limits())
    assert result.verdict == "WA"
    assert result.transcript[-1][1].startswith(b"...7") and len(result.transcript[-1][1]) < 2100


def test_the_solution_sees_only_what_the_interactor_prints(desk):
    result = played(
        desk, "import os, sys; print(os.listdir(), sys.argv[1:])", "finish(False, input())"
    )
    assert result.message == "[] []"


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("ending", ["1 / 0", "os.abort()", "sys.exit(3)"])
def test_a_broken_interactor_is_the_judges_error_with_the_transcript(desk, protocol, ending):
    interactor = f"print(100, flush=True); print(input(), file=sys.stderr, flush=True); {ending}"
    result = played(desk, SEARCH, interactor, protocol)
    assert result.verdict == "JE" and "the interactor referee.py" in result.message
    assert result.transcript[-1] == ("solution", b"? 50\n")
    assert result.stderr.startswith(b"? 50") and result.cpu_s is not None


def test_an_interactor_that_trips_over_the_end_of_file_is_told_so(desk):
    result = played(desk, "", "input()")
    assert result.verdict == "JE" and "output had ended" in result.message


def test_an_interactor_that_does_not_build(desk):
    assert played(desk, SEARCH, "def broken(:").verdict == "JE"


@pytest.mark.parametrize(
    ("solution", "interactor"),
    [
        (SEARCH, "time.sleep(60)"),
        (SEARCH, "while True: pass"),
        ("", "while True: print('anyone?', flush=True)"),
    ],
    ids=["asleep", "spinning", "talking to nobody"],
)
def test_a_hanging_interactor_is_the_judges_error(desk, monkeypatch, solution, interactor):
    monkeypatch.setattr(referees, "referee_limits", lambda _: Limits(time_s=1.5))
    result = played(desk, solution, interactor)
    assert (result.verdict, result.message) == ("JE", "the interactor referee.py hangs")
    assert played(desk, SEARCH).verdict == "AC"


def test_a_checker_reads_what_a_testlib_interactor_wrote(desk):
    interactor = "print(input(), file=open(sys.argv[2], 'w')); finish(True)"
    checker = "import sys; sys.exit(open(sys.argv[2]).read() != open(sys.argv[1]).read())"
    assert played(desk, "print(37)", interactor, checker=checker).verdict == "AC"
    assert played(desk, "print(38)", interactor, checker=checker).verdict == "WA"
    assert played(desk, "print(37)", GUESSING, "kattis", checker=checker).verdict == "JE"


@pytest.mark.parametrize("flags", [[], ["--cold"]])
def test_the_command_shows_the_transcript(tmp_path, flags):
    files = {
        "judge.yaml": "interactor: play.py",
        "play.py": PRELUDE + GUESSING,
        "cases/1.in": "37\n",
        "solutions/search.py": SEARCH,
        "solutions/rude.py": r"input(); print('\x1b[2J')",
    }
    assert judge(write(tmp_path, files), "search", *flags).returncode == 0
    done = judge(tmp_path, "rude", *flags)
    assert done.returncode == 1 and "bad query" in done.stdout and "\x1b" not in done.stdout
    assert "interactor: 100" in done.stdout and "solution: " in done.stdout
