#version 450
// Each part of a local becomes a value, unless a run-time index can reach it.
// run: --passes ssa
// check-count: 1 decl_var function_temp
// check-not: ->scale
// check: ->table
layout(location = 0) in vec4 v;
layout(location = 1) flat in ivec4 n;
layout(location = 0) out vec4 color;
struct Item { float scale; float table[2]; };
void main() {
    Item item;
    item.scale = v.x;
    item.table[0] = v.y;
    item.table[1] = v.z;
    mat2 whole = mat2(v);
    color = vec4(item.scale, item.table[n.x], whole[1]);
}
