"""Which programs are plainly closed, and so may have their results reused."""

import pytest

from cpjudge.execution.dependencies.closed import is_closed
from cpjudge.execution.languages import built_in_languages
from cpjudge.execution.sources import load_program
from tests.support import write

FRAMES = {
    "py": "@",
    "js": "@",
    "cpp": "#include <bits/stdc++.h>\nusing namespace std;\nint main() {\n@\n}",
    "java": "import java.io.*;\nimport java.util.*;\n"
    "public class A { public static void main(String[] a) throws IOException {\n@\n} }",
    "kt": "fun main() {\n@\n}",
    "cs": "using System;\nusing System.IO;\nclass A { static void Main() {\n@\n} }",
    "rs": "@",
    "go": "package main\n@",
}
# What anyone may do, what only the problem's own programs may, and what is never closed.
ANYONE, OWN, NOBODY = (True, True), (False, True), (False, False)
PROGRAMS = {
    ("py", ANYONE): [
        "import sys, heapq\nfrom math import *\nread = sys.stdin.buffer.readline  # time",
        "from collections import deque\nprint(sum(map(int, open(0))), 'random')",
        "from sys import stdin\nclass A(object):\n  def __lt__(s, o): return s.time < o.time",
    ],
    ("py", OWN): [
        "print(open('data').read())",
        "print(*set(input().split()))",
        "import random, sys\nrandom.seed(int(sys.argv[1]))\nprint(random.random())",
        "from random import Random\nprint(Random(5).random())",
        "import random\ndef f(): return random.random()\n"
        "if __name__ == '__main__':\n  random.seed(1); f()",
    ],
    ("py", NOBODY): [
        "import random\nprint(random.random())",
        "from random import *\nprint(randint(1, 2))",
        "from random import randint as r\nprint(r(1, 2))",
        "import random\nx = random.random()\nrandom.seed(1)",
        "import random\nrandom.seed()\nrandom.random()",
        "import random, sys\nif sys.argv[3:]: random.seed(1)\nrandom.random()",
        "import random\ns = None\nrandom.seed(s)\nrandom.random()",
        "import random\nrandom.Random().random()",
        "import random\nrandom.seed(1)\nrandom.SystemRandom().random()",
        "import time",
        "import datetime",
        "import numpy",
        "import os\nos.urandom(1)",
        "import os as o\no.getpid()",
        "import os\nx = os\nx.getpid()",
        "from os import environ",
        "import fractions\nfractions.sys.modules",
        "__import__('time')",
        "import json\njson.codecs.open('data')",
        "eval(input())",
        "print(id(1))",
        "print(object())",
    ],
    ("cpp", ANYONE): [
        "// No time to open a file.\nlong long n; cin >> n; vector<int> a(n); "
        'sort(a.begin(), a.end()); printf("%lld time", (long long)a[0] * __gcd(n, 2LL));',
        "int a[9], n = 2; cout << sqrt(n) << (long long) a[1] * n << __builtin_popcount(n);",
    ],
    ("cpp", OWN): [
        'ifstream in("data");',
        'freopen("data", "r", stdin);',
        "mt19937 g(5);",
        "srand(5); rand();",
    ],
    ("cpp", NOBODY): [
        "srand(time(0));",
        "auto f = time;",
        "long x = 1'000 + clock() + 1'000;",
        'puts(R"(")"); clock(); puts("");',
        "ti\\\nme(0);",
        "#define J(a, b) a##b\nJ(ti, me)(0);",
        "random_device d;",
        "chrono::steady_clock::now();",
        "getpid();",
        'getenv("A");',
        'system("date");',
        "__builtin_ia32_rdtsc();",
        "puts(__TIME__);",
        "cout << (size_t) new char;",
        "int x; cout << (long long)&x;",
        "int x; cout << &x;",
        "int *p = new int; cout << (unsigned long) p;",
        'int x; printf("%p", &x);',
        "set<int*> s;",
        "vector<thread> t;",
        "cout << (long) main;",
        "#include <boost/any.hpp>",
    ],
    ("java", ANYONE): [
        "Scanner in = new Scanner(System.in); Map<Integer, Long> m = new HashMap<>();"
        'PrintWriter out = new PrintWriter(System.out); out.println("Yes");',
    ],
    ("java", OWN): ['new FileReader("data");', "new Random(5).nextInt();"],
    ("java", NOBODY): [
        "System.nanoTime();",
        "Math.random();",
        "new Random();",
        "new Date();",
        "UUID.randomUUID();",
        "Collections.shuffle(list);",
        "new Object().hashCode();",
        "Set.of(1, 2);",
        "java.time.Instant.now();",
        "new HashSet<A>();",
        "new HashSet<>(List.of(new A()));",
        "var seen = new HashSet<>();",
    ],
    ("kt", ANYONE): ["val a = IntArray(3); println(readln().toInt() + a.sum())"],
    ("kt", OWN): ['java.io.File("data").readText()'],
    ("kt", NOBODY): [
        "println((1..2).random())",
        "listOf(1).shuffled()",
        'println("${System.nanoTime()}")',
        "kotlin.system.measureNanoTime {}",
        "kotlin.random.Random.nextInt()",
    ],
    ("cs", ANYONE): ["Console.WriteLine(Math.Max(int.Parse(Console.ReadLine()), 1));"],
    ("cs", OWN): ['File.ReadAllText("a");', 'new StreamReader("a");', "new Random(5);"],
    ("cs", NOBODY): [
        "new Random();",
        "var t = DateTime.Now;",
        "var t = System.Environment.TickCount;",
        "Guid.NewGuid();",
        '"a".GetHashCode();',
    ],
    ("rs", ANYONE): ["use std::io::{self, Read};\nuse std::collections::BTreeMap;\nfn main() {}"],
    ("rs", OWN): ['fn main() { std::fs::read("data"); }'],
    ("rs", NOBODY): [
        "use std::{io, time::Instant};",
        "use std::collections::HashMap;",
        "use std::*;",
        'fn main() { println!("{:p}", &1); }',
        'fn main() { std::env::var("A"); }',
    ],
    ("go", ANYONE): [
        'import (\n\t"bufio"\n\t"fmt"\n\t"os"\n)\n'
        'func main() { var n int; fmt.Fscan(bufio.NewReader(os.Stdin), &n); fmt.Println("a") }',
    ],
    ("go", OWN): [
        'import "os"\nfunc main() { os.Open("data") }',
        'import "math/rand"\nfunc main() { rand.New(rand.NewSource(1)) }',
    ],
    ("go", NOBODY): [
        'import "time"',
        'import ("fmt"; "time")',
        'import t "time"',
        'import (\n\t. "os"\n)',
        'import "math/rand"\nfunc main() { rand.Intn(2) }',
        "func main() { m := map[int]int{}\nfor k := range m {} }",
        "func main() { go f() }",
    ],
    ("js", ANYONE): [
        "const fs = require('fs');\nconsole.log(Math.max(+fs.readFileSync('/dev/stdin'), 1));",
        "require('readline').createInterface({input: process.stdin}).on('line', console.log);",
    ],
    ("js", NOBODY): [
        "Math.random()",
        "const {random} = Math",
        "Date.now()",
        "[...Date()]",
        "`${performance.now()}`",
        "process.hrtime()",
        "process.pid",
        "require('fs').readFileSync('data')",
        "const fs = require('fs'); fs.readFileSync('data')",
        "require('crypto')",
    ],
}


def verdicts_on(path):
    program = load_program(path, built_in_languages())
    return tuple(is_closed(program, dict(program.files), is_own) for is_own in (False, True))


@pytest.mark.parametrize(
    ("ending", "expected", "text"),
    [(*kind, text) for kind, texts in PROGRAMS.items() for text in texts],
)
def test_what_is_closed(tmp_path, ending, expected, text):
    name = f"a.{ending}"
    write(tmp_path, {name: FRAMES[ending].replace("@", text) + "\n"})
    assert verdicts_on(tmp_path / name) == expected


@pytest.mark.parametrize(
    ("main", "helper", "expected"),
    [
        ("from _lib import b", "X = 1", ANYONE),
        ("from _lib import (  # O(1)\n  b)", "import time", NOBODY),
        ("from _lib import b\nb.os.getpid()", "import os", NOBODY),
        ("from\f_lib import b", "import time", NOBODY),
    ],
)
def test_a_module_of_its_own_counts(tmp_path, main, helper, expected):
    write(tmp_path, {"a.py": main, "_lib/__init__.py": "", "_lib/b.py": helper})
    assert verdicts_on(tmp_path / "a.py") == expected
