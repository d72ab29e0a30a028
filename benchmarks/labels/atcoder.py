"""Model-written validators for AtCoder problems, each named after its problem."""

from collections import Counter
from itertools import pairwise
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits

from labels.reader import components


def _line(r, **ranges):
    values = r.ints(len(ranges))
    for (name, (low, high)), value in zip(ranges.items(), values, strict=True):
        r.bound(name, low, high, value)
    return values


def _int(r, name, low, high):
    return _line(r, **{name: (low, high)})[0]


def _array(r, name, count, low, high):
    values = r.ints(count)
    r.bound(name, low, high, values)
    return values


def _table(r, count, /, **ranges):
    rows = [tuple(row) for row in r.rows(count, len(ranges))]
    for i, (name, (low, high)) in enumerate(ranges.items()):
        r.bound(name, low, high, [row[i] for row in rows])
    return rows


def _word(r, name, alphabet, length=None):
    [word] = r.words(1)
    r.letters(name, alphabet, word)
    assert length is None or len(word) == length
    return word


def _distinct(values):
    return len(set(values)) == len(values)


def abc088_d(r):
    h, w = _line(r, H=(2, 50), W=(2, 50))
    grid = [_word(r, "s", ".#", w) for _ in range(h)]
    assert grid[0][0] == grid[-1][-1] == "."


def abc104_a(r):
    _int(r, "R", 0, 4208)


def abc116_b(r):
    _int(r, "s", 1, 100)


def abc120_a(r):
    _line(r, A=(1, 100), B=(1, 100), C=(1, 100))


def abc120_b(r):
    a, b, k = _line(r, A=(1, 100), B=(1, 100), K=(1, 12))
    assert k <= sum(a % d == b % d == 0 for d in range(1, 101))


def abc140_f(r):
    n = _int(r, "N", 1, 18)
    _array(r, "S", 2**n, 1, 10**9)


def abc144_b(r):
    _int(r, "N", 1, 100)


def abc160_f(r):
    n = _int(r, "N", 2, 200000)
    edges = _table(r, n - 1, a=(1, 200000), b=(1, 200000))
    assert max(map(max, edges)) <= n
    assert components(n, edges) == 1


def abc164_d(r):
    r.bound("|S|", 1, 200000, len(_word(r, "S", "123456789")))


def abc208_e(r):
    _line(r, N=(1, 10**18), K=(1, 10**9))


def abc216_a(r):
    x, y = map(int, r.string(r"[1-9][0-9]*\.[0-9]").split("."))
    r.bound("X", 1, 15, x)
    r.bound("Y", 0, 9, y)


def abc216_g(r):
    n, m = _line(r, N=(1, 200000), M=(1, 200000))
    rows = _table(r, m, L=(1, 200000), R=(1, 200000), X=(1, 200000))
    assert all(a <= b <= n and x <= b - a + 1 for a, b, x in rows)
    assert _distinct([row[:2] for row in rows])


def abc220_a(r):
    a, b, _ = _line(r, A=(1, 1000), B=(1, 1000), C=(1, 1000))
    assert a <= b


def abc224_b(r):
    h, w = _line(r, H=(2, 50), W=(2, 50))
    for _ in range(h):
        _array(r, "A", w, 1, 10**9)


def abc228_c(r):
    n, k = _line(r, N=(1, 10**5), K=(1, 10**5))
    assert k <= n
    r.bound("P", 0, 300, [p for row in r.rows(n, 3) for p in row])


def abc232_c(r):
    n, m = _line(r, N=(1, 8), M=(0, 28))
    for edges in _table(r, m, A=(1, 7), B=(2, 8)), _table(r, m, C=(1, 7), D=(2, 8)):
        assert all(u < v <= n for u, v in edges)
        assert _distinct(edges)


def abc232_d(r):
    h, w = _line(r, H=(1, 100), W=(1, 100))
    grid = [_word(r, "C", ".#", w) for _ in range(h)]
    assert grid[0][0] == "."


def abc232_e(r):
    h, w, _ = _line(r, H=(2, 10**9), W=(2, 10**9), K=(1, 10**6))
    x1, y1, x2, y2 = _line(r, x1=(1, 10**9), y1=(1, 10**9), x2=(1, 10**9), y2=(1, 10**9))
    assert max(x1, x2) <= h and max(y1, y2) <= w


def abc232_f(r):
    n, _, _ = _line(r, N=(2, 18), X=(1, 10**8), Y=(1, 10**16))
    _array(r, "A", n, 1, 10**8)
    _array(r, "B", n, 1, 10**8)


def abc232_g(r):
    n, m = _line(r, N=(2, 200000), M=(2, 10**9))
    for name in "AB":
        assert max(_array(r, name, n, 0, 10**9 - 1)) < m


def abc236_b(r):
    n = _int(r, "N", 1, 10**5)
    a = _array(r, "A", 4 * n - 1, 1, 10**5)
    assert max(a) <= n and max(Counter(a).values()) <= 4


def abc236_g(r):
    n, t, _ = _line(r, N=(2, 100), T=(1, 10000), L=(1, 10**9))
    edges = _table(r, t, u=(1, 100), v=(1, 100))
    assert max(map(max, edges)) <= n and _distinct(edges)


def abc240_a(r):
    a, b = _line(r, a=(1, 9), b=(2, 10))
    assert a < b


def abc240_g(r):
    span = (-(10**7), 10**7)
    _line(r, N=(1, 10**7), X=span, Y=span, Z=span)


def abc240_h(r):
    _word(r, "S", "01", _int(r, "N", 1, 25000))


def abc244_d(r):
    for name in "ST":
        words = r.words(3)
        r.letters(name, "RGB", "".join(words))
        assert sorted(words) == ["B", "G", "R"]


def abc244_e(r):
    span = (1, 2000)
    n, m, _, s, t, x = _line(r, N=(2, 2000), M=span, K=span, S=span, T=span, X=span)
    assert max(s, t, x) <= n and x not in (s, t)
    edges = _table(r, m, U=(1, 1999), V=(2, 2000))
    assert all(u < v <= n for u, v in edges) and _distinct(edges)


def abc248_a(r):
    assert _distinct(_word(r, "S", digits, 9))


def abc248_d(r):
    n = _int(r, "N", 1, 200000)
    assert max(_array(r, "A", n, 1, 200000)) <= n
    q = _int(r, "Q", 1, 200000)
    rows = _table(r, q, L=(1, 200000), R=(1, 200000), X=(1, 200000))
    assert all(a <= b <= n and x <= n for a, b, x in rows)


def abc252_b(r):
    n, k = _line(r, N=(1, 100), K=(1, 100))
    _array(r, "A", n, 1, 100)
    b = _array(r, "B", k, 1, 100)
    assert k <= n and max(b) <= n and _distinct(b)


def abc252_c(r):
    for _ in range(_int(r, "N", 2, 100)):
        assert _distinct(_word(r, "S", digits, 10))


def abc252_d(r):
    _array(r, "A", _int(r, "N", 3, 200000), 1, 200000)


def abc256_b(r):
    _array(r, "A", _int(r, "N", 1, 100), 1, 4)


def abc256_d(r):
    n = _int(r, "N", 1, 200000)
    assert all(a < b for a, b in _table(r, n, L=(1, 199999), R=(2, 200000)))


def abc256_g(r):
    _line(r, N=(3, 10**12), D=(1, 10**4))


def abc260_e(r):
    n, m = _line(r, N=(1, 200000), M=(2, 200000))
    assert all(a < b <= m for a, b in _table(r, n, A=(1, 199999), B=(2, 200000)))


def abc260_h(r):
    n, _ = _line(r, N=(2, 250000), M=(1, 250000))
    assert max(_array(r, "a", n, 1, 250000)) <= n


def abc264_a(r):
    a, b = _line(r, L=(1, 7), R=(1, 7))
    assert a <= b


def abc264_b(r):
    _line(r, R=(1, 15), C=(1, 15))


def abc264_e(r):
    n, m, e = _line(r, N=(1, 199999), M=(1, 199999), E=(1, 500000))
    assert n + m <= 200000
    edges = _table(r, e, U=(1, 199999), V=(2, 200000))
    assert all(u < v <= n + m for u, v in edges) and _distinct(edges)
    q = _int(r, "Q", 1, 500000)
    x = [row[0] for row in _table(r, q, X=(1, 500000))]
    assert q <= e and max(x) <= e and _distinct(x)


def abc264_g(r):
    rows = [r.words(2) for _ in range(_int(r, "N", 1, 18278))]
    t = [row[0] for row in rows]
    r.letters("T", ascii_lowercase, "".join(t))
    r.bound("|T|", 1, 3, map(len, t))
    r.bound("P", -(10**9), 10**9, [int(p) for _, p in rows])
    assert _distinct(t) and all(str(int(p)) == p for _, p in rows)


def abc268_c(r):
    n = _int(r, "N", 3, 200000)
    p = _array(r, "p", n, 0, 199999)
    assert max(p) < n and _distinct(p)


def abc272_c(r):
    assert _distinct(_array(r, "A", _int(r, "N", 2, 200000), 0, 10**9))


def abc272_e(r):
    n, _ = _line(r, N=(1, 200000), M=(1, 200000))
    _array(r, "A", n, -(10**9), 10**9)


def abc272_f(r):
    n = _int(r, "N", 1, 200000)
    _word(r, "S", ascii_lowercase, n)
    _word(r, "T", ascii_lowercase, n)


def abc276_a(r):
    r.bound("|S|", 1, 100, len(_word(r, "S", ascii_lowercase)))


def abc276_d(r):
    _array(r, "a", _int(r, "N", 2, 1000), 1, 10**9)


def abc280_d(r):
    _int(r, "K", 2, 10**12)


def abc284_a(r):
    for _ in range(_int(r, "N", 1, 10)):
        r.bound("|S|", 1, 10, len(_word(r, "S", ascii_letters + digits)))


def abc288_e(r):
    n, m = _line(r, N=(1, 5000), M=(1, 5000))
    _array(r, "A", n, 1, 10**9)
    _array(r, "C", n, 1, 10**9)
    x = _array(r, "X", m, 1, 5000)
    assert x[-1] <= n and all(a < b for a, b in pairwise(x))


def abc292_b(r):
    n, q = _line(r, N=(1, 100), Q=(1, 100))
    events = _table(r, q, c=(1, 3), x=(1, 100))
    assert any(c == 3 for c, _ in events)
    cards = Counter()
    for c, x in events:
        assert x <= n
        if c < 3:
            assert cards[x] < 2
            cards[x] += c


def abc292_d(r):
    n, m = _line(r, N=(1, 200000), M=(0, 200000))
    assert all(u <= v <= n for u, v in _table(r, m, u=(1, 200000), v=(1, 200000)))


def abc292_f(r):
    _line(r, A=(1, 1000), B=(1, 1000))


def abc292_h(r):
    n, _, q = _line(r, N=(1, 500000), B=(1, 10**9), Q=(1, 10**5))
    _array(r, "a", n, 0, 10**9)
    assert all(c <= n for c, _ in _table(r, q, c=(1, 500000), x=(0, 10**9)))


def abc296_b(r):
    assert sum(_word(r, "S", ".*", 8).count("*") for _ in range(8)) == 1


def abc300_a(r):
    n, a, b = _line(r, N=(1, 300), A=(1, 1000), B=(1, 1000))
    c = _array(r, "C", n, 1, 2000)
    assert _distinct(c) and a + b in c


def abc300_e(r):
    _int(r, "N", 2, 10**18)


def abc300_f(r):
    n, m, k = _line(r, N=(1, 300000), M=(1, 10**9), K=(1, 3 * 10**14))
    assert k <= _word(r, "S", "ox", n).count("x") * m


def abc304_b(r):
    _int(r, "N", 0, 10**9 - 1)


def abc304_g(r):
    _array(r, "A", 2 * _int(r, "N", 1, 10**5), 0, 2**30 - 1)


def abc308_a(r):
    _array(r, "S", 8, 0, 1000)


def abc308_c(r):
    n = _int(r, "N", 2, 200000)
    assert all(a + b >= 1 for a, b in _table(r, n, A=(0, 10**9), B=(0, 10**9)))


def abc312_a(r):
    _word(r, "S", ascii_uppercase, 3)


def abc312_c(r):
    n, m = _line(r, N=(1, 200000), M=(1, 200000))
    _array(r, "A", n, 1, 10**9)
    _array(r, "B", m, 1, 10**9)


def abc320_c(r):
    m = _int(r, "M", 1, 100)
    for _ in range(3):
        _word(r, "S", digits, m)


def abc336_a(r):
    _int(r, "N", 1, 2024)


def abc336_c(r):
    _int(r, "N", 1, 10**12)


def abc336_f(r):
    h, w = _line(r, H=(3, 8), W=(3, 8))
    cells = [s for _ in range(h) for s in _array(r, "S", w, 1, 64)]
    assert max(cells) <= h * w and _distinct(cells)


def abc336_g(r):
    assert 1 <= sum(_array(r, "X", 16, 0, 10**6)) <= 10**6


def abc340_a(r):
    a, b, d = _line(r, A=(1, 100), B=(1, 100), D=(1, 100))
    assert a <= b and (b - a) % d == 0


def abc340_f(r):
    assert any(_line(r, X=(-(10**17), 10**17), Y=(-(10**17), 10**17)))


def abc340_g(r):
    n = _int(r, "N", 1, 200000)
    assert max(_array(r, "A", n, 1, 200000)) <= n
    edges = _table(r, n - 1, u=(1, 199999), v=(2, 200000))
    assert all(u < v <= n for u, v in edges)
    assert components(n, edges) == 1


def abc344_c(r):
    for size, name in "NA", "MB", "LC":
        _array(r, name, _int(r, size, 1, 100), 0, 10**8)
    _array(r, "X", _int(r, "Q", 1, 200000), 0, 3 * 10**8)


def abc352_a(r):
    n, *stops = _line(r, N=(3, 100), X=(1, 100), Y=(1, 100), Z=(1, 100))
    assert max(stops) <= n and _distinct(stops)


def abc352_f(r):
    n, m = _line(r, N=(2, 16), M=(0, 120))
    rows = _table(r, m, A=(1, 16), B=(1, 16), C=(1, 15))
    assert all(max(a, b) <= n and c < n for a, b, c in rows)
    assert _distinct([row[:2] for row in rows])
    group, rank = list(range(n + 1)), [0] * (n + 1)
    for a, b, c in rows:
        old, shift = group[a], rank[b] + c - rank[a]
        assert old != group[b] or shift == 0
        for v in range(1, n + 1):
            if group[v] == old:
                group[v], rank[v] = group[b], rank[v] + shift
    # Each group is a rigid shape, and the shapes must fit in n places without overlap.
    taken = {0}
    for g in set(group[1:]):
        ranks = [rank[v] for v in range(1, n + 1) if group[v] == g]
        assert _distinct(ranks)
        if len(ranks) > 1:
            shape = sum(1 << (x - min(ranks)) for x in ranks)
            places = [shape << i for i in range(n - shape.bit_length() + 1)]
            taken = {t | p for t in taken for p in places if not t & p}
    assert taken


def abc356_b(r):
    n, m = _line(r, N=(1, 100), M=(1, 100))
    _array(r, "A", m, 0, 10**7)
    for _ in range(n):
        _array(r, "X", m, 0, 10**7)


def abc356_c(r):
    n, m, k = _line(r, N=(1, 15), M=(1, 100), K=(1, 15))
    assert k <= n
    for _ in range(m):
        *words, result = r.words()
        c, *a = map(int, words)
        assert words == [str(x) for x in (c, *a)]
        r.bound("C", 1, 15, c)
        r.bound("A", 1, 15, a)
        r.letters("R", "ox", result)
        assert len(result) == 1 and len(a) == c and max(a) <= n and _distinct(a)


def abc356_d(r):
    _line(r, N=(0, 2**60 - 1), M=(0, 2**60 - 1))


def abc356_e(r):
    _array(r, "A", _int(r, "N", 2, 200000), 1, 10**6)


def abc356_f(r):
    q, _ = _line(r, Q=(1, 200000), K=(0, 10**18))
    present = set()
    for kind, x in _table(r, q, type=(1, 2), x=(1, 10**18)):
        if kind == 1:
            present ^= {x}
        else:
            assert x in present


def abc356_g(r):
    _table(r, _int(r, "N", 1, 200000), A=(1, 10**9), B=(1, 10**9))
    _table(r, _int(r, "Q", 1, 200000), C=(1, 10**9), D=(1, 10**9))


def abc360_d(r):
    n, _ = _line(r, N=(2, 200000), T=(1, 10**9))
    _word(r, "S", "01", n)
    assert _distinct(_array(r, "X", n, -(10**9), 10**9))


def abc360_e(r):
    _line(r, N=(1, 998244352), K=(1, 10**5))


def abc360_g(r):
    _array(r, "A", _int(r, "N", 1, 200000), 1, 10**9)


def agc004_c(r):
    h, w = _line(r, H=(3, 500), W=(3, 500))
    grid = [_word(r, "a", ".#", w) for _ in range(h)]
    assert "#" not in grid[0] + grid[-1] and all(row[0] == row[-1] == "." for row in grid)
    assert any("#" in row for row in grid)


def agc048_a(r):
    for _ in range(_int(r, "T", 1, 100)):
        r.bound("|S|", 1, 1000, len(_word(r, "S", ascii_lowercase)))


def agc060_a(r):
    _word(r, "S", ascii_lowercase + "?", _int(r, "N", 2, 5000))


def arc100_d(r):
    n, k, m = _line(r, N=(1, 25000), K=(1, 400), M=(1, 25000))
    assert m <= n
    assert max(_array(r, "A", m, 1, 400)) <= k


def arc132_c(r):
    n, d = _line(r, n=(2, 500), d=(1, 5))
    a = _array(r, "a", n, -1, 500)
    assert d < n and _distinct([x for x in a if x != -1])
    assert all(x == -1 or (1 <= x <= n and abs(x - i) <= d) for i, x in enumerate(a, 1))


def arc136_a(r):
    _word(r, "S", "ABC", _int(r, "N", 1, 200000))


def arc136_b(r):
    n = _int(r, "N", 3, 5000)
    _array(r, "A", n, 1, 5000)
    _array(r, "B", n, 1, 5000)


def arc140_b(r):
    _word(r, "S", "ARC", _int(r, "N", 1, 200000))


def arc140_d(r):
    n = _int(r, "N", 1, 2000)
    a = _array(r, "A", n, -1, 2000)
    assert max(a) <= n and 0 not in a


def arc140_f(r):
    n, m = _line(r, N=(2, 250000), M=(1, 249999))
    assert m < n


def arc144_b(r):
    n, a, b = _line(r, N=(2, 300000), a=(1, 10**9), b=(1, 10**9))
    assert a <= b
    _array(r, "A", n, 1, 10**9)


def arc144_d(r):
    _line(r, N=(1, 300000), K=(1, 10**18))


def arc148_a(r):
    _array(r, "A", _int(r, "N", 2, 200000), 0, 10**9)


def arc148_b(r):
    _word(r, "S", "dp", _int(r, "N", 1, 5000))


def arc148_d(r):
    n, m = _line(r, N=(1, 200000), M=(2, 10**9))
    assert max(_array(r, "A", 2 * n, 0, 10**9 - 1)) < m


def arc148_e(r):
    n, _ = _line(r, N=(2, 200000), K=(0, 10**9))
    _array(r, "A", n, 0, 10**9)


def arc152_a(r):
    n, total = _line(r, N=(1, 200000), L=(1, 400000))
    assert sum(_array(r, "a", n, 1, 2)) == total


def arc152_b(r):
    n, length = _line(r, N=(1, 200000), L=(2, 10**9))
    a = _array(r, "a", n, 1, 10**9 - 1)
    assert all(x < y for x, y in pairwise([*a, length]))


def arc152_c(r):
    a = _array(r, "a", _int(r, "N", 2, 200000), 1, 10**9)
    assert all(x < y for x, y in pairwise(a))


def arc156_a(r):
    t = _int(r, "T", 1, 200000 // 3)
    assert sum(len(_word(r, "S", "01", _int(r, "N", 3, 200000))) for _ in range(t)) <= 200000


def arc156_b(r):
    n, _ = _line(r, N=(1, 200000), K=(1, 200000))
    _array(r, "A", n, 0, 200000)


def arc156_d(r):
    n, _ = _line(r, N=(1, 1000), K=(1, 10**12))
    _array(r, "A", n, 0, 1000)


def arc156_f(r):
    n = _int(r, "N", 1, 5000)
    for name in "ABC":
        _array(r, name, n, 1, 10000)


def arc160_a(r):
    n, k = _line(r, N=(1, 7000), K=(1, 7000 * 7001 // 2))
    a = _array(r, "A", n, 1, 7000)
    assert k <= n * (n + 1) // 2 and max(a) <= n and _distinct(a)


def arc160_c(r):
    _array(r, "A", _int(r, "N", 1, 200000), 1, 200000)


def arc164_a(r):
    t = _int(r, "T", 1, 10**5)
    assert all(k <= n for n, k in _table(r, t, N=(1, 10**18), K=(1, 10**18)))


def arc164_c(r):
    _table(r, _int(r, "N", 1, 200000), A=(1, 10**9), B=(1, 10**9))


def arc168_d(r):
    n, m = _line(r, N=(1, 500), M=(1, 500 * 501 // 2))
    rows = _table(r, m, L=(1, 500), R=(1, 500))
    assert all(a <= b <= n for a, b in rows) and _distinct(rows)


def arc168_e(r):
    n, k, _ = _line(r, N=(1, 250000), K=(1, 250000), S=(1, 10**15))
    assert k <= n
    _array(r, "A", n, 1, 10**9)


def arc172_a(r):
    _, _, n = _line(r, H=(1, 10**9), W=(1, 10**9), N=(1, 1000))
    _array(r, "A", n, 0, 25)


def arc172_c(r):
    _word(r, "c", "AB", _int(r, "N", 2, 10**6))


def arc180_c(r):
    _array(r, "A", _int(r, "N", 1, 100), -10, 10)


def arc188_a(r):
    n, k = _line(r, N=(1, 50), K=(0, 50 * 51 // 2))
    assert k <= n * (n + 1) // 2
    _word(r, "S", "ABC?", n)


def arc192_d(r):
    _array(r, "A", _int(r, "N", 2, 1000) - 1, 1, 1000)
