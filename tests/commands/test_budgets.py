"""What a command concludes when its budget has cut some work off."""

from tests.commands.stressing import RIGHT, SPEC, problem_in
from tests.support import judge_json, write


def test_worst_is_incomplete_if_the_solution_was_cut_off_on_an_input(tmp_path):
    hangs = RIGHT + "import time\nif a == [613, 614]: time.sleep(600)\n"
    folder = problem_in(tmp_path, hangs, SPEC + "limits: {time: 100}\n")
    write(folder, {"cases/1.in": "2\n613 614\n", "cases/1.out": "614\n"})
    status, document = judge_json(folder, "worst", "a", "--seconds", 5, "-j", 1)
    assert (status, document["complete"]) == (0, False)
    assert "time ran out on an input with a.py still running" in document["headline"]
