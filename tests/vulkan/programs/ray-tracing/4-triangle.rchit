#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_ray_tracing_position_fetch : require
layout(location = 0) rayPayloadInEXT float row[8];
layout(shaderRecordEXT) buffer Record { uint group; };
hitAttributeEXT vec2 weights;
void main() {
    row[0] = group;
    row[1] = gl_HitTEXT;
    row[2] = gl_InstanceCustomIndexEXT;
    row[3] = weights.x;
    row[4] = weights.y;
    row[5] = gl_HitTriangleVertexPositionsEXT[1].x + 10 * gl_ObjectToWorldEXT[3].z;
}
