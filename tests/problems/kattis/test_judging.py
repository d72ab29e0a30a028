"""Whole packages, through the real command."""

import shutil

from tests.problems.kattis.packages import CURRENT, LEGACY, VERSION
from tests.support import SUM, judge_json, require, results_of, verdicts, write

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
