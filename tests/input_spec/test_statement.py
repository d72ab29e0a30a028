"""Reading statements. All those here were written for these tests."""

import pickle
import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from cpjudge.blob import Blob
from cpjudge.input_spec import Unreadable, draw_input, guess_spec, read_statement, validate


def guess(statement, *samples, suffix=".md"):
    """In a sample, a bar stands for a line break."""
    inputs = {str(at): Blob(text.replace("|", "\n").encode()) for at, text in enumerate(samples)}
    found = guess_spec(inputs, read_statement(statement, suffix))
    for data in [*inputs.values(), Blob(draw_input(found.spec, 1, 4, "varied"))]:
        validate(found.spec, data)
    return found


def plain(found):
    """The YAML on one line, without the comments that say only `read`."""
    return " ".join(re.sub(r"(?m)# read$|^input:|^size:.*|lines:", "", found.text).split())


def listed(picture, *constraints):
    """A statement with a list of constraints and a picture, whose lines are split by bars."""
    lines = [" ".join(f"${word}$" for word in line.split()) for line in picture.split("|")]
    items = "".join(f"- {constraint}\n" for constraint in constraints)
    return f"## Constraints\n\n{items}\n## Input\n\n" + "\n\n".join(lines)


ARRAY = r"N|A_1 A_2 \ldots A_N"
EDGES = r"N M|u_1 v_1|\vdots|u_M v_M"
N_AND_A = r"$1 \le N \le 50$", r"$0 \le A_i \le 99$"
N_AND_M = r"$2 \le N \le 50$", r"$1 \le M \le 60$"
TESTS = (
    r"The first line has an integer $t$ ($1 \le t \le 10^4$), the number of test cases. "
    r"The first line of each test case has an integer $n$ ($2 \le n \le 2 \cdot 10^5$). "
)

MARKUPS = {
    "markdown": (
        ".md",
        "# Boxes\n\n**Input**\n\nThe first line has two integers $n$ and $k$ "
        "($1 \\le k < n \\le 2\\cdot 10^5$).\n\nThe next line has $n$ *distinct* integers "
        "$a_1, a_2, \\ldots, a_n$ ($0 \\le a_i \\le 10^{9}$).\n\n**Output**\n\nPrint $k$.",
    ),
    "typed": (
        ".txt",
        "Input:\nThe first line has two integers n and k (1 <= k < n <= 2*10^5).\nThe next line "
        "has n distinct integers\na_1, ..., a_n (0 <= a_i <= 1e9).\nOutput:\nPrint k.",
    ),
    "tex": (
        ".tex",
        "\\newcommand{\\maxn}{200\\,000}\nSee \\href{x}{this}.\n\\section*{Input}\n"
        "The first line has two integers $n$ and~$k$ % ($k \\le 2$)\n"
        "($1 \\leq k < n \\leq \\maxn$).\nThe next line has $n$ \\emph{distinct}\n"
        "integers $a_1, \\dots, a_n$ "
        "($0 \\le a_i \\le 10^9$).\n\\section*{Output}\nPrint $k$.",
    ),
    "html with scripts": (
        ".html",
        "<div>input</div><div>standard input</div><div>output</div><div>standard output</div>"
        "<h3>Input</h3><p>The first line has two integers <var>n</var> and <var>k</var> "
        "(<span class='tex-span'>1&thinsp;≤ <i>k</i> &lt; <i>n</i> ≤ 2·10<sup>5</sup></span>)."
        "<p>The next line has <var>n</var> distinct integers <var>a<sub>i</sub></var> "
        "(<var>0 ≤ a<sub>i</sub> ≤ 10<sup>9</sup></var>).</p><h3>Output</h3>",
    ),
    "a saved page": (
        ".html",
        "<head><meta><script>let input = '$';</script></head><h3>Input</h3><p>The first line has "
        "two integers <span class='MathJax'>n,k</span><script type='math/tex'>n, k</script> "
        "(<span class='katex'><math><mi>1</mi><annotation>1 \\le k &lt; n \\le 200000</annotation>"
        "</math><span class='katex-html'>1≤k</span></span>).</p><p>The next line has \\(n\\) "
        "distinct integers $$$a_i$$$ ($$$0 \\le a_i \\le 10^9$$$).</p>",
    ),
    "a paste with each formula twice": (
        "",
        "InputThe first line has two integers nn and kk (1≤k<n≤2⋅1051≤k<n≤2⋅105).The next line has "
        "nn distinct integers a1,a2,…,ana1,a2,…,an (0≤ai≤1090≤ai≤109).\nOutputPrint kk.",
    ),
    "a paste with italics": (
        "",
        "Input\nThe first line has two integers 𝑛\n and 𝑘\n (1≤𝑘<𝑛≤2⋅105\n).\n\nThe next line has "
        "𝑛\n distinct integers 𝑎1,…,𝑎𝑛\n (0≤𝑎𝑖≤109\n).\n\nOutput\nPrint 𝑘\n.",
    ),
    "a paste with subscripts on their own lines": (
        "",
        "Constraints\n1≤k<n≤2×10 \n5\n \n0≤a \ni\n\u200b\n ≤10 \n9\n \nAll a \ni\n\u200b\n  are "
        "distinct.\nInput\nn k\na \n1\n\u200b\n  … a \nn\n\u200b\n \nOutput\nPrint k.",
    ),
}


@pytest.mark.parametrize("markup", MARKUPS)
def test_every_markup_gives_the_same_spec(markup):
    suffix, text = MARKUPS[markup]
    found = guess(text, "3 2|7 1 5", suffix=suffix)
    assert plain(found) == "- n: int 2..2*10^5 k: int 1..n - 1 - a: int[n] 0..10^9 distinct"
    assert not (found.guessed or found.unread)


@pytest.mark.parametrize(
    ("statement", "sample", "expected"),
    [
        (listed("A B", r"$2 \le A, B \le 1\,000\,000$"), "5 2", "- A: int 2..10^6 B: int 2..10^6"),
        (listed("X", r"$|X| \le 3\times10^{5}$"), "4", "X: int -3*10^5..3*10^5"),
        (listed("X", "$X$ is an integer between $3$ and $80$."), "4", "X: int 3..80"),
        (listed("X", r"$2 \le X \le 80$", "$X$ is even."), "4", "require: - X % 2 == 0"),
        (listed("P", r"$2 \le P \le 80$", "$P$ is a prime."), "7", "P: int 2..80 prime"),
        (listed("H W", r"$1 \le H, W$", r"$HW \le 400$"), "2 3", "W: int 1..400 require: - H*W <="),
        (
            listed("N K", r"$1\le N\le 99$", r"$1\le K\le\min(N, 40)$"),
            "5 2",
            "K: int 1..min(N, 40)",
        ),
        (listed("x_1 x_2", r"$0 \le x_i < 8$"), "5 2", "- x1: int 0..7 x2: int 0..7"),
        (
            listed("N", r"$1 \le N < 10^{500}$"),
            "120",
            'N: string[1..500] 0-9 require: - N[1] != "0"',
        ),
        (listed(ARRAY, N_AND_A[0], r"$0 < A_1 < \dots < A_N \le 70$"), "2|3 9", "1..70 increasing"),
        (listed(ARRAY, *N_AND_A, r"$A_i \ne A_j$ $(i \ne j)$"), "2|3 9", "0..99 distinct"),
        (listed(ARRAY, *N_AND_A, r"$A_i \ne A_{i+1}$"), "2|3 9", "- A[i] != A[i + 1]"),
        (listed(ARRAY, *N_AND_A, r"$A_1 + \dots + A_N \le 70$"), "2|3 9", "- sum(A) <= 70"),
        (listed(ARRAY, *N_AND_A, r"$A_i > 5$ for some $i$."), "2|3 9", "- count(5 < A[i]) >= 1"),
        (listed(ARRAY, N_AND_A[0], r"$A_i \in \{1, 2\}$"), "2|1 1", "A: int[N] 1..2"),
        (listed(ARRAY, N_AND_A[0], r"$A_i = -1$ or $1 \le A_i \le N$"), "2|1 1", "A: int[N] -1..N"),
        (
            listed(
                ARRAY, N_AND_A[0], r"$(A_1, \ldots, A_N)$ is a permutation of $(1, \ldots, N)$."
            ),
            "2|1 2",
            "A: permutation[N]",
        ),
        (listed(r"N|p_2 \ldots p_N", N_AND_M[0], r"$1 \le p_i < i$"), "3|1 1", "p: parents[N]"),
        (listed(r"N|A_1 \ldots A_{2N}", *N_AND_A), "1|4 4", "A: int[2*N] 0..99"),
        (
            listed(
                EDGES,
                N_AND_M[0],
                r"$0 \le M \le \frac{N(N-1)}{2}$",
                r"$1 \le u_i < v_i \le N$",
                "The graph is simple.",
            ),
            "3 2|1 2|2 3",
            "M: int 0..N*(N - 1)/2 - edges: graph[N, M] simple u < v",
        ),
        (
            listed(EDGES, *N_AND_M, r"$1 \le u_i \le v_i \le N$", r"$(u_i, v_i) \ne (u_j, v_j)$"),
            "3 2|1 2|2 3",
            "- repeat: M - u: int 1..N v: int u..N require: - distinct(u, v)",
        ),
        (
            listed(r"N|a_1 b_1|\vdots|a_{N-1} b_{N-1}", N_AND_M[0], "The graph is a tree."),
            "3|1 2|2 3",
            "- edges: tree[N]",
        ),
        (
            listed(
                r"H W Q|t_1 x_1|\vdots|t_Q x_Q",
                r"$1 \le H, W, Q \le 9$",
                "$t_i$ is $1$ or $2$.",
                r"If $t_i = 1$, then $1 \le x_i \le H$.",
                r"If $t_i = 2$, then $1 \le x_i \le W$.",
            ),
            "2 5 2|1 2|2 4",
            "x: int 1..max(H, W) require: - not (t == 1) or x <= H - not (t == 2) or x <= W",
        ),
        (
            listed(r"N Q|\mathrm{query}_1|\vdots|\mathrm{query}_Q", r"$1 \le N, Q \le 9$")
            + "\n\nA query is `1 x` or `2 l r`, where $0 \\le x \\le 70$ and "
            "$1 \\le l \\le r \\le N$.",
            "3 2|1 5|2 1 3",
            "- type: word 1 x: int 0..70 - type: word 2 l: int 1..N r: int l..N",
        ),
        (
            listed(
                "S|T", r"$1 \le |S| \le 30$", "$|S| = |T|$", "$S$ and $T$ consist of `o` and `x`."
            ),
            "oo|ox",
            "- S: string[1..30] ox - T: string[len(S)] ox",
        ),
        (
            listed("N|S", N_AND_A[0], "$S$ is a string of length $N$ consisting of digits."),
            "3|120",
            "- S: string[N] 0-9",
        ),
        (
            listed("S", "$S$ is a string of length $4$ consisting of `.` and `#`.")
            + "\n\nIt is guaranteed that $S$ has exactly one `#`.",
            "..#.",
            'S: string[4] .# require: - count(S, "#") == 1',
        ),
        (
            listed(
                "K|S", r"$1 \le K, |S| \le 9$", "$S$ consists of the first $K$ lowercase letters."
            )
            + "\n\nIt is guaranteed that the last character of $S$ is `a`.",
            "2|ba",
            'a-z require: - S[i] < 97 + K - S[len(S)] == "a"',
        ),
        (
            listed(
                r"N|l_1 r_1|\vdots|l_N r_N", N_AND_A[0], r"$0\le l_i<r_i\le 999$", "$r_i<l_{i+1}$"
            ),
            "2|1 2|4 6",
            "l: int 0..998 increasing r: int l + 1..999 require: - disjoint(l, r)",
        ),
        (listed("S", "$S$ is `left` or `right`."), "left", "S: word left right"),
        (
            listed("S", "$S$ is a length-$4$ string of letters between `a` and `f`."),
            "abca",
            "S: string[4] a-f",
        ),
        (
            listed("S", r"$1 \le |S| \le 9$", "$S$ consists of distinct lowercase letters."),
            "abc",
            "distinct",
        ),
        (
            listed(r"H W|C_{1,1}\ldots{C_{1,W}}|\vdots|C_{H,1}\ldots{C_{H,W}}", r"$1\le H,W\le 9$")
            + "\n\n$C_{i,j}$ is `.` or `#`. It is guaranteed that $C_{1,1}$ is `.`.",
            "2 2|.#|#.",
            'C[1][1] == "."',
        ),
        (
            listed("N K", r"$1 \le N \le 99$", r"$1 \le K \le \lceil N/2 \rceil$"),
            "5 3",
            "K: int 1..(N + 1)//2",
        ),
        (
            listed(r"N|A_1|\vdots|A_N|B_1|\vdots|B_N", r"$1 \le N, A_i, B_i \le 9$"),
            "2|1|2|3|4",
            "- repeat: N - A: int 1..9 - repeat: N - B: int 1..9",
        ),
        (
            listed(r"N|A_{1,1}\ldots{A_{1,N}}|\vdots|A_{N,1}\ldots{A_{N,N}}", N_AND_A[0])
            + "\n\n$1 \\le A_{i,j} \\le 7$",
            "2|12|31",
            "A: grid[N, N] 1-7",
        ),
        (
            TESTS + "The second line has a binary string of length $n$. It is guaranteed that the "
            r"sum of $n$ over all test cases does not exceed $3 \cdot 10^5$.",
            "1|3|101",
            "- repeat: t - n: int 2..2*10^5 - s: string[n] 01 require: - sum(n) <= 3*10^5",
        ),
        (
            r"The first line has the number of test cases $t$ ($1 \le t \le 9$). Each of the next "
            r"$t$ lines has an integer $n$ ($1 \le n \le 10^{18}$).",
            "2|13|16",
            "- repeat: t - n: int 1..10^18",
        ),
        (
            r"The first line has an integer $n$ ($1 \le n \le 9$). Then follow $n$ lines, each "
            "with two integers. All the numbers are at most 1000 in absolute value.",
            "2|1 2|3 4",
            "- repeat: n - a: int -1000..1000 b: int -1000..1000",
        ),
        (
            r"The first line has integers $n$ and $m$ ($1 \le n, m \le 9$). The next line has $m$ "
            "integers from $1$ to $n$.",
            "2 1|2",
            "m: int 1..9 - a: int[m] 1..n",
        ),
        (
            r"There are two lines, each with an integer $x$ ($1 \le x \le 99$).",
            "12|34",
            "- repeat: 2 - x: int 1..99",
        ),
        (
            r"The only line has a word of length $n$ ($2 \le n \le 60$) of lowercase letters.",
            "abc",
            "- s: string[2..60] a-z",
        ),
        (
            r"The only line has a real number $p$ ($0 \le p \le 1$) with at most 3 decimal places.",
            "0.5",
            "p: float 0..1 decimals 3",
        ),
    ],
)
def test_what_a_statement_says_becomes_the_spec(statement, sample, expected):
    found = guess(statement, sample)
    assert expected in plain(found)
    assert "guessed" not in found.text and not found.unread


def test_the_statement_settles_a_layout_that_the_sample_leaves_open():
    sample = "2 2|1 2|2 1"
    rows = listed(r"N K|x_1 y_1|\vdots|x_N y_N", r"$1 \le N, K, x_i, y_i \le 9$")
    lists = listed(r"N K|x_1 \ldots x_N|y_1 \ldots y_K", r"$1 \le N, K, x_i, y_i \le 9$")
    assert "- repeat: N - x: int 1..9 y: int 1..9" in plain(guess(rows, sample))
    assert "- x: int[N] 1..9 - y: int[K] 1..9" in plain(guess(lists, sample))


@pytest.mark.parametrize(
    ("constraint", "quote"),
    [
        ("An answer exists.", "An answer exists."),
        (r"$A_i \oplus N \le 40$", "A[i] oplus N <= 40"),
        (r"$2 \mid N$", "2 mid N"),
        (r"$A_1 \perp A_2$", "A[1] perp A[2]"),
        (r"$A_i \le 5$", "A[i] <= 5"),  # The sample is against it.
        ("$A$ is a palindrome of distinct integers.", "A is a palindrome of distinct integers."),
        ("The graph is connected.", "The graph is connected."),
        (r"$1 \le \sum_{i=0}^N 2^i \le 99$", "1 <= sum 2^i <= 99"),
        ("There is a pair such that $A_j = 3i$.", "There is a pair such that A[j] = 3i."),
    ],
)
def test_a_constraint_that_the_spec_lacks_is_quoted(constraint, quote):
    found = guess(listed(ARRAY, *N_AND_A, constraint), "2|3 9")
    assert found.unread == (quote,)
    assert found.text.endswith(f"\n# - {quote}\n")
    assert "- N: int 1..50 - A: int[N] 0..99" in plain(found)


PROSE = (
    "## Input\n\nThe first line has an integer n (1 <= n <= 50). "
    "The next line has n {}integers a_i (1 <= a_i <= 99). {}"
)


@pytest.mark.parametrize(
    ("story", "kind", "remark", "expected"),
    [
        ("You are given a sorted list.", "", "", "1..99 sorted"),
        ("You are given n numbers, where n is even.", "", "", "- n % 2 == 0"),
        ("", "sorted ", "", "1..99 sorted"),
        ("", "", "Adjacent numbers are distinct.", "1..99 require: - a[i] != a[i + 1]"),
        ("", "", "a_1 = 3.", "- a[1] == 3"),
        ("", "", "In 30% of the tests, n <= 10.", "n: int 1..50"),
        ("", "", r"Also, n \le 4 \cdot 10.", "n: int 1..4*10"),
        ("", "coprime ", "", "1..99 # Not understood"),
        ("", "", "The greatest comes last.", "# - The greatest comes last."),
        ("", "", "The first two numbers are distinct.", "1..99 # Not understood"),
        ("You are given a palindrome.", "", "", "# - You are given a palindrome."),
    ],
)
def test_a_constraint_needs_no_promise_to_be_read_or_quoted(story, kind, remark, expected):
    assert expected in plain(guess(f"{story}\n\n{PROSE.format(kind, remark)}", "2|3 5"))


def test_a_constraint_that_no_draw_meets_is_quoted():
    found = guess(
        listed("X", r"$1 \le X \le 10^{18}$", "$X$ is a multiple of $99999989$."), "99999989"
    )
    assert found.unread == ("X is a multiple of 99999989.",)
    assert "X: int 1..10^18" in found.text


def test_each_line_says_whether_it_was_read_or_guessed():
    found = guess(listed(r"N K|A_1 \ldots A_N", r"$1 \le N \le 50$", r"$0 \le K$"), "2 30|3 9")
    comments = [line.partition("  # ")[2] for line in found.text.splitlines()[1:4]]
    assert comments == ["read", "read, but guessed its greatest", "guessed: saw 3..9"]
    assert found.guessed == {"K", "A"}


def test_a_rule_is_guessed_only_if_the_statement_may_have_more_to_say():
    sample = "7|1 5 9 20 34 70 81"
    assert "sorted" not in guess(listed(ARRAY, *N_AND_A), sample).text
    assert "guessed sorted" in guess(listed(ARRAY, *N_AND_A, "$A$ is neat."), sample).text


def test_a_story_only_fills_gaps():
    story = "Sort the sorted array, where $N = 2$ and $1 \\le A_i \\le 9$, $1 \\le N \\le 7$.\n\n"
    found = guess(story + listed(ARRAY, N_AND_A[0]), "2|3 9")
    assert plain(found) == "- N: int 1..50 - A: int[N] 1..9"


@pytest.mark.parametrize(
    ("output", "tolerance", "are_several", "ignores_case"),
    [
        ("Print the sum.", None, False, False),
        ("Its absolute or relative error may be at most $10^{-6}$.", 1e-6, False, False),
        ("It will be accepted if it differs by less than 0.001.", 0.001, False, False),
        ("Print at least 4 digits after the point.", 1e-4, False, False),
        ("If there are several answers, print any of them.", None, True, False),
        ("Print the pairs in any order.", None, True, False),
        ("The answer may not be unique.", None, True, False),
        ("It will be considered correct if its error is under 1e-4.", 1e-4, False, False),
        ("If there are several answers, print the smallest.", None, False, False),
        ("Print YES or NO. You may print any letter in any case.", None, False, True),
    ],
)
def test_checking_is_read(output, tolerance, are_several, ignores_case):
    read = read_statement(f"{listed('N', N_AND_A[0])}\n\n## Output\n\n{output}", ".md")
    assert (read.tolerance, read.ignores_case) == (tolerance, ignores_case)
    assert read.several_answers == (output if are_several else "")


@pytest.mark.parametrize(
    ("text", "suffix", "reason"),
    [
        ("", ".md", "no description of the input"),
        ("Первая строка содержит число $n$ ($1 \\le n \\le 9$).", ".md", "in English"),
        ("The input is long. " * 3000, ".txt", "longer than 50,000 characters"),
        ("<p>The input is long.</p>" * 3000, ".html", "longer than 50,000 characters"),
        ("The input " + "{" * 9000, ".tex", "nested too deeply"),
    ],
    ids=["empty", "Russian", "long", "a long page", "nested"],
)
def test_an_unreadable_statement_is_refused_with_the_reason(text, suffix, reason):
    with pytest.raises(Unreadable, match=reason):
        read_statement(text, suffix)


def test_a_statement_can_go_to_another_process():
    read = pickle.loads(pickle.dumps(read_statement(listed(ARRAY, *N_AND_A), ".md")))
    assert "A: int[N] 0..99" in guess_spec({"1": Blob(b"2\n3 9\n")}, read).text


WORDS = r"""
    $ $N$ $A_i$ $S$ $|S|$ N A_1 A_{i,j} i 0 1 7 10^{99} \le < > = \ne \in \ldots \sum \frac{N}{0}
    ( ) { } [ ] , ; . - + ^ _ ` ' # <p> <sub> ≤ or if and is of length tree between distinct string
"""
PIECES = [*WORDS.split(), "at most", "the sum of", "integers", "lines", "\n", "\n\n"]


@settings(max_examples=60, derandomize=True, deadline=None, phases=[Phase.generate])
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=14), max_size=4))
def test_whatever_a_statement_says_the_spec_accepts_the_samples(noise):
    lines = [" ".join(pieces) for pieces in noise]
    formulas = [f"${line.replace('$', '')}$" for line in lines]
    statement = listed(rf"{ARRAY}|S", "All the values are integers.", *N_AND_A, *lines, *formulas)
    assert "N: int " in guess(statement, "2|3 9|ab", "3|0 0 99|c").text
