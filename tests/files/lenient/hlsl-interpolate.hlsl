// The input reaches the interpolation as a copy, through a local and a call.
// run: --passes ssa
// warning: an interpolation takes the value of an input instead of a pointer to it
// check: $v = deref_var &v (shader_in vec4)
// check: @interp_deref_at_sample ($v,
float4 main(float4 v : TEXCOORD0) : SV_Target { return EvaluateAttributeAtSample(v, 1); }
