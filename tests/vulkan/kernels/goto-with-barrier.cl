// An irreducible loop inside one with a barrier, at which all must arrive together.
#include "device.h"

TEST {
    uint own = get_local_id(0), value = IN(0);
    for (uint round = 0; round < seven - 3; round++) {
        uint left = value % 4 + 1;
        if (value & 16)
            goto inside;
        while (left) {
            value = value * 5 + round;
        inside:
            value ^= IN(left--);
        }
        spare[own] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value += spare[(own + 1) % GROUP_SIZE];
        barrier(CLK_LOCAL_MEM_FENCE);
        OUT(round) = value;
    }
}
