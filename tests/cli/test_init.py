import pytest

from tests.support import judge, judge_json, verdicts, write


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_new_problem_passes_and_its_suggested_mistake_fails(tmp_path):
    done = judge(tmp_path, "init", "new one")
    assert (done.returncode, done.stdout.endswith("-C 'new one'\n")) == (0, True)
    status, document = judge_json(tmp_path, "-C", "new one")
    assert (status, verdicts(document)) == (0, {"brute_force.py": "AC", "kadane.py": "AC"})
    kadane = tmp_path / "new one/solutions/kadane.py"
    kadane.write_text(kadane.read_text().replace("best = a[0]", "best = 0"))
    assert verdicts(judge_json(tmp_path / "new one")[1])["kadane.py"] == "WA"


@pytest.mark.parametrize("name", ["a/judge.yml", "a/solutions/kadane.py", "a/cases/x.txt", "a"])
def test_nothing_is_overwritten_or_mixed_in(tmp_path, name):
    before = snapshot(write(tmp_path, {name: "mine"}))
    assert judge(tmp_path, "init", "a").returncode == 2
    assert snapshot(tmp_path) == before


def test_other_files_may_be_there(tmp_path):
    assert judge(write(tmp_path, {"notes.md": "mine"}), "init", ".").returncode == 0
    assert (tmp_path / "notes.md").read_text() == "mine"
    assert (tmp_path / "judge.yaml").exists()
