#version 460
// run: --passes ssa
// check: @demote
// check: @is_helper_invocation
// check: $time = @shader_clock () (execution_scope=device)
// check: @debug_printf ($time, ...) ... %v2u at %f
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_shader_realtime_clock : require
#extension GL_EXT_debug_printf : require
void main() {
    demote;
    if (helperInvocationEXT()) debugPrintfEXT("%v2u at %f", clockRealtime2x32EXT(), gl_FragCoord.x);
}
