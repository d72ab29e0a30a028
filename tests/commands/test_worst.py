"""Slow solutions here loop for ever on their bad inputs, so that no test depends on timing."""

import functools
import json
import signal
import subprocess
from pathlib import Path

import pytest

from tests.commands.stressing import GENERATOR, READ, REFERENCE, RIGHT, SPEC, problem_in
from tests.support import JUDGE, judge, judge_json, wait_until, write

LIMITED = SPEC + "limits: {time: 0.2, memory: 64}\n"
IS_FALLING = "n == 60 and a == sorted(a, reverse=True) and len(set(a)) > 30"
SLOW = READ + f"while {IS_FALLING}: pass\nprint(max(a))\n"
SAMPLE = {"cases/1.in": "2\n1 5\n", "cases/1.out": "5\n"}


@pytest.fixture
def problem(tmp_path):
    return functools.partial(problem_in, tmp_path)


def worst(folder, *args):
    code, document = judge_json(folder, "worst", *args)
    return code, document["solutions"][0]


def test_the_slowest_input_is_described_saved_and_can_be_asked_for(problem):
    folder = problem(SLOW, LIMITED)
    code, found = worst(folder, "a", "--save", "--html", "page.html")
    assert (code, found["verdict"]) == (1, "TLE")
    assert found["description"] in ("n = 60, a: reversed", "n = 60, a: counting down")
    data = Path(found["input_file"]).read_text()
    assert judge(folder, "gen", "--shape", found["description"], "--seed", 0).stdout == data
    assert found["description"] in (folder / "page.html").read_text()
    assert "output:" in Path(found["saved"]).read_text()
    assert judge_json(folder, "a")[1]["solutions"][0]["verdict"] == "TLE"


def test_shapes_are_tried_small_and_confirmed_at_full_size(problem, tmp_path):
    settings = "limits: {time: 2}\ninput:\n  - n: int 2..30000\n  - edges: tree[n]\n"
    source = (
        "import sys, time\nn, *ends = sys.stdin.read().split()\ntime.sleep(0.07)\n"
        f"print(n, file=open({str(tmp_path / 'sizes')!r}, 'a'))\n"
        "if ends.count('1') == int(n) - 1:\n    b'x' * 4000 * int(n)\n"
    )
    code, found = worst(problem(source, settings, ""), "--memory", "--memory-limit", 64)
    assert (code, found["verdict"]) == (1, "MLE")
    assert found["description"].startswith("n = 30000, edges: star")
    assert set((tmp_path / "sizes").read_text().split()) >= {"30000", "3817"}


def test_a_sound_solution_passes_with_its_answer_checked(problem):
    folder = problem(RIGHT)
    code, found = worst(folder, "a", "--seconds", 1.5)
    assert (code, found["verdict"], found["saved"]) == (0, "AC", None)
    write(folder, {"solutions/a.py": "print(0)\n"})
    assert worst(folder, "a", "--seconds", 1.5)[1]["verdict"] == "WA"


def test_a_slow_run_that_does_not_repeat_is_no_failure(problem, tmp_path):
    (tmp_path / "once").mkdir()
    once = f"import os\ntry:\n    os.rmdir({str(tmp_path / 'once')!r})\n    while True: pass\n"
    code, found = worst(
        problem(RIGHT + once + "except OSError:\n    pass\n", LIMITED), "a", "--seconds", 3
    )
    assert (code, found["verdict"], (tmp_path / "once").exists()) == (0, "AC", False)


def test_only_inputs_that_the_validator_accepts_count(problem):
    folder = problem(SLOW, LIMITED + "validator: v.py\n", v=READ + f"assert not ({IS_FALLING})\n")
    assert worst(folder, "a", "--seconds", 2)[0] == 0


def test_generators_and_cases_serve_without_a_spec(problem):
    slow = READ + "while n == 80: pass\n"
    folder = problem(slow, "limits: {time: 0.2}\n", generators__any=GENERATOR)
    write(folder, {"cases/c.yaml": "- {generator: any, size: 80}\n"})
    assert worst(folder, "a", "--generator", "any")[1]["description"].startswith("generator any")
    (folder / "generators/any.py").unlink()
    write(folder, {"cases/c.yaml": "- input: |\n    80\n    " + " ".join(map(str, range(80)))})
    code, document = judge_json(folder, "worst", "a")
    assert (code, document["guessed"], document["solutions"][0]["size"]) == (1, True, 80)


def test_ctrl_c_reports_the_best_so_far(problem, tmp_path):
    log = tmp_path / "runs"
    folder = problem(RIGHT + f"open({str(log)!r}, 'a').write('.')\n")
    command = [*JUDGE, "worst", "a", "--seconds", "200", "--json", "-"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        wait_until(lambda: log.exists() and log.stat().st_size > 20)
        process.send_signal(signal.SIGINT)
        document = json.loads(process.communicate(timeout=30)[0])
    assert (process.returncode, document["interrupted"], document["ok"]) == (130, True, False)
    assert Path(document["solutions"][0]["input_file"]).exists()


def test_gen_max_puts_every_count_at_its_bound(problem):
    settings = SPEC + "  - q: int 1..7000\n  - repeat: q\n    lines:\n      - i: int 1..n\n"
    lines = judge(problem(RIGHT, settings), "gen", "--max").stdout.splitlines()
    assert (lines[0], lines[2], len(lines)) == ("60", "7000", 7003)


@pytest.mark.parametrize(
    "shape", ["{n: 3, a: greatest}", "{n = 3, a: greatest}", "'n = 3, a = 1e3'"]
)
def test_a_case_asks_for_a_shape(problem, shape):
    cases = f"- generator: spec\n  shape: {shape}\n  output: 3000\n"
    folder = write(problem(READ + "print(sum(a))\n"), {"cases/c.yaml": cases})
    assert judge(folder, "a").returncode == 0
    write(folder, {"cases/c.yaml": cases.replace("= 3", "= 2").replace(": 3,", ": 2,")})
    assert "no longer fits" in judge(folder, "a").stdout


def test_an_unknown_shape_in_a_case_names_its_line(problem):
    folder = write(problem(RIGHT), {"cases/c.yaml": "- generator: spec\n  shape: {a: spiral}\n"})
    done = judge(folder)
    assert done.returncode == 2
    assert "c.yaml:2: a has no shape 'spiral'" in done.stderr


def test_an_audit_closes_the_hole_that_lets_a_slow_solution_pass(problem):
    rare = SLOW.replace(IS_FALLING, "n == 60 and a == [*range(2, 62)]")
    reference = "# judge: reference\ninput()\nprint(max(map(int, input().split())))\n"
    folder = write(problem("# judge: expect TLE\n" + rare, LIMITED, reference), SAMPLE)
    code, document = judge_json(folder, "audit", "--fix", "--rounds", 2)
    assert (code, [each["verdict"] for each in document["uncaught"]]) == (1, ["TLE"])
    assert judge(folder).returncode == 0


def test_an_audits_time_limit_rests_on_the_worst_input(problem):
    spin = "import time\nwhile a == [*range(2, 62)] and time.process_time() < 0.3: pass\n"
    folder = write(problem("", SPEC, REFERENCE + spin), SAMPLE)
    document = judge_json(folder, "audit", "--rounds", 2, "--seconds", 25)[1]
    assert "counting up from the second" in document["time_limit"]["slowest_correct"]["case"]
    assert document["suggested_time_limit_s"] >= 0.8


@pytest.mark.long
def test_a_bench_ranks_and_grows_on_the_worst_inputs(problem):
    spin = "for _ in range(n * 20000 * (n > 1 and a == [*range(2, n + 2)])): pass\n"
    folder = write(problem(RIGHT + spin), SAMPLE)
    done = judge(folder, "bench", "a", "--worst", "--scale", "--seconds", 4, "--json", "-")
    document = json.loads(done.stdout)
    assert "worst for a.py" in document["cases"]
    assert "the spec, with a: counting up from the second" in " ".join(done.stderr.split())


@pytest.mark.parametrize("source", ["def broken(:\n", "# judge: expect WA\n" + RIGHT])
def test_a_bench_with_no_case_and_no_worst_input_says_so(tmp_path, source):
    write(tmp_path, {"judge.yaml": SPEC, "solutions/a.py": source})
    done = judge(tmp_path, "bench", "--worst", "--seconds", 1)
    assert (done.returncode, "there is no input to time" in done.stderr) == (2, True), done.stderr
