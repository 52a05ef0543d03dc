// One triangle that covers a target of 16 columns, and gives each fragment its x coordinate.
#version 460
layout(location = 0) out float column;
const vec2 corners[3] = {{0, 0}, {2, 0}, {0, 2}};
void main() {
    column = corners[gl_VertexIndex].x * 16;
    gl_Position = vec4(corners[gl_VertexIndex] * 2 - 1, 0, 1);
}
