#version 460
// check-any: cluster_id
// check: @rq_load ... (value=cluster_id, flag=true
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_ray_query : require
#extension GL_NV_cluster_acceleration_structure : require
layout(location = 0) rayPayloadInEXT int cluster;
void main() {
    rayQueryEXT query;
    cluster = gl_ClusterIDNV + rayQueryGetIntersectionClusterIdNV(query, true);
}
