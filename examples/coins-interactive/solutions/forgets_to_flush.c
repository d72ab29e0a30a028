// The right moves, but they stay in stdout's buffer, so each side waits for the other.
// Time O(n^2), space O(n^2).
//
// judge: expect TLE

#include <stdio.h>

// lead[i][j] is by how much the player to move wins on coins i..j-1.
static int coins[200], lead[201][201];

int main(void) {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    for (int i = 0; i < n; i++) {
        if (scanf("%d", &coins[i]) != 1) return 1;
    }
    for (int i = n - 1; i >= 0; i--) {
        for (int j = i + 1; j <= n; j++) {
            int left = coins[i] - lead[i + 1][j], right = coins[j - 1] - lead[i][j - 1];
            lead[i][j] = left > right ? left : right;
        }
    }

    for (int turn = 0, i = 0, j = n; turn < n; turn++) {
        char move = coins[j - 1] - lead[i][j - 1] == lead[i][j] ? 'R' : 'L';
        if (turn % 2 == 0) {
            printf("%c\n", move);
        } else if (scanf(" %c", &move) != 1) {
            return 1;
        }
        if (move == 'L') i++;
        else j--;
    }
}
