// Tabulate the mover's lead for every range, then walk the table. On a tie, take the right coin,
// so that the output often differs from the reference's and is still right.
// Time O(n^2), space O(n^2).

#include <stdio.h>

// lead[i][j] is by how much the player to move wins on coins i..j-1.
static int coins[500], lead[501][501];

int main(void) {
    int n, sum = 0;
    if (scanf("%d", &n) != 1) return 1;
    for (int i = 0; i < n; i++) {
        if (scanf("%d", &coins[i]) != 1) return 1;
        sum += coins[i];
    }
    for (int i = n - 1; i >= 0; i--) {
        for (int j = i + 1; j <= n; j++) {
            int left = coins[i] - lead[i + 1][j], right = coins[j - 1] - lead[i][j - 1];
            lead[i][j] = left > right ? left : right;
        }
    }

    printf("%d\n", (sum + lead[0][n]) / 2);
    for (int i = 0, j = n; i < j;) {
        if (coins[j - 1] - lead[i][j - 1] == lead[i][j]) {
            putchar('R');
            j--;
        } else {
            putchar('L');
            i++;
        }
    }
    putchar('\n');
}
