#version 450
// The hints of loops and ifs reach the IR, and the optimiser honours them.
// check: loop (unroll) {
// check: loop (dont_unroll) {
// check: if ... (dont_flatten) {
// check: if ... (flatten) {
// run: --passes optimize
// check: loop (dont_unroll) {
// check: if ... (dont_flatten) {
// check-count: 1 loop (
// check-not: (flatten)
// check-not: function_temp
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer B { float v[]; };
void main() {
    float a[40];
    [[unroll]] for (int i = 0; i < 40; i++) a[i] = v[i];
    [[dont_unroll]] for (int i = 0; i < 4; i++) v[i + 64] = a[39];
    [[dont_flatten]] if (a[0] > 0.0) a[1] += 1.0;
    [[flatten]] if (a[2] > 0.0) a[1] = sin(a[1]);
    v[0] = a[1];
}
