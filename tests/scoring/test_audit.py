"""What an audit says of groups."""

from tests.support import judge, judge_json, write

PROBLEM = {
    "judge.yaml": """\
input: [n: int 1..100]
groups:
  small: {points: 20, require: [n <= 10]}
  large: {points: 80}
""",
    "cases/c.yaml": "- {input: 1, output: 1}\n- {input: 100, output: 100}\n",
    "solutions/right.py": "# judge: reference\nprint(input())\n",
    "solutions/lucky.py": "# judge: expect WA\nprint(min(int(input()), 6))\n",
    "solutions/fair.py": "# judge: expect 20 points\nprint(min(int(input()), 10))\n",
}


def test_unreached_bounds_and_unearned_points_are_holes_that_fix_closes(tmp_path):
    done = judge(write(tmp_path, PROBLEM), "audit", "--rounds", 15)
    assert done.returncode == 1
    assert "lucky.py: earns the points of the group small, WA here" in done.stdout
    status, document = judge_json(tmp_path, "audit", "--rounds", 15, "--fix")
    assert (status, document["unreached"]) == (1, ["group small: n never reaches 10"])
    hole = {"solution": "lucky.py", "group": "small", "counterexample": "7\n", "verdict": "WA"}
    assert document["uncaught"] == [hole] and document["fix"]["still_open"] == 0
    scores = {each["name"]: each["score"] for each in judge_json(tmp_path)[1]["solutions"]}
    assert scores == {"right.py": 100, "lucky.py": 0, "fair.py": 20}
    assert judge_json(tmp_path, "audit", "--rounds", 15)[0] == 0


def test_the_time_limit_must_keep_a_partial_solutions_groups_apart(tmp_path):
    slow = "# judge: expect 20 points\nimport time\nn = int(input())\n"
    slow += "while time.process_time() < (0.05 if n <= 10 else 9): pass\nprint(n)\n"
    write(tmp_path, PROBLEM | {"solutions/fair.py": slow})
    limit = judge_json(tmp_path, "audit", "--rounds", 1, "--time-limit", 0.3)[1]["time_limit"]
    timings = [limit[key] for key in ("slowest_correct", "fastest_too_slow")]
    assert [(t["solution"], t["case"]) for t in timings] == [("fair.py", "c/1"), ("fair.py", "c/2")]
