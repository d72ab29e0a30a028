import http.client
import json
import re
import signal

from tests.cli.background import in_background
from tests.support import SUM, judge, judge_json, verdicts, wait_until, write


def test_from_the_browser_to_a_verdict(tmp_path):
    task = {"name": "A. Sum", "timeLimit": 1000, "tests": [{"input": "1 2\n", "output": "3\n"}]}
    with in_background(tmp_path, "listen", "--port", "0", "-C", "new") as (process, printed):
        port = int(wait_until(lambda: re.search(r"localhost:(\d+) ", printed()))[1])
        for origin, status in (("https://page.example", 403), ("moz-extension://1-2", 200)):
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
            headers = {"Content-Type": "application/json", "Origin": origin}
            connection.request("POST", "/", json.dumps(task).encode(), headers)
            with connection.getresponse() as response:
                assert response.status == status
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert "refused a post: it came from a web page" in printed()
    assert "new/a-sum  (1 sample, 1000ms)" in printed()
    status, document = judge_json(write(tmp_path / "new/a-sum", {"solutions/a.py": SUM}))
    assert (status, verdicts(document)) == (0, {"a.py": "AC"})


def test_a_bad_port(tmp_path):
    done = judge(tmp_path, "listen", "--port", "70000")
    assert (done.returncode, "is not a port" in done.stderr) == (2, True)
