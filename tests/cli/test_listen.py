import http.client
import json
import re
import signal

import pytest

from tests.cli.background import in_background
from tests.support import SUM, judge, judge_json, verdicts, wait_until, write


def post(port, task, origin="moz-extension://1-2"):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    headers = {"Content-Type": "application/json", "Origin": origin}
    connection.request("POST", "/", json.dumps(task).encode(), headers)
    with connection.getresponse() as response:
        return response.status


def test_from_the_browser_to_a_verdict(tmp_path):
    task = {"name": "A. Sum", "timeLimit": 1000, "tests": [{"input": "1 2\n", "output": "3\n"}]}
    with in_background(tmp_path, "listen", "--port", "0", "-C", "new") as (process, printed):
        port = int(wait_until(lambda: re.search(r"localhost:(\d+) ", printed()))[1])
        for origin, status in (("https://page.example", 403), ("moz-extension://1-2", 200)):
            assert post(port, task, origin) == status
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert "refused a post: it came from a web page" in printed()
    assert "new/a-sum  (1 sample, 1000ms)" in printed()
    status, document = judge_json(write(tmp_path / "new/a-sum", {"solutions/a.py": SUM}))
    assert (status, verdicts(document)) == (0, {"a.py": "AC"})


@pytest.mark.parametrize("options", [[], ["--template", "_mine.py"]])
def test_each_new_problem_starts_from_the_template(tmp_path, monkeypatch, options):
    source = "print(sum(map(int, open('s.in').read().split())), file=open('s.out', 'w'))\n"
    files = {
        "cpjudge/config.yaml": "template: mine.py",
        "cpjudge/mine.py": "" if options else source,
    }
    monkeypatch.setenv("XDG_CONFIG_HOME", str(write(tmp_path, files | {"_mine.py": source})))
    task = {"name": "A", "tests": [{"input": "1 2\n", "output": "3\n"}]}
    task["input"], task["output"] = ({"type": "file", "fileName": n} for n in ("s.in", "s.out"))
    with in_background(tmp_path, "listen", "--port", "0", *options) as (_, printed):
        port = int(wait_until(lambda: re.search(r"localhost:(\d+) ", printed()))[1])
        assert post(port, task) == 200
        assert verdicts(judge_json(tmp_path / "a")[1]) == {"mine.py": "AC"}
        for name in ("mine.py", "renamed.py"):
            (tmp_path / "a/solutions/mine.py").rename(tmp_path / "a/solutions" / name)
            write(tmp_path, {f"a/solutions/{name}": "edited"})
            assert post(port, task) == 200
            found = {path.name: path.read_text() for path in (tmp_path / "a/solutions").iterdir()}
            assert found == {name: "edited"}


def test_a_bad_port(tmp_path):
    done = judge(tmp_path, "listen", "--port", "70000")
    assert (done.returncode, "is not a port" in done.stderr) == (2, True)
