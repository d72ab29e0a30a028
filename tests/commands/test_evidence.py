"""A headline rests on its evidence, and a budget holds."""

import json
import re

import pytest

from tests.commands.stressing import READ, REFERENCE, RIGHT, SKIPS_LAST, SPEC
from tests.support import (
    NO_SHRINKING,
    SUM,
    SUM_CASES,
    judge,
    judge_json,
    long,
    results_of,
    verdicts,
    write,
)

GENERATOR = (
    "import random, sys\nrandom.seed(sys.argv[1])\nn = int(sys.argv[2])\n"
    "print(n)\nprint(*(random.randint(1, 9) for _ in range(n)))\n"
)
PAIR = {"solutions/a.py": RIGHT, "solutions/ref.py": REFERENCE}


def concluded(folder, *args):
    """The status and the JSON, once the last line, the banner and the JSON are seen to agree."""
    done = judge(folder, *args, "--json", "out.json", "--html", "out.html")
    document = json.loads((folder / "out.json").read_text())
    assert " ".join(done.stdout.split()).endswith(document["headline"])
    tone, banner = re.search(
        r'headline (\w+)">(.*)</p>', (folder / "out.html").read_text()
    ).groups()
    assert banner.split()[:3] == document["headline"].split()[:3]
    assert (tone == "good") == (document["ok"] and document["complete"])
    return done.returncode, document


@pytest.mark.parametrize("layout", ["folder", long("loose"), long("large output")])
def test_a_saved_disagreement_fails_the_run_until_it_is_settled(tmp_path, layout):
    tail = "print(b'\\xff' * 9000)\n" if layout == "large output" else ""
    place = "" if layout == "loose" else "solutions/"
    files = {f"{place}a.py": SKIPS_LAST + tail, f"{place}b.py": RIGHT + tail}
    if layout == "loose":
        files |= {"1.in": "1\n5\n", "1.out": "5\n", "gen.py": GENERATOR}
        options = ["--generator", "gen.py"]
    else:
        files |= {"judge.yaml": SPEC, "cases/1.in": "1\n5\n"}
        files["cases/1.out"] = "5\n" + (repr(b"\xff" * 9000) if tail else "")
        options = []
    write(tmp_path, files)
    alone = ["a.py", *(["--tests", "."] if layout == "loose" else [])]
    assert judge(tmp_path, *alone).returncode == 0
    assert judge(tmp_path, "stress", "a.py", "b.py", *options, "--seed", 1).returncode == 1
    for source in (SKIPS_LAST, READ + "print(max(a) if n == 1 else 0)\n"):
        write(tmp_path, {f"{place}a.py": source + tail})
        status, document = judge_json(tmp_path, *alone)
        assert (status, verdicts(document)) == (1, {"a.py": "DISPUTED"})
    write(tmp_path, {f"{place}a.py": RIGHT + tail})
    status, document = judge_json(tmp_path, *alone)
    assert (status, document["complete"]) == (0, True)


def test_a_disagreement_on_a_case_with_no_answer_is_recorded_too(tmp_path):
    files = {"solutions/a.py": "print(1)", "solutions/b.py": "print(2)"}
    write(tmp_path, files | {"cases/c.yaml": "- input: 7\n- {input: 0, output: 1}\n"})
    for _ in range(2):
        assert judge(tmp_path, "stress", "--case", "c/1").returncode == 1
    assert len(list(tmp_path.glob("cases/saved/*"))) == 1
    assert judge(tmp_path, "a").returncode == 1


def test_a_run_with_an_unchecked_case_is_not_green(tmp_path):
    write(tmp_path, {"solutions/a.py": SUM, "cases/a.yaml": SUM_CASES})
    assert concluded(tmp_path)[1]["headline"] == "All as expected."
    status, document = concluded(write(tmp_path, {"cases/open.in": "5 5\n"}))
    assert (status, document["complete"]) == (0, False)
    assert "no answer to check on 1 case" in document["headline"]


@pytest.mark.parametrize("command", ["run", "stress", "bench", "audit"])
def test_a_hand_in_that_is_no_program_is_named(tmp_path, command):
    files = {"judge.yaml": SPEC, "cases/1.in": "1\n5\n", "solutions/bob/work.zip": b"PK\5\6"}
    budget = {"run": [], "stress": ["--rounds", 3]}.get(command, ["--seconds", 0.1])
    _, document = concluded(write(tmp_path, PAIR | files), command, *budget)
    assert ("bob" in document["headline"], document["complete"]) == (True, False)
    if command == "run":
        assert [entry["name"] for entry in document["left_out"]] == ["bob"]
        assert re.search(r"(?m)^bob +SKIPPED", judge(tmp_path).stdout)


@pytest.mark.parametrize("command", ["run", "stress", "bench"])
def test_a_reference_that_fails_on_anothers_answer_names_both(tmp_path, command):
    cheat = {"solutions/zed.py": "# judge: reference size <= 1000000\nprint(0)\n"}
    write(tmp_path, PAIR | cheat | {"judge.yaml": SPEC, "cases/1.in": "1\n5\n"})
    budget = {"run": [], "stress": NO_SHRINKING, "bench": ["--seconds", 0.5]}[command]
    _, document = judge_json(tmp_path, command, *budget)
    assert any("zed.py and ref.py are both references" in each for each in document["warnings"])


def test_a_bounded_reference_that_fails_names_the_size_that_was_taken(tmp_path):
    files = {
        "solutions/brute.py": "# judge: reference size <= 20\ninput()\nassert int(input()) < 21\n",
        "solutions/a.py": "print(1)",
        "cases/1.in": "1\n3000\n",
    }
    [result] = results_of(judge_json(write(tmp_path, files))[1], "a.py")
    assert "counts as size 1" in result["message"] and "'size:'" in result["message"]


def test_cases_that_were_skipped_are_not_shown_as_failed(tmp_path):
    slow = "# judge: expect TLE\nwhile True: pass\n"
    write(tmp_path, {"solutions/slow.py": slow, "cases/a.yaml": SUM_CASES})
    assert "0/2, 1 skipped" in judge(tmp_path, "--time-limit", 0.1).stdout


def test_long_names_stay_apart(tmp_path):
    names = [f"solutions/{'long' * 12}{middle}{'name' * 12}.py" for middle in ("_one_", "_two_")]
    write(tmp_path, dict.fromkeys(names, SUM) | {"cases/a.yaml": SUM_CASES})
    rows = [line for line in judge(tmp_path).stdout.splitlines() if " AC " in line]
    assert ("_one_" in rows[0], "_two_" in rows[1], max(map(len, rows))) == (True, True, 80)


@pytest.mark.parametrize("bad", ["40 9", long("1 2")])
def test_bench_ranks_nothing_that_fails_any_case(tmp_path, bad):
    inputs = ["1 2", *(f"40 {b}" for b in range(1, 10))]
    slow = "import time\nwhile time.process_time() < 0.15: pass\n"
    source = f"{slow}line = input()\nprint(0 if line == {bad!r} else sum(map(int, line.split())))"
    cases = "".join(f"- {{input: {i}, output: {sum(map(int, i.split()))}}}\n" for i in inputs)
    write(tmp_path, {"solutions/a.py": source, "cases/c.yaml": cases})
    status, document = concluded(tmp_path, "bench", "--seconds", 0.1)
    assert (status, document["solutions"][0]["rank"]) == (1, None)


def test_bench_ranks_nothing_that_is_marked_as_wrong_and_admits_an_unchecked_ranking(tmp_path):
    marked = {"solutions/b.py": "# judge: expect WA\n" + RIGHT, "judge.yaml": SPEC}
    status, document = concluded(
        write(tmp_path, PAIR | marked), "bench", "--size", 99, "--seconds", 0.1
    )
    assert {each["name"] for each in document["solutions"] if not each["rank"]} == {"b.py"}
    assert (status, "no answer to check" in document["headline"]) == (0, True)


def test_a_starved_search_is_no_pass(tmp_path):
    files = {
        "judge.yaml": "input:\n  - n: int 1..10^6\nvalidator: valid.py\n",
        "valid.py": "import time\ntime.sleep(0.02)\nassert int(input()) <= 2\n",
        "solutions/a.py": "print(1)",
        "solutions/b.py": "print(1) ",
    }
    status, document = concluded(write(tmp_path, files), "stress", "--seconds", 3, "--seed", 1)
    assert (status, document["ok"]) == (2, False)


def test_a_search_with_only_the_reference_is_not_green(tmp_path):
    write(tmp_path, PAIR | {"judge.yaml": SPEC})
    assert concluded(tmp_path, "stress", "--rounds", 5)[1]["complete"]
    status, document = concluded(tmp_path, "stress", "ref", "--rounds", 5)
    assert (status, "no output was checked" in document["headline"]) == (0, True)


def test_an_audit_that_ran_out_of_time_says_so_and_suggests_no_limit(tmp_path):
    write(tmp_path, PAIR | {"judge.yaml": SPEC, "cases/1.in": "1\n5\n"})
    _, document = concluded(tmp_path, "audit", "--fix", "--seconds", "1ms")
    assert "Incomplete: time ran out" in document["headline"]
    assert document["suggested_time_limit_s"] is None


@pytest.mark.parametrize(
    "stuck", ["generators/g.py", long("valid.py"), long("check.py"), "solutions/a.py"]
)
def test_the_budget_cuts_off_whatever_is_running_and_blames_nobody(tmp_path, stuck):
    """The program leaves a mark if it is allowed to finish."""
    files = PAIR | {"generators/g.py": GENERATOR, "valid.py": "pass\n", "check.py": "pass\n"}
    files["judge.yaml"] = "limits: {time: 60}\nvalidator: valid.py\nchecker: check.py\n"
    mark = tmp_path / "finished"
    files[stuck] = f"import time\ntime.sleep(20)\nopen({str(mark)!r}, 'w')\n{files[stuck]}"
    status, document = concluded(write(tmp_path, files), "stress", "--seconds", 1)
    assert (status, document["failures"], mark.exists()) == (2, [], False)


def test_the_budget_cuts_off_a_draw(tmp_path):
    spec = "input:\n  - n: int 5000..5000\n  - a: int[n, n] 1..9\n"
    status, document = concluded(
        write(tmp_path, PAIR | {"judge.yaml": spec}), "stress", "--seconds", 0.2
    )
    assert (status, "no round was played" in document["headline"]) == (2, True)
