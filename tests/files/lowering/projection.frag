#version 450
// The coordinates and the comparator are divided, and no projector is left.
// run: --passes ssa,lower-tex-projection
// check: $coord = fdiv
// check: $depth = fdiv
// check: tex ... $coord (coord), $depth (comparator)
// check-not: projector
layout(binding = 0) uniform sampler2DShadow shadow;
layout(location = 0) in vec4 place;
layout(location = 0) out float light;
void main() { light = textureProj(shadow, place); }
