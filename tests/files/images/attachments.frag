#version 460
// run: --passes ssa
// check: @image_deref_load ... (image=Subpass, dest_type=float)
// check: @image_deref_load (..., ... (3), ...) (image=SubpassMS, dest_type=int)
// check: @image_deref_fragment_mask_load_amd
// check: @image_deref_fragment_load_amd
#extension GL_AMD_shader_fragment_mask : require
layout(binding = 0, input_attachment_index = 0) uniform subpassInput color;
layout(binding = 1, input_attachment_index = 1) uniform isubpassInputMS samples;
layout(location = 0) out vec4 o;
void main() {
    o = subpassLoad(color) + subpassLoad(samples, 3);
    o += fragmentFetchAMD(samples, fragmentMaskFetchAMD(samples) & 15);
}
