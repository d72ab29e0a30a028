"""The HTML, JUnit and CSV reports, with markup and formulas in names and outputs."""

import csv
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpjudge.report.checks import Check, Suite
from cpjudge.report.document import Card, Document
from cpjudge.report.formats import junit
from cpjudge.report.formats.csv import inert
from tests.support import SUM, SUM_CASES, judge, require, write

MARKUP = "<img src=x>$x$&amp;Σ題.py"
FORMULA = "=1+1;@SUM(A1).py"
PRINTED = "<script>document.title='taken'</script>"
RUDE = (
    f"import os\nfor fd in 1, 2:\n    os.write(fd, {PRINTED.encode()!r} + b' ]]> \\0\\x1b\\xff')\n"
)
FILES = {
    "judge.yaml": 'name: "</title><h6>"\ninput:\n  - n: int 1..40\n    m: int 1..9\n',
    "cases/c.yaml": SUM_CASES,
    f"solutions/{MARKUP}": f"# judge: reference\n{SUM}",
    f"solutions/{FORMULA}": RUDE,
    "solutions/broken.py": "def (\n",
    "solutions/foreseen.py": "# judge: expect WA\nprint(3)\n",
    "solutions/lucky.py": f"# judge: expect WA\n{SUM}",
}


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], {}
        self._inside = ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self._inside = tag
        self.links += [value for name, value in attrs if name.endswith(("href", "src"))]

    def handle_endtag(self, tag):
        self._inside = ""

    def handle_data(self, data):
        self.texts.setdefault(self._inside, []).append(data.strip())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("reports"), FILES)
    assert judge(folder, "--html", "run.html", "--junit", "run.xml", "--csv", "run.csv").returncode
    return folder


def in_chromium(path):
    """The page as the browser built it. No host resolves, so it is offline."""
    require("chromium")
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={path}.profile"]
    command = ["chromium", *flags, path.as_uri()]
    page = Page(subprocess.run(command, capture_output=True, check=True).stdout.decode())
    assert not page.tags & {"script", "img", "h6"}
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert page.texts["title"][0].startswith("</title><h6>: judge ")
    return page


def test_the_run_page_shows_markup_as_text_and_marks_the_difference(folder):
    page = in_chromium(folder / "run.html")
    assert {MARKUP, FORMULA, "c/small", "c/large"} <= set(page.texts["th"])
    assert page.texts["mark"][:2] == ["3", PRINTED]
    assert r"]]> \x00\x1b\xff" in page.texts[""]


def test_the_bench_page_keeps_names_as_text_in_its_charts(folder):
    reports = "--html", "bench.html", "--junit", "bench.xml"
    assert judge(folder, "bench", "--scale", "--seconds", "0.3", *reports).returncode == 1
    page = in_chromium(folder / "bench.html")
    assert {"limit 2 s", "limit 256 MiB", "bound"} <= set(page.texts["text"])
    assert any(text.startswith("<img src=") and "Σ題" in text for text in page.texts["text"])
    assert PRINTED in page.texts["mark"]
    assert ElementTree.parse(folder / "bench.xml").getroot().get("failures") == "2"


def test_the_stress_reports_hold_the_find(folder):
    reports = "--html", "stress.html", "--junit", "stress.xml"
    done = judge(folder, "stress", FORMULA, "lucky", "--no-save", "--rounds", "5", *reports)
    assert done.returncode == 1
    page = Page((folder / "stress.html").read_text())
    assert (page.texts["mark"], "script" in page.tags) == (["2", PRINTED], False)
    tests = ElementTree.parse(folder / "stress.xml").iter("testcase")
    failed = {test.get("name"): test.find("failure") is not None for test in tests}
    assert failed == {FORMULA: True, "lucky.py": False}


def test_a_dispute_and_a_lone_input_have_pages(tmp_path):
    solutions = {"solutions/a.py": "print(1, 7)", "solutions/b.py": "print(1, 8)"}
    write(tmp_path, {"cases/c.yaml": "- {input: 1}\n", **solutions})
    judge(tmp_path, "--html", "run.html")
    assert Page((tmp_path / "run.html").read_text()).texts["mark"] == ["7", "8"]
    shown = judge(tmp_path, "--input", "-", "--html", "-", stdin="5\n").stdout
    assert {"1 7", "1 8"} <= set(Page(shown).texts["span"])


def test_every_format_shows_what_caused_a_crash_and_how_to_replay_it(tmp_path):
    source = "import sys\nsys.exit('noise\\n' * 50 + 'panic: the cause\\n' + 'frame\\n' * 50)"
    write(tmp_path, {"cases/c.yaml": SUM_CASES, "solutions/a.py": source})
    done = judge(tmp_path, "--html", "run.html", "--junit", "run.xml")
    for text in (done.stdout, *(path.read_text() for path in tmp_path.glob("run.*"))):
        assert "panic: the cause" in text and "noise" not in text
        assert "a.py --case c/small" in text


def test_each_failure_in_the_grid_leads_to_a_card(folder):
    page = (folder / "run.html").read_text()
    targets = {link[1:] for link in Page(page).links if link.startswith("#")}
    assert len(targets) == 4 and all(f'id="{target}"' in page for target in targets)
    assert "on c/large, as expected" in page


def test_a_verbose_page_has_one_card_for_each_result(tmp_path):
    cases = "".join(f"- {{name: n{n}, input: {n} 1, output: {n + 1}}}\n" for n in range(4))
    write(tmp_path, {"cases/c.yaml": cases, "solutions/a.py": "print(0)"})
    judge(tmp_path, "-v", "--html", "run.html")
    page = (tmp_path / "run.html").read_text()
    targets = {link[1:] for link in Page(page).links if link.startswith("#")}
    assert [page.count(f'id="{target}"') for target in targets] == [1] * 4
    assert page.count("<details") == 4


def test_junit_fails_exactly_what_is_not_as_expected(folder):
    root = ElementTree.parse(folder / "run.xml").getroot()
    failures = {suite.get("name"): int(suite.get("failures")) for suite in root}
    assert failures == {MARKUP: 0, FORMULA: 2, "broken.py": 2, "foreseen.py": 0, "lucky.py": 1}
    assert (root.get("tests"), root.get("failures"), root.get("errors")) == ("11", "5", "0")
    assert any(PRINTED + r" ]]> \x00\x1b\xff" in one.text for one in root.iter("failure"))


def test_junit_calls_the_judges_own_failure_an_error(tmp_path):
    checker = {"judge.yaml": "checker: check.py\n", "check.py": "1 / 0\n"}
    write(tmp_path, {"cases/c.yaml": SUM_CASES, "solutions/a.py": SUM, **checker})
    root = ElementTree.fromstring(judge(tmp_path, "--junit", "-").stdout)
    assert (root.get("failures"), root.get("errors")) == ("0", "2")


@given(st.text(st.characters(exclude_categories=())))
def test_junit_is_valid_for_any_text(text):
    states, card = ("passed", "failure", "skipped"), Card(text, [text])
    suite = Suite(text, [Check(text, state, "WA", text, card=card) for state in states])
    document = Document(text, 1, [], dict, suites=lambda: [suite])
    assert len(ElementTree.fromstring(junit.render(document).encode())[0]) == 3


def test_csv_has_a_row_for_each_solution(folder):
    with open(folder / "run.csv", encoding="utf-8", newline="") as file:
        rows = {row["solution"]: row for row in csv.DictReader(file)}
    assert set(rows) == {MARKUP, "'=1+1;'@SUM(A1).py", "broken.py", "foreseen.py", "lucky.py"}
    columns = "verdict", "as_expected", "passed", "cases", "failed_case", "case:c/small"
    assert [rows["foreseen.py"][name] for name in columns] == [
        "WA",
        "yes",
        "1",
        "2",
        "c/large",
        "AC",
    ]
    assert (rows["broken.py"]["cpu_s"], rows["lucky.py"]["as_expected"]) == ("", "no")


@given(st.text("=+-@\uff1d;\"' \t\r\na1"))
def test_no_cell_can_start_a_formula_even_if_split_at_semicolons(text):
    for cell in inert(text).split(";"):
        assert not cell.lstrip(' "').startswith(tuple("=+-@\uff1d\t\r\n"))
