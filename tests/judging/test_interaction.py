"""Interactive problems, by both protocols."""

import contextlib
import os
import subprocess
import sys

import pytest

from cpjudge.blob import Blob
from cpjudge.execution import executor
from cpjudge.execution.builds import Settings
from cpjudge.execution.commands import bounds_for
from cpjudge.judging import referees
from cpjudge.judging.runner import LocalRunner
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Limits, Rules
from tests.execution.breadth import quick_only
from tests.judging.clusters import Cluster, cluster_runner, installed
from tests.judging.refereeing import PROTOCOLS, SharedWorker
from tests.support import judge, long, require, write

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
# Enough exchanges that the judge changes to direct pipes.
LONG_INTERACTOR = "for _ in range(1100): print(flush=True); input()\n"
LONG_SOLUTION = "for _ in range(1100): input(); print(flush=True)\n"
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
QUICK_ORDER = ("right", "wrong", "good query, then a crash")


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    with SharedWorker(tmp_path_factory.mktemp("interaction")) as worker:
        yield worker


def played(
    worker,
    solution,
    interactor=GUESSING,
    protocol="testlib",
    limits=LIMITS,
    checker=None,
    answer=None,
):
    if isinstance(interactor, str):
        interactor = worker.referee(PRELUDE + interactor, protocol)
    rules = Rules(checker=checker and worker.referee(checker), interactor=interactor)
    job = Job(worker.program(solution), Case("case", Blob(b"37\n"), answer), limits, rules)
    return worker.call(Worker.judge, job)


@contextlib.contextmanager
def busy_cores(cores=()):
    spin = "import time\nwhile time.process_time() < 600: pass"
    cores = cores or os.sched_getaffinity(0)
    spinners = [subprocess.Popen([sys.executable, "-c", spin]) for _ in cores]
    try:
        for spinner, core in zip(spinners, cores, strict=True):
            os.sched_setaffinity(spinner.pid, [core])
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def check_order(worker, protocol, name, rounds, is_long=False):
    solution, verdict = ORDER[name]
    programs = LONG_SOLUTION * is_long + solution, LONG_INTERACTOR * is_long + GUESSING
    results = [played(worker, *programs, protocol) for _ in range(rounds)]
    assert [result for result in results if result.verdict != verdict] == []


@pytest.mark.parametrize(
    ("protocol", "name"),
    [
        *(("testlib", name) for name in ORDER),
        *(("kattis", name) if name in QUICK_ORDER else long("kattis", name) for name in ORDER),
    ],
)
def test_the_verdict_does_not_depend_on_who_ends_first(worker, protocol, name):
    check_order(worker, protocol, name, rounds=1 if ORDER[name][1] == "TLE" else 3)


@pytest.mark.parametrize("name", quick_only(ORDER, *QUICK_ORDER))
def test_the_verdict_is_the_same_after_a_long_dialogue(worker, name):
    check_order(worker, "testlib", name, rounds=1, is_long=True)


@pytest.mark.long
@pytest.mark.parametrize("load", [contextlib.nullcontext, busy_cores])
@pytest.mark.parametrize("is_long", [False, True], ids=["short", "long"])
@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("name", ORDER)
def test_the_same_verdict_100_times(worker, protocol, name, is_long, load):
    with load():
        check_order(worker, protocol, name, rounds=100, is_long=is_long)


@pytest.fixture(scope="module", params=["sandbox", "cluster"])
def other_worker(request, tmp_path_factory):
    home = tmp_path_factory.mktemp(request.param)
    with contextlib.ExitStack() as stack:
        if request.param == "sandbox":
            require("bwrap")
            runner = LocalRunner(Settings(sandbox=True), slots=1)
        else:
            code = stack.enter_context(installed(home / "code"))
            cluster = stack.enter_context(Cluster(home, code))
            cluster.add_worker()
            runner = cluster_runner(cluster.ready().address, Settings(), None)
        yield stack.enter_context(SharedWorker(home / "programs", runner))


@pytest.mark.long
@pytest.mark.parametrize("is_long", [False, True], ids=["short", "long"])
@pytest.mark.parametrize("name", ORDER)
def test_the_same_verdict_100_times_in_the_sandbox_and_on_a_cluster(other_worker, name, is_long):
    check_order(other_worker, "testlib", name, rounds=100, is_long=is_long)


@pytest.mark.long
def test_many_exchanges_on_busy_cores_are_accepted(worker):
    solution = "for _ in range(10_000): print(input(), flush=True)"
    interactor = "for _ in range(10_000): print(1, flush=True); input()\nfinish(True)"
    with busy_cores(), busy_cores(), busy_cores():
        results = [played(worker, solution, interactor, limits=Limits(1)) for _ in range(10)]
    assert [result for result in results if result.verdict != "AC"] == []


@pytest.mark.long
def test_a_dialogue_that_gets_too_little_of_a_core_is_not_a_tle(tmp_path, monkeypatch):
    monkeypatch.setattr(
        executor, "bounds_for", lambda limits: bounds_for(limits)._replace(wall_s=1)
    )
    monkeypatch.setattr("cpjudge.judging.relay._MANY_TURNS", 0)
    core = min(os.sched_getaffinity(0))
    # At the lowest priority, and on a core that is busy, it is seldom run.
    solution = f"import os; os.sched_setaffinity(0, [{core}]); os.nice(19)\n" + ENDLESS
    with SharedWorker(tmp_path) as worker, busy_cores([core]):
        result = played(worker, solution, ECHOING, limits=Limits(5))
    assert result.verdict == "JE" and "too busy" in result.message


def test_a_failure_after_a_long_dialogue_shows_its_end(worker):
    result = played(worker, LONG_SOLUTION + "input(); print('! 9')", LONG_INTERACTOR + GUESSING)
    assert result.transcript[-2:] == (("interactor", b"100\n"), ("solution", b"! 9\n"))


def test_a_failure_that_does_not_repeat_stands_without_a_transcript(worker, tmp_path):
    mark = f"import os; again = os.path.exists(mark := {str(tmp_path / 'mark')!r}); open(mark, 'w')"
    solution = f"{LONG_SOLUTION}{mark}; print('!', 37 if again else 1)"
    # The first try must be stopped before it leaves the mark, even on a busy machine.
    sides = (side.replace("1100", "5000") for side in (solution, LONG_INTERACTOR + GUESSING))
    result = played(worker, *sides)
    assert (result.verdict, result.message, result.transcript) == ("WA", "guessed 1", ())


@pytest.mark.parametrize(("stream", "verdict"), [("stdout", "OLE"), ("stderr", "AC")])
def test_the_output_limit_holds_in_a_long_dialogue(worker, stream, verdict):
    solution = f"{LONG_SOLUTION}import sys; print('x' * (2 << 20), file=sys.{stream})"
    interactor = LONG_INTERACTOR + "sys.stdin.read(); finish(True)"
    assert played(worker, solution, interactor).verdict == verdict


@pytest.mark.parametrize("is_long", quick_only([False, True], False), ids=["short", "long"])
@pytest.mark.parametrize(
    ("solution", "interactor"),
    [
        (
            "import sys; print(sys.stdin.read())",
            "print(5, flush=True); os.close(1); finish(input() == '5')",
        ),
        (
            "import os; print(5, flush=True); os.close(1); assert input() == 'bye'",
            "words = sys.stdin.read().split(); print('bye'); finish(words == ['5'])",
        ),
        (
            "print('1\\n' * 100_000, end='', flush=True)\nfor _ in range(100_000): input()",
            "for _ in range(1000): sys.stdin.read(200); print('2\\n' * 100, end='', flush=True)\n"
            "finish(True)",
        ),
    ],
    ids=["the interactor closes stdout", "the solution closes stdout", "all queries come first"],
)
def test_dialogues_that_do_not_take_turns(worker, solution, interactor, is_long):
    programs = LONG_SOLUTION * is_long + solution, LONG_INTERACTOR * is_long + interactor
    assert played(worker, *programs, limits=Limits(0.5)).verdict == "AC"


def test_a_crash_after_the_interactor_closed_its_stdout_is_still_a_crash(worker):
    interactor = "os.close(1); finish(sys.stdin.read() == '5')"
    assert played(worker, "input()", interactor).verdict == "RE"


@pytest.mark.parametrize(
    ("then", "verdict"),
    [
        ("time.sleep(0.3); os.abort()", "RE"),
        long("time.sleep(60)", "TLE"),
        long("input(); input()", "WA"),
    ],
)
def test_a_solution_that_closes_its_stdout_too_early(worker, then, verdict):
    assert played(worker, f"import os, time; os.close(1); {then}").verdict == verdict


@pytest.mark.parametrize("reply", quick_only(["'='", "'=' * 1000"], "'=' * 1000"))
def test_asking_for_ever_without_reading_is_a_tle(worker, reply):
    solution = "while True: print('? 1\\n' * 1000, end='')"
    interactor = f"for line in sys.stdin: print({reply} * 10, flush=True)"
    result = played(worker, solution, interactor, limits=Limits(0.2))
    assert result.verdict == "TLE" and "does not read" in result.message


def test_an_interactor_that_starts_slowly_still_judges_what_was_said(worker):
    solution = ORDER["bad query, then a crash at once"][0]
    assert played(worker, solution, "time.sleep(0.3)" + GUESSING).verdict == "WA"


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


@pytest.mark.parametrize("name", quick_only(THREADED_INTERACTORS, "play.js"))
def test_interactors_whose_runtime_has_threads_of_its_own(worker, name):
    tool, text = THREADED_INTERACTORS[name]
    require(tool)
    interactor = worker.referee(text, name=name)
    assert played(worker, "print('! 37')", interactor).verdict == "AC"
    for row in ["abort before any query", "bad query, then a crash at once", "exit 0 at once"]:
        assert played(worker, ORDER[row][0], interactor).verdict == ORDER[row][1]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_failure_has_the_message_and_both_sides_words(worker, protocol):
    result = played(worker, "input(); print('? 50'); input(); print('! 9')", protocol=protocol)
    assert (result.verdict, result.message) == ("WA", "guessed 9")
    assert result.transcript == (
        ("interactor", b"100\n"),
        ("solution", b"? 50\n"),
        ("interactor", b"<\n"),
        ("solution", b"! 9\n"),
    )


def test_forgetting_to_flush_is_a_tle_that_says_so(worker):
    solution = "import sys; input(); print('? 50'); sys.stdin.readline()"
    result = played(worker, solution)
    assert result.verdict == "TLE" and "forget to flush" in result.message
    assert "interactor" not in result.message and result.stopped == "idle"
    assert result.transcript == (("interactor", b"100\n"),)


@pytest.mark.long
def test_an_interactor_that_forgets_to_flush_is_named_too(worker):
    result = played(worker, SEARCH, GUESSING.replace(", flush=True", ""))
    assert result.verdict == "TLE" and "check that it flushes too" in result.message


@pytest.mark.long
def test_endless_queries_with_no_limit_on_them(worker):
    result = played(worker, ENDLESS, ECHOING)
    assert result.verdict == "TLE" and 0 < len(result.transcript) <= 200


@pytest.mark.long
def test_endless_queries_that_cost_only_the_interactor_are_a_tle(tmp_path, monkeypatch):
    monkeypatch.setattr(referees, "referee_limits", lambda _: Limits(time_s=0.2))
    monkeypatch.setattr("cpjudge.judging.relay._MANY_TURNS", 4)
    monkeypatch.setattr(
        executor, "bounds_for", lambda limits: bounds_for(limits)._replace(wall_s=1)
    )
    with SharedWorker(tmp_path) as worker:
        result = played(worker, ENDLESS, ECHOING.replace("'='", "sum(range(50_000))"))
    assert result.verdict == "TLE" and "had not ended" in result.message


def test_never_reading_a_slow_interactor_is_a_tle_on_a_busy_machine_too(tmp_path, monkeypatch):
    monkeypatch.setattr("cpjudge.judging.interaction._BUSY_SHARE", -1)
    monkeypatch.setattr(
        executor, "bounds_for", lambda limits: bounds_for(limits)._replace(wall_s=1)
    )
    slow = "print('=' * 100_000, flush=True)\nwhile input(): time.sleep(0.01)"
    with SharedWorker(tmp_path) as worker:
        result = played(worker, "while True: print('?' * 999)", slow, limits=Limits(5))
    assert result.verdict == "TLE" and "does not read" in result.message


def test_the_solution_is_not_blamed_for_a_long_wait_for_the_interactor(worker):
    interactor = "end = time.monotonic() + 1.5\nwhile time.monotonic() < end: pass\nfinish(True)"
    assert played(worker, "import sys; sys.stdin.read()", interactor).verdict == "AC"


def test_too_much_memory(worker):
    assert played(worker, "x = b'x' * (200 << 20)" + SEARCH, limits=Limits(5, 64)).verdict == "MLE"


def test_long_messages_in_both_directions_do_not_block(worker):
    interactor = "print('7' * 3_000_000, flush=True); finish(input() == '7' * 3_000_000)"
    assert played(worker, "print(input())", interactor, limits=Limits()).verdict == "AC"
    result = played(worker, "print(input() + '8')", interactor, limits=Limits())
    assert result.verdict == "WA"
    assert result.transcript[-1][1].startswith(b"...7") and len(result.transcript[-1][1]) < 2100


def test_the_solution_sees_only_what_the_interactor_prints(worker):
    result = played(
        worker, "import os, sys; print(os.listdir(), sys.argv[1:])", "finish(False, input())"
    )
    assert result.message == "[] []"


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("ending", ["1 / 0", "os.abort()", "sys.exit(3)"])
def test_a_broken_interactor_is_the_judges_error_with_the_transcript(worker, protocol, ending):
    interactor = f"print(100, flush=True); print(input(), file=sys.stderr, flush=True); {ending}"
    result = played(worker, SEARCH, interactor, protocol)
    assert result.verdict == "JE" and "the interactor referee.py" in result.message
    assert result.transcript[-1] == ("solution", b"? 50\n")
    assert result.stderr.startswith(b"? 50") and result.cpu_s is not None


def test_an_interactor_that_trips_over_the_end_of_file_is_told_so(worker):
    result = played(worker, "", "input()")
    assert result.verdict == "JE" and "output had ended" in result.message


def test_an_interactor_that_does_not_build(worker):
    assert played(worker, SEARCH, "def broken(:").verdict == "JE"


@pytest.mark.parametrize(
    ("solution", "interactor"),
    [
        (SEARCH, "time.sleep(60)"),
        long(SEARCH, "while True: pass"),
        long("", "while True: print('anyone?', flush=True)"),
    ],
    ids=["asleep", "spinning", "talking to nobody"],
)
def test_a_hanging_interactor_is_the_judges_error(worker, monkeypatch, solution, interactor):
    monkeypatch.setattr(referees, "referee_limits", lambda _: Limits(time_s=1.5))
    result = played(worker, solution, interactor)
    assert (result.verdict, result.message) == ("JE", "the interactor referee.py hangs")
    assert "hung on another case" in played(worker, solution, interactor).message
    assert played(worker, SEARCH).verdict == "AC"


@pytest.mark.parametrize(
    ("solution", "answer", "verdict"),
    [
        ("print(37)", b"37\n", "AC"),
        ("print(38)", b"37\n", "WA"),
        ("", b"37\n", "WA"),
        ("print(38)", None, "AC"),
    ],
)
def test_with_no_checker_the_written_file_is_compared(worker, solution, answer, verdict):
    interactor = "open(sys.argv[2], 'w').write(sys.stdin.readline()); finish(True)"
    assert played(worker, solution, interactor, answer=answer and Blob(answer)).verdict == verdict


def test_an_interactor_that_writes_nothing_decides_alone(worker):
    interactor = "open(sys.argv[2], 'w')" + GUESSING
    assert played(worker, SEARCH, interactor, answer=Blob(b"a secret")).verdict == "AC"


def test_a_checker_reads_what_a_testlib_interactor_wrote(worker):
    interactor = "print(input(), file=open(sys.argv[2], 'w')); finish(True)"
    checker = "import sys; sys.exit(open(sys.argv[2]).read() != open(sys.argv[1]).read())"
    assert played(worker, "print(37)", interactor, checker=checker).verdict == "AC"
    assert played(worker, "print(38)", interactor, checker=checker).verdict == "WA"
    assert played(worker, "print(37)", GUESSING, "kattis", checker=checker).verdict == "JE"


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
