#version 460
// A matrix or an array is read column by column.
// run: --passes ssa
// check: @rq_initialize ($query,
// check: @rq_proceed ($query)
// check: @rq_load ($query) (value=intersection_type
// check: @rq_confirm_intersection
// check: @rq_generate_intersection
// check: @rq_terminate
// check-count: 4 value=object_to_world, flag=true
// check-count: 3 value=triangle_vertex_positions
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_tracing_position_fetch : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer B { mat4x3 transform; vec3 corner; };
void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0, 255, vec3(0), 0.0, vec3(1), 9.0);
    while (rayQueryProceedEXT(query)) {
        if (rayQueryGetIntersectionTypeEXT(query, false) == 0) rayQueryConfirmIntersectionEXT(query);
        else rayQueryGenerateIntersectionEXT(query, 2.0);
    }
    rayQueryTerminateEXT(query);
    transform = rayQueryGetIntersectionObjectToWorldEXT(query, true);
    vec3 corners[3];
    rayQueryGetIntersectionTriangleVertexPositionsEXT(query, true, corners);
    corner = corners[0] + corners[1] + corners[2];
}
