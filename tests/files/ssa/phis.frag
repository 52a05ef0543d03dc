#version 450
// Only a local that differs between paths, and is read afterwards, gets a phi.
// run: --passes ssa
// check-count: 1 = phi
layout(location = 0) in vec4 v;
layout(location = 1) flat in ivec4 n;
layout(location = 0) out vec4 color;
void main() {
    float read = v.x, unread = v.y, same = v.z;
    if (n.x > 0) { read = v.w; unread = v.w; }
    color = vec4(read, same, 0, 0);
}
