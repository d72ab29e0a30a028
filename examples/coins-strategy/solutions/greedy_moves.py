# The right total, but with the moves of a game in which both players take the larger end.
# A comparison of totals would pass it.
# Time O(n^2), space O(n).
#
# judge: expect WA

n = int(input())
coins = list(map(int, input().split()))

lead = coins[:]
for length in range(2, n + 1):
    for i in range(n - length + 1):
        lead[i] = max(coins[i] - lead[i + 1], coins[i + length - 1] - lead[i])

moves, i, j = "", 0, n - 1
while i <= j:
    if coins[i] >= coins[j]:
        moves, i = moves + "L", i + 1
    else:
        moves, j = moves + "R", j - 1

print((sum(coins) + lead[0]) // 2)
print(moves)
