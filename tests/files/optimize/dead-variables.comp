#version 450
// Variables that are only written go, and so does a loop that computes nothing.
// run: --passes optimize
// check-not: function_temp
// check-not: decl_var shared
// check-not: loop {
layout(binding = 0) buffer Data { uint a; uint b; uint words[]; };
shared uint unread[8];
void main() {
    uint scratch[8];
    for (uint i = 0u, count = b; i < count; i++) { scratch[i] = a; unread[i] = a; }
    a = 1u;
}
