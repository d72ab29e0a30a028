"""Whole packages, through the real command."""

import shutil

import pytest

from tests.problems.kattis.packages import CURRENT, LEGACY, VERSION, cases
from tests.support import SUM, judge, judge_json, long, require, results_of, verdicts, write

CHECK = """\
import sys
near = abs(int(input()) - int(open(sys.argv[2]).read())) <= int(sys.argv[4])
open(sys.argv[3] + "judgemessage.txt", "w").write("near" if near else "far off")
sys.exit(42 if near else 43)
"""


def test_a_legacy_archive_and_a_users_own_file(tmp_path):
    files = {
        "problem.yaml": "validator_flags: float_tolerance 0.01",
        "input_validators/two.py": "exit(42 if len(input().split()) == 2 else 43)",
        "submissions/accepted/sum.py": "print(sum(map(float, input().split())) + 0.001)",
        "submissions/wrong_answer/sum.py": "print(3)",
        "submissions/run_time_error/crash.py": "exit(1)",
    }
    shutil.make_archive(tmp_path / "sum", "zip", write(tmp_path / "sum", LEGACY | files))
    status, document = judge_json(tmp_path, "-C", "sum.zip")
    assert (status, verdicts(document)) == (
        0,
        {"accepted/sum.py": "AC", "run_time_error/crash.py": "RE", "wrong_answer/sum.py": "WA"},
    )
    status, document = judge_json(write(tmp_path, {"my.py": "print(3)"}), "my.py", "-C", "sum.zip")
    assert (status, verdicts(document)) == (1, {"my.py": "WA"})


def test_a_validator_with_scripts_arguments_and_an_expected_message(tmp_path):
    require("python3")
    files = {
        "problem.yaml": VERSION + "limits: {time_limit: 5}\nconstants: {slack: 1}",
        "output_validator/check.txt": CHECK,
        "output_validator/build": "#!/bin/sh\n(echo '#!/usr/bin/env python3'; cat check.txt) > run",
        "data/sample/test_group.yaml": "output_validator_args: ['0']",
        "data/secret/test_group.yaml": "output_validator_args: ['{{slack}}']",
        "submissions/wrong_answer/more.py": SUM.replace("))))", "))) + {{slack}})"),
        "submissions/submissions.yaml": "wrong_answer: {message: far, secret: {permitted: [AC]}}",
    }
    status, document = judge_json(write(tmp_path, CURRENT | files))
    assert [one["verdict"] for one in results_of(document, "wrong_answer/more.py")] == ["WA", "AC"]
    assert status == 0
    rules = {"submissions/submissions.yaml": "wrong_answer: {message: never said}"}
    assert judge_json(write(tmp_path, rules))[0] == 1


def test_a_source_whose_cases_are_yet_to_be_generated(tmp_path):
    files = {name: text for name, text in CURRENT.items() if "secret" not in name} | {
        "generators/generators.yaml": "test_group.yaml:\n"
        "  output_validator_args: [float_tolerance, '0.1']\n",
        "submissions/accepted/near.py": "print(3.01)",
    }
    status, document = judge_json(write(tmp_path, files))
    assert (status, sum("bt generate" in each for each in document["warnings"])) == (0, 1)
    status, document = judge_json(
        write(tmp_path, cases("secret/1")), "near.py", "--case", "sample/1"
    )
    assert (status, any("bt generate" in each for each in document["warnings"])) == (1, False)


def test_an_expected_message_is_found_late_in_the_feedback_even_from_the_cache(tmp_path):
    files = {
        "problem.yaml": VERSION + "limits: {time_limit: 5}",
        "output_validator/check.py": CHECK.replace('"far off"', "'x' * 9000 + 'far off'"),
        "data/test_group.yaml": "output_validator_args: ['0']",
        "submissions/wrong_answer/zero.py": "print(0)",
        "submissions/submissions.yaml": "wrong_answer: {message: far off}",
    }
    write(tmp_path, CURRENT | files)
    assert [judge_json(tmp_path)[0] for _ in range(2)] == [0, 0]


def test_an_input_validator_starts_among_what_its_build_made(tmp_path):
    files = {
        "input_validators/v/build": "#!/bin/sh\necho 42 > code",
        "input_validators/v/run": "#!/bin/sh\nexit $(cat code)",
        "submissions/accepted/sum.py": SUM,
    }
    assert judge_json(write(tmp_path, LEGACY | files))[0] == 0


def test_an_interactive_package(tmp_path):
    play = """\
import sys
print(open(sys.argv[1]).read(), end="", flush=True)
sys.exit(42 if input() == open(sys.argv[2]).read().strip() else 43)
"""
    files = {
        "problem.yaml": VERSION + "type: interactive\nlimits: {time_limit: 5}",
        "output_validator/play.py": play,
        "submissions/wrong_answer/zero.py": "print(0)",
    }
    status, document = judge_json(write(tmp_path, CURRENT | files))
    assert (status, list(verdicts(document).values())) == (0, ["AC", "WA"])


def test_included_code_and_case_arguments(tmp_path):
    require("gcc")
    files = {
        "problem.yaml": VERSION + "limits: {time_limit: 5}",
        "include/c/driver.c": "#include <stdio.h>\nint add(int, int);\nint main(int n, char **v) "
        '{ int a, b; if (scanf("%d %d", &a, &b) == 2) printf("%d", add(a, b) + n - 1); }',
        "include/python3/main.py": "import sys\nfrom sum import add\n"
        "print(add(*map(int, input().split())) + len(sys.argv[1:]))",
        "submissions/accepted/sum.c": "int add(int a, int b) { return a + b; }",
        "submissions/accepted/sum.py": "from operator import add",
        "data/secret/1.yaml": "args: [x, y]",
        "data/secret/1.ans": "44\n",
    }
    status, document = judge_json(write(tmp_path, CURRENT | files))
    assert (status, list(verdicts(document).values())) == (0, ["AC", "AC"])


@pytest.mark.parametrize(
    ("extra", "source", "status"),
    [
        ({}, "print(0 // (input() == '1 2'))", 0),
        ({}, "print(0 // (input() != '1 2'))", 1),
        ({"data/testdata.yaml": "on_reject: continue"}, "print(0 // (input() == '1 2'))", 1),
        ({"problem.yaml": VERSION}, "print(0 // (input() == '1 2'))", 1),
    ],
)
def test_legacy_judging_ends_at_the_first_failure(tmp_path, extra, source, status):
    write(tmp_path, LEGACY | extra | {"submissions/wrong_answer/a.py": source})
    assert judge_json(tmp_path, "a", "--time-limit", 5)[0] == status


def test_nothing_is_written_in_a_package(tmp_path):
    files = {
        "submissions/accepted/two/main.py": "import part",
        "submissions/accepted/two/part.py": SUM,
        "submissions/accepted/long.py": "print('x' * 10**5)",
        "input_validators/v/main.py": "open('scratch', 'w'); exit(42)",
    }
    before = set(write(tmp_path, LEGACY | files).rglob("*"))
    assert list(verdicts(judge_json(tmp_path)[1]).values()) == ["WA", "AC", "AC"]
    assert set(tmp_path.rglob("*")) == before


def test_the_time_limit_is_measured_on_the_cases_that_a_rule_names(tmp_path):
    slow = """\
import time
small = input() == "1 2"
while not small or time.process_time() < 0.3:
    pass
print(3)
"""
    files = {
        "problem.yaml": VERSION + "limits: {time_resolution: 0.1}",
        "submissions/time_limit_exceeded/slow.py": slow,
        "submissions/submissions.yaml": "'*/slow.py': {sample: {use_for_time_limit: lower}}",
    }
    status, document = judge_json(write(tmp_path, CURRENT | files))
    results = results_of(document, "time_limit_exceeded/slow.py")
    assert (status, [result["verdict"] for result in results]) == (0, ["AC", "TLE"])


def test_a_package_with_no_cases_is_told_where_they_go(tmp_path):
    done = judge(write(tmp_path, {"problem.yaml": "", "submissions/accepted/a.py": SUM}))
    assert (done.returncode, "data/secret/" in done.stderr) == (2, True)


@pytest.mark.parametrize("name", ["sum.ctd", long("sum/sum.ctd")])
@pytest.mark.parametrize(("most", "status"), [(99, 0), (9, 2)])
def test_a_checktestdata_script_gets_no_arguments(tmp_path, name, most, status):
    files = {
        f"input_validators/{name}": f"INT(1, {most}) SPACE INT(1, 9) NEWLINE\n",
        "data/secret/test_group.yaml": "input_validator_args: [--most, '99']\nargs: [a]\n",
    }
    done = judge(write(tmp_path, CURRENT | files))
    assert (done.returncode, "Traceback" in done.stdout + done.stderr) == (status, False)


@pytest.mark.parametrize("options", [[], ["--sandbox"]], ids=["plain", "sandbox"])
def test_each_run_gets_its_own_copy_of_an_included_data_file(tmp_path, options):
    require(*(["bwrap"] if options else []))
    files = {
        "include/python3/kept/zero.txt": "0",
        "submissions/accepted/sum.py": "zero = int(open('kept/zero.txt').read())\n"
        "open('kept/zero.txt', 'w').write('1')\nprint(sum(map(int, input().split())) + zero)",
    }
    status, document = judge_json(write(tmp_path, LEGACY | files), *options)
    assert (status, verdicts(document)) == (0, {"accepted/sum.py": "AC"})
