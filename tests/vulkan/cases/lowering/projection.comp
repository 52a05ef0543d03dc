// about: The coordinates (3, 1) over 4 fall in the second texel.
// levels: ssa,lower-tex-projection
// image: 1 combined nearest 1 2 3 4
// input: 3.0 1.0 4.0 0
// output: 3.0 1.0 4.0 2.0
#version 460
layout(binding = 0) buffer B { vec3 place; float texel; };
layout(binding = 1) uniform sampler2D image;
void main() { texel = textureProjLod(image, place, 0).x; }
