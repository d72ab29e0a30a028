"""A missing file, header or module gets a remedy, and following that remedy cures it."""

import re

import pytest

from cpjudge.blob import Blob
from cpjudge.execution.hints import for_missing_code, for_missing_file
from cpjudge.execution.languages import built_in_languages
from cpjudge.model import Execution, NamedFiles, Program
from tests.support import SUM, judge, judge_json, long, require, write

SAMPLE = {"cases/1.in": "1 2\n", "cases/1.out": "3\n"}
LANGUAGES = {each.name: each for each in built_in_languages()}
C = "#include <stdio.h>\nint main() { int a = 0, b = 0; %s }"
JAVA = "%s public class A { public static void main(String[] x) throws Exception { %s } }"
GO = 'package main\nimport ("fmt"; "%s")\nfunc main() { %s }'
PERL = "languages: {perl: {extensions: [.pl], run: 'perl {source}'}}\n"
READS = "print(sum(map(int, open('input.txt').read().split())))"
OPENERS = [
    ("python3", "a.py", READS),
    ("python3", "a.py", SUM.replace("))\n", "), file=open('output.txt', 'w'))")),
    ("python3", "a.py", "t = 'sum'; open(t + '.in').read(); open(t + '.out', 'w').write('3')"),
    ("pypy3", "a.pypy", READS),
    ("gcc", "a.c", C % 'fscanf(fopen("input.txt", "r"), "%d%d", &a, &b); printf("%d", a + b);'),
    (
        "gcc",
        "a.c",
        C % 'freopen("x.in", "r", stdin); freopen("x.out", "w", stdout); scanf("%d%d", &a, &b);'
        'printf("%d", a + b);',
    ),
    (
        "g++",
        "a.cpp",
        "#include <fstream>\n"
        + C % 'std::ifstream in("in.txt"); in >> a >> b; printf("%d", a + b);',
    ),
    ("javac", "A.java", JAVA % ("", 'new java.io.FileReader("input.txt"); System.out.print(3);')),
    long(
        "javac",
        "A.java",
        JAVA % ("import java.nio.file.*;", 'Files.size(Paths.get("in")); System.out.print(3);'),
    ),
    ("node", "a.js", "require('fs').readFileSync('./input.txt'); console.log(3)"),
    (
        "mcs",
        "a.cs",
        'class A { static void Main() { System.IO.File.ReadAllText("input.txt"); '
        "System.Console.Write(3); } }",
    ),
    ("rustc", "a.rs", 'fn main() { std::fs::read("input.txt").unwrap(); print!("3") }'),
    (
        "go",
        "a.go",
        GO % ("os", 'f, _ := os.Open("in.txt"); a := 0; fmt.Fscan(f, &a); fmt.Print(a*3)'),
    ),
    long(
        "go", "a.go", GO % ("os", 'if _, e := os.Open("in"); e != nil { panic(e) }; fmt.Print(3)')
    ),
    long("kotlinc", "a.kt", 'fun main() { java.io.File("input.txt").readText(); print(3) }'),
    ("perl", "a.pl", 'open(F, "<input.txt") or die $!; print 3;'),
    ("perl", "a.pl", 'open(F, "<", "input.txt"); print <F> * 3;'),
]


def message_of(folder, *options, **keywords):
    (solution,) = judge_json(folder, *options, **keywords)[1]["solutions"]
    return solution["results"][0]["message"]


@pytest.mark.parametrize(("tool", "name", "source"), OPENERS)
def test_the_files_setting_that_is_named_cures_the_solution(tmp_path, tool, name, source):
    require(tool)
    write(tmp_path, SAMPLE | {"judge.yaml": PERL, f"solutions/{name}": source})
    setting = re.search(r"judge.yaml needs:\n(.*)", message_of(tmp_path))[1]
    assert judge(write(tmp_path, {"judge.yaml": PERL + setting})).returncode == 0


def hint(source, stdout_bytes=1, status=0, stderr=b"", given=(), flags=()):
    language = LANGUAGES["cpp"]._replace(flags=flags)
    program = Program("a.cpp", language, (("a.cpp", source.encode()),), ("a.cpp",))
    run = Execution(status, "", 0, 0, 0, False, Blob(), stdout_bytes, stderr)
    return for_missing_file(program, NamedFiles(*given), run)


REOPENS = 'freopen("a.in", "r", stdin); freopen("a.out", "w", stdout);'


@pytest.mark.parametrize(
    "source",
    [
        f"// {REOPENS}",
        f"/*\n{REOPENS}\n*/",
        f"#ifndef ONLINE_JUDGE\n{REOPENS}\n#endif",
        f"#ifdef LOCAL\n#ifndef X\nint x;\n#endif\n{REOPENS}\n#endif",
        f"#ifdef ONLINE_JUDGE\nint x;\n#else\n{REOPENS}\n#endif",
        f"#if defined(LOCAL)\n{REOPENS}\n#endif",
        f'if (fopen("a.in", "r")) {{ {REOPENS} }}',
        'if (fopen(TASK ".inp", "r") != NULL) freopen(TASK ".inp", "r", stdin);',
        'puts("a.txt");',
        "int open = 0;",
    ],
)
def test_files_that_are_never_opened_get_no_hint(source):
    assert [hint(source), hint(source, 0), hint(source, 0, status=-11)] == ["", "", ""]


def test_a_file_that_would_have_raised_an_error_was_not_opened():
    assert hint('if debug: sys.stdin = open("input.txt")') == ""


def test_a_block_counts_if_the_preprocessor_keeps_it():
    assert "{input: a.in, output: a.out}" in hint(f"#ifndef LOCAL\n{REOPENS}\n#endif")
    assert "files:" in hint(f"#ifdef LOCAL\n{REOPENS}\n#endif", flags=("-DLOCAL",))


def test_files_that_are_given_are_not_asked_for():
    assert hint(REOPENS, given=("a.in", "a.out")) == ""
    assert hint(REOPENS, 0, given=("a.in", "a.out")).startswith("Nothing was written to a.out")
    assert "{input: a.in, output: a.out}" in hint(REOPENS, given=("b.in", "b.out"))


def test_a_name_that_the_setting_cannot_give_is_not_offered():
    assert "Use stdin and stdout" in hint('freopen("C:/me/input.txt", "r", stdin);')
    assert "{input: NAME" in hint('freopen((s + ".in").c_str(), "r", stdin);', 0)
    assert "{input: NAME" in hint('freopen((s + ".in").c_str(), "r", stdin);', 0, status=-11)


@pytest.mark.parametrize(
    "said",
    [
        "a.rb:1:in `read': No such file or directory @ rb_sysopen - in.txt (Errno::ENOENT)",
        "EInOutError: File not found",
    ],
)
def test_a_users_own_language_gets_the_hint(said):
    assert "{input: in.txt}" in hint("'in.txt'", status=1, stderr=said.encode())


@pytest.mark.parametrize(("tool", "language"), [("gcc", "c"), ("g++", "cpp")])
def test_both_remedies_for_a_missing_header_work(tmp_path, tool, language):
    require(tool)
    source = "#include <my/three.h>\n" + C % 'printf("%d", THREE);'
    write(
        tmp_path, SAMPLE | {f"solutions/a.{language}": source, "DIR/my/three.h": "#define THREE 3"}
    )
    flag, setting = re.search(r"with (-I DIR), .*judge.yaml:\n(.*)", message_of(tmp_path)).groups()
    assert judge(tmp_path, *flag.split()).returncode == 0
    assert judge(write(tmp_path, {"judge.yaml": setting})).returncode == 0


def test_a_header_gets_no_remedy_that_the_build_would_ignore():
    log = b"a.c:1:10: fatal error: 'x.h' file not found"
    assert "If you have x.h," in for_missing_code(LANGUAGES["c"], log)
    assert for_missing_code(LANGUAGES["c"]._replace(build=("cc", "{source}")), log) == ""


def test_a_checker_with_a_missing_header_gets_the_remedy(tmp_path):
    require("gcc")
    files = {"judge.yaml": "checker: check.c", "check.c": '#include "x.h"', "solutions/a.py": SUM}
    assert "-I DIR" in judge(write(tmp_path, SAMPLE | files)).stdout


JAVA_LIB = "public class Lib { public static int n = 3; }"
# A tool, a source with its text, words of the remedy, and the files that follow the remedy.
IMPORTERS = [
    ("python3", "a.py", "import lib", "lib.py beside", {"lib.py": "print(3)"}),
    ("pypy3", "a.pypy", "import lib", "lib.py beside", {"lib.py": "print(3)"}),
    ("node", "a.js", "require('./lib')", "Put it there", {"lib.js": "console.log(3)"}),
    ("node", "a.js", "require('lib')", "npm", {"node_modules/lib/index.js": "console.log(3)"}),
    ("node", "a.mjs", "import 'lib'", "npm", {"node_modules/lib/index.js": "console.log(3)"}),
    (
        "rustc",
        "a.rs",
        "mod lib; fn main() { lib::f() }",
        "lib.rs beside",
        {"lib.rs": 'pub fn f() { print!("3") }'},
    ),
    (
        "rustc",
        "a.rs",
        "use lib::f; fn main() { f() }",
        "`mod lib;`",
        {"lib.rs": 'pub fn f() { print!("3") }', "a.rs": "mod lib; use lib::f; fn main() { f() }"},
    ),
    (
        "javac",
        "A.java",
        JAVA % ("import my.Lib;", "System.out.print(Lib.n);"),
        "If my is",
        {"my/Lib.java": f"package my; {JAVA_LIB}"},
    ),
    long(
        "javac",
        "A.java",
        JAVA % ("", "System.out.print(Lib.n);"),
        "If Lib is",
        {"Lib.java": JAVA_LIB},
    ),
    (
        "mcs",
        "a.cs",
        "using My; class A { static void Main() { System.Console.Write(Lib.n); } }",
        "If My is",
        {"Lib.cs": f"namespace My {{ {JAVA_LIB} }}"},
    ),
    (
        "go",
        "a.go",
        GO % ("example.com/me/lib", "fmt.Print(lib.N)"),
        '"solution/lib"',
        {"lib/n.go": "package lib\nconst N = 3", "a.go": GO % ("solution/lib", "fmt.Print(lib.N)")},
    ),
    long(
        "kotlinc",
        "a.kt",
        "import my.n\nfun main() = print(n)",
        "If my is",
        {"n.kt": "package my\nval n = 3"},
    ),
]


@pytest.mark.parametrize(("tool", "name", "source", "words", "cure"), IMPORTERS)
def test_a_missing_module_is_told_what_cures_it(tmp_path, tool, name, source, words, cure):
    require(tool)
    write(tmp_path, SAMPLE | {"judge.yaml": "", f"mine/{name}": source})
    message = message_of(tmp_path, f"mine/{name}")
    assert words in message and "-I" not in message and "files:" not in message
    write(tmp_path / "mine", cure)
    done = judge(
        tmp_path, "mine" if "folder that" in message or "that folder" in message else f"mine/{name}"
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_pythonpath_supplies_a_module(tmp_path):
    write(tmp_path, SAMPLE | {"solutions/a.py": "import lib", "own/lib.py": "print(3)"})
    assert "PYTHONPATH" in message_of(tmp_path)
    assert judge(tmp_path, env={"PYTHONPATH": str(tmp_path / "own")}).returncode == 0


def test_a_references_remedy_follows_its_error(tmp_path):
    write(tmp_path, {"1.in": "1", "1.out": "1", "a.py": "print(1)", "b.py": "open('input.txt')"})
    error, *remedy = judge(tmp_path, "stress", "a.py", "--reference", "b.py").stderr.splitlines()
    assert error.endswith("(RE: exit code 1), so it gives no answers.")
    assert remedy[-1] == "files: {input: input.txt}"
