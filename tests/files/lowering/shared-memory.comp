#version 450
#extension GL_EXT_null_initializer : require
// Shared variables are laid out in turn, a Boolean takes a word, and initializers become one flag.
// run: --passes explicit-io
// check-any: {{shared_size.*40}}
// check-any: zero_shared_memory
// check: $word = b2i32
// check: @store_shared (... (0), $word)
// check: @store_shared (... (20), ...) (align=4)
// check: @store_shared (... (32), ...) (align=16)
// check-not: decl_var shared
struct Pair { float x; vec2 y; };
shared bool flag;
shared Pair pairs[2] = {};
shared double wide;
void main() {
    flag = gl_LocalInvocationIndex == 0u;
    pairs[1].y = vec2(1);
    wide = 2.0;
}
