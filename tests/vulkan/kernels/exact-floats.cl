// The float functions that have one right answer.
#include "device.h"

TEST {
    float x = FLOAT_IN(0, -8, 8), y = FLOAT_IN(1, -8, 8), tie = (int)ID * 0.5f - 8;
    float results[] = {
        round(tie), rint(tie), trunc(x), copysign(x, y), fdim(x, y), maxmag(x, y), minmag(x, y), sign(tie),
        step(x, y), mix(x, y, 0.25f), nextafter(x, y), nextafter(tie, 1.0f), nextafter(tie, tie), fmin(x, NAN),
    };
    for (uint i = 0; i < sizeof results / sizeof *results; i++)
        OUT(i) = as_uint(results[i]);
    OUT(15) = !!isnan(tie / tie) + 2 * !!isinf(x / tie) + 4 * !!signbit(y) + 8 * !!isnormal(tie);
}
