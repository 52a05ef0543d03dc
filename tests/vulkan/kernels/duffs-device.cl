// A switch that jumps into a loop, and one on 64 bits.
#include "device.h"

TEST {
    uint count = IN(0) % 13 + 1, rounds = (count + 3) / 4, at = 0;
    volatile uint phase = count % 4; // or LLVM makes it an integer of two bits
    switch (phase) {
    case 0: do { OUT(at) = IN(at); at++;
    case 3:      OUT(at) = IN(at) + 3; at++;
    case 2:      OUT(at) = IN(at) ^ 2; at++;
    case 1:      OUT(at) = IN(at) * 9; at++;
            } while (--rounds);
    }
    volatile ulong key = (ulong)(ID % 4) << 32 | ID % 2;
    switch (key) {
    case 0x100000001: OUT(14) = IN(3); break;
    case 0x200000000: OUT(15) = IN(4); // falls through
    case 0x000000001: OUT(14) = 7; break;
    default: OUT(15) = 9;
    }
}
