// Valid, but a static link fails on it twice: an array of 2.5 GB, and a name that libc has too.
#include <cstdio>

volatile int table[25000][25000];
bool free[100];

int main() { std::printf("%d\n", table[5][5] + free[5] + 22); }
