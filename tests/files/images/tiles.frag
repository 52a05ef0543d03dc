#version 460
// run: --passes ssa
// check: decl_var tile_image
// check: @image_deref_tile_load (..., ... (0))
// check: @load_tile_depth (... (2))
// check: @load_tile_stencil (... (0))
#extension GL_EXT_shader_tile_image : require
layout(location = 0) tileImageEXT highp attachmentEXT color;
layout(location = 0) out vec4 o;
void main() { o = colorAttachmentReadEXT(color) + depthAttachmentReadEXT(2) + stencilAttachmentReadEXT(); }
