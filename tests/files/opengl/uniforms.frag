#version 450
// Uniforms outside blocks, atomic counters, rectangle textures and the lower-left origin.
// env: opengl
// no-round-trip: Vulkan has no uniforms outside blocks
// run: -g --passes ssa
// check: origin_lower_left
// check-any: decl_var uniform vec4 tint (location=3) = (0x3f800000 = 1.0,
// check-any: decl_var atomic_counter uint[2] hits (binding=0, offset=4)
// check-any: decl_var uniform sampler2DRect picture
// check: @deref_atomic {{.*}}atomic_op=iadd
// check: 2DRect
// run: -g --optimize
// check: deref_var &tint
layout(location = 3) uniform vec4 tint = vec4(1);
layout(binding = 0, offset = 4) uniform atomic_uint hits[2];
layout(binding = 0) uniform sampler2DRect picture;
layout(location = 0) out vec4 color;

void main() {
    color = tint * atomicCounterIncrement(hits[1]) + texture(picture, gl_FragCoord.xy);
}
