"""Problems in which a solution is run several times on each case."""

import pytest

import cpjudge
from cpjudge.blob import Blob
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Limits, Rules
from tests.judging.refereeing import SharedWorker
from tests.problems.kattis.packages import VERSION
from tests.support import judge_json, require, results_of, verdicts, write

# The first pass must hide a word, and the second must bring it back. The word waits in a subfolder.
CHECKER = """\
import os, sys
step, word = open(sys.argv[1]).read().split()
if sys.argv[4:] == ["talks"]:
    print(step, word, flush=True)
said, folder = sys.stdin.buffer.readline().decode(errors="replace").strip(), sys.argv[3]
assert not os.path.exists(folder + "nextpass.in")
print(step, file=open(folder + "judgemessage.txt", "a"))
if step == "show":
    sys.exit(42 if said == open(folder + "kept/word").read() else 43)
if said == word:
    sys.exit(43)
os.mkdir(folder + "kept")
open(folder + "kept/word", "w").write(word)
open(folder + "nextpass.in", "w").write(f"show {said}\\n")
sys.exit(42)
"""
REVERSES = "print(input().split()[1][::-1])\n"
SMUGGLES = """\
import os
step, word = input().split()
places = [os.path.join(folder, "smuggled") for folder in {}]
if step == "hide":
    for place in places:
        open(place, "w").write(word)
    print("x")
else:
    print(next((open(place).read() for place in places if os.path.exists(place)), "lost"))
"""
SHARES_A_SEED = """\
step, word = input().split()
print(hash("key") if step == "hide" else "abc" * (word == str(hash("key"))))
"""
CASE = Case("case", Blob(b"hide abc\n"))


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    with SharedWorker(tmp_path_factory.mktemp("passes")) as worker:
        yield worker


def judged(worker, solution, rules, case=CASE):
    return worker.call(Worker.judge, Job(worker.program(solution), case, Limits(), rules))


@pytest.mark.parametrize("role", ["checker", "interactor"])
@pytest.mark.parametrize(
    ("solution", "verdict", "message"),
    [
        (REVERSES, "AC", "hide\nshow"),
        ("print(input().split()[1])", "WA", "pass 1: hide"),
        ("assert 'hide' in input(); print('x')", "RE", "pass 2: exit code 1"),
        (SMUGGLES.format("['.', os.environ['TMPDIR']]"), "WA", "pass 2: hide\nshow"),
        (SHARES_A_SEED, "WA", "pass 2: hide\nshow"),
    ],
)
def test_only_the_referee_carries_anything_over(worker, role, solution, verdict, message):
    referee = worker.referee(CHECKER, "kattis", args=("talks",) * (role == "interactor"))
    result = judged(worker, solution, Rules(passes=3, **{role: referee}))
    assert (result.verdict, result.message) == (verdict, message)


@pytest.mark.parametrize(
    ("code", "message"), [(42, "asked for more than 2 passes"), (43, "but did not accept")]
)
def test_a_pass_that_may_not_be_asked_for(worker, code, message):
    text = f"import sys; open(sys.argv[3] + 'nextpass.in', 'w'); sys.exit({code})"
    result = judged(worker, "pass", Rules(checker=worker.referee(text, "kattis"), passes=2))
    assert result.verdict == "JE" and message in result.message


def test_the_figures_are_the_greatest_of_any_pass(worker):
    solution = "step, word = input().split()\nbig = b'x' * (60 << 20) * (step == 'hide')\n"
    rules = Rules(checker=worker.referee(CHECKER, "kattis"), passes=2)
    result = judged(worker, solution + "print(word[::-1])", rules)
    assert result.verdict == "AC" and result.memory_mib > 60


@pytest.mark.parametrize("plain_passes", [(), (2,)])
def test_a_testlib_interactors_file_is_the_next_input(worker, plain_passes):
    interactor = worker.referee("""\
import sys
step, word = open(sys.argv[1]).read().split()
print(step, word, flush=True)
print("show " * (step == "hide") + input(), file=open(sys.argv[2], "w"))
""")
    checker = worker.referee("""\
import sys
sys.exit(open(sys.argv[1]).read().split()[1:] != open(sys.argv[2]).read().split())
""")
    rules = Rules(checker=checker, interactor=interactor, passes=2, plain_passes=plain_passes)
    case = CASE._replace(answer=Blob())
    assert judged(worker, REVERSES, rules, case).verdict == "AC"
    assert judged(worker, "input(); print('x')", rules, case).message.startswith("pass 2: ")


def test_in_our_own_folders_and_in_the_sandbox(tmp_path):
    require("bwrap")
    files = {
        "judge.yaml": "passes: 2\nchecker: {program: check.py, protocol: kattis}",
        "check.py": CHECKER,
        "cases/a.in": "hide abc\n",
        "solutions/right.py": REVERSES,
        "solutions/smuggles.py": SMUGGLES.format("['.', '/tmp', '/dev/shm']"),
    }
    status, document = judge_json(write(tmp_path, files), "--sandbox")
    assert (status, verdicts(document)) == (1, {"right.py": "AC", "smuggles.py": "WA"})
    assert results_of(document, "smuggles.py")[0]["message"].startswith("pass 2")


def test_in_a_package(tmp_path):
    files = {
        "problem.yaml": VERSION + "type: multi-pass\nlimits: {time_limit: 5}",
        "output_validator/check.py": CHECKER,
        "data/secret/1.in": "hide abc\n",
        "data/secret/1.ans": "",
        "submissions/accepted/right.py": REVERSES,
        "submissions/wrong_answer/x.py": "print('x')",
    }
    outcome = cpjudge.judge(cpjudge.load_problem(write(tmp_path, files)))
    assert outcome.ok and [judged.verdict for judged in outcome.solutions] == ["AC", "WA"]
    said = [(who, text.decode()) for who, text in outcome.solutions[1].results[0].transcript]
    assert said[1:3] == [("output 1", "x"), ("input 2", "show x")]
