"""judge.py's set-up, with the real pip, on a checkout whose dependencies are tiny local wheels."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tomllib
import venv
import zipfile

import pytest

from cpjudge.cli import bootstrap
from tests.support import ROOT, wait_until, write

REPORTING_MAIN = """
import json, os, sys
def main_and_exit(home, python):
    import alpha, beta
    print(json.dumps({"home": str(home), "python": python, "env": dict(os.environ),
                      "alpha": alpha.VERSION, "file": beta.__file__, "stdin": sys.stdin.read()}))
    sys.exit(7)
"""


def package(name, version):
    info = f"{name}-{version}.dist-info"
    return {
        f"{name}.py": f"VERSION = '{version}'\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }


def depend_on(home, *requirements):
    lines = "".join(f'    "{requirement}",\n' for requirement in requirements)
    write(home, {"pyproject.toml": f"[project]\ndependencies = [\n{lines}]\n"})


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "wheels").mkdir()
    for name, version in [("alpha", "1.0"), ("alpha", "2.0"), ("beta", "1.0")]:
        with zipfile.ZipFile(tmp_path / f"wheels/{name}-{version}-py3-none-any.whl", "w") as wheel:
            for path, text in package(name, version).items():
                wheel.writestr(path, text)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("CPJUDGE_NO_INSTALL", raising=False)
    copied = ["judge.py", "cpjudge/errors.py", "cpjudge/files.py", "cpjudge/cli/bootstrap.py"]
    home = write(tmp_path / "my judge", {name: (ROOT / name).read_bytes() for name in copied})
    empty = {"cpjudge/__init__.py": "", "cpjudge/cli/__init__.py": ""}
    write(home, {**empty, "cpjudge/cli/main.py": REPORTING_MAIN})
    depend_on(home, "Alpha>=1.0.0", "beta")
    return home


def launch(home, python=sys.executable, **env):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [python, home / "judge.py"]
    return subprocess.Popen(command, env=os.environ | env, text=True, process_group=0, **pipes)


def finish(process, status=7):
    stdout, stderr = process.communicate("the input")
    assert process.returncode == status, stderr
    assert "Traceback" not in stderr
    return json.loads(stdout or "null"), stderr


def run(home, status=7, **options):
    return finish(launch(home, **options), status)


@pytest.fixture
def bare_python(tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    return tmp_path / "bare/bin/python"


def test_installs_once_and_survives_a_move(home):
    strict_pip = {"PIP_USER": "1", "PIP_REQUIRE_VIRTUALENV": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    seen, stderr = run(home, **strict_pip)
    assert len(stderr.splitlines()) == 1 and "installing" in stderr
    assert seen["file"].startswith(str(home / ".venv"))
    assert (seen["home"], seen["python"], seen["stdin"]) == (str(home), sys.executable, "the input")
    assert seen["env"].items() - (os.environ | strict_pip).items() <= {("LC_CTYPE", "C.UTF-8")}
    assert list(home.glob("cpjudge/cli/__pycache__/main.*.pyc"))

    moved = home.rename(home.with_name("elsewhere"))
    seen, stderr = run(moved, CPJUDGE_NO_INSTALL="1", PYTHONSAFEPATH="1")
    assert seen["file"].startswith(str(moved / ".venv")) and stderr == ""


def test_uses_the_users_packages_only_if_all_are_there_and_new_enough(home, tmp_path):
    theirs = write(tmp_path / "site", package("alpha", "1.0") | package("beta", "1.0"))
    seen, stderr = run(home, PYTHONPATH=str(theirs))
    assert (seen["alpha"], stderr) == ("1.0", "") and not (home / ".venv").exists()

    depend_on(home, "alpha>=1.10", "beta")
    assert run(home, PYTHONPATH=str(theirs))[0]["alpha"] == "2.0"
    assert "1.0" in (theirs / "alpha.py").read_text()


@pytest.mark.long
def test_a_changed_list_or_an_emptied_folder_is_installed_again(home):
    assert run(home)[0]["alpha"] == "2.0"
    depend_on(home, "alpha>=1,<2", "beta")
    seen, _ = run(home)
    assert seen["alpha"] == "1.0"
    shutil.rmtree(seen["file"].replace("beta.py", "beta-1.0.dist-info"))
    os.remove(seen["file"])
    assert "installing" in run(home)[1]


def test_two_judges_at_once_keep_the_users_own_venv(home):
    venv.create(home / ".venv", symlinks=True)
    [site] = home.glob(".venv/lib/*/site-packages")
    write(site, package("alpha", "1.0"))
    before = set((home / ".venv").rglob("*"))
    first, second = [finish(process)[0] for process in [launch(home), launch(home)]]
    assert first["file"] == second["file"]
    shutil.rmtree(home / ".venv/cpjudge")
    assert set((home / ".venv").rglob("*")) == before

    write(site, package("beta", "1.0"))
    assert run(home, CPJUDGE_NO_INSTALL="1")[0]["file"] == str(site / "beta.py")


def test_falls_back_to_the_users_cache(home, tmp_path):
    write(home, {".venv": "the name of an environment"})  # Root can write to any folder.
    assert run(home)[0]["file"].startswith(str(tmp_path / "cache"))
    assert run(home)[1] == ""
    assert (home / ".venv").read_text() == "the name of an environment"
    assert "XDG_CACHE_HOME" in run(home, 2, XDG_CACHE_HOME=str(home / ".venv"))[1]


def test_installing_can_be_turned_off(home):
    seen, stderr = run(home, 2, CPJUDGE_NO_INSTALL="1")
    assert seen is None and len(stderr.splitlines()) == 1
    assert "pip install 'Alpha>=1.0.0' beta" in stderr
    assert not (home / ".venv").exists()


def test_a_failed_or_interrupted_install_is_tried_again(home, tmp_path):
    stderr = run(home, 2, PIP_FIND_LINKS=str(home))[1]
    assert "could not install" in stderr and "No matching distribution" in stderr

    slow = "import os, time; os.mkdir('packages'); time.sleep(60)"
    slow_pip = write(tmp_path / "slow", {"pip/__init__.py": "", "pip/__main__.py": slow})
    for ending, status in [(signal.SIGINT, 130), (signal.SIGKILL, -9)]:
        process = launch(home, PYTHONPATH=str(slow_pip))
        wait_until(lambda: list(home.glob(".venv/cpjudge/draft-*/packages")))
        os.killpg(process.pid, ending)
        assert ("was interrupted" in finish(process, status)[1]) == (ending == signal.SIGINT)
    assert run(home)[0]["alpha"] == "2.0"
    assert not list(home.glob(".venv/cpjudge/draft-*"))


def test_names_python3_venv_where_it_is_missing(home, tmp_path, bare_python):
    debian = write(tmp_path / "debian", {"venv.py": "exit('ensurepip is not available')"})
    stderr = run(home, 2, python=bare_python, PYTHONPATH=str(debian))[1]
    assert "apt install python3-venv" in stderr


def test_each_kind_of_python_has_its_own_packages(home, tmp_path):
    other = "import importlib.machinery as m; m.EXTENSION_SUFFIXES.insert(0, '.cpython-399-z80.so')"
    site = write(tmp_path / "site", {"sitecustomize.py": other})
    assert "cpython-399-z80" in run(home, PYTHONPATH=str(site))[0]["file"]
    assert "dependencies are missing" in run(home, 2, CPJUDGE_NO_INSTALL="1")[1]


@pytest.mark.parametrize(
    ("pretend", "advice"),
    [("sys.platform = 'win32'", "WSL"), ("sys.version_info = (3, 10, 0)", "Python 3.11 or later")],
)
def test_an_unsupported_system_gets_one_line(home, tmp_path, pretend, advice):
    site = write(tmp_path / "site", {"sitecustomize.py": f"import sys; {pretend}"})
    [line] = run(home, 2, PYTHONPATH=str(site))[1].splitlines()
    assert advice in line


def test_reads_the_real_list_of_dependencies_and_imports_none():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert bootstrap.requirements_of(ROOT / "pyproject.toml") == listed
    code = """
import pathlib, sys
before = set(sys.modules)
from cpjudge.cli.bootstrap import provide_dependencies
provide_dependencies(pathlib.Path.cwd())
print(*{name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    env = os.environ | {"CPJUDGE_NO_INSTALL": "1"}
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=env) == b"cpjudge\n"
