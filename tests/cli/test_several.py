"""`judge` in a folder of problem folders."""

import os
import re
import shlex

import pytest

from tests.problems.kattis.packages import LEGACY
from tests.support import SUM, absent, installed, installed_json, judge, verdicts, write

SAMPLE = {"1.in": "1 2\n", "1.out": "3\n"}
NATIVE = {"solutions/a.py": SUM, "cases/1.in": "1 2\n", "cases/1.out": "3\n"}
LOOSE = SAMPLE | {"a.py": SUM}
STRAY = {"README.md": "", "contest.yaml": "", "template.py": "", "in.txt": "", "out.txt": ""}


def tree(**folders):
    return {f"{top}/{name}": text for top, files in folders.items() for name, text in files.items()}


def rows(done):
    """The last table, as a result for each name."""
    lines = done.stdout.rpartition("--\n")[2].splitlines()
    return dict(line.split(maxsplit=1) for line in lines)


@pytest.mark.parametrize("way", ["installed", "checkout", "named"])
def test_each_kind_of_problem_gets_a_row(tmp_path, way):
    files = tree(
        broken={"judge.yaml": "limit: 1"},
        flat={"a.py": SUM, "a1.in": "1 2", "a1.out": "3", "b.py": SUM, "b.in": "1", "b.out": "2"},
        kattis=LEGACY | {"judge.yaml": "limits: {time: 1}"},
        loose=LOOSE | {"gen.py": "1 / 0"},
        native=NATIVE,
        notes={"todo.py": "1 / 0"},
        oj={"main.py": SUM} | tree(test=SAMPLE),
    )
    write(tmp_path, files | STRAY)
    command = judge if way == "checkout" else installed
    done = command(tmp_path, *["-C", "."] * (way == "named"))
    found = rows(done)
    assert found.pop("broken").startswith("judge.yaml:1: unknown key 'limit'")
    assert found.pop("flat/b.py") == "Not as expected: b.py WA."
    assert [*found] == ["flat/a.py", "kattis", "loose", "native", "oj"]
    assert not any("Not as" in result for result in found.values())
    assert (done.returncode, "broken/judge.yaml:1" in done.stderr) == (2, True)
    assert re.search("Left out.*notes", done.stdout)


@pytest.mark.parametrize(("folder", "words"), [("c/problems/b", ["-C", "c"]), ("-b 1", [])])
def test_the_advised_commands_work(tmp_path, folder, words):
    done = installed(write(tmp_path, tree(**{folder: SAMPLE | {"b.py": "print(0)"}})), *words)
    commands = re.findall("(?:replay|again): judge (.*)", done.stdout)
    statuses = [installed(tmp_path, *shlex.split(each)).returncode for each in commands]
    assert (done.returncode, statuses) == (1, [1, 1])


@pytest.mark.parametrize("settings", [{}, {"judge.yaml": "tolerance: 0.1"}])
@pytest.mark.parametrize(("start", "words"), [("p", []), (".", ["-C", "p"])])
def test_a_row_is_a_problem_in_its_own_folder_too(tmp_path, start, words, settings):
    write(tmp_path, tree(p=LOOSE | settings | {"b.py": "print(0)", "gen.py": "1 / 0"}))
    assert verdicts(installed_json(tmp_path / start, *words)[1]) == {"a.py": "AC", "b.py": "WA"}


def test_scripts_in_the_home_folder_are_not_run_unasked(tmp_path):
    assert "no problem in" in installed(write(tmp_path, LOOSE), env={"HOME": str(tmp_path)}).stderr


def test_sources_with_their_own_samples_get_a_row_each(tmp_path):
    files = {"a.py": SUM, "a.in": "1 2", "a.out": "3", "b.py": SUM, "b.in": "1 1", "b.out": "2"}
    done = installed(write(tmp_path, files))
    assert (done.returncode, [*rows(done)]) == (0, ["a.py", "b.py"])


def test_failures_come_last_if_the_rows_do_not_fit(tmp_path):
    blank = {"solutions/a.py": "print(0)"}
    write(tmp_path, tree(a={"judge.yaml": "["}, b=NATIVE | blank))
    write(tmp_path, tree(**{f"p{number}": NATIVE for number in range(20)}))
    done = installed(tmp_path)
    assert [*rows(done)][-3:] == ["p19", "b", "a"]
    assert max(map(len, done.stdout.splitlines()[-22:])) <= 80


@pytest.mark.parametrize("words", ["stress", "add", "spec", "watch", "export out", "b", "gen -C ."])
def test_other_commands_ask_for_one(tmp_path, words):
    done = installed(write(tmp_path, tree(a=NATIVE, b=NATIVE) | STRAY), *words.split())
    remedy = f"as with -C {'b' if words == 'b' else 'a'}."
    assert (done.returncode, remedy in done.stderr) == (2, True)


def test_what_needs_no_one_problem_still_works(tmp_path):
    write(tmp_path, tree(a=LOOSE, b=NATIVE))
    assert installed(tmp_path, "a/a.py").returncode == 0
    assert installed(tmp_path, "languages", "python").returncode == 0


@pytest.mark.parametrize("place", ["home", "crowd", "deep", "project", "stranger"])
def test_it_does_not_wander(tmp_path, place):
    files = {
        "crowd": tree(a=LOOSE, b={"x": ""}, c={"x": ""}, d={"x": ""}),
        "deep": tree(code=tree(a=NATIVE)),
        "project": tree(a={"setup.py": SUM} | tree(tests=SAMPLE)),
    }
    write(tmp_path, files.get(place, tree(a=NATIVE)))
    if place == "stranger":
        if os.geteuid():
            absent("only root can give a file to another user")
        os.chown(tmp_path / "a", 54321, -1)
    env = {"HOME": str(tmp_path)} if place == "home" else {}
    done = installed(tmp_path, env=env)
    assert (done.returncode, done.stdout, "no problem in" in done.stderr) == (2, "", True)
    is_judged = installed(tmp_path, "-C", ".", env=env).returncode == 0
    assert is_judged == (place in ("home", "crowd"))


@pytest.mark.parametrize("start", [".", "solutions", "cases"])
def test_a_problem_stays_one(tmp_path, start):
    write(tmp_path, NATIVE | tree(old=NATIVE, solutions=tree(b=LOOSE), cases=tree(c=LOOSE)))
    assert verdicts(installed_json(tmp_path / start)[1]) == {"a.py": "AC", "b": "AC"}


def test_a_contest_inside_a_problems_folder(tmp_path):
    write(tmp_path, NATIVE | {"judge.yaml": ""} | tree(examples=tree(a=NATIVE, b=NATIVE)))
    assert [*rows(installed(tmp_path / "examples"))] == ["a", "b"]


def test_loose_sources_follow_the_settings_above(tmp_path):
    near = SAMPLE | {"a.py": "print(3.01)"}
    write(tmp_path, {"judge.yaml": "tolerance: 0.1"} | tree(round=tree(a=near)))
    assert installed(tmp_path / "round").returncode == 0


class TestSolutionsThatAreFolders:
    FILES = tree(
        solutions=tree(ann={"main.py": "import part", "part.py": SUM}, bob={"src/x.py": "print(0)"})
    )

    @pytest.mark.parametrize("start", [".", "solutions/ann"])
    @pytest.mark.parametrize("samples", [SAMPLE, tree(tests=SAMPLE)])
    def test_they_make_a_problem(self, tmp_path, start, samples):
        _, document = installed_json(write(tmp_path, self.FILES | samples) / start)
        assert verdicts(document) == {"ann": "AC", "bob": "WA"}

    @pytest.mark.parametrize(
        ("start", "name"),
        [(".", "solutions/bob"), (".", "solutions/bob/src/x.py"), ("solutions/bob/src", "x.py")],
    )
    def test_one_named_by_its_path_gets_the_samples(self, tmp_path, start, name):
        _, document = installed_json(write(tmp_path, self.FILES | SAMPLE) / start, name)
        assert [*verdicts(document).values()] == ["WA"]

    def test_a_folder_of_separate_programs_is_told_the_remedy(self, tmp_path):
        write(tmp_path, SAMPLE | tree(solutions=tree(accepted={"a.py": SUM, "b.py": SUM})))
        assert "if each is a program" in " ".join(installed(tmp_path).stdout.split())

    def test_with_cases_from_elsewhere(self, tmp_path):
        write(tmp_path, tree(p=self.FILES, data=SAMPLE))
        assert "bob: WA" in judge(tmp_path / "p", "--tests", "../data").stdout
        assert "no cases" in judge(tmp_path / "p").stderr

    @pytest.mark.parametrize(
        ("start", "source"), [(".", "solutions/a/a.py"), ("solutions/a", "a.py")]
    )
    def test_a_folder_for_each_problem_is_not_one_problem(self, tmp_path, start, source):
        near = SAMPLE | {"a.py": "print(3.01)", "a.yaml": "tolerance: 0.1"}
        write(tmp_path, tree(solutions=tree(a=near, b=LOOSE)))
        assert installed(tmp_path / start, source).returncode == 0
        assert [*rows(installed(tmp_path / "solutions"))] == ["a", "b"]
