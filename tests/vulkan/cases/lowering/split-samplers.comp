// about: The halves of a combined sampler keep their element, also through a function.
// levels: ssa,split-samplers
// image: 1 combined nearest 1 2 3 4
// image: 1 combined linear 10 20 30 40
// input: 1 0 0
// output: 1 25.0 4.0
#version 460
layout(binding = 0) buffer B { int which; float results[2]; };
layout(binding = 1) uniform sampler2D images[2];
float at(sampler2D image, float place) { return textureLod(image, vec2(place), 0).x; }
void main() {
    results[0] = at(images[which], 0.5);
    results[1] = at(images[which - 1], 0.6);
}
