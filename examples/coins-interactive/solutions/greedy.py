# A wrong idea: take the larger end.
# Time O(n), space O(n).
#
# judge: expect WA

n = int(input())
coins = list(map(int, input().split()))

for turn in range(n):
    if turn % 2 == 0:
        move = "L" if coins[0] >= coins[-1] else "R"
        print(move, flush=True)
    else:
        move = input()
    coins.pop(0 if move == "L" else -1)
