#version 460
// run: --capabilities Shader,Float64
// check: 64 ... fadd
// run: --capabilities Shader
// error: the driver does not have the capability Float64
layout(binding = 0) buffer B { double d; };
void main() { d += d; }
