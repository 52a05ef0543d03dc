// A loop with three entries, which neighbouring work-items enter differently.
#include "device.h"

TEST {
    uint hash = ID, left = IN(0) % 5 + 1;
    if (IN(1) & 1)
        goto middle;
    if (IN(1) & 2)
        goto last;
    do {
        hash = hash * 31 + IN(left);
    middle:
        hash ^= hash >> 3;
        OUT(left) = hash;
    last:
        hash += left;
    } while (--left);
    OUT(0) = hash;
}
