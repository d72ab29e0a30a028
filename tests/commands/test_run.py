"""Directives, references, cross-checking and the exit status, as the contract has them."""

import pytest

import cpjudge
from tests.support import SUM, SUM_CASES, judge, judge_json, results_of, verdicts, write

WRONG = "print(0)\n"
CRASH = "raise SystemExit(7)\n"
WRONG_WHEN_LARGE = "a, b = map(int, input().split())\nprint(a + b + (a > 9))\n"
OPEN_CASES = "- {name: small, input: 1 2}\n- {name: large, input: 40 2}\n"


def run(folder, solutions, *options, cases=SUM_CASES, **files):
    write(folder, {"cases/a.yaml": cases, **files})
    write(folder / "solutions", {f"{name}.py": text for name, text in solutions.items()})
    return judge_json(folder, *options)


def by_case(document, name):
    return [result["verdict"] for result in results_of(document, f"{name}.py")]


def test_the_document_has_the_contracts_keys(tmp_path):
    status, document = run(tmp_path, {"a": SUM, "b": WRONG})
    assert (status, document["format"], document["ok"]) == (1, 1, False)
    assert [one["as_expected"] for one in document["solutions"]] == [True, False]
    for result in results_of(document, "a.py") + results_of(document, "b.py"):
        assert result["case"] in ("a/small", "a/large")
        assert isinstance(result["message"], str)
        assert result["cached"] is False
        assert all(result[key] > 0 for key in ("cpu_s", "wall_s", "memory_mib"))


@pytest.mark.parametrize(
    ("expect", "source", "options", "status"),
    [
        ("WA", WRONG_WHEN_LARGE, [], 0),
        ("WA", SUM, [], 1),
        ("WA", CRASH, [], 1),
        ("WA|RE", CRASH, [], 0),
        ("WA", WRONG_WHEN_LARGE, ["--case", "a/small"], 0),
        ("WA", CRASH, ["--case", "a/small"], 1),
        ("WA", "print(0) if input()[0] == '1' else exit(1)", [], 1),
        ("CE", "print(", [], 0),
        ("WA", "print(", [], 1),
    ],
)
def test_an_expected_verdict_must_occur_and_no_other(tmp_path, expect, source, options, status):
    assert run(tmp_path, {"a": f"# judge: expect {expect}\n{source}"}, *options)[0] == status


def test_the_first_failing_case_gives_the_verdict(tmp_path):
    _, document = run(tmp_path, {"a": "print(0) if input()[0] == '1' else exit(1)"})
    assert (verdicts(document), by_case(document, "a")) == ({"a.py": "WA"}, ["WA", "RE"])


def test_an_expected_tle_skips_cases_at_least_as_large(tmp_path):
    cases = "".join(f"- {{input: {a} 0, output: {a}}}\n" for a in (1, 20, 20, 5, 30))
    slow = "a = int(input().split()[0])\nimport time\n"
    slow += "while a > 9 > time.process_time(): pass\nprint(a)"
    solutions = {"expected": "# judge: expect TLE\n" + slow, "surprise": slow}
    for _ in ("fresh", "cached"):
        _, document = run(tmp_path, solutions, "--time-limit", "0.15", cases=cases)
        assert by_case(document, "expected") == ["AC", "TLE", "SKIPPED", "AC", "SKIPPED"]
        assert by_case(document, "surprise") == ["AC", "TLE", "TLE", "AC", "SKIPPED"]
    assert "a/2" in results_of(document, "expected.py")[2]["message"]


def test_a_reference_answers_even_when_it_is_not_named(tmp_path):
    solutions = {"ref": "# judge: reference\n" + SUM, "a": WRONG_WHEN_LARGE}
    status, document = run(tmp_path, solutions, "a", cases=OPEN_CASES)
    assert (status, verdicts(document), by_case(document, "a")) == (1, {"a.py": "WA"}, ["AC", "WA"])


def test_a_bounded_reference_outranks_an_unbounded_one_within_its_bound(tmp_path):
    solutions = {
        "any": "# judge: reference\n" + WRONG,
        "small": "# judge: reference size <= 20\n" + SUM,
    }
    _, document = run(tmp_path, solutions, cases=OPEN_CASES)
    assert (by_case(document, "any"), by_case(document, "small")) == (["WA", "AC"], ["AC", "WA"])


@pytest.mark.parametrize(
    ("directive", "expected"),
    [("# judge: reference\n", ["AC", "WA"]), ("", ["DISPUTED", "DISPUTED"])],
)
def test_a_checker_after_an_interactor_is_given_an_answer(tmp_path, directive, expected):
    files = {
        "judge.yaml": "interactor: play.py\nchecker: same.py\n",
        "play.py": "import sys\nprint(open(sys.argv[1]).read(), flush=True)\n"
        "open(sys.argv[2], 'w').write(input())",
        "same.py": "import sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())",
    }
    _, document = run(tmp_path, {"a": directive + SUM, "b": WRONG}, cases=OPEN_CASES, **files)
    assert list(verdicts(document).values()) == expected
    _, document = judge_json(tmp_path, "stress", "--case", "a/small", "--no-save")
    assert {failure["verdict"] for failure in document["failures"]} == {expected[-1]}


def test_a_written_answer_outranks_a_reference(tmp_path):
    _, document = run(tmp_path, {"ref": "# judge: reference\n" + WRONG, "a": SUM})
    assert verdicts(document) == {"a.py": "AC", "ref.py": "WA"}


@pytest.mark.parametrize(("source", "verdict"), [(CRASH, "RE"), ("print(", "CE")])
def test_a_failed_reference_is_not_the_solutions_fault(tmp_path, source, verdict):
    solutions = {"ref": "# judge: reference\n" + source, "a": SUM}
    status, document = run(tmp_path, solutions, cases=OPEN_CASES)
    assert (status, verdicts(document)) == (2, {"a.py": "JE", "ref.py": verdict})
    assert "ref.py" in results_of(document, "a.py")[0]["message"]


def test_a_failed_generator_is_not_the_solutions_fault(tmp_path):
    files = {"generators/bad.py": CRASH, "cases/b.yaml": "- {generator: bad, size: 3}"}
    status, document = run(tmp_path, {"a": SUM}, **files)
    assert (status, by_case(document, "a")) == (2, ["AC", "AC", "JE"])
    assert "exit code 7" in results_of(document, "a.py")[2]["message"]


def test_generated_cases_are_the_same_on_every_run(tmp_path):
    files = {
        "generators/words.py": "import sys\nprint(*sys.argv[1:], *set('abcdefghijkl'))",
        "cases/a.yaml": "- {generator: words, size: 3, count: 2}",
        "solutions/a.py": "# judge: reference\nprint(input())",
    }
    problem = cpjudge.load_problem(write(tmp_path, files))
    first, second = (cpjudge.judge(problem, use_cache=False).cases for _ in range(2))
    assert first == second
    assert first[0].input != first[1].input


def test_solutions_that_agree_make_the_answer(tmp_path):
    solutions = {"a": SUM, "b": SUM + "print()", "c": "# judge: expect WA\n" + WRONG}
    status, document = run(tmp_path, solutions, cases=OPEN_CASES)
    assert (status, verdicts(document)) == (0, {"a.py": "AC", "b.py": "AC", "c.py": "WA"})
    assert "cross-checked" in results_of(document, "a.py")[0]["message"]


def test_agreement_does_not_overrule_a_checker(tmp_path):
    checker = "import sys\nsys.exit('zero' if int(open(sys.argv[2]).read()) == 0 else 0)"
    files = {"judge.yaml": "checker: check.py", "check.py": checker}
    solutions = {"a": WRONG, "b": WRONG, "c": SUM, "d": SUM}
    _, document = run(tmp_path, solutions, cases=OPEN_CASES, **files)
    assert list(verdicts(document).values()) == ["WA", "WA", "AC", "AC"]
    assert results_of(document, "a.py")[0]["message"] == "zero"


def test_a_majority_is_no_proof(tmp_path):
    status, document = run(tmp_path, {"a": SUM, "b": SUM, "c": WRONG_WHEN_LARGE}, cases=OPEN_CASES)
    assert status == 1
    assert [by_case(document, name) for name in "abc"] == [["AC", "DISPUTED"]] * 3
    assert [r["cached"] for r in results_of(judge_json(tmp_path)[1], "a.py")] == [True, False]
    shown = judge(tmp_path).stdout
    assert "  a.py, b.py\n  printed:\n    42\n  c.py\n  printed:\n    43\n" in shown


def test_a_lone_output_is_unchecked(tmp_path):
    solutions = {"a": SUM, "b": "# judge: expect WA\n" + SUM}
    status, document = run(tmp_path, solutions, cases=OPEN_CASES)
    assert (status, verdicts(document)) == (1, {"a.py": "UNCHECKED", "b.py": "UNCHECKED"})
    status, document = run(tmp_path, {}, "a", cases=SUM_CASES, **{"cases/3.in": "5 5\n"})
    assert (status, sorted(by_case(document, "a"))) == (0, ["AC", "AC", "UNCHECKED"])


@pytest.mark.parametrize(
    ("files", "options", "reason"),
    [
        ({"solutions/a.py": SUM}, [], "no cases"),
        ({"cases/a.yaml": SUM_CASES}, [], "no solutions"),
        ({"cases/a.yaml": SUM_CASES, "solutions/a.py": SUM}, ["--case", "a/smal"], "'a/small'"),
    ],
)
def test_nothing_to_judge_is_never_a_pass(tmp_path, files, options, reason):
    done = judge(write(tmp_path, files), *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert reason in done.stderr


@pytest.mark.parametrize(
    ("pattern", "count"),
    [("a/small", 1), ("a/*", 2), ("a", 2), ("large", 1), ("b/x[1]", 1), ("*", 3)],
)
def test_choosing_cases(tmp_path, pattern, count):
    files = {"cases/b.yaml": "- {name: 'x[1]', input: 1 1, output: 2}"}
    assert len(by_case(run(tmp_path, {"a": SUM}, "--case", pattern, **files)[1], "a")) == count


def test_an_invalid_input_is_the_problems_fault(tmp_path):
    files = {
        "judge.yaml": "input:\n  - n: int 1..9\n  - m: int 1..n\n",
        "cases/a.yaml": "- name: bad\n  input: |\n    3\n    4\n  output: 1\n",
        "solutions/a.py": SUM,
    }
    done = judge(write(tmp_path, files))
    assert done.returncode == 2
    assert done.stderr.startswith("judge: cases/a.yaml:4: case 'a/bad' has an invalid input")


def test_a_size_that_the_spec_forbids_is_refused(tmp_path):
    files = {"judge.yaml": "input:\n  - n: int 1..9\n", "solutions/a.py": SUM}
    done = judge(write(tmp_path, {**files, "cases/a.yaml": "- {generator: spec, size: 10}"}))
    assert done.returncode == 2
    assert done.stderr.startswith("judge: cases/a.yaml:1: case 'a/1' asks for size 10")


def test_the_python_interface(tmp_path):
    write(tmp_path, {"cases/a.yaml": SUM_CASES, "solutions/a.py": SUM, "solutions/b.py": WRONG})
    problem = cpjudge.load_problem(str(tmp_path))
    assert not cpjudge.judge(problem).ok
    (only,) = cpjudge.judge(problem, ["a"], cases=["*/small"], jobs=1).solutions
    assert (only.name, only.verdict, len(only.results)) == ("a.py", cpjudge.Verdict.AC, 1)
    assert all(getattr(cpjudge, name) for name in cpjudge.__all__)
    with pytest.raises(cpjudge.ProblemError):
        cpjudge.load_problem(tmp_path / "absent")
