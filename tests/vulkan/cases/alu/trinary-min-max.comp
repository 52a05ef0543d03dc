// about: The least, the middle and the greatest of three.
// round-trip-only: lavapipe lacks the extension.
// input: 3 -1 4 -7 5 9 -2 6 0*72
// output: 3 -1 4 -7 5 9 -2 6
#version 460
#extension GL_AMD_shader_trinary_minmax : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer B { int inputs[8]; int results[][8]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    int x = inputs[lane];
    results[0][lane] = min3(int(x), int(4), int(-2));
    // output: -2 -2 -2 -7 -2 -2 -2 -2
    results[1][lane] = mid3(int(x), int(4), int(-2));
    // output: 3 -1 4 -2 4 4 -2 4
    results[2][lane] = max3(int(x), int(4), int(-2));
    // output: 4 4 4 4 5 9 4 6
    results[3][lane] = int(min3(uint(x), uint(4), uint(-2)));
    // output: 3 4 4 4 4 4 4 4
    results[4][lane] = int(mid3(uint(x), uint(4), uint(-2)));
    // output: 4 -2 4 -7 5 9 -2 6
    results[5][lane] = int(max3(uint(x), uint(4), uint(-2)));
    // output: -2 -1 -2 -2 -2 -2 -2 -2
    results[6][lane] = int(min3(float(x), float(4), float(-2)));
    // output: -2 -2 -2 -7 -2 -2 -2 -2
    results[7][lane] = int(mid3(float(x), float(4), float(-2)));
    // output: 3 -1 4 -2 4 4 -2 4
    results[8][lane] = int(max3(float(x), float(4), float(-2)));
    // output: 4 4 4 4 5 9 4 6
}
