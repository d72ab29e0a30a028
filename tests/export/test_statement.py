"""A Markdown statement becomes TeX."""

import pytest

from cpjudge.export.kattis.markdown import from_markdown
from tests.export.problems import PLAIN, STATEMENT
from tests.support import judge, write


@pytest.mark.parametrize(
    ("markdown", "tex"),
    [
        ("**a** *b* `c_d--e` ~~f~~", r"\textbf{a} \emph{b} \texttt{c\_d-{}-e} \sout{f}"),
        ("- a\n- [b]", r"\begin{itemize} \item{} a \item{} [b] \end{itemize}"),
        ("a ≤ $b ≠ c$", r"a \ensuremath{\le} $b \ensuremath{\ne} c$"),
        ("3. a", r"\begin{enumerate} \item[3.] a \end{enumerate}"),
        ("$a_1 * b_2 * c % 2$ and $$$x$$$", r"$a_1 * b_2 * c \% 2$ and $x$"),
        ("$5 or $10, 100% \\input{a}", r"\$5 or \$10, 100\% \textbackslash{}input\{a\}"),
        ("# Sum\n## Input", r"\section*{Input}"),
        ("a|b\n-|-:\n1|2", r"\begin{tabular}{lr} {}a & b \\ \hline {}1 & 2 \\ \end{tabular}"),
        ("a<sub>1</sub> <b> a<b and c>d", r"a\textsubscript{1} <b> a<b and c>d"),
        ("<!-- the\n\ntrick -->\n\na <!-- b -->", "a"),
        ("[a](http://b/c_d)", r"a (\texttt{http://b/c\_d})"),
        ("```\n**a**\n```", r"\begin{verbatim} **a** \end{verbatim}"),
    ],
)
def test_each_mark(markdown, tex):
    assert " ".join(from_markdown(markdown, "Sum", str).split()) == tex


def test_only_its_own_pictures_go_with_it(tmp_path):
    text = STATEMENT["statement.md"] + "![far](../secret.png) ![](http://a/b.png)"
    write(tmp_path, {"secret.png": "x"})
    done = judge(
        write(tmp_path / "p", PLAIN | STATEMENT | {"statement.md": text}), "export", "../out"
    )
    assert "../secret.png is left out" in " ".join(done.stderr.split())
    home = tmp_path / "out/problem_statement"
    (picture,) = home.rglob("*.png")
    assert f"{{{picture.relative_to(home)}}}" in (home / "problem.en.tex").read_text()
    assert "the trick" not in (tmp_path / "out/problem.txt").read_text()


def test_tex_at_the_top_takes_its_pictures(tmp_path):
    files = {"problem.tex": "\\includegraphics[width=1cm]{a}", "a.png": "x", "b.png": "y"}
    judge(write(tmp_path / "p", PLAIN | files), "export", "../out")
    assert [path.name for path in tmp_path.glob("out/**/*.png")] == ["a.png"]


def test_plain_text_keeps_its_formulas_code_and_headings(tmp_path):
    text = "# In & out\n5% of $a_1$, # or $5\n```\na_b\n```\n"
    judge(write(tmp_path / "p", PLAIN | {"statement.txt": text}), "export", "../out")
    assert " ".join((tmp_path / "out/problem_statement/problem.en.tex").read_text().split()) == (
        r"\problemname{Sum} \section*{In \& out} 5\% of $a_1$, \# or \$5 "
        r"\begin{verbatim} a_b \end{verbatim}"
    )
