"""Model-written validators for Codeforces problems, each named after its problem."""

import re
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from math import inf, isqrt
from string import ascii_lowercase, ascii_uppercase, digits

from labels.reader import components


def _line(r, /, **ranges):
    values = r.ints(len(ranges))
    for (name, (low, high)), value in zip(ranges.items(), values, strict=True):
        r.bound(name, low, high, value)
    return values


def _int(r, name, low, high):
    [value] = r.ints(1)
    r.bound(name, low, high, value)
    return value


def _cases(r, most):
    return range(_int(r, "t", 1, most))


def _array(r, name, count, low, high):
    values = r.ints(count)
    # The two extremes decide both validity and which ends are reached.
    r.bound(name, low, high, (min(values), max(values)))
    return values


def _table(r, count, /, **ranges):
    rows = [tuple(r.ints(len(ranges))) for _ in range(count)]
    for (name, (low, high)), column in zip(ranges.items(), zip(*rows, strict=True), strict=True):
        r.bound(name, low, high, (min(column), max(column)))
    return rows


def _word(r, name, alphabet, length):
    [s] = r.words(1)
    assert len(s) == length
    r.letters(name, alphabet, s)
    return s


def _text(r, name, alphabet, shortest, longest):
    [s] = r.words(1)
    r.bound(f"len({name})", shortest, longest, len(s))
    r.letters(name, alphabet, s)
    return s


def _grid(r, alphabet, n, m):
    return [_word(r, "grid", alphabet, m) for _ in range(n)]


def _number(word):
    assert re.fullmatch(r"0|-?[1-9][0-9]*", word)
    return int(word)


def _distinct(values):
    return len(set(values)) == len(values)


def p8e(r):
    _line(r, n=(2, 50), k=(1, 10**16))


def p16a(r):
    n, m = _line(r, n=(1, 100), m=(1, 100))
    _grid(r, digits, n, m)


def p36b(r):
    n, _ = _line(r, n=(2, 3), k=(1, 5))
    assert "." in "".join(_grid(r, ".*", n, n))


def p48d(r):
    _array(r, "a", _int(r, "n", 1, 10**5), 1, 10**5)


def p96a(r):
    assert set(_text(r, "s", "01", 2, 100)) == {"0", "1"}


def p116b(r):
    n, m = _line(r, n=(1, 10), m=(1, 10))
    grid = _grid(r, ".PW", n, m)
    cells = {(i, j): c for i, row in enumerate(grid) for j, c in enumerate(row)}
    for (i, j), c in cells.items():
        around = [cells.get(at) for at in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1))]
        assert c != "P" or around.count("W") <= 1


def p144a(r):
    _array(r, "a", _int(r, "n", 2, 100), 1, 100)


def p152d(r):
    n, m = _line(r, n=(3, 1000), m=(3, 1000))
    _grid(r, ".#", n, m)


def p160a(r):
    _array(r, "a", _int(r, "n", 1, 100), 1, 100)


def p208a(r):
    assert any(_text(r, "s", ascii_uppercase, 1, 200).split("WUB"))


def p228a(r):
    _array(r, "s", 4, 1, 10**9)


def p232b(r):
    n, m, k = _line(r, n=(1, 100), m=(1, 10**18), k=(0, 10**4))
    assert n <= m and k <= n * n


def p268b(r):
    _int(r, "n", 1, 2000)


def p300a(r):
    a = _array(r, "a", _int(r, "n", 3, 100), -1000, 1000)
    negative = sum(x < 0 for x in a)
    assert _distinct(a) and 0 in a
    assert negative >= 3 or (negative >= 1 and max(a) > 0)


def p388e(r):
    n = _int(r, "n", 1, 1000)
    v = (-(10**6), 10**6)
    motions = []
    for t1, x1, y1, t2, x2, y2 in _table(r, n, t1=v, x1=v, y1=v, t2=v, x2=v, y2=v):
        assert t1 != t2
        vx, vy = Fraction(x2 - x1, t2 - t1), Fraction(y2 - y1, t2 - t1)
        motions.append((vx, vy, x1 - vx * t1, y1 - vy * t1))
    assert _distinct(motions)


def p424a(r):
    n = _int(r, "n", 2, 200)
    assert n % 2 == 0
    _word(r, "s", "Xx", n)


def p448b(r):
    assert _text(r, "s", ascii_lowercase, 1, 100) != _text(r, "t", ascii_lowercase, 1, 100)


def p456b(r):
    s = _text(r, "n", digits, 1, 10**5 + 1)
    assert s == "0" or s[0] != "0"
    assert len(s) <= 10**5 or s == "1" + "0" * 10**5


def p540a(r):
    n = _int(r, "n", 1, 1000)
    _word(r, "a", digits, n)
    _word(r, "b", digits, n)


def p548a(r):
    _text(r, "s", ascii_lowercase, 1, 1000)
    _int(r, "k", 1, 1000)


def p552a(r):
    v = (1, 100)
    for x1, y1, x2, y2 in _table(r, _int(r, "n", 1, 100), x1=v, y1=v, x2=v, y2=v):
        assert x1 <= x2 and y1 <= y2


def p556b(r):
    n = _int(r, "n", 1, 1000)
    assert max(_array(r, "a", n, 0, 999)) < n


def p588a(r):
    _table(r, _int(r, "n", 1, 10**5), a=(1, 100), p=(1, 100))


def p592b(r):
    _int(r, "n", 3, 54321)


def p616a(r):
    _text(r, "a", digits, 1, 10**6)
    _text(r, "b", digits, 1, 10**6)


def p632f(r):
    n = _int(r, "n", 1, 2500)
    for _ in range(n):
        _array(r, "a", n, 0, 10**9 - 1)


def p652b(r):
    _array(r, "a", _int(r, "n", 1, 1000), 1, 10**9)


def p672b(r):
    _word(r, "s", ascii_lowercase, _int(r, "n", 1, 10**5))


def p676e(r):
    n, _ = _line(r, n=(1, 10**5), k=(-(10**4), 10**4))
    for _ in range(n + 1):
        [word] = r.words(1)
        if word != "?":
            r.bound("a", -(10**4), 10**4, _number(word))


def p680a(r):
    _array(r, "t", 5, 1, 100)


def p700b(r):
    n, k = _line(r, n=(2, 200000), k=(1, 100000))
    u = _array(r, "u", 2 * k, 1, 200000)
    assert 2 * k <= n and max(u) <= n and _distinct(u)
    edges = _table(r, n - 1, x=(1, 200000), y=(1, 200000))
    assert max(map(max, edges)) <= n
    assert components(n, edges) == 1


def p748a(r):
    n, m, k = _line(r, n=(1, 10**4), m=(1, 10**4), k=(1, 2 * 10**8))
    assert k <= 2 * n * m


def p748d(r):
    k, n = _line(r, k=(1, 10**5), n=(1, 10**5))
    assert n * k <= 10**5
    rows = [r.words(2) for _ in range(k)]
    assert all(len(s) == n for s, _ in rows)
    r.letters("s", ascii_lowercase, "".join(s for s, _ in rows))
    r.bound("a", -(10**4), 10**4, [_number(a) for _, a in rows])


def p760a(r):
    _line(r, m=(1, 12), d=(1, 7))


def p764a(r):
    _line(r, n=(1, 10**4), m=(1, 10**4), z=(1, 10**4))


def p776a(r):
    names = r.words(2)
    current = set(names)
    for _ in range(_int(r, "n", 1, 1000)):
        old, new = r.words(2)
        assert old in current
        current = current - {old} | {new}
        names.append(new)
    assert _distinct(names)
    r.bound("len(name)", 1, 10, map(len, names))
    r.letters("name", ascii_lowercase, "".join(names))


def p796a(r):
    n, m, k = _line(r, n=(2, 100), m=(1, 100), k=(1, 100))
    a = _array(r, "a", n, 0, 100)
    assert m <= n and a[m - 1] == 0 and any(0 < x <= k for x in a)


def p804f(r):
    n, a, b = _line(r, n=(1, 5000), a=(1, 5000), b=(1, 5000))
    assert b <= a <= n
    rows = _grid(r, "01", n, n)
    flat = "".join(rows)
    for i, row in enumerate(rows):
        # A row and its column differ everywhere but on the diagonal.
        assert row[i] == "0"
        assert int(row, 2) ^ int(flat[i::n], 2) == (1 << n) - 1 - (1 << (n - 1 - i))
    total = 0
    for _ in range(n):
        size, bits = r.words(2)
        assert _number(size) == len(bits)
        r.bound("s", 1, 2 * 10**6, len(bits))
        r.letters("bits", "01", bits)
        total += len(bits)
    assert total <= 2 * 10**6


def p808a(r):
    _int(r, "n", 1, 10**9)


def p808c(r):
    # The range of w is a missing picture; from memory of the problem it is 1..sum(a).
    n, w = _line(r, n=(1, 100), w=(1, 10**4))
    assert w <= sum(_array(r, "a", n, 1, 100))


def p864a(r):
    n = _int(r, "n", 2, 100)
    assert n % 2 == 0
    _table(r, n, a=(1, 100))


def p868a(r):
    _word(r, "password", ascii_lowercase, 2)
    assert _distinct([_word(r, "word", ascii_lowercase, 2) for _ in range(_int(r, "n", 1, 100))])


def p876b(r):
    n, k, _ = _line(r, n=(2, 10**5), k=(2, 10**5), m=(1, 10**5))
    assert k <= n
    _array(r, "a", n, 0, 10**9)


def p884f(r):
    n = _int(r, "n", 2, 100)
    s = _word(r, "s", ascii_lowercase, n)
    assert n % 2 == 0 and max(Counter(s).values()) <= n // 2
    _array(r, "b", n, 1, 100)


def p888b(r):
    _word(r, "s", "UDLR", _int(r, "n", 1, 100))


def p896d(r):
    n, _, low, high = _line(r, n=(1, 10**5), p=(1, 2 * 10**9), l=(0, 10**5), r=(0, 10**5))
    assert low <= high <= n


def p900a(r):
    v = (-(10**9), 10**9)
    points = _table(r, _int(r, "n", 2, 10**5), x=v, y=v)
    assert _distinct(points) and all(x != 0 for x, _ in points)


def p912d(r):
    v = (1, 10**5)
    n, m, side, k = _line(r, n=v, m=v, r=v, k=v)
    assert side <= min(n, m) and k <= n * m


def p916a(r):
    # An answer always exists: steps of at most an hour cannot skip 07:00..07:59.
    _int(r, "x", 1, 60)
    hh, mm = r.words(2)
    assert re.fullmatch(r"[0-9]{2} [0-9]{2}", f"{hh} {mm}")
    r.bound("hh", 0, 23, int(hh))
    r.bound("mm", 0, 59, int(mm))


def p948a(r):
    n, m = _line(r, R=(1, 500), C=(1, 500))
    _grid(r, "SW.", n, m)


def p960h(r):
    top = 50000
    n, m, q, _ = _line(r, n=(2, top), m=(1, top), q=(1, top), C=(0, 10**6))
    assert max(_array(r, "f", n, 1, top)) <= m
    p = _array(r, "p", n - 1, 1, top)
    assert max(p) <= n
    assert components(n, enumerate(p, 2)) == 1
    _array(r, "c", m, 1, 100)
    for _ in range(q):
        kind, *rest = r.ints()
        r.bound("t", 1, 2, kind)
        if kind == 1:
            x, w = rest
            r.bound("x", 1, top, x)
            r.bound("w", 1, top, w)
            assert x <= n and w <= m
        else:
            [k] = rest
            r.bound("k", 1, top, k)
            assert k <= m


def p988b(r):
    for _ in range(_int(r, "n", 1, 100)):
        _text(r, "s", ascii_lowercase, 1, 100)


def p988f(r):
    a, n, m = _line(r, a=(1, 2000), n=(1, 1000), m=(1, 2000))
    assert n <= (a + 1) // 2
    ends = [x for segment in sorted(_table(r, n, l=(0, 1999), r=(1, 2000))) for x in segment]
    assert all(x < y for x, y in pairwise(ends)) and ends[-1] <= a
    assert all(x <= a for x, _ in _table(r, m, x=(0, 2000), p=(1, 10**5)))


def p1008b(r):
    _table(r, _int(r, "n", 1, 10**5), w=(1, 10**9), h=(1, 10**9))


def p1020a(r):
    v = (1, 10**8)
    n, h, a, b, k = _line(r, n=v, h=v, a=v, b=v, k=(1, 10**4))
    assert a <= b <= h
    for ta, fa, tb, fb in _table(r, k, ta=v, fa=v, tb=v, fb=v):
        assert max(ta, tb) <= n and max(fa, fb) <= h


def p1064a(r):
    _line(r, a=(1, 100), b=(1, 100), c=(1, 100))


def p1108a(r):
    left, right = (1, 10**9 - 1), (2, 10**9)
    for l1, r1, l2, r2 in _table(r, _int(r, "q", 1, 500), l1=left, r1=right, l2=left, r2=right):
        assert l1 < r1 and l2 < r2


def p1136a(r):
    last = 0
    for left, right in _table(r, _int(r, "n", 1, 100), l=(1, 9901), r=(1, 10**4)):
        assert left == last + 1 and left <= right <= last + 100
        last = right
    assert _int(r, "k", 1, 10**4) <= last


def p1136e(r):
    n = _int(r, "n", 2, 10**5)
    a = _array(r, "a", n, -(10**9), 10**9)
    k = _array(r, "k", n - 1, -(10**6), 10**6)
    assert all(a[i] + k[i] <= a[i + 1] for i in range(n - 1))
    for _ in range(_int(r, "q", 1, 10**5)):
        kind, *rest = r.words(3)
        x, y = map(_number, rest)
        assert kind in ("+", "s")
        r.letters("type", "+s", kind)
        if kind == "+":
            r.bound("i", 1, 10**5, x)
            r.bound("x", 0, 10**6, y)
            assert x <= n
        else:
            r.bound("l", 1, 10**5, x)
            r.bound("r", 1, 10**5, y)
            assert x <= y <= n


def p1144c(r):
    _array(r, "a", _int(r, "n", 1, 200000), 0, 200000)


def p1156f(r):
    n = _int(r, "n", 2, 5000)
    assert max(_array(r, "a", n, 1, 5000)) <= n


def p1200a(r):
    free = set(digits)
    for c in _word(r, "s", "LR" + digits, _int(r, "n", 1, 10**5)):
        if c in "LR":
            assert free
            free.remove(min(free) if c == "L" else max(free))
        else:
            assert c not in free
            free.add(c)


def p1216a(r):
    n = _int(r, "n", 2, 200000)
    assert n % 2 == 0
    _word(r, "s", "ab", n)


def p1220a(r):
    s = _word(r, "s", "zeron", _int(r, "n", 3, 10**5))
    assert Counter(s) == Counter("zero" * s.count("z") + "one" * s.count("n"))


def p1244a(r):
    v = (1, 100)
    _table(r, _int(r, "t", 1, 100), a=v, b=v, c=v, d=v, k=v)


def p1244b(r):
    for _ in _cases(r, 100):
        _word(r, "s", "01", _int(r, "n", 1, 1000))


def p1260a(r):
    _table(r, _int(r, "n", 1, 1000), c=(1, 10**4), sum=(1, 10**4))


def p1288c(r):
    _line(r, n=(1, 1000), m=(1, 10))


def p1368g(r):
    n, m = _line(r, n=(1, 200000), m=(1, 200000))
    assert n * m <= 200000
    rows = _grid(r, "UDLR", n, m)
    assert all(re.fullmatch(r"(?:LR|[UD])*", row) for row in rows)
    assert all(re.fullmatch(r"(?:UD|[LR])*", "".join(col)) for col in zip(*rows, strict=True))


def p1372f(r):
    # Interactive: the replies cannot be checked against the hidden array, only for their ranges.
    n = _int(r, "n", 1, 200000)
    while r.lines:
        if reply := r.ints():
            x, f = reply
            assert 1 <= x <= 10**9 and 1 <= f <= n


def p1380a(r):
    for _ in _cases(r, 200):
        n = _int(r, "n", 3, 1000)
        p = _array(r, "p", n, 1, 1000)
        assert max(p) == n and _distinct(p)


def p1420a(r):
    total = 0
    for _ in _cases(r, 1000):
        total += len(_array(r, "a", _int(r, "n", 2, 50000), 1, 10**9))
    assert total <= 10**5


def p1424g(r):
    assert all(b < d for b, d in _table(r, _int(r, "n", 1, 10**5), b=(1, 10**9 - 1), d=(2, 10**9)))


def p1428a(r):
    v = (1, 10**9)
    _table(r, _int(r, "t", 1, 1000), x1=v, y1=v, x2=v, y2=v)


def p1468n(r):
    for _ in _cases(r, 30000):
        _array(r, "c", 3, 0, 10**8)
        _array(r, "a", 5, 0, 10**8)


def p1472a(r):
    _table(r, _int(r, "t", 1, 10**4), w=(1, 10**4), h=(1, 10**4), n=(1, 10**9))


def p1472f(r):
    total = 0
    for _ in _cases(r, 10**4):
        r.words(0)
        n, m = _line(r, n=(1, 10**9), m=(1, 200000))
        cells = _table(r, m, r=(1, 2), c=(1, 10**9))
        assert _distinct(cells) and all(c <= n for _, c in cells)
        total += m
    assert total <= 200000


def p1480b(r):
    total = 0
    for _ in _cases(r, 10**5):
        *_, n = _line(r, A=(1, 10**6), B=(1, 10**6), n=(1, 10**5))
        _array(r, "a", n, 1, 10**6)
        _array(r, "b", n, 1, 10**6)
        total += n
    assert total <= 10**5


def p1504a(r):
    assert sum(len(_text(r, "s", ascii_lowercase, 1, 300000)) for _ in _cases(r, 10**4)) <= 300000


def p1548d1(r):
    n = _int(r, "n", 3, 6000)
    points = _table(r, n, x=(0, 10**7), y=(0, 10**7))
    assert _distinct(points) and all(x % 2 == y % 2 == 0 for x, y in points)
    # Collinearity is quadratic: checked fully up to n = 1414, then only through the first points.
    for i, (x, y) in enumerate(points[: 2 * 10**6 // n]):
        # Unequal slopes differ by a relative 1e-14 or more, so floats tell them apart.
        assert _distinct([(v - y) / (u - x) if u != x else inf for u, v in points[i + 1 :]])


def p1584b(r):
    assert all(n * m >= 2 for n, m in _table(r, _int(r, "t", 1, 1000), n=(1, 30000), m=(1, 30000)))


def p1584c(r):
    for _ in _cases(r, 100):
        n = _int(r, "n", 1, 100)
        _array(r, "a", n, -100, 100)
        _array(r, "b", n, -100, 100)


def p1600e(r):
    _array(r, "a", _int(r, "n", 1, 200000), 0, 10**9)


def p1612b(r):
    for n, a, b in _table(r, _int(r, "t", 1, 1000), n=(2, 100), a=(1, 100), b=(1, 100)):
        assert n % 2 == 0 and a != b and max(a, b) <= n


def p1616b(r):
    total = 0
    for _ in _cases(r, 10**4):
        total += len(_word(r, "s", ascii_lowercase, _int(r, "n", 1, 10**5)))
    assert total <= 10**5


def p1620b(r):
    total = 0
    for _ in _cases(r, 10**4):
        w, h = _line(r, w=(3, 10**6), h=(3, 10**6))
        for name, side in ("x", w), ("x", w), ("y", h), ("y", h):
            k, *values = r.ints()
            r.bound("k", 2, 200000 - 6, k)
            assert len(values) == k and all(x < y for x, y in pairwise([*values, side]))
            r.bound(name, 1, 10**6 - 1, (values[0], values[-1]))
            total += k
    assert total <= 200000


def p1632a(r):
    for _ in _cases(r, 100):
        _word(r, "s", "01", _int(r, "n", 1, 100))


def p1644a(r):
    for _ in _cases(r, 720):
        assert _distinct(_word(r, "s", "RGBrgb", 6))


def p1656f(r):
    total = 0
    for _ in _cases(r, 10**4):
        total += len(_array(r, "a", _int(r, "n", 2, 200000), -(10**6), 10**6))
    assert total <= 200000


def p1668a(r):
    _table(r, _int(r, "t", 1, 1000), n=(1, 10**9), m=(1, 10**9))


def p1672a(r):
    for _ in _cases(r, 100):
        _array(r, "a", _int(r, "n", 1, 50), 1, 50)


def p1672b(r):
    assert sum(len(_text(r, "s", "AB", 1, 200000)) for _ in _cases(r, 10**4)) <= 200000


def p1680d(r):
    n, _ = _line(r, n=(1, 3000), k=(1, 10**9))
    _array(r, "a", n, -(10**9), 10**9)


def p1692a(r):
    v = (0, 10**4)
    assert all(map(_distinct, _table(r, _int(r, "t", 1, 10**4), a=v, b=v, c=v, d=v)))


def p1692c(r):
    boards = [
        ["".join(".#"[abs(i - x) == abs(j - y)] for j in range(8)) for i in range(8)]
        for x in range(1, 7)
        for y in range(1, 7)
    ]
    for _ in _cases(r, 36):
        r.words(0)
        assert _grid(r, ".#", 8, 8) in boards


def p1692g(r):
    total = 0
    for _ in _cases(r, 1000):
        n, k = _line(r, n=(3, 200000), k=(1, 199999))
        assert k < n
        _array(r, "a", n, 1, 10**9)
        total += n
    assert total <= 200000


def p1696a(r):
    total = 0
    for _ in _cases(r, 100):
        n, _ = _line(r, n=(1, 2000), z=(0, 2**30 - 1))
        _array(r, "a", n, 0, 2**30 - 1)
        total += n
    assert total <= 10**4


def p1708a(r):
    for _ in _cases(r, 100):
        _array(r, "a", _int(r, "n", 2, 100), 1, 10**9)


def p1712b(r):
    assert sum(_int(r, "n", 1, 10**5) for _ in _cases(r, 1000)) <= 10**5


def p1712e1(r):
    for left, right in _table(r, _int(r, "t", 1, 5), l=(1, 199998), r=(3, 200000)):
        assert left + 2 <= right


def p1716a(r):
    _table(r, _int(r, "t", 1, 10**4), n=(1, 10**9))


def p1716b(r):
    _table(r, _int(r, "t", 1, 99), n=(2, 100))


def p1732a(r):
    for _ in _cases(r, 5000):
        _array(r, "a", _int(r, "n", 1, 20), 1, 10**9)


def p1740a(r):
    for _ in _cases(r, 10**4):
        n = _int(r, "n", 2, 99991)
        assert all(n % d for d in range(2, isqrt(n) + 1))


def p1760b(r):
    for _ in _cases(r, 1000):
        _word(r, "s", ascii_lowercase, _int(r, "n", 1, 100))


def p1760c(r):
    total = 0
    for _ in _cases(r, 1000):
        total += len(_array(r, "s", _int(r, "n", 2, 200000), 1, 10**9))
    assert total <= 200000


def p1768b(r):
    total = 0
    for _ in _cases(r, 10**4):
        n, k = _line(r, n=(2, 10**5), k=(1, 10**5))
        p = _array(r, "p", n, 1, 10**5)
        assert k <= n and max(p) == n and _distinct(p)
        total += n
    assert total <= 10**5


def p1784a(r):
    total = 0
    for _ in _cases(r, 10**4):
        n = _int(r, "n", 1, 200000)
        assert max(_array(r, "a", n, 1, 200000)) <= n
        total += n
    assert total <= 200000
