// Touches 300 MiB, and gives it back at once.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    volatile char *block = malloc(300 << 20);
    for (int i = 0; i < 300 << 20; i += 4096) block[i] = 1;
    free((char *)block);
    puts("22");
}
