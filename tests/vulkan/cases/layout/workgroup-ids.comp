// about: The ids and counts of a dispatch in three dimensions, as its last invocation sees them.
// groups: 2 3 4
// input: 0*5
// output: 123 321 787 234 23
#version 460
layout(local_size_x = 4, local_size_y = 3, local_size_z = 2) in;
layout(binding = 0) buffer B { uint results[]; };

uint digits(uvec3 v) { return 100 * v.x + 10 * v.y + v.z; }

void main() {
    if (gl_GlobalInvocationID + 1 != gl_NumWorkGroups * gl_WorkGroupSize) return;
    results[0] = digits(gl_WorkGroupID);
    results[1] = digits(gl_LocalInvocationID);
    results[2] = digits(gl_GlobalInvocationID);
    results[3] = digits(gl_NumWorkGroups);
    results[4] = gl_LocalInvocationIndex;
}
