// Halves in memory, with each rounding.
#include "device.h"

TEST {
    global half *halves = (global half *)&OUT(0);
    float x = ((int)IN(0) | 1 << 20) / 65536.0f;
    vstore_half(x, 0, halves);
    vstore_half_rtz(x, 1, halves);
    vstore_half_rtp(x, 2, halves);
    vstore_half_rtn(x, 3, halves);
    OUT(2) = as_uint(vload_half(ID % 4, halves));
}
