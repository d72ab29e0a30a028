"""The problem that the stress tests share: print the greatest of n numbers."""

from tests.support import judge_json, write

SPEC = "input:\n  - n: int 1..60\n  - a: int[n] 1..1000\n"
# Shrinking ends by trying other small inputs, and this spec has few of them.
FEW_VALUES = SPEC.replace("1000", "3")
READ = "n = int(input())\na = list(map(int, input().split()))\n"
RIGHT = READ + "print(max(a))\n"
REFERENCE = "# judge: reference\n" + RIGHT
SKIPS_LAST = READ + "print(max(a[:2]))\n"
LEAST = "3\n1 1 2\n"
GENERATOR = (
    "import random, sys\nrandom.seed(int(sys.argv[1]))\nn = int(sys.argv[2])\n"
    "print(n)\nprint(*(random.randint(1, 1000) for _ in range(n)))\n"
)


def problem_in(folder, solution, settings=SPEC, reference=REFERENCE, **more):
    files = {"judge.yaml": settings, "solutions/a.py": solution, "solutions/ref.py": reference}
    files |= {name.replace("__", "/") + ".py": text for name, text in more.items()}
    return write(folder, {name: text for name, text in files.items() if text})


def stress(folder, *args):
    return judge_json(folder, "stress", "--seed", 1, *args)


def only_failure(folder, *args, status=1):
    code, document = stress(folder, *args)
    assert (code, document["ok"]) == (status, False), document
    [failure] = document["failures"]
    return failure
