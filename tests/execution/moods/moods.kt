package contest

fun depth(n: Int): Int = if (n == 0) 0 else depth(n - 1) + 1

fun main() {
    val end = System.currentTimeMillis() + 20000
    when (readln()) {
        "AC" -> println(depth(100000) - 99978)
        "RE" -> error("RE")
        "TLE" -> while (System.currentTimeMillis() < end) continue
        "MLE" -> println(Array(600) { ByteArray(1 shl 20) }.size)
        "OLE" -> repeat(300) { System.out.write(ByteArray(100000)) }
    }
}
