from cpjudge.problems.load import format_of
from cpjudge.problems.watchlist import watchlist
from tests.support import write


def test_what_a_run_reads_is_watched_and_nothing_else(tmp_path):
    files = {
        "p/judge.yaml": "checker: tools/check.py",
        "p/tools/check.py": "",
        "p/cases/deep/1.in": "",
        "p/.venv/lib/a.py": "",
        "mine/a.cpp": '#include "../lib/tree.h"',
        "lib/tree.h": "",
    }
    write(tmp_path, files)
    watched = watchlist(format_of(tmp_path / "p"), [str(tmp_path / "mine/a.cpp")], [])
    read = [*files.keys() - {"p/.venv/lib/a.py"}, "p/solutions", "p/cases/new.yaml"]
    unread = ["p/log.txt", "p/.judge-cache/x", "p/cases/.a.swp", "p/cases/a.yaml~", "mine/a.out"]
    assert [name for name in read + unread if watched.covers(tmp_path / name)] == read
    folders = ["p", "p/tools", "p/cases", "p/cases/deep", "mine", "lib"]
    assert watched.folders() == {tmp_path / name for name in folders}


def test_a_checker_that_is_yet_to_be_written_is_watched(tmp_path):
    write(tmp_path, {"judge.yaml": "checker: {program: tools/check.py}"})
    watched = watchlist(format_of(tmp_path), [], [])
    assert watched.covers(tmp_path / "tools")
    assert watched.covers(tmp_path / "tools/check.py")
