#version 450
// Vertices, blocks, arrays of structs, 64-bit vectors that span two locations, and built-in arrays.
// run: --passes ssa,lower-system-values,lower-io
// check: $id = @load_system_value () (built_in=invocation_id
// check: @load_per_vertex_input (... (1), ... (0)) (slot=location4, component=0, range=2, dest_type=double
// check: 64 ... @load_per_vertex_input (... (1), ... (1)) (slot=location4, component=0, range=2
// check: @store_per_vertex_output (..., ... (5), ...) (slot=location1, component=0, range=6
// check: @load_per_vertex_input (... (2), ... (1)) (slot=clip_distance, component=0, range=2
// check: @store_output (... (3), ...) (slot=tess_level_outer, component=0, range=4, src_type=float, qualifiers=patch)
// check: @store_output (... (0), ...) (slot=location9, component=1
// check-not: deref
layout(vertices = 3) out;
struct Item { mat2 frame; float weight; };
in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_in[];
layout(location = 3) in Block { vec4 unused; dvec3 wide; } vertices[];
layout(location = 1) out Outputs { Item items[2]; } outputs[];
layout(location = 9) patch out vec3 whole;
void main() {
    outputs[gl_InvocationID].items[1].weight = float(dot(vertices[1].wide, dvec3(1)));
    gl_TessLevelOuter[3] = gl_in[2].gl_ClipDistance[1];
    whole.y = 1.0;
}
