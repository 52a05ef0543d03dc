// The column chooses the item, and the row a part of its vector and of its matrix.
#version 460
struct Item { int tag; float weight; dvec3 wide; mat2 pairs; };
layout(location = 0) in Block { flat uint count; flat Item items[3]; } block;
layout(location = 0) out vec4 color;
void main() {
    uint i = uint(gl_FragCoord.x) % block.count, y = uint(gl_FragCoord.y);
    color = vec4(block.items[i].tag, block.items[i].weight, block.items[i].wide[y % 3], block.items[i].pairs[y % 2][1]) / 255;
}
