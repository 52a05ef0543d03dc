// Jumps out of several loops, to their ends and to their starts.
#include "device.h"

NOINLINE uint search(global const uint *in, uint seed) {
    uint steps = 0;
    for (uint i = 0; i < 4; i++) {
        for (uint j = 0; j < 4; j++) {
            for (uint k = 0; k < 4; k++) {
                uint word = in[(seed + steps++) & 255];
                if (word % 37 == 0)
                    return steps << 8;
                if (word % 29 == 0)
                    goto done;
                if (word % 11 == 0)
                    goto next;
                if (word % 5 == 0)
                    break;
            }
            steps += 3;
        }
    next:;
    }
    steps += 1000;
done:
    return steps;
}

TEST {
    OUT(0) = search(in, IN(0));
    OUT(1) = search(in, IN(1));
}
