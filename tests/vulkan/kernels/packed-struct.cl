// Misaligned members, in global and in private memory.
#include "device.h"

typedef struct __attribute__((packed)) {
    uchar a;
    uint b;
    ushort c;
    ulong d;
} Packed;

TEST {
    global const Packed *source = (global const Packed *)in + ID;
    global Packed *target = (global Packed *)&OUT(0);
    Packed own[2] = {source[0], source[1]};
    target[1].b = source->b;
    target[1].d = own[IN(0) & 1].d + 1;
    target[2] = own[IN(1) & 1];
    OUT(14) = own[ID & 1].c + source[2].a;
}
