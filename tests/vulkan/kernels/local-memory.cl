// A reduction in declared local memory, beside the argument's.
#include "device.h"

TEST {
    SHARED ulong sums[GROUP_SIZE];
    SHARED uchar marks[GROUP_SIZE];
    uint own = get_local_id(0);
    sums[own] = IN(0);
    marks[own] = IN(1);
    spare[48 + own] = IN(2);
    for (uint half_size = GROUP_SIZE / 2; half_size; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < half_size)
            sums[own] += sums[own + half_size];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    OUT(0) = sums[0] >> 4;
    OUT(1) = marks[GROUP_SIZE - 1 - own];
    OUT(2) = spare[63 - own];
}
