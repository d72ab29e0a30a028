import stat
import tempfile
import zipfile

import pytest

from cpjudge.errors import ProblemError
from cpjudge.problems import archive
from cpjudge.problems.load import load_problem
from tests.problems.kattis.packages import DATA, LEGACY


@pytest.fixture
def pack(tmp_path, monkeypatch):
    """Writes an archive. What the judge unpacks lands in `tmp_path/tmp`."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))

    def pack(files, links=(), name="sum.zip", method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / name, "w", method) as out:
            for member, target in dict(links).items():
                entry = zipfile.ZipInfo(member)
                entry.external_attr = (stat.S_IFLNK | 0o777) << 16
                out.writestr(entry, target)
            for member, text in files.items():
                out.writestr(member, text)
        return tmp_path / name

    return pack


@pytest.mark.parametrize(
    ("name", "top"), [("sum.zip", ""), ("sum.kpp", "sum/"), ("sum.zip", "sum\\")]
)
def test_an_archive_is_the_same_problem(pack, name, top):
    path = pack(
        {top + member: text for member, text in DATA.items()} | {"__MACOSX/x": ""}, name=name
    )
    problem = load_problem(path)
    assert (problem.name, problem.root) == ("sum", path)
    assert [case.answer.read() for case in problem.cases] == [b"3\n", b"42\n"]
    assert problem.cases[0].origin.path == path / "data/sample/1.in"
    assert problem.solutions[0].program.root is None


def test_links_inside_are_kept_and_hidden_files_are_not(pack, tmp_path):
    links = {"data/secret/2.in": "../sample/1.in", "data/secret/2.ans": "../sample/1.ans"}
    problem = load_problem(pack(LEGACY | {".judge-cache/x": "", ".timelimit": "3"}, links))
    assert (problem.cases[-1].input.read(), problem.limits.time_s) == (b"1 2\n", 3)
    assert not list(tmp_path.rglob(".judge-cache"))


def test_messages_name_places_in_the_archive(pack):
    with pytest.raises(ProblemError, match=r"sum\.zip/problem\.yaml:1: "):
        load_problem(pack(LEGACY | {"problem.yaml": "validation: x"}))
    (warning,) = load_problem(pack(LEGACY | {"problem.yaml": "zzz: 1"})).warnings
    assert "sum.zip/problem.yaml:1: " in warning


def test_nothing_is_written_or_read_outside(pack, tmp_path):
    (tmp_path / "private.h").write_text("mine")
    attempts = [
        ({"../../escaped": ""}, {}),
        ({"..\\..\\escaped": ""}, {}),
        ({f"{tmp_path}/escaped": ""}, {}),
        ({"door/escaped": ""}, {"door": str(tmp_path)}),
        ({}, {"door": str(tmp_path), "door/escaped": "problem.yaml"}),
        ({"data/secret/2.ans": ""}, {"data/secret/2.in": "../../../../private.h"}),
        ({}, {"here": ".", "up": "here/.."}),
        ({}, {"loop": "loop"}),
        ({"submissions/accepted/a.c": '#include "../../../../private.h"'}, {}),
    ]
    for files, links in attempts:
        with pytest.raises(ProblemError):
            load_problem(pack(LEGACY | files, links))
    assert {path.name for path in tmp_path.iterdir()} == {"private.h", "sum.zip", "tmp"}


def test_a_large_archive_is_refused_before_it_is_unpacked(pack, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(ProblemError, match="may unpack to at most"):
        load_problem(pack(LEGACY | {"big": "0" * 1001}))
    assert not list(tmp_path.glob("tmp/*/*"))


def test_an_archive_that_understates_a_size(pack, tmp_path):
    path = pack({"big": "0" * 99_999})
    path.write_bytes(path.read_bytes().replace((99_999).to_bytes(4, "little"), b"\x09\0\0\0"))
    with pytest.raises(ProblemError, match="not a sound zip"):
        load_problem(path)
    assert sum(file.stat().st_size for file in tmp_path.glob("tmp/*/*")) <= 9


def test_archives_that_are_no_package(pack, tmp_path):
    (tmp_path / "text.zip").write_text("<html>")
    two = {f"{top}/{name}": text for top in "ab" for name, text in LEGACY.items()}
    for path, message in {
        tmp_path / "text.zip": "not a sound zip",
        pack({"1.in": ""}, name="none.zip"): "no package",
        pack(two, name="two.zip"): "several packages",
        pack(LEGACY, name="bz.zip", method=zipfile.ZIP_BZIP2): "other than deflate",
    }.items():
        with pytest.raises(ProblemError, match=message):
            load_problem(path)
