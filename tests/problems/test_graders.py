"""`grader:`, for solutions that are only a function."""

import pytest

import cpjudge
from tests.support import SUM_CASES, judge_json, require, results_of, verdicts, write

C_MAIN = """\
#include <stdio.h>
#include "add.h"
int main(void) { int a, b; if (scanf("%d %d", &a, &b) == 2) printf("%d\\n", add(a, b)); }
"""
C_ADD = '#include "add.h"\nint add(int a, int b) { return a + b; }\n'
PYTHON = {
    "judge.yaml": "grader: graders/grader.py\ninput: [{a: int 1..50, b: int 1..50}]",
    "cases/sums.yaml": SUM_CASES,
    "graders/grader.py": "from adding import add\nprint(add(*map(int, input().split())))\n",
    "graders/adding.py": "def add(a, b): return 0  # The template that contestants get.\n",
    "solutions/right.py": "# judge: reference\ndef add(a, b):\n    return a + b\n",
}
ALL = PYTHON | {
    "judge.yaml": "grader: [graders/grader.py, graders/g.c, graders/g.cpp, graders/Grader.java]",
    "graders/add.h": "int add(int a, int b);\n",
    "graders/g.c": C_MAIN,
    "graders/g.cpp": C_MAIN,
    "graders/Grader.java": """\
public class Grader {
    public static void main(String[] args) {
        java.util.Scanner in = new java.util.Scanner(System.in);
        System.out.println(Adding.add(in.nextInt(), in.nextInt()));
    }
}
""",
    "solutions/a.c": C_ADD,
    "solutions/b.cpp": C_ADD,
    "solutions/c.java": """\
public class Adding {
    static int add(int a, int b) { return a + b; }
    public static void main(String[] args) {}
}
""",
    "solutions/typo.py": "# judge: expect CE\ndef add(a, b)\n",
}


def test_each_language_in_the_sandbox(tmp_path):
    require("gcc", "g++", "javac", "bwrap")
    status, document = judge_json(write(tmp_path, ALL), "--sandbox")
    right = dict.fromkeys(["a.c", "b.cpp", "c.java", "right.py"], "AC")
    assert (status, verdicts(document)) == (0, right | {"typo.py": "CE"})


def test_a_changed_grader_is_not_answered_from_the_cache(tmp_path):
    assert judge_json(write(tmp_path, PYTHON))[0] == 0
    write(tmp_path, {"graders/grader.py": "import solution\nprint(solution.add(1, 2))\n"})
    results = results_of(judge_json(tmp_path)[1], "right.py")
    assert [(r["verdict"], r["cached"]) for r in results] == [("AC", False), ("WA", False)]


def test_a_broken_grader_is_not_the_solutions_fault(tmp_path):
    require("gcc")
    files = ALL | {"graders/g.c": C_MAIN + "}", "graders/grader.py": "import solution\n("}
    status, document = judge_json(write(tmp_path, files), "a.c", "right.py")
    assert (status, verdicts(document)) == (2, {"a.c": "JE", "right.py": "JE"})
    assert results_of(document, "a.c")[0]["message"] == "the grader g.c does not compile"


def test_stress_on_a_file_from_elsewhere_and_audit(tmp_path):
    write(tmp_path, PYTHON | {"mine.py": "def add(a, b):\n    return a + b + (a == b)\n"})
    status, document = judge_json(tmp_path, "stress", "mine.py", "--seed", 1, "--no-save")
    assert (status, document["failures"][0]["input"]) == (1, "1 1\n")
    mutants = judge_json(tmp_path, "audit", "--rounds", 5)[1]["mutants"]
    assert mutants["total"] == mutants["killed"] > 0


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"judge.yaml": "grader: graders/gradr.py"}, "judge.yaml:1: there is no grader"),
        ({"judge.yaml": "grader: graders"}, "List the grader's files"),
        ({"graders/grader.py": "import one, other"}, "Write 'import solution'"),
    ],
)
def test_bad_settings(tmp_path, files, message):
    with pytest.raises(cpjudge.ProblemError, match=message):
        cpjudge.load_problem(write(tmp_path, PYTHON | files))
