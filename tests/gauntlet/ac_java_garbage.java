// Allocates 600 MiB in all, but keeps only 20 MiB at a time.
package contest.round1;

class Helper {}

class Solver {
    public static void main(String[] args) {
        byte[][] kept = new byte[20][];
        for (int i = 0; i < 600; i++) kept[i % 20] = new byte[1 << 20];
        System.out.println(kept.length + 2);
    }
}
