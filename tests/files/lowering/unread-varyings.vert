#version 450
// An unread output goes, even one that the shader reads back. Built-ins stay.
// run: --passes next-stage-reads=2,remove-unread-varyings,ssa
// check-any: shader_out vec4[2] partly_read
// check-not: unread
// check-count: 2 @store_deref
// run: --passes next-stage-reads=,ssa,lower-io,remove-unread-varyings
// check-any: @store_output (...) (slot=position
// check-not: slot=location1
// run: --passes ssa,remove-unread-varyings
// check-count: 3 @store_deref
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 unread;
layout(location = 1) out vec4 partly_read[2];
void main() {
    unread = position * 2.0;
    partly_read[1] = position;
    gl_Position = unread;
}
