// A callee changes its copy of a struct, and returns another.
#include "device.h"

typedef struct {
    uint values[6];
    uchar mark;
} Bag;

NOINLINE Bag shake(Bag bag, uint at) {
    bag.values[at % 6] ^= bag.mark++;
    return bag;
}

TEST {
    Bag first = {{IN(0), IN(1), IN(2), IN(3), IN(4), IN(5)}, IN(6)};
    Bag second = shake(first, ID), third = shake(first, ID + 1);
    for (uint i = 0; i < 5; i++) {
        OUT(i) = first.values[i] + first.mark;
        OUT(5 + i) = second.values[i] + second.mark;
        OUT(10 + i) = third.values[i];
    }
}
