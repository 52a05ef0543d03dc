// about: Products of a matrix with the columns (1, 2), (3, 4), (5, 6), whose sides differ so that no mix-up cancels.
// input: 1.0 2.0 3.0 4.0 5.0 6.0 7.0 -1.0 0*16
// output: 1.0 2.0 3.0 4.0 5.0 6.0 7.0 -1.0
// output: 14.0 22.0 5.0 17.0 29.0 ? 35.0 44.0 44.0 56.0
// output: 7.0 -1.0 14.0 -2.0 21.0 -3.0
#version 460
#extension GL_EXT_scalar_block_layout : require
layout(binding = 0, scalar) buffer B { mat3x2 m; vec2 v; vec2 right; vec3 left; float unused; mat2 square; mat3x2 outer; };
void main() {
    right = m * vec3(v, 2.0);
    left = v * m;
    square = m * transpose(m);
    outer = outerProduct(v, vec3(m[0], m[1].x));
}
