import fcntl
import json
import signal

import pytest

from tests.cli.background import in_background
from tests.support import SUM, SUM_CASES, judge, verdicts, wait_until, write


def reported(folder):
    path = folder / "report.json"
    return json.loads(path.read_text()) if path.exists() else {"solutions": []}


def test_each_save_is_judged_and_a_broken_file_is_survived(tmp_path):
    write(tmp_path, {"cases/a.yaml": SUM_CASES, "solutions/a.py": SUM})
    with in_background(tmp_path, "watch", "--json", "report.json") as (process, printed):
        wait_until(lambda: "Watching" in printed())
        assert verdicts(reported(tmp_path)) == {"a.py": "AC"}
        write(tmp_path, {"solutions/b.py": "print(3)"})
        wait_until(lambda: verdicts(reported(tmp_path)) == {"a.py": "AC", "b.py": "WA"})
        assert all(result["cached"] for result in reported(tmp_path)["solutions"][0]["results"])
        write(tmp_path, {"cases/new/b.yaml": "- input: [1"})
        wait_until(lambda: "cases/new/b.yaml:1: " in printed())
        write(tmp_path, {"cases/new/b.yaml": "- {input: 1, output: 2}"})
        wait_until(lambda: verdicts(reported(tmp_path))["a.py"] == "WA")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert "log.txt" not in printed()
    assert "report.json changed" not in printed()


STUCK = """\
import fcntl, time
file = open({lock!r})
fcntl.flock(file, fcntl.LOCK_EX)
time.sleep(200)
"""


def is_held(lock):
    with open(lock) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@pytest.mark.parametrize("ending", ["save", signal.SIGINT, signal.SIGKILL])
def test_a_run_in_progress_is_stopped(tmp_path, ending):
    lock = tmp_path / "lock"
    files = {"test/1.in": "1 2", "test/1.out": "3", "a.py": STUCK.format(lock=str(lock))}
    write(tmp_path, {"lock": "", **files})
    options = ["--time-limit", "100", "--json", "report.json"]
    with in_background(tmp_path, "watch", "a.py", *options) as (process, _):
        wait_until(lambda: is_held(lock))
        if ending == "save":
            write(tmp_path, {"draft": SUM}).joinpath("draft").replace(tmp_path / "a.py")
            wait_until(lambda: verdicts(reported(tmp_path)) == {"a.py": "AC"})
        else:
            process.send_signal(ending)
        wait_until(lambda: not is_held(lock))


@pytest.mark.parametrize("options", [["--input", "-"], ["-C", "gone"]])
def test_what_cannot_be_watched(tmp_path, options):
    assert judge(tmp_path, "watch", *options).returncode == 2
