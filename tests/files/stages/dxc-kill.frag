// DXC's OpKill is HLSL's discard: the helper invocation goes on to the derivative.
// env: vulkan1.1
// generator: 0xe0000
// run: --passes optimize
// check: @demote
// check: @ddx
// check-not: @terminate
// check-not: return
#version 450
layout(location=0) in vec4 v; layout(location=0) out vec4 c;
void main(){ if (v.x<0) discard; c = dFdx(v);}
