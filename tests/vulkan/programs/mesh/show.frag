#version 460
#extension GL_EXT_mesh_shader : require
layout(location = 0) in vec2 uv;
layout(location = 1) perprimitiveEXT flat in uint shade;
layout(location = 0) out vec4 color;
void main() { color = vec4(floor(uv * 16), shade, gl_PrimitiveID) / 255; }
