"""`judge audit`, as a user runs it."""

import contextlib
import json
import pickle
import shutil
import signal
import subprocess
import sys

import pytest

from cpjudge.commands.audit import AuditOptions, audit
from cpjudge.judging.cache import Cache
from cpjudge.judging.runner import LocalRunner
from cpjudge.problems.load import load_problem
from cpjudge.report.audit import audit_conclusion
from cpjudge.search.context import Context, Progress, settings_for
from tests.support import JUDGE, ROOT, SUM, SUM_CASES, judge, judge_json, require, wait_until, write

QUICK = ("--rounds", 20, "--seconds", 200)
BURN = "while time.process_time() < 0.25: pass"
LARGEST = "input()\nbest = 0\nfor x in map(int, input().split()):\n    if x > best: best = x\n"
WEAK = {
    "judge.yaml": "input:\n  - n: int 1..3000\n  - a: int[n] 1..1000\n",
    "solutions/scan.py": f"# judge: reference\n{LARGEST}print(best)\n",
    "cases/sample.yaml": "- input: |\n    2\n    5 7\n  output: 7\n",
}
ONE_NUMBER = {
    "judge.yaml": "input:\n  - n: int 1..9\n",
    "solutions/capped.py": "n = int(input())\nprint('big' if n > 4 else 'small')\n",
    "cases/ends.yaml": "- {input: 1, output: small}\n- {input: 9, output: big}\n",
}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {p.relative_to(folder): p.read_bytes() for p in files if ".judge" not in str(p.parent)}


def survivors(document):
    each = document["mutants"]["survivors"]
    return [(one["change"], one["status"], one["counterexample"]) for one in each]


def holes(document):
    each = document["mutants"]["survivors"]
    return {(s["line"], s["change"]): s["counterexample"] for s in each if s["counterexample"]}


def test_holes_are_proven_and_then_closed_once(tmp_path):
    last = "# judge: expect WA\ninput()\nprint(input().split()[-1])\n"
    before = contents(write(tmp_path, WEAK | {"solutions/last.py": last}))
    status, first = judge_json(tmp_path, "audit", *QUICK)
    assert (status, first["ok"], first["format"]) == (1, False, 1)
    assert first["mutants"]["total"] == first["mutants"]["killed"] + len(survivors(first))
    assert ("'>' to '>='", "possibly equivalent", None) in survivors(first)
    assert first["uncaught"][0]["counterexample"].startswith("2\n")
    assert set(first["unreached"]) == {
        f"{name} never reaches {end}"
        for name, end in (("n", 1), ("n", 3000), ("a", 1), ("a", 1000))
    }
    assert contents(tmp_path) == before

    status, fixed = judge_json(tmp_path, "audit", "--fix", *QUICK)
    after = contents(tmp_path)
    assert (status, fixed["fix"]["still_open"]) == (1, 0) and before.items() < after.items()
    assert {path.suffix for path in after.keys() - before} >= {".yaml", ".in", ".ans"}
    status, ran = judge_json(tmp_path)
    assert status == 0
    assert set(fixed["fix"]["cases"]) < {r["case"] for r in ran["solutions"][0]["results"]}

    status, again = judge_json(tmp_path, "audit", "--fix", *QUICK)
    assert (status, again["fix"]["cases"], contents(tmp_path)) == (0, [], after)


def test_a_hole_shows_its_line_change_and_input_in_every_report(tmp_path):
    source = ONE_NUMBER["solutions/capped.py"].replace("'small')", "'small')  # <b>\x1b")
    write(tmp_path, ONE_NUMBER | {"solutions/capped.py": source})
    done = judge(tmp_path, "audit", *QUICK, "--json", "a.json", "--html", "a.html")
    assert holes(json.loads((tmp_path / "a.json").read_text())) == {
        (2, "'>' to '>='"): "4\n",
        (2, "'4' to '3'"): "4\n",
        (2, "'4' to '5'"): "5\n",
    }
    assert done.returncode == 1 and "\x1b" not in done.stdout
    for text in ("capped.py:2: '4' to '5'", "+ print('big' if n > 5", "audit --fix --seconds 200"):
        assert text in done.stdout
    page = (tmp_path / "a.html").read_text()
    assert "capped.py:2" in page and "# &lt;b&gt;" in page and "# <b>" not in page


def test_a_fix_never_touches_an_earlier_one_and_needs_no_reference(tmp_path):
    earlier = {"cases/saved/audit.yaml": "- {input: 4, output: small}\n"}
    write(tmp_path, ONE_NUMBER | earlier)
    done = judge(tmp_path, "audit", "--fix", *QUICK)
    assert done.returncode == 1 and "Exit status 1 is for the cases as they were" in done.stdout
    assert (tmp_path / "cases/saved/audit.yaml").read_text() == earlier["cases/saved/audit.yaml"]
    (added,) = [case for case in load_problem(tmp_path).cases if case.name.startswith("audit-2/")]
    assert (added.input.read(), added.answer.read()) == (b"5\n", b"big\n")
    assert added.answered_by[:2] == ("capped.py", False)


def test_a_fix_that_cannot_be_written_still_shows_the_holes(tmp_path):
    write(tmp_path, ONE_NUMBER | {"cases/saved": "in the way"})
    status, document = judge_json(tmp_path, "audit", "--fix", *QUICK)
    assert (status, len(holes(document)), document["fix"]["still_open"]) == (2, 3, 3)
    assert "cannot save a case in" in document["fix"]["error"]


def test_an_answer_that_correct_solutions_dispute_proves_no_hole(tmp_path):
    other = ONE_NUMBER["solutions/capped.py"].replace("> 4", "> 5")
    write(tmp_path, ONE_NUMBER | {"solutions/other.py": other})
    _, document = judge_json(tmp_path, "audit", *QUICK)
    found = {counterexample for *_, counterexample in survivors(document)}
    assert found == {None, "4\n", "6\n"}
    (warning,) = document["warnings"]
    assert "capped.py and other.py pass every case, but disagree" in warning


@pytest.mark.long
def test_a_worst_input_blames_neither_of_two_correct_solutions(tmp_path):
    other = (
        f"import time\nif 1 < (n := int(input())) < 9: exec({BURN!r})\n"
        "print({1: 'small', 9: 'big'}.get(n))\n"
    )
    write(tmp_path, ONE_NUMBER | {"solutions/other.py": other})
    warnings = judge_json(tmp_path, "audit", "--rounds", 5, "--seconds", 20)[1]["warnings"]
    (warning,) = (each for each in warnings if "other.py" in each)
    assert "capped.py and other.py pass every case, but disagree" in warning


def test_a_case_that_breaks_one_solution_is_added_and_timed(tmp_path):
    files = {
        "judge.yaml": ONE_NUMBER["judge.yaml"],
        "solutions/echo.py": f"import time\nif (n := input()) == '9': exec({BURN!r})\nprint(n)\n",
        "solutions/frail.py": "n = input()\nassert n != '9'\nprint(n)\n",
        "cases/a.yaml": "- {input: 1, output: 1}\n",
    }
    _, document = judge_json(write(tmp_path, files), "audit", "--fix", "--seconds", "1ms")
    assert (document["fix"]["cases"], document["fix"]["still_open"]) == (["audit/greatest-n"], 0)
    assert "frail.py gets RE on the new case audit/greatest-n." in document["warnings"]
    assert document["time_limit"]["slowest_correct"]["cpu_s"] >= 0.2


def test_a_large_input_with_no_answer_does_not_keep_other_bounds_open(tmp_path):
    files = {"solutions/scan.py": "assert int(input()) < 3000\nprint(input().split()[-1])\n"}
    write(tmp_path, WEAK | files)
    _, document = judge_json(tmp_path, "audit", "--fix", "--seconds", "1ms")
    assert document["fix"]["still_open"] == 1
    assert "'n never reaches 3000', for lack of an answer" in document["warnings"][0]


def test_ctrl_c_reports_what_is_known_and_adds_no_case(tmp_path):
    marker = tmp_path / "stuck"
    stall = f"import time\nif input() == '1': open({str(marker)!r}, 'w'), time.sleep(60)\n"
    folder = write(tmp_path / "problem", WEAK | {"solutions/scan.py": f"{stall}print(7)\n"})
    before = contents(folder)
    command = [*JUDGE, "audit", "--fix", "--time-limit", "60", "--json", "-"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        wait_until(marker.exists)
        process.send_signal(signal.SIGINT)
        document = json.loads(process.communicate(timeout=30)[0])
    assert (process.returncode, document["ok"], document["interrupted"]) == (130, False, True)
    assert len(document["unreached"]) == 4 and document["mutants"]["not_reached"]
    assert contents(folder) == before


def test_ctrl_c_keeps_the_holes_that_are_proven(tmp_path):
    class Impatient(Progress):
        def begin(self, label, total):
            if label == "shrinking":
                raise KeyboardInterrupt

    problem = load_problem(write(tmp_path, ONE_NUMBER), sys.executable)
    with contextlib.closing(LocalRunner(settings_for(problem, cached=False), 2)) as runner:
        outcome = audit(
            Context(problem, runner, Cache(None), Impatient()), AuditOptions(200, rounds=20)
        )
    assert audit_conclusion(outcome).text.startswith("Interrupted, with 3 holes so far")


def test_a_narrowed_cpp_integer_is_a_hole(tmp_path):
    require("g++")
    source = """#include <cstdio>
int main() { int n; long long square;
    if (std::scanf("%d", &n) != 1) return 1;
    square = n; square *= n; std::printf("%lld", square); }
"""
    files = {"judge.yaml": "input:\n  - n: int 1..10^5\n", "solutions/square.cpp": source}
    write(tmp_path, files | {"cases/a.yaml": "- {input: 3, output: 9}\n"})
    found = holes(judge_json(tmp_path, "audit", *QUICK)[1])
    assert int(found[2, "'long long' to 'int'"]) >= 46341


def test_a_fix_obeys_the_validator(tmp_path):
    files = {
        "judge.yaml": "validator: odd.py\ninput:\n  - n: int 1..10\n",
        "odd.py": "raise SystemExit(0 if int(input()) % 2 else 3)\n",
        "solutions/echo.py": "print(input())\n",
        "cases/a.yaml": "- {input: 3, output: 3}\n",
    }
    _, document = judge_json(write(tmp_path, files), "audit", "--fix", *QUICK)
    assert (document["fix"]["cases"], document["fix"]["still_open"]) == (["audit/least-n"], 1)
    assert "'n never reaches 10': the validator refused" in document["warnings"][0]


def test_an_interactor_decides_and_its_cases_get_no_answer(tmp_path):
    interactor = (
        "import sys\nn = int(open(sys.argv[1]).read())\nprint(n, flush=True)\n"
        "sys.exit(sys.stdin.readline().strip() != ('big' if n > 4 else 'small'))\n"
    )
    files = {"judge.yaml": "interactor: ask.py\n" + ONE_NUMBER["judge.yaml"], "ask.py": interactor}
    write(tmp_path, ONE_NUMBER | files | {"cases/ends.yaml": "- input: 1\n- input: 9\n"})
    assert set(holes(judge_json(tmp_path, "audit", "--fix", *QUICK)[1]).values()) == {"4\n", "5\n"}
    assert [case.answer for case in load_problem(tmp_path).cases] == [None] * 4


def test_a_generator_is_enough_to_prove_a_hole(tmp_path):
    write(tmp_path, ONE_NUMBER | {"generators/n.py": "import sys\nprint(sys.argv[2])\n"})
    (tmp_path / "judge.yaml").unlink()
    status, document = judge_json(tmp_path, "audit", *QUICK)
    assert (status, set(holes(document).values())) == (1, {"4\n", "5\n"})
    assert "Bounds were not checked" in document["notes"][0]


def test_it_says_what_it_could_not_do_and_warns_of_thin_cases(tmp_path):
    require("node")
    files = {
        "solutions/sum.py": SUM,
        "solutions/sum.js": "console.log(require('fs').readFileSync(0, 'utf8') < '2' ? 3 : 42)",
        "solutions/three.py": "# judge: expect WA\nprint(3)\n",
        "cases/a.yaml": SUM_CASES + "- {name: again, input: 1 2, output: 3}\n",
    }
    done = judge(write(tmp_path, files), "audit", "--json", "-")
    status, document = done.returncode, json.loads(done.stdout)
    assert done.stderr.endswith("1 not stress-tested.\n")
    assert status == 0 and survivors(document)[0][1:] == ("unsearched", None)
    assert "so not sum.js" in document["notes"][0] and "no generator" in document["notes"][1]
    assert document["warnings"] == [
        "duplicate cases: a/small and a/again have the same input.",
        "only one case catches three.py: a/large.",
    ]


def test_a_limit_that_lets_the_slow_solution_pass_gets_a_warning_and_a_better_one(tmp_path):
    slow = f"# judge: expect TLE\nimport time\nwhile time.process_time() < 0.6: pass\n{SUM}"
    cases = {"cases/a.yaml": "- {input: 1 2, output: 3}\n"}
    write(tmp_path, {"solutions/sum.py": SUM, "solutions/slow.py": slow} | cases)
    status, document = judge_json(tmp_path, "audit", "--time-limit", 5)
    assert status == 1 and "does not separate" in document["warnings"][-1]
    timings = document["time_limit"]
    assert timings["fastest_too_slow"]["solution"] == "slow.py"
    assert document["suggested_time_limit_s"] >= 2 * timings["slowest_correct"]["cpu_s"]


def test_a_solution_that_the_limit_stopped_is_timed_to_its_end(tmp_path):
    slow = f"# judge: expect TLE\nimport time\nwhile time.process_time() < 0.65: pass\n{SUM}"
    write(tmp_path, {"solutions/sum.py": SUM, "solutions/slow.py": slow, "cases/a.in": "1 2"})
    write(tmp_path, {"cases/a.ans": "3"})
    status, document = judge_json(tmp_path, "audit", "--time-limit", 0.5)
    assert (status, document["time_limit"]["fastest_too_slow"]["at_least"]) == (0, False)
    assert "slow.py takes less than 1.5x as long" in document["warnings"][-1]


def test_mutants_that_the_time_does_not_reach_are_counted(tmp_path):
    status, document = judge_json(write(tmp_path, ONE_NUMBER), "audit", "--seconds", "1ms")
    assert (status, document["mutants"]["total"], document["mutants"]["not_reached"]) == (0, 0, 5)
    assert "5 mutants not reached" in document["notes"][-1]


def test_a_failing_solution_is_not_mutated_and_a_judge_error_ends_the_audit(tmp_path):
    write(tmp_path, {"solutions/wrong.py": "print(1 + 2)", "cases/a.yaml": SUM_CASES})
    status, document = judge_json(tmp_path, "audit")
    assert (status, document["mutants"]["total"]) == (1, 0)
    assert "wrong.py gets WA on a/large" in document["not_as_expected"][0]
    write(tmp_path, {"judge.yaml": "checker: check.py\n", "check.py": "1 / 0"})
    done = judge(tmp_path, "audit")
    assert done.returncode == 2 and "JE" in done.stderr


class Remote:
    """Not a local runner, and pickles every task and result, as a cluster does."""

    def __init__(self, runner):
        self.runner, self.slots = runner, runner.slots

    def submit(self, task, *arguments):
        task, arguments = pickle.loads(pickle.dumps((task, arguments)))
        return self.runner.submit(lambda w: pickle.loads(pickle.dumps(task(w, *arguments))))


@pytest.mark.parametrize("sandbox", [False, True])
def test_every_task_can_run_elsewhere(tmp_path, sandbox):
    require(*["bwrap"] * sandbox)
    problem = load_problem(write(tmp_path, ONE_NUMBER), sys.executable)
    settings = settings_for(problem, cached=False)._replace(sandbox=sandbox)
    with contextlib.closing(LocalRunner(settings, 2)) as runner:
        context = Context(problem, Remote(runner), Cache(None), Progress())
        outcome = audit(context, AuditOptions(200, rounds=20, fix=True))
    assert (outcome.holes, len(outcome.fix.cases), outcome.fix.still_open) == (3, 2, 0)


@pytest.mark.long
@pytest.mark.timeout(900)
@pytest.mark.parametrize("name", ["coins", *sorted(p.name for p in ROOT.glob("examples/*/"))])
def test_the_shipped_problems_pass_their_own_audit(name, tmp_path):
    require("gcc", "g++")
    if name == "coins":
        shutil.copy(ROOT / "judge.yaml", tmp_path)
        for folder in ("cases", "generators", "solutions"):
            shutil.copytree(ROOT / folder, tmp_path / folder)
    else:
        shutil.copytree(ROOT / "examples" / name, tmp_path, dirs_exist_ok=True)
    status, document = judge_json(tmp_path, "audit", "--seconds", 800)
    assert (holes(document), document["unreached"], status) == ({}, [], 0)
    assert document["mutants"]["killed"] and not document["mutants"]["not_reached"]


def test_every_mutant_meets_the_small_cases_before_any_meets_a_large_one(tmp_path):
    log, large = str(tmp_path / "log"), "7 " * 60_000 + "7"
    source = "a = input().split()\nprint(max(len(a), 1) + len(a))\n"
    checker = (
        f"import os, sys\nprint(os.path.getsize(sys.argv[1]), file=open({log!r}, 'a'))\n"
        "sys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())\n"
    )
    files = {
        "judge.yaml": "checker: check.py\n",
        "check.py": checker,
        "solutions/a.py": source,
        "cases/c.yaml": f"- {{input: 7, output: 2}}\n- {{input: {large}, output: 120002}}\n",
    }
    document = judge_json(write(tmp_path, files), "audit", "-j", 1)[1]
    sizes = [int(size) for size in (tmp_path / "log").read_text().split()][2:]
    first_large = next(place for place, size in enumerate(sizes) if size > 2)
    assert document["mutants"]["not_reached"] == 0
    assert first_large > document["mutants"]["total"] >= 4
