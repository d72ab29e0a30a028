// A longest path joins the two tallest branches of some vertex.
// Time O(n), space O(n).

#include <algorithm>
#include <cstdio>
#include <vector>

std::vector<std::vector<int>> neighbours;
int diameter;

int height(int vertex, int parent) {
    int tallest = 0;
    for (int child : neighbours[vertex]) {
        if (child == parent) continue;
        int branch = height(child, vertex) + 1;
        diameter = std::max(diameter, tallest + branch);
        tallest = std::max(tallest, branch);
    }
    return tallest;
}

int main() {
    int t, n, u, v;
    if (std::scanf("%d", &t) != 1) return 1;
    while (t-- && std::scanf("%d", &n) == 1) {
        neighbours.assign(n + 1, {});
        diameter = 0;
        for (int i = 1; i < n && std::scanf("%d %d", &u, &v) == 2; i++) {
            neighbours[u].push_back(v);
            neighbours[v].push_back(u);
        }
        height(1, 0);
        std::printf("%d\n", diameter);
    }
}
