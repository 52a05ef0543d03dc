// Calls into libclc with a second result, in each kind of memory.
// ulps: 4
#include "device.h"

TEST {
    float x = FLOAT_IN(0, -64, 64), whole;
    int exponent;
    local float *shared = (local float *)spare + get_local_id(0);
    OUT(0) = as_uint(sincos(x, (global float *)&OUT(1)));
    OUT(2) = as_uint(fract(x, shared));
    OUT(3) = as_uint(*shared);
    OUT(4) = as_uint(modf(x, &whole));
    OUT(5) = as_uint(whole);
    OUT(6) = as_uint(frexp(x, &exponent));
    OUT(7) = as_uint((float)exponent);
    OUT(8) = as_uint(ldexp(x, (int)ID - 16));
    OUT(9) = as_uint((float)ilogb(x + 100));
}
