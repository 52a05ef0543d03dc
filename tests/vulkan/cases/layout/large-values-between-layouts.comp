// about: A large array is copied whole from a buffer to a local, to shared memory and back, though their strides differ.
// input: 1 2 3 0*297 0*300
// output: 9 2 3 0*297 1 2 3 0*296 4
#version 460
layout(binding = 0) buffer B { uint first[300]; uint second[300]; };
shared uint between[300];
void main() {
    uint copy[300] = first;
    first[0] = 9;
    copy[299] = 4;
    between = copy;
    second = between;
}
