// Pointers that are stepped, compared, chosen, subtracted and made of integers.
#include "device.h"

TEST {
    global const uint *start = in + ID, *end = start + IN(0) % 9;
    uint sum = 0;
    for (global const uint *at = end; at > start; at--)
        sum += at[-1];
    OUT(0) = sum;
    OUT(1) = *(IN(1) & 1 ? start : end);
    OUT(2) = end - in;
    OUT(3) = *(global const ushort *)((ulong)end + 6);
    ((global uchar *)&OUT(4))[ID % 7] = IN(2);
}
