"""A folder of other people's work, of which some cannot be judged."""

import csv
import io

import pytest

from cpjudge.execution.sources import MAX_PROGRAM_BYTES
from tests.support import SUM, SUM_CASES, judge, judge_json, results_of, verdicts, write

SPEC = "input:\n  - a: int 1..50\n    b: int 1..50\n"
OPEN_CASE = "- {name: open, input: 5 5}\n"
TANGLE = {"a_tangle/x.py": SUM, "a_tangle/y.py": SUM}
TYPO = {"a_typo.py": f"# judge: expcet WA\n{SUM}"}


def problem(folder, solutions, cases=SUM_CASES):
    write(folder / "solutions", solutions)
    return write(folder, {"cases/a.yaml": cases, "judge.yaml": SPEC})


def test_everyone_gets_a_row_and_only_a_right_one_passes(tmp_path):
    litter = dict.fromkeys(["README.md", "debug.h", "right.exe"], "")
    others = {"blank.py": "\n", "elf.py": b"\x7fELF\0\0", "huge.py": "", "right.py": SUM}
    foreign = {"packed.zip": b"PK\0", "essay/a.pdf": b"%PDF\0", "lazy.hs": "main"}
    home = problem(tmp_path, TANGLE | TYPO | litter | others | foreign) / "solutions"
    with open(home / "huge.py", "wb") as file:
        file.truncate(MAX_PROGRAM_BYTES + 1)
    (home / "nothing").mkdir()
    (home / "gone.py").symlink_to("nowhere")
    expected = {
        "right.py": ("AC", ""),
        "blank.py": ("WA", "the source file is empty"),
        "a_tangle": ("CE", "cannot tell which file starts"),
        "elf.py": ("CE", "binary data"),
        "huge.py": ("CE", "at most 32 MiB"),
        "nothing": ("CE", "this folder is empty"),
        "a_typo.py": ("JE", "solutions/a_typo.py:1: 'judge: expcet WA'"),
        "gone.py": ("JE", "cannot be read"),
        "packed.zip": ("SKIPPED", "Take the source out"),
        "essay": ("SKIPPED", "no source file"),
        "lazy.hs": ("SKIPPED", "no known language"),
    }
    done = judge(tmp_path, "--csv", "-")
    rows = {row["solution"]: row for row in csv.DictReader(io.StringIO(done.stdout))}
    assert (done.returncode, set(rows)) == (2, set(expected))
    for name, (verdict, reason) in expected.items():
        assert rows[name]["verdict"] == rows[name]["case:a/large"] == verdict, name
        assert reason in rows[name]["message"]
        assert (rows[name]["as_expected"] == "yes") == (name == "right.py")
    done = judge(tmp_path, "right", "--csv", "-")
    assert (done.returncode, done.stdout.count("\n")) == (0, 2)


@pytest.mark.parametrize("command", [["run"], ["stress", "--rounds", 3], ["run", "--input", "-"]])
def test_a_solution_that_was_not_chosen_stops_nothing(tmp_path, command):
    problem(tmp_path, TANGLE | TYPO | {"one.py": SUM, "two.py": SUM})
    done = judge(tmp_path, command[0], "one", *command[1:], stdin="1 2")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("command", ["run", "stress", "bench"])
def test_a_misspelt_directive_in_the_one_chosen_is_one_message(tmp_path, command):
    done = judge(problem(tmp_path, TYPO | {"one.py": SUM}), command, "a_typo")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert done.stderr.startswith("judge: solutions/a_typo.py:1: ")


@pytest.mark.parametrize(
    "command", [["stress", "--rounds", 3], ["bench", "--seconds", 0.1], ["run", "--input", "-"]]
)
def test_other_commands_give_the_reason_too(tmp_path, command):
    problem(tmp_path, TANGLE | {"one.py": f"# judge: reference\n{SUM}", "two.py": SUM})
    done = judge(tmp_path, *command, stdin="1 2")
    assert done.returncode == 1
    assert "cannot tell which file starts" in done.stdout


def test_an_unusable_path_from_elsewhere_gets_a_row(tmp_path):
    write(problem(tmp_path, {}) / "inbox", TANGLE | {"one.py": SUM})
    status, document = judge_json(tmp_path, "inbox/a_tangle", "inbox/one.py")
    assert (status, verdicts(document)) == (1, {"a_tangle": "CE", "one.py": "AC"})


@pytest.mark.parametrize(
    "reference",
    [{"a.py": "# judge: refrence\n"}, {"a/x.py": "# judge: reference\n", "a/y.py": ""}],
    ids=["misspelt", "no entry point"],
)
def test_an_unusable_reference_matters_only_where_it_is_needed(tmp_path, reference):
    problem(tmp_path, reference | {"one.py": SUM, "two.py": SUM}, SUM_CASES + OPEN_CASE)
    status, document = judge_json(tmp_path, "one", "two")
    results = results_of(document, "one.py")
    assert (status, [result["verdict"] for result in results]) == (2, ["AC", "AC", "JE"])
    assert "solutions/a" in results[2]["message"]
    write(tmp_path, {"solutions/two.py": f"# judge: reference\n{SUM}"})
    assert judge(tmp_path, "one").returncode == 0


def test_empty_files_do_not_vouch_for_each_other(tmp_path):
    status, document = judge_json(problem(tmp_path, {"a.py": "", "b.py": "\n"}, OPEN_CASE))
    assert (status, set(verdicts(document).values())) == (1, {"UNCHECKED"})


def test_a_rival_reference_is_named_when_the_other_fails(tmp_path):
    files = {"cheat.py": "# judge: reference\nprint(0)", "teacher.py": f"# judge: reference\n{SUM}"}
    done = judge(problem(tmp_path, files, OPEN_CASE))
    assert done.returncode == 2
    assert "cheat.py and teacher.py are both references" in " ".join(done.stdout.split())
    assert judge(problem(tmp_path, {"cheat.py": files["teacher.py"]}, OPEN_CASE)).stderr == ""
