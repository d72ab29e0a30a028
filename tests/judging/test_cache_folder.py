"""The judge removes and replaces only what it wrote, wherever its cache is."""

import os
import time
from pathlib import Path

import pytest

from cpjudge.execution import precompiled
from tests.support import SUM, judge, long, require, write

LONG_AGO = time.time() - 30 * 86400
# The wrong solution's long input is kept in `texts`.
PROBLEM = {
    "cases/1.in": "1 " * 5000,
    "cases/1.out": "5000",
    "solutions/a.py": SUM,
    "solutions/b.py": "print(0)",
}
SECTIONS = ("builds", "runs", "texts")
NAMES = ("notes.txt", "0123abcd.txt", "a" * 32, f"{'a' * 32}.data", ".draft-1", "old/manifest.json")


def age(folder):
    for path in folder.rglob("*"):
        os.utime(path, (LONG_AGO, LONG_AGO), follow_symlinks=False)


def run_afresh(folder, number, env=None):
    """A run that adds to every section."""
    changed = {"cases/1.in": "1 " * 5000 + "0 " * number, "solutions/a.py": SUM + "#" * number}
    assert judge(write(folder, PROBLEM | changed), env=env).returncode == 1


def assert_kept(folder, files):
    assert {name: (folder / name).read_text() for name in files} == files


@pytest.mark.parametrize("way", ["variable", long("linked cache"), long("linked sections")])
def test_a_folder_in_use_loses_only_the_judges_old_entries(tmp_path, way):
    mine = {f"{section}/{name}": "mine" for section in SECTIONS for name in NAMES}
    mine[".gitignore"] = "mine"
    shelf, problem = write(tmp_path / "shelf", mine), write(tmp_path / "p", PROBLEM)
    before = set(shelf.rglob("*"))
    if way == "linked cache":
        (problem / ".judge-cache").symlink_to(shelf)
    if way == "linked sections":
        (problem / ".judge-cache").mkdir()
        for section in SECTIONS:
            (problem / ".judge-cache" / section).symlink_to(shelf / section)
    env = {"CPJUDGE_CACHE": str(shelf)} if way == "variable" else {}
    run_afresh(problem, 1, env)
    first = set(shelf.glob("*/*")) - before
    age(shelf)
    run_afresh(problem, 2, env)
    assert_kept(shelf, mine)
    assert {path.parent.name for path in first if not path.exists()} == set(SECTIONS)


@pytest.mark.parametrize("name", [".judge-cache", *(f".judge-cache/{each}" for each in SECTIONS)])
def test_a_file_where_a_folder_should_be_stays(tmp_path, name):
    run_afresh(write(tmp_path, {name: "mine"}), 1)
    assert_kept(tmp_path, {name: "mine"})
    assert "a.py *" in judge(tmp_path).stdout


def test_a_file_put_inside_an_entry_stays(tmp_path):
    run_afresh(tmp_path, 1)
    mine = {f"{entry}/notes": "mine" for entry in tmp_path.glob(".judge-cache/builds/*")}
    age(write(tmp_path, mine) / ".judge-cache")
    run_afresh(tmp_path, 2)
    assert len(mine) == 2
    assert_kept(tmp_path, mine)


def test_a_temporary_folder_with_a_similar_name_stays(tmp_path):
    mine = {"tmp/cpjudge-tmp-my_notes/a": "mine"}
    run_afresh(write(tmp_path, mine) / "p", 1, {"TMPDIR": str(tmp_path / "tmp")})
    assert_kept(tmp_path, mine)


def test_making_room_for_a_header_leaves_the_users_own(tmp_path):
    mine = {"notes.txt": "mine", "own/pch.h.gch": "mine"}
    age(write(tmp_path, mine))
    precompiled._keep_within(tmp_path, 0)
    assert_kept(tmp_path, mine)


def test_editor_windows_share_one_header(tmp_path):
    require("g++")
    write(tmp_path, {"1.in": "1", "1.out": "1"})
    for window in range(4):
        source = f'#include <cstdio>\nint main() {{ std::puts("1"); }}  // {window}\n'
        env = {"NVIM": str(window), "PATH": f"{os.environ['PATH']}:/window/{window}"}
        env["XDG_CACHE_HOME"] = str(tmp_path / "user")
        write(tmp_path, {"a.cpp": source})
        assert judge(tmp_path, "-C", ".", "a.cpp", env=env).returncode == 0
    assert len(list(Path(tmp_path / "user").rglob("*.gch"))) == 1
