#version 450
// A product with zero may be a NaN, which matters only where the result is precise.
// run: --passes optimize
// check-count: 1 fmul
layout(location = 0) in vec4 v;
layout(location = 1) flat in ivec4 n;
layout(location = 0) out vec4 color;
void main() {
    float zero = 0.0;
    precise float kept = v.x * zero;
    color = vec4(kept, v.y * zero, 0, 0);
}
