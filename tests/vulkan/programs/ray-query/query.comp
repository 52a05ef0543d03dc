// Each invocation sends one ray along z, and writes a row of values about what it meets.
#version 460
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_tracing_position_fetch : require
layout(local_size_x = 6) in;
layout(binding = 0) uniform accelerationStructureEXT geometry;
layout(binding = 1) buffer Results { float rows[][12]; };

// Hits the triangle; hits the box; misses; masks the triangle out; leaves it unconfirmed; takes it as opaque.
const vec2 origins[6] = {{1, 2}, {11, 1}, {6, 1}, {1, 2}, {1, 2}, {2, 1}};

uint traverse(rayQueryEXT query, bool confirm) {
    uint candidates = 0;
    while (rayQueryProceedEXT(query)) {
        candidates++;
        if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionAABBEXT) {
            // The ray reaches the box's face where z is 0 in object space.
            rayQueryGenerateIntersectionEXT(query, -rayQueryGetIntersectionObjectRayOriginEXT(query, false).z);
        } else if (confirm) {
            rayQueryConfirmIntersectionEXT(query);
        }
    }
    return candidates;
}

void main() {
    uint ray = gl_LocalInvocationIndex;
    rayQueryEXT query;
    uint flags = ray == 5 ? gl_RayFlagsOpaqueEXT : gl_RayFlagsNoneEXT;
    rayQueryInitializeEXT(query, geometry, flags, ray == 3 ? 2 : 3, vec3(origins[ray], -1), 0.5, vec3(0, 0, 1), 50);
    rows[ray][0] = traverse(query, ray < 4);
    uint type = rayQueryGetIntersectionTypeEXT(query, true);
    rows[ray][1] = type;
    rows[ray][2] = rayQueryGetRayTMinEXT(query) + rayQueryGetRayFlagsEXT(query);
    rows[ray][3] = rayQueryGetWorldRayOriginEXT(query).x + 100 * rayQueryGetWorldRayDirectionEXT(query).z;
    if (type == gl_RayQueryCommittedIntersectionNoneEXT) {
        return;
    }
    rows[ray][4] = rayQueryGetIntersectionTEXT(query, true);
    rows[ray][5] = rayQueryGetIntersectionInstanceCustomIndexEXT(query, true);
    rows[ray][6] = rayQueryGetIntersectionInstanceIdEXT(query, true);
    rows[ray][7] = rayQueryGetIntersectionObjectToWorldEXT(query, true)[3].z;
    rows[ray][8] = rayQueryGetIntersectionWorldToObjectEXT(query, true)[3].x;
    if (type == gl_RayQueryCommittedIntersectionTriangleEXT) {
        vec2 weights = rayQueryGetIntersectionBarycentricsEXT(query, true);
        vec3 corners[3];
        rayQueryGetIntersectionTriangleVertexPositionsEXT(query, true, corners);
        rows[ray][9] = weights.x;
        rows[ray][10] = weights.y;
        rows[ray][11] = corners[1].x + 10 * corners[2].y;
    }
}
