- name: coins-greedy
  kind: wrong greedy
  settings: |
    input:
      - n: int 1..500
      - coins: int[n] 1..10^5
  correct: |
    n = int(input())
    coins = list(map(int, input().split()))
    lead = coins[:]
    for width in range(1, n):
        for i in range(n - width):
            left, right = coins[i] - lead[i + 1], coins[i + width] - lead[i]
            lead[i] = max(left, right)
    print((sum(coins) + lead[0]) // 2)
  mistake: ["max(left, right)", "left if coins[i] >= coins[i + width] else right"]
  sample: ["4\n5 3 7 10\n", "15"]
  least: "4\n1 1 3 2\n"

- name: sum-in-32-bits
  kind: overflow
  language: cpp
  settings: |
    input:
      - n: int 1..1000
      - a: int[n] 1..10^9
  correct: |
    #include <cstdio>
    int main() {
        int n, x;
        long long total = 0;
        if (scanf("%d", &n) != 1) return 1;
        for (int i = 0; i < n && scanf("%d", &x) == 1; i++) total += x;
        printf("%lld\n", total);
    }
  mistake: ["total += x", "total = int(total + x)"]
  sample: ["3\n1 2 3\n", "6"]
  least: "3\n147483648 1000000000 1000000000\n"

- name: pairs-in-32-bits
  kind: overflow
  language: cpp
  settings: |
    input:
      - n: int 1..10^5
      - a: int[n] 1..10^9
  correct: |
    #include <cstdio>
    #include <map>
    int main() {
        int n, x;
        std::map<int, long long> copies;
        if (scanf("%d", &n) != 1) return 1;
        for (int i = 0; i < n && scanf("%d", &x) == 1; i++) copies[x]++;
        long long pairs = 0;
        for (auto [value, count] : copies) pairs += count * (count - 1) / 2;
        printf("%lld\n", pairs);
    }
  mistake: ["count * (count - 1) / 2", "int(count * (count - 1)) / 2"]
  sample: ["4\n7 7 2 7\n", "3"]
  least: ["46342\n", "1 ", 46342]

- name: best-run-starts-at-zero
  kind: missed edge
  settings: |
    input:
      - n: int 1..1000
      - a: int[n] -10^9..10^9
  correct: |
    input()
    a = list(map(int, input().split()))
    best = a[0]
    here = 0
    for x in a:
        here = max(here + x, x)
        best = max(best, here)
    print(best)
  mistake: ["best = a[0]", "best = 0"]
  sample: ["5\n2 -3 4 -1 2\n", "5"]
  least: "1\n-1\n"

- name: runner-up-with-ties
  kind: coincidence
  settings: |
    input:
      - n: int 2..1000
      - a: int[n] 1..10^9
  correct: |
    input()
    a = sorted(set(map(int, input().split())))
    print(a[-2] if len(a) > 1 else -1)
  mistake: ["set(", "list("]
  sample: ["3\n5 9 2\n", "5"]
  least: "2\n1 1\n"

- name: rising-run-not-strict
  kind: coincidence
  settings: |
    input:
      - n: int 1..1000
      - a: int[n] 1..10^9
  correct: |
    import bisect
    input()
    tails = []
    for x in map(int, input().split()):
        place = bisect.bisect_left(tails, x)
        tails[place : place + 1] = [x]
    print(len(tails))
  mistake: ["bisect_left", "bisect_right"]
  sample: ["5\n3 1 4 2 5\n", "3"]
  least: "2\n1 1\n"

- name: search-misses-the-end
  kind: off by one
  settings: |
    input:
      - n: int 1..1000
        x: int 1..10^9
      - a: int[n] 1..10^9 sorted
  correct: |
    n, x = map(int, input().split())
    a = list(map(int, input().split()))
    low, high = 0, n
    while low < high:
        middle = (low + high) // 2
        if a[middle] < x:
            low = middle + 1
        else:
            high = middle
    print(low)
  mistake: ["= 0, n", "= 0, n - 1"]
  sample: ["4 5\n1 3 6 8\n", "2"]
  least: "1 2\n1\n"

- name: pair-uses-one-element-twice
  kind: coincidence
  settings: |
    input:
      - n: int 2..1000
        goal: int 2..2*10^9
      - a: int[n] 1..10^9
  correct: |
    n, goal = map(int, input().split())
    seen = set()
    found = False
    for x in map(int, input().split()):
        found = found or goal - x in seen
        seen.add(x)
    print("YES" if found else "NO")
  mistake: ["in seen", "in seen | {x}"]
  sample: ["3 9\n2 7 11\n", "YES"]
  least: "2 2\n1 2\n"

- name: change-by-largest-coin
  kind: wrong greedy
  settings: |
    # A coin of 1 is always there too.
    input:
      - n: int 1..20
        amount: int 1..1000
      - coins: int[n] 2..1000 distinct
  correct: |
    n, amount = map(int, input().split())
    coins = [1, *map(int, input().split())]
    fewest = [0]
    for total in range(1, amount + 1):
        usable = [coin for coin in coins if coin <= total]
        fewest.append(1 + min(fewest[total - coin] for coin in usable))
    print(fewest[amount])
  mistake: ["min(fewest[total - coin] for coin in usable)", "fewest[total - max(usable)]"]
  sample: ["2 18\n5 10\n", "5"]
  least: "2 6\n3 4\n"

- name: meetings-by-start
  kind: wrong greedy
  settings: |
    input:
      - n: int 1..1000
      - repeat: n
        lines:
          - l: int 1..10^9
            r: int l..10^9
  correct: |
    meetings = [tuple(map(int, input().split())) for _ in range(int(input()))]
    held = last = 0
    for start, end in sorted(meetings, key=lambda meeting: meeting[1]):
        if start > last:
            held += 1
            last = end
    print(held)
  mistake: [", key=lambda meeting: meeting[1]", ""]
  sample: ["3\n1 2\n2 4\n5 6\n", "2"]
  least: "3\n1 3\n2 2\n3 3\n"

- name: product-forgets-negatives
  kind: missed edge
  settings: |
    input:
      - n: int 3..1000
      - a: int[n] -1000..1000
  correct: |
    input()
    a = sorted(map(int, input().split()))
    print(max(a[-1] * a[-2] * a[-3], a[0] * a[1] * a[-1]))
  mistake: ["a[0] * a[1] * a[-1]", "a[0] * a[1] * a[2]"]
  sample: ["4\n1 2 3 4\n", "24"]
  least: "4\n-1 -1 0 1\n"

- name: infinity-too-small
  kind: missed edge
  settings: |
    input:
      - n: int 1..1000
      - a: int[n] 1..10^9
  correct: |
    input()
    least, where = 10**9 + 1, 0
    for place, x in enumerate(map(int, input().split()), 1):
        if x < least:
            least, where = x, place
    print(where)
  mistake: ["10**9 + 1", "10**9"]
  sample: ["3\n5 2 8\n", "2"]
  least: "1\n1000000000\n"

- name: points-share-a-key
  kind: coincidence
  settings: |
    input:
      - n: int 1..1000
      - repeat: n
        lines:
          - x: int 0..1000
            y: int 0..1000
  correct: |
    keys = set()
    for _ in range(int(input())):
        x, y = map(int, input().split())
        keys.add(x * 1001 + y)
    print(len(keys))
  mistake: ["1001", "1000"]
  sample: ["3\n1 2\n2 1\n1 2\n", "2"]
  least: "2\n0 1000\n1 0\n"

- name: root-by-floats
  kind: overflow
  settings: |
    input:
      - n: int 1..100
      - a: int[n] 0..10^18
  correct: |
    import math
    input()
    print(*(math.isqrt(int(x)) for x in input().split()))
  mistake: ["math.isqrt(int(x))", "int(math.sqrt(int(x)))"]
  sample: ["3\n0 15 16\n", "0 3 4"]
  least: "1\n4503599761588224\n"

- name: buffer-of-300
  kind: past some size
  settings: |
    input:
      - n: int 1..3000
      - a: int[n] 1..10^6
  correct: |
    n = int(input())
    prefix = [0] * 3001
    for i, x in enumerate(map(int, input().split())):
        prefix[i + 1] = prefix[i] + x
    print(prefix[n] - 2 * prefix[n // 2])
  mistake: ["3001", "301"]
  sample: ["4\n1 2 3 4\n", "4"]
  least: ["301\n", "1 ", 301]
