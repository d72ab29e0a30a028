"""YAML values are the text as typed, or an error says why they cannot be."""

import contextlib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from cpjudge.errors import ProblemError
from cpjudge.problems import yaml_file

pytestmark = pytest.mark.usefixtures("either_parser")


def case(output):
    return {"cases/a.yaml": f"- input: 1\n  output: {output}\n"}


def texts(problem):
    return [(one.input.read(), one.answer and one.answer.read()) for one in problem.cases]


@pytest.mark.parametrize(
    "typed",
    ["010", "1:30", "NO", "1.10", "1_000", "null", "2020-13-45", "~", "-1", "1  2", "..#.", "0x1F"],
)
def test_a_value_is_the_text_as_typed(load, typed):
    assert texts(load(case(typed))) == [(b"1\n", f"{typed}\n".encode())]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("22   # the larger half", b"22\n"),
        ("22 #why", b"22\n"),
        ("22  # a comment\n      # that goes on", b"22\n"),
        ("22\n  # output: 23", b"22\n"),
        ("'#.#'", b"#.#\n"),
        ('"a\\tb\\n"', b"a\tb\n"),
        ('""', b""),
        ("|\n    #.\n    .#", b"#.\n.#\n"),
        ("|-\n    22", b"22\n"),
        ("|2\n     #\n    ###", b" #\n###\n"),
        (">\n    one line", b"one line\n"),
        ("\n    4\n    8 15\n\n     3", b"4\n8 15\n\n 3\n"),
        ("!!str 010", b"010\n"),
        ("!!binary /w0=", b"\xff\r"),
    ],
)
def test_other_ways_to_write_text(load, typed, meant):
    assert load(case(typed)).cases[0].answer.read() == meant


@pytest.mark.parametrize(
    "typed",
    [
        *("#.#", "*..*", "*a", "", "Case #1: 5", ". # .", "&x y", "!important", "a: b", "- 1"),
        *("@x", "%", "{1}", "[8, 15, 3, 7]", "| 1", "'open"),
        *("4\n    8 15", '"4\n    8 15"', ">\n    4\n    8 15"),
        *("\n    ..\n    ##", "\n    ##\n    ..", "..\n    #.", "|\n      #\n     ###"),
        "\n    ..\n    #.\n    ..",
        "|\n      1\n    2 2",
    ],
)
def test_text_that_yaml_would_change_is_refused_with_a_remedy(refusal, typed):
    message = refusal(case(typed))
    assert message.startswith(("cases/a.yaml:2: ", "cases/a.yaml:4: ", "cases/a.yaml:5: "))
    assert "|" in message


def test_a_list_is_shown_as_it_should_be_written(refusal):
    assert "input: |\n      8 15 3 7" in refusal({"cases/a.yaml": "- input: [8, 15, 3, 7]"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- input: 1\n  output: 2\n  input: 3", "3: 'input' is given twice, on lines 1 and 3"),
        ("- input: 1\n  ouput: 22", "2: unknown key 'ouput'. Did you mean 'output'?"),
        ("- input: 1\n  expected: 22", "2: unknown key 'expected'. Did you mean 'output'?"),
        ("- input: 1\n\toutput: 2", "Indent with spaces"),
        ("- input:1", "1: a case is 'key: value' lines"),
        ("- name: a\n  input:1\n  output: 2", "Put a space after the colon"),
        ("- name:\xa0a\n  input: 1", "1: this is not valid YAML"),
        ("```yaml\n- input: 1\n```", "Remove the ``` lines"),
        ("- input: 1\n- output: 2", "2: this case needs an 'input'"),
        ("cases:\n  - input: 1", "1: remove 'cases:'"),
        ("- input: 1\n  output: a\x1b", "2: YAML cannot hold the character U+001B"),
        ("- input: a\u2028b", "1: YAML cannot hold the character U+2028"),
        (b"- input: 1\n  output: caf\xe9", "2: this line is not UTF-8"),
        ('- input: "\\ud800"', "a.yaml:1: "),
        ("- input: !!binary '*'", "not base64"),
        ("- input: !!python/object/apply:os.getcwd []", "a.yaml:1: "),
    ],
)
def test_mistakes_are_named(refusal, text, message):
    assert message in refusal({"cases/a.yaml": text})


CLEAN = "- name: a\n  input: |\n    2\n    1 2\n  output: 3\n- name: b\n  input: 0\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.rstrip(),
        f"# caf\xe9\n\n{CLEAN}\n# end".encode("cp1252"),
        "---\n" + CLEAN.replace("- name: b", "---\n- name: b") + "---\n",
        CLEAN.replace("- name: b", "\ufeff- name: b"),
        "name: a\ninput: |\n  2\n  1 2\noutput: 3\n---\nname: b\ninput: 0\n",
        '[{"name": "a", "input": "2\\n1 2\\n", "output": 3}, {"name": "b", "input": 0}]',
    ],
)
def test_ordinary_variations_give_the_same_cases(load, saved):
    problem = load({"cases/x.yml": saved})
    assert [one.name for one in problem.cases] == ["x/a", "x/b"]
    assert texts(problem) == [(b"2\n1 2\n", b"3\n"), (b"0\n", None)]


def test_what_a_yaml_writer_makes_is_read_back(load):
    long = "2\n" + "123456 " * 50 + "7\n"
    written = yaml.safe_dump([{"input": long, "output": "010"}, {"input": "1 2", "output": 3}])
    assert texts(load({"cases/a.yaml": written})) == [(long.encode(), b"010\n"), (b"1 2\n", b"3\n")]


def test_aliases_and_merges(load):
    text = "- &a {input: 1, output: &no NO}\n- {<<: *a, input: 2}\n- {input: 3, output: *no}"
    assert texts(load({"cases/a.yaml": text})) == [(b"%d\n" % n, b"NO\n") for n in (1, 2, 3)]


LAUGHS = "- &a0 [x]\n" + "".join(f"- &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
CHAIN = "- &a0 {input: 1}\n" + "".join(f"- &a{n + 1} {{<<: *a{n}}}\n" for n in range(2000))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[" * 200_000, "nest at most 64"),
        ("- " * 200_000, "nest at most 64"),
        (CHAIN, "nest at most 64"),
        (LAUGHS, "at most 1,000,000 values"),
        (f"- &a '{'x' * 200_000}'\n" + "- *a\n" * 1000, "128 MiB of text"),
        ("&a [*a]", "no anchor has that name"),
    ],
    ids=["flow", "block", "alias chain", "many values", "much text", "cycle"],
)
def test_costly_files_are_refused(refusal, text, message):
    assert message in refusal({"cases/a.yaml": text})


def test_a_large_file_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(yaml_file, "MAX_YAML_BYTES", 10)
    assert "Keep large cases as NAME.in" in refusal(case("1"))


PIECES = ["- ", "input: ", "output: ", "name: ", "\n", "\n  ", "\n    ", "1", "<<: ", "---", "\\U"]


@given(st.lists(st.sampled_from([*PIECES, *"|>#&*!'\"[]{},:?% \t"]), max_size=14))
def test_any_text_gives_cases_or_a_message(load, pieces):
    with contextlib.suppress(ProblemError):
        for one in load({"cases/a.yaml": "".join(pieces)}).cases:
            assert one.input.size == 0 or one.input.read().endswith(b"\n")
