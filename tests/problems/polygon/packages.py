"""Small Polygon packages about adding two numbers, with programs that follow testlib's protocol."""

import zipfile

from tests.support import SUM

CHECKER = """\
import sys
sys.exit(open(sys.argv[2], "rb").read().split() != open(sys.argv[3], "rb").read().split())
"""
VALIDATOR = """\
import sys
most = 9 if sys.argv[-2:] == ["--group", "small"] else 99
numbers = list(map(int, input().split()))
sys.exit(0 if len(numbers) == 2 and all(1 <= n <= most for n in numbers) else 3)
"""
PROGRAMS = {
    "files/check.py": CHECKER,
    "files/valid.py": VALIDATOR,
    "files/gen.py": "import sys\nprint(*sys.argv[1:])\n",
    "files/many.py": "for n in (3, 4):\n    print(n, n, file=open(str(n), 'w'))\n",
    "solutions/main.py": SUM,
    "tests/01": "1 2\r\n",
    "tests/01.a": "3\r\n",
}
MANUAL = '<test method="manual" sample="true"/>'
TESTS = MANUAL + '<test method="generated" cmd="gen 40 &quot;2&quot;"/>'
SMALL_ONLY = "a, b = map(int, input().split())\nprint(a + b if a < 10 else 0)\n"


def source(path):
    kind = {"py": "python.3", "cpp": "cpp.g++17", "pas": "pas.fpc"}[path.rpartition(".")[2]]
    return f'<source path="{path}" type="{kind}"/>'


def package(files=None, tags=None, tests=TESTS, groups="", judging="", assets="", resources=""):
    """`tags` are by the names of further solutions."""
    files = PROGRAMS | (files or {})
    checker = "files/check.cpp" if "files/check.cpp" in files else "files/check.py"
    solutions = "".join(
        f'<solution tag="{tag}">{source(f"solutions/{name}")}</solution>\n'
        for name, tag in ({"main.py": "main"} | (tags or {})).items()
    )
    xml = f"""\
<?xml version="1.0" encoding="utf-8" standalone="no"?>
<problem revision="3" short-name="sum">
<names><name language="russian" value="Сумма"/><name language="english" value="The Sum"/></names>
<judging {judging}><testset name="tests">
<time-limit>500</time-limit>
<memory-limit>134217728</memory-limit>
<input-path-pattern>tests/%02d</input-path-pattern>
<answer-path-pattern>tests/%02d.a</answer-path-pattern>
<tests>{tests}</tests>
<groups>{groups}</groups>
</testset></judging>
<files><resources>{resources}</resources><executables>
<executable>{source("files/gen.py")}</executable><executable>{source("files/many.py")}</executable>
</executables></files>
<assets><checker type="testlib">{source(checker)}</checker>{assets}
<validators><validator>{source("files/valid.py")}</validator></validators>
<solutions>{solutions}</solutions></assets>
</problem>
"""
    return files | {"problem.xml": xml}


def edited(files, old, new):
    assert old in files["problem.xml"]
    return files | {"problem.xml": files["problem.xml"].replace(old, new)}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


INTERACTOR = f"<interactor>{source('files/play.py')}</interactor>"
SCORED = package(
    {"solutions/small.py": SMALL_ONLY, "solutions/large.py": SMALL_ONLY.replace("<", ">")},
    {"small.py": "wrong-answer", "large.py": "wrong-answer"},
    tests='<test method="manual" sample="true" group="small" points="10"/>'
    '<test cmd="gen 2 2" group="small" points="20"/>'
    '<test cmd="gen 40 2" group="large" points="30"/>'
    '<test cmd="gen 3 50" group="mixed" points="15"/>'
    '<test cmd="gen 50 3" group="mixed" points="25"/>',
    groups='<group name="small" points-policy="complete-group"/>'
    '<group name="large" points-policy="complete-group">'
    '<dependencies><dependency group="small"/></dependencies></group>'
    '<group name="mixed" points-policy="each-test"/>',
)
PERCENTAGES = package(
    {
        "files/check.py": "import sys\n"
        "said, answer = (open(path, 'rb').read().split() for path in sys.argv[2:])\n"
        "print('points', 100 if said == answer else 25, file=sys.stderr)\nsys.exit(7)\n",
        "solutions/small.py": SMALL_ONLY,
    },
    {"small.py": "rejected"},
    tests='<test method="manual" points="20"/><test cmd="gen 40 2" points="80"/>',
    judging='treat-points-from-checker-as-percent="true"',
)
INTERACTIVE = package(
    {
        "files/play.py": "import sys\nprint(open(sys.argv[1]).read().strip(), flush=True)\n"
        "open(sys.argv[2], 'wb').write(sys.stdin.buffer.readline())\n",
        "solutions/small.py": SMALL_ONLY,
    },
    {"small.py": "wrong-answer"},
    assets=INTERACTOR,
)
# The first run's sum comes back beside a zero, and the second run must keep it.
TWO_RUNS = package(
    {
        "files/play.py": "import sys\nprint(open(sys.argv[1]).read().strip(), flush=True)\n"
        "open(sys.argv[2], 'wb').write(sys.stdin.buffer.readline().strip() + b' 0\\n')\n",
        "solutions/once.py": "a, b = map(int, input().split())\nprint(a + b if b else 0)\n",
    },
    {"once.py": "wrong-answer"},
    judging='run-count="2"',
    assets=INTERACTOR,
)
