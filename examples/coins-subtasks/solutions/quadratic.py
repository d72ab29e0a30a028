# One row: track the mover's lead over the opponent, which needs only the ranges one coin shorter.
#     lead(i, j) = max(coins[i] - lead(i + 1, j), coins[j] - lead(i, j - 1))
# The two totals add up to the sum and differ by the lead.
# Time O(n^2), space O(n).
#
# judge: expect 50 points

import sys


def first_player_total(coins):
    n = len(coins)
    lead = coins[:]  # lead[i] is for the range of the current length that starts at i.
    for length in range(2, n + 1):
        for i in range(n - length + 1):
            lead[i] = max(coins[i] - lead[i + 1], coins[i + length - 1] - lead[i])
    return (sum(coins) + lead[0]) // 2


def main():
    n, *coins = map(int, sys.stdin.read().split())
    print(first_player_total(coins[:n]))


if __name__ == "__main__":
    main()
