# Plain recursion: try both ends, and assume the reply that leaves us the least.
# Time O(2^n), space O(n). Too slow for a long row, but easy to believe on a short one.
#
# judge: expect 20 points

import sys


def first_player_total(coins):
    def best(i, j):
        """What the player to move collects from coins i..j."""
        if j - i <= 1:
            return max(coins[i], coins[j])
        take_left = coins[i] + min(best(i + 2, j), best(i + 1, j - 1))
        take_right = coins[j] + min(best(i + 1, j - 1), best(i, j - 2))
        return max(take_left, take_right)

    return best(0, len(coins) - 1)


def main():
    n, *coins = map(int, sys.stdin.read().split())
    print(first_player_total(coins[:n]))


if __name__ == "__main__":
    main()
