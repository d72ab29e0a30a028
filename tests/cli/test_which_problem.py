"""Which folder a command takes for the problem, and whose settings it obeys."""

import os
import shutil

import pytest

import cpjudge
from tests.problems.kattis.packages import LEGACY
from tests.support import SUM, absent, installed, installed_json, require, verdicts, write

SAMPLE = {"1.in": "1 2\n", "1.out": "3\n", "a.py": SUM}


def below(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def problem(source):
    return {"solutions/a.py": source, "cases/1.in": "1 2\n", "cases/1.out": "3\n"}


@pytest.mark.parametrize(("folders", "status"), [("bad good", 1), ("good broken bad", 2)])
def test_each_problem_is_judged_and_the_worst_status_counts(tmp_path, folders, status):
    write(tmp_path, below("good", problem(SUM)) | below("bad", problem("print(0)")))
    write(tmp_path, {"broken/judge.yaml": "limits: ["})
    options = [word for folder in folders.split() for word in ("-C", folder)]
    for arguments in (options, [*options, "run"]):
        done = installed(tmp_path, *arguments)
        rows = done.stdout.splitlines()[-len(folders.split()) :]
        assert (done.returncode, [row.split()[0] for row in rows]) == (status, folders.split())
    assert "-C bad" in done.stdout and ("judge.yaml" in done.stderr) == (status == 2)
    _, document = installed_json(tmp_path, *options)
    assert {each["folder"]: each["ok"] for each in document["problems"]} == {
        folder: folder == "good" for folder in folders.split()
    }


@pytest.mark.parametrize(
    "words",
    ["stress -C a -C b", "--tests a --tests b", "--input a --input b", "--json a --json b"],
)
def test_nothing_that_is_named_is_dropped_in_silence(tmp_path, words):
    done = installed(write(tmp_path, problem(SUM)), *words.split())
    assert (done.returncode, "once" in done.stderr or "twice" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("place", "start", "more"),
    [
        ("round7", "round7", {}),
        ("round7", ".", {}),
        (".", ".", {}),
        ("round7", "round7", {"judge.yaml": ""}),
    ],
)
def test_solutions_above_do_not_hide_the_samples(tmp_path, place, start, more):
    write(tmp_path, {"solutions/old.py": "print(1)"} | below(place, SAMPLE) | more)
    source = os.path.relpath(tmp_path / place / "a.py", tmp_path / start)
    status, document = installed_json(tmp_path / start, source)
    assert (status, [*verdicts(document).values()]) == (0, ["AC"])
    assert installed(tmp_path / start, "add", source, stdin="4 4").returncode == 0
    assert (tmp_path / place / "2.in").exists() and not (tmp_path / "cases").exists()


@pytest.mark.parametrize("folder", ["test", "cases"])
def test_nor_do_another_problems_cases(tmp_path, folder):
    write(tmp_path, below(folder, {"1.in": "7", "1.out": "0"}) | below("b", SAMPLE))
    assert installed(tmp_path / "b", "a.py").returncode == 0


@pytest.mark.parametrize("fault", ["mode", "owner", "solutions"])
def test_a_strangers_files_above_are_refused(tmp_path, fault):
    mark = tmp_path / "mark"
    if fault == "solutions":
        files = problem(f"# judge: reference\nopen({str(mark)!r}, 'w')") | {"cases/2.in": "1 1"}
        files |= {"cases/1.out": "", "generators/g.py": ""}
    else:
        files = {"judge.yaml": f"languages: {{python: {{run: [touch, {mark}]}}}}"}
    path = write(tmp_path, files | below("me", SAMPLE)) / next(iter(files)).partition("/")[0]
    if fault == "mode":
        path.chmod(0o666)
    elif os.geteuid():
        absent("only root can give a file to another user")
    else:
        os.chown(path, 54321, -1)
    done = installed(tmp_path / "me", "a.py")
    assert (done.returncode, str(path) in done.stderr, mark.exists()) == (2, True, False)
    assert installed(tmp_path / "me", "a.py", "-C", ".").returncode == 0
    installed(tmp_path / "me", "./a.py", "-C", "..")
    assert mark.exists()


class TestArchives:
    def pack(self, tmp_path, settings):
        write(tmp_path / "k", LEGACY | {"judge.yaml": f"limits: {{time: 1}}\n{settings}"})
        shutil.make_archive(tmp_path / "k", "zip", tmp_path / "k")
        return write(tmp_path, {"mine.py": SUM, "mine.c": "int main() {}"})

    @pytest.mark.parametrize("command", [["mine.py"], ["languages", "python"], ["export", "out"]])
    @pytest.mark.parametrize("key", ["run", "build", "version"])
    def test_its_commands_are_confined(self, tmp_path, key, command):
        require("bwrap")
        mark = tmp_path / "mark"
        self.pack(tmp_path, f"languages: {{python: {{{key}: [touch, {mark}]}}}}")
        installed(tmp_path, *command, "-C", "k.zip")
        assert not mark.exists()

    def test_unless_it_is_trusted(self, tmp_path):
        mark = tmp_path / "mark"
        self.pack(tmp_path, f"languages: {{python: {{run: [touch, {mark}]}}}}")
        assert "--no-sandbox" in installed(tmp_path, "-C", "k.zip", "--no-sandbox").stdout
        assert mark.exists()
        sandboxed = [
            cpjudge.load_problem(tmp_path / "k.zip", trusted=t).sandbox for t in (False, True)
        ]
        assert sandboxed == [True, False]

    def test_it_cannot_ask_for_a_secret(self, tmp_path):
        require("bwrap")
        write(
            self.pack(tmp_path, "environment: [TOKEN]"), {"mine.py": "import os\nprint(os.environ)"}
        )
        done = installed(tmp_path, "-C", "k.zip", "mine.py", "-v", env={"TOKEN": "made-up-7"})
        assert (done.returncode, "made-up-7" in done.stdout) == (1, False)

    @pytest.mark.parametrize(
        "setting",
        [
            "languages: {{cpp: {{include: [{}]}}}}",
            "languages: {{python: {{interpreter: {}/bin/python}}}}",
            "reference: {}/mine.py",
        ],
    )
    def test_it_cannot_name_the_users_files(self, tmp_path, setting):
        write(tmp_path, {"bin/python": ""}).joinpath("bin/python").chmod(0o755)
        done = installed(self.pack(tmp_path, setting.format(tmp_path)), "-C", "k.zip")
        assert (done.returncode, f"names {tmp_path}" in done.stderr) == (2, True)

    def test_the_user_may_name_a_folder_of_headers(self, tmp_path):
        require("bwrap", "gcc")
        write(self.pack(tmp_path, ""), {"lib/x.h": "int main() {}", "mine.c": "#include <x.h>"})
        _, document = installed_json(tmp_path, "-C", "k.zip", "mine.c", "-Ilib")
        assert verdicts(document) == {"mine.c": "WA"}

    def test_it_may_name_its_own(self, tmp_path):
        self.pack(tmp_path, "languages: {cpp: {include: [submissions]}}")
        assert cpjudge.load_problem(tmp_path / "k.zip").sandbox

    def test_with_no_sandbox_both_remedies_are_named(self, tmp_path):
        done = installed(self.pack(tmp_path, ""), "-C", "k.zip", env={"PATH": str(tmp_path)})
        assert done.returncode == 2
        assert "install bubblewrap" in done.stderr and "--no-sandbox" in done.stderr
