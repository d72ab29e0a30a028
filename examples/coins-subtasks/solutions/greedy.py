# A wrong idea: both players take the larger end. That can uncover a still larger coin for the
# opponent: on 1 1 3 2 it collects 3, where taking the 1 first collects 4.
# Time O(n), extra space O(1).
#
# judge: expect 0 points

import sys


def first_player_total(coins):
    left, right = 0, len(coins) - 1
    totals = [0, 0]
    for turn in range(len(coins)):
        if coins[left] >= coins[right]:
            totals[turn % 2] += coins[left]
            left += 1
        else:
            totals[turn % 2] += coins[right]
            right -= 1
    return totals[0]


def main():
    n, *coins = map(int, sys.stdin.read().split())
    print(first_player_total(coins[:n]))


if __name__ == "__main__":
    main()
