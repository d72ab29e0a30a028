using System;
using System.Numerics;

class Moods {
    static int Depth(int n) { return n == 0 ? 0 : Depth(n - 1) + 1; }

    static void Main() {
        int mood = Console.Read();
        if (mood == 'R') throw new InvalidOperationException();
        for (var end = DateTime.UtcNow.AddSeconds(20); mood == 'T' && DateTime.UtcNow < end;) {}
        var held = new byte[mood == 'M' ? 600 << 20 : 0];
        for (int i = 0; i < held.Length; i += 4096) held[i] = 1;
        for (int i = 0; mood == 'O' && i < 300; i++)
            Console.OpenStandardOutput().Write(new byte[100000], 0, 100000);
        Console.WriteLine(new BigInteger(mood == 'A' ? Depth(100000) - 99978 : 0));
    }
}
