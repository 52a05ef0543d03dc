// What every test kernel starts from. `host.h` gives the same names a meaning in plain C.
#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SHARED local
#endif

#define GROUP_SIZE 16
#define WORDS_EACH 16
#define NOINLINE __attribute__((noinline))

typedef struct {
    char small;
    ulong large;
    short pair[2];
} Settings;

// Two groups run it. `in` holds 256 random words, `spare` has room for 64, and each work-item owns 16 words of `out`.
#define TEST \
    kernel void test(global uint *out, global const uint *in, uchar seven, Settings settings, local uint *spare)

#define ID ((uint)get_global_id(0))
#define OUT(n) out[ID * WORDS_EACH + (n)]
#define IN(n) in[(ID * 7 + (n)) & 255]
// A float between `low` and `high`, in steps so coarse that it is exact.
#define FLOAT_IN(n, low, high) ((float)(low) + (float)(IN(n) & 1023) * (((high) - (low)) / 1024.0f))
