import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpjudge.commands.audit.mutators import mutant_of, mutations_of
from cpjudge.execution.languages import built_in_languages
from cpjudge.model import Program
from tests.support import ROOT

LANGUAGES = {language.name: language for language in built_in_languages()}


def program(text, language="python"):
    data = text if isinstance(text, bytes) else text.encode()
    return Program("a", LANGUAGES[language], (("a", data),), ("a",))


def mutants(text, language="python", kind=None):
    original = program(text, language)
    made = (mutant_of(original, m) for m in mutations_of(original) if kind in (None, m.kind))
    return [one.text if isinstance(text, bytes) else one.text.decode() for one in made if one]


@pytest.mark.parametrize(
    ("text", "mutant"),
    [
        ("x = a < b", "x = a <= b"),
        ("x = (a) <= (b) < c", "x = (a) <= (b) <= c"),
        ("x = a not  in b", "x = a in b"),
        ("x = (a  # a + b\n  - b)", "x = (a  # a + b\n  + b)"),
        ("x = range(n)", "x = range(n - 1)"),
        ("x = range(a or b)", "x = range((a or b) + 1)"),
        ("x = a[i:j]", "x = a[i:j + 1]"),
        ("x = min(a, b)", "x = max(a, b)"),
        ("x = 2 * min(a, b + c)", "x = 2 * a"),
        ("x = 2 * min(a, b + c)", "x = 2 * (b + c)"),
        ("x = a[0]", "x = 0"),
        ("x = float('-inf')", "x = 0"),
        ("x = -10**18", "x = 0"),
        ("for x in a:\n  n += x in s\n  s.add(x)", "for x in a:\n  s.add(x)\n  n += x in s"),
        ("while a:\n  if b: f()\n  b = g()", "while a:\n  b = g()\n  if b: f()"),
        ("x = abs(a)", "x = (a)"),
        ("x = a // b", "x = a / b"),
        ("x = a * b % (m)", "x = a * b "),
        ("x += 1", "x -= 1"),
        ("x = 10**18", "x = 10**17"),
        ("x = 1000000000000000000", "x = 1000000000"),
        ("x = a and not b", "x = a and b"),
        ("x = 0\nx = 5", "x = 0\npass"),
        ("while a: f()", "if a: f()"),
        ("é = 'é'; x = é < b", "é = 'é'; x = é <= b"),
        ("print(f'é{a + b:>3}')", "print(f'é{a - b:>3}')"),
        (b"a = 1\r\nx = a < b\r\n", b"a = 1\r\nx = a <= b\r\n"),
        ("def f(é, ü): x = é < ü", "def f(é, ü): x = é <= ü"),
        (b"# coding: latin-1\nx = '\xe9' < b", b"# coding: latin-1\nx = '\xe9' <= b"),
    ],
)
def test_python_gets_each_kind_of_mistake(text, mutant):
    assert mutant in mutants(text)


@pytest.mark.parametrize(
    "text",
    [
        "'''a < 1'''  # b + 2\nimport sys\nx = 'a < 1'",
        "if __name__ == '__main__':\n    main()",
        "assert 1 <= n <= 10",
        "print(a + 1, file=sys.stderr)",
        "def f(a: int | None) -> int | None: ...",
        "def (",
    ],
)
def test_python_that_says_nothing_about_the_answer_is_left_alone(text):
    assert mutants(text) == []


def test_a_python_mutant_that_does_not_compile_is_left_out():
    assert not any(text.startswith("if") for text in mutants("while a:\n  break"))


def test_a_python_value_is_wrapped_as_a_32_bit_integer_would_be(capsys):
    for text in mutants("print(big, word)", kind="narrowing"):
        exec(text, {"big": 2**31, "word": "hi"})
    assert sorted(capsys.readouterr().out.splitlines()) == ["-2147483648 hi", "2147483648 hi"]


@pytest.mark.parametrize(
    ("body", "mutant"),
    [
        ("if (a < b && c > d) f();", "if (a <= b && c > d) f();"),
        ("if (a < b && c > d) f();", "if (a < b || c > d) f();"),
        ("if (a < b && c > d) f();", "if (a < b && c > d) {}"),
        ("for (int i = 0; i < n; i++) s;", "for (int i = 0; i < n - 1; i++) s;"),
        ("x = std::min<int>(a, b);", "x = std::max<int>(a, b);"),
        ("x = std::max(f(a, b), c + d);", "x = (f(a, b));"),
        ("x = std::max(f(a, b), c + d);", "x = (c + d);"),
        ("int n, best = a[0], x;", "int n, best = 0, x;"),
        ("long best = LONG_MIN;", "long best = 0;"),
        ("x = std::abs(a);", "x = (a);"),
        ("x = a * b % m;", "x = a * b ;"),
        ("int x = 1'000'000;", "int x = 100000;"),
        ("auto x = 1e18;", "auto x = 1e9;"),
        ("int a[1000];", "int a[500];"),
        ("unsigned long long int x;", "unsigned int x;"),
        ("x = 1LL * a; y = 1LL;", "x = 1 * a; y = 1LL;"),
        ("using ll = long long; ll a; ll b;", "using ll = long long; ll a; int b;"),
        ("using ll = long long; ll a; ll b;", "using ll = int; ll a; ll b;"),
        ('long long a; scanf("%lld", &a);', 'int a; scanf("%d", &a);'),
        ('long long a; printf("%d%lld", n, a);', 'int a; printf("%d%d", n, a);'),
        ('long a; long b; printf("%ld", a);', 'int a; long b; printf("%d", a);'),
        ('long a; long b; printf("%ld", a);', 'long a; int b; printf("%ld", a);'),
        ("rep(i, n) { s += i; }", "rep(i, n) { {} }"),
        ("rep(i, n) s += i;", "rep(i, n) s -= i;"),
    ],
)
def test_cpp_gets_each_kind_of_mistake(body, mutant):
    assert f"int main() {{ {mutant} }}" in mutants(f"int main() {{ {body} }}", "cpp")


@pytest.mark.parametrize(
    "text",
    [
        "#include <a-1.h>\nstd::map<int, std::vector<int>> m; // a < 1\n/* b + 2 */",
        'auto s = R"x(a < 1 )" + )x"; char c = \'"\', d = \'+\'; auto t = "\\" + 1";',
        "struct P { bool operator<(const P& o) const; P* next; };",
        "#ifdef LOCAL\nint x = 1 + 2;\n#endif\n#ifndef ONLINE_JUDGE\nint y = 3;\n#endif",
        "int main() { ios::sync_with_stdio(0); cin.tie(0); int n; cin >> n; return 0; }",
    ],
)
def test_cpp_that_is_no_logic_is_left_alone(text):
    assert mutants(text, "cpp") == []


def test_a_variable_that_scanf_fills_is_never_narrowed_without_its_format():
    text = 'int main() { long long a; long long b; scanf("%lld", &a); }'
    assert not any("int a" in one and "%lld" in one for one in mutants(text, "cpp"))


@pytest.mark.parametrize("name", ["tabulated.py", "rolling.cpp"])
def test_mutants_are_distinct_and_the_first_few_are_of_many_kinds(name):
    text = (ROOT / "solutions" / name).read_text()
    language = "python" if name.endswith(".py") else "cpp"
    made, mutations = mutants(text, language), mutations_of(program(text, language))
    assert len(made) == len(set(made) - {text}) > 20
    assert len({mutation.kind for mutation in mutations[:5]}) == 5
    assert all(text.splitlines()[m.line - 1].strip() == m.before != m.after for m in mutations)


C_PIECES = (
    "( ) [ ] { } < > >> ; , :: = % - ! 0 1LL 1e9 x main if for while return long ll using typedef "
    'scanf printf "%lld" " /* abs max assert #define #if #else #endif'
)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*C_PIECES.split(" "), "\n"]), max_size=20))
def test_no_text_breaks_the_cpp_mutator(pieces):
    text = " ".join(pieces)
    assert text not in mutants(text, "cpp")
