// about: Two blocks on one binding, and two equal run-time indices, name the same word, so no load may be reused.
// input: 3 3 0 10 0 0 0
// output: 3 3 0 13 10 11 13
#version 460
layout(binding = 0) buffer A { uint a[]; };
layout(binding = 0) buffer B { uint i, j; uint b[]; };

void main() {
    uint first = a[i];
    a[j] = first + 1;
    uint second = a[i];
    a[3] = 12;
    b[1] += 1;
    uint third = a[3];
    a[4] = first;
    a[5] = second;
    a[6] = third;
}
