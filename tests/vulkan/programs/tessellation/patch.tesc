// Hands on the corners, and one value for the patch that needs the outputs of all three invocations.
#version 460
layout(vertices = 3) out;
layout(location = 0) in vec2 uv[];
layout(location = 0) out vec2 corner[];
layout(location = 1) patch out float sum;
void main() {
    corner[gl_InvocationID] = uv[gl_InvocationID];
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    barrier();
    if (gl_InvocationID == 0) {
        sum = corner[1].x + corner[2].y + gl_PatchVerticesIn;
        gl_TessLevelOuter = float[](2, 2, 2, 0);
        gl_TessLevelInner[0] = 2;
    }
}
