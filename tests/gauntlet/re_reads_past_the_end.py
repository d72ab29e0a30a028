# Waits for a line that never comes.
for _ in range(3):
    input()
print(22)
