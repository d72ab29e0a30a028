# judge: expect WA
input()
print(max(map(int, input().split()[:2])))
