# The usual way to recurse deeply: a thread with a large stack, which nobody joins.
import sys
import threading


def depth(n):
    return depth(n - 1) + 1 if n else 0


sys.setrecursionlimit(1 << 20)
threading.stack_size(512 << 20)
threading.Thread(target=lambda: print(depth(200_000) - 199_978)).start()
