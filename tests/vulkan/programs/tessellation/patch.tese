#version 460
layout(triangles) in;
layout(location = 0) in vec2 corner[];
layout(location = 1) patch in float sum;
layout(location = 0) out Point { vec2 uv; float sum; } point;
void main() {
    point.uv = mat3x2(corner[0], corner[1], corner[2]) * gl_TessCoord;
    point.sum = sum;
    gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
}
