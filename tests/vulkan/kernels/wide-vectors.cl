// Vectors of 8 and 16: arithmetic, swizzles, conversions, and a component chosen at run time.
#include "device.h"

TEST {
    uint16 words = vload16(ID % 16, in);
    uchar16 bytes = ((global const uchar16 *)in)[ID];
    words = words * convert_uint16(bytes) + words.sfedcba9876543210;
    for (uint i = 0; i < IN(0) % 4; i++)
        words = (words >> 3) ^ words.s123456789abcdef0;
    float8 floats = convert_float8(words.even & 1023u) * 0.5f + 3.0f;
    words.lo += convert_uint8(floats);
    words[IN(1) % 16] = words[IN(2) % 16];
    vstore16(words, ID, out);
}
