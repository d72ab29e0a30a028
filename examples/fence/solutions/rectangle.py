# A wrong idea: the bounding rectangle. It never cuts a corner.
# Time O(n), space O(n).
#
# judge: expect WA

trees = [tuple(map(float, input().split())) for _ in range(int(input()))]
xs, ys = zip(*trees, strict=True)
print(2 * (max(xs) - min(xs) + max(ys) - min(ys)))
