// Tables of the program, and pointers into them in other tables.
#include "device.h"

typedef struct {
    uchar key;
    uint value;
} Entry;

constant ushort primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
constant Entry entries[3] = {{1, 100}, {0, 0}, {3, 0xdeadbeef}};
constant char text[] = "constant memory";
constant ushort *constant tails[3] = {primes, &primes[3], primes + 5};

TEST {
    uint copied[5] = {9, 8, 7, 6, 5}, zeros[6] = {0};
    copied[IN(4) % 5] = zeros[IN(5) % 6] = ID;
    OUT(0) = primes[IN(0) % 8];
    OUT(1) = entries[ID % 3].key + entries[ID % 3].value;
    OUT(2) = text[IN(1) % 16];
    OUT(3) = tails[IN(2) % 3][IN(3) % 3];
    OUT(4) = copied[ID % 5] + zeros[ID % 6];
}
