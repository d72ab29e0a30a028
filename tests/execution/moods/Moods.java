public class Moods {
    static int depth(int n) {
        return n == 0 ? 0 : depth(n - 1) + 1;
    }

    public static void main(String[] args) throws Exception {
        int mood = System.in.read();
        if (mood == 'R') throw new IllegalStateException();
        long end = System.currentTimeMillis() + 20000;
        while (mood == 'T' && System.currentTimeMillis() < end) {}
        byte[][] held = new byte[mood == 'M' ? 600 : 0][1 << 20];
        for (int i = 0; mood == 'O' && i < 300; i++) System.out.write(new byte[100000]);
        System.out.println(mood == 'A' ? depth(100000) - 99978 : held.length);
    }
}
