// about: Every 8- and 16-bit type is read and written through a device pointer, with the storage capabilities only.
// input: 0xfffe80ff 0x44004200 0x00020001 0x04030201 0*12
// push: @0
// output: 0xfffe0781 0x42004400 0xffff0009 0x01020304 255 -128 -2 3 4 2 4 5 0*4
// levels: lower-all
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Small {
    uint8_t byte;
    int8_t signed_byte;
    int16_t signed_short;
    f16vec2 halves;
    uint16_t shorts[2];
    u8vec4 bytes;
};
layout(push_constant) uniform Push { Small small; };
layout(binding = 0) buffer B { uint words[]; };
void main() {
    vec2 halves = vec2(small.halves);
    uvec4 bytes = uvec4(small.bytes);
    words[4] = uint(small.byte);
    words[5] = uint(int(small.signed_byte));
    words[6] = uint(int(small.signed_short));
    words[7] = uint(halves.x);
    words[8] = uint(halves.y);
    words[9] = uint(small.shorts[gl_NumWorkGroups.x]);
    words[10] = bytes.w;
    words[11] = bytes.y + bytes.z;
    small.byte = uint8_t(0x81u);
    small.signed_byte = int8_t(7);
    small.halves = f16vec2(halves.yx);
    small.shorts[0] = uint16_t(9u);
    small.shorts[1] = uint16_t(0xffffu);
    small.bytes = u8vec4(bytes.wzyx);
}
