#version 460
#extension GL_EXT_ray_tracing : require
layout(location = 0) rayPayloadInEXT float row[8];
layout(shaderRecordEXT) buffer Record { uint group; };
void main() {
    row[0] = group;
    row[1] = gl_WorldRayOriginEXT.x + 10 * gl_WorldRayDirectionEXT.z;
}
