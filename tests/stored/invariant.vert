#version 460
// The source of v1/translated.cache. The sum shares a local with the invariant output, but does not feed it.

layout(location = 0) in vec4 position;
layout(location = 0) out vec4 other;
invariant gl_Position;

void main() {
    vec4 shared_local = position * position.w;
    gl_Position = shared_local;
    shared_local = position - position.wzyx;
    other = shared_local;
}
