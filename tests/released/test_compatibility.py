"""What release 0.1 (format 1, commit 61e7484) stored and offered still works.

That release wrote `folder/cases/saved/` and `surface.json`. Neither may be edited.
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


def test_every_stored_case_has_the_same_name_input_and_answer(folder):
    outcome = cpjudge.judge(cpjudge.load_problem(folder))
    found = {
        case.name: hashlib.sha256(case.input.read() + b"|" + case.answer.read()).hexdigest()[:12]
        for case in outcome.cases
    }
    assert list(found.items()) == list(SURFACE["cases"].items())
    assert (outcome.ok, outcome.warnings) == (True, ())


def test_every_exported_name_and_attribute_is_there(folder):
    assert all(getattr(cpjudge, name) for name in SURFACE["exports"].split())
    outcome = cpjudge.judge(cpjudge.load_problem(folder), ["right"], cases=["pair"], use_cache=True)
    for value in (outcome, outcome.problem, outcome.solutions[0], outcome.solutions[0].results[0]):
        assert set(SURFACE["attributes"][type(value).__name__].split()) <= set(dir(value))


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
