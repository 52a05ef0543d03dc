// about: Stores of 8- and 16-bit members leave their neighbours alone, and the array's length counts whole elements.
// input:  0  0x0403fe01 0x3c00fffe  0x0403fe01 0x3c00fffe  9
// output: 2  0x0403fe01 0x3c00fffe  0x04fdfe01 0x4000fffc  9
#version 460
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
struct Item { uint8_t first; i8vec3 bytes; int16_t word; float16_t number; };
layout(binding = 0, scalar) buffer B { uint count; Item items[]; };

void main() {
    count = items.length();
    Item item = items[0];
    items[count - 1].bytes[item.first] = -item.bytes.y;
    items[1].word += item.bytes.x;
    items[1].number += item.number;
}
