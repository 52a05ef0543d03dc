#version 450
// Each input is loaded as its qualifiers say, and the second blend source has a slot of its own.
// run: --passes ssa,lower-io
// check: $pixel = @load_barycentric_pixel () (flag=false)
// check: @load_interpolated_input ($pixel, ...) (slot=location0, component=0
// check: $centroid = @load_barycentric_centroid () (flag=true)
// check: @load_interpolated_input ($centroid, ...) (slot=location1, component=2
// check: @load_input (... (0)) (slot=location2, component=0, range=1, dest_type=double
// check: @load_barycentric_at_sample
// check: @store_output (...) (slot=location0, component=0
// check: @load_deref
// check: @store_output (...) (slot=location0.1, component=0
layout(location = 0) in vec4 smooth_value;
layout(location = 1, component = 2) noperspective centroid in vec2 upper;
layout(location = 2) flat in double wide;
layout(location = 0) out vec4 color;
layout(location = 0, index = 1) out vec4 factor;
void main() {
    color = smooth_value + upper.xyxy + float(wide) + interpolateAtSample(smooth_value, 1);
    factor = gl_FragCoord;
}
