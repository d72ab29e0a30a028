# A wrong idea: take all the coins at odd positions, or all those at even ones. In a row of even
# length the first player can force either, so this never loses, but it is not always the most:
# on 2 1 2 3 it collects 4, where changing sides midway collects 5.
# Time O(n), extra space O(1).
#
# judge: expect WA

import sys


def first_player_total(coins):
    totals = [0, 0]
    for position, coin in enumerate(coins):
        totals[position % 2] += coin
    return max(totals)


def main():
    n, *coins = map(int, sys.stdin.read().split())
    print(first_player_total(coins[:n]))


if __name__ == "__main__":
    main()
