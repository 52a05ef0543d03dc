// about: An array of images that are only read is bound as sampled images, and the written one as before.
// only-levels: readonly-images-to-tex ssa,readonly-images-to-tex,lower-descriptors
// image: 1 texture nearest 1 2 3 4
// image: 1 texture nearest 10 20 30 40
// image: 2 storage nearest 0 0 0 0
// input: 1 0 0
// output: 1 22.0 2
#version 460
layout(binding = 0) buffer B { int which; float sum; int height; };
layout(binding = 1, r32f) uniform readonly image2D sources[2];
layout(binding = 2, r32f) uniform image2D target;
void main() {
    imageStore(target, ivec2(1), imageLoad(sources[0], ivec2(1, 0)) + imageLoad(sources[which], ivec2(1, 0)));
    sum = imageLoad(target, ivec2(1)).x;
    height = imageSize(sources[which]).y;
}
