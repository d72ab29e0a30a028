"""`files:`, with which a solution may read and write named files."""

import pytest

from tests.support import SUM, SUM_CASES, judge_json, long, require, results_of, verdicts, write

SETTINGS = "files: {input: sum.in, output: sum.out}\nlimits: {time: 10, output: 1}\n"
TOTAL = "total = sum(map(int, open('sum.in').read().split()))\n"
NEVER_CLOSES = TOTAL + "file = open('sum.out', 'w'); print(total, file=file)\n"
SOLUTIONS = {
    "streams.py": (SUM, "AC"),
    "never_closes.py": (NEVER_CLOSES, "AC"),
    "debugs_on_stdout.py": (NEVER_CLOSES + "print('some long debug text')", "AC"),
    "appends.py": (TOTAL + "print(total, file=open('sum.out', 'a'))", "AC"),
    "leaves_it_empty.py": (TOTAL + "open('sum.out', 'w'); print(total)", "WA"),
    "reopens.c": (
        '#include <stdio.h>\nint main() { int a, b; freopen("sum.in", "r+", stdin);'
        'freopen("sum.out", "w", stdout); scanf("%d%d", &a, &b); printf("%d\\n", a + b); }',
        "AC",
    ),
    "wrong_in_the_file.py": (TOTAL + "print(total); print(0, file=open('sum.out', 'w'))", "WA"),
    "other_name.py": (NEVER_CLOSES.replace("sum.out", "output.txt"), "WA"),
    "floods_the_file.py": (NEVER_CLOSES + "file.write(' ' * (2 << 20))", "OLE"),
    "floods_stdout.py": (NEVER_CLOSES + "print(' ' * (2 << 20))", "OLE"),
}


@pytest.mark.parametrize("flags", [[], long(["--cold"]), ["--sandbox"]])
def test_a_solution_may_use_the_files_or_the_streams(tmp_path, flags):
    require("gcc", *["bwrap"] * ("--sandbox" in flags))
    write(tmp_path, {"judge.yaml": SETTINGS, "cases/a.yaml": SUM_CASES})
    write(tmp_path / "solutions", {name: text for name, (text, _) in SOLUTIONS.items()})
    expected = {name: verdict for name, (_, verdict) in SOLUTIONS.items()}
    assert verdicts(judge_json(tmp_path, "-j", "1", *flags)[1]) == expected


@pytest.mark.parametrize("flags", [[], ["--sandbox"]])
def test_a_rightly_empty_file_is_the_output(tmp_path, flags):
    require(*(["bwrap"] if flags else []))
    files = {"judge.yaml": SETTINGS, "cases/1.in": "0", "cases/1.out": ""}
    write(tmp_path, {**files, "solutions/a.py": "print('debug'); open('sum.out', 'w')"})
    assert verdicts(judge_json(tmp_path, *flags)[1]) == {"a.py": "AC"}


def test_a_change_of_names_is_not_served_from_the_cache(tmp_path):
    files = {"judge.yaml": SETTINGS, "cases/a.yaml": SUM_CASES, "solutions/a.py": NEVER_CLOSES}
    assert verdicts(judge_json(write(tmp_path, files))[1]) == {"a.py": "AC"}
    write(tmp_path, {"judge.yaml": SETTINGS.replace("sum.out", "other.out")})
    assert results_of(judge_json(tmp_path)[1], "a.py")[0]["verdict"] == "WA"


@pytest.mark.long
def test_the_sandbox_has_room_for_large_files(tmp_path):
    require("bwrap")
    files = {"judge.yaml": SETTINGS.replace("output: 1}", "output: 100}")}
    files |= {"solutions/copy_it.py": "import shutil; shutil.copy('sum.in', 'sum.out')"}
    files |= dict.fromkeys(["cases/1.in", "cases/1.out"], "123456789\n" * 9_000_000)
    assert verdicts(judge_json(write(tmp_path, files), "--sandbox")[1]) == {"copy_it.py": "AC"}
