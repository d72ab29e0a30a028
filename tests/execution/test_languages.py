"""Every language, on its real toolchain."""

import os
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from cpjudge.execution import languages
from cpjudge.execution.languages import built_in_languages
from cpjudge.execution.sources import load_program
from cpjudge.execution.toolchains import MissingToolError, find_toolchain
from tests.execution.breadth import quick_only
from tests.support import (
    SUM,
    SUM_CASES,
    judge,
    judge_json,
    long,
    require,
    results_of,
    verdicts,
    write,
)

MOODS = Path(__file__).with_name("moods")
# The tools, the program in moods/, and the extension that selects the language.
LANGUAGES = {
    "python": (["python3"], "moods.py", ".py"),
    "pypy": (["pypy3"], "moods.py", ".pypy"),
    "c": (["gcc"], "moods.c", ".c"),
    "cpp": (["g++"], "moods.c", ".cpp"),
    "java": (["javac", "java"], "Moods.java", ".java"),
    "javascript": (["node"], "moods.js", ".js"),
    "csharp": (["mcs", "mono"], "Moods.cs", ".cs"),
    "rust": (["rustc"], "moods.rs", ".rs"),
    "go": (["go"], "moods.go", ".go"),
    "kotlin": (["kotlinc", "java"], "moods.kt", ".kt"),
}
MOOD_NAMES = ["AC", "WA", "RE", "TLE", "MLE", "OLE"]
C_SUM = '#include <stdio.h>\nint main(){int a,b;scanf("%d%d",&a,&b);printf("%d\\n",a+b+EXTRA);}\n'


def problem(folder, files):
    return write(folder, {"cases/sum.yaml": SUM_CASES, **files})


@pytest.mark.parametrize(
    ("language", "place", "moods"),
    [
        *((language, "plain", ["AC", "RE"]) for language in LANGUAGES if language != "c"),
        ("c", "sandbox", MOOD_NAMES),
        *(long(language, "plain", MOOD_NAMES) for language in LANGUAGES),
        *(long(language, "sandbox", MOOD_NAMES) for language in LANGUAGES if language != "c"),
    ],
)
def test_each_language_earns_each_verdict_under_an_awkward_path(tmp_path, language, place, moods):
    tools, source, extension = LANGUAGES[language]
    options = ["--sandbox"] if place == "sandbox" else []
    require(*tools, *(["bwrap"] if options else []))
    if moods != MOOD_NAMES:  # A crash before the first success would build an empty program too.
        options += ["-j", "1"]
    name = f"it's a (1), $x_Σ_test{extension}"
    cases = "".join(f"- {{name: {mood}, input: {mood}, output: 22}}\n" for mood in moods)
    folder = write(
        tmp_path / "my problem, é",
        {
            "judge.yaml": "limits: {time: 1, output: 8}\n",
            "cases/moods.yaml": cases,
            f"solutions/{name}": (MOODS / source).read_bytes(),
        },
    )
    scratch = tmp_path / "temporary files"
    scratch.mkdir()
    _, document = judge_json(folder, *options, env={"TMPDIR": str(scratch)})
    results = results_of(document, name)
    assert [result["verdict"] for result in results] == moods, results
    assert not list(scratch.iterdir())


@pytest.mark.long
def test_the_languages_command_tests_each_toolchain(tmp_path):
    require(*(tool for tools, _, _ in LANGUAGES.values() for tool in tools))
    status, document = judge_json(problem(tmp_path, {}), "languages")
    assert status == 0
    assert {
        language["name"]: language["state"] for language in document["languages"]
    } == dict.fromkeys(LANGUAGES, "ok")
    assert all(any(map(str.isdigit, language["version"])) for language in document["languages"])


def test_the_table_reads_the_same_from_the_cache_and_without_libyaml(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    read_table = languages._read_table.__wrapped__
    as_installed = read_table()
    assert read_table() == as_installed
    (kept,) = tmp_path.glob("cpjudge/languages/*")
    kept.write_bytes(kept.read_bytes()[:-9])
    monkeypatch.delattr(yaml, "CBaseLoader", raising=False)
    assert read_table() == as_installed


def test_the_languages_command_tells_missing_from_broken(tmp_path):
    require("gcc")
    settings = "languages:\n  go: {compiler: no-such-go}\n  c: {flags: [--no-such-flag]}\n"
    done = judge(problem(tmp_path, {"judge.yaml": settings}), "languages", "go", "c")
    assert done.returncode == 1
    assert "no-such-go is not installed; try: apt install golang-go" in done.stdout
    assert "broken" in done.stdout
    assert "--no-such-flag" in done.stdout


def test_a_missing_toolchain_fails_only_a_named_or_lone_solution(tmp_path):
    settings = "languages:\n  go: {compiler: no-such-go}\n"
    problem(tmp_path, {"judge.yaml": settings, "solutions/a.go": "", "solutions/b.py": SUM})
    status, document = judge_json(tmp_path)
    assert (status, verdicts(document)) == (0, {"a.go": "SKIPPED", "b.py": "AC"})
    assert "apt install" in judge(tmp_path).stdout
    assert judge(tmp_path, "a", "b").returncode == 1
    (tmp_path / "solutions/b.py").unlink()
    assert judge(tmp_path).returncode == 1


def test_a_shim_with_nothing_behind_it_is_a_missing_toolchain(tmp_path):
    problem(tmp_path, {"shims/node": "#!/bin/sh\nexit 127\n", "solutions/a.js": ""})
    (tmp_path / "shims/node").chmod(0o755)
    _, document = judge_json(tmp_path, env={"PATH": f"{tmp_path}/shims:{os.environ['PATH']}"})
    assert verdicts(document) == {"a.js": "SKIPPED"}


def test_a_broken_toolchain_is_not_the_solutions_fault(tmp_path):
    require("gcc")
    settings = "languages:\n  c: {flags: [--no-such-flag]}\n"
    status, document = judge_json(
        problem(tmp_path, {"judge.yaml": settings, "solutions/a.c": C_SUM})
    )
    assert (status, verdicts(document)) == (2, {"a.c": "JE"})


def test_flags_and_include_paths_come_from_the_settings(tmp_path):
    require("gcc", "bwrap")
    files = {
        "judge.yaml": "languages:\n  c: {flags: [-DFROM_FLAG=5], include: [library]}\n",
        "library/extra.h": "#define EXTRA (FROM_FLAG - 5)\n",
        "solutions/a.c": "#include <extra.h>\n" + C_SUM,
    }
    assert judge(problem(tmp_path, files)).returncode == 0
    assert judge(tmp_path, "--sandbox").returncode == 0


def test_a_language_can_be_added_and_given_more_time(tmp_path):
    settings = (
        "limits: {time: 100ms}\nlanguages:\n"
        "  shell: {extensions: [.sh], run: 'sh {source}'}\n  python: {time_factor: 30}\n"
    )
    slow = "import time\nwhile time.process_time() < 0.2: pass\n" + SUM
    files = {"solutions/a.sh": "read a b; echo $((a + b))\n", "solutions/slow.py": slow}
    done = judge(problem(tmp_path, {"judge.yaml": settings, **files}))
    assert done.returncode == 0, done.stdout
    assert "/3 s" in done.stdout


FOLDERS = {
    "python3": {
        "main.py": "from parts.add import run\nrun()\n",
        "parts/add.py": f"def run(): {SUM}",
    },
    "gcc": {
        "start.c": '#include "parts/zero.h"\n#define EXTRA (zero() + none)\n#include "none.c"\n'
        + C_SUM,
        "none.c": "int none = 0;\n",
        "parts/zero.h": "int zero(void);\n",
        "parts/zero.c": "int zero(void) { return 0; }\n",
    },
    "javac": {
        "Start.java": "import parts.Add; public class Start { public static void main(String[] a) {"
        "var in = new java.util.Scanner(System.in); Add.show(in.nextInt(), in.nextInt()); } }",
        "parts/Add.java": "package parts; public class Add { public static void show(int a, int b)"
        "{ System.out.println(a + b); } }",
    },
    "node": {
        "index.js": "console.log(require('./add')(require('fs').readFileSync(0, 'utf8')));",
        "add.js": "module.exports = (text) => text.split(' ').reduce((a, b) => +a + +b);",
    },
    "rustc": {
        "main.rs": "mod add;\nfn main() { let mut s = String::new(); "
        'std::io::stdin().read_line(&mut s).unwrap(); println!("{}", add::all(&s)); }',
        "add.rs": "pub fn all(s: &str) -> i32 "
        "{ s.split_whitespace().map(|w| w.parse::<i32>().unwrap()).sum() }",
    },
    "go": {
        "main.go": 'package main\nimport "fmt"\n'
        "func main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(add(a, b)) }\n",
        "add.go": "package main\nfunc add(a, b int) int { return a + b }\n",
    },
}


@pytest.mark.parametrize("tool", quick_only(FOLDERS, "python3", "gcc", "node"))
def test_a_solution_may_be_a_folder(tmp_path, tool):
    require(tool)
    write(problem(tmp_path, {}) / "solutions/several", FOLDERS[tool])
    _, document = judge_json(tmp_path)
    assert verdicts(document) == {"several": "AC"}, document


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", long("utf-16-be"), long("utf-32")])
def test_source_saved_in_another_encoding_is_judged(tmp_path, codec):
    require("gcc")
    sources = {"a.c": "#define EXTRA 0\n" + C_SUM, "a.py": SUM}
    write(tmp_path / "solutions", {name: text.encode(codec) for name, text in sources.items()})
    assert verdicts(judge_json(problem(tmp_path, {}))[1]) == {"a.c": "AC", "a.py": "AC"}


def test_a_byte_order_mark_is_dropped_from_sources_only(tmp_path):
    files = {"main.py": "\ufeffimport part", "part.py": "\ufeffx = 1", "data": "\ufeff1"}
    program = load_program(write(tmp_path, files), built_in_languages())
    texts = {name: text.decode() for name, text in program.files}
    assert texts == {"main.py": "import part", "part.py": "x = 1", "data": "\ufeff1"}
    assert not program.needs_copy


@pytest.mark.parametrize("kind", ["module", "commonjs"])
def test_a_package_json_above_a_script_changes_nothing(tmp_path, kind):
    require("node")
    rest = "\nconsole.log(fs.readFileSync(0, 'utf8').split(' ').reduce((a, b) => +a + +b));"
    files = {
        "package.json": f'{{"type": "{kind}"}}',
        "solutions/a.js": "const fs = require('fs');" + rest,
        "solutions/b.js": "import fs from 'fs';" + rest,
    }
    assert verdicts(judge_json(problem(tmp_path, files))[1]) == {"a.js": "AC", "b.js": "AC"}


LINKED = {
    "a.js": ("console.log(require('./b.js'))", "b.js", "module.exports = 3"),
    "a.py": ("import b\nprint(b.x)", "b.py", "x = 3"),
}


@pytest.mark.parametrize("name", LINKED)
def test_a_linked_script_finds_the_neighbours_of_its_target(tmp_path, name):
    require("node")
    script, neighbour, module = LINKED[name]
    files = {f"far/{name}": script, f"far/{neighbour}": module, "solutions/.keep": ""}
    write(tmp_path, {**files, "cases/a.yaml": "{input: x, output: 3}"})
    (tmp_path / "solutions" / name).symlink_to(f"../far/{name}")
    assert verdicts(judge_json(tmp_path)[1]) == {name: "AC"}
    write(tmp_path, {f"far/{neighbour}": module.replace("3", "4")})
    assert verdicts(judge_json(tmp_path)[1]) == {name: "WA"}


GARBAGE = {
    "a.js": "const rows = [];\nfor (let round = 0; round < 6; round++)\n"
    "  for (let i = 0; i < 1000; i++) rows[i] = new Array(10000).fill(round);\nconsole.log(3);",
    "A.java": "class A { public static void main(String[] a) { long[][] rows = new long[1900][];\n"
    "for (int i = 0; i < 4 * 1900; i++) rows[i % 1900] = new long[10000];\n"
    "System.out.println(3); } }",
}


@pytest.mark.parametrize("name", quick_only(GARBAGE, "a.js"))
def test_garbage_that_fills_the_heap_is_not_an_mle(tmp_path, name):
    require("node", "javac")
    write(tmp_path, {"cases/a.yaml": "{input: x, output: 3}", f"solutions/{name}": GARBAGE[name]})
    assert verdicts(judge_json(tmp_path, "--time-limit", "30")[1]) == {name: "AC"}


def test_debug_flags_reach_python(tmp_path):
    settings = "languages: {python: {debug_flags: [-X, dev]}}"
    source = f"import sys\nassert not sys.flags.dev_mode\n{SUM}"
    problem(tmp_path, {"judge.yaml": settings, "solutions/a.py": source})
    assert verdicts(judge_json(tmp_path)[1]) == {"a.py": "AC"}
    assert verdicts(judge_json(tmp_path, "--debug")[1]) == {"a.py": "RE"}


def test_debug_shows_the_sanitizers_report(tmp_path):
    require("gcc")
    overrun = "#include <stdlib.h>\n#define EXTRA (((volatile char *)malloc(a))[a + 1] & 0)\n"
    files = {"solutions/over.c": overrun + C_SUM, "solutions/fine.c": "#define EXTRA 0\n" + C_SUM}
    assert judge(problem(tmp_path, files)).returncode == 0
    assert verdicts(judge_json(tmp_path, "--debug")[1]) == {"fine.c": "AC", "over.c": "RE"}
    shown = judge(tmp_path, "--debug").stdout
    assert "heap-buffer-overflow" in shown
    assert "over.c:4" in shown


def test_a_compilers_bad_bytes_are_escaped(tmp_path):
    require("gcc")
    done = judge(problem(tmp_path, {"solutions/a.c": b"#error \xff\x1b[2J\n"}))
    assert done.returncode == 1
    assert "CE" in done.stdout
    assert "\x1b" not in done.stdout


def test_python_is_the_one_on_the_path_for_the_installed_command(tmp_path):
    require("/usr/bin/python3")
    tools = tmp_path / "tools"
    tools.mkdir()
    os.symlink("/usr/bin/python3", tools / "python3")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(tools))
        toolchain = find_toolchain(built_in_languages()[0])
        assert toolchain.paths == {"python3": shutil.which("python3")}
    assert toolchain.can_fork


@pytest.mark.long
def test_a_go_module_above_the_problem_is_not_obeyed(tmp_path):
    require("go")
    source = (
        'package main\nimport "fmt"\nfunc add[T int](a, b T) T { return a + b }\n'
        "func main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(add(a, b)) }\n"
    )
    problem(tmp_path, {"go.mod": "junk", "go.work": "junk", "solutions/a.go": source})
    assert verdicts(judge_json(tmp_path)[1]) == {"a.go": "AC"}


@pytest.mark.parametrize(
    ("variable", "local", "chosen"),
    [("", None, "3.11.2"), ("", "3.12\n", "3.12.10"), ("3.12.9:3.11.2", "3.11\n", "3.12.9")],
)
def test_a_pyenv_shim_is_not_started(tmp_path, monkeypatch, variable, local, chosen):
    shim = tmp_path / "pyenv/shims/python3"
    files = {"pyenv/shims/python3": "#!/bin/sh\nPYENV_ROOT=here\nexit 127\n", "a/b/keep": ""}
    problem(tmp_path, files | {"pyenv/version": "3.11.2\n"})
    shim.chmod(0o755)
    for version in ("3.11.2", "3.12.9", "3.12.10", "3.12-dev", "3.120.1"):
        (tmp_path / "pyenv/versions" / version / "bin").mkdir(parents=True)
        (tmp_path / "pyenv/versions" / version / "bin/python3").symlink_to(sys.executable)
    if local:
        (tmp_path / "a/.python-version").write_text(local)
    monkeypatch.chdir(tmp_path / "a/b")
    monkeypatch.setenv("PATH", str(shim.parent))
    monkeypatch.setenv("PYENV_VERSION", variable)
    monkeypatch.delenv("PYENV_DIR", raising=False)
    toolchain = find_toolchain(built_in_languages()[0])
    assert toolchain.paths == {"python3": f"{tmp_path}/pyenv/versions/{chosen}/bin/python3"}
    assert toolchain.can_fork
    monkeypatch.setenv("PYENV_VERSION", "3.9")  # It is not installed, so the shim is asked.
    with pytest.raises(MissingToolError):
        find_toolchain(built_in_languages()[0])
