"""What one mutant's run does and does not prove."""

import contextlib
import dataclasses
from types import SimpleNamespace

import pytest

from cpjudge.blob import Blob
from cpjudge.commands.audit.checks import Check, search, try_cases
from cpjudge.commands.audit.outcome import Suspect
from cpjudge.commands.audit.search_cases import TimedCase
from cpjudge.commands.audit.time_limit import suggestion_s
from cpjudge.execution.builds import Settings
from cpjudge.execution.languages import built_in_languages
from cpjudge.judging.runner import LocalRunner
from cpjudge.model import Case, Limits, Program, Referee, Rules, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.search.budget import Budget
from cpjudge.search.inputs import InputRules
from cpjudge.search.trials import TrialSetup
from tests.support import require

LANGUAGES = {language.name: language for language in built_in_languages()}
ECHO = "n = int(input())\nprint(n)\n"
EQUIVALENT = "possibly equivalent"
BURN = "import time\nwhile time.process_time() < {}: pass\n"


@pytest.fixture(scope="module")
def runner():
    with contextlib.closing(LocalRunner(Settings(), 1)) as runner:
        yield runner


def program(text, name="a.py"):
    language = LANGUAGES[{"py": "python"}.get(ending := name.partition(".")[2], ending)]
    return Program(name, language, ((name, text.encode()),), (name,), disposable=True)


def echo_case(number):
    return Case(str(number), Blob(b"%d\n" % number), Blob(b"%d\n" % number))


def outcome_of(runner, mutant, original=ECHO, name="a.py", time_s=2.0, checker=None, seconds=100):
    """The only case is 1, and the search cases are 2 and 3."""
    rules = Rules(checker=checker and Referee(program(checker, "check.py")))
    wrong = Solution(dataclasses.replace(program(mutant, name), name="mutant"))
    solutions = wrong, Solution(program(original, name))
    case, *others = (echo_case(number)._replace(rules=rules) for number in (1, 2, 3))
    suspect = Suspect(name, wrong.program, 0.001, mutation="any")
    setup = TrialSetup(InputRules(None, Limits(time_s), case), solutions)
    check = Check(suspect, setup, passed=[case])
    budget = Budget(SimpleNamespace(runner=runner), seconds)
    for task, cases, status in ((try_cases, [case], "unfinished"), (search, others, EQUIVALENT)):
        step = check._replace(cases=[TimedCase(each, 0.001) for each in cases], if_passed=status)
        for done in budget.map(task, [step]):
            suspect = done.result or suspect
        if suspect.status != "unfinished":
            break
    return suspect


@pytest.mark.parametrize(
    ("mutant", "state"),
    [
        ("print(0)", "killed"),
        ("while True: pass", "timed out"),
        ("print(", "not built"),
        ("print(input())", EQUIVALENT),
        ("print(min(int(input()), 2))", "hole"),
    ],
)
def test_each_outcome(runner, mutant, state):
    assert outcome_of(runner, mutant).status == state


def test_a_mutant_is_not_killed_for_a_slowness_that_its_original_now_shares(runner):
    slow = BURN.format(0.2) + ECHO
    assert outcome_of(runner, slow + "# changed", original=slow).status == EQUIVALENT


def test_a_mutant_that_is_only_slower_is_no_hole(runner):
    mutant = ECHO + "if n == 3: exec(" + repr(BURN.format(0.3)) + ")"
    assert outcome_of(runner, mutant).status == EQUIVALENT


def test_an_endless_loop_under_the_real_limit_is_a_hole(runner):
    outcome = outcome_of(runner, ECHO + "while n == 3: pass", time_s=0.2)
    assert (outcome.counterexample.case.name, outcome.counterexample.result.verdict) == (
        "3",
        Verdict.TLE,
    )


def test_a_run_that_the_budget_cuts_short_proves_nothing(runner):
    outcome = outcome_of(runner, ECHO + "while n == 2: pass", time_s=50, seconds=0.5)
    assert outcome.status in ("unfinished", "not reached")


def test_a_failure_that_the_original_shares_is_not_the_mutants(runner):
    wrong = "print(min(int(input()), 2))"
    outcome = outcome_of(runner, wrong + " # changed", original=wrong)
    assert outcome.status == EQUIVALENT and "itself gets WA" in outcome.doubt


def test_a_failure_that_does_not_repeat_is_no_hole(runner, tmp_path):
    once = f"import os\nif n == 2 and not os.path.exists(p := {str(tmp_path / 'x')!r}):\n"
    assert outcome_of(runner, ECHO + once + "    os.mkdir(p); print(0)").status == "flaky"


def test_a_judge_error_is_neither_a_kill_nor_a_survival(runner):
    checker = "import sys\nint(open(sys.argv[2]).read())"
    outcome = outcome_of(runner, "print('x')", checker=checker)
    assert outcome.status == "not judged" and "check" in outcome.error


C_ECHO = """#include <stdio.h>
#include <stdlib.h>
int main(void) {
    int n; volatile char *a = malloc(4);
    if (scanf("%d", &n) != 1) return 1;
    a[0] = 0;
    printf("%d\\n", n);
}
"""


@pytest.mark.parametrize(("index", "state"), [("n + 3", "undefined"), ("n + 1", "hole")])
def test_a_bad_access_is_a_hole_only_if_no_case_makes_it(runner, index, state):
    require("gcc")
    mutant = C_ECHO.replace("a[0] = 0;", f"a[{index}] = 0; if (n == 3) n = 0;")
    assert outcome_of(runner, mutant, C_ECHO, "a.c").status == state


@pytest.mark.parametrize(
    ("correct_s", "slow_s", "limit_s"),
    [
        (0.001, None, 0.1),
        (0.3, None, 1),
        (0.7, None, 3),
        (0.3, 10, 1),
        (0.3, 1.3, 0.8),
        (0.34, 1.1, 0.69),
        (0.3, 0.4, 0.6),
        (0.002, 0.001, 0.1),
    ],
)
def test_the_suggested_limit_keeps_both_margins_where_it_can(correct_s, slow_s, limit_s):
    assert suggestion_s(correct_s, slow_s) == pytest.approx(limit_s, abs=0.011)
