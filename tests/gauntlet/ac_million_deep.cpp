// Recurses a million deep, and has a variable that the compiler warns about.
#include <cstdio>
#pragma GCC diagnostic warning "-Wunused-variable"

__attribute__((noinline)) int dive(int depth) {
    volatile char frame[64];
    frame[0] = 0;
    return depth ? dive(depth - 1) + frame[0] : 22;
}

int main() {
    int unused;
    std::printf("%d\n", dive(1000000));
}
