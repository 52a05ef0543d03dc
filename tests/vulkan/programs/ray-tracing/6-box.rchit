#version 460
#extension GL_EXT_ray_tracing : require
layout(location = 0) rayPayloadInEXT float row[8];
layout(shaderRecordEXT) buffer Record { uint group; };
hitAttributeEXT vec3 found;
void main() {
    row = float[](group, gl_HitTEXT, gl_InstanceCustomIndexEXT, found.x, found.y, found.z, gl_HitKindEXT, 0);
}
