// Uses 0.5 s of CPU, which passes however busy the machine is.
#include <stdio.h>
#include <time.h>

int main(void) {
    while (clock() < CLOCKS_PER_SEC / 2) {}
    puts("22");
}
