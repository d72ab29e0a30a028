// Asks for more than any machine has, so the allocation is refused and nothing is touched.
#include <cstdio>
#include <vector>

int main() {
    std::vector<char> table(1LL << 55);
    std::printf("%d\n", ((volatile char *)table.data())[5] + 22);
}
