// Conversions that round and saturate.
#include "device.h"

TEST {
    float x = FLOAT_IN(0, -128, 384), large = (int)IN(1) * 4.0f;
    long wide_value = (long)(int)IN(2) * (IN(3) % 4);
    OUT(0) = convert_int_rte(x);
    OUT(1) = convert_int_rtp(x);
    OUT(2) = convert_int_rtn(x);
    OUT(3) = convert_uchar_sat_rte(x);
    OUT(4) = convert_int_sat(large);
    OUT(5) = convert_uint_sat(large);
    OUT(6) = convert_char_sat((int)IN(4) >> 23);
    OUT(7) = convert_ushort_sat((int)IN(5) >> 14);
    OUT(8) = convert_int_sat(wide_value);
    OUT(9) = as_uint(convert_float_rtz((int)IN(6)));
    OUT(10) = as_uint(convert_float_rtp((int)IN(6)));
    OUT(11) = as_uint(convert_float_rtn(IN(6)));
}
