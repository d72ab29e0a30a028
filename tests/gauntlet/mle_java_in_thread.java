// Runs out of memory in a thread, so the JVM still exits with status 0.
public class Main {
    public static void main(String[] args) {
        new Thread(null, () -> System.out.println(new long[1 << 26].length), "", 1 << 26).start();
    }
}
