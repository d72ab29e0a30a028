- name: odd-palindromes-only
  kind: missed edge
  settings: |
    input:
      - s: string[1..300] a-z
  correct: |
    s = input()
    best = 0
    for centre in range(len(s)):
        for left, right in ((centre, centre), (centre, centre + 1)):
            while left >= 0 and right < len(s) and s[left] == s[right]:
                left, right = left - 1, right + 1
            best = max(best, right - left - 1)
    print(best)
  mistake: [" (centre, centre + 1))", ")"]
  sample: ["bananas\n", "5"]
  least: "aa\n"

- name: overlaps-not-counted
  kind: coincidence
  settings: |
    input:
      - s: string[1..1000] a-z
      - word: string[1..len(s)] a-z
  correct: |
    s, word = input(), input()
    print(sum(s.startswith(word, i) for i in range(len(s))))
  mistake: ["sum(s.startswith(word, i) for i in range(len(s)))", "s.count(word)"]
  sample: ["abcabc\nbc\n", "2"]
  least: "aaa\naa\n"

- name: run-length-has-one-digit
  kind: past some size
  settings: |
    input:
      - n: int 1..1000
      - s: string[n] a-z
  correct: |
    import itertools
    input()
    runs = [len(list(run)) for _, run in itertools.groupby(input())]
    print(sum(1 + len(str(run)) for run in runs))
  mistake: ["len(str(run))", "1"]
  sample: ["6\naaabcc\n", "6"]
  least: "10\naaaaaaaaaa\n"

- name: brackets-counted-by-kind
  kind: missed edge
  settings: |
    input:
      - n: int 1..1000
      - s: string[n] ()[]
  correct: |
    input()
    opened = []
    good = True
    for c in input():
        partner = {")": "(", "]": "["}.get(c)
        if partner is None:
            opened.append(c)
        elif opened[-1:] == [partner]:
            opened.pop()
        else:
            good = False
    print("YES" if good and not opened else "NO")
  mistake:
    - "opened[-1:] == [partner]:\n        opened.pop()"
    - "partner in opened:\n        opened.remove(partner)"
  sample: ["6\n([])[]\n", "YES"]
  least: "4\n([)]\n"

- name: matcher-falls-back-too-far
  kind: coincidence
  settings: |
    input:
      - n: int 1..1000
        m: int 1..n
      - s: string[n] a-z
      - word: string[m] a-z
  correct: |
    n, m = map(int, input().split())
    s, word = input(), input()
    text = word + "#" + s
    border = [0] * len(text)
    for i in range(1, len(text)):
        k = border[i - 1]
        while k and text[i] != text[k]:
            k = border[k - 1]
        border[i] = k + (text[i] == text[k])
    print("YES" if m in border else "NO")
  mistake: ["k = border[k - 1]", "k = 0"]
  sample: ["5 2\nhello\nll\n", "YES"]
  least: "4 3\naaab\naab\n"

- name: alphabet-of-25
  kind: off by one
  settings: |
    input:
      - n: int 1..1000
      - s: string[n] a-z
  correct: |
    input()
    copies = [0] * (ord("z") - ord("a") + 1)
    for c in input():
        copies[ord(c) - ord("a")] += 1
    print(max(copies))
  mistake: [" + 1)", ")"]
  sample: ["5\nhello\n", "2"]
  least: "1\nz\n"

- name: grid-wraps-round
  kind: off by one
  settings: |
    input:
      - n: int 1..40
      - g: grid[n, n] .#
  correct: |
    n = int(input())
    g = [input() for _ in range(n)]
    touching = 0
    for i in range(n):
        for j in range(n):
            if g[i][j] == "#":
                touching += i > 0 and g[i - 1][j] == "#"
                touching += j > 0 and g[i][j - 1] == "#"
    print(touching)
  mistake: ["j > 0 and", "j >= 0 and"]
  sample: ["3\n.#.\n##.\n...\n", "2"]
  least: "1\n#\n"
