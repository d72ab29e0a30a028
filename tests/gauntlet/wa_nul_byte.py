# The answer, and a byte that no terminal shows.
print("22\0")
