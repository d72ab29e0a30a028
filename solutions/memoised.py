# Memoised recursion: the plain recursion, solving each range of coins only once.
# Time O(n^2), space O(n^2).

import sys


def first_player_total(coins):
    # Not functools.lru_cache: on some releases of CPython 3.12, recursion through it raises
    # RecursionError at n = 500, whatever sys.setrecursionlimit says.
    known = [[None] * len(coins) for _ in coins]

    def best(i, j):
        """What the player to move collects from coins i..j."""
        if j - i <= 1:
            return max(coins[i], coins[j])
        if known[i][j] is None:
            middle = best(i + 1, j - 1)
            take_left = coins[i] + min(best(i + 2, j), middle)
            take_right = coins[j] + min(middle, best(i, j - 2))
            known[i][j] = max(take_left, take_right)
        return known[i][j]

    sys.setrecursionlimit(1000 + len(coins))
    return best(0, len(coins) - 1)


def main():
    n, *coins = map(int, sys.stdin.read().split())
    print(first_player_total(coins[:n]))


if __name__ == "__main__":
    main()
