- name: set-not-cleared
  kind: coincidence
  settings: |
    input:
      - t: int 1..1000
      - repeat: t
        lines:
          - n: int 1..2000
          - a: int[n] 1..10^9
    require:
      - sum(n) <= 2000
  correct: |
    seen = set()
    for _ in range(int(input())):
        input()
        seen.clear()
        a = input().split()
        repeats = 0
        for x in a:
            repeats += x in seen
            seen.add(x)
        print(repeats)
  mistake: ["seen.clear()", "pass"]
  sample: ["2\n3\n1 2 1\n2\n5 6\n", "1\n0"]
  least: "2\n1\n1\n1\n1\n"

- name: reads-past-the-end
  kind: off by one
  settings: |
    input:
      - t: int 1..1000
      - repeat: t
        lines:
          - n: int 1..2000
          - a: int[n] 1..10^9
    require:
      - sum(n) <= 2000
  correct: |
    a = [0] * 2002
    for _ in range(int(input())):
        n = int(input())
        a[:n] = map(int, input().split())
        print(sum(a[i] < a[i + 1] for i in range(n - 1)))
  mistake: ["range(n - 1)", "range(n)"]
  sample: ["2\n2\n1 2\n3\n3 1 2\n", "1\n1"]
  least: "2\n2\n1 2\n1\n1\n"

- name: early-answer-leaves-input-unread
  kind: missed edge
  settings: |
    input:
      - t: int 1..100
      - repeat: t
        lines:
          - n: int 1..1000
            k: int 0..10^9
          - a: int[n] 1..10^9
    require:
      - sum(n) <= 1000
  correct: |
    import sys
    tokens = map(int, sys.stdin.read().split())
    for _ in range(next(tokens)):
        n, k = next(tokens), next(tokens)
        a = [next(tokens) for _ in range(n)]
        print(sum(x <= k for x in a))
  mistake: ["in range(n)]", "in range(n if k else 0)]"]
  sample: ["2\n2 5\n1 9\n1 3\n3\n", "1\n1"]
  least: "2\n1 0\n1\n1 1\n2\n"

- name: memo-outlives-its-test
  kind: coincidence
  settings: |
    input:
      - t: int 1..100
      - repeat: t
        lines:
          - n: int 2..300
          - parent: parents[n]
    require:
      - sum(n) <= 300
  correct: |
    depth = {1: 0}
    for _ in range(int(input())):
        n = int(input())
        for v, parent in enumerate(map(int, input().split()), 2):
            depth[v] = depth[parent] + 1
        print(max(depth[v] for v in range(1, n + 1)))
  mistake: ["depth[v] = depth[parent] + 1", "depth.setdefault(v, depth[parent] + 1)"]
  sample: ["2\n2\n1\n3\n1 2\n", "1\n2"]
  least: "2\n3\n1 1\n3\n1 2\n"
