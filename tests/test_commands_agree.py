"""Every command comes to the same conclusions on the same awkward problems.

A new command joins `COMMANDS`, with a reader that turns its JSON into a `Conclusion`.
"""

import itertools
import re
from typing import NamedTuple

import pytest

import cpjudge
from tests.support import NO_SHRINKING, judge, judge_json, long, write

SPEC = "input:\n  - n: int 1..9\n"
ECHO = "print(input())\n"
GENERATOR = "import sys\nprint(int(sys.argv[1]) % 9 + 1)\n"
GENERATED = "- {generator: g, size: 5, count: 2}\n"
BASE = {"judge.yaml": SPEC, "generators/g.py": GENERATOR, "cases/c.yaml": GENERATED}


class Conclusion(NamedTuple):
    status: str  # ok, not ok, or JE for a failure that is the problem's.
    failures: dict  # The verdict of each solution that is blamed.


def by_verdict(pairs):
    return {name: verdict for name, verdict in pairs if verdict not in ("AC", "UNCHECKED", "JE")}


def of_table(status, document):
    failures = by_verdict((each["name"], each["verdict"]) for each in document["solutions"])
    return Conclusion(["ok", "not ok", "JE"][status], failures)


def of_stress(status, document):
    pairs = [(each["solution"], each["verdict"]) for each in document["failures"]]
    is_judge_error = any(verdict == "JE" for _, verdict in pairs)
    return Conclusion("JE" if is_judge_error else "not ok" if status else "ok", by_verdict(pairs))


def of_worst(status, document):
    """It looks for limits, so having no answer is noted in its headline, and is no failure."""
    has_no_answer = any(each["verdict"] == "UNCHECKED" for each in document["solutions"])
    assert not (has_no_answer and document["complete"])
    return of_table(status or int(has_no_answer), document)


def of_audit(status, document):
    if status == 2:
        return Conclusion("JE" if "gets JE" in document["error"] else document["error"], {})
    words = [line.split() for line in document["not_as_expected"]]
    failures = by_verdict((line[0], line[2]) for line in words if line[1] == "gets")
    return Conclusion("not ok" if words else "ok", failures)


def of_export(status, document):
    """A wrong solution is only a warning, but a case with no trusted answer is refused."""
    if status == 2:
        error = document["error"]
        disputed = {"a.py": "DISPUTED", "b.py": "DISPUTED"} if "outputs differ" in error else {}
        assert disputed or "gets JE" in error or "no trusted answer" in error, error
        return Conclusion("JE" if "gets JE" in error else "not ok", disputed)
    pairs = re.findall(r"(\S+) is not as expected: (\w+)", "\n".join(document["warnings"]))
    return Conclusion("not ok" if pairs else "ok", by_verdict(pairs))


COMMANDS = {
    "run": ([], of_table),
    "stress": (["--rounds", 12, "--seed", 1, *NO_SHRINKING], of_stress),
    "bench": (["--seconds", 0.1], of_table),
    "worst": (["--seconds", 2], of_worst),
    "audit": (["--rounds", 2, "--seconds", 5], of_audit),
    "export": (["package"], of_export),
}


def solutions(**sources):
    return {f"solutions/{name}.py": source for name, source in sources.items()}


PROBLEMS = {
    "two empty files": (solutions(a="", b="\n"), Conclusion("not ok", {})),
    "two files of comments": (solutions(a="# To do.\n", b="\ufeff# b\n"), Conclusion("not ok", {})),
    "an empty file beside one right one": (solutions(a=ECHO, b=""), Conclusion("not ok", {})),
    "an empty file beside two right ones": (
        solutions(a=ECHO, b="", c=ECHO + "\n"),
        Conclusion("not ok", {"b.py": "WA"}),
    ),
    "a reference that crashes": (
        solutions(a=ECHO, b=ECHO, ref="# judge: reference\nraise SystemExit(3)\n"),
        Conclusion("JE", {}),
    ),
    "a reference that does not compile": (
        solutions(a=ECHO, b=ECHO, ref="# judge: reference\nprint(\n"),
        Conclusion("JE", {}),
    ),
    "a reference with no code": (
        solutions(a=ECHO, b=ECHO, ref="# judge: reference\n"),
        Conclusion("JE", {}),
    ),
    "a reference that its checker rejects": (
        solutions(a=ECHO, b=ECHO, ref="# judge: reference\nprint(0)\n")
        | {
            "judge.yaml": SPEC + "checker: check.py\n",
            "check.py": "import sys\nsys.exit(int(open(sys.argv[2]).read()) == 0)\n",
        },
        Conclusion("JE", {}),
    ),
    "a solution that its checker gives half of the points": (
        solutions(a=ECHO, b="print(0)\n", ref="# judge: reference\n" + ECHO)
        | {
            "judge.yaml": SPEC + "checker: {program: check.py, protocol: cms}\n"
            "groups: {all: {points: 10}}\n",
            "check.py": "import sys\nprint(1 if int(open(sys.argv[3]).read()) else 0.5)\n",
        },
        Conclusion("not ok", {"b.py": "WA"}),
    ),
    "two solutions that differ": (
        solutions(a=ECHO, b="print(0)\n"),
        Conclusion("not ok", {"a.py": "DISPUTED", "b.py": "DISPUTED"}),
    ),
    "a generator with no final newline, and Windows line ends": (
        solutions(
            a="import sys\nprint(sys.stdin.buffer.read()[:-1] == b'7\\n7')\n",
            ref="# judge: reference\nprint(True)\n",
        )
        | {"judge.yaml": "", "generators/g.py": "print('7\\r\\n7', end='')\n"},
        Conclusion("ok", {}),
    ),
    "a validator that refuses most of the spec's draws": (
        solutions(a=ECHO, b=ECHO + "\n")
        | {
            "judge.yaml": SPEC + "  - k: int 1..4\nvalidator: valid.py\n",
            "valid.py": "input()\nassert input() == '3'\n",
            "generators/g.py": "import sys\nprint(sys.argv[2])\nprint(3)\n",
            "cases/c.yaml": "- {generator: spec, size: 5, count: 4}\n",
        },
        Conclusion("ok", {}),
    ),
}


def problems_and_commands():
    """`make test` gives every problem to two commands, and two problems to every command."""
    for problem, command in itertools.product(PROBLEMS, COMMANDS):
        is_main = problem in ("an empty file beside two right ones", "a reference that crashes")
        if is_main or command in ("run", "stress"):
            yield problem, command
        else:
            yield long(problem, command)


@pytest.mark.parametrize(("problem", "command"), list(problems_and_commands()))
def test_the_conclusion(tmp_path, problem, command):
    files, expected = PROBLEMS[problem]
    options, read = COMMANDS[command]
    # A command that takes names is spared the reference's own verdict by naming the rest.
    names = ["a", "b"] if expected.status == "JE" and command not in ("audit", "export") else []
    found = read(*judge_json(write(tmp_path, BASE | files), command, *names, *options))
    assert found == expected
    assert bool(list(tmp_path.glob("cases/saved/*"))) == (command == "stress" and bool(found[1]))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_warning_is_never_dropped(tmp_path, command):
    files = solutions(a=ECHO, b=ECHO + "\n") | {
        "judge.yaml": SPEC + "languages: {odd: {extensions: [.odd], run: 'no-such-tool {source}'}}",
        "solutions/ref.odd": "# judge: reference\nanything\n",
    }
    done = judge(write(tmp_path, BASE | files), command, *COMMANDS[command][0])
    assert (done.stdout + done.stderr).count("the reference ref.odd is not used") == 1


@pytest.mark.parametrize("command", ["run", "stress", "bench"])
def test_a_dispute_is_marked_where_the_problems_comparison_fails(tmp_path, command):
    def printing(first, last):
        return f"print({first}, *[0] * 24, {last}, 0, sep='\\n')\n"

    files = solutions(a=printing(1.0, 111), b=printing(1.00000001, 222))
    write(tmp_path, BASE | files | {"judge.yaml": SPEC + "tolerance: 1e-6\n"})
    done = judge(tmp_path, command, *COMMANDS[command][0], "--html", "page.html")
    marked = {line.strip() for line in done.stdout.splitlines() if line.startswith("  > ")}
    assert marked == {"> 111", "> 222"}
    assert "<mark>222</mark>" in (tmp_path / "page.html").read_text()


@pytest.mark.long
def test_an_audit_finds_the_same_holes_behind_an_interactor_and_a_checker(tmp_path):
    plain = {
        "judge.yaml": SPEC,
        "cases/c.yaml": "- input: 1\n- input: 9\n",
        "solutions/a.py": "# judge: reference\nprint('big' if int(input()) > 4 else 'small')\n",
    }
    refereed = plain | {
        "judge.yaml": SPEC + "interactor: play.py\nchecker: same.py\n",
        "play.py": "import sys\nprint(open(sys.argv[1]).read(), flush=True)\n"
        "open(sys.argv[2], 'w').write(input())",
        "same.py": "import sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())",
    }
    for name, files in (("plain", plain), ("refereed", refereed)):
        status, document = judge_json(write(tmp_path / name, files), "audit", "--rounds", 20)
        holes = {each["counterexample"] for each in document["mutants"]["survivors"]}
        assert (status, holes) == (1, {"4\n", "5\n"})


@pytest.mark.parametrize("rule", ["k == 31", long("n == 3")])
def test_gen_draws_again_while_the_validator_refuses(tmp_path, rule):
    files = {
        "judge.yaml": "input:\n  - n: int 1..99\n    k: int 1..40\nvalidator: valid.py\n",
        "valid.py": f"n, k = map(int, input().split())\nassert {rule}\n",
    }
    done = judge(write(tmp_path, files), "gen", "--seed", 1)
    assert done.returncode == 0, done.stderr
    assert rule.split()[-1] in done.stdout.split()


def test_add_refuses_the_input_that_would_stop_a_run(tmp_path):
    files = {"judge.yaml": "validator: valid.py\n", "valid.py": "assert input() == '3'\n"}
    write(tmp_path, files | solutions(a=ECHO) | {"cases/1.in": "3"})
    added = judge(tmp_path, "add", stdin="4")
    assert [path.name for path in (tmp_path / "cases").iterdir()] == ["1.in"]
    for done in (added, judge(write(tmp_path, {"cases/2.in": "4"}))):
        assert (done.returncode, "the validator valid.py says" in done.stderr) == (2, True)


def test_one_name_may_be_given_to_the_python_interface_as_a_string(tmp_path):
    files = solutions(a=ECHO, b=ECHO) | {"cases/c.yaml": "- {input: 1, output: 1}\n- input: 2\n"}
    outcome = cpjudge.judge(cpjudge.load_problem(write(tmp_path, files)), "a.py", cases="c/1")
    assert [(each.name, len(each.results)) for each in outcome.solutions] == [("a.py", 1)]
