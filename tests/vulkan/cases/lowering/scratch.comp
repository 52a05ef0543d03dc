// about: Locals with dynamic indices, of mixed sizes and with Booleans, keep their values in scratch memory.
// levels: address-format=function_temp:offset32,explicit-io
// input: 2 0 0 0
// output: 2 21 1 2.5
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { uint which, small, flag; float wide; };
struct Item { uint16_t small; bool flag; double wide; };
void main() {
    Item items[3];
    uint first[3];
    for (uint i = 0; i <= which; i++) {
        first[i] = i;
        items[i] = Item(uint16_t(10 * i), i == 2, double(i) + 0.5);
    }
    small = items[which].small + first[which - 1];
    flag = uint(items[which].flag) + 2 * uint(items[which - 1].flag);
    wide = float(items[which].wide);
}
