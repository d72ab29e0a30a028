# Merging peaks, an idea credited to Tomasz Idziaszek. Where neighbours satisfy x <= y >= z,
# whoever takes x or z loses y and then gets the third, so they act as one coin worth x - y + z.
# A row with no such peak falls and then rises, and there the larger end is the best move.
# Time O(n), space O(n).
#
# judge: reference

import sys
from collections import deque


def first_player_total(coins):
    row = deque()
    for coin in coins:
        row.append(coin)
        while len(row) >= 3 and row[-3] <= row[-2] >= row[-1]:
            z, y, x = row.pop(), row.pop(), row.pop()
            row.append(x - y + z)

    lead, sign = 0, 1
    while row:
        lead += sign * (row.popleft() if row[0] >= row[-1] else row.pop())
        sign = -sign
    return (sum(coins) + lead) // 2


def main():
    n, *coins = map(int, sys.stdin.read().split())
    print(first_player_total(coins[:n]))


if __name__ == "__main__":
    main()
