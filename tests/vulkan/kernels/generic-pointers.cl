// One function reaches global, local and private memory.
// standard: CL2.0
#include "device.h"

NOINLINE void bump(uint *word, uint by) {
    *word = *word * 3 + by;
}

TEST {
    uint own = IN(0), slot = get_local_id(0);
    spare[slot] = IN(1);
    OUT(0) = IN(2);
    uint *choices[3] = {&own, &spare[slot], &OUT(0)};
    for (uint i = 0; i < 5; i++)
        bump(choices[IN(i) % 3], i);
    OUT(1) = own;
    OUT(2) = spare[slot];
#ifdef __OPENCL_C_VERSION__
    OUT(3) = !to_private(choices[ID % 3]) + 2 * !to_local(choices[ID % 3]) + 4 * !to_global(choices[ID % 3]);
#else
    OUT(3) = 7 - (1 << ID % 3);
#endif
}
