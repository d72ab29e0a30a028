#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int depth(int n) {
    volatile char frame[200];
    frame[0] = 1;
    return n ? depth(n - 1) + frame[0] : 0;
}

int main(void) {
    char mood = getchar();
    if (mood == 'R') abort();
    for (time_t end = time(NULL) + 20; mood == 'T' && time(NULL) < end;) {}
    volatile char *held = (char *)malloc(600 << 20);
    for (int i = 0; mood == 'M' && i < 600 << 20; i += 4096) held[i] = 1;
    for (int i = 0; mood == 'O' && i < 300; i++) printf("%100000d\n", i);
    printf("%d\n", mood == 'A' ? depth(100000) - 99978 : 0);
}
