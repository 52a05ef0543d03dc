// about: Replicated composites repeat their one operand, and an expectation that fails leaves the value alone.
// input: 3 0*3
// output: 3 12 28 3
#version 460
#pragma use_replicated_composites
#extension GL_EXT_expect_assume : require
layout(binding = 0) buffer B { uint x; uint results[]; };
layout(constant_id = 0) const uint SEVEN = 7;
const uvec4 SEVENS = uvec4(SEVEN);

uint sum(uvec4 v) { return v.x + v.y + v.z + v.w; }

void main() {
    assumeEXT(x < 10);
    results[0] = sum(uvec4(x));
    results[1] = sum(SEVENS);
    results[2] = expectEXT(x, 5u);
}
