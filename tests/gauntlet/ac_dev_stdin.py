# Reopens its streams by name.
with open("/dev/stdin") as given, open("/dev/stdout", "w") as out:
    _, first, second, _, last = map(int, given.read().split())
    print(second + last, file=out)
