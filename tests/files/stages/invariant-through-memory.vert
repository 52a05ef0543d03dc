// Invariance reaches back through a call, an indexed local, a branch's condition and a loop's count.
// The cosine feeds only the colour, and stays free.
// run: --passes optimize
// check-any: fsqrt ... (exact)
// check-any: fexp2 ... (exact)
// check-any: fsin ... (exact)
// check-any: flog2 ... (exact)
// check-count: 1 {{fcos %\d+(\.\w)?$}}
#version 450
invariant gl_Position;
layout(location = 0) in vec4 a;
layout(location = 1) in int which;
layout(location = 0) out float color;
float root(float x) { return sqrt(x); }
void main() {
    float table[3] = float[](0.0, 1.0, 2.0);
    table[which] = root(a.x);
    float x = table[which + 1];
    if (exp2(a.y) > 1.0) x = 2.0;
    for (int i = 0; i < int(sin(a.z)); i++) x += log2(a.w);
    gl_Position = vec4(x);
    color = cos(x);
}
