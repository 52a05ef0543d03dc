// about: Shared blocks with explicit layouts lie on top of each other.
// input: 0x04030201 0 0
// output: 0x04030201 3 0x0403ff01
#version 460
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer B { uint word, third_byte, changed; };
shared Words { uint words[2]; };
shared Bytes { layout(offset = 4) uint8_t bytes[4]; };

void main() {
    words[1] = word;
    third_byte = bytes[2];
    bytes[1] = uint8_t(255);
    changed = words[1];
}
