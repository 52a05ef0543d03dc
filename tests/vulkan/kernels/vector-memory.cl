// Loads and stores of vectors at the alignment of their components, and shuffles.
#include "device.h"

TEST {
    uint4 x = vload4(ID, in + 1), y = vload4(ID, in + 2), mask = vload4(ID, in + 3);
    uint own[9];
    vstore3(vload3(ID, in), 1, &OUT(0));
    vstore4(shuffle2(x, y, mask), 0, &OUT(6));
    vstore8(vload8(1, in + ID), 0, own + 1);
    OUT(0) = own[1 + ID % 8];
    vstore4(select(x, y, mask), 0, &OUT(10));
}
