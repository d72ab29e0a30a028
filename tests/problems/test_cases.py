import os

import pytest

from cpjudge.model import Origin
from cpjudge.problems.native import cases


def names(problem):
    return [case.name for case in problem.cases]


def test_names_and_natural_order(load):
    problem = load(
        {
            "cases/10.in": "",
            "cases/2.in": "",
            "cases/deep/er/edges.yml": "- {name: z, input: 1}\n- {input: 2}",
            "cases/deep/a.b.IN": "",
            "cases/Examples.yaml": "- {name: 010, input: 1}",
            "cases/empty.yaml": "# nothing yet",
            "cases/.hidden.yaml": "[",
            "cases/Examples.yaml~": "[",
            "cases/README.md": "",
        }
    )
    assert names(problem) == ["2", "10", "deep/a.b", "edges/z", "edges/2", "Examples/010"]
    assert problem.warnings == ()


def test_files_with_one_stem_are_told_apart_by_folder(load):
    problem = load({"cases/a/x.yaml": "- input: 1", "cases/b/x.yaml": "- input: 1"})
    assert names(problem) == ["a/x/1", "b/x/1"]


def test_a_name_used_twice_is_an_error_with_both_places(refusal):
    assert refusal({"cases/a.yaml": "- {name: x, input: 1}", "cases/a/x.in": ""}) == (
        "cases/a/x.in: there is already a case called 'a/x', at cases/a.yaml:1. Rename one."
    )


def test_the_origin_is_where_the_input_begins(load, tmp_path):
    problem = load({"cases/a.yaml": "- name: a\n  input: |\n    1\n- input: 2", "cases/b.in": ""})
    yaml, pair = tmp_path / "cases/a.yaml", tmp_path / "cases/b.in"
    assert [case.origin for case in problem.cases] == [(yaml, 3), (yaml, 4), Origin(pair)]


def test_pairs_are_cleaned_unless_they_are_raw(load):
    files = {"1.in": "1\r\n2", "1.out": "3".encode("utf-16"), "2.in": "1", "2.ans": "", "3.in": "1"}
    files |= {"4.raw.in": "1\r\n2", "4.raw.ans": "3"}
    problem = load({f"cases/{name}": content for name, content in files.items()})
    assert [(case.input.read(), case.answer and case.answer.read()) for case in problem.cases] == [
        (b"1\n2\n", b"3\n"),
        (b"1\n", b""),
        (b"1\n", None),
        (b"1\r\n2", b"3"),
    ]


def test_two_answers_must_agree(load, refusal):
    assert names(load({"cases/1.in": "", "cases/1.out": "1\r\n", "cases/1.ans": "1"})) == ["1"]
    assert "cases/1.ans: this differs from 1.out" in refusal({"cases/1.ans": "2"})


@pytest.mark.parametrize("stray", ["2.out", "2.ans", "input2.txt", "2.in.txt", "more.yaml.txt"])
def test_data_that_is_not_used_gets_a_warning(load, stray):
    (warning,) = load({"cases/1.in": "", f"cases/{stray}": ""}).warnings
    assert f"{stray} is not used" in warning


def test_links_and_pipes(load, refusal, tmp_path):
    load({"cases/1.in": "", "elsewhere/2.in": ""})
    (tmp_path / "cases/linked").symlink_to("../elsewhere")
    (tmp_path / "cases/loop").symlink_to(".")
    os.mkfifo(tmp_path / "cases/pipe.in")
    assert names(load({})) == ["1", "linked/2"]
    (tmp_path / "cases/broken.in").symlink_to("gone")
    assert "cases/broken.in: cannot be read" in refusal({})


def test_downloaded_samples_count_only_without_cases(load, tmp_path):
    files = {"test/sample-1.in": "1", "test/sample-1.out": "1", "test/ci.yaml": "on: push"}
    problem = load(files)
    assert (names(problem), problem.cases_folder) == (["sample-1"], tmp_path / "test")
    problem = load({"cases/a.in": ""})
    assert (names(problem), problem.cases_folder) == (["a"], tmp_path / "cases")


GENERATORS = {"generators/uniform.py": "", "generators/clever.strategy.py": ""}


def test_generated_cases(load):
    text = """\
- {name: largest, generator: uniform, size: 5e2, count: 2}
- {name: fixed, generator: uniform.py, size: 3, count: 2, seed: 7}
- {name: one, generator: uniform, size: 0, output: 0}
"""
    problem = load({**GENERATORS, "cases/g.yaml": text})
    # The derived seeds are part of the format: a change would change users' cases.
    assert [(case.name, case.generator, case.seed, case.size) for case in problem.cases] == [
        ("g/largest-1", "uniform", 926750132, 500),
        ("g/largest-2", "uniform", 2075770217, 500),
        ("g/fixed-1", "uniform", 7, 3),
        ("g/fixed-2", "uniform", 8, 3),
        ("g/one", "uniform", 1210474085, 0),
    ]
    assert problem.cases[-1].answer.read() == b"0\n"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("generator: unifrom, size: 1", "Did you mean 'uniform'?"),
        ("generator: clever, size: 1", "is a Hypothesis strategy"),
        ("generator: spec, size: 1", "needs an input spec"),
        ("generator: uniform", "needs a size"),
        ("generator: uniform, size: big", "size: 'big' is not a whole number"),
        ("generator: uniform, size: 1, count: 0", "'count' must be at least 1"),
        ("generator: uniform, size: 1, count: 10^12", "at most 100,000 cases"),
        ("generator: uniform, input: 1", "but this one has an 'input'"),
        ('name: "a\\e[2J", input: 1', "printable text"),
    ],
)
def test_a_bad_recipe(refusal, fields, message):
    refused = refusal({**GENERATORS, "cases/g.yaml": f"\n- {{{fields}}}"})
    assert refused.startswith("cases/g.yaml:2: ")
    assert message in refused


def test_the_case_limit_counts_all_files(refusal, monkeypatch):
    monkeypatch.setattr(cases, "MAX_CASES", 2)
    assert "at most" in refusal({"cases/1.in": "", "cases/a.yaml": "- input: 1\n- input: 2"})
