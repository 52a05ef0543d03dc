// about: Behind an address, a row-major matrix, a packed vector array and small types keep their layouts.
// input:  @8  1.0 2.0 3.0 4.0 5.0 6.0  0.0*6                     0x00070302
// output: @8  1.0 2.0 3.0 4.0 5.0 6.0  2.0 4.0 6.0 21.0 43.0 65.0  0x000d0302
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(buffer_reference, buffer_reference_align = 4, scalar, row_major) buffer Data {
    mat2x3 matrix;
    vec3 vectors[2];
    u8vec2 bytes;
    uint16_t half_word;
};
layout(binding = 0) buffer B { Data data; };

void main() {
    data.vectors[0] = data.matrix[data.bytes.x - 1];
    data.vectors[1] = data.matrix * vec2(1, 10);
    data.half_word += uint16_t(data.bytes.x * data.bytes.y);
}
