#version 450
// OpenGL's own vertex and instance ids are not Vulkan's indices.
// env: opengl
// no-round-trip: Vulkan lacks OpenGL's vertex and instance ids
// run: -g --passes ssa,lower-system-values
// check: @load_system_value () (built_in=vertex_id
// check: @load_system_value () (built_in=instance_id
void main() {
    gl_Position = vec4(gl_VertexID, gl_InstanceID, 0, 1);
}
