// Reads a local file and a local header unless ONLINE_JUDGE is defined.
#include <cstdio>
#ifndef ONLINE_JUDGE
#include "my_debug.h"
#endif

int main() {
#ifndef ONLINE_JUDGE
    std::freopen("output.txt", "w", stdout);
#endif
    std::puts("22");
}
