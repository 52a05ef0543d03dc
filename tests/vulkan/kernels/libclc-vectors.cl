// Calls into libclc on vectors and doubles. A length does not overflow on the way.
// ulps: 4
#include "device.h"

TEST {
    float3 a = {FLOAT_IN(0, 1, 9), FLOAT_IN(1, -8, 8), FLOAT_IN(2, -8, 8)}, b = a.zxy * 2.0f;
#ifdef __OPENCL_C_VERSION__
    float3 powers = exp2(a);
#else
    float3 powers = {exp2(a.x), exp2(a.y), exp2(a.z)};
#endif
    global float *results = (global float *)&OUT(0);
    vstore3(powers, 0, results);
    vstore3(normalize(a), 1, results);
    vstore3(cross(a, b), 2, results);
    results[9] = length(a * 0x1p100f);
    results[10] = distance(a, b);
    results[11] = (exp((double)a.x * 0x1p-30) - 1) * 0x1p30;
}
