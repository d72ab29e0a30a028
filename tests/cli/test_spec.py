import pytest
import yaml

from cpjudge.problems.load import load_problem
from tests.support import judge, write

FILES = {
    "cases/small.in": "3\n5 1 4\n",
    "cases/wide.in": "4\n8 15 3 700\n",
    "solutions/sum.py": "# judge: reference\ninput()\nprint(sum(map(int, input().split())))\n",
}


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path, FILES)


def test_what_it_prints_can_be_kept_as_judge_yaml(folder):
    done = judge(folder, "spec")
    assert (done.returncode, done.stderr) == (0, "")
    assert yaml.safe_load(done.stdout)["input"][1] == {"a": "int[n] 1..700"}
    write(folder, {"judge.yaml": done.stdout})
    assert judge(folder).returncode == 0
    assert judge(folder, "gen", "--size", 5).stdout.startswith("5\n")


def test_chosen_cases_are_taken_even_if_they_break_the_present_spec(folder):
    write(folder, {"judge.yaml": "input:\n  - n: int 1..2\n"})
    assert "a: int[n] 1..5 " in judge(folder, "spec", "--case", "small").stdout


def test_generated_cases_count_too(folder):
    files = {
        "cases/made.yaml": "- {generator: nines, size: 40}\n",
        "generators/nines.py": "import sys\nn = int(sys.argv[2])\nprint(n)\nprint(*[9] * n)\n",
    }
    assert "n: int 3..40" in judge(write(folder, files), "spec").stdout


def test_a_package_needs_no_working_validator(tmp_path):
    files = {
        "pack/problem.yaml": "name: Sum\n",
        "pack/data/sample/1.in": "4\n1 2\n2 3\n2 4\n",
        "pack/data/sample/1.ans": "1\n",
        "pack/input_validators/never.py": "raise SystemExit(43)\n",
    }
    assert "edges: tree[n]" in judge(write(tmp_path, files), "spec", "-C", "pack").stdout


def test_a_case_that_is_not_explained_is_one_message_and_no_yaml(folder):
    done = judge(write(folder, {"cases/odd.in": "2\n1 \x01\n"}), "spec")
    assert (done.returncode, done.stdout) == (2, "")
    assert "line 2 of case 'odd'" in done.stderr
    assert "--case" in done.stderr


def test_it_is_the_command_even_beside_a_solution_of_that_name(folder):
    write(folder, {"solutions/spec.py": FILES["solutions/sum.py"].partition("\n")[2]})
    assert judge(folder, "spec").stdout.lstrip().startswith("input:")
    assert "spec.py" in judge(folder, "run", "spec").stdout


def test_it_can_be_appended_to_a_file_with_no_final_newline(folder):
    write(folder, {"judge.yaml": "limits: {time: 1}"})
    write(folder, {"judge.yaml": "limits: {time: 1}" + judge(folder, "spec").stdout})
    assert judge(folder, "gen").returncode == 0


def test_of_very_large_cases_some_are_studied_and_it_says_so(folder):
    write(folder, {"cases/huge.in": "2500000\n" + "7 " * 2_500_000})
    text = judge(folder, "spec").stdout
    assert text.lstrip().startswith("# From 2 of 3 cases.")
    assert "a: int[n] 1..700" in text


@pytest.mark.parametrize(
    "old",
    [b"# Mine.\r\nlimits:\r\n  time: 7", b"{limits: {time: 7}}\n", b"  limits: {time: 7}\n...\n"],
)
def test_saving_keeps_all_that_the_file_has_and_never_a_second_spec(folder, old):
    kept = write(folder, {"kept.yaml": old}) / "kept.yaml"
    kept.chmod(0o640)
    (folder / "judge.yml").symlink_to(kept)
    assert "Saved in judge.yml." in judge(folder, "spec", "--save").stderr
    saved, problem = kept.read_bytes(), load_problem(folder)
    assert (saved.startswith(old), problem.limits.time_s, problem.spec.size) == (True, 7, "n")
    assert kept.stat().st_mode & 0o777 == 0o640
    again = judge(folder, "spec", "--save")
    assert (again.returncode, "there is a spec here already" in again.stderr) == (2, True)
    assert kept.read_bytes() == saved


def test_a_case_that_the_saved_spec_refuses_is_named(folder):
    assert "case 'wide' breaks this spec" in judge(folder, "spec", "--case=small", "--save").stderr


@pytest.mark.parametrize(
    ("settings", "tolerance"), [("", 1e-6), ("tolerance: 0.5", 0.5), ("compare: exact", None)]
)
def test_a_pasted_statements_tolerance_is_kept_unless_the_file_has_its_own(
    folder, settings, tolerance
):
    statement = (
        "Print the mean of an array.\n\nInput\n\nThe first line contains $n$ ($1 \\le n \\le 9$). "
        "The second line contains $n$ integers $a_1, \\ldots, a_n$ ($1 \\le a_i \\le 900$).\n\n"
        "Output\n\nThe absolute or relative error must not exceed $10^{-6}$.\n"
    )
    write(folder, {"judge.yaml": settings})
    assert judge(folder, "spec", "--statement", "-", "--save", stdin=statement).returncode == 0
    assert load_problem(folder).rules.comparison.absolute_tolerance == tolerance
