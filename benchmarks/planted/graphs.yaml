- name: diameter-through-the-root
  kind: wrong greedy
  settings: |
    input:
      - n: int 1..1000
      - edges: tree[n]
  correct: |
    n = int(input())
    near = [[] for _ in range(n + 1)]
    for _ in range(n - 1):
        u, v = map(int, input().split())
        near[u].append(v)
        near[v].append(u)
    order = [(1, 0)]
    for v, up in order:
        order += [(w, v) for w in near[v] if w != up]
    arms = [[0, 0] for _ in range(n + 1)]
    for v, up in reversed(order[1:]):
        arms[up] = sorted([*arms[up], arms[v][1] + 1])[1:]
    print(max(map(sum, arms)))
  mistake: ["max(map(sum, arms))", "sum(arms[1])"]
  sample: ["4\n1 2\n1 3\n3 4\n", "3"]
  least: "6\n1 2\n2 3\n2 4\n3 5\n4 6\n"

- name: too-few-jump-levels
  kind: past some size
  settings: |
    # The depth of each vertex, by doubling.
    input:
      - n: int 2..1000
      - parent: parents[n]
  correct: |
    n = int(input())
    up = [0, 1, *map(int, input().split())]
    depth = [0, 0] + [1] * (n - 1)
    for _ in range(10):
        depth = [depth[v] + depth[up[v]] for v in range(n + 1)]
        up = [up[up[v]] for v in range(n + 1)]
    print(max(depth))
  mistake: ["range(10)", "range(6)"]
  sample: ["5\n1 1 3 4\n", "3"]
  least: ["66\n", "{0} ", 65]

- name: edges-point-away-from-the-root
  kind: missed edge
  settings: |
    input:
      - n: int 1..1000
      - edges: tree[n] weights 1..10^6
  correct: |
    n = int(input())
    near = [[] for _ in range(n + 1)]
    for _ in range(n - 1):
        u, v, length = map(int, input().split())
        near[u].append((v, length))
        near[v].append((u, length))
    order = [(1, 0, 0)]
    for v, up, far in order:
        order += [(w, v, far + length) for w, length in near[v] if w != up]
    print(max(far for _, _, far in order))
  mistake: ["near[v].append((u, length))", "pass"]
  sample: ["3\n1 2 5\n2 3 4\n", "9"]
  least: "2\n2 1 1\n"

- name: cover-by-highest-degree
  kind: wrong greedy
  settings: |
    input:
      - n: int 2..200
      - edges: tree[n]
  correct: |
    n = int(input())
    near = {v: set() for v in range(1, n + 1)}
    for _ in range(n - 1):
        u, v = map(int, input().split())
        near[u].add(v)
        near[v].add(u)
    guards = 0
    while any(near.values()):
        chosen = next(min(near[v]) for v in near if len(near[v]) == 1)
        for v in near.pop(chosen):
            near[v].remove(chosen)
        guards += 1
    print(guards)
  mistake:
    - "next(min(near[v]) for v in near if len(near[v]) == 1)"
    - "max(near, key=lambda v: len(near[v]))"
  sample: ["4\n1 2\n1 3\n1 4\n", "1"]
  least: "5\n1 2\n1 3\n2 4\n3 5\n"

- name: later-road-overwrites
  kind: coincidence
  settings: |
    input:
      - n: int 2..60
        m: int 1..200
      - roads: graph[n, m] connected weights 1..10^6
  correct: |
    n, m = map(int, input().split())
    road = {}
    for _ in range(m):
        u, v, length = map(int, input().split())
        road[u, v] = road[v, u] = min(length, road.get((u, v), length))
    far = [0, 0] + [10**18] * (n - 1)
    for _ in range(n):
        for (u, v), length in road.items():
            far[v] = min(far[v], far[u] + length)
    print(far[n])
  mistake: ["min(length, road.get((u, v), length))", "length"]
  sample: ["3 3\n1 2 1\n2 3 1\n1 3 5\n", "2"]
  least: "2 2\n1 2 1\n1 2 2\n"

- name: longest-chain-in-label-order
  kind: missed edge
  settings: |
    input:
      - n: int 1..60
        m: int 0..200
      - edges: graph[n, m] directed acyclic simple
  correct: |
    n, m = map(int, input().split())
    edges = sorted(tuple(map(int, input().split())) for _ in range(m))
    chain = [0] * (n + 1)
    for _ in range(n):
        for u, v in edges:
            chain[v] = max(chain[v], chain[u] + 1)
    print(max(chain))
  mistake: ["in range(n):", "in range(2):"]
  sample: ["3 2\n1 2\n2 3\n", "2"]
  least: "4 3\n2 1\n3 2\n4 3\n"
