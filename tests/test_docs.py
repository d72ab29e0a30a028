"""The walk-throughs run as written, and the docs' links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from tests.support import ROOT, require, write

# The installed command has no problem of its own to fall back on, as judge.py has.
ENTRY = f"import sys; sys.path[0] = {str(ROOT)!r}; from cpjudge.cli.main import main"
INSTALLED = [sys.executable, "-c", f"{ENTRY}; sys.exit(main())"]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", ["contestant.md", "setter.md"])
def test_a_walk_through_runs_as_written(tmp_path, page):
    require("g++", "bash")
    write(tmp_path, {"bin/judge": f'#!/bin/sh\nexec {shlex.join(INSTALLED)} "$@"\n'})
    (tmp_path / "bin/judge").chmod(0o755)
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "docs" / page).read_text())
    assert len(blocks) > 3
    script = re.sub(r"(?m)^(.*)# exits 1$", r"\1 && exit 9 || test $? = 1", "".join(blocks))
    done = subprocess.run(
        ["bash", "-exo", "pipefail", "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-4000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
