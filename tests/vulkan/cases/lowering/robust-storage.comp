// about: Outside the buffer, loads and atomics give 0 and stores vanish, also where the offset would wrap.
// only-levels: robust=ssbo,explicit-io robust=ssbo,explicit-io,optimize
// input: 6 0x40000001 -1 9 9 9 9 5
// output: 6 0x40000001 -1 5 0 0 0 5
#version 460
layout(binding = 0) buffer B { uint just_outside, wraps, words[]; };
void main() {
    words[1] = words[just_outside - 1u];
    words[2] = words[just_outside] + words[wraps];
    words[3] = words[words[0]];
    words[4] = atomicAdd(words[wraps], 7u);
    words[wraps - 1u] = 77u;
}
