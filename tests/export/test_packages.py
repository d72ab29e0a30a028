"""An exported package passes problemtools' checks, and judges as the original does."""

import os
import subprocess
import sys
from pathlib import Path, PurePosixPath

import pytest

from tests.export.problems import SHIPPED, SMALL, copy_of
from tests.support import absent, judge, judge_json, long, require, write

# problemtools asks for Java 21, and limits the address space, in which Node cannot start.
LANGUAGES = """\
java:
  compile: javac -encoding UTF-8 -sourcepath {path} -d {path} {files}
javascript:
  compile: node -c {files}
  run: prlimit --as=unlimited node {mainfile}
"""
WITHOUT_STATEMENT = ["--parts", "config", "validators", "graders", "data", "submissions"]
QUICK = "markdown"  # It is small, and problemtools checks every part of it, the statement too.
NAMES = [name if name == QUICK else long(name) for name in (*sorted(SHIPPED), *SMALL)]


def outcomes(folder):
    status, document = judge_json(folder)
    return status, {
        PurePosixPath(each["name"]).stem: (each["verdict"], each.get("score"))
        for each in document["solutions"]
    }


def verify(package, scratch, parts):
    require("lualatex", "tidy", "gs", "dvisvgm", "pypy3", "prlimit")
    if not (program := Path(sys.executable).with_name("verifyproblem")).exists():
        absent("problemtools is not installed")
    write(scratch, {"problemtools/languages.yaml": LANGUAGES})
    done = subprocess.run(
        [program, package, *parts],
        env=os.environ | {"XDG_CONFIG_HOME": str(scratch)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (done.returncode, "tested: 0 errors" in done.stdout) == (0, True), done.stdout


@pytest.mark.timeout(900)  # problemtools runs each program hundreds of times.
@pytest.mark.parametrize("name", NAMES)
def test_a_package(tmp_path, name):
    original, package = copy_of(name, tmp_path / "original"), tmp_path / name
    done = judge(original, "export", package)
    assert done.returncode == 0, done.stderr
    status, expected = outcomes(original)
    if name == "polygonpercentages":
        assert "a part of its points is accepted in the format" in " ".join(done.stderr.split())
        expected["small"] = ("AC", expected["small"][1])
    assert outcomes(package) == (status, expected)
    verify(
        package, tmp_path / "config", [] if name in (*SHIPPED, "markdown") else WITHOUT_STATEMENT
    )
