// about: std140 arrays and matrices of both orders, and push constants at an offset, read whole and by index.
// uniform: 1.0 9 9 9  2.0 9 9 9   3.0 4.0 9 9  5.0 6.0 9 9   7.0 8.0 9 9  10.0 11.0 9 9   12.0 13.0 14.0 1
// push: 9 9 20.0 21.0 1
// input: 0*8
// output: 2.0 5.0 8.0 11.0 14.0 21.0 10.0 1.0
#version 460
struct Inner { float scalars[2]; mat2 by_columns; };
layout(binding = 1, std140) uniform U { Inner inner; layout(row_major) mat2 by_rows; vec3 vector; bool flag; };
layout(push_constant) uniform P { layout(offset = 8) vec2 pair; int one; };
layout(binding = 0) buffer B { float results[]; };

void main() {
    Inner copy = inner;
    mat2 whole = by_rows;
    results[0] = inner.scalars[one];
    results[1] = copy.by_columns[one].x;
    results[2] = by_rows[one].x;
    results[3] = by_rows[one][one];
    results[4] = vector[one + 1];
    results[5] = pair[one];
    results[6] = whole[0].y;
    results[7] = float(flag);
}
