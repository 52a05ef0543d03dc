#version 450
// An input attachment is fetched at the fragment, in the primitive's layer or the view's.
// run: --passes ssa,lower-input-attachments
// check-any: texture2DMSArray previous (set=0, binding=1)
// check: built_in=frag_coord
// check: built_in=layer
// check: txf_ms
// run: --passes multiview=true,ssa,lower-input-attachments
// check: built_in=view_index
layout(input_attachment_index = 2, binding = 1) uniform subpassInputMS previous;
layout(location = 0) out vec4 color;
void main() { color = subpassLoad(previous, 3); }
