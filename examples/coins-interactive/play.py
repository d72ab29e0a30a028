# An interactor by the Kattis protocol: `play.py INPUT ANSWER FEEDBACK_FOLDER`. It talks with the
# solution on stdin and stdout, and its exit code is the verdict.

import random
import sys

ACCEPTED, WRONG_ANSWER = 42, 43


def finish(verdict, message):
    with open(sys.argv[3] + "judgemessage.txt", "w") as file:
        print(message, file=file)
    sys.exit(verdict)


def say(*words):
    print(*words, flush=True)


def hear():
    """The solution's next line that is not blank; empty once it has ended."""
    while line := sys.stdin.buffer.readline(100):
        if line.strip():
            return line.strip().decode("latin-1")
    return ""


with open(sys.argv[1]) as file:
    _, *values, opponent = file.read().split()
coins = list(map(int, values))
n = len(coins)
random.seed(sum(coins))  # The same case always plays the same way.

# lead[i][j] is by how much the player to move wins on coins i..j-1.
lead = [[0] * (n + 1) for _ in range(n + 1)]
for i in reversed(range(n)):
    for j in range(i + 1, n + 1):
        lead[i][j] = max(coins[i] - lead[i + 1][j], coins[j - 1] - lead[i][j - 1])


def reply(i, j):
    if opponent == "random":
        return random.choice("LR")
    if opponent == "greedy":
        return "L" if coins[i] >= coins[j - 1] else "R"
    left_is_best = coins[i] - lead[i + 1][j] == lead[i][j]
    return "L" if left_is_best == (opponent == "optimal") else "R"


say(n)
say(*coins)
collected, i, j = 0, 0, n
for turn in range(n):
    if turn % 2 == 0:
        move = hear()
        if move not in ("L", "R"):
            finish(WRONG_ANSWER, f"move {turn + 1}: expected L or R, got {move or 'nothing'}")
        collected += coins[i] if move == "L" else coins[j - 1]
    else:
        move = reply(i, j)
        say(move)
    i, j = (i + 1, j) if move == "L" else (i, j - 1)

guaranteed = (sum(coins) + lead[0][n]) // 2
if collected < guaranteed:
    finish(WRONG_ANSWER, f"collected {collected}, but {guaranteed} can be had against any opponent")
if hear():
    finish(WRONG_ANSWER, "there is more output after the last coin")
finish(ACCEPTED, f"collected {collected} of a guaranteed {guaranteed}")
