# Tabulate the mover's lead for every range. The table has a best move for any position, so it
# does not matter what the opponent does.
# Time O(n^2), space O(n^2).

n = int(input())
coins = list(map(int, input().split()))

# lead[i][j] is by how much the player to move wins on coins i..j-1.
lead = [[0] * (n + 1) for _ in range(n + 1)]
for i in reversed(range(n)):
    for j in range(i + 1, n + 1):
        lead[i][j] = max(coins[i] - lead[i + 1][j], coins[j - 1] - lead[i][j - 1])

i, j = 0, n
for turn in range(n):
    if turn % 2 == 0:
        move = "L" if coins[i] - lead[i + 1][j] == lead[i][j] else "R"
        print(move, flush=True)
    else:
        move = input()
    i, j = (i + 1, j) if move == "L" else (i, j - 1)
