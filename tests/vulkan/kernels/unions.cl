// Private memory that is written as one type and read as another.
#include "device.h"

typedef union {
    ulong whole[2];
    uint words[4];
    ushort halves[8];
    uchar bytes[16];
} Any;

TEST {
    Any any = {{(ulong)IN(0) * IN(1), IN(2)}};
    any.bytes[IN(3) % 16] = seven;
    any.halves[IN(4) % 8] += 0x8001;
    Any copy = any;
    for (uint i = 0; i < 4; i++)
        OUT(i) = copy.words[i];
    OUT(4) = any.whole[ID & 1] >> 20;
    OUT(5) = any.bytes[ID % 16];
}
