import pytest
import yaml

from cpjudge.errors import ProblemError
from cpjudge.problems.load import load_problem
from tests.support import write


@pytest.fixture
def load(tmp_path):
    """Write the files, and load them as a problem."""
    return lambda files: load_problem(write(tmp_path, files))


@pytest.fixture
def refusal(load, tmp_path):
    """The message that the files are refused with, with paths from the problem's folder."""

    def refusal(files):
        with pytest.raises(ProblemError) as caught:
            load(files)
        return str(caught.value).replace(f"{tmp_path}/", "")

    return refusal


@pytest.fixture(params=["libyaml", "python"])
def either_parser(request, monkeypatch):
    if request.param == "python":
        monkeypatch.delattr(yaml, "CBaseLoader", raising=False)
