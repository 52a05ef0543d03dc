#version 460
// env: vulkan1.1
// check: @terminate
// check-not: preserve_nan
// run: --terminate-as-demote
// check: @demote
// check-not: @terminate
// run: --nan-preserving-min-max
// check-count: 2 {{fmin .*preserve_nan}}
// check-count: 2 {{fmax .*preserve_nan}}
layout(location = 0) in vec3 v;
layout(location = 0) out float o;
void main() {
    if (v.x < 0.0) discard;
    o = clamp(min(v.x, v.y), max(v.y, v.z), v.z);
}
