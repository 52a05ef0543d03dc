// One triangle that covers the target. Its outputs mix types, and are written at indices known only at run time.
#version 460
struct Item { int tag; float weight; dvec3 wide; mat2 pairs; };
layout(location = 0) out Block { flat uint count; flat Item items[3]; } block;
void main() {
    block.count = 3;
    for (int i = gl_InstanceIndex; i < 3; i++) {
        block.items[i].tag = 10 + i;
        block.items[i].weight = 20 + i;
        block.items[i].wide = dvec3(30, 40, 50) + i;
        block.items[i].pairs = mat2(60, 70, 80, 90) + i;
    }
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
}
