#version 450
// A private variable starts with its initializer. A table that is indexed at run time stays.
// run: --passes ssa
// check-not: counter
// check: decl_var shader_temp...table
layout(location = 0) in vec4 v;
layout(location = 1) flat in ivec4 n;
layout(location = 0) out vec4 color;
float counter = 2.0;
float table[2];
void add(float x) { counter += x; table[n.y] = x; }
void main() { add(v.x); add(v.y); color = vec4(counter, table[n.x], 0, 0); }
