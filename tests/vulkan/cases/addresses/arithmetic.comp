// about: An address from a push constant is indexed, moved, split into words, chosen and passed to a function.
// push: @16 1
// input:  0 0 0L  10 20 30 40
// output: 8 30 @24  10 25 130 41
#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout(push_constant) uniform P { Word first; uint one; };
layout(binding = 0) buffer B { uint distance, old; Word stored; };

Word advance(Word word, uint count) { return word + count; }

void main() {
    first[one].value += 5;
    Word third = advance(first, 2 * one);
    distance = uint(uint64_t(third) - uint64_t(first));
    old = atomicAdd(Word(uvec2(third)).value, 100);
    stored = one == 1 ? third : first;
    Word(uint64_t(first) + 12).value++;
}
