#version 460
layout(location = 0) in vec2 uv;
layout(location = 1, component = 2) flat in ivec2 tag;
layout(location = 0) out vec4 color;
void main() { color = vec4(floor(uv * 16), tag) / 255; }
