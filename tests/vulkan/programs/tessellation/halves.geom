// Two invocations draw each triangle, and clip it to the upper or the lower half of the target.
#version 460
layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in Point { vec2 uv; float sum; } points[];
layout(location = 0, component = 0) out vec2 uv;
layout(location = 1, component = 2) flat out ivec2 tag;
void main() {
    for (int i = 0; i < 3; i++) {
        uv = points[i].uv;
        tag = ivec2(points[i].sum, gl_InvocationID + 1);
        gl_Position = gl_in[i].gl_Position;
        gl_ClipDistance[0] = gl_InvocationID == 0 ? 0.5 - uv.y : uv.y - 0.5;
        EmitVertex();
    }
    EndPrimitive();
}
