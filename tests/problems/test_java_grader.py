import pytest

from tests.problems.test_graders import ALL
from tests.support import judge_json, require, verdicts, write


@pytest.mark.long
def test_a_java_grader_that_does_not_parse_is_not_the_solutions_fault(tmp_path):
    require("javac")
    assert verdicts(judge_json(write(tmp_path, ALL), "c.java")[1]) == {"c.java": "AC"}
    write(tmp_path, {"graders/Grader.java": ALL["graders/Grader.java"] + "}"})
    assert verdicts(judge_json(tmp_path, "c.java")[1]) == {"c.java": "JE"}
