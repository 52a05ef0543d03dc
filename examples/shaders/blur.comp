#version 450

layout(local_size_x = 64) in;
layout(constant_id = 0) const int RADIUS = 2;

layout(set = 0, binding = 0) readonly buffer Source {
    float source[];
};
layout(set = 0, binding = 1) writeonly buffer Target {
    float target[];
};

float fetch(int index) {
    if (index < 0 || index >= source.length()) {
        return 0.0;
    }
    return source[index];
}

void main() {
    int center = int(gl_GlobalInvocationID.x);
    float sum = 0.0;
    for (int offset = -RADIUS; offset <= RADIUS; offset++) {
        sum += fetch(center + offset);
    }
    target[center] = sum / float(2 * RADIUS + 1);
}
