// Minimax on the first player's total: on their turns they add a coin and maximise it, and on the
// opponent's turns a coin is lost and the total is minimised.
// Time O(n^2), space O(n).

using System;

public class Minimax
{
    public static void Main()
    {
        string[] words = Console.In.ReadToEnd().Split((char[])null, StringSplitOptions.RemoveEmptyEntries);
        int n = int.Parse(words[0]);
        long[] coins = new long[n];
        for (int i = 0; i < n; i++) coins[i] = long.Parse(words[i + 1]);

        // total[i] is for the range of the current length that starts at i.
        long[] total = new long[n + 1];
        for (int length = 1; length <= n; length++)
        {
            bool firstPlayerMoves = (n - length) % 2 == 0;
            for (int i = 0; i + length <= n; i++)
            {
                total[i] = firstPlayerMoves
                    ? Math.Max(coins[i] + total[i + 1], coins[i + length - 1] + total[i])
                    : Math.Min(total[i + 1], total[i]);
            }
        }
        Console.WriteLine(total[0]);
    }
}
