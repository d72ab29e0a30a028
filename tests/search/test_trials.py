"""A trial's failure counts only against the program that it shows to be wrong."""

from tests.commands.stressing import READ, REFERENCE, RIGHT, SPEC, only_failure, problem_in
from tests.support import NO_SHRINKING, judge_json, write


def test_a_crash_past_the_reach_of_a_slow_reference_is_not_called_flaky(tmp_path):
    crashes, slow = RIGHT + "assert n < 60\n", REFERENCE + "while n > 30: pass\n"
    folder = problem_in(tmp_path, crashes, SPEC + "limits: {time: 0.1}\n", slow)
    failure = only_failure(folder, "a", "--rounds", 200, *NO_SHRINKING)
    assert (failure["verdict"], failure["size"], failure["flaky"]) == ("RE", 60, False)


def test_a_dispute_between_two_others_is_no_failure_of_the_solution_that_is_searched(tmp_path):
    others = {"solutions__b": RIGHT, "solutions__c": READ + "print(max(a) + 1)\n"}
    folder = problem_in(tmp_path, "# judge: expect TLE\n" + RIGHT, reference="", **others)
    status, document = judge_json(folder, "worst", "a", "--seconds", 2)
    assert (status, document["solutions"][0]["verdict"]) == (0, "UNCHECKED")
    assert not document["complete"]


def test_an_audit_does_not_shrink_a_hole_to_an_input_that_has_no_answer(tmp_path):
    # With no spec the first integer is the size, so the shortest input is past the bound.
    generator = "import sys\nprint('99' if int(sys.argv[2]) < 2 else '5 7 7 7')\n"
    files = {
        "generators/g.py": generator,
        "solutions/ref.py": "# judge: reference size <= 5\nprint(1)\n",
        "solutions/bad.py": "# judge: expect RE\nassert input() == '2'\nprint(1)\n",
        "cases/1.in": "2\n",
        "cases/1.out": "1\n",
    }
    arguments = "audit", "--fix", "--rounds", 20, "--seconds", 8
    _, document = judge_json(write(tmp_path, files), *arguments)
    assert [hole["counterexample"] for hole in document["uncaught"]] == ["5 7 7 7\n"]
    assert document["fix"]["still_open"] == 0
