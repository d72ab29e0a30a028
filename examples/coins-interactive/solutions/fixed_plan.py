# Plays its half of one optimal game, whatever the opponent replies. That is enough against a
# perfect opponent who breaks ties the same way, and only the other opponents show it up.
# Time O(n^2), space O(n^2).
#
# judge: expect WA

n = int(input())
coins = list(map(int, input().split()))

# lead[i][j] is by how much the player to move wins on coins i..j-1.
lead = [[0] * (n + 1) for _ in range(n + 1)]
for i in reversed(range(n)):
    for j in range(i + 1, n + 1):
        lead[i][j] = max(coins[i] - lead[i + 1][j], coins[j - 1] - lead[i][j - 1])

i, j = 0, n
for turn in range(n):
    move = "L" if coins[i] - lead[i + 1][j] == lead[i][j] else "R"
    if turn % 2 == 0:
        print(move, flush=True)
    else:
        input()
    i, j = (i + 1, j) if move == "L" else (i, j - 1)
