import os

import pytest

from cpjudge.errors import JudgeError
from cpjudge.problems.solutions import choose_solutions


def test_what_counts_as_a_solution(load, tmp_path):
    litter = [
        *("_draft.py", ".a.py.swp", "a.py~", "#a.py#", "a.py.orig", "notes.md", "debug.h"),
        *("README", "in.txt", "A.class", "__pycache__/a.pyc", "docs/a.md", "tempCodeRunnerFile.py"),
    ]
    real = ["a2.py", "a10.py", "it's a (1).cpp", "pack/main.py", "pack/part.py"]
    files = {f"solutions/{name}": "x" for name in litter + real}
    load({**files, "solutions/binary.x86": b"\x7fELF\0"})
    os.mkfifo(tmp_path / "solutions/pipe.py")
    problem = load({})
    assert [one.name for one in problem.solutions] == ["a2.py", "a10.py", "it's a (1).cpp", "pack"]
    assert problem.warnings == ()


@pytest.mark.parametrize("name", ["a.hs", "folder/main.hs", "a.py.txt"])
def test_source_in_an_unknown_language_gets_a_warning(load, name):
    problem = load({f"solutions/{name}": "main = interact id"})
    assert problem.solutions == ()
    assert f"solutions/{name.split('/')[0]} is left out" in problem.warnings[0]


@pytest.fixture
def choose(load, tmp_path, monkeypatch):
    names = ["greedy.py", "dp.py", "dp.cpp", "pack/main.py", "_draft.py"]
    outside = {"x/greedy.py": "2", "x/new.py": "3", "y/new.py": "4", "x/a.hs": "", "greedy": b"\0"}
    problem = load({f"solutions/{name}": "1" for name in names} | outside)
    monkeypatch.chdir(tmp_path)
    return lambda *names: [(one.name, one.program.text) for one in choose_solutions(problem, names)]


def test_choosing_by_name_or_path(choose):
    assert [name for name, _ in choose()] == ["dp.cpp", "dp.py", "greedy.py", "pack"]
    assert choose("greedy", "greedy.py", "x/../solutions/greedy.py") == [("greedy.py", b"1")]
    assert choose("solutions/pack/", "pack") == [("pack", b"1")]
    assert choose("x/new.py", "./x/new.py") == [("new.py", b"3")]
    assert choose("solutions/_draft.py") == [("_draft.py", b"1")]


def test_files_with_one_name_are_kept_apart(choose):
    assert choose("x/greedy.py", "greedy") == [("./x/greedy.py", b"2"), ("greedy.py", b"1")]
    assert choose("x/new.py", "y/new.py") == [("./x/new.py", b"3"), ("./y/new.py", b"4")]


def test_a_name_that_is_also_another_file_here(choose, monkeypatch):
    monkeypatch.chdir("x")
    assert choose("./greedy.py") == [("./greedy.py", b"2")]
    with pytest.raises(JudgeError, match=r"Write \./greedy\.py or"):
        choose("greedy.py")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("dp", "could be dp.cpp or dp.py"),
        ("gredy", "Did you mean 'greedy"),
        ("", "The solutions are dp.cpp"),
        ("x/a.hs", "not source in a known language"),
    ],
)
def test_a_name_that_means_no_one_solution(choose, name, message):
    with pytest.raises(JudgeError, match=message):
        choose(name)


def test_nothing_that_was_handed_in_goes_unmentioned(load):
    handed_in = ["ann/work.zip", "bob.zip", "bob/notes.pdf", "cy.py.bak", "readme.rar", "bin/a.py"]
    others = ["bob.py", "bob.exe", "bob.py.bak", "README.md", "shared.h", "build/a.o"]
    problem = load({f"solutions/{name}": "x" for name in handed_in + others})
    reasons = dict(problem.left_out)
    assert set(reasons) == {name.split("/")[0] for name in handed_in}
    assert "Take the source out of it" in reasons["ann"]
