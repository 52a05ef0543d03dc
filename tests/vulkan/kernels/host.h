// OpenCL C's keywords and built-in functions for Clang's C, written from the OpenCL specification.
#include <fenv.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <tgmath.h>

#define kernel
#define global
#define local
#define private
#define constant const
#define SHARED static

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#define VECTOR(type, n) typedef type type##n __attribute__((ext_vector_type(n)));
#define VECTORS(type) VECTOR(type, 2) VECTOR(type, 3) VECTOR(type, 4) VECTOR(type, 8) VECTOR(type, 16)
VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint) VECTORS(ulong) VECTORS(float)

#define AS(type, x) ({ __auto_type from_ = (x); type to_; memcpy(&to_, &from_, sizeof to_); to_; })
#define as_uint(x) AS(uint, x)
#define as_ulong(x) AS(ulong, x)
#define as_float(x) AS(float, x)
#define as_uchar4(x) AS(uchar4, x)
#define as_uint4(x) AS(uint4, x)

static _Thread_local size_t own_id;
static pthread_barrier_t group_barrier;
#define get_work_dim() 1u
#define get_global_id(d) ((d) ? 0 : own_id)
#define get_local_id(d) (get_global_id(d) % 16)
#define get_group_id(d) (get_global_id(d) / 16)
#define get_local_size(d) ((size_t)((d) ? 1 : 16))
#define get_global_size(d) ((size_t)((d) ? 1 : 32))
#define get_num_groups(d) ((size_t)((d) ? 1 : 2))
#define get_global_offset(d) ((size_t)0)
#define get_global_linear_id() own_id
#define get_local_linear_id() (own_id % 16)
#define barrier(flags) pthread_barrier_wait(&group_barrier)

#define atomic_add(p, x) __atomic_fetch_add(p, x, __ATOMIC_SEQ_CST)
#define atomic_inc(p) atomic_add(p, 1)
#define atomic_xor(p, x) __atomic_fetch_xor(p, x, __ATOMIC_SEQ_CST)
#define atomic_max(p, x) __atomic_fetch_max(p, x, __ATOMIC_SEQ_CST)
#define atomic_cmpxchg(p, old, x) __sync_val_compare_and_swap(p, old, x)

typedef int event_t;
#define STRIDED_COPY(to, to_step, from, from_step, n) \
    ({ for (size_t i_ = 0; get_local_id(0) == 0 && i_ < (n); i_++) (to)[i_ * (to_step)] = (from)[i_ * (from_step)]; 0; })
#define async_work_group_copy(to, from, n, event) STRIDED_COPY(to, 1, from, 1, n)
#define async_work_group_strided_copy(to, from, n, step, event) STRIDED_COPY(to, 1, from, step, n)
#define wait_group_events(n, events) barrier(0)

// Combines the values of the work-items below `end`.
static long group_values[16];
#define COMBINE(x, end, first, step) ({ \
    group_values[get_local_id(0)] = (x); barrier(0); \
    long a = (first); for (size_t i_ = 0; i_ < (end); i_++) { long b = group_values[i_]; a = (step); } \
    barrier(0); a; })
#define work_group_reduce_add(x) COMBINE(x, 16, 0, a + b)
#define work_group_reduce_max(x) COMBINE(x, 16, LONG_MIN, a > b ? a : b)
#define work_group_scan_inclusive_add(x) COMBINE(x, get_local_id(0) + 1, 0, a + b)
#define work_group_scan_exclusive_min(x) COMBINE((int)(x), get_local_id(0), INT_MAX, a < b ? a : b)
#define work_group_broadcast(x, id) COMBINE(x, (id) + 1, 0, b)
#define work_group_all(x) COMBINE(x, 16, 1, a && b)
#define work_group_any(x) COMBINE(x, 16, 0, a || b)

// Integers are computed exactly in 128 bits.
typedef __int128 wide;
#define BITS(x) ((int)sizeof(x) * 8)
#define LOWEST(x) ((__typeof__(x))-1 < 0 ? -((wide)1 << (BITS(x) - 1)) : 0)
#define SATURATE(like, x) ((__typeof__(like))clamp((wide)(x), LOWEST(like), LOWEST(like) + ((wide)1 << BITS(like)) - 1))
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define clamp(x, low, high) min(max(x, low), high)
#define add_sat(a, b) SATURATE(a, (wide)(a) + (b))
#define sub_sat(a, b) SATURATE(a, (wide)(a) - (b))
#define mad_sat(a, b, c) SATURATE(a, (wide)(a) * (b) + (c))
#define hadd(a, b) ((__typeof__(a))(((wide)(a) + (b)) >> 1))
#define rhadd(a, b) ((__typeof__(a))(((wide)(a) + (b) + 1) >> 1))
#define mul_hi(a, b) ((__typeof__(a))((wide)(a) * (b) >> BITS(a)))
#define abs_diff(a, b) (max((wide)(a), (b)) - min((wide)(a), (b)))
#define clz(x) ((x) ? __builtin_clz(x) : 32)
#define popcount(x) __builtin_popcountl(x)
#define rotate(x, n) ((__typeof__(x))((wide)(x) << (n) % BITS(x) | (wide)(x) >> (BITS(x) - (n) % BITS(x))))
#define upsample(high, low) ((ulong)(high) << BITS(low) | (low))
#define bitselect(a, b, mask) ((a) & ~(mask) | (b) & (mask))

#define ROUNDED(mode, type, x) \
    ({ volatile __auto_type from_ = (x); fesetround(mode); volatile type to_ = from_; fesetround(FE_TONEAREST); to_; })
#define convert_float_rtz(x) ROUNDED(FE_TOWARDZERO, float, x)
#define convert_float_rtp(x) ROUNDED(FE_UPWARD, float, x)
#define convert_float_rtn(x) ROUNDED(FE_DOWNWARD, float, x)
#define convert_int_rte(x) ((int)rint(x))
#define convert_int_rtp(x) ((int)ceil(x))
#define convert_int_rtn(x) ((int)floor(x))
#define convert_char_sat(x) SATURATE((char)0, x)
#define convert_uchar_sat_rte(x) SATURATE((uchar)0, rint(x))
#define convert_ushort_sat(x) SATURATE((ushort)0, x)
#define convert_int_sat(x) SATURATE(0, x)
#define convert_uint_sat(x) SATURATE(0u, x)
#define convert_uint8(x) __builtin_convertvector(x, uint8)
#define convert_uint16(x) __builtin_convertvector(x, uint16)
#define convert_float8(x) __builtin_convertvector(x, float8)

#define VLOAD(n, at, p) \
    ({ typedef __typeof__(*(p) + 0) v_t __attribute__((ext_vector_type(n))); v_t v_; \
       for (int i_ = 0; i_ < n; i_++) v_[i_] = (p)[(at) * n + i_]; v_; })
#define VSTORE(n, v, at, p) for (int i_ = 0; i_ < n; i_++) (p)[(at) * n + i_] = (v)[i_]
#define vload3(at, p) VLOAD(3, at, p)
#define vload4(at, p) VLOAD(4, at, p)
#define vload8(at, p) VLOAD(8, at, p)
#define vload16(at, p) VLOAD(16, at, p)
#define vstore3(v, at, p) VSTORE(3, v, at, p)
#define vstore4(v, at, p) VSTORE(4, v, at, p)
#define vstore8(v, at, p) VSTORE(8, v, at, p)
#define vstore16(v, at, p) VSTORE(16, v, at, p)
#define shuffle2(x, y, mask) ({ uint4 r_; for (int i_ = 0; i_ < 4; i_++) r_[i_] = ((mask)[i_] & 4 ? (y) : (x))[(mask)[i_] & 3]; r_; })
#define select(a, b, c) ({ uint4 r_; for (int i_ = 0; i_ < 4; i_++) r_[i_] = ((c)[i_] >> 31 ? (b) : (a))[i_]; r_; })

// Halves in the normal range only.
typedef ushort half;
#define vload_half(at, p) ldexp(((p)[at] >> 15 ? -1.0f : 1.0f) * (1024 + ((p)[at] & 1023)), ((p)[at] >> 10 & 31) - 25)
#define STORE_HALF(round, x, at, p) \
    ((p)[at] = ((x) < 0) << 15 | (ilogb(x) + 14 << 10) + (int)fabs(round(ldexp(x, 10 - ilogb(x)))))
#define vstore_half(x, at, p) STORE_HALF(rint, x, at, p)
#define vstore_half_rtz(x, at, p) STORE_HALF(trunc, x, at, p)
#define vstore_half_rtp(x, at, p) STORE_HALF(ceil, x, at, p)
#define vstore_half_rtn(x, at, p) STORE_HALF(floor, x, at, p)

#define sign(x) ((x) == 0 ? (x) : copysign(1.0f, x))
#define maxmag(a, b) (fabs(a) > fabs(b) ? (a) : fabs(b) > fabs(a) ? (b) : fmax(a, b))
#define minmag(a, b) (fabs(a) < fabs(b) ? (a) : fabs(b) < fabs(a) ? (b) : fmin(a, b))
#define step(edge, x) ((x) < (edge) ? 0.0f : 1.0f)
#define mix(a, b, t) ((a) + ((b) - (a)) * (t))
#define pown(x, n) pow(x, (float)(n))
#define fract(x, whole) (*(whole) = floor(x), (x) - floor(x))
#define modf(x, whole) modff(x, whole)
#define sincos(x, cosine) (*(cosine) = cos(x), sin(x))
#define length(v) ((float)sqrt((double)(v).x * (v).x + (double)(v).y * (v).y + (double)(v).z * (v).z))
#define distance(a, b) length((a) - (b))
#define normalize(v) ((v) / length(v))
#define cross(a, b) ((a).yzx * (b).zxy - (a).zxy * (b).yzx)
