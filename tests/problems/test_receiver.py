"""Competitive Companion's posts, sent to a real server on a free loopback port."""

import http.client
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from cpjudge.errors import JudgeError
from cpjudge.model import Limits
from cpjudge.problems.companion import save_task
from cpjudge.problems.load import load_problem
from cpjudge.problems.receiver import MAX_BODY_BYTES, listening

TASK = {
    "name": "A. Sum: #1",
    "group": "Judge - Round 1",
    "url": "https://judge.example/1/A",
    "memoryLimit": 512,
    "timeLimit": 1500,
    "tests": [{"input": "1\xa02\n", "output": "010\n"}, {"input": "#.\n", "output": "\n"}],
    "batch": {"id": "x", "size": 1},
}
FOLDER = "judge-round-1/a-sum-1"


@pytest.fixture
def post(tmp_path):
    with listening(0, lambda task: save_task(task, tmp_path), lambda reason: None) as port:

        def post(body=None, headers=(), method="POST", **changes):
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
            body = json.dumps(TASK | changes) if body is None else body
            connection.request(
                method, "/", body, {"Content-Type": "application/json", **dict(headers)}
            )
            with connection.getresponse() as response:
                assert response.getheader("Access-Control-Allow-Origin") is None
                return response.status

        yield post


def folders(home):
    return sorted(str(path.parent.relative_to(home)) for path in home.rglob("judge.yaml"))


def test_a_problem_becomes_a_folder(post, tmp_path):
    assert post(headers={"Origin": "chrome-extension://abcdef"}) == 200
    problem = load_problem(tmp_path / FOLDER)
    assert (problem.name, problem.limits, problem.warnings) == ("A. Sum: #1", Limits(1.5, 512), ())
    assert [(case.input.read(), case.answer.read()) for case in problem.cases] == [
        (b"1 2\n", b"010\n"),
        (b"#.\n", b"\n"),
    ]


@pytest.mark.parametrize(
    ("stream", "files"),
    [
        ({"type": "file", "fileName": "a: #1.in"}, ("a: #1.in", "sum.out")),
        ({"type": "stdin"}, ("", "sum.out")),
        ({"type": "file", "fileName": "../sum.in"}, ("", "")),
        ({"type": "regex", "pattern": "sum_.*[.]txt"}, ("", "")),
    ],
)
def test_named_files_go_in_the_settings(post, tmp_path, stream, files):
    assert post(input=stream, output={"type": "file", "fileName": "sum.out"}) == 200
    assert load_problem(tmp_path / FOLDER).rules.files == files


def test_a_contest_arrives_at_once_and_equal_names_stay_apart(post, tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda n: post(url=f"https://judge.example/{n % 6}"), range(12))) == {
            200
        }
    assert folders(tmp_path) == [FOLDER, *(f"{FOLDER}-{n}" for n in range(2, 7))]


def test_the_users_files_are_kept(post, tmp_path):
    post()
    folder = tmp_path / FOLDER
    (folder / "judge.yaml").write_text(f"name: Mine\n# Received from {TASK['url']}")
    (folder / "cases/sample-1.in").write_text("7 7")
    for name in ("sample-1.out", "sample-2.in"):
        (folder / "cases" / name).unlink()
    assert post() == 200
    problem = load_problem(folder)
    assert (problem.name, folders(tmp_path)) == ("Mine", [FOLDER])
    assert [(case.input.read(), bool(case.answer)) for case in problem.cases] == [
        (b"7 7\n", False),
        (b"#.\n", True),
    ]


@pytest.mark.parametrize("url", ["https://judge.example/2/A", ""])
def test_another_problem_of_the_same_name_never_shares_a_folder(post, tmp_path, url):
    post(url=url and TASK["url"], tests=TASK["tests"][:1])
    if url:
        (tmp_path / FOLDER / "judge.yaml").write_text("name: Mine")
    post(url=url, tests=[{"input": "x", "output": "NO"}, {"input": "y", "output": "YES"}])
    post(url=url and TASK["url"], tests=TASK["tests"][:1])
    assert folders(tmp_path) == [FOLDER, f"{FOLDER}-2"]
    assert [len(load_problem(tmp_path / name).cases) for name in folders(tmp_path)] == [1, 2]


def test_names_are_made_safe(post, tmp_path):
    hostile = "x\nsandbox: true\u2028\x1b[2J\ud800"
    names = {"../../up": "up", "/": "problem", "-rf": "rf", "Σ 和": "σ-和", "cases": "cases-1"}  # noqa: RUF001
    for name, folder in (names | {"é" * 999: "é" * 40, hostile: "x-sandbox-true-2j"}).items():
        assert post(name=name, group="..", url=hostile) == 200
        problem = load_problem(tmp_path / folder)
        assert problem.name.isprintable()
        assert (len(problem.cases), problem.sandbox) == (2, False)


def test_a_missing_limit_is_left_to_the_default(post, tmp_path):
    for at, limit in enumerate([0, None, -1, "soon", float("nan"), True, 10**400]):
        assert post(name=f"p{at}", group="", timeLimit=limit, memoryLimit=limit) == 200, limit
        assert load_problem(tmp_path / f"p{at}").limits == Limits(), limit


def test_dialogues_do_not_become_cases(post, tmp_path):
    post(interactive=True)
    assert load_problem(tmp_path / FOLDER).cases == ()
    assert (tmp_path / FOLDER / "samples/sample-1.in").exists()


def test_other_requests_are_refused_and_the_server_lives_on(post, tmp_path):
    for origin in ("https://page.example", "null", "http://localhost:8000"):
        assert post("", {"Origin": origin}) == 403
    assert post("", {"Host": "page.example"}) == 403
    assert post("", {"Content-Type": "text/plain"}) == 415
    assert post("", {"Content-Length": str(MAX_BODY_BYTES + 1)}) == 413
    assert post("", {"Content-Length": "-1"}) == 411
    assert post("", method="OPTIONS") == 501
    for body in ("{", "[]", "[" * 100_000, b"\xff", '{"name": "a", "tests": [1]}'):
        assert post(body) == 400
    assert post(tests=TASK["tests"] * 501) == 400
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "file").write_text("")
    assert post(group="file") == 500
    assert post() == 200


def test_a_port_in_use():
    with (
        listening(0, print, print) as port,
        pytest.raises(JudgeError, match=f"cannot listen on port {port}"),
        listening(port, print, print),
    ):
        pass
