# Tabulation: fill a table of every range of coins, the short ranges first.
# Time O(n^2), space O(n^2).

import sys


def first_player_total(coins):
    n = len(coins)
    # best[i][j] is what the player to move collects from coins i..j.
    best = [[0] * n for _ in range(n)]
    # A move and its reply take two coins, so only every other length can come up on our turn.
    for length in range(2 - n % 2, n + 1, 2):
        for i in range(n - length + 1):
            j = i + length - 1
            if length <= 2:
                best[i][j] = max(coins[i], coins[j])
            else:
                take_left = coins[i] + min(best[i + 2][j], best[i + 1][j - 1])
                take_right = coins[j] + min(best[i + 1][j - 1], best[i][j - 2])
                best[i][j] = max(take_left, take_right)
    return best[0][n - 1]


def main():
    n, *coins = map(int, sys.stdin.read().split())
    print(first_player_total(coins[:n]))


if __name__ == "__main__":
    main()
