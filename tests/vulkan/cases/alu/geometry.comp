// about: GLSL's geometric functions of a = (3, 0, -4) and b = (1, 2, 2), in thousandths.
// about: Refraction with eta 0.5 bends the sine 0.6 to 0.3; with eta 2 the ray is wholly reflected.
// input: 3.0 0.0 -4.0 1.0 2.0 2.0 0*24
// output: 3.0 0.0 -4.0 1.0 2.0 2.0
// output: 5000 6633 4000   600 0 -800   8000 -10000 6000   1000 2000 2000
// output: 3000 0 4000   300 0 -954   0 0 0   156 1000 0
#version 460
#extension GL_EXT_scalar_block_layout : require
layout(binding = 0, scalar) buffer B { vec3 a, b; ivec3 results[]; };
int count = 0;
void put(vec3 v) { results[count++] = ivec3(round(v * 1000.0)); }
void main() {
    vec3 up = vec3(0, 0, b.x);
    put(vec3(length(a), distance(a, b), length(a.z)));
    put(normalize(a));
    put(cross(a, b));
    put(faceforward(b, a, up));
    put(reflect(a, up));
    put(refract(normalize(a), up, 0.5));
    put(refract(normalize(a), up, b.y));
    put(vec3(smoothstep(a.y, -a.z, b.x), step(b.y, b.z), step(b.y, b.x)));
}
