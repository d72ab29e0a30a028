"""The manual is short and complete, its walk-throughs run as written, and its links work."""

import json
import os
import re
import shlex
import subprocess

import pytest

import cpjudge
from tests.support import INSTALLED, ROOT, installed, long, require, write

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)
MOST_WORDS = 15_000


def missing_from(text, names):
    """The names that do not stand in the text as whole words."""
    return sorted(n for n in names if not re.search(rf"(?<![\w-]){re.escape(n)}(?![\w-])", text))


def test_the_manual_is_short():
    assert len(MANUAL.split()) <= MOST_WORDS


def test_the_manual_names_every_command_and_option(tmp_path):
    overview = installed(tmp_path, "--help").stdout
    commands = re.findall(r"(?m)^  (\w+)", overview.partition("commands:")[2].partition("\n\n")[0])
    assert {"run", "stress", "languages"} <= set(commands)
    helps = "".join(installed(tmp_path, command, "--help").stdout for command in commands)
    options = set(re.findall(r"(?m)(?:^  |, )(--[a-z-]+|-[A-Za-z]\b)", helps)) - {"-h"}
    assert {"-j", "--jobs", "--shrink-seconds"} <= options
    assert missing_from(MANUAL, [*(f"judge {command}" for command in commands), *options]) == []


def test_the_manual_names_the_python_interface():
    assert missing_from((ROOT / "docs/running.md").read_text(), cpjudge.__all__) == []


def test_the_manual_names_the_released_json_keys():
    documents = json.loads((ROOT / "tests/released/surface.json").read_text())["keys"]
    keys = {path.rpartition(".")[2] for paths in documents.values() for path in paths.split()}
    assert missing_from((ROOT / "docs/reports.md").read_text(), keys) == []


@pytest.mark.parametrize("page", ["contestant.md", long("setter.md")])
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
