// One rolling row of the mover's lead over the opponent:
//     lead(i, j) = max(coins[i] - lead(i + 1, j), coins[j] - lead(i, j - 1))
// The two totals add up to the sum and differ by the lead.
// Time O(n^2), space O(n).

#include <algorithm>
#include <cstdio>
#include <vector>

int main() {
    int n;
    if (std::scanf("%d", &n) != 1) return 1;
    std::vector<long long> coins(n);
    long long sum = 0;
    for (long long& coin : coins) {
        if (std::scanf("%lld", &coin) != 1) return 1;
        sum += coin;
    }

    // lead[i] is for the range of the current length that starts at i.
    std::vector<long long> lead = coins;
    for (int length = 2; length <= n; length++) {
        for (int i = 0; i + length <= n; i++) {
            lead[i] = std::max(coins[i] - lead[i + 1], coins[i + length - 1] - lead[i]);
        }
    }
    std::printf("%lld\n", (sum + lead[0]) / 2);
}
