"""`judge bench` with real programs. What depends on their times is tested on made-up samples."""

import json
import re
import textwrap

import pytest

from tests.support import ROOT, SUM, SUM_CASES, judge, judge_json, long, require, write

TOTAL = "input()\nprint(sum(map(int, input().split())))\n"
ROWS = {
    "judge.yaml": "input:\n  - n: int 1..40\n  - a: int[n] 1..9\n",
    "cases/c.yaml": (
        '- {name: tiny, input: "1\\n5", output: 5}\n'
        "- {name: big, generator: spec, size: 40, count: 2}\n"
    ),
    "solutions/good.py": f"# judge: reference\n{TOTAL}",
}
FIXED = {"solutions/fixed.py": f"assert int(input()) <= 100\n{SUM}"}
QUICK = ("--seconds", "0.2")


def bench(folder, *args):
    status, document = judge_json(folder, "bench", *QUICK, *args)
    return status, document, {one["name"]: one for one in document["solutions"]}


def test_the_largest_cases_are_timed_and_failures_have_no_rank(tmp_path):
    failing = {
        "solutions/a_wrong.py": "# judge: expect WA\nprint(0)\n",
        "solutions/a_slow.py": "# judge: expect TLE\nwhile True: pass\n",
        "solutions/cold.py": f"import inspect\n{TOTAL}",
    }
    status, document, found = bench(write(tmp_path, ROWS | failing), "--time-limit", "0.4")
    assert (status, document["format"], document["ok"]) == (0, 1, True)
    assert (document["size"], document["cases"]) == (40, ["c/big-1", "c/big-2"])
    assert [one["verdict"] for one in found.values()] == ["AC", "AC", "TLE", "WA"]
    assert [one["rank"] for one in found.values()] in ([1, 1, None, None], [1, 2, None, None])
    good = found["good.py"]
    assert good["interval_s"][0] <= good["median_s"] <= good["interval_s"][1]
    assert good["rounds"] >= 3
    assert None not in (good["startup_s"], found["cold.py"]["startup_s"])
    assert (good["complexity"], good["max_size"], found["a_wrong.py"]["median_s"]) == (None,) * 3


def test_every_run_is_real_and_checked_even_after_a_cached_pass(tmp_path):
    tally = tmp_path / "tally"
    fickle = (
        f"with open({str(tally)!r}, 'a') as file:\n    file.write('x')\n    runs = file.tell()\n"
        "print(3 if runs < 5 else 0)\n"
    )
    case = "- {name: one, input: 1 2, output: 3}\n"
    folder = write(tmp_path / "p", {"cases/c.yaml": case, "solutions/fickle.py": fickle})
    assert judge(folder).returncode == 0
    status, _, found = bench(folder)
    assert (status, found["fickle.py"]["verdict"], found["fickle.py"]["rank"]) == (1, "WA", None)


def test_size_and_case_choose_other_inputs(tmp_path):
    write(tmp_path, ROWS | {"solutions/small.py": f"assert int(input()) <= 40\n{SUM}"})
    assert bench(tmp_path, "good", "--case", "tiny")[1]["cases"] == ["c/tiny"]
    _, document, found = bench(tmp_path, "--size", "17")
    assert (document["cases"], found["small.py"]["verdict"]) == (["size-17"], "AC")
    status, _, found = bench(tmp_path, "--size", "1000")
    assert (status, found["good.py"]["verdict"], found["small.py"]["rank"]) == (
        0,
        "UNCHECKED",
        None,
    )


def test_without_a_spec_any_size_up_to_the_largest_case_is_checked(tmp_path):
    files = {
        "generators/g.py": "import sys\nprint(sys.argv[2], 1)\n",
        "cases/c.yaml": "- {generator: g, size: 100}\n",
        "solutions/a.py": f"# judge: reference\n{SUM}",
        "solutions/b.py": "print(101)",
    }
    status, _, found = bench(write(tmp_path, files), "--size", "50")
    assert (status, found["b.py"]["verdict"], found["b.py"]["rank"]) == (1, "WA", None)


def test_a_size_too_large_to_hold_is_refused(tmp_path):
    done = judge(write(tmp_path, ROWS), "bench", "--size", "30000000", *QUICK)
    assert (done.returncode, "Give a smaller --size" in done.stderr) == (2, True), done.stderr


def test_without_answers_outputs_are_cross_checked(tmp_path):
    files = {"solutions/a.py": SUM, "solutions/b.py": SUM, "solutions/c.py": "print(9)"}
    write(tmp_path, {"cases/c.yaml": "- {input: 1 2}\n", **files})
    for names, status, verdict in (("ab", 0, "AC"), ("ac", 1, "DISPUTED"), ("a", 1, "UNCHECKED")):
        found = bench(tmp_path, *names)
        assert (found[0], found[2]["a.py"]["verdict"]) == (status, verdict)


def test_scale_keeps_to_the_bound_and_gives_the_command_that_goes_further(tmp_path):
    write(tmp_path, ROWS | FIXED)
    done = judge(tmp_path, "bench", "fixed", "--scale", "--seconds", 20, "--json", "-")
    (fixed,) = json.loads(done.stdout)["solutions"]
    assert (done.returncode, fixed["rank"], fixed["limited_by"]) == (0, 1, None)
    assert (fixed["points"][-1]["size"], fixed["max_size"], fixed["max_size_is"]) == (
        40,
        40,
        "at least",
    )
    assert (fixed["complexity"], "up to 40 are too small" in done.stderr) == (None, True)
    assert " bench fixed --scale --max-size 10000000" in done.stderr


def test_without_a_spec_scale_keeps_to_the_size_that_the_cases_ask_for(tmp_path):
    files = {
        "generators/g.py": "import sys\nprint('x' * int(sys.argv[2]))\n",
        "cases/c.yaml": "- {generator: g, size: 70}\n",
        "solutions/a.py": "# judge: reference\nprint(len(input()))\n",
    }
    status, _, found = bench(write(tmp_path, files), "--scale", "--seconds", 20)
    assert (status, found["a.py"]["points"][-1]["size"]) == (0, 70)


def test_with_only_a_sample_inputs_follow_a_guessed_spec_and_blame_no_one(tmp_path):
    sample = {"cases/1.in": "3\n4 5 6\n", "cases/1.out": "15\n", "solutions/good.py": TOTAL}
    write(tmp_path, sample | FIXED | {"statement.md": "The first line has n (1 <= n <= 90)."})
    status, document, found = bench(tmp_path, "--size", 500)
    assert (status, document["size"], document["complete"]) == (0, 500, False)
    assert (found["good.py"]["rank"], found["fixed.py"]["rank"]) == (1, None)
    _, _, found = bench(tmp_path, "fixed", "--scale", "--seconds", 20)
    assert found["fixed.py"]["points"][-1]["size"] == 90


@pytest.mark.parametrize("asked", [["--size", 1000], ["--scale", "--max-size", 1000]])
def test_a_failure_past_the_bound_has_a_card_on_the_page(tmp_path, asked):
    write(tmp_path, ROWS | FIXED)
    done = judge(tmp_path, "bench", "fixed", *asked, "--seconds", 20, "--html", "page.html")
    page = (tmp_path / "page.html").read_text()
    assert (done.returncode, page.count("<details"), "bench fixed.py --size " in page) == (
        0,
        1,
        True,
    )


@pytest.mark.parametrize(("right", "wrong"), [(2, 1), (30, 0), (22, 8)])
def test_the_last_screen_has_the_winner_and_each_failure(tmp_path, right, wrong):
    files = {f"solutions/right{number}.py": SUM for number in range(right)}
    files |= {f"solutions/wrong{number}.py": "print(0)" for number in range(wrong)}
    done = judge(write(tmp_path, {"cases/c.yaml": SUM_CASES, **files}), "bench", *QUICK)
    lines = done.stdout.splitlines()
    screen = "\n".join([row for line in lines for row in textwrap.wrap(line, 80) or [""]][-23:])
    assert re.search(r"(?m)^ *1  right\d+\.py ", screen), screen
    assert ("CPU time  " in screen, "Fastest: right" in lines[-1]) == (True, True)
    assert all(f"wrong{number}.py" in screen for number in range(wrong))
    assert wrong != 1 or " wrong0.py --case" in screen
    assert all(name.removeprefix("solutions/") in done.stdout for name in files)


def test_a_solution_that_is_too_slow_is_not_run_on_every_case(tmp_path):
    tally = tmp_path / "tally"
    files = {
        "cases/c.yaml": "".join(f"- {{input: 9 {b}, output: {9 + b}}}\n" for b in range(20)),
        "solutions/a.py": SUM,
        "solutions/slow.py": f"open({str(tally)!r}, 'a').write('x')\nwhile True: pass\n",
    }
    status, _, found = bench(write(tmp_path / "p", files), "--time-limit", 0.3, "-j", 2)
    assert (status, found["a.py"]["rank"], found["slow.py"]["verdict"]) == (1, 1, "TLE")
    assert len(tally.read_text()) <= 4


def test_asked_to_scale_passes_the_bound_and_a_fixed_array_ends_its_curve(tmp_path):
    write(tmp_path, ROWS | FIXED)
    status, _, found = bench(tmp_path, "fixed", "--scale", "--max-size", 5000, "--seconds", 20)
    fixed = found["fixed.py"]
    assert (status, fixed["rank"], fixed["limited_by"]) == (0, 1, "RE")
    assert (fixed["max_size_is"], 97 <= fixed["max_size"] <= 100) == ("measured", True)
    assert all(point["checked"] == (point["size"] <= 40) for point in fixed["points"])


def test_a_wrong_answer_met_while_growing_costs_the_rank_and_can_be_replayed(tmp_path):
    write(tmp_path, ROWS | {"solutions/odd.py": f"if input() == '4':\n    print(0)\n{SUM}"})
    done = judge(tmp_path, "bench", "odd", "--scale", *QUICK, "--json", "-")
    assert (done.returncode, json.loads(done.stdout)["solutions"][0]["rank"]) == (1, None)
    assert "bench odd.py --size 4 --generator spec" in done.stderr
    assert bench(tmp_path, "odd.py", "--size", "4", "--generator", "spec")[0] == 1


def test_a_generator_that_clamps_its_size_is_not_taken_for_constant_time(tmp_path):
    clamping = "import sys\nn = min(int(sys.argv[2]), 50)\nprint(n)\nprint(*[1] * n)\n"
    write(tmp_path, {"generators/g.py": clamping, "solutions/a.py": TOTAL})
    done = judge(tmp_path, "bench", "--scale", "--seconds", "2", "--json", "-")
    (found,) = json.loads(done.stdout)["solutions"]
    assert found["complexity"] is None
    assert found["max_size"] <= 50


@pytest.mark.parametrize(
    ("example", "good", "bad"),
    [
        ("coins-interactive", "table.py", "greedy.py"),
        long("fence", "monotone_chain.py", "rectangle.py"),
    ],
)
def test_the_examples_rules_apply(example, good, bad, tmp_path):
    folder = ROOT / "examples" / example
    status, document = judge_json(
        folder, "bench", good, bad, *QUICK, env={"CPJUDGE_CACHE": str(tmp_path)}
    )
    found = [(one["name"], one["verdict"], one["rank"]) for one in document["solutions"]]
    assert (status, found) == (0, [(good, "AC", 1), (bad, "WA", None)])


def test_a_checker_and_a_compiled_language_in_the_sandbox(tmp_path):
    require("gcc", "bwrap")
    files = {
        "judge.yaml": "checker: check.py\n",
        "check.py": "import sys\nsys.exit(open(sys.argv[2]).read().strip() != 'any')\n",
        "cases/c.yaml": SUM_CASES,
        "solutions/a.c": '#include <stdio.h>\nint main(void) { puts("any"); }\n',
    }
    status, _, found = bench(write(tmp_path, files), "--sandbox")
    assert (status, found["a.c"]["rank"]) == (0, 1)
    assert found["a.c"]["startup_s"] is not None


def test_markdown_keeps_a_name_as_text(tmp_path):
    write(tmp_path, {"cases/c.yaml": SUM_CASES, "solutions/a|<b>.py": SUM})
    text = judge(tmp_path, "bench", *QUICK, "--format", "github").stdout
    assert "| 1 | a\\|\\<b\\>.py |" in text
    assert text.count("```") == 2


@pytest.mark.parametrize(
    ("args", "advice"),
    [
        (["--cluster", "tcp://127.0.0.1:1"], "cannot be compared"),
        (["--case", "small", "--size", "7"], "has size 7"),
        (["--generator", "g"], "needs --size or --scale"),
        (["--max-size", "9"], "needs --scale"),
    ],
)
def test_refusals_give_the_reason(tmp_path, args, advice):
    write(tmp_path, {"cases/c.yaml": SUM_CASES, "solutions/a.py": SUM})
    done = judge(tmp_path, "bench", *args)
    assert (done.returncode, advice in done.stderr) == (2, True), done.stderr


def test_scale_needs_something_to_make_inputs_from(tmp_path):
    done = judge(write(tmp_path, {"solutions/a.py": SUM}), "bench", "--scale")
    assert (done.returncode, "nothing to make inputs from" in done.stderr) == (2, True), done.stderr


def test_a_language_of_your_own_needs_an_empty_program_for_its_start_up(tmp_path):
    languages = (
        "languages:\n"
        "  told: {extensions: [.told], run: 'sh {source}', empty_program: 'true'}\n"
        "  bare: {extensions: [.bare], run: 'sh {source}'}\n"
    )
    files = {f"solutions/a.{name}": "read a b; echo $((a + b))\n" for name in ("told", "bare")}
    write(tmp_path, {"judge.yaml": languages, "cases/c.yaml": SUM_CASES, **files})
    found = bench(tmp_path)[2]
    assert (found["a.told"]["startup_s"] is None, found["a.bare"]["startup_s"]) == (False, None)
