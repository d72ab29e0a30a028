import pytest

from cpjudge.execution.languages import built_in_languages
from cpjudge.execution.staging import layout_of
from cpjudge.model import Program

JAVA = next(language for language in built_in_languages() if language.name == "java")
MAIN = "public static void main(String[] a) {}"


@pytest.mark.parametrize(
    ("text", "file", "main_class"),
    [
        (f"public class Main {{ {MAIN} }}", "Main.java", "Main"),
        (f"public final class A$1 {{ {MAIN} }}", "A$1.java", "A$1"),
        (f"package a . b;\npublic class C {{ {MAIN} }}", "C.java", "a.b.C"),
        (f"class Io {{}} class Hidden {{ {MAIN} }}", "a_1.java", "Hidden"),
        (f"public class Data {{}} class Start {{ {MAIN} }}", "Data.java", "Start"),
        (f"class Demo {{ {MAIN} }} public class Real {{ {MAIN} }}", "Real.java", "Real"),
        (f"class Test {{ {MAIN} }} class a_1 {{ {MAIN} }}", "a_1.java", "a_1"),
        (f"class Out {{ public static class In {{ {MAIN} }} }}", "a_1.java", "Out$In"),
        (f"// public class No {{\n/* void main( */ class Yes {{ {MAIN} }}", "a_1.java", "Yes"),
        (f"class A {{ String s = \"}} class B {{\"; char c = '}}'; {MAIN} }}", "a_1.java", "A"),
        (f"class A {{ Object o = A.class; int[] t = {{1}}; {MAIN} }}", "a_1.java", "A"),
    ],
)
def test_java_is_named_after_its_classes(text, file, main_class):
    program = Program("a-1.java", JAVA, (("a-1.java", text.encode()),), ("a-1.java",))
    layout = layout_of(program, with_borrowed=True)
    assert (layout.sources, layout.main_class) == ((file,), main_class)
    assert dict(layout.files)[file] == text.encode()


@pytest.mark.parametrize(
    ("text", "main_class"),
    [
        ("fun main() {}", "A1Kt"),
        ("package a.b\nimport c.D\ndata class P(val x: Int)\nfun main() = println()", "a.b.A1Kt"),
        ("object Gen { @JvmStatic fun main(a: Array<String>) {} }\nfun main() {}", "A1Kt"),
        ("object Start { @JvmStatic fun main(a: Array<String>) {} }", "Start"),
        ("class C { companion object { @JvmStatic fun main(a: Array<String>) {} } }", "C"),
        ('@file:JvmName("Mine")\nfun main() {}', "Mine"),
    ],
)
def test_kotlin_starts_from_the_class_that_holds_main(text, main_class):
    kotlin = next(language for language in built_in_languages() if language.name == "kotlin")
    program = Program("1a-1.kt", kotlin, (("1a-1.kt", text.encode()),), ("1a-1.kt",))
    assert layout_of(program, with_borrowed=True).main_class == main_class
