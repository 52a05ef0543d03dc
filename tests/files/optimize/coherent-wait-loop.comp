// A loop that waits for another invocation's write stays.
// run: --passes optimize
// check: loop {
// check: @load_deref ... (access=coherent)
// check: break
#version 450
layout(binding = 0) coherent buffer B { uint flag; uint data; uint result; };
void main() {
    while (flag == 0u) {}
    memoryBarrierBuffer();
    result = data;
}
