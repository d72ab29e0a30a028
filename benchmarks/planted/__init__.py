"""Small problems, each with a correct solution and one with a planted bug.

The YAML files beside this one hold them. `mistake` lists text of the correct solution and what
replaces it. `least` is a failing input of the least size and, for that size, the fewest values.
"""

from pathlib import Path
from typing import NamedTuple

import yaml


class Bug(NamedTuple):
    name: str
    group: str  # arrays, strings, graphs or multi_test
    kind: str
    settings: str  # The text of judge.yaml.
    extension: str
    correct: str
    buggy: str
    sample: str  # An input that the buggy solution passes.
    sample_answer: str
    least: str

    def write(self, folder: Path, *, with_buggy: bool = True) -> Path:
        """Lay the problem out in `folder`, with the sample as its only case."""
        comment = "#" if self.extension == "py" else "//"
        files = {
            "judge.yaml": self.settings,
            f"solutions/correct.{self.extension}": f"{comment} judge: reference\n{self.correct}",
            "cases/sample.in": self.sample,
            "cases/sample.ans": self.sample_answer,
        }
        if with_buggy:
            files[f"solutions/buggy.{self.extension}"] = self.buggy
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return folder


def load_bugs() -> list[Bug]:
    paths = sorted(Path(__file__).parent.glob("*.yaml"))
    return [
        _bug(path.stem, entry)
        for path in paths
        for entry in yaml.load(path.read_text(), yaml.BaseLoader)
    ]


def _bug(group: str, entry: dict) -> Bug:
    right, wrong = entry["mistake"]
    if entry["correct"].count(right) != 1:
        raise ValueError(f"{entry['name']}: {right!r} must be in the correct solution once")
    # A long input is written as its start, and then a piece with how often it repeats.
    least = entry["least"]
    if not isinstance(least, str):
        start, piece, times = least
        least = start + "".join(piece.format(i + 1, i + 2) for i in range(int(times))) + "\n"
    return Bug(
        entry["name"],
        group,
        entry["kind"],
        entry["settings"],
        entry.get("language", "py"),
        entry["correct"],
        entry["correct"].replace(right, wrong),
        entry["sample"][0],
        entry["sample"][1] + "\n",
        least,
    )
