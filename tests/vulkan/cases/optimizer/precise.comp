// about: Precise arithmetic is neither fused nor reordered, so it loses the small terms that the source loses.
// input: 1.000244140625 16777216.0 0 0 9
// output: 1.000244140625 16777216.0 0.00048828125 0.0 0.0
#version 460
layout(binding = 0) buffer B { float x, big; float results[]; };

void main() {
    precise float unfused = x * x - 1.0;
    precise float absorbed = (big + 0.5) - big;
    precise float in_order = ((big + 1.0) + 1.0) - big;
    results[0] = unfused;
    results[1] = absorbed;
    results[2] = in_order;
}
