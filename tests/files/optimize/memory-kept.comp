#version 450
// Nothing is assumed across a barrier or a store to another buffer, nor of coherent memory.
// run: --passes optimize
// check-count: 5 @load_deref
layout(binding = 0) buffer Data { uint a; uint b; uint words[]; };
layout(binding = 1) buffer Other { uint other; };
layout(binding = 2) coherent buffer Watched { uint watched; };
void main() {
    uint first = a;
    other = 1u;
    uint second = a;
    barrier();
    b = first + second + a + watched + watched;
}
