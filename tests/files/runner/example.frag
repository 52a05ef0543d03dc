#version 450
// A local that is written once becomes a value.
// run: --passes ssa
// check: $x = @load_deref
// check: $square = fmul $x,
// check: @store_deref (..., $square)
// check-not: function_temp
layout(location = 0) in float x;
layout(location = 0) out float y;
void main() { float square = x * x; y = square; }
