"""Problems as the Competitive Companion browser extension sends them, saved as folders."""

from __future__ import annotations

import contextlib
import json
import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from cpjudge.blob import CHUNK_BYTES, Blob
from cpjudge.files import write_new
from cpjudge.problems.listing import entries_of
from cpjudge.problems.problem import SETTINGS_FILES
from cpjudge.problems.programs import program_paths
from cpjudge.problems.saving import numbered, write_all_new
from cpjudge.problems.settings import file_name
from cpjudge.problems.units import parse_mib, parse_seconds
from cpjudge.text import read_raw_blob, read_text_blob, with_plain_spaces

MAX_SAMPLES = 1000
_MAX_NAME_CHARACTERS = 200
_MAX_READ_CHARACTERS = 10 * _MAX_NAME_CHARACTERS  # Some of them may be dropped.
_MAX_FOLDER_NAME_BYTES = 80
_SOURCE = "# Received from "
# A folder with one of these names would change the problem that the listener runs in.
_RESERVED = ("cases", "solutions", "generators", "test", "data", "submissions")


class Task(NamedTuple):
    name: str
    group: str  # The site and the contest.
    url: str
    limits: dict[str, str]  # As judge.yaml has them.
    samples: tuple[tuple[bytes, bytes], ...]
    interactive: bool
    files: dict[str, str]  # As judge.yaml has them.
    has_other_files: bool  # The site uses files that `files:` cannot name.


class Received(NamedTuple):
    folder: Path
    kept: tuple[str, ...]  # Files that were there already, with other content.


def parse_task(body: bytes) -> Task:
    """The problem in a request's body. Raises ValueError, saying why, if it holds none."""
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        raise ValueError("the body is not JSON") from None
    if not isinstance(document, dict) or not isinstance(document.get("name"), str):
        raise ValueError("the body is not a problem with a 'name'")
    tests = document.get("tests")
    if not isinstance(tests, list) or not all(map(_is_sample, tests)):
        raise ValueError("'tests' is not a list of 'input' and 'output' texts")
    if len(tests) > MAX_SAMPLES:
        raise ValueError(f"a problem may bring at most {MAX_SAMPLES} samples")
    limits = {
        "time": _limit(document.get("timeLimit"), "ms", parse_seconds),
        "memory": _limit(document.get("memoryLimit"), "MB", parse_mib),
    }
    streams = {key: document.get(key) for key in ("input", "output")}
    files = {
        key: _file_name(stream.get("fileName"))
        for key, stream in streams.items()
        if isinstance(stream, dict) and stream.get("type") in ("file", "regex")
    }
    interactive = document.get("interactive") is True
    # `files:` needs a valid name for each stream, no name twice, and no interactor.
    is_usable = len(set(files.values()) - {""}) == len(files) and not (files and interactive)
    return Task(
        name=_line(document["name"]) or "Problem",
        group=_line(document.get("group")),
        url=_line(document.get("url")),
        limits={key: text for key, text in limits.items() if text},
        samples=tuple(
            (_sample_bytes(test["input"]), _sample_bytes(test["output"])) for test in tests
        ),
        interactive=interactive,
        files=files if is_usable else {},
        has_other_files=not is_usable,
    )


def save_task(task: Task, home: Path) -> Received:
    """Write `home/GROUP/NAME/`, leaving every file that is there as it is."""
    folder = _folder_for(task, home)
    file_sets = _sample_files(task)  # The files of one set are written together or not at all.
    if not (folder / "judge.yml").exists():  # That is the settings file's other name.
        file_sets.insert(0, {"judge.yaml": _settings(task).encode()})
    kept: list[str] = []
    for files in file_sets:
        # An answer must not be put beside an input that the user has changed, nor the reverse.
        if changed := [name for name, data in files.items() if _differs(folder / name, data)]:
            kept += changed
        else:
            paths = {folder / name: Blob(data) for name, data in files.items()}
            write_all_new({path: blob for path, blob in paths.items() if not path.exists()})
    (folder / "solutions").mkdir(parents=True, exist_ok=True)
    return Received(folder, tuple(kept))


def add_template(template: Path, folder: Path) -> Path | None:
    """Copy it into a problem that has no solution yet. Returns the copy, if one was made."""
    if program_paths(folder / "solutions"):
        return None
    # A file whose name starts with `.`, `_` or `#` would not count as a solution.
    copy = folder / "solutions" / f"{template.stem.lstrip('._#') or 'main'}{template.suffix}"
    return copy if write_new(copy, read_raw_blob(template).chunks()) else None


def _is_sample(test: Any) -> bool:
    return isinstance(test, dict) and all(
        isinstance(test.get(key), str) for key in ("input", "output")
    )


def _sample_bytes(text: str) -> bytes:
    return with_plain_spaces(Blob(text.encode(errors="replace"))).read()


def _line(value: Any) -> str:
    """The value as one short line of printable text."""
    words = value[:_MAX_READ_CHARACTERS].split() if isinstance(value, str) else []
    return "".join(filter(str.isprintable, " ".join(words)))[:_MAX_NAME_CHARACTERS].strip()


def _limit(value: Any, unit: str, parse: Callable[[str], float]) -> str:
    """A limit as judge.yaml has it; nothing for the 0 or null that stands for none."""
    with contextlib.suppress(ValueError, OverflowError):
        # Text that ends in a letter has its own unit. A bare number is in `unit`.
        if type(value) is str and value.strip()[-1:].isalpha() and parse(value.strip()):
            return value.strip()
        if type(value) in (int, float, str) and parse(text := f"{float(value):g}{unit}"):
            return text
    return ""


def _file_name(value: Any) -> str:
    """The value as a name that `files:` allows; empty if it is none."""
    with contextlib.suppress(ValueError):
        return file_name(value if isinstance(value, str) else "")
    return ""


def _slug(text: str) -> str:
    """Letters and digits of any script, joined by hyphens."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower())
    slug = "-".join(words).encode()[:_MAX_FOLDER_NAME_BYTES].decode(errors="ignore").strip("-")
    return f"{slug}-1" if slug in _RESERVED else slug


def _folder_for(task: Task, home: Path) -> Path:
    """The problem's own folder, or the first name that another problem does not hold."""
    folders = (home / _slug(task.group) / name for name in numbered(_slug(task.name) or "problem"))
    return next(folder for folder in folders if _is_free_for(task, folder))


def _is_free_for(task: Task, folder: Path) -> bool:
    """Whether the folder is unused, or holds this same problem."""
    if os.path.lexists(folder) and not folder.is_dir():
        return False
    # A settings file that we wrote has a comment that says where its problem came from.
    for path in filter(Path.is_file, (folder / name for name in SETTINGS_FILES)):
        lines = read_text_blob(path).slice(0, CHUNK_BYTES).decode(errors="replace").splitlines()
        if sources := [line.rstrip() for line in lines if line.startswith(_SOURCE)]:
            if _source_line(task) not in sources:
                return False
            if task.url:
                return True
    # With no address to go by, the samples show whether it is the same problem.
    present = [Path(entry) for name in ("cases", "samples") for entry in entries_of(folder / name)]
    files = {folder / name: data for pair in _sample_files(task) for name, data in pair.items()}
    is_alike = not any(_differs(path, data) for path, data in files.items())
    return not present or (is_alike and not files.keys().isdisjoint(present))


def _sample_files(task: Task) -> list[dict[str, bytes]]:
    """For each sample, the content of its two files by their paths in the problem."""
    # The samples of an interactive problem are dialogues. As cases they would fail every solution.
    folder = "samples" if task.interactive else "cases"
    return [
        {f"{folder}/sample-{number}.out": answer, f"{folder}/sample-{number}.in": given}
        for number, (given, answer) in enumerate(task.samples, 1)
    ]


def _source_line(task: Task) -> str:
    return _SOURCE + (task.url or f"the browser as {task.name}")


def _differs(path: Path, data: bytes) -> bool:
    return os.path.lexists(path) and not (path.is_file() and path.read_bytes() == data)


def _settings(task: Task) -> str:
    """The text of the problem's judge.yaml."""
    lines = [_source_line(task), f"name: {json.dumps(task.name, ensure_ascii=False)}"]
    if task.limits:
        lines += ["limits:", *(f"  {key}: {text}" for key, text in task.limits.items())]
    if task.files:
        lines.append("files:")
        for key, name in task.files.items():
            lines.append(f"  {key}: {json.dumps(name, ensure_ascii=False)}")
    if task.interactive:
        lines += ["# interactor: play.py    write one, and put its inputs in cases/"]
    else:
        lines += [
            "# tolerance: 1e-6      for answers with decimals",
            "# checker: check.py    if several outputs are right",
        ]
    return "\n".join(lines) + "\n"
