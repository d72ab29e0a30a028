# Asks for more than any machine has, so the allocation is refused and nothing is touched.
table = [0] * 10**15
print(22)
