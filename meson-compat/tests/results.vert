#version 450

layout(binding = 3) uniform sampler2D video;
layout(location = 1, xfb_buffer = 2, xfb_offset = 8) out vec3 color;

void main() {
    const uint table[4] = uint[](0x04030201, 0x08070605, 0x0c0b0a09, 0x100f0e0d);
    color = textureLod(video, vec2(table[gl_VertexIndex]), 0).rgb;
}
