// Prints the answer, then exits with status 10.
#include <stdio.h>

int main(void) {
    puts("22");
    return 10;
}
