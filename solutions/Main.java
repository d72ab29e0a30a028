// Prefix sums: the mover gets all of a range but what the opponent collects from the rest of it,
// so the best move leaves the range that is worth less to the opponent.
// Time O(n^2), space O(n^2).

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.StreamTokenizer;

public class Main {
    public static void main(String[] args) throws IOException {
        StreamTokenizer in = new StreamTokenizer(new BufferedReader(new InputStreamReader(System.in)));
        in.nextToken();
        int n = (int) in.nval;
        long[] prefix = new long[n + 1];
        for (int i = 0; i < n; i++) {
            in.nextToken();
            prefix[i + 1] = prefix[i] + (long) in.nval;
        }

        // best[i][j] is what the player to move collects from coins i..j-1.
        long[][] best = new long[n + 1][n + 1];
        for (int i = n - 1; i >= 0; i--) {
            for (int j = i + 1; j <= n; j++) {
                best[i][j] = prefix[j] - prefix[i] - Math.min(best[i + 1][j], best[i][j - 1]);
            }
        }
        System.out.println(best[0][n]);
    }
}
