"""What earlier releases stored and offered still works. None of their files may be edited.

Release 0.1 (format 1, commit 61e7484) wrote `folder/cases/saved/` and `surface.json`. Release 0.3
(format 2, commit 5fdfb10) drew the inputs, and saved the cases and `stored.json`, in `format2/`.
"""

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest

import cpjudge
from tests.support import judge, judge_json

HERE = Path(__file__).parent
SURFACE = json.loads((HERE / "surface.json").read_text())
# No manual showed these. CHANGELOG.md names what takes the place of each.
REMOVED_ATTRIBUTES = {"memory_is_floor", "shortfall"}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(HERE / "folder", tmp_path / "folder")


def keys_of(value, prefix=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, prefix)}
    if not isinstance(value, dict):
        return set()
    below = (keys_of(item, f"{prefix}{key}.") for key, item in value.items())
    return {prefix + key for key in value}.union(*below)


def checksums(outcome):
    return [
        (case.name, hashlib.sha256(case.input.read() + b"|" + case.answer.read()).hexdigest()[:12])
        for case in outcome.cases
    ]


def test_every_stored_case_has_the_same_name_input_and_answer(folder):
    outcome = cpjudge.judge(cpjudge.load_problem(folder))
    assert checksums(outcome) == list(SURFACE["cases"].items())
    assert (outcome.ok, outcome.warnings) == (True, ())


def test_format_2_keeps_its_cases_groups_and_scores(tmp_path):
    stored = json.loads((HERE / "format2/stored.json").read_text())
    folder = shutil.copytree(HERE / "format2/folder", tmp_path / "folder")
    outcome = cpjudge.judge(cpjudge.load_problem(folder))
    assert checksums(outcome) == list(stored["cases"].items())
    assert {case.name: list(case.groups) for case in outcome.cases} == stored["groups"]
    assert {each.name: each.score.points for each in outcome.solutions} == stored["scores"]
    assert (outcome.ok, outcome.warnings) == (True, ())
    assert (
        "steps -n {size} --seed {seed}"
        in judge_json(folder, "stress", "--rounds", 4)[1]["generators"]
    )


def test_format_2_keeps_a_disagreement_among_loose_files(tmp_path):
    folder = shutil.copytree(HERE / "format2/loose", tmp_path / "loose")
    (folder / "b.py").unlink()
    status, document = judge_json(folder, "a.py", "-C", ".")
    assert (status, document["solutions"][0]["verdict"]) == (1, "DISPUTED")


def test_every_exported_name_and_attribute_is_there(folder):
    assert all(getattr(cpjudge, name) for name in SURFACE["exports"].split())
    outcome = cpjudge.judge(cpjudge.load_problem(folder), ["right"], cases=["pair"], use_cache=True)
    for value in (outcome, outcome.problem, outcome.solutions[0], outcome.solutions[0].results[0]):
        offered = set(SURFACE["attributes"][type(value).__name__].split()) - REMOVED_ATTRIBUTES
        assert offered <= set(dir(value))


@pytest.mark.parametrize("command", SURFACE["flags"])
def test_every_flag_is_there(folder, command):
    offered = re.findall(r"--?[A-Za-z][\w-]*", judge(folder, command, "--help").stdout)
    assert set(SURFACE["flags"][command].split()) <= set(offered)


@pytest.mark.parametrize(
    ("command", "options", "status"),
    [
        ("run", [], 0),
        ("stress", ["first_two", "--seed", 1], 1),
        ("bench", ["--scale", "--seconds", 1], 0),
        ("audit", ["--fix", "--rounds", 10], 1),
        ("languages", ["python"], 0),
    ],
)
def test_every_json_key_is_there(folder, command, options, status):
    if command == "audit":  # It needs holes to fill in every key.
        shutil.rmtree(folder / "cases/saved")
    found, document = judge_json(folder, command, *options)
    assert (found, document["format"]) == (status, 1)
    assert set(SURFACE["keys"][command].split()) <= keys_of(document)
