// One triangle that covers the target, over which uv runs from 0 to 1.
#version 460
layout(location = 0) out vec2 uv;
const vec2 corners[3] = {{0, 0}, {2, 0}, {0, 2}};
const mat3x2 to_clip = {{2, 0}, {0, 2}, {-1, -1}};
void main() {
    uv = corners[gl_VertexIndex];
    gl_Position = vec4(to_clip * vec3(uv, 1), 0, 1);
}
