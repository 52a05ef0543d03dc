// about: A load of a storage image sees the store and the atomic before it.
// image: 1 storage nearest 1 2 3 4
// input: 0*4
// output: 2.0 7.0 7.5 2.0
#version 460
#extension GL_EXT_shader_atomic_float : require
layout(binding = 0) buffer B { float results[]; };
layout(binding = 1, r32f) uniform image2D image;

void main() {
    results[0] = imageLoad(image, ivec2(1, 0)).r;
    imageStore(image, ivec2(1, 0), vec4(7));
    results[1] = imageAtomicAdd(image, ivec2(1, 0), 0.5);
    results[2] = imageLoad(image, ivec2(1, 0)).r;
    results[3] = imageSize(image).y;
}
