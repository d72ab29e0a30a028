# Tabulate the mover's lead for every range, then walk the table. On a tie, take the left coin.
# Time O(n^2), space O(n^2).
#
# judge: reference

n = int(input())
coins = list(map(int, input().split()))

# lead[i][j] is by how much the player to move wins on coins i..j-1.
lead = [[0] * (n + 1) for _ in range(n + 1)]
for i in reversed(range(n)):
    for j in range(i + 1, n + 1):
        lead[i][j] = max(coins[i] - lead[i + 1][j], coins[j - 1] - lead[i][j - 1])

moves, i, j = "", 0, n
while i < j:
    if coins[i] - lead[i + 1][j] == lead[i][j]:
        moves, i = moves + "L", i + 1
    else:
        moves, j = moves + "R", j - 1

print((sum(coins) + lead[0][n]) // 2)
print(moves)
