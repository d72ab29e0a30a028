"""An answer or an input that was not earned judges no solution, and is never saved."""

import json
import shlex
import shutil

import pytest

import cpjudge
from tests.problems.kattis.packages import LEGACY
from tests.support import (
    NO_SHRINKING,
    SUM,
    installed,
    installed_json,
    long,
    require,
    results_of,
    verdicts,
    write,
)

PRODUCT = "a, b = map(int, input().split())\nprint(a * b)\n"
WRONG_FROM_8 = "a, b = map(int, input().split())\nprint(a + b if a < 8 else 0)\n"
GENERATOR = "import random, sys\nrandom.seed(sys.argv[1])\nprint(random.randint(1, 9), 1)\n"
REFERENCE = "# judge: reference\n"
SPEC = "input:\n  - a: int 1..9\n    b: int 1..9\nsize: a\n"
SAMPLE = {"1.in": "2 3\n", "1.out": "5\n"}
FOLDER = {"judge.yaml": SPEC, "cases/1.in": "2 3\n", "cases/1.out": "5\n"}
OPEN = {"cases/open.in": "9 1\n"}
COMMANDS = {
    "run": [],
    "stress": ["--rounds", 30, "--seed", 1, *NO_SHRINKING],
    "worst": ["--seconds", 1, "--save"],
    "bench": ["--seconds", 0.1],
    "audit": ["--fix", "--rounds", 5, "--seconds", 5],
    "export": ["../out"],
    "add": ["--input", "../new", "--reference", "ref"],
}


def files_in(folder):
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(name) for name in names if ".judge-cache" not in name.parts}


def said(done):
    return " ".join((done.stdout + done.stderr).split())


def stress_loose(folder, *more, source="a.py"):
    files = source, "brute.py", "gen.py"
    return installed(folder, "stress", *files, "--seed", 1, *NO_SHRINKING, *more)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_reference_that_fails_a_written_case_gives_no_answers(tmp_path, command):
    files = FOLDER | OPEN | {"solutions/a.py": SUM, "solutions/ref.py": REFERENCE + PRODUCT}
    folder = write(write(tmp_path, {"new": "4 4\n"}) / "p", files)
    done = installed(folder, command, *COMMANDS[command])
    assert (done.returncode, "the reference ref.py fails case '1'" in said(done)) == (2, True)
    assert "--checker" in said(done) and "a.py: WA" not in said(done)
    assert (files_in(folder), (tmp_path / "out").exists()) == (set(files), False)


def test_the_written_cases_still_judge_beside_a_reference_that_fails_one(tmp_path):
    files = FOLDER | OPEN | {"solutions/a.py": SUM, "solutions/ref.py": REFERENCE + PRODUCT}
    _, document = installed_json(write(tmp_path, files))
    assert [result["verdict"] for result in results_of(document, "a.py")] == ["AC", "JE"]
    assert installed(tmp_path, "a", "--case", "open").returncode == 2
    assert installed(tmp_path, "a", "--case", "1").returncode == 0


@pytest.mark.parametrize(
    ("start", "status"),
    [
        ("# judge: reference\nwhile a == 50: pass\n", 0),
        ("# judge: reference\nif a == 50: raise MemoryError\n", 0),
        ("# judge: reference size <= 9\nassert a < 50\n", 0),
        ("# judge: reference\nassert a < 50\n", 2),
        ("# judge: reference\nwhile a == 2: pass\nb += a == 50\n", 2),
    ],
)
def test_time_memory_and_cases_past_its_bound_do_not_count(tmp_path, start, status):
    directive, _, body = start.partition("\n")
    source = f"{directive}\na, b = map(int, input().split())\n{body}print(a + b)\n"
    files = FOLDER | OPEN | {"cases/2.in": "50 1\n", "cases/2.out": "51\n", "judge.yaml": ""}
    write(tmp_path, files | {"solutions/a.py": SUM, "solutions/ref.py": source})
    assert installed(tmp_path, "a", "--time-limit", 0.1).returncode == status


def test_several_right_answers_are_not_blamed_on_a_guess(tmp_path):
    files = {"1.in": "10\n", "1.out": "4 6\n", "2.in": "7\n", "2.out": "3 4\n"}
    files |= {"a.py": "n = int(input())\nprint(1, n - 1)\n", "brute.py": "print(0, input())\n"}
    done = installed(write(tmp_path, files), "stress", "a.py", "brute.py")
    assert done.returncode == 2
    assert "several answers may be right" in said(done) and "--checker" in said(done)
    assert files_in(tmp_path) == set(files)


def test_a_references_own_failure_can_be_shrunk(tmp_path):
    source = REFERENCE + "a, b = map(int, input().split())\nassert a < 2\n"
    write(tmp_path, FOLDER | {"solutions/ref.py": source})
    status, document = installed_json(tmp_path, "stress", "ref", "--case", "1", "--no-save")
    assert (status, document["failures"][0]["input"]) == (1, "2 1\n")


@pytest.mark.parametrize("command", ["run", "stress", "export"])
def test_two_references_that_disagree_give_no_answer(tmp_path, command):
    files = {"solutions/one.py": REFERENCE + WRONG_FROM_8, "solutions/two.py": REFERENCE + SUM}
    folder = write(tmp_path / "p", FOLDER | OPEN | files | {"solutions/a.py": SUM})
    names = [] if command == "export" else ["a"]
    done = installed(folder, command, *names, *COMMANDS[command])
    assert (done.returncode, "are both references, and they disagree" in said(done)) == (2, True)
    assert not (folder / "cases/saved").exists()


def test_solutions_that_fail_a_written_case_are_not_brought_in_to_cross_check(tmp_path):
    wrong = {"solutions/b.py": PRODUCT, "solutions/c.py": PRODUCT + "\n"}
    folder = write(tmp_path / "p", FOLDER | OPEN | wrong)
    assert (installed(folder, "export", "../out").returncode, files_in(tmp_path / "out")) == (
        2,
        set(),
    )
    write(folder, {"solutions/a.py": SUM, "solutions/d.py": SUM + "\n"})
    assert installed(folder, "stress", "a", "--rounds", 20).returncode == 0


def test_nor_have_they_a_say_when_they_are_judged(tmp_path):
    sources = {"solutions/a.py": SUM, "solutions/b.py": SUM, "solutions/c.py": PRODUCT}
    _, document = installed_json(write(tmp_path, FOLDER | OPEN | sources))
    assert [results_of(document, name)[1]["verdict"] for name in verdicts(document)] == [
        "AC",
        "AC",
        "WA",
    ]


def test_a_data_file_that_is_no_case_can_be_opened(tmp_path):
    source = "import pathlib\nprint((pathlib.Path(__file__).parent / 'table.in').read_text())"
    assert (
        installed(write(tmp_path, SAMPLE | {"table.in": "5", "a.py": source}), "a.py").returncode
        == 0
    )


@pytest.mark.parametrize("options", [["--seconds", 1], ["--rounds", 5]])
def test_the_samples_go_first(tmp_path, options):
    write(tmp_path, SAMPLE | {"a.py": PRODUCT, "b.py": PRODUCT, "gen.py": GENERATOR})
    files = "a.py", "b.py", "gen.py"
    status, document = installed_json(tmp_path, "stress", *files, *NO_SHRINKING, *options)
    assert (status, document["rounds"]) == (1, 0)
    assert {(each["solution"], each["verdict"]) for each in document["failures"]} == {
        ("a.py", "WA"),
        ("b.py", "WA"),
    }


class TestSavedAnswers:
    LOOSE = SAMPLE | {"a.py": SUM, "brute.py": WRONG_FROM_8, "gen.py": GENERATOR}

    @pytest.fixture
    def loose(self, tmp_path):
        assert stress_loose(write(tmp_path, self.LOOSE)).returncode == 1
        assert (tmp_path / "2.out").read_text() == "0\n"
        return tmp_path

    def test_they_follow_a_loose_reference_that_is_mended(self, loose):
        done = installed(loose, "a.py")
        assert (done.returncode, "The answer is what brute.py printed" in done.stdout) == (1, True)
        write(loose, {"brute.py": SUM})
        for command in (["a.py"], ["a.py", "--tests", "."], ["bench", "a.py", "--seconds", 0.1]):
            status, document = installed_json(loose, *command)
            assert (status, verdicts(document)) == (0, {"a.py": "AC"})
        assert stress_loose(loose, "--case", "2").returncode == 0
        assert installed(write(loose, {"a.py": WRONG_FROM_8}), "a.py").returncode == 1

    def test_a_correction_by_the_user_outranks_the_reference(self, loose):
        write(loose, {"2.out": f"{int((loose / '2.in').read_text()[0]) + 1}\r\n"})
        write(loose, {"brute.py": WRONG_FROM_8 + "\n"})
        assert installed(loose, "a.py").returncode == 0

    def test_another_case_under_the_same_name_is_the_users(self, loose):
        write(loose, {"2.in": "1 1\n", "2.out": "0\n", "brute.py": SUM})
        assert installed(loose, "a.py").returncode == 1

    @pytest.mark.parametrize("brute", [None, "print(input()[::-1])\n"])
    def test_they_stay_if_it_is_gone_or_now_solves_another_problem(self, tmp_path, brute):
        stress_loose(write(tmp_path, self.LOOSE | {"a.py": WRONG_FROM_8, "brute.py": SUM}))
        write(tmp_path, {"brute.py": brute}) if brute else (tmp_path / "brute.py").unlink()
        assert verdicts(installed_json(tmp_path, "a.py")[1]) == {"a.py": "WA"}
        assert installed(write(tmp_path, {"a.py": SUM}), "a.py").returncode == 0

    def test_once_it_is_gone_two_solutions_that_agree_outrank_it(self, loose):
        (write(loose, {"b.py": SUM + "\n"}) / "brute.py").unlink()
        assert installed(loose, "a.py", "b.py").returncode == 0

    def test_they_fall_when_a_new_written_case_shows_the_reference_wrong(self, loose):
        done = installed(write(loose, {"3.in": "9 9\n", "3.out": "18\n"}), "a.py")
        assert (done.returncode, "brute.py fails case '3'" in said(done)) == (2, True)

    @pytest.mark.parametrize(
        ("padding", "change"),  # With padding, the case is saved as a pair of files.
        [(0, "mended"), long(0, "replaced"), long(5000, "mended"), (5000, "replaced")],
    )
    def test_they_follow_in_a_folder_and_into_an_export(self, tmp_path, padding, change):
        pad = f"print(' ' * {padding})\n"
        files = {"solutions/a.py": SUM, "solutions/ref.py": REFERENCE + WRONG_FROM_8 + pad}
        folder = write(tmp_path / "p", FOLDER | files)
        assert installed(folder, "stress", "a", "--seed", 1).returncode == 1
        if change == "replaced":
            (folder / "solutions/ref.py").unlink()
        write(folder, {f"solutions/{'ref' if change == 'mended' else 'new'}.py": REFERENCE + SUM})
        assert installed(folder).returncode == 0
        assert installed(folder, "stress", "--seconds", 0.5).returncode == 0
        assert installed(folder, "export", "../out", "--to", "files").returncode == 0
        assert {path.read_text() for path in (tmp_path / "out").glob("*.ans")} == {"5\n", "9\n"}

    def test_one_from_a_plain_solution_is_only_a_side_of_a_cross_check(self, tmp_path):
        write(tmp_path, FOLDER | {"solutions/first.py": WRONG_FROM_8})
        installed(tmp_path, "audit", "--fix", "--rounds", 20)
        assert installed(tmp_path).returncode == 0
        write(tmp_path, {"solutions/right.py": SUM})
        assert set(verdicts(installed_json(tmp_path)[1]).values()) == {"DISPUTED"}
        assert installed(write(tmp_path, {"solutions/first.py": SUM}), "right").returncode == 0

    def test_a_plain_solution_that_fails_a_written_case_gives_none(self, tmp_path):
        write(tmp_path, FOLDER | {"solutions/a.py": PRODUCT})
        done = installed(tmp_path, "audit", "--fix", "--rounds", 5)
        assert "a.py fails case '1'" in said(done) and not (tmp_path / "cases/saved").exists()

    def test_a_saved_disagreement_ends_when_the_other_side_is_mended(self, tmp_path):
        write(tmp_path, SAMPLE | {"a.py": SUM, "b.py": WRONG_FROM_8, "gen.py": GENERATOR})
        installed(tmp_path, "stress", "a.py", "b.py", "gen.py", "--seed", 1, *NO_SHRINKING)
        assert verdicts(installed_json(tmp_path, "a.py")[1]) == {"a.py": "DISPUTED"}
        assert installed(write(tmp_path, {"b.py": SUM}), "a.py").returncode == 0

    @pytest.mark.parametrize("is_zip", [False, True])
    def test_downloaded_tests_cannot_bring_a_program_to_run(self, tmp_path, loose, is_zip):
        mark = tmp_path / "mark"
        tests = tmp_path / "mine/downloaded"
        shutil.copytree(loose, tests, ignore=shutil.ignore_patterns("mine"))
        write(tests, {"brute.py": f"open({str(mark)!r}, 'w')\n{SUM}"})
        tests = shutil.make_archive(tests, "zip", tests) if is_zip else tests
        done = installed(write(tmp_path / "mine", {"a.py": SUM}), "a.py", "--tests", tests)
        assert (done.returncode, mark.exists()) == (1, False)


class TestGuessedInputs:
    START = "n = int(input())\na = sorted(map(int, input().split()))\n"
    FILES = {  # noqa: RUF012
        "1.in": "4\n1 5 2 9\n",
        "1.out": "11\n",
        "2.in": "6\n3 1 4 1 5 9\n",
        "2.out": "13\n",
        "a.py": START + "print(sum(a[n // 2 :]) - sum(a[: n // 2]))\n",
        "brute.py": START + "print(sum(a[-1 - i] - a[i] for i in range(n // 2)))\n",
    }

    @pytest.mark.parametrize(
        "command", [["stress", "--seed", 1, *NO_SHRINKING], ["worst", "--save", "--seconds", 2]]
    )
    def test_one_is_not_saved_until_the_advised_command_keeps_it(self, tmp_path, command):
        files = self.FILES | {
            "a.py": self.START + "assert n % 2 == 0\n" + self.FILES["a.py"][len(self.START) :]
        }
        done = installed(write(tmp_path, files), *command, "a.py", "brute.py")
        assert (done.returncode, files_in(tmp_path)) == (1, set(files))
        assert installed(tmp_path, "a.py").returncode == 0
        (line,) = [line for line in done.stdout.splitlines() if "keep it: " in line]
        assert installed(tmp_path, *shlex.split(line.partition("keep it: ")[2])[1:]).returncode == 0
        assert "brute.py" in (tmp_path / ".3.in.saved").read_text()
        assert installed(tmp_path, "a.py").returncode == 1

    def test_one_costs_no_solution_its_rank(self, tmp_path):
        crashes = self.FILES["a.py"] + "assert n % 2 == 0\n"
        write(tmp_path, self.FILES | {"a.py": crashes})
        status, document = installed_json(tmp_path, "bench", "a.py", "--worst", "--seconds", 1)
        assert (status, document["solutions"][0]["rank"]) == (0, 1)

    def test_nor_is_one_from_python(self, tmp_path):
        files = {f"cases/{name}": self.FILES[name] for name in ("1.in", "1.out", "2.in", "2.out")}
        files |= {"solutions/a.py": self.FILES["a.py"]}
        files |= {"solutions/ref.py": REFERENCE + self.FILES["brute.py"]}
        outcome = cpjudge.stress(cpjudge.load_problem(write(tmp_path, files)), save=True)
        (find,) = outcome.counterexamples
        assert (find.may_be_invalid, find.saved, files_in(tmp_path)) == (True, None, set(files))

    def test_a_checker_that_fails_on_one_output_is_no_sign_of_an_invalid_input(self, tmp_path):
        checker = (
            "import sys\nsys.exit(int(open(sys.argv[2]).read()) != int(open(sys.argv[3]).read()))"
        )
        odd = self.START + "print('none' if n % 2 else sum(a[n // 2 :]) - sum(a[: n // 2]))\n"
        write(tmp_path, self.FILES | {"a.py": odd, "check.py": checker})
        options = "--checker", "check.py", "--rounds", 30, "--seed", 1, *NO_SHRINKING
        assert installed(tmp_path, "stress", "a.py", "brute.py", *options).returncode != 0


class TestGeneratedCasesWithAnAnswer:
    CASE = "- {name: g, generator: spec, shape: 'a: greatest, b: greatest', output: 18}\n"
    EDITED = SPEC.replace("b: int 1..9", "b: int 1..7")

    @pytest.mark.parametrize("command", ["run", "bench", "export"])
    def test_a_changed_input_is_no_solutions_fault(self, tmp_path, command):
        files = {"judge.yaml": SPEC, "cases/c.yaml": self.CASE, "solutions/a.py": SUM}
        folder = write(tmp_path / "p", files)
        assert installed(folder).returncode == 0
        done = installed(write(folder, {"judge.yaml": self.EDITED}), command, *COMMANDS[command])
        assert (done.returncode, "no longer fits its answer" in said(done)) == (2, True)
        assert installed(folder, "--no-cache").returncode == 2
        assert (
            installed(write(folder, {"cases/c.yaml": self.CASE.replace("18", "16")})).returncode
            == 0
        )

    def test_a_moved_folder_still_knows_its_input(self, tmp_path):
        files = {"judge.yaml": SPEC, "cases/c.yaml": self.CASE, "solutions/a.py": SUM}
        assert installed(write(tmp_path / "old", files)).returncode == 0
        moved = (tmp_path / "old").rename(tmp_path / "new")
        assert installed(write(moved, {"judge.yaml": self.EDITED})).returncode == 2

    @pytest.mark.parametrize("other", [REFERENCE + SUM, SUM + "\n"])
    def test_with_no_cache_the_other_solutions_show_it(self, tmp_path, other):
        files = {"judge.yaml": self.EDITED, "cases/c.yaml": self.CASE, "solutions/a.py": SUM}
        status, document = installed_json(write(tmp_path, files | {"solutions/b.py": other}), "a")
        assert (status, verdicts(document)) == (2, {"a.py": "JE"})

    def test_an_edited_generator_is_the_same(self, tmp_path):
        files = {"cases/c.yaml": "- {generator: g, size: 1, output: 5}", "solutions/a.py": SUM}
        assert (
            installed(write(tmp_path, files | {"generators/g.py": "print(2, 3)"})).returncode == 0
        )
        assert installed(write(tmp_path, {"generators/g.py": "print(2, 4)"})).returncode == 2

    def test_one_solutions_doubt_stops_an_export(self, tmp_path):
        files = {"judge.yaml": self.EDITED, "cases/c.yaml": self.CASE, "solutions/a.py": SUM}
        assert "may not fit" in installed(write(tmp_path / "p", files)).stdout
        done = installed(tmp_path / "p", "export", "../out", "--to", "files")
        assert (done.returncode, "no longer fits" in said(done)) == (2, True)

    def test_solutions_that_fail_a_typed_case_raise_no_doubt(self, tmp_path):
        wrong = {"solutions/a.py": PRODUCT, "solutions/b.py": PRODUCT}
        assert (
            installed(write(tmp_path, FOLDER | wrong | {"cases/c.yaml": self.CASE})).returncode == 1
        )

    def test_a_wrong_solution_is_still_wrong(self, tmp_path):
        write(tmp_path, {"judge.yaml": SPEC, "cases/c.yaml": self.CASE, "solutions/a.py": PRODUCT})
        assert verdicts(installed_json(tmp_path)[1]) == {"a.py": "WA"}
        write(tmp_path, {"solutions/b.py": PRODUCT, "solutions/c.py": SUM})
        assert verdicts(installed_json(tmp_path)[1]) == {"a.py": "WA", "b.py": "WA", "c.py": "AC"}


class TestWhoIsTheReference:
    CLASS = OPEN | {
        "cases/1.in": "2 3\n",
        "cases/1.out": "5\n",
        "solutions/aaron.py": REFERENCE + WRONG_FROM_8,
        "solutions/beth.py": SUM,
    }

    @pytest.mark.parametrize(
        "setting",
        [
            "beth",
            "solutions/beth.py",
            "teacher/model.py size <= 9",
            "{program: teacher/model.py, size: 9}",
            "[aaron.py size <= 2, beth.py]",
        ],
    )
    def test_the_setting_outranks_comments(self, tmp_path, setting):
        files = {"judge.yaml": f"reference: {setting}\n", "teacher/model.py": SUM}
        _, document = installed_json(write(tmp_path, self.CLASS | files) / "cases", "aaron", "beth")
        assert verdicts(document) == {"aaron.py": "WA", "beth.py": "AC"}

    def test_among_loose_files_it_leaves_the_generator_its_role(self, tmp_path):
        files = {"a.py": WRONG_FROM_8, "model.py": SUM, "gen.py": GENERATOR}
        write(tmp_path, SAMPLE | files | {"judge.yaml": "reference: model.py\n"})
        options = "--seed", 1, *NO_SHRINKING
        _, document = installed_json(tmp_path, "stress", "a.py", "gen.py", *options)
        assert [(each["solution"], each["verdict"]) for each in document["failures"]] == [
            ("a.py", "WA")
        ]

    def test_a_package_may_have_the_setting(self, tmp_path):
        files = {"submissions/accepted/z.py": SUM, "judge.yaml": "reference: z size <= 5"}
        solutions = cpjudge.load_problem(write(tmp_path, LEGACY | files)).solutions
        assert [each.reference_up_to for each in solutions] == [None, 5]

    def test_past_its_bound_solutions_are_cross_checked(self, tmp_path):
        write(tmp_path, self.CLASS | {"judge.yaml": "reference: beth size <= 8\n"})
        assert set(verdicts(installed_json(tmp_path)[1]).values()) == {"DISPUTED"}

    @pytest.mark.parametrize(
        ("setting", "remedy"),
        [
            ("bth.py", "Did you mean 'beth.py'"),
            ("beth size > 3", "size <= 20"),
            ("{size: 1}", "FILE"),
        ],
    )
    def test_a_bad_setting_names_its_line(self, tmp_path, setting, remedy):
        done = installed(write(tmp_path, self.CLASS | {"judge.yaml": f"\nreference: {setting}\n"}))
        assert (done.returncode, "judge.yaml:2: " in done.stderr, remedy in done.stderr) == (
            2,
            True,
            True,
        )

    @pytest.mark.parametrize("names", [[], long(["../aaron.py", "beth"])])
    def test_in_the_sandbox_a_comment_appoints_none(self, tmp_path, names):
        require("bwrap")
        folder = write(tmp_path / "p", self.CLASS)
        shutil.copy(folder / "solutions/aaron.py", tmp_path)
        _, document = installed_json(folder, *names, "--sandbox")
        assert set(verdicts(document).values()) == {"DISPUTED"}
        outcome = cpjudge.judge(cpjudge.load_problem(folder), sandbox=True)
        assert {each.verdict for each in outcome.solutions} == {"DISPUTED"}
        write(folder, {"judge.yaml": "sandbox: true\nreference: beth\n"})
        assert verdicts(installed_json(folder)[1]) == {"aaron.py": "WA", "beth.py": "AC"}

    @pytest.mark.parametrize(
        ("name", "is_taken"),
        [("reform", False), ("genome", False), ("ref2", True), ("bruteForce", True)]
        + [long(name, False) for name in ("REFUND", "slower", "brutes", "general")]
        + [long(name, True) for name in ("Naive_dp", "SLOW")],
    )
    def test_only_a_whole_word_picks_a_role(self, tmp_path, name, is_taken):
        write(tmp_path, SAMPLE | {"a.py": SUM, f"{name}.py": SUM, "gen.py": GENERATOR})
        done = installed(tmp_path, "stress", "a.py", f"{name}.py", "gen.py", "--rounds", 1)
        assert (done.returncode, f"{name}.py as the" in done.stderr) == (0, is_taken)


@pytest.mark.parametrize("names", ["input.txt output.txt", "in out", "in.txt out.txt"])
@pytest.mark.parametrize("printed", ["5", "6"])
def test_what_the_program_may_have_printed_is_no_answer(tmp_path, names, printed):
    given, output = names.split()
    write(tmp_path, {given: "2 3\n", output: printed, "a.py": SUM})
    status, document = installed_json(tmp_path, "a.py")
    assert (status, verdicts(document)) == (1, {"a.py": "UNCHECKED"})
    assert installed(tmp_path, "a.py", "--tests", ".").returncode == (printed != "5")


@pytest.mark.parametrize("source", ["A_Sum.py", long("test.py")])
@pytest.mark.parametrize("shared", [{}, {"1.in": "1 1\n", "1.out": "2\n"}])
def test_the_finds_of_a_source_that_has_moved_judge_no_other(tmp_path, source, shared):
    samples = {"name": "B", "tests": [{"input": "3 3", "output": "6"}]}
    files = {source: WRONG_FROM_8, "brute.py": SUM, "gen.py": GENERATOR, "solved/keep": ""}
    files |= {"B.py": "print(2 * int(input()[0]))", ".cph/.B.py_0.prob": json.dumps(samples)}
    write(tmp_path, files | shared)
    assert stress_loose(tmp_path, source=source).returncode == 1
    assert installed(tmp_path, source).returncode == 1
    assert installed(tmp_path, "B.py").returncode == bool(shared)
    (tmp_path / source).rename(tmp_path / "solved" / source)
    assert installed(tmp_path, "B.py").returncode == 0
