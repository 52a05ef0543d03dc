#version 460
// check: pixel_interlock
// check: @begin_invocation_interlock
// check: @store_deref
// check: @end_invocation_interlock
#extension GL_ARB_fragment_shader_interlock : require
layout(pixel_interlock_ordered) in;
layout(binding = 0) buffer B { uint n; };
void main() { beginInvocationInterlockARB(); n++; endInvocationInterlockARB(); }
