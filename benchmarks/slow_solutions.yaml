# Plausible solutions that are too slow on some valid inputs. They are model-written.
specs:
  array: |
    input:
      - n: int 1..2*10^5
      - a: int[n] 1..10^9
  tests: |
    input:
      - t: int 1..10^4
      - repeat: t
        lines:
          - n: int 1..2*10^5
          - a: int[n] 1..10^6
    require:
      - sum(n) <= 2*10^5
  ranges: |
    input:
      - n: int 1..2*10^5
        q: int 1..2*10^5
      - a: int[n] 1..10^9
      - repeat: q
        lines:
          - l: int 1..n
            r: int l..n
  unions: |
    input:
      - n: int 1..2*10^5
        q: int 1..2*10^5
      - repeat: q
        lines:
          - u: int 1..n
            v: int 1..n
  tree: |
    input:
      - n: int 2..2*10^5
      - edges: tree[n]
  tree queries: |
    input:
      - n: int 2..2*10^5
        q: int 1..2*10^5
      - edges: tree[n]
      - repeat: q
        lines:
          - u: int 1..n
            v: int 1..n
  graph: |
    input:
      - n: int 2..10^5
        m: int 1..2*10^5
      - edges: graph[n, m] simple connected weights 1..10^9
  dag: |
    input:
      - n: int 2..10^5
        m: int 1..10^5
      - edges: graph[n, m] simple directed acyclic
  string: |
    input:
      - s: string[1..10^6] a-z
  two strings: |
    input:
      - s: string[1..10^6] a-z
      - t: string[1..10^6] a-z
  numbers: |
    input:
      - n: int 1..10^4
      - a: int[n] 2..10^9
  grid: |
    input:
      - n: int 1..1000
        m: int 1..1000
      - g: grid[n, m] .#

solutions:
  first-pivot-quicksort.cpp:
    spec: array
    source: |
      #include <cstdio>
      #include <utility>
      int a[200005];
      void sort(int l, int r) {
        if (l >= r) return;
        int p = l;
        for (int i = l + 1; i <= r; i++) if (a[i] < a[l]) std::swap(a[++p], a[i]);
        std::swap(a[l], a[p]); sort(l, p - 1); sort(p + 1, r);
      }
      int main() { int n; scanf("%d", &n); for (int i = 0; i < n; i++) scanf("%d", a + i); sort(0, n - 1); printf("%d\n", a[n / 2]); }
  middle-pivot-quicksort.cpp:
    spec: array
    source: |
      #include <cstdio>
      #include <utility>
      int a[200005];
      void sort(int l, int r) {
        int i = l, j = r, p = a[(l + r) / 2];
        while (i <= j) { while (a[i] < p) i++; while (a[j] > p) j--; if (i <= j) std::swap(a[i++], a[j--]); }
        if (l < j) sort(l, j);
        if (i < r) sort(i, r);
      }
      int main() { int n; scanf("%d", &n); for (int i = 0; i < n; i++) scanf("%d", a + i); sort(0, n - 1); printf("%d\n", a[n / 2]); }
  unordered-map.cpp:
    spec: array
    source: |
      #include <cstdio>
      #include <unordered_map>
      int main() {
        int n, x; long long pairs = 0; std::unordered_map<int, int> seen; scanf("%d", &n);
        while (n--) { scanf("%d", &x); pairs += seen[x]++; }
        printf("%lld\n", pairs);
      }
  multiset-count.cpp:
    spec: array
    source: |
      #include <cstdio>
      #include <set>
      int main() {
        int n, x; long long pairs = 0; std::multiset<int> seen; scanf("%d", &n);
        while (n--) { scanf("%d", &x); pairs += seen.count(x); seen.insert(x); }
        printf("%lld\n", pairs);
      }
  memset-each-test.cpp:
    spec: tests
    source: |
      #include <cstdio>
      #include <cstring>
      long long seen[1000001];
      int main() {
        int t, n, x; scanf("%d", &t);
        while (t--) {
          memset(seen, 0, sizeof seen); long long pairs = 0; scanf("%d", &n);
          while (n--) { scanf("%d", &x); pairs += seen[x]++; }
          printf("%lld\n", pairs);
        }
      }
  union-without-rank.cpp:
    spec: unions
    source: |
      #include <cstdio>
      int up[200005];
      int find(int v) { while (up[v]) v = up[v]; return v; }
      int main() {
        int n, q, u, v; scanf("%d %d", &n, &q);
        while (q--) { scanf("%d %d", &u, &v); u = find(u); v = find(v); if (u != v) up[u] = v, n--; }
        printf("%d\n", n);
      }
  climbing-lca.cpp:
    spec: tree queries
    source: |
      #include <cstdio>
      #include <vector>
      std::vector<int> next[200005]; int up[200005], depth[200005];
      void visit(int v) { for (int w : next[v]) if (w != up[v]) up[w] = v, depth[w] = depth[v] + 1, visit(w); }
      int main() {
        int n, q, u, v; long long sum = 0; scanf("%d %d", &n, &q);
        while (--n) scanf("%d %d", &u, &v), next[u].push_back(v), next[v].push_back(u);
        visit(1);
        while (q--) { scanf("%d %d", &u, &v); while (u != v) depth[u] > depth[v] ? u = up[u] : v = up[v]; sum += u; }
        printf("%lld\n", sum);
      }
  bellman-ford.cpp:
    spec: graph
    source: |
      #include <cstdio>
      #include <vector>
      int main() {
        int n, m; scanf("%d %d", &n, &m);
        std::vector<int> u(m), v(m), w(m); std::vector<long long> d(n + 1, 1e18); d[1] = 0;
        for (int i = 0; i < m; i++) scanf("%d %d %d", &u[i], &v[i], &w[i]);
        for (bool changed = true; changed;) {
          changed = false;
          for (int i = 0; i < m; i++) {
            if (d[u[i]] + w[i] < d[v[i]]) d[v[i]] = d[u[i]] + w[i], changed = true;
            if (d[v[i]] + w[i] < d[u[i]]) d[u[i]] = d[v[i]] + w[i], changed = true;
          }
        }
        printf("%lld\n", d[n]);
      }
  queue-relaxation.cpp:
    spec: graph
    source: |
      #include <cstdio>
      #include <queue>
      #include <vector>
      std::vector<std::pair<int, int>> next[100005]; bool queued[100005];
      int main() {
        int n, m, u, v, w; scanf("%d %d", &n, &m);
        while (m--) scanf("%d %d %d", &u, &v, &w), next[u].push_back({v, w}), next[v].push_back({u, w});
        std::vector<long long> d(n + 1, 1e18); std::queue<int> q; q.push(1); d[1] = 0;
        for (; !q.empty(); q.pop()) {
          queued[u = q.front()] = false;
          for (auto [v, w] : next[u]) if (d[u] + w < d[v]) { d[v] = d[u] + w; if (!queued[v]) queued[v] = true, q.push(v); }
        }
        printf("%lld\n", d[n]);
      }
  naive-matching.cpp:
    spec: two strings
    source: |
      #include <cstdio>
      char s[1000005], t[1000005];
      int main() {
        scanf("%s %s", s, t); int found = 0;
        for (int i = 0; s[i]; i++) { int j = 0; while (t[j] && s[i + j] == t[j]) j++; found += !t[j]; }
        printf("%d\n", found);
      }
  sorted-suffixes.cpp:
    spec: string
    source: |
      #include <algorithm>
      #include <cstdio>
      #include <cstring>
      char s[1000005]; int order[1000005];
      int main() {
        scanf("%s", s); int n = strlen(s);
        for (int i = 0; i < n; i++) order[i] = i;
        std::sort(order, order + n, [](int i, int j) { return strcmp(s + i, s + j) < 0; });
        printf("%d\n", order[0]);
      }
  counter.py:
    spec: array
    source: |
      from collections import Counter
      input()
      print(max(Counter(map(int, input().split())).values()))
  distinct-by-set.py:
    spec: array
    source: |
      input()
      print(len(set(map(int, input().split()))))
  next-greater-by-scanning.py:
    spec: array
    source: |
      n, a, total = int(input()), list(map(int, input().split())), 0
      for i in range(n):
          j = i + 1
          while j < n and a[j] <= a[i]:
              j += 1
          total += j - i
      print(total)
  sorted-prefix-of-range.py:
    spec: ranges
    source: |
      import sys
      n, q, *rest = map(int, sys.stdin.buffer.read().split())
      a, total = rest[:n], 0
      for l, r in zip(rest[n::2], rest[n + 1 :: 2]):
          while l < r and a[l - 1] <= a[l]:
              l += 1
          total += l == r
      print(total)
  dijkstra-with-stale-entries.py:
    spec: graph
    source: |
      import heapq, sys
      n, m, *rest = map(int, sys.stdin.buffer.read().split())
      near = [[] for _ in range(n + 1)]
      for u, v, w in zip(rest[::3], rest[1::3], rest[2::3]):
          near[u].append((v, w))
          near[v].append((u, w))
      best, heap = [0, 0] + [10**18] * n, [(0, 1)]
      while heap:
          d, u = heapq.heappop(heap)
          for v, w in near[u]:
              if d + w < best[v]:
                  best[v] = d + w
                  heapq.heappush(heap, (d + w, v))
      print(best[n])
  pairs-of-neighbours.py:
    spec: tree
    source: |
      import sys
      n, *rest = map(int, sys.stdin.buffer.read().split())
      near = [[] for _ in range(n + 1)]
      for u, v in zip(rest[::2], rest[1::2]):
          near[u].append(v)
          near[v].append(u)
      print(sum(u < v for around in near for u in around for v in around))
  trial-division.py:
    spec: numbers
    source: |
      input()
      total = 0
      for x in map(int, input().split()):
          if x % 2 and x % 3 and x % 5 and pow(2, x - 1, x) == 1:
              total += all(x % d for d in range(7, int(x**0.5) + 1))
      print(total)
  flood-by-sweeps.py:
    spec: grid
    source: |
      n, m = map(int, input().split())
      rows = [int(input().replace(".", "1").replace("#", "0"), 2) for _ in range(n)]
      seen, before = [rows[0] & 1] + [0] * n, None
      while seen != before:
          before = seen[:]
          for r in range(n):
              seen[r] = (seen[r] | seen[r] << 1 | seen[r] >> 1 | seen[r - 1] | seen[r + 1]) & rows[r]
      print(sum(bin(row).count("1") for row in seen))
  UnbalancedTree.java:
    spec: array
    source: |
      import java.io.*;
      public class UnbalancedTree {
        public static void main(String[] args) throws IOException {
          StreamTokenizer in = new StreamTokenizer(new BufferedInputStream(System.in));
          in.nextToken(); int n = (int) in.nval; long depths = 0;
          int[] key = new int[n], child = new int[2 * n];
          for (int i = 0; i < n; i++) {
            in.nextToken(); key[i] = (int) in.nval;
            for (int at = 0; i > 0 && at != i; depths++) {
              int side = 2 * at + (key[i] < key[at] ? 0 : 1);
              if (child[side] == 0) child[side] = i;
              at = child[side];
            }
          }
          System.out.println(depths);
        }
      }
  ExpandingPalindromes.java:
    spec: string
    source: |
      import java.io.*;
      public class ExpandingPalindromes {
        public static void main(String[] args) throws IOException {
          char[] s = new BufferedReader(new InputStreamReader(System.in)).readLine().toCharArray();
          long count = 0;
          for (int c = 0; c < 2 * s.length; c++)
            for (int l = c / 2, r = (c + 1) / 2; l >= 0 && r < s.length && s[l] == s[r]; l--, r++) count++;
          System.out.println(count);
        }
      }
  LongestPathWithoutMemo.java:
    spec: dag
    source: |
      import java.io.*;
      import java.util.*;
      public class LongestPathWithoutMemo {
        static List<List<Integer>> next = new ArrayList<>();
        static int longest(int v) { int best = 0; for (int w : next.get(v)) best = Math.max(best, 1 + longest(w)); return best; }
        public static void main(String[] args) throws IOException {
          StreamTokenizer in = new StreamTokenizer(new BufferedInputStream(System.in));
          in.nextToken(); int n = (int) in.nval; in.nextToken(); int m = (int) in.nval, best = 0;
          for (int v = 0; v <= n; v++) next.add(new ArrayList<>());
          while (m-- > 0) { in.nextToken(); int u = (int) in.nval; in.nextToken(); next.get(u).add((int) in.nval); }
          for (int v = 1; v <= n; v++) best = Math.max(best, longest(v));
          System.out.println(best);
        }
      }
