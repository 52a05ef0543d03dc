// about: The determinant, then the inverse times the determinant, of the leading 2, 3 and 4 rows and columns.
// input: 2.0 1.0 3.0 -1.0 4.0 3.0 5.0 2.0 -2.0 1.0 -3.0 7.0 1.0 5.0 2.0 3.0 0*32
// output: 2.0 1.0 3.0 -1.0 4.0 3.0 5.0 2.0 -2.0 1.0 -3.0 7.0 1.0 5.0 2.0 3.0
// output: 2 3 -1 -4 2
// output: 4 -14 6 -4 2 0 2 10 -4 2
// output: -38 125 -56 33 2 29 -6 11 -12 -111 40 -29 4 -16 2 -10 4
#version 460
layout(binding = 0) buffer B { mat4 m; int results[]; };
int count = 0;
#define PUT(type, side) { \
    float d = determinant(type(m)); \
    type adjugate = inverse(type(m)) * d; \
    results[count++] = int(round(d)); \
    for (int i = 0; i < side * side; i++) results[count++] = int(round(adjugate[i / side][i % side])); \
}
void main() { PUT(mat2, 2) PUT(mat3, 3) PUT(mat4, 4) }
