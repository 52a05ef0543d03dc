// The integer functions, at several sizes and both signs.
#include "device.h"

TEST {
    int a = IN(0), b = (int)IN(1) >> ID, c = IN(2);
    char x = IN(3), y = IN(4), z = IN(5);
    long p = (long)a * c, q = b;
    OUT(0) = add_sat(a, c) ^ sub_sat((uint)a, (uint)c);
    OUT(1) = add_sat(x, y) + 256 * sub_sat(x, z);
    OUT(2) = mad_sat(a >> 15, b >> 14, c);
    OUT(3) = mad_sat(x, (char)(y >> 5), z);
    OUT(4) = mad_sat((uint)a >> 16, (uint)b >> 15, (uint)c);
    OUT(5) = mad_sat(p >> 4, q, p) >> 32;
    OUT(6) = hadd(a, c) ^ rhadd((uint)a, (uint)b);
    OUT(7) = mul_hi(a, c) ^ mul_hi(p, q);
    OUT(8) = abs_diff(a, c);
    OUT(9) = clz(IN(6) >> ID) + 64 * popcount((ulong)p);
    OUT(10) = rotate((uint)a, ID * 3);
    OUT(11) = rotate((uchar)x, (uchar)y);
    OUT(12) = upsample((uint)a, (uint)c) >> 16;
    OUT(13) = bitselect(a, b, c);
    OUT(14) = clamp(b, -1000, 1000);
}
