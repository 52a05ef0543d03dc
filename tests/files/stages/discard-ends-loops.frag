// A helper invocation leaves each loop that only the discard would have ended, also where a callee discards.
// env: vulkan1.1
// run: --terminate-as-demote --passes ssa
// check: loop {
// check: loop {
// check: @demote
// check: } continue {
// check: break
// check: } continue {
// check: break
// check: @ddx
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 c;
void test(float x) { if (x > 9.0) discard; }
void main() {
    float x = v.x;
    while (v.y > 0.0) {
        while (v.z > 0.0) test(x++);
    }
    c = dFdx(v);
}
