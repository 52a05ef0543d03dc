// Atomics whose end result does not depend on their order.
#include "device.h"

TEST {
    uint own = get_local_id(0);
    if (own < 2)
        spare[own] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&out[0], IN(0));
    atomic_xor(&out[1], IN(1));
    atomic_max((global int *)&out[2], (int)IN(2));
    atomic_inc(&spare[own & 1]);
    barrier(CLK_LOCAL_MEM_FENCE);
    OUT(4) = spare[0];
    OUT(5) = 5;
    OUT(6) = atomic_cmpxchg(&OUT(5), ID % 8, IN(3));
}
