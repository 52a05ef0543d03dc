// Calls into libclc, some of which read its tables.
// ulps: 16
#include "device.h"

TEST {
    float x = FLOAT_IN(0, -8, 8), positive = FLOAT_IN(1, 1, 65);
    float results[] = {
        sin(x), cos(x * 1000), exp(x), log(positive), pow(positive, x), atan2(x, positive), cbrt(x), tanh(x),
        hypot(x, positive), fmod(positive, 0.75f), pown(x, (int)ID % 5), log1p(positive),
    };
    for (uint i = 0; i < sizeof results / sizeof *results; i++)
        OUT(i) = as_uint(results[i]);
}
